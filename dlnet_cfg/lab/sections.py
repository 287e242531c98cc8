"""A configuration as the switch holds it: sections of lines, each stored under the setting that it gives a value."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

COMMENT = "!!"
LAST = 1_000  # the rank of what the grammar does not know


@dataclass(frozen=True)
class Line:
    text: str
    rank: int = LAST  # where it prints among its neighbours
    sort: bool = False  # equal ranks print by name, or else in the order that they came


@dataclass
class Section:
    text: str = ""
    rank: int = LAST
    sort: bool = False
    mode: str = ""  # its table in the grammar; empty if it has none
    sparse: bool = False  # printed only while it holds something
    entries: dict[str, Line | Section] = field(default_factory=dict)

    def copy(self) -> Section:
        entries = {key: entry.copy() if isinstance(entry, Section) else entry for key, entry in self.entries.items()}
        return replace(self, entries=entries)

    def line(self, key: str) -> str:
        """The whole line that sets `key`; empty if none does."""
        entry = self.entries.get(key)
        return entry.text if entry else ""

    def value(self, key: str) -> str:
        return self.line(key).removeprefix(key).strip()

    def section(self, key: str) -> Section:
        """An empty one if there is none."""
        entry = self.entries.get(key)
        return entry if isinstance(entry, Section) else Section()

    def sections(self) -> Iterator[Section]:
        return (entry for entry in self.entries.values() if isinstance(entry, Section))

    def keep(self, line: str, has_body: bool) -> list[Section]:
        """Store a line that the grammar lacks as it is, and return the section that it opens."""
        if not has_body:
            self.entries.setdefault(line, Line(line))
            return []
        if not isinstance(self.entries.get(line), Section):
            self.entries[line] = Section(line)
        return [self.section(line)]

    def load(self, lines: Iterable[tuple[int, str]], take: Callable[[Section, str, bool], list[Section]]) -> None:
        """Each line has its indentation. `take` is told whether it has a body, and returns the sections it opens."""
        stack = [(-1, [self])]
        for (indent, line), (next_indent, _) in itertools.pairwise([*lines, (0, "")]):
            while stack[-1][0] >= indent:
                stack.pop()
            if opened := [inner for outer in stack[-1][1] for inner in take(outer, line, next_indent > indent)]:
                stack.append((indent, opened))

    def overlay(self, other: Section) -> None:
        """Take every setting that `other` has."""
        self.merge(Section(), other)

    def merge(self, base: Section, edited: Section) -> None:
        """Make the edits that led from `base` to `edited`, and keep all else."""
        for key in base.entries.keys() - edited.entries.keys():
            self.entries.pop(key, None)
        for key, entry in edited.entries.items():
            if entry == base.entries.get(key):
                continue
            own = self.entries.get(key)
            if isinstance(entry, Line):
                self.entries[key] = entry
            elif isinstance(own, Section):
                own.merge(base.section(key), entry)
            else:
                self.entries[key] = entry.copy()
