"""A configuration in NVUE's own terms, with every range spelt out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin

Path = tuple[str, ...]
Tree = dict[str, Any]  # a value is text; a member of a set is an empty mapping


class Doubt(NamedTuple):
    """Settings that cannot be read wherever what is under `scope` is in force."""

    scope: Path  # a profile, an interface, or nothing for the whole switch
    keys: tuple[Key[Any], ...]
    reason: str
    origin: Origin


@dataclass(frozen=True)
class Config:
    tree: Tree  # only what bears on our settings
    origins: dict[Path, Origin] = field(default_factory=dict)  # the file itself is under ()
    doubts: tuple[Doubt, ...] = ()
    hostname: str | None = None
    digest: str = ""
    fragment: bool = False  # a part of a configuration, which may lean on what is not in it
    typed: bool = False  # commands, which imply more than they say

    def branch(self, *path: str) -> Tree:
        return branch(self.tree, *path)

    def value(self, *path: str) -> str | None:
        return value(self.tree, *path)

    def origin(self, *path: str) -> Origin:
        """Of the path, or of the nearest thing above it."""
        found = (self.origins.get(path[:depth]) for depth in range(len(path), -1, -1))
        return next(filter(None, found), Origin(""))

    @cached_property
    def bonds(self) -> dict[str, str]:
        """By member."""
        interfaces = self.branch("interface")
        return {member: name for name in interfaces for member in branch(interfaces, name, "bond", "member")}

    def holders(self, port: str) -> tuple[str, ...]:
        """The port, then its bond."""
        return (port, self.bonds[port]) if port in self.bonds else (port,)


def find(tree: Any, *path: str) -> Any:
    for word in path:
        tree = tree.get(word) if isinstance(tree, dict) else None
    return tree


def branch(tree: Any, *path: str) -> Tree:
    found = find(tree, *path)
    return found if isinstance(found, dict) else {}


def value(tree: Any, *path: str) -> str | None:
    found = find(tree, *path)
    return found if isinstance(found, str) else None


def put(tree: Tree, path: Path, leaf: Any) -> None:
    for word in path[:-1]:
        tree = tree.setdefault(word, {})
    tree[path[-1]] = leaf


def remove(tree: Tree, path: Path, keep: int = 0) -> None:
    """Along with what that leaves empty, but for the first `keep` words."""
    if path[0] in tree and path[1:]:
        remove(tree[path[0]], path[1:], keep - 1)
    if path[0] in tree and (not path[1:] or (keep <= 0 and not tree[path[0]])):
        del tree[path[0]]


def merged(*layers: Tree) -> Tree:
    """A copy, in which later layers win."""
    result: Tree = {}
    for layer in layers:
        for word, below in layer.items():
            result[word] = merged(branch(result, word), below) if isinstance(below, dict) else below
    return result


def leaves(tree: Tree, above: Path = ()) -> Iterator[tuple[Path, Any]]:
    for word, below in tree.items():
        if isinstance(below, dict) and below:
            yield from leaves(below, (*above, word))
        else:
            yield (*above, word), below
