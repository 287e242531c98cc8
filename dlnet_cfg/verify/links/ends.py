"""One end of a link: what the intent promises there, and how fast its counters ran."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.fabric.values import Duplex, Lane, Mode
from dlnet_cfg.lint.side import CannotCheckError, Side

ALL_LANES = -1  # where a device shows only the sum over its queues or priorities
_ONLY_SUM = (ALL_LANES,)

# Below these a port carries only routing, keepalives and the like.
_BUSY_BYTES = 10_000_000
_BUSY_PACKETS = 1_000


class Figure(NamedTuple):
    label: str
    of: Callable[[Counters], Any]  # a count, a count for each lane, or None


PACKETS = Figure("packets", attrgetter("packets"))
BYTES = Figure("bytes by queue or priority", attrgetter("tx_bytes"))
RDMA_BYTES = Figure("RDMA bytes", attrgetter("rdma_tx_bytes"))
FLAPS = Figure("flaps", attrgetter("link_downs"))
FCS = Figure("FCS errors", attrgetter("fcs_errors"))
SYMBOL = Figure("symbol errors", attrgetter("symbol_errors"))
FEC = Figure("uncorrectable FEC blocks", attrgetter("fec_uncorrectable"))
OVERSIZE = Figure("oversize frames", attrgetter("oversize"))
DROPS = Figure("drops", attrgetter("drops"))
INGRESS_DROPS = Figure("ingress drops", attrgetter("ingress_drops"))
PAUSES_SENT = Figure("pauses sent", attrgetter("pauses_sent"))
PAUSES_RECEIVED = Figure("pauses received", attrgetter("pauses_received"))
WATCHDOG = Figure("watchdog events", attrgetter("storms"))
MARKS = Figure("ECN marks", attrgetter("marks"))
MARKS_RECEIVED = Figure("ECN marks received", attrgetter("marks_received"))
CNPS_SENT = Figure("CNPs sent", attrgetter("cnps_sent"))
CNPS_HANDLED = Figure("CNPs handled", attrgetter("cnps_handled"))
RETRANSMITS = Figure("retransmits", attrgetter("retransmits"))
SEQUENCE_ERRORS = Figure("sequence errors", attrgetter("sequence_errors"))


class Promise(NamedTuple):
    """A lane is what the port counts by: a queue on a switch, a priority on a NIC."""

    mode: Mode
    rdma_lanes: frozenset[int]
    lossless_lanes: frozenset[int]
    lossless_priorities: Mapping[int, frozenset[int]]  # each with its lanes
    unpaused_priorities: frozenset[int]
    controls_congestion: bool  # a switch marks RDMA; a NIC answers marks


def _rdma_lanes(side: Side) -> set[Lane]:
    lanes = set()
    for declared in side.roce_classes:
        with contextlib.suppress(CannotCheckError):
            lanes.add(side.lane_of(declared))
    return lanes


def promise(port: Port, settings: Settings) -> Promise:
    side = Side(port, [port.index], settings, {})
    rdma = _rdma_lanes(side)
    placed = rdma | {lane for key in (*keys.DSCP, *keys.PCP) if (lane := settings.get(key))}
    paused = {
        priority: frozenset([priority] if side.is_nic else (lane.queue for lane in placed if lane.priority == priority))
        for priority in (() if side.mode is Mode.LOSSY else side.paused)
    }
    if side.is_nic:
        turned_off = all(settings.get(keys.DCQCN[lane.priority]) is Duplex.OFF for lane in rdma)
    else:
        turned_off = all(settings.get(keys.QUEUE[lane.queue].ecn) is False for lane in rdma)
    return Promise(
        side.mode,
        frozenset(lane.priority if side.is_nic else lane.queue for lane in rdma),
        frozenset().union(*paused.values()),
        paused,
        frozenset(priority for priority, key in enumerate(keys.PFC) if settings.get(key) is Duplex.OFF),
        side.mode is not Mode.PFC_ONLY and not turned_off,
    )


@dataclass(frozen=True, slots=True)
class Window:
    """A port's two samples. With only one, `before` is empty and nothing has a rate."""

    before: Counters
    now: Counters
    seconds: float

    def growth(self, figure: Figure, lanes: Collection[int] | None = None) -> int | None:
        """Over these lanes, or all. None where it is not shown twice, or went backwards: it was cleared or wrapped."""
        first, last = figure.of(self.before), figure.of(self.now)
        if first is None or last is None:
            return None
        if isinstance(last, int):
            return last - int(first) if last >= first else None
        total: int | None = None
        for lane in lanes if lanes is not None else _ONLY_SUM if ALL_LANES in first and ALL_LANES in last else last:
            if lane in first and lane in last:
                if last[lane] < first[lane]:
                    return None
                total = (total or 0) + last[lane] - first[lane]
        return total

    def rate(self, figure: Figure, lanes: Collection[int] | None = None) -> float | None:
        growth = self.growth(figure, lanes)
        return None if growth is None else growth / self.seconds

    def went_backwards(self, figure: Figure) -> bool:
        return bool(figure.of(self.before)) and figure.of(self.now) is not None and self.growth(figure) is None


@dataclass(frozen=True, slots=True)
class End(Window):
    port: Port
    promise: Promise

    @property
    def is_nic(self) -> bool:
        return self.port.device.is_host

    @property
    def speed(self) -> int | None:
        return self.now.speed or self.port.cable.speed

    @property
    def rdma_sent(self) -> float | None:
        """Bytes a second."""
        return self.rate(BYTES, self.promise.rdma_lanes)

    @property
    def busy(self) -> bool | None:
        """None where no count of its traffic can be judged."""
        placed, rdma = self.rdma_sent, self.rate(RDMA_BYTES)
        if placed is not None or rdma is not None:
            return max(placed or 0, rdma or 0) >= _BUSY_BYTES
        return None if (packets := self.rate(PACKETS)) is None else packets >= _BUSY_PACKETS


def each_second(rate: float, what: str) -> str:
    return f"{rate:,.0f} {what}/s" if rate >= 10 else f"{rate:.2g} {what}/s"


def gigabits(bytes_a_second: float) -> str:
    return f"{bytes_a_second * 8 / 1e9:,.1f} Gb/s"
