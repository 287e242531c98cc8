"""`nv set` and `nv unset` commands: from one tree to another, and back into patches."""

import shlex
from collections.abc import Iterator, Sequence

from dlnet_cfg.fabric.names import natural
from dlnet_cfg.platforms.cumulus import ranges
from dlnet_cfg.platforms.cumulus.tree import Path, Tree, branch, find, leaves, put, remove
from dlnet_cfg.platforms.cumulus.vocabulary import GLOBAL, LISTENERS

_NAMES = ("profile", "certificate", "ca-certificate")  # their values are text, even if all digits


def folded(tree: Tree, above: Path = ()) -> Tree:
    """In order, with ports and numbers that have equal settings under one range."""
    below = {
        word: folded(tree[word], (*above, word)) if isinstance(tree[word], dict) else tree[word]
        for word in sorted(tree, key=natural)
    }
    if not ranges.takes_ranges(above):
        return below
    groups: dict[str, list[str]] = {}
    for word, settings in below.items():
        groups.setdefault(repr(settings), []).append(word)
    return {ranges.fold(words): below[words[0]] for words in groups.values()}


def _is_shared(path: Path) -> bool:
    """Whether others may put settings of their own under it."""
    return (path[0] == "interface" and len(path) == 2) or path[-1] == GLOBAL


def _is_member(path: Path) -> bool:
    """Whether it is an entry of a collection, which stays when it is emptied."""
    return ranges.takes_ranges(path[:-1]) or path[:-1] == LISTENERS or (path[0] == "qos" and len(path) == 3)


def _removed(old: Tree, new: Tree, above: Path = ()) -> Iterator[Path]:
    for word, below in old.items():
        path = (*above, word)
        gone = word not in new
        if isinstance(below, dict) and not (gone and _is_member(path) and not _is_shared(path)):
            yield from _removed(below, branch(new, word), path)
        if gone and (not isinstance(below, dict) or _is_member(path)):
            yield path


def between(old: Tree, new: Tree) -> tuple[str, ...]:
    """Removals first. Each takes no more than `old` has, so that it leaves later edits of others alone."""
    inner: Tree = {}
    outer: Tree = {}
    added: Tree = {}
    for path in _removed(old, new):
        put(outer if _is_shared(path) else inner, path, {})
    for path, value in leaves(new):
        held = find(old, *path)
        if (held is None and _is_member(path)) if value == {} else held != value:
            put(added, path, value)
    return tuple(
        f"nv {verb} {shlex.join((*path, value) if value else path)}"
        for verb, tree in (("unset", inner), ("unset", outer), ("set", added))
        for path, value in leaves(folded(tree))
    )


def patches(commands: Sequence[str], applied: Tree) -> list[Tree]:
    """The commands as the bodies of PATCH requests: NVUE takes a removal and a setting only one after the other.

    An interface or a `default-global` is not removed while it holds something that the commands do not name.
    """
    removals: Tree = {}
    settings: Tree = {}
    for command in commands:
        nv, verb, *words = shlex.split(command)
        if (nv, verb) not in (("nv", "set"), ("nv", "unset")) or not words:
            raise ValueError(f"{command!r} is not an nv set or nv unset command")
        for path in ranges.spelt_out(words):
            if verb == "unset":
                _remove(removals, path, applied)
            elif _is_entry(path):
                put(settings, path, {})
            else:
                put(settings, path[:-1], int(path[-1]) if path[-1].isdigit() and path[-2] not in _NAMES else path[-1])
    return [patch for patch in (removals, settings) if patch]


def _is_entry(path: Path) -> bool:
    """Whether its last word is a key, and no value."""
    if path[0] == "interface":
        return len(path) == 2
    return len(path) == 3 or path[:-1] == LISTENERS or (len(path) == 5 and ranges.takes_ranges(path[:-1]))


def _remove(removals: Tree, path: Path, applied: Tree) -> None:
    if find(applied, *path) is None:
        return
    if _is_shared(path):
        named = [each for each, _ in leaves(branch(removals, *path))]
        held = [each for each, _ in leaves(branch(applied, *path))]
        if not all(any(each[: len(gone)] == gone for gone in named) for each in held):
            if branch(removals, *path).keys() >= {"type"}:
                remove(removals, (*path, "type"))
            return
    put(removals, path, None)
