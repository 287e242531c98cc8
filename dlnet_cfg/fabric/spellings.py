"""Devices under the names that other systems give them."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Za-z0-9]+")


class Names:
    """Finds a device in any letter case, and with more or less of its domain. A name that two share finds neither."""

    def __init__(self, spellings: Iterable[tuple[str, str]]) -> None:
        self._whole: dict[str, set[str]] = {}
        self._short: dict[str, set[str]] = {}
        for spelling, device in spellings:
            self.add(spelling, device)

    def add(self, spelling: str, device: str) -> None:
        whole, *shorter = _shortened(spelling)
        self._whole.setdefault(whole, set()).add(device)
        for each in shorter:
            self._short.setdefault(each, set()).add(device)

    def find(self, name: str) -> str | None:
        whole, *shorter = _shortened(name)
        return _only(name, (self._whole.get(whole), self._short.get(whole), *map(self._whole.get, shorter)))

    def spelt_out(self, name: str) -> str | None:
        """Only a device whose whole name is there, perhaps with a domain or a file's ending after it."""
        return _only(name, map(self._whole.get, _shortened(name)))

    def within(self, file_name: str) -> list[str]:
        """The devices that runs of a file name's words spell, the longest first: leaf-1 in lldp_leaf-1_monday.txt."""
        words = list(_WORD.finditer(file_name))
        runs = (file_name[first.start() : last.end()] for at, first in enumerate(words) for last in words[at:])
        return list(dict.fromkeys(filter(None, map(self.find, sorted(runs, key=len, reverse=True)))))


def _only(name: str, candidates: Iterable[set[str] | None]) -> str | None:
    found = next(filter(None, candidates), set())
    return name if name in found else next(iter(found)) if len(found) == 1 else None


def _shortened(name: str) -> list[str]:
    labels = name.casefold().split(".")
    return [".".join(labels[:count]) for count in range(len(labels), 0, -1)]
