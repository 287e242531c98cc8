"""Drift in the pieces that a person would name: some ports, and the settings that are wrong on all of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.compare import Drift
from dlnet_cfg.drift.differences import Difference
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import fold, natural, summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.fabric.wording import pair
from dlnet_cfg.workflows.audit.entry import folded

_MOST_SAID = 3
# One setting can hide another of its topic, so history follows topics. What decides losslessness is said first.
_TOPICS = {
    "pfc": re.compile(r"pfc"),
    "classification": re.compile(r"trust|dscp|pcp|reclassified"),
    "marking": re.compile(r"job_env|rdma_cm_tos|forced_tos"),
    "mtu": re.compile(r"ip_mtu"),
    "link pause": re.compile(r"link_pause"),
    "ecn": re.compile(r"queues\.\d+\.(ecn|wred)"),
    "scheduling": re.compile(r"queues"),
    "watchdog": re.compile(r"watchdog"),
}


def topic(setting: str) -> str:
    return next((name for name, pattern in _TOPICS.items() if pattern.match(setting)), setting.partition(".")[0])


def order(setting: str) -> tuple[int, list[str | int]]:
    return [*_TOPICS, topic(setting)].index(topic(setting)), natural(setting.replace("[", ""))


@dataclass(frozen=True, eq=False)
class Block:
    ports: tuple[Port, ...]
    differences: tuple[Difference, ...]

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(topic(each.setting) for each in self.differences))

    def keys(self, among: Iterable[Key[Any]]) -> list[Key[Any]]:
        """Those that its settings stand for: `pfc` is eight keys, and a ramp four."""
        paths = tuple(f"{each.setting.replace('_one_way', '')}." for each in self.differences)
        return sorted((key for key in among if f"{key}.".startswith(paths)), key=order)

    def origins(self, fabric: Fabric, differing: Iterable[Key[Any]]) -> list[Origin]:
        """The lines that want the values; failing any, the link that makes the port ours."""
        wanted = self.keys(differing)
        tables = {id(table): table for table in (fabric.origins[port.index] for port in self.ports)}.values()
        lines: dict[tuple[str, int], Origin] = {}
        for origin in (table[key] for key in wanted for table in tables if key in table):
            lines.setdefault((origin.file, origin.line), origin)
        return list(lines.values()) or [self.ports[0].cable.origin]

    def said(self, wording: str) -> str:
        """`wording` has places for the `setting`, and for the `desired` and the `observed` value."""
        settings: dict[tuple[str, str], list[str]] = defaultdict(list)
        for setting, desired, observed, unit in self.differences:
            settings[pair(setting, desired, observed, unit)].append(setting)
        rows = [(name, *values) for values, names in settings.items() for name in fold(names)]
        rows.sort(key=lambda row: order(row[0]))
        parts = [wording.format(setting=name, desired=want, observed=held) for name, want, held in rows[:_MOST_SAID]]
        rest = f"; and {len(rows) - _MOST_SAID} more" if len(rows) > _MOST_SAID else ""
        return f"{summary(map(str, self.ports), 2)}: {'; '.join(parts)}{rest}"


def _of_each_device(fabric: Fabric, drift: Drift) -> Iterator[tuple[tuple[str, str], Block]]:
    for name, found in drift.items():
        device = fabric.devices[name]
        by_ports: dict[tuple[str, ...], list[Difference]] = defaultdict(list)
        for ports, difference in found.changes:
            by_ports[ports].append(difference)
        for ports, differences in by_ports.items():
            differences.sort(key=lambda each: order(each.setting))
            block = Block(tuple(device.ports[port] for port in ports), tuple(differences))
            yield (platforms.of(device).name, repr(differences)), block


def blocks(fabric: Fabric, drift: Drift) -> list[Block]:
    return [
        Block(tuple(port for block in alike for port in block.ports), alike[0].differences)
        for _, alike in folded(_of_each_device(fabric, drift))
    ]
