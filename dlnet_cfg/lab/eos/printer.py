"""A configuration as `show running-config` prints it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache

from dlnet_cfg.lab.eos import maps
from dlnet_cfg.lab.eos.editor import default_mtu
from dlnet_cfg.lab.eos.grammar import MODES, parse
from dlnet_cfg.lab.eos.hardware import Hardware
from dlnet_cfg.lab.sections import Line, Section

INDENT = "   "
_SECRET = re.compile(r"\b((?:secret|password|key)(?: (?:sha512|md5|[0578]a?))?|snmp-server community) \S+")
_INTERFACE_ORDER = {"Port-Channel": 0, "Ethernet": 1}


def hostname(config: Section) -> str:
    return config.value("hostname") or "localhost"


def render(config: Section, hardware: Hardware, *, with_defaults: bool = False) -> str:
    """Everything after the `! Command:` line."""
    shown = _with_defaults(config, hardware) if with_defaults else config
    entries = {key: entry for key, entry in shown.entries.items() if entry.rank != maps.RANK}
    for line in maps.merged_lines(config, hardware.model, with_defaults=with_defaults):
        entries[f"merged {line}"] = Line(line, maps.RANK)
    lines = [f"! device: {hostname(config)} ({hardware.name}, EOS-{hardware.release})"]
    last_word = None
    for entry in _in_order(Section(entries=entries)):
        block = [entry.text] if isinstance(entry, Line) else _section_lines(entry)
        word = entry.text.removeprefix("no ").split()[0] if isinstance(entry, Line) else None
        if block:
            lines += block if word and word == last_word else ["!", *block]
            last_word = word
    return "\n".join([*lines, "!", "end", ""])


def sanitize(text: str) -> str:
    return "".join(
        line if line.lstrip().startswith("description ") else _SECRET.sub(r"\1 <removed>", line)
        for line in text.splitlines(keepends=True)
    )


def differences(old: str, new: str, old_name: str, new_name: str) -> str:
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), old_name, new_name))


def _section_lines(section: Section) -> list[str]:
    body: list[str] = []
    for entry in _in_order(section):
        if isinstance(entry, Line):
            body += entry.text.splitlines()
        elif inner := _section_lines(entry):
            body += ["!", *inner] if body else inner
    return [section.text, *(INDENT + line for line in body)] if body or not section.sparse else []


def _in_order(section: Section) -> list[Line | Section]:
    def place(entry: Line | Section) -> tuple[int, int, list[str]]:
        kind = _INTERFACE_ORDER.get(entry.mode, 2) if isinstance(entry, Section) else 2
        return entry.rank, kind, _natural(entry.text.removeprefix("no ")) if entry.sort else []

    return sorted(section.entries.values(), key=place)


@lru_cache(maxsize=8192)
def _natural(text: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def _with_defaults(config: Section, hardware: Hardware) -> Section:
    """A port's own defaults print even where its profile says otherwise."""
    config = config.copy()
    for port in config.sections():
        if port.mode in _INTERFACE_ORDER and (port.entries or not port.sparse):
            for queue in _queue_names(hardware):
                if command := parse(port.mode, queue):
                    port.entries.setdefault(queue, Section(queue, command.rank, True, command.rule.enters))
            if port.line("switchport") and (command := parse(port.mode, f"mtu {default_mtu(config)}")):
                port.entries.setdefault("mtu", Line(command.text, command.rank))
            for section in (port, *port.sections()):
                for rank, rule in enumerate(MODES.get(section.mode, ())):
                    if rule.unset:
                        section.entries.setdefault(rule.head, Line(rule.unset, rank))
    return config


def _queue_names(hardware: Hardware) -> Iterator[str]:
    return (f"{hardware.model.queue_keywords[0]} {queue}" for queue in range(8))
