"""Ranges and patterns of device and port names."""

import fnmatch
import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby, product

# Above the 786,432 ports of the largest fabric that we serve.
MOST_NAMES = 2_000_000
MOST_WILDCARDS = 1024  # that one pattern with a star may stand for
LONGEST_NAME = 128

_RANGE = re.compile(r"\[([^\[\]]*)\]")
_ITEM = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})(?::([0-9]{1,9}))?)?")
_NUMBER = re.compile(r"([0-9]{1,99})")  # `int` refuses thousands of digits


def _runs(body: str) -> list[tuple[range, int]]:
    """The runs of numbers between one pair of brackets, each with its zero-padded width."""
    runs = []
    for item in body.split(","):
        match = _ITEM.fullmatch(item.strip())
        if not match:
            raise ValueError(f"[{body}] is not a range; write it like [1-4], [001-128], [1-8,21] or [0-248:8]")
        first, last, step = match[1], match[2] or match[1], int(match[3] or 1)
        if int(last) < int(first):
            raise ValueError(f"the range {first}-{last} runs backwards")
        if step == 0:
            raise ValueError(f"the range [{body}] has a step of 0")
        runs.append((range(int(first), int(last) + 1, step), len(first) if first.startswith("0") else 0))
    return runs


@lru_cache(maxsize=1024)
def size(pattern: str) -> int:
    """How many names a pattern stands for, without making them. Whether it is well formed is not checked."""
    return math.prod(
        sum(len(range(int(first), int(last or first) + 1, int(step or 1) or 1)) for first, last, step in runs)
        for runs in map(_ITEM.findall, _RANGE.findall(pattern))
    )


def longest(pattern: str) -> int:
    """The length of the longest name that a pattern stands for."""
    return len(_RANGE.sub(lambda found: max(_NUMBER.findall(found[1]), key=len, default="")[:9], pattern))


def expand(text: str) -> list[str]:
    """Every name that `text` stands for; the rightmost range runs fastest. Raises ValueError with the cause."""
    if "[" not in text and "]" not in text:
        return [text]
    pieces = _RANGE.split(text)
    if any("[" in literal or "]" in literal for literal in pieces[::2]):
        raise ValueError(f"the brackets in {text} do not pair up")
    ranges = [_runs(body) for body in pieces[1::2]]
    count = math.prod(sum(len(run) for run, _ in runs) for runs in ranges)
    if count > MOST_NAMES:
        raise ValueError(f"{text} stands for {count:,} names; the limit is {MOST_NAMES:,}")
    parts = [[pieces[0]]]
    for runs, literal in zip(ranges, pieces[2::2], strict=True):
        parts.append([f"{number:0{width}}{literal}" for run, width in runs for number in run])
    return ["".join(choice) for choice in product(*parts)]


def _selected(pattern: str) -> list[str]:
    if "[" in pattern:
        if longest(pattern) > 4 * LONGEST_NAME:
            raise ValueError(f"a range makes names of more than {4 * LONGEST_NAME} characters")
        if "*" in pattern and size(pattern) > MOST_WILDCARDS:
            raise ValueError(f"{pattern} stands for more than {MOST_WILDCARDS:,} patterns with a star")
    return expand(pattern)


class Selector:
    """Names, ranges and `*` patterns, any of which may match. Raises ValueError on a malformed or vast range."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        expanded = [name for pattern in self.patterns for name in _selected(pattern)]
        self.names = frozenset(name for name in expanded if "*" not in name)
        self.wildcards = tuple(name for name in expanded if "*" in name)
        wild = [fnmatch.translate(name.replace("?", "[?]")) for name in self.wildcards]
        self._wild = re.compile("|".join(wild)) if wild else None

    def matches(self, name: str) -> bool:
        return name in self.names or (self._wild is not None and self._wild.match(name) is not None)

    def __str__(self) -> str:
        return ", ".join(self.patterns)


class SelectorIndex:
    """Finds which of many selectors match a name, without trying each."""

    def __init__(self, selectors: Iterable[Selector | None]) -> None:
        """None matches nothing."""
        self._by_name: dict[str, list[int]] = {}
        self._by_text: dict[str, dict[int, Selector]] = {}  # by the longest text between a pattern's stars
        for place, selector in enumerate(selectors):
            if selector is None:
                continue
            for name in selector.names:
                self._by_name.setdefault(name, []).append(place)
            for pattern in selector.wildcards:
                self._by_text.setdefault(max(pattern.split("*"), key=len), {})[place] = selector
        self._lengths = set(map(len, self._by_text))

    def matching(self, name: str) -> list[int]:
        """Their places, in order."""
        found = set(self._by_name.get(name, ()))
        for text in {name[at : at + length] for length in self._lengths for at in range(len(name) - length + 1)}:
            if selectors := self._by_text.get(text):
                found.update(place for place, selector in selectors.items() if selector.matches(name))
        return sorted(found)


def natural(name: str) -> list[str | int]:
    """A sort key that puts leaf2 before leaf10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(_NUMBER.split(name))]


def spans(numbers: Iterable[int], width: int = 0) -> str:
    """Numbers in the notation of a range, without its brackets: 1-4,7."""
    runs = []
    for _, run in groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (f"{number:0{width}}" for _, number in run)
        runs.append(f"{first}-{rest[-1]}" if rest else first)
    return ",".join(runs)


def _fold_at(rows: list[list[str]], at: int) -> list[list[str]]:
    """Merges the rows that differ only in the number at one position."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for row in rows:
        groups.setdefault((*row[:at], *row[at + 1 :]), []).append(row[at])
    folded = []
    for rest, numbers in groups.items():
        width = max((len(number) for number in numbers if number.startswith("0") and number != "0"), default=0)
        fits = len(numbers) > 1 and all(_ITEM.fullmatch(each) and f"{int(each):0{width}}" == each for each in numbers)
        for number in [f"[{spans(map(int, numbers), width)}]"] if fits else numbers:
            folded.append([*rest[:at], number, *rest[at:]])
    return folded


def fold(names: Iterable[str]) -> list[str]:
    """The inverse of `expand`: a few ranges that stand for exactly these names."""
    shapes: dict[tuple[str, ...], list[list[str]]] = {}
    for name in sorted(set(names), key=natural):
        row = _NUMBER.split(name)
        shapes.setdefault(tuple(row[::2]), []).append(row)
    folded = []
    for rows in shapes.values():
        for at in reversed(range(1, len(rows[0]), 2)):
            rows = _fold_at(rows, at)
        folded += ["".join(row) for row in rows]
    return folded


def by_cause(causes: Mapping[str, str]) -> dict[str, list[str]]:
    """From each name's cause to each cause's names, both in the order given."""
    names: dict[str, list[str]] = {}
    for name, cause in causes.items():
        names.setdefault(cause, []).append(name)
    return names


def summary(names: Iterable[str], most: int = 4) -> str:
    """Names for a sentence: folded, and cut short after `most` ranges."""
    folded = fold(names)
    rest = sum(map(size, folded[most:]))
    return ", ".join(folded[:most]) + (f" and {rest:,} more" if rest else "")
