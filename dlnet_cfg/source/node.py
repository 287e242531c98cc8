"""YAML values that know where they were written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dlnet_cfg.fabric.origin import Origin


@dataclass(slots=True, eq=False, repr=False)
class Source:
    """A file. One that may hold a secret is not `quoted`: none of its text reaches a finding."""

    file: str
    lines: Sequence[str]
    quoted: bool = True
    rank: int = 0
    values: int = 0  # with aliases expanded

    def origin(self, line: int, column: int, width: int = 0) -> Origin:
        """From a line and a column that count from 0. Without a width, the rest of the line is meant."""
        text = self.lines[line] if self.quoted and line < len(self.lines) else ""
        return Origin(self.file, line + 1, column + 1, text, width or max(len(text.rstrip()) - column, 1), self.rank)


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A scalar's text, None for null, a list or a mapping. A block under a key has the position of that key."""

    value: "str | list[Node] | dict[str, Node] | None"
    source: Source
    line: int
    column: int
    width: int = 0
    key: "Node | None" = None  # the key that it stands under

    @property
    def origin(self) -> Origin:
        return self.source.origin(self.line, self.column, self.width)

    @property
    def key_origin(self) -> Origin:
        return (self.key or self).origin

    def entries(self) -> dict[str, "Node"]:
        """A mapping's entries; anything else has none."""
        return self.value if isinstance(self.value, dict) else {}

    def items(self) -> list["Node"]:
        """A list's items. Any other value stands for a list of itself, and null for an empty one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self]

    def child(self, step: str | int) -> "Node | None":
        if isinstance(self.value, list) and isinstance(step, int):
            return self.value[step] if step < len(self.value) else None
        return self.entries().get(step) if isinstance(step, str) else None

    def find(self, *path: str | int) -> "Node":
        """The node at `path`, or the nearest above it. An index is ignored where one value stands for a list."""
        node = self
        for step in path:
            child = node.child(step)
            if child is None and isinstance(step, str):
                break
            node = child or node
        return node

    def at(self, *path: str | int) -> Origin:
        return self.find(*path).origin

    def plain(self) -> Any:
        """Without positions."""
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value
