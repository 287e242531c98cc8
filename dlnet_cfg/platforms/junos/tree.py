"""A configuration as it is written, and as it is in force."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.junos import capture, grammar, inheritance
from dlnet_cfg.platforms.junos.capture import Path


class Leaf(NamedTuple):
    values: Path = ()
    origins: tuple[Origin, ...] = ()  # one for each value; none on what we are about to write
    is_list: bool = False
    known: bool = True


Leaves = dict[Path, Leaf]


def under(path: Path, prefix: Path) -> bool:
    return path[: len(prefix)] == prefix


class Node:
    """A place in the hierarchy. One that is not configured is false, and so is all below it."""

    __slots__ = ("children", "leaf", "origin")

    def __init__(self, origin: Origin | None = None) -> None:
        self.children: dict[str, Node] = {}
        self.leaf: Leaf | None = None
        self.origin = origin

    def __bool__(self) -> bool:
        return self is not ABSENT

    def __call__(self, *path: str) -> "Node":
        node = self
        for word in path:
            node = node.children.get(word, ABSENT)
        return node

    @property
    def values(self) -> Path:
        return self.leaf.values if self.leaf else ()

    @property
    def value(self) -> str:
        return self.values[0] if self.values else ""

    @property
    def number(self) -> float | None:
        return float(self.value) if grammar.is_number(self.value) else None

    def whole(self, default: int) -> int:
        return default if self.number is None else int(self.number)

    def leaves(self, path: Path = ()) -> Iterator[tuple[Path, Leaf]]:
        if self.leaf:
            yield path, self.leaf
        for word, child in self.children.items():
            yield from child.leaves((*path, word))

    def add(self, path: Path, leaf: Leaf) -> None:
        node, origin = self, next(iter(leaf.origins), None)
        for word in path:
            if word not in node.children:
                node.children[word] = Node(origin)
            node = node.children[word]
        node.leaf = leaf


ABSENT = Node()


@dataclass(frozen=True)
class Config:
    file: str
    written: Mapping[Path, Leaf]  # what is inactive included, and groups not expanded
    inactive: frozenset[Path] = frozenset()
    digest: str = field(default="", compare=False)

    def asleep(self, path: Path) -> list[Path]:
        """The inactive statements that hold this one."""
        return [prefix for prefix in self.inactive if under(path, prefix)]

    @cached_property
    def root(self) -> Node:
        active = {path: leaf for path, leaf in self.written.items() if not self.asleep(path)}
        root = Node()
        for path, source in inheritance.expand({path: leaf.values for path, leaf in active.items()}).items():
            root.add(path, active[source])
        return root

    @property
    def cos(self) -> Node:
        return self.root(grammar.COS)

    @property
    def fragment(self) -> bool:
        """Whether this is only a part of a switch's configuration."""
        return not (self.root("system") or self.root("version"))


def _set(written: Leaves, statement: capture.Statement) -> None:
    for part in grammar.split(statement.words):
        held = written.get(part.path, Leaf()) if part.is_list else Leaf()
        new = tuple(value for value in part.values if value not in held.values or "interpolate" in part.path)
        origins = held.origins + (statement.origin,) * (len(new) if part.values else 1)
        written[part.path] = Leaf(held.values + new, origins, part.is_list, part.known)


def _delete(written: Leaves, part: grammar.Part) -> None:
    if part.is_list and part.values and (leaf := written.get(part.path)):
        kept = [pair for pair in zip(leaf.values, leaf.origins, strict=False) if pair[0] not in part.values]
        if kept:
            values, origins = zip(*kept, strict=True)
            written[part.path] = leaf._replace(values=values, origins=origins)
            return
    for path in [path for path in written if under(path, part.path)]:
        del written[path]


def _named(words: Path) -> grammar.Part:
    """What a command's words point at. Where they hold several leaves, that is their container."""
    first, *others = grammar.split(words)
    return grammar.Part(first.path[:-1]) if others or (first.path[-1] == "queue-num" and first.values) else first


def parse(captured: Capture) -> Config:
    if len(captured) != 1:
        raise InputError.of("invalid-config", f"a Junos switch has one configuration, not {len(captured)}")
    [(file, text)] = captured.items()
    statements = capture.read(file, text)
    written: Leaves = {}
    inactive: set[Path] = set()
    for statement in statements:
        if statement.verb == "set":
            _set(written, statement)
            continue
        part = _named(statement.words)
        if statement.verb == "deactivate":
            inactive.add(part.path)
        elif statement.verb == "activate":
            inactive.discard(part.path)
        else:
            _delete(written, part)
            inactive = {path for path in inactive if not under(path, part.path)}
    return Config(file, written, frozenset(inactive), capture.digest(statements))
