"""The model table, and the names of ports."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.topology import Chip
from dlnet_cfg.platforms.base import Cages, PortFault

MAX_MTU = 9216
MOST_NO_DROP = 3
ETHERNET = "Ethernet"
PORT_CHANNEL = "port-channel"

_GIGABIT = 10**9
_NAME = re.compile(r"([A-Za-z][A-Za-z-]*) ?([0-9]{1,4}(?:/[0-9]{1,3}){0,2})")
# How many ports of each speed a cage gives, by the cage's own speed.
_BREAKOUTS = {800: {800: 1, 400: 2, 100: 8}, 400: {400: 1, 200: 2, 100: 4}, 100: {100: 1, 50: 2, 25: 4}}


class Model(NamedTuple):
    cages: tuple[int, ...]  # the speed of each, in Gb/s
    buffer: int  # MB
    cell: int = 416
    no_drop: int = MOST_NO_DROP
    has_dlb: bool = True


TABLE: Mapping[str, Model] = {
    "9336C-FX2": Model((100,) * 36, 40, has_dlb=False),
    "9364C-GX": Model((100,) * 64, 80),
    "93600CD-GX": Model((100,) * 28 + (400,) * 8, 80),
    "9316D-GX": Model((400,) * 16, 80),
    "9332D-GX2B": Model((400,) * 32, 120),
    "9332D-H2R": Model((400,) * 32, 80),
    "9348D-GX2A": Model((400,) * 48, 120),
    "9364D-GX2A": Model((400,) * 64, 120),
    "9364E-SG2": Model((800,) * 64, 256, cell=512, no_drop=2),
}


def find(model: str | None) -> Model | None:
    """The row for a model as people write it, or as it is ordered: N9K-C9364D-GX2A."""
    return TABLE.get(re.sub(r"^(?:N9K-C?|NEXUS ?C?|[NC])|-[QO]$", "", (model or "").strip().upper()))


def chip(model: str | None) -> Chip:
    row = find(model)
    if row is None:
        return Chip(max_mtu=MAX_MTU)
    unconfirmed = frozenset({"cell", "buffer", "lossless_priorities"})
    return Chip(row.cell, row.buffer * 10**6, MAX_MTU, row.no_drop, unconfirmed)


@lru_cache(maxsize=4096)
def port_name(model: str | None, name: str) -> str:
    match = _NAME.fullmatch(name.strip())
    prefix, numbers = (match[1].lower(), [int(n) for n in match[2].split("/")]) if match else ("?", [])
    if PORT_CHANNEL.startswith(prefix) and len(numbers) == 1 and 1 <= numbers[0] <= 4096:
        return f"{PORT_CHANNEL}{numbers[0]}"
    if not ETHERNET.lower().startswith(prefix) or len(numbers) < 2 or 0 in numbers:
        raise ValueError(f"{name} is not an NX-OS data port; they are named like Ethernet1/1 and port-channel15")
    full = ETHERNET + "/".join(map(str, numbers))
    row = find(model)
    if row and (numbers[0] != 1 or numbers[1] > len(row.cages) or max(numbers[2:], default=1) > 8):
        ports = f"{ETHERNET}1/[1-{len(row.cages)}]"
        raise ValueError(f"a {model} has no {full}; its ports are {ports}, and {ETHERNET}1/1/1 and so on if broken out")
    return full


@lru_cache(maxsize=256)
def cages(model: str | None, speed: int) -> Cages:
    row = find(model)
    splits = [_BREAKOUTS[own].get(speed // _GIGABIT, 0) for own in row.cages] if row and not speed % _GIGABIT else []
    return tuple(_split(number, count) for number, count in enumerate(splits, 1)) if any(splits) else ()


def _split(cage: int, count: int) -> tuple[str, ...]:
    whole = f"{ETHERNET}1/{cage}"
    return (whole,) if count == 1 else tuple(f"{whole}/{part}" for part in range(1, count + 1))


def faults(model: str | None, speeds: Mapping[str, int | None]) -> Iterator[PortFault]:
    row = find(model)
    for name, speed in speeds.items():
        if not name.startswith(ETHERNET):
            continue
        slot, cage, *part = name.split("/")
        whole = f"{slot}/{cage}"
        if part and whole in speeds:
            yield PortFault(name, f"it is a part of {whole}, which is cabled whole", "Use another cage.", whole)
        elif row and speed:
            own = row.cages[int(cage) - 1] * _GIGABIT
            if speed * (max(2, int(part[0])) if part else 1) > own:
                cause = f"its cage on a {model} carries {units.rate(own)}, too little for it at {units.rate(speed)}"
                yield PortFault(name, cause, "Mend the link's `speed`. Broken-out ports are numbered 1, 2, 3 in a row.")
