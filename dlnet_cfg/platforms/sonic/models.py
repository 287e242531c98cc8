"""The model table, and the names of ports. A port is named by its first lane, counted over the whole switch."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.topology import Chip, Hardware
from dlnet_cfg.platforms.base import Cages, PortFault

MAX_MTU = 9216
ETHERNET = "Ethernet"
PORT_CHANNEL = "PortChannel"
BUFFER_MODELS = ("traditional", "dynamic")
GIGABIT = 10**9

_NAME = re.compile(r"([A-Za-z][A-Za-z-]*) ?([0-9]{1,4})")
_SERVICE_LANES = 9
_LEAST_LISTED = 100 * GIGABIT  # the table leaves out slower rows


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    cages: int
    lanes: int
    speed: int
    cell: int
    buffer: int
    speeds: Sequence[int]
    lengths: Sequence[int]
    service: bool = False
    etp: bool = False
    cell_confirmed: bool = True

    def width(self, speed: int) -> int:
        """The fewest lanes that carry a speed."""
        return 1 << max(0, math.ceil(math.log2(speed * self.lanes / (self.speed * GIGABIT))))

    def lacks_headroom(self, speed: int | None, metres: float) -> bool:
        """Whether the HwSKU's table surely has no row for this speed and exactly this length."""
        if speed is None or speed < _LEAST_LISTED:
            return False
        return speed / GIGABIT not in self.speeds or metres not in self.lengths


@cache
def table() -> Mapping[str, Model]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Model(name, **row) for name, row in rows.items()}


@lru_cache(maxsize=256)
def find(model: str | None) -> Model | None:
    """The row for a HwSKU, with or without its maker's name."""
    wanted = (model or "").strip().lower()
    return next((row for name, row in table().items() if wanted in (name.lower(), name.lower().split("-", 1)[1])), None)


def chip(model: str | None) -> Chip:
    row = find(model)
    if row is None:
        return Chip(max_mtu=MAX_MTU)
    unconfirmed = {"buffer", "lossless_priorities", *(() if row.cell_confirmed else ("cell",))}
    return Chip(row.cell, row.buffer, MAX_MTU, 2, frozenset(unconfirmed))


def is_dynamic(hardware: Hardware) -> bool:
    return dict(hardware.options).get("buffer_model") == "dynamic"


@lru_cache(maxsize=4096)
def port_name(model: str | None, name: str) -> str:
    match, row = _NAME.fullmatch(name.strip()), find(model)
    prefix, digits = (match[1].lower().replace("-", ""), match[2]) if match else ("", "")
    if len(prefix) > 1 and PORT_CHANNEL.lower().startswith(prefix):
        return PORT_CHANNEL + digits  # PortChannel0001 is not PortChannel1
    if prefix == "etp" and row and row.etp and 1 <= int(digits) <= row.cages:
        return f"{ETHERNET}{(int(digits) - 1) * row.lanes}"
    if not prefix or not ETHERNET.lower().startswith(prefix):
        raise ValueError(f"{name} is not a SONiC data port; they are named like Ethernet0, Ethernet8 and PortChannel1")
    if row and int(digits) >= row.cages * row.lanes + row.service * _SERVICE_LANES:
        ports = f"{ETHERNET}[0-{(row.cages - 1) * row.lanes}:{row.lanes}]"
        raise ValueError(f"a {row.name} has no {name}; its {row.speed}G ports are {ports}, named by first lane")
    return f"{ETHERNET}{int(digits)}"


@lru_cache(maxsize=256)
def cages(model: str | None, speed: int) -> Cages:
    """Only at the speeds for which the HwSKU can size headroom."""
    row = find(model)
    if row is None or speed / GIGABIT not in row.speeds:
        return ()
    return tuple(
        tuple(f"{ETHERNET}{cage * row.lanes + lane}" for lane in range(0, row.lanes, row.width(speed)))
        for cage in range(row.cages)
    )


def faults(model: str | None, speeds: Mapping[str, int | None]) -> list[PortFault]:
    row = find(model)
    if row is None:
        return []
    found = (_fault(row, name, speed, speeds) for name, speed in speeds.items() if speed and name.startswith(ETHERNET))
    return [fault for fault in found if fault]


def _fault(row: Model, name: str, speed: int, ports: Mapping[str, object]) -> PortFault | None:
    if speed > row.speed * GIGABIT:
        cause = f"on a {row.name} it cannot run at {units.rate(speed)}; at most it has {row.speed}G"
        return PortFault(name, cause, "Mend the link's `speed`, or the switch's `model`.")
    first, width = int(name.removeprefix(ETHERNET)), row.width(speed)
    takes = f"at {units.rate(speed)} takes {width} of a {row.name} cage's {row.lanes} lanes"
    fix = f"At that speed, port numbers are multiples of {width}."
    if first % width:
        return PortFault(name, f"a port {takes}, and cannot start at lane {first}", fix)
    for other in (f"{ETHERNET}{lane}" for lane in range(first + 1, first + width)):
        if other in ports:
            return PortFault(other, f"its lane is in use, as {name} {takes}", fix, name)
    return None
