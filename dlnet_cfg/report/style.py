"""Text for a terminal."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

WIDTH = 110
_FEWEST_COLUMNS = 20  # of text beside a label
_columns = ContextVar("columns", default=WIDTH)

# Other people's text must not move the cursor, or forge a line of ours.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34"}


def printable(text: str) -> str:
    """One character for each, so that columns still line up."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "?", text)


@dataclass(frozen=True)
class Style:
    colour: bool = False

    def __call__(self, text: str, look: str | None = None) -> str:
        safe = printable(text)
        return f"\x1b[{_CODES[look]}m{safe}\x1b[0m" if self.colour and look and safe else safe


@contextlib.contextmanager
def narrowed(columns: int) -> Iterator[None]:
    """Paragraphs made inside this fit a terminal of that width."""
    token = _columns.set(min(columns, WIDTH))
    try:
        yield
    finally:
        _columns.reset(token)


def wrapped(text: str, first: str, rest: str | None = None) -> list[str]:
    """A paragraph behind a label."""
    return textwrap.wrap(
        printable(text),
        max(_columns.get(), min(len(first) + _FEWEST_COLUMNS, WIDTH)),
        initial_indent=first,
        subsequent_indent=" " * len(first) if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def lines(rows: list[str]) -> str:
    return "".join(f"{row.rstrip()}\n" for row in rows)


def as_json(body: dict[str, object]) -> str:
    return json.dumps({"version": 1, **body}, indent=2) + "\n"
