"""Turns the runs' standings into findings. It names runs and hosts, and never a cause."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.finding import Related, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.lint import RULES as LINT_RULES
from dlnet_cfg.lint.rule import Rule
from dlnet_cfg.verify.benchmark.baseline import Record
from dlnet_cfg.verify.benchmark.bounds import Bounds, nics
from dlnet_cfg.verify.benchmark.rules import FAILED, INCONCLUSIVE, OUTLIER, REGRESSED, SLOW
from dlnet_cfg.verify.benchmark.runs import Run
from dlnet_cfg.verify.benchmark.standing import Comparison, Standing, standings
from dlnet_cfg.verify.findings import Findings
from dlnet_cfg.verify.result import Verification

_MOST_RELATED = 3


class Terms(NamedTuple):
    least_efficiency: float
    tolerance: float
    baseline: Sequence[Record] | None = None


def _named(each: Standing) -> str:
    names = each.run.hosts or [host.name for host in each.hosts]
    return f"{each.run.test} on {summary(names)}" if names else each.run.test


def _against_bound(each: Standing) -> str:
    run, bound = each.run, each.bound
    assert bound and each.efficiency is not None
    reached, allowed = (run.figure(rate, run.size) for rate in (run.largest.rate, bound.rate))
    return f"{reached} at {units.size(run.size)}, {each.efficiency:.0%} of the {allowed} that {bound.working} allows"


def _against(run: Run, comparison: Comparison | None, what: str) -> str:
    assert comparison
    size, rate, reference = comparison
    return f"{run.figure(rate, size)} at {units.size(size)}, against {run.figure(reference, size)} {what}"


def _suspects(slow: Sequence[Standing], kind: Sequence[Standing]) -> set[str]:
    """The hosts that are in every slow run and in no other. With no other run, that says nothing."""
    sound = [set(each.record.hosts) for each in set(kind).difference(slow)]
    return set.intersection(*(set(each.record.hosts) for each in slow)).difference(*sound) if sound else set()


class _Check:
    def __init__(self, fabric: Fabric, bounds: Bounds, terms: Terms) -> None:
        self.findings = Findings(fabric)
        self._fabric, self._bounds, self._terms = fabric, bounds, terms

    def _add(self, rule: Rule, each: Standing, message: str, fix: str = "", severity: Severity | None = None) -> None:
        origin = each.run.origin
        self.findings.add(
            rule, message, devices=each.hosts, origin=origin, subject=str(origin), fix=fix, severity=severity
        )

    def _group(
        self, rule: Rule, slow: list[Standing], kind: list[Standing], told: Callable[[Standing], str], grave: bool
    ) -> None:
        """One finding for the runs of a kind, the worst first."""
        worst, *rest = slow
        suspects = _suspects(slow, kind)
        message = f"{_named(worst)} gives {told(worst)}"
        message += f"; {units.count(len(rest), 'more run')} like it" if rest else ""
        if suspects and (rest or len(suspects) < len(worst.record.hosts)):
            message += f". Only the slow runs have {summary(suspects)}, and all of them do"
        hosts = list(dict.fromkeys(host for each in slow for host in each.hosts))
        self.findings.add(
            rule,
            message,
            devices=[host for host in hosts if host.name in suspects] or hosts,
            origin=worst.run.largest.origin,
            related=tuple(Related(each.run.largest.origin, told(each)) for each in rest[:_MOST_RELATED]),
            subject=worst.run.kind,
            severity=Severity.ERROR if grave else None,
        )

    def _is_slow(self, each: Standing) -> bool:
        return each.efficiency is not None and each.efficiency < self._terms.least_efficiency

    def _lags(self, comparison: Comparison | None) -> bool:
        return comparison is not None and comparison.ratio < 1 - self._terms.tolerance

    def throughput(self, kind: list[Standing]) -> None:
        """A run is reported once, under the comparison that says most."""
        kind = sorted(kind, key=lambda each: each.run.largest.rate)
        regressed = [each for each in kind if self._lags(each.baseline)]
        outliers = [each for each in kind if self._lags(each.peers) and not self._lags(each.baseline)]
        reported = {*regressed, *outliers}
        slow = [each for each in kind if self._is_slow(each) and each not in reported]
        if regressed:
            self._group(REGRESSED, regressed, kind, lambda each: _against(each.run, each.baseline, "before"), True)
        if outliers:
            grave = any(map(self._is_slow, outliers))
            self._group(OUTLIER, outliers, kind, lambda each: _against(each.run, each.peers, "for its peers"), grave)
        if slow:
            self._group(SLOW, slow, kind, _against_bound, True)

    def soundness(self, each: Standing) -> None:
        if each.run.failure:
            self._add(FAILED, each, f"{_named(each)} failed: {each.run.failure}")
        elif each.void:
            self._add(INCONCLUSIVE, each, f"{_named(each)} proves nothing about the fabric: {each.void}")
        elif not each.is_judged:
            fix = "Give `--baseline`, or several runs of this kind on different hosts."
            self._add(INCONCLUSIVE, each, f"{_named(each)} proves nothing by itself: {each.no_bound}", fix)

    def _gaps(self, each: Standing) -> Iterator[tuple[Rule, str]]:
        if self._terms.baseline is not None and not each.baseline:
            yield REGRESSED, f"the baseline has no run like {each.run.kind}"
        if each.no_bound and each.is_judged:
            yield SLOW, f"{each.run.test}: {each.no_bound}"
        elif each.bound and len(each.hosts) < max(len(each.run.hosts), 2):
            yield (
                SLOW,
                (
                    "a run's hosts are not known to the intent, so it is taken to be between hosts like its slowest, "
                    "and the uplinks on its path are not counted"
                ),
            )

    def gaps(self, each: Standing) -> None:
        for rule, reason in self._gaps(each):
            self.findings.skip(rule, each.hosts, reason)

    def settings(self, each: Standing) -> None:
        """What the run says of itself, where it is not what the intent's jobs do."""
        ports = [port for host in self._bounds.like(each.run) for nic in nics(host) for port in nic]
        payload, tos = (each.run.settings.get(key) for key in ("mtu", "tos"))
        wanted = min(filter(None, map(self._bounds.roce_mtu, ports)), default=0)
        if isinstance(payload, int) and payload < wanted:
            message = f"{_named(each)} ran with a RoCE MTU of {payload}, and the intent gives {wanted}"
            self._add(LINT_RULES["roce-mtu-downgraded"], each, message, "Leave out `-m`, or check both hosts' MTU.")
        classes = [one for port in ports for one in self._fabric.settings[port.index].get(keys.CLASSES) or ()]
        dscps = [dscp for one in classes if one.role == "rdma" for dscp in one.dscps]
        if isinstance(tos, int) and dscps and tos >> 2 not in dscps:
            message = f"{_named(each)} was sent with TOS {tos}, which is DSCP {tos >> 2} and in no RDMA class"
            fix = f"Run it with `-R -T {dscps[0] * 4 + 2}`, to measure the class that jobs use."
            self._add(LINT_RULES["roce-dscp-not-lossless"], each, message, fix, Severity.WARNING)


def check(fabric: Fabric, runs: Sequence[Run], terms: Terms) -> tuple[Verification, list[Standing]]:
    bounds = Bounds(fabric)
    found, judge = standings(runs, bounds, terms.baseline or (), terms.least_efficiency), _Check(fabric, bounds, terms)
    kinds: dict[str, list[Standing]] = defaultdict(list)
    for each in found:
        judge.soundness(each)
        if each.counts:
            kinds[each.run.kind].append(each)
            judge.gaps(each)
        if each.counts and each.run.tool == "perftest":
            judge.settings(each)
    for kind in kinds.values():
        judge.throughput(kind)
    rules = (FAILED, SLOW, OUTLIER, INCONCLUSIVE, *([] if terms.baseline is None else [REGRESSED]))
    conclusive = any(each.is_judged or each.run.failure for each in found)
    return judge.findings.result(units.count(len(found), "run"), rules, {}, conclusive=conclusive), found
