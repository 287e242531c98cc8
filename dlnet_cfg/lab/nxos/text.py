"""Reading a start configuration, and printing one. What the grammar lacks is kept as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from dlnet_cfg.lab.nxos import editor
from dlnet_cfg.lab.nxos.grammar import GLOBAL, parse
from dlnet_cfg.lab.nxos.hardware import position
from dlnet_cfg.lab.sections import Line, Section
from dlnet_cfg.lab.syntax import CommandError

_NOISE = re.compile(r"!|version \d|\S+# |(end|exit|)$")


def load(text: str) -> Section:
    config = Section(mode=GLOBAL)
    config.load(_lines(text), partial(_take, config))
    return config


def _lines(text: str) -> Iterator[tuple[int, str]]:
    rest = iter(text.splitlines())
    for raw in rest:
        if banner := re.fullmatch(r"banner \w+ (\S)((?!\1).)*", raw):
            yield 0, "\n".join([raw, *_through(rest, banner[1])])
        elif not _NOISE.match(raw.strip()):
            yield len(raw) - len(raw.lstrip()), raw.strip()


def _through(lines: Iterator[str], mark: str) -> Iterator[str]:
    for line in lines:
        yield line
        if mark in line:
            return


def _take(config: Section, section: Section, line: str, has_body: bool) -> list[Section]:
    command = parse(section.mode, line)
    if command and (command.rule.enters or not has_body) and (command.rule.negatable or not command.negated):
        try:
            return editor.apply(config, section, command)
        except CommandError:
            pass  # another release or model wrote it
    return section.keep(line, has_body)


def render(section: Section, indent: str = "") -> Iterator[str]:
    for entry in sorted(section.entries.values(), key=_order):
        if isinstance(entry, Line):
            yield indent + entry.text
        elif entry.entries or not entry.sparse:
            if entry.mode == "interface":
                yield ""
            yield indent + entry.text
            yield from render(entry, indent + "  ")


def _order(entry: Line | Section) -> tuple[int, tuple[int, list[int]], str]:
    name = entry.text.split()[-1] if entry.sort else ""
    is_interface = isinstance(entry, Section) and entry.mode == "interface"
    return entry.rank, position(name) if is_interface else (0, []), name
