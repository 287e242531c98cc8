"""The commands that turn one tree into another. Swapping the trees gives the inverse."""

from collections.abc import Iterable

from dlnet_cfg.platforms.eos import grammar
from dlnet_cfg.platforms.eos.grammar import GNMI, MMU, Block, in_force
from dlnet_cfg.platforms.eos.tree import Config

_INDENT = "   "


def _difference(old: Block, new: Block) -> list[tuple[str, str]]:
    old, new = in_force(old), in_force(new)
    removals = [(line.mode, line.removal) for slot, line in old.items() if slot not in new]
    changed = (line for slot, line in new.items() if slot not in old or old[slot].text != line.text)
    return removals + [(line.mode, line.text) for line in changed]


def _in_mode(header: str, lines: Iterable[tuple[str, str]]) -> list[str]:
    """Every mode is closed, because the switch ignores indentation."""
    commands = [header]
    for mode, texts in grammar.by_mode(lines).items():
        inner = [mode, *(_INDENT + text for text in texts), _INDENT + "exit"] if mode else texts
        commands += [_INDENT + text for text in inner]
    return [*commands, _INDENT + "exit"]


def _transports(old: Config, new: Config) -> list[str]:
    lines = [f"no transport grpc {name}" for name in old.transports if name not in new.transports]
    for name, transport in new.transports.items():
        held = old.transports[name].lines if name in old.transports else {}
        if (edits := _difference(held, transport.lines)) or name not in old.transports:
            lines += _in_mode(f"transport grpc {name}", edits)
    return _in_mode(GNMI, (("", line) for line in lines)) if lines else []


def between(old: Config, new: Config) -> tuple[str, ...]:
    """A profile is created before it is attached, and detached before it is deleted."""
    commands = []
    for name, profile in new.profiles.items():
        if name not in old.profiles:
            commands += _in_mode(f"qos profile {name}", ((line.mode, line.text) for line in profile.lines.values()))
        elif lines := _difference(old.profiles[name].lines, profile.lines):
            commands += _in_mode(f"qos profile {name}", lines)
    for name, profile in new.mmu_profiles.items():
        if name not in old.mmu_profiles:
            commands += _in_mode(f"{MMU} queue profile {name}", _difference({}, profile.lines))
    for name, interface in new.interfaces.items():
        if lines := _difference(old.interfaces[name].lines, interface.lines):
            commands += _in_mode(f"interface {name}", lines)
    commands += grammar.join_maps(text for _, text in _difference(old.switch.lines, new.switch.lines))
    commands += [f"no qos profile {name}" for name in old.profiles if name not in new.profiles]
    commands += [f"no {MMU} queue profile {name}" for name in old.mmu_profiles if name not in new.mmu_profiles]
    return (*commands, *_transports(old, new))
