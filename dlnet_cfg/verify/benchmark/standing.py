"""How each run stands against its bound, its peers and the baseline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.verify.benchmark.baseline import Record
from dlnet_cfg.verify.benchmark.bounds import Bound, Bounds, NoBoundError
from dlnet_cfg.verify.benchmark.runs import Run

_MIB = 1 << 20
# The sizes from which a pair fills its link. A collective needs a millisecond's worth, and enough for each rank.
_LEAST = {"perftest": 64 << 10, "osu": _MIB}
_LEAST_SECONDS, _LEAST_FOR_A_RANK = 1e-3, 2 * _MIB
_LEVEL_FROM, _LEVEL = 16 * _MIB, 1.05  # a rate that no longer grows with the size is not held back by latency
_ROUNDING = 1.02


class Comparison(NamedTuple):
    size: int
    rate: float
    reference: float

    @property
    def ratio(self) -> float:
        return self.rate / self.reference


@dataclass(eq=False)
class Standing:
    run: Run
    hosts: Sequence[Device]
    bound: Bound | None = None
    no_bound: str = ""
    void: str | None = None  # why it proves nothing, whatever it is held against
    peers: Comparison | None = None
    baseline: Comparison | None = None

    @property
    def counts(self) -> bool:
        return not (self.run.failure or self.void)

    @property
    def is_judged(self) -> bool:
        return self.counts and bool(self.bound or self.peers or self.baseline)

    @property
    def efficiency(self) -> float | None:
        return self.run.largest.rate / self.bound.rate if self.bound and self.counts else None

    @property
    def record(self) -> Record:
        return Record.of(self.run, self.run.hosts or (host.name for host in self.hosts))


def _least_size(run: Run, bound: Bound | None) -> int:
    if run.tool in _LEAST:
        return _LEAST[run.tool]
    least = max(_LEVEL_FROM, _LEAST_FOR_A_RANK * len(run.ranks), bound.rate * _LEAST_SECONDS if bound else 0)
    return 1 << (int(least) - 1).bit_length()


def _has_levelled(run: Run) -> bool:
    smaller = max((size for size in run.rows if size * 2 <= run.size), default=None)
    return smaller is not None and run.size >= _LEVEL_FROM and run.largest.rate <= run.rows[smaller].rate * _LEVEL


def _void(run: Run, bound: Bound | None, least_efficiency: float) -> str | None:
    if bound and run.largest.rate > bound.ceiling * _ROUNDING:
        return "it is faster than its hosts' NICs allow, so it went another way, or was reduced in the network"
    is_fast = bound is not None and run.largest.rate >= bound.rate * least_efficiency
    if not (is_fast or run.is_latency or _has_levelled(run)) and run.size < (least := _least_size(run, bound)):
        return f"messages of {units.size(run.size)} are too small to fill a link; use {units.size(least)} or more"
    return None


def _standing(run: Run, bounds: Bounds, least_efficiency: float) -> Standing:
    standing = Standing(run, bounds.hosts(run), void=run.off_fabric)
    if standing.counts:
        try:
            standing.bound = bounds.of(run)
        except NoBoundError as error:
            standing.no_bound = str(error)
        standing.void = _void(run, standing.bound, least_efficiency)
    return standing


def _compared(run: Run, others: Sequence[Record]) -> Comparison | None:
    """At its largest size that any of them has too."""
    for size in sorted(run.rows, reverse=True):
        if rates := [other.rates[size] for other in others if size in other.rates]:
            return Comparison(size, run.rows[size].rate, median_high(rates))
    return None


def standings(
    runs: Sequence[Run], bounds: Bounds, baseline: Sequence[Record], least_efficiency: float
) -> list[Standing]:
    found = [_standing(run, bounds, least_efficiency) for run in runs]
    # Runs whose hosts or uplinks allow less are no peers.
    kinds: dict[tuple[str, float | None], dict[Standing, Record]] = defaultdict(dict)
    for each in found:
        if each.counts:
            kinds[each.run.kind, each.bound.rate if each.bound else None][each] = each.record
    for (kind, _), records in kinds.items():
        before = [record for record in baseline if record.kind == kind]
        for each, record in records.items():
            each.peers = _compared(each.run, [other for other in records.values() if other is not record])
            each.baseline = _compared(each.run, [old for old in before if old.hosts == record.hosts] or before)
    return found
