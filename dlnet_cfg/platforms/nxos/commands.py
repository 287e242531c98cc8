"""The commands that lead from one configuration to another. Each takes effect at once, so their order matters."""

from collections.abc import Iterator, Sequence

from dlnet_cfg.fabric.names import spans
from dlnet_cfg.platforms.nxos import grammar, tree
from dlnet_cfg.platforms.nxos.tree import PRIORITY, REMAINING, Block, Config, Name

_INDENT = "  "
_REMOVALS = tuple(
    f"no {word} "
    for word in ("service-policy", "policy-map", "class-map", "match", "bandwidth", PRIORITY, tree.DLB_MODE)
)
_EXCLUSIVE = (tree.PFC_MODE, tree.RECEIVE, tree.SEND)


def between(old: Config, new: Config) -> tuple[str, ...]:
    """They may also be sent to a switch that is anywhere on the way from `new` to `old`; see `after_refusal`."""
    commands: list[str] = []
    for name in sorted(new.objects.keys() - old.objects.keys()):  # class-maps sort before their policies
        commands += definition(name, new.objects[name])
    commands += _rematch(old, new)
    # A system policy is replaced in one step, so that there is no moment with the default one.
    commands += _block("system qos", list(_edits(old.system, new.system, _moved(old.system, new.system))))
    commands += _edits(old.switch, new.switch, _moved(old.switch, new.switch))
    for port in sorted(new.interfaces, key=lambda port: new.holder(port) != port):  # bundles before their members
        commands += _block(f"interface {port}", list(_interface(old, new, port)))
    commands += _block(tree.DLB, list(_edits(old.dlb, new.dlb, _moved(old.dlb, new.dlb))))
    commands += _grpc(old.grpc, new.grpc)
    gone = sorted(old.objects.keys() - new.objects.keys(), reverse=True)
    return (*commands, *(f"no {_header(name, old.objects[name])}" for name in gone))


def after_refusal(commands: Sequence[str], refused: int) -> list[str] | None:
    """What is left to send, with its modes entered again, if the refused command only removes what may not be there.

    NX-OS has no way to remove a thing if it exists, and an inverse cannot know how far its change came.
    """
    if not commands[refused].lstrip().startswith(_REMOVALS):
        return None
    modes: list[str] = []
    for command in reversed(commands[:refused]):
        if _depth(command) < _depth(modes[0] if modes else commands[refused]):
            modes.insert(0, command)
    return [*modes, *commands[refused + 1 :]]


def _depth(command: str) -> int:
    return len(command) - len(command.lstrip())


def _header(name: Name, block: Block) -> str:
    kind, label = name
    return (
        f"class-map type qos match-{block.value('kind')} {label}"
        if kind == "class-map"
        else f"policy-map type {kind} {label}"
    )


def _block(header: str, lines: Sequence[str]) -> list[str]:
    return [header, *(_INDENT + line for line in (*lines, "exit"))] if lines else []


def lines_of(block: Block) -> list[str]:
    return [f"{slot} {value}".strip() for slot, value in block.body().items() if slot != "kind"]


def definition(name: Name, block: Block) -> list[str]:
    kind, body = name[0], lines_of(block)
    classes = list(block.classes.items())
    if kind == "queuing":
        # A new policy starts as the default one: queue 0 gives up its 100% first, and strict queues grow down from 7.
        classes.sort(key=lambda each: -(tree.group_of(each[0]) or 8))
    for label, each in classes:
        lines = lines_of(each)
        inherited = (PRIORITY, "level 1") if tree.group_of(label) == 7 else (REMAINING, "")
        if kind == "queuing" and inherited[0] not in each.lines:
            lines.insert(0, " ".join(("no", *inherited)).strip())
        body += [
            f"class {label}" if kind == "qos" else f"class type {kind} {label}",
            *(_INDENT + line for line in lines),
        ]
    return [_header(name, block), *(_INDENT + line for line in body)]


def _rematch(old: Config, new: Config) -> Iterator[str]:
    """A value joins its new class before it leaves its old one."""
    edited = [name for name in new.objects if name in old.objects and old.objects[name] is not new.objects[name]]
    for prefix, fewer, more in (("", old, new), ("no ", new, old)):
        for name in edited:
            lines = []
            for slot in ("match dscp", "match cos"):
                extra = grammar.numbers(more.objects[name].value(slot)) - grammar.numbers(
                    fewer.objects[name].value(slot)
                )
                lines += [f"{prefix}{slot} {spans(extra)}"] if extra else []
            yield from _block(_header(name, new.objects[name]), lines)


def _grpc(old: Block, new: Block) -> list[str]:
    """The agent is started or stopped, and never edited. Its lines go with its feature."""
    if (tree.GRPC in old.lines) == (tree.GRPC in new.lines):
        return []
    return lines_of(new) if tree.GRPC in new.lines else [f"no {tree.GRPC}"]


def _moved(old: Block, new: Block) -> list[str]:
    return [slot for slot in {**new.lines, **old.lines} if old.body().get(slot) != new.body().get(slot)]


def _edits(old: Block, new: Block, slots: Sequence[str]) -> Iterator[str]:
    for slot in slots:
        if slot in new.lines:
            yield f"{slot} {new.value(slot)}"
        elif slot in (tree.RECEIVE, tree.SEND):
            yield f"{slot} off"
        else:
            yield f"no {slot} {old.word(slot)}"


def _interface(old: Config, new: Config, name: str) -> Iterator[str]:
    before, after, holder = old.interfaces[name].copy(), new.interfaces[name], new.holder(name)
    if holder != name:
        for slot in set(_moved(old.interfaces[holder], new.interfaces[holder])).intersection(tree.COPIED):
            before.put(slot, new.interfaces[holder].body().get(slot))
        before.put(tree.MTU, after.body().get(tree.MTU))  # a member takes none of its own
    # PFC and link pause exclude each other, so the one goes off before the other comes on.
    for slot in sorted(_moved(before, after), key=lambda slot: (slot in _EXCLUSIVE and after.word(slot) == "on", slot)):
        if slot in tree.KINDS and slot in before.lines and slot in after.lines:
            yield f"no {slot} {before.word(slot)}"
        yield from _edits(before, after, [slot])
