"""Runs every rule over a fabric."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from operator import attrgetter

from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.lint.findings import Piece, by_cause, finding_of, pieces_of, roots, wiring_finding
from dlnet_cfg.lint.pairs import PairCounter
from dlnet_cfg.lint.rule import HOP, Fault, Rule, WiringFault, WiringGap
from dlnet_cfg.lint.rules import RULES
from dlnet_cfg.lint.side import MANAGEMENT, CannotCheckError, Side
from dlnet_cfg.lint.survey import Survey, survey
from dlnet_cfg.lint.waivers import Waivers

Gap = CannotCheckError | WiringGap


@dataclass(frozen=True, slots=True)
class LintResult:
    findings: tuple[Finding, ...]  # worst first
    not_checked: tuple[NotChecked, ...]
    waived: int  # findings that waivers took out, whole or in part


def _run(rule: Rule, surveyed: Survey) -> Iterator[tuple[Fault | WiringFault | Gap, bool]]:
    for scope, check in rule.checks:
        for subject in scope.subjects(surveyed):
            try:
                for result in check(subject):
                    yield result, scope.of_link
            except CannotCheckError as gap:
                yield gap, scope.of_link
        if scope is HOP:
            for end in surveyed.ends:
                if not end.hops and end.side.port.cable.network != MANAGEMENT:
                    yield CannotCheckError(end.side, "no class has the role rdma, so no RoCE can be followed"), False


def _not_checked(fabric: Fabric, gaps: Iterable[tuple[str, Gap]]) -> tuple[NotChecked, ...]:
    @cache
    def devices_of(place: Side | WiringGap) -> frozenset[str]:
        if isinstance(place, WiringGap):
            return frozenset(device.name for device in place.devices)
        return frozenset(map(attrgetter("device.name"), map(fabric.ports.__getitem__, place.ports)))

    @cache
    def names(sides: frozenset[Side | WiringGap]) -> tuple[str, ...]:
        return tuple(sorted(frozenset[str]().union(*map(devices_of, sides)), key=order))

    order = cache(natural)
    sides: dict[tuple[str, str], set[Side | WiringGap]] = defaultdict(set)
    for name, gap in gaps:
        sides[name, gap.reason].add(gap if isinstance(gap, WiringGap) else gap.side)
    return tuple(NotChecked(name, names(frozenset(sides[name, why])), why) for name, why in sorted(sides))


def _order(finding: Finding) -> tuple[object, ...]:
    origin = finding.origin or Origin("")
    return finding.severity.order, natural(origin.file), origin.line, origin.column, finding.rule, finding.subject


def _unwaived_causes(pieces: Sequence[Piece], waivers: Waivers) -> tuple[list[list[Piece]], int]:
    """The pieces that are left, by cause, and the number of causes that waivers touched."""
    causes, waived = [], 0
    for group in by_cause(roots(pieces)):
        left = [waivers.remaining(piece.rule.name, piece.ports, of_link=piece.of_link) for piece in group]
        if any(len(ports) < len(piece.ports) for piece, ports in zip(group, left, strict=True)):
            waived += 1
            group = [piece._replace(ports=ports) for piece, ports in zip(group, left, strict=True) if ports]
        if group:
            causes.append(group)
    return causes, waived


def _unwaived_topics(
    fabric: Fabric, faults: Iterable[tuple[Rule, WiringFault]], waivers: Waivers
) -> tuple[dict[tuple[Rule, Severity, str], list[WiringFault]], int]:
    topics, waived = defaultdict(list), set()
    for rule, fault in faults:
        topic = rule, fault.severity or rule.severity, fault.topic
        left = waivers.remaining(rule.name, [port.index for port in fault.ports], of_link=fault.of_link)
        if len(left) < len(fault.ports):
            waived.add(topic)
            fault = replace(fault, ports=[fabric.ports[index] for index in left])
        if left:
            topics[topic].append(fault)
    return topics, len(waived)


def lint(fabric: Fabric, *, today: date | None = None) -> LintResult:
    """`today` decides which waivers have expired."""
    return run_rules(survey(fabric), RULES.values(), today or date.today())


def run_rules(
    surveyed: Survey, rules: Iterable[Rule], today: date, sift: Callable[[list[Piece]], list[Piece]] = list
) -> LintResult:
    """`sift` may drop or amend what the rules found, before it is grouped into findings."""
    fabric = surveyed.fabric
    pieces: list[Piece] = []
    miswired: list[tuple[Rule, WiringFault]] = []
    gaps: list[tuple[str, Gap]] = []
    for rule in rules:
        for result, of_link in dict.fromkeys(_run(rule, surveyed)):
            if isinstance(result, Fault):
                pieces += pieces_of(fabric, rule, result, of_link)
            elif isinstance(result, WiringFault):
                miswired.append((rule, result))
            else:
                gaps.append((rule.name, result))

    counter = PairCounter(fabric, surveyed.graph)
    has_hosts = any(network.nics for network in surveyed.networks)
    waivers = Waivers(fabric, today)
    causes, waived = _unwaived_causes(sift(pieces), waivers)
    findings = [
        finding_of(fabric, group, counter.count(i for piece in group for i in piece.ports) if has_hosts else None)
        for group in causes
    ]
    topics, waived_topics = _unwaived_topics(fabric, miswired, waivers)
    for (rule, severity, _), faults in topics.items():
        counted = has_hosts and severity is not Severity.INFO
        pairs = counter.count(port.index for fault in faults for port in fault.ports) if counted else None
        findings.append(wiring_finding(fabric, rule, faults, pairs))
    not_checked = _not_checked(fabric, gaps)
    findings += (*fabric.limitations, *waivers.findings(RULES, not_checked))
    return LintResult(tuple(sorted(findings, key=_order)), not_checked, waived + waived_topics)
