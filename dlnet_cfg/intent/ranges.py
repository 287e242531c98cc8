"""Expands ranges within one budget, so that a short file cannot ask for endless names."""

import re

from dlnet_cfg.fabric.names import MOST_WILDCARDS, expand, size
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.source.mistakes import shown

MOST_EXPANDED = 1_000_000  # names, over all the distinct ranges of an intent
MOST_PORTS = 4096

RANGE = re.compile(r"\[[^\[\]]*\]")
_BEFORE_COLON = re.compile(r"(?:[^\[:]|\[[^\]]*\])*+(?=:)")


def split_end(text: str) -> tuple[str, str]:
    """DEVICE:PORT, split at the first colon outside brackets. Without one, the device is empty."""
    match = _BEFORE_COLON.match(text)
    return (match[0], text[match.end() + 1 :]) if match else ("", text)


class Ranges:
    def __init__(self, mistakes: Mistakes) -> None:
        self._mistakes = mistakes
        self._expanded: dict[str, tuple[str, ...]] = {}
        self._left = MOST_EXPANDED

    def expand(self, pattern: str, origin: Origin) -> tuple[str, ...]:
        """The names; none, after noting the mistake, if the pattern is malformed or too large."""
        if "*" in pattern and self._exceeds(MOST_WILDCARDS, "a pattern with a star", pattern, origin):
            return ()
        if "[" not in pattern:
            return (pattern,)
        if pattern not in self._expanded:
            if self._exceeds(self._left, "the rest of this intent's ranges", pattern, origin):
                return ()
            try:
                self._expanded[pattern] = tuple(expand(pattern))
            except ValueError as error:
                self._mistakes.add(str(error), origin, "Write ranges like [1-4], [001-128], [1-8,21] or [0-248:8].")
                return ()
            self._left -= len(self._expanded[pattern])
        return self._expanded[pattern]

    def ports(self, pattern: str, origin: Origin) -> tuple[str, ...]:
        return () if self._exceeds(MOST_PORTS, "a device's ports", pattern, origin) else self.expand(pattern, origin)

    def _exceeds(self, most: int, what: str, pattern: str, origin: Origin) -> bool:
        count = size(pattern) if "[" in pattern else 1
        if count > most:
            message = f"{shown(pattern)} stands for {count:,} names, and the limit for {what} is {most:,}"
            self._mistakes.add(message, origin, "Check the range's ends.")
        return count > most
