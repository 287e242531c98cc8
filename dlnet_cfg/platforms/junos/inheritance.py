"""Interface ranges and `apply-groups`, expanded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import islice, product

from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.grammar import GROUP_LISTS
from dlnet_cfg.platforms.spread import Spread

_RANGE = ("interfaces", "interface-range")
_MOST_MEMBERS = 4096
_BRACKETS = re.compile(r"\[([0-9]{1,4}(?:-[0-9]{1,4})?(?:[, ]+[0-9]{1,4}(?:-[0-9]{1,4})?)*)\]")

_Sources = dict[Path, Path]


def expand(written: Mapping[Path, Path]) -> _Sources:
    """Each path in force, with the written one that gives it. `written` holds each path's values.

    What is written in place beats a range, which beats a group; inner groups beat outer, and the first listed wins.
    """
    found = {path: path for path in written if path[0] != "groups"}
    _ranges(found)
    groups = defaultdict(list)
    for path in written:
        if path[0] == "groups" and len(path) > 2:
            groups[path[1]].append(path)
    if groups:
        _groups(found, groups, written)
        _ranges(found)
    return {path: source for path, source in found.items() if path[:2] != _RANGE and path[-1] not in GROUP_LISTS}


def _numbers(spans: str) -> list[str]:
    ends = (span.split("-") for span in re.split("[, ]+", spans))
    return [str(number) for span in ends for number in range(int(span[0]), int(span[-1]) + 1)]


def _members(words: Path, existing: Iterable[str]) -> list[str]:
    if words[0] == "member-range" and len(words) == 4:
        first, last = (re.split("([0-9]{1,4})", end) for end in words[1::2])
        pairs = enumerate(zip(first, last, strict=False))
        pattern = "".join(f"[{low}-{high}]" if at % 2 else low for at, (low, high) in pairs)
    else:
        pattern = " ".join(words[1:]).strip('"')
    choices = (_numbers(part) if at % 2 else [part] for at, part in enumerate(_BRACKETS.split(pattern)))
    names = ["".join(parts) for parts in islice(product(*choices), _MOST_MEMBERS)]
    return [name for name in existing if any(fnmatchcase(name, each) for each in names)] if "*" in pattern else names


def _ranges(found: _Sources) -> None:
    ranged = [path for path in found if path[:2] == _RANGE and len(path) > 3]
    existing = dict.fromkeys(path[1] for path in found if path[0] == "interfaces" and len(path) > 2)
    members: dict[str, list[str]] = defaultdict(list)
    shared, spread = [], Spread()
    for path in ranged:
        if path[3] in ("member", "member-range"):
            members[path[2]] += (names := _members(path[3:], existing))
            spread.add(len(names), 1, None)
        else:
            shared.append(path)
    for path in shared:
        spread.add(len(members[path[2]]), 1, None)
        for name in members[path[2]]:
            found.setdefault(("interfaces", name, *path[3:]), found[path])


def _pattern(word: str) -> str | None:
    bare = word.strip('"')
    return bare[1:-1] if bare.startswith("<") and bare.endswith(">") else None


def _matches(words: Path, children: Mapping[Path, Iterable[str]]) -> list[Path]:
    """A `<pattern>` stands only for what exists."""
    paths: list[Path] = [()]
    for word in words:
        if (pattern := _pattern(word)) is None:
            paths = [(*path, word) for path in paths]
        else:
            paths = [(*path, name) for path in paths for name in children.get(path, ()) if fnmatchcase(name, pattern)]
    return paths


def _inherited(
    found: _Sources, groups: Mapping[str, list[Path]], written: Mapping[Path, Path]
) -> Iterator[tuple[Path, Path]]:
    children: dict[Path, dict[str, None]] = defaultdict(dict)
    for path in found:
        for depth, word in enumerate(path):
            children[path[:depth]][word] = None
    lists = {path: written[source] for path, source in found.items() if path[-1] in GROUP_LISTS}
    matched: dict[Path, list[Path]] = {}
    for place in sorted((path[:-1] for path in lists if path[-1] == "apply-groups"), key=len, reverse=True):
        for group in lists[(*place, "apply-groups")]:
            barred = [path[:-1] for path, names in lists.items() if path[-1] != "apply-groups" and group in names]
            for source in groups.get(group, ()):
                if source not in matched:
                    matched[source] = _matches(source[2:], children)
                for path in matched[source]:
                    if path[: len(place)] == place and not any(path[: len(each)] == each for each in barred):
                        yield path, source


def _groups(found: _Sources, groups: Mapping[str, list[Path]], written: Mapping[Path, Path]) -> None:
    """Twice, because one group's pattern may stand for what another group creates."""
    own = dict(found)
    for _ in range(2):
        inherited = list(_inherited(found, groups, written))
        found.clear()
        found.update(own)
        for path, source in inherited:
            found.setdefault(path, source)
