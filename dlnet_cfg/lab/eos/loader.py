"""Reading a start configuration. Indentation gives the structure, and what the grammar lacks is kept as it is."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial

from dlnet_cfg.lab.eos.editor import Editor, add_comment
from dlnet_cfg.lab.eos.grammar import GLOBAL, parse
from dlnet_cfg.lab.eos.hardware import Hardware
from dlnet_cfg.lab.sections import COMMENT, Section
from dlnet_cfg.lab.syntax import CommandError


def load(text: str, hardware: Hardware) -> Section:
    editor = Editor(Section(mode=GLOBAL), hardware, loading=True)
    ports = [(0, f"interface {port}") for port in hardware.ports()]
    editor.config.load([*ports, *_lines(text)], partial(_take, editor))
    return editor.config


def _lines(text: str) -> Iterator[tuple[int, str]]:
    rest = iter(text.splitlines())
    for raw in rest:
        line = raw.strip()
        if raw.startswith("banner "):
            yield 0, "\n".join([line, *itertools.takewhile(lambda each: each.strip() != "EOF", rest), "EOF"])
        elif line not in ("", "end", "exit") and (line.startswith(COMMENT) or not line.startswith("!")):
            yield len(raw) - len(raw.lstrip()), line


def _take(editor: Editor, section: Section, line: str, has_body: bool) -> list[Section]:
    """Return the sections that the line opens."""
    if line.startswith(COMMENT):
        add_comment(section, line.removeprefix(COMMENT))
        return []
    try:
        command = parse(section.mode, line)
        if command and not (command.prefix and command.rule.loose) and (command.rule.enters or not has_body):
            return editor.apply(section, command)
    except CommandError:
        pass  # another release or model wrote it
    return section.keep(line, has_body)
