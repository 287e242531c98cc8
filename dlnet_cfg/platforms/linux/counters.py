"""A port's counters under the names that its driver gives them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.counters import Counters


class Raw(NamedTuple):
    common: Counters  # what the kernel shows alike for every driver
    values: Mapping[str, int]  # those of `ethtool -S` and of hw_counters

    def total(self, names: str) -> int | None:
        """The sum of the counters that match. A counter that is absent is not zero."""
        matches = re.compile(names).fullmatch
        found = [value for name, value in self.values.items() if matches(name)]
        return sum(found) if found else None

    def by_priority(self, name: str, otherwise: str = "") -> dict[int, int] | None:
        """`name` has {} for the priority, and `otherwise` is the counter for the whole port."""
        found = {n: self.values[name.format(n)] for n in keys.PRIORITIES if name.format(n) in self.values}
        return found or ({-1: self.values[otherwise]} if otherwise in self.values else None)
