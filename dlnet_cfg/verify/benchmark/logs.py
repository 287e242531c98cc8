"""A job's log, cut into the runs that it holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.verify.benchmark.runs import Row

NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,15})?"
_TABLE = 100  # the last stage of a run's output


class Line(NamedTuple):
    text: str
    origin: Origin


def sections(lines: Sequence[Line], opening: re.Pattern[str], heading: re.Pattern[str]) -> Iterator[list[Line]]:
    """Each run's lines. `opening` has a group for each line that may start one, in their order.

    A run also starts at a table's `heading`, where its opening was cut off.
    """
    starts: list[int] = []
    reached = _TABLE
    for at, line in enumerate(lines):
        opened = opening.search(line.text)
        if stage := _TABLE if heading.search(line.text) else opened and opened.lastindex:
            starts += [at] if stage <= reached else []
            reached = stage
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


def medians(rows: Iterable[tuple[int, Row]]) -> dict[int, Row]:
    """By message size, over a run's cycles and data types."""
    by_size: dict[int, list[Row]] = defaultdict(list)
    for size, row in rows:
        by_size[size].append(row)
    return {size: sorted(each)[(len(each) - 1) // 2] for size, each in by_size.items()}
