"""One end of a link: what the intent promises there, and how fast its counters ran."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.fabric.values import Duplex, Lane, Mode
from dlnet_cfg.lint.side import CannotCheckError, Side

ALL_LANES = -1  # where a device shows only the sum over its queues or priorities

# Below these a port carries only routing, keepalives and the like.
_BUSY_BYTES = 10_000_000
_BUSY_PACKETS = 1_000


class Figure(NamedTuple):
    label: str
    of: Callable[[Counters], int | Mapping[int, int] | None]


PACKETS = Figure("packets", lambda c: c.packets)
BYTES = Figure("bytes by queue or priority", lambda c: c.tx_bytes)
RDMA_BYTES = Figure("RDMA bytes", lambda c: c.rdma_tx_bytes)
FLAPS = Figure("flaps", lambda c: c.link_downs)
FCS = Figure("FCS errors", lambda c: c.fcs_errors)
SYMBOL = Figure("symbol errors", lambda c: c.symbol_errors)
FEC = Figure("uncorrectable FEC blocks", lambda c: c.fec_uncorrectable)
OVERSIZE = Figure("oversize frames", lambda c: c.oversize)
DROPS = Figure("drops", lambda c: c.drops)
INGRESS_DROPS = Figure("ingress drops", lambda c: c.ingress_drops)
PAUSES_SENT = Figure("pauses sent", lambda c: c.pauses_sent)
PAUSES_RECEIVED = Figure("pauses received", lambda c: c.pauses_received)
WATCHDOG = Figure("watchdog events", lambda c: c.storms)
MARKS = Figure("ECN marks", lambda c: c.marks)
MARKS_RECEIVED = Figure("ECN marks received", lambda c: c.marks_received)
CNPS_SENT = Figure("CNPs sent", lambda c: c.cnps_sent)
CNPS_HANDLED = Figure("CNPs handled", lambda c: c.cnps_handled)
RETRANSMITS = Figure("retransmits", lambda c: c.retransmits)
SEQUENCE_ERRORS = Figure("sequence errors", lambda c: c.sequence_errors)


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


def _pairs(figure: Figure, before: Counters, now: Counters, lanes: Collection[int] | None) -> list[tuple[int, int]]:
    first, last = figure.of(before), figure.of(now)
    if first is None or last is None:
        return []
    if isinstance(first, int) or isinstance(last, int):
        return [(first, last)] if isinstance(first, int) and isinstance(last, int) else []
    if lanes is None:
        lanes = (ALL_LANES,) if ALL_LANES in first and ALL_LANES in last else last.keys()
    return [(first[lane], last[lane]) for lane in lanes if lane in first and lane in last]


@dataclass(frozen=True, slots=True)
class Window:
    """A port's two samples. With only one, `before` is empty and nothing has a rate."""

    before: Counters
    now: Counters
    seconds: float

    def growth(self, figure: Figure, lanes: Collection[int] | None = None) -> int | None:
        """Over these lanes, or all. None where it is not shown twice, or went backwards: it was cleared or wrapped."""
        pairs = _pairs(figure, self.before, self.now, lanes)
        if not pairs or any(last < first for first, last in pairs):
            return None
        return sum(last - first for first, last in pairs)

    def rate(self, figure: Figure, lanes: Collection[int] | None = None) -> float | None:
        growth = self.growth(figure, lanes)
        return None if growth is None else growth / self.seconds

    def went_backwards(self, figure: Figure) -> bool:
        return any(last < first for first, last in _pairs(figure, self.before, self.now, None))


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
        known = [rate for rate in (self.rdma_sent, self.rate(RDMA_BYTES)) if rate is not None]
        if known:
            return max(known) >= _BUSY_BYTES
        return None if (packets := self.rate(PACKETS)) is None else packets >= _BUSY_PACKETS


def each_second(rate: float, what: str) -> str:
    return f"{rate:,.0f} {what}/s" if rate >= 10 else f"{rate:.2g} {what}/s"


def gigabits(bytes_a_second: float) -> str:
    return f"{bytes_a_second * 8 / 1e9:,.1f} Gb/s"
