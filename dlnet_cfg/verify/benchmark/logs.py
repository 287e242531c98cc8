"""A job's log, cut into the runs that it holds."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dlnet_cfg.fabric.origin import Origin

NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,15})?"


class Line(NamedTuple):
    text: str
    origin: Origin


def sections(lines: Sequence[Line], opening: re.Pattern[str], heading: re.Pattern[str]) -> Iterator[list[Line]]:
    """Each run's lines. One starts at an `opening` line, or at a table's `heading` where its opening was cut off."""
    starts: list[int] = []
    has_table = True
    for at, line in enumerate(lines):
        is_heading = heading.search(line.text) is not None
        if has_table and (is_heading or opening.search(line.text)):
            starts.append(at)
            has_table = False
        has_table = has_table or is_heading
    for start, end in pairwise([*starts, len(lines)]):
        yield list(lines[start:end])


def table(lines: Sequence[Line], heading: re.Pattern[str]) -> tuple[str, list[Line]]:
    """A section's heading and the lines below it, without what a launcher put before each."""
    for at, line in enumerate(lines):
        if found := heading.search(line.text):
            before = line.text[: found.start()].strip()[:200]
            prefix = re.compile(r"\s*" + re.sub("[0-9]+", "[0-9]+", re.escape(before)))
            below = (
                each._replace(text=prefix.sub("", each.text, 1)) for each in lines[at + 1 :] if prefix.match(each.text)
            )
            return line.text[found.start() :], list(below)
    return "", []


def first(lines: Sequence[Line], pattern: str) -> str | None:
    return next((found[1] for line in lines if (found := re.search(pattern, line.text))), None)
