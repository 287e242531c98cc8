"""The model table, and the names of ports."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.topology import Chip, Hardware
from dlnet_cfg.platforms.base import Cages, PortFault

MAX_MTU = 9216
PORT = re.compile(r"swp([1-9][0-9]{0,2})(?:s([0-7]))?")

BOND = re.compile(r"(?=.{1,15}$)(?:[A-Za-z]\w*?)?(?:bond|peerlink)\w*", re.ASCII)
_GIGABIT = 10**9


class Model(NamedTuple):
    name: str
    cages: int
    breakouts: Mapping[int, int]  # the ports of a cage, by their speed in Gb/s
    buffer: int
    cell: int
    lanes: int
    service_ports: int = 0  # slow ones, after the cages


# No source confirms these figures. People cable from `cages` and `breakouts`: add to them, and never change them.
TABLE = {
    model.name: model
    for model in (
        Model("SN3700C", 32, {100: 1, 50: 2, 25: 4}, 42_000_000, 144, lanes=4),
        Model("SN3700", 32, {200: 1, 100: 2, 50: 4}, 42_000_000, 144, lanes=4),
        Model("SN4600C", 64, {100: 1, 50: 2}, 64_000_000, 144, lanes=4),
        Model("SN4600", 64, {200: 1, 100: 2}, 64_000_000, 144, lanes=4),
        Model("SN4700", 32, {400: 1, 200: 2, 100: 4}, 64_000_000, 144, lanes=8),
        Model("SN5400", 64, {400: 1, 200: 2, 100: 4}, 160_000_000, 192, lanes=8, service_ports=2),
        Model("SN5600", 64, {800: 1, 400: 2, 200: 4, 100: 4}, 160_000_000, 192, lanes=8, service_ports=1),
    )
}


def find(model: str | None) -> Model | None:
    """The row for a model as people write it, or as it is ordered: MSN4700-WS2FC."""
    match = re.search(r"SN([0-9]{4})(C|-C)?", (model or "").upper())
    return TABLE.get(f"SN{match[1]}{'C' if match[2] else ''}") if match else None


def release(hardware: Hardware | None) -> tuple[int, int] | None:
    match = re.search(r"([0-9]+)\.([0-9]+)", (hardware and hardware.release) or "")
    return (int(match[1]), int(match[2])) if match else None


def chip(model: str | None) -> Chip:
    if (row := find(model)) is None:
        return Chip(max_mtu=MAX_MTU)
    return Chip(row.cell, row.buffer, MAX_MTU, unconfirmed=frozenset({"cell", "buffer"}))


@lru_cache(maxsize=4096)
def port_name(model: str | None, name: str) -> str:
    name = name.strip()
    if BOND.fullmatch(name):
        return name
    if not (match := PORT.fullmatch(name.lower())):
        raise ValueError(f"{name} is not a Cumulus Linux data port; they are named like swp1, swp1s0 and bond1")
    row = find(model)
    if row and (int(match[1]) > row.cages + (0 if match[2] else row.service_ports) or int(match[2] or 0) >= row.lanes):
        ports = f"swp[1-{row.cages}], which split into s[0-{row.lanes - 1}]"
        raise ValueError(f"an {row.name} has no {match[0]}; its ports are {ports}")
    return match[0]


@lru_cache(maxsize=256)
def cages(model: str | None, speed: int) -> Cages:
    row = find(model)
    if row is None or speed % _GIGABIT or not (split := row.breakouts.get(speed // _GIGABIT)):
        return ()
    suffixes = [f"s{number}" for number in range(split)] if split > 1 else [""]
    return tuple(tuple(f"swp{cage}{suffix}" for suffix in suffixes) for cage in range(1, row.cages + 1))


def faults(model: str | None, speeds: Mapping[str, int | None]) -> list[PortFault]:
    return [fault for name in speeds if (fault := _fault(find(model), name, speeds))]


def _fault(row: Model | None, name: str, speeds: Mapping[str, int | None]) -> PortFault | None:
    if not (match := PORT.fullmatch(name)):
        return None
    whole = f"swp{match[1]}"
    if match[2] and whole in speeds:
        return PortFault(name, f"{whole} is in use as one port", "Use a cage whole or split, not both.", whole)
    if row is None or not (speed := speeds[name]):
        return None
    parts = next(parts for parts in (2, 4, 8) if int(match[2]) < parts) if match[2] else 1
    most = (max(row.breakouts) if int(match[1]) <= row.cages else 25) * _GIGABIT // parts
    if speed <= most:
        return None
    cause = f"on an {row.name} it cannot run at {units.rate(speed)}; at most it has {units.rate(most)}"
    return PortFault(name, cause, "Mend the link's `speed`, or the switch's `model`.")
