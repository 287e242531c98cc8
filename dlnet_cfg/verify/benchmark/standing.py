"""How each run stands against its bound, its peers and the baseline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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


def _by_size(records: Iterable[Record]) -> dict[int, list[float]]:
    """Each size's rates, in rising order."""
    rates: dict[int, list[float]] = defaultdict(list)
    for record in records:
        for size, rate in record.rates.items():
            rates[size].append(rate)
    return {size: sorted(each) for size, each in rates.items()}


def _compared(run: Run, others: Mapping[int, Sequence[float]], *, among_them: bool = False) -> Comparison | None:
    """With the median of the others, at its largest size that any of them has too."""
    for size in sorted(run.rows, reverse=True):
        rate, rates = run.rows[size].rate, others.get(size, ())
        own = among_them and rate > 0
        if len(rates) > own:
            middle = (len(rates) - own) // 2
            return Comparison(size, rate, rates[middle + (own and rate <= rates[middle])])
    return None


def _compare_peers(records: Mapping[Standing, Record]) -> None:
    rates, places = _by_size(records.values()), {record.hosts for record in records.values()}
    for each in records:
        # Runs on the same hosts are slow together, so that their agreeing is no pass.
        if each.bound or len(places) > 1 or () in places:
            each.peers = _compared(each.run, rates, among_them=True)


def _compare_baseline(records: Mapping[Standing, Record], before: Sequence[Record]) -> None:
    by_hosts: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for old in before:
        by_hosts[old.hosts].append(old)
    anywhere, there = _by_size(before), {hosts: _by_size(olds) for hosts, olds in by_hosts.items()}
    for each, record in records.items():
        each.baseline = _compared(each.run, there.get(record.hosts, anywhere))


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
        _compare_peers(records)
        _compare_baseline(records, [record for record in baseline if record.kind == kind])
    return found
