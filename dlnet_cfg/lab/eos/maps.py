"""The switch-wide QoS maps. They are held one entry at a time, and printed merged and without their defaults."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from dlnet_cfg.lab.eos.grammar import GLOBAL, MODES, Command
from dlnet_cfg.lab.eos.hardware import Model
from dlnet_cfg.lab.sections import Line, Section
from dlnet_cfg.lab.syntax import InvalidInputError

RANK = next(rank for rank, rule in enumerate(MODES[GLOBAL]) if rule.head == "qos map")
_SWAPPED = (1, 0, 2, 3, 4, 5, 6, 7)  # best effort ranks above class 0
_SAME = tuple(range(8))
_COMMAND = re.compile(r"qos map (\S+)((?: [0-9]{1,2})+)(?: to (\S+)(?: ([0-9]{1,2})( drop-precedence [0-2])?)?)?")


@dataclass(frozen=True)
class Map:
    source: str
    target: str
    defaults: tuple[int, ...]
    highest: int = 7

    def key(self, number: int) -> str:
        return f"qos map {self.source} {number} to {self.target}"

    def table(self, config: Section) -> list[int]:
        values = (config.value(self.key(number)) for number in range(len(self.defaults)))
        return [int(value.split()[0]) if value else old for value, old in zip(values, self.defaults, strict=True)]


COS = Map("cos", "traffic-class", _SWAPPED)
DSCP = Map("dscp", "traffic-class", tuple(_SWAPPED[dscp // 8] for dscp in range(64)))
QUEUES = {keyword: Map("traffic-class", keyword, _SAME) for keyword in ("tx-queue", "uc-tx-queue", "mc-tx-queue")}
_MAPS = (
    COS,
    DSCP,
    Map("exp", "traffic-class", _SWAPPED),
    Map("traffic-class", "cos", _SWAPPED),
    Map("traffic-class", "dscp", tuple(8 * cos for cos in _SWAPPED), highest=63),
)


def _maps(model: Model) -> list[Map]:
    return [*_MAPS, *(QUEUES[keyword] for keyword in model.queue_keywords)]


def edit(config: Section, command: Command, model: Model) -> None:
    found = _COMMAND.fullmatch(" ".join(command.text.split()))
    if not found or not (command.prefix or found[4]):
        raise InvalidInputError
    maps = [each for each in _maps(model) if each.source == found[1] and found[3] in (None, each.target)]
    numbers = [int(number) for number in found[2].split()]
    if len(maps) != 1 or max(numbers) >= len(maps[0].defaults) or int(found[4] or 0) > maps[0].highest:
        raise InvalidInputError
    for number in numbers:
        key = maps[0].key(number)
        if command.prefix or (int(found[4]) == maps[0].defaults[number] and not found[5]):
            config.entries.pop(key, None)
        else:
            config.entries[key] = Line(f"{key} {int(found[4])}{found[5] or ''}", RANK)


def merged_lines(config: Section, model: Model, *, with_defaults: bool) -> Iterator[str]:
    for each in _maps(model):
        by_value: dict[str, list[str]] = defaultdict(list)
        for number, default in enumerate(each.defaults):
            if value := config.value(each.key(number)) or (str(default) if with_defaults else ""):
                by_value[value].append(str(number))
        for value in sorted(by_value, key=lambda value: (int(value.split()[0]), value)):
            yield f"qos map {each.source} {' '.join(by_value[value])} to {each.target} {value}"
