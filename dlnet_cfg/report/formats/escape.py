"""Markdown in which other people's text stays text: no markup, HTML, link or mention comes of it."""

import html
import re
from collections.abc import Iterable, Sequence

from dlnet_cfg.report.style import printable

# GitHub takes 65,536 characters in a comment. Sizes are counted in bytes, and a workflow may add a few lines.
COMMENT_BYTES = 60_000

_MARKUP = re.compile(r"[\\`*_\[\]<>&#~]|^[-+=:|]")
_ITEM = re.compile(r"^\d+(?=[.)]$)")  # of a numbered list
# Forges find mentions, addresses, references, emoji and formulas after escapes are undone, but never in code.
_LINKED = re.compile(r"[@$]|://|www\.|(?:mailto|xmpp):|(?:[#!%&~]|\bGH-)\d|:[\w+-]+:", re.IGNORECASE)
_QUOTED = re.compile(r"(?<![^ (])`([^`]+)`(?=[,.;:)?]*(?: |$))")
_NO_CHARACTER = re.compile("[\ud800-\udfff\ufffe\uffff]")


def one_line(value: str) -> str:
    """With nothing that a terminal would obey, or that UTF-8 or XML cannot hold."""
    return _NO_CHARACTER.sub("?", printable(value))


def _ticks(value: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", value))])


def code(value: str) -> str:
    """A code span, on one line."""
    value = one_line(value).strip()
    ticks, pad = _ticks(value, 1), " " if "`" in value else ""
    return value and f"{ticks}{pad}{value}{pad}{ticks}"


def _escaped(word: str) -> str:
    return _ITEM.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", word))


def text(value: str) -> str:
    """Plain text, on one line."""
    words = one_line(value).split()
    return " ".join(code(word) if _LINKED.search(word) else _escaped(word) for word in words)


def prose(value: str) -> str:
    """As `text`, but what a message quotes in backticks is set as code."""
    parts = _QUOTED.split(one_line(value))
    written = []
    for number, part in enumerate(parts):
        if number % 2:
            written.append(code(part) or text(f"`{part}`"))
        else:
            written.append(" " * part.startswith(" ") + text(part) + " " * (part.endswith(" ") and not part.isspace()))
    return "".join(written).strip()


def fence(value: str, language: str = "") -> str:
    """A block of code, with no line break after it."""
    rows = [one_line(row) for row in value.removesuffix("\n").split("\n")]
    ticks = _ticks(value, 3)
    return "\n".join([ticks + language, *rows, ticks])


def row(cells: Iterable[str]) -> str:
    """A line of a table. The cells are Markdown already, from `text`, `prose` or `code`."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join([row(headings), "|" + "---|" * len(headings), *map(row, rows)])


def folded(label: str, body: str) -> str:
    """A section that opens on a click. The label is plain text and the body is Markdown."""
    words = (
        f"<code>{html.escape(word)}</code>" if _LINKED.search(word) else html.escape(word)
        for word in one_line(label).split()
    )
    return f"<details>\n<summary>{' '.join(words)}</summary>\n\n{body}\n\n</details>"


def size(markdown: str) -> int:
    return len(markdown.encode())
