"""The text of an imported intent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Role
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.intent.sheets import Details
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.workflows.importing import policy
from dlnet_cfg.workflows.importing.cables import Link
from dlnet_cfg.workflows.importing.folding import fold_ends, fold_links
from dlnet_cfg.workflows.importing.layout import Layout, alike
from dlnet_cfg.workflows.importing.overrides import OMITTED, Edit, Matches, Override, patch
from dlnet_cfg.workflows.importing.spelling import KEEP, Tree, block, comment, flow, number, scalar, speed

KEPT = "Left as the devices have it (`keep`):"

_MODES = {
    f"  mode: {Mode.PFC_ONLY}": "  # most switches do not mark; write pfc-ecn if they should",
    f"  mode: {Mode.LOSSY}": "  # most switches have no PFC; write pfc-ecn if they should",
}
_MOST_EDITS = 3


def header(notes: Sequence[str], kept: Sequence[str]) -> str:
    lines = ["# Written by `dlnet-cfg import`. It says what the devices held, faults included: lint it next."]
    for title, items in (("Notes:", notes), (KEPT, kept)):
        if items:
            lines += ["#", f"# {title}", *(line for item in items for line in comment(f"- {item}", hanging="  "))]
    return "\n".join(lines) + "\n"


def start(name: str) -> list[str]:
    return ["version: 1", f"name: {scalar(name)}"]


def shared_policy(tree: Tree) -> list[str]:
    return ["", "policy:", *(line + _MODES.get(line, "") for line in block(tree, "  "))]


def fabric(layout: Layout) -> list[str]:
    lines = [""]
    for section, entries in (("switches", layout.switches()), ("hosts", layout.hosts())):
        lines += [f"{section}:", *block(alike(entries), "  ")] if entries else []
    return [*lines, "links:", *(f"  - {flow(entry)}" for entry in _links(layout))]


def _links(layout: Layout) -> list[Tree]:
    """The hosts' first, then tier by tier, then the ports with no known peer."""
    kinds: dict[tuple[int, Details], list[Link]] = {}
    for link in layout.links:
        tier = list(Role).index(layout.roles[link.b[0]]) if link.b else 0
        kinds.setdefault((tier, link.details), []).append(link)
    cabled: list[Tree] = []
    lone: list[Tree] = []
    for (_, details), group in sorted(kinds.items(), key=lambda kind: kind[0][0]):
        said: Tree = {"speed": speed(details.speed)} if details.speed else {}
        said |= {"length": f"{number(details.length)}m"} if details.length is not None else {}
        said |= {"network": scalar(details.network)} if details.network and details.network != "compute" else {}
        pairs = fold_links((link.a, link.b) for link in group if link.b)
        cabled += [{"a": scalar(str(a)), "b": scalar(str(b)), **said} for a, b in pairs]
        lone += [{"a": scalar(each), **said} for each in fold_ends(link.a for link in group if not link.b)]
    return cabled + lone


def overrides(listed: Sequence[Override], matches: Matches, readings: Mapping[str, Reading[Any]]) -> Iterator[str]:
    yield from ("", "overrides:") if listed else ()
    for override in listed:
        yield from comment(_explained(override, readings), "  ")
        first, *rest = block({"match": matches.of(override.ports), "policy": patch(override.edits)}, "    ")
        yield from (f"  - {first.lstrip()}", *rest)


def _explained(override: Override, readings: Mapping[str, Reading[Any]]) -> str:
    port, edits = override.ports[0], override.edits
    origins = readings[port.device.name].origins.get(port.name, {})
    said = []
    for edit in edits[:_MOST_EDITS]:
        found = (origins[key] for key in _keys(edit, override.policy.tree) if key in origins)
        origin = next(found, None) or next((Origin(each.file) for each in origins.values()), None)
        said.append(_difference(edit) + (f" ({origin._replace(column=0)})" if origin else ""))
    return "; ".join(said) + (f"; and {len(edits) - _MOST_EDITS} more" if edits[_MOST_EDITS:] else "")


def _difference(edit: Edit) -> str:
    name = ".".join(edit.path[1:] if edit.path[0] == "classes" and edit.path[1:] else edit.path)
    if edit.path[0] == "classes" and len(edit.path) == 2:
        return f"{'no' if edit.new is None else 'also a'} class {name}"
    if isinstance(edit.new, dict) and edit.old is None and edit.path[-1] != "ecn":
        return f"{name} is set"
    values = (OMITTED.get(edit.path[-1], KEEP) if each is None else each for each in (edit.new, edit.old))
    new, old = ("on" if isinstance(each, dict) else each for each in values)
    if new == old:
        return f"{name} is left to another class"
    if edit.path[-1] == "queue" and None in edit[1:]:
        new, old = ("its priority" if each is None else str(each) for each in (edit.new, edit.old))
    elif KEEP in (new, old):
        return f"{name} is {new}" if old == KEEP else f"{name} is kept, where others have {old}"
    return f"{name} is {new}, not {old}"


def _numbers(entry: str | Tree | None, key: str) -> list[int]:
    """Those in a class's value, with its ranges spelt out."""
    value = entry.get(key) if isinstance(entry, dict) else entry
    runs = (
        [run.split("-") for run in value.strip("[]").split(", ") if run[:1].isdigit()] if isinstance(value, str) else []
    )
    return [each for run in runs for each in range(int(run[0]), int(run[-1]) + 1)]


def _keys(edit: Edit, tree: Tree) -> list[Key[Any]]:
    """The settings whose lines may show an edit, likeliest first."""
    section, last = edit.path[0], edit.path[-1]
    classes = tree["classes"]
    if section == "classes" and edit.path[1:] and isinstance(classes, dict):
        return _class_keys(edit, classes.get(edit.path[1]) or edit.old)
    fields = {**policy.PORT, **policy.SECTIONS.get(section, {}), **policy.SECTIONS["pools"], **policy.SECTIONS["arp"]}
    if last in fields:
        return [fields[last][0]]
    whole = [key for key, _ in policy.SECTIONS.get(section, {}).values()]
    first: dict[str, list[Key[Any]]] = {
        "watchdog": [keys.WATCHDOG],
        "job_env": [keys.job_env(last)],
        "dcqcn": [keys.dcqcn_raw(last), *keys.DCQCN],
    }
    return [*first.get(section, ()), *whole]


def _class_keys(edit: Edit, entry: str | Tree | None) -> list[Key[Any]]:
    field = edit.path[2] if edit.path[2:] else None
    priorities = _numbers(entry, "priority")
    if field == "pfc":
        return [keys.PFC[each] for each in priorities]
    if field in ("share", "weight", "strict", "ecn"):
        name = "share" if field == "weight" else "_".join(edit.path[2:])
        return [getattr(keys.QUEUE[each], name) for each in _numbers(entry, "queue") or priorities]
    moved = set(_numbers(edit.old, "dscp")) ^ set(_numbers(edit.new, "dscp")) if field == "dscp" else set()
    dscps = (*sorted(moved), *_numbers(entry, "dscp"))
    return [
        *(keys.DSCP[each] for each in dscps),
        *(key for each in priorities for key in (keys.PFC[each], keys.PCP[each])),
    ]
