"""Text as a terminal or a backup tool left it."""

import re
from collections.abc import Iterator

_ERASED = re.compile(r"^.*\r(?:\x1b\[[0-9;]*m)?\x1b\[[02]?K", re.M)
# Colours and cursor moves, a window's title, character sets and keypad modes; then what has no glyph.
_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B|[=>])|[\ufeff\x00\x07\x0c\x1a]")
_MARK = r"(?: ?-- ?More ?--(?:\([0-9]+%\))? ?|---\(more(?: [0-9]+%)?\)---)"
_RUBBED_OUT = r"(?:\x08+ *\x08+|\x08+|\r *\r|\r(?!\n))"
_PAGER = re.compile(f"{_MARK}{_RUBBED_OUT}?")
# A mark that spaces follow hides how far its line was indented, which only a platform can put right.
_HARMLESS_PAGER = re.compile(rf"{_MARK}(?:{_RUBBED_OUT}|(?![ (]))")


def _without_escapes(text: str) -> str:
    return _ESCAPE.sub("", _ERASED.sub("", text) if "\x1b" in text else text)


def _without_backspaces(line: str) -> str:
    if "\b" not in line:
        return line
    kept: list[str] = []
    for character in line:
        if character != "\b":
            kept.append(character)
        elif kept:
            kept.pop()
    return "".join(kept)


def is_paged(line: str) -> bool:
    return ("More" in line or "(more" in line) and _PAGER.search(line) is not None


def logged_lines(text: str) -> list[str]:
    """The lines of a terminal's log, whose every kind of line end counts once."""
    text = _without_escapes(text)
    text = _HARMLESS_PAGER.sub("", text) if is_paged(text) else text
    rows = (line.strip("\r").split("\r") for line in text.split("\n"))
    return [(line if is_paged(line) else _without_backspaces(line)).rstrip() for row in rows for line in row]


def screen_lines(text: str, top_level: re.Pattern[str] | None = None) -> Iterator[str]:
    """Each line as the terminal showed it, with the pager's marks gone.

    A pager leaves spaces behind, so a line that it broke into is unindented if `top_level` matches it.
    """
    for raw in _without_escapes(text).split("\n" if "\n" in text else "\r"):
        line, paged = _PAGER.subn("", raw) if "More" in raw or "(more" in raw else (raw, 0)
        line = line.rstrip().lstrip("\r")
        yield line.lstrip() if paged and top_level and top_level.match(line) else line
