"""What a command does to the configuration, whether or not the switch would allow it."""

from __future__ import annotations

from dlnet_cfg.lab.nxos.grammar import Command, spans, values
from dlnet_cfg.lab.nxos.hardware import interface_names
from dlnet_cfg.lab.sections import Line, Section
from dlnet_cfg.lab.syntax import CommandError

_LISTS = {"match dscp": 64, "match cos": 8, "match precedence": 8}


def apply(config: Section, section: Section, command: Command) -> list[Section]:
    """Return the sections that the command enters."""
    if not command.rule.enters:
        _set(config, section, command)
        return []
    headers = _headers(command)
    if command.negated:
        for key in headers:
            section.entries.pop(key, None)
        return []
    for key, text in headers.items():
        rule = command.rule
        section.entries.setdefault(key, Section(text, command.rank, rule.sort, rule.enters, key == "system qos"))
    if command.value.startswith("insert-before"):
        _move(section, command.key, f"class {command.value.split()[-1]}")
    if section.mode == "qos" and "class class-default" in section.entries:
        section.entries["class class-default"] = section.entries.pop("class class-default")
    return [section.section(key) for key in headers]


def keys(command: Command) -> list[str]:
    """Of the sections that the command enters or removes."""
    return list(_headers(command))


def _headers(command: Command) -> dict[str, str]:
    if command.rule.enters == "interface":
        return {f"interface {name}": f"interface {name}" for name in interface_names(command.key.split(None, 1)[1])}
    if command.rule.enters == "class-map":
        *kind, name = command.value.split() or [""]
        return {f"class-map {name}": f"{command.key} {kind[0] if kind else 'match-all'} {name}"}
    return {command.key: command.key}


def _move(policy: Section, key: str, before: str) -> None:
    if before not in policy.entries or before == key:
        raise CommandError("ERROR: The class to insert before is not in the policy")
    moved = policy.entries.pop(key)
    entries = list(policy.entries.items())
    entries.insert(list(policy.entries).index(before), (key, moved))
    policy.entries = dict(entries)


def _set(config: Section, section: Section, command: Command) -> None:
    text = _printed(config, section, command)
    if text:
        section.entries[command.key] = Line(text, command.rank)
    else:
        section.entries.pop(command.key, None)
    if command.negated and command.key == "feature grpc":
        section.entries = {key: entry for key, entry in section.entries.items() if not key.startswith("grpc ")}


def _printed(config: Section, section: Section, command: Command) -> str:
    key = command.key
    if key in _LISTS:
        old, given = values(section.value(key)), values(command.value, _LISTS[key])
        new = old - (given or old) if command.negated else old | given
        return f"{key} {spans(new)}" if new else ""
    if key == "switchport" and command.negated != bool(config.line("system default switchport")):
        return ""
    if command.negated:
        return f"no {key}" if command.rule.negatable else ""
    if key == "priority" and not command.value:
        return "priority level 1"
    return "" if command.value == command.rule.default else command.text
