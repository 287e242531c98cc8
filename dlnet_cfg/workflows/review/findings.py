"""Which findings a change brings, ends, hides or leaves as they were."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import product
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.lint import RULES, LintResult, lint
from dlnet_cfg.workflows.review.safeguards import Safeguard, SafeguardKind

_NOWHERE = ("",)


class Cause(StrEnum):
    """Why a finding is not reported, although no one has mended it."""

    WAIVED = "waived"
    LOOSENED = "loosened"
    DROPPED = "dropped"
    NOT_CHECKED = "not-checked"
    SUPERSEDED = "superseded"


class Matched(NamedTuple):
    finding: Finding
    was: Finding | None  # the base's finding of this rule and setting on the most of these ports


class Silenced(NamedTuple):
    finding: Finding
    cause: Cause


@dataclass(frozen=True)
class Findings:
    new: Sequence[Matched]
    unchanged: Sequence[Matched] = ()
    fixed: Sequence[Finding] = ()
    silenced: Sequence[Silenced] = ()
    not_checked: Sequence[NotChecked] = ()

    @property
    def errors(self) -> int:
        return sum(each.finding.severity is Severity.ERROR for each in (*self.new, *self.unchanged))


def places(finding: Finding) -> Sequence[str]:
    return finding.ports or finding.devices or _NOWHERE


def _by_subject(finding: Finding) -> Hashable:
    return finding.rule, finding.subject


def _by_line(finding: Finding) -> Hashable:
    """A subject is the lowest of the queues or DSCPs that one line gets wrong, so a partial fix can change it."""
    return finding.rule, re.sub("[0-9]+", "", finding.subject), finding.origin and finding.origin.text.strip()


class _Index:
    """A fingerprint taken apart: findings by rule, subject and single port, so that regrouping them changes nothing."""

    def __init__(self, findings: Iterable[Finding], identity: Callable[[Finding], Hashable] = _by_subject) -> None:
        self._identity = identity
        self._at: dict[Hashable, dict[str, Finding]] = defaultdict(dict)
        for finding in sorted(findings, key=lambda finding: -finding.severity.order):
            self._at[identity(finding)].update(dict.fromkeys(places(finding), finding))

    def meeting(self, finding: Finding) -> list[Finding | None]:
        """For each of its places, the gravest finding like it."""
        return list(map(self._at[self._identity(finding)].get, places(finding)))

    def covers(self, finding: Finding) -> bool:
        order = {severity: severity.order for severity in Severity}
        return all(each and order[each.severity] <= order[finding.severity] for each in self.meeting(finding))

    def nearest(self, finding: Finding) -> Finding | None:
        met: dict[int, list[Finding]] = defaultdict(list)
        for each in filter(None, self.meeting(finding)):
            met[id(each)].append(each)
        return max(met.values(), key=len)[0] if met else None


def _with_modes_of(base: Fabric, head: Fabric) -> list[Settings]:
    @cache
    def promising(settings: Settings, mode: Mode | None) -> Settings:
        return settings.updated({keys.MODE: mode}) if mode and keys.MODE in settings else settings

    modes = {str(port): base.settings[port.index].get(keys.MODE) for port in base.ports}
    return [promising(head.settings[port.index], modes.get(str(port))) for port in head.ports]


def _less(findings: Iterable[Finding], known: _Index) -> Iterator[Finding]:
    """Each finding, on the places where `known` does not have it."""
    for finding in findings:
        left = tuple(place for place, met in zip(places(finding), known.meeting(finding), strict=True) if not met)
        if not left or not finding.devices:
            continue
        if len(left) < len(places(finding)):
            devices = tuple(dict.fromkeys(place.partition(":")[0] for place in left))
            finding = replace(finding, ports=finding.ports and left, devices=devices, affected_pairs=None)
        yield finding


def _waived(fabric: Fabric, result: LintResult) -> list[Finding]:
    return list(_less(lint(replace(fabric, waivers=())).findings, _Index(result.findings))) if result.waived else []


def _is_ours(fabric: Fabric, place: str) -> bool:
    name, _, port = place.partition(":")
    device = fabric.devices.get(name)
    return not place or bool(device and device.managed and (not port or port in device.ports))


def _causes(
    base: Fabric, head: Fabric, result: LintResult, new: Iterable[Finding], loosened: set[SafeguardKind]
) -> Iterator[tuple[Cause, Callable[[Finding], bool]]]:
    """The ways in which a finding can go without a fix, each with its test."""
    if loosened & {SafeguardKind.MODE, SafeguardKind.REQUIREMENT}:
        held_to = replace(head, settings=_with_modes_of(base, head), requirements=base.requirements)
        strict = _Index(lint(held_to).findings)
        yield Cause.LOOSENED, lambda gone: any(strict.meeting(gone))
    yield Cause.DROPPED, lambda gone: not any(_is_ours(head, place) for place in places(gone))
    unchecked = {(each.rule, name) for each in result.not_checked for name in each.devices}
    yield Cause.NOT_CHECKED, lambda gone: bool(gone.devices) and all((gone.rule, n) in unchecked for n in gone.devices)
    taken: dict[tuple[str, Severity], set[str]] = defaultdict(set)
    for finding in new:
        rules = (finding.rule, *(RULES[finding.rule].explains if finding.rule in RULES else ()))
        for rule_and_severity in product(rules, list(Severity)[finding.severity.order :]):
            taken[rule_and_severity].update(finding.ports or finding.devices)
    yield Cause.SUPERSEDED, lambda gone: not taken[gone.rule, gone.severity].isdisjoint(places(gone))


def all_new(head: Fabric) -> Findings:
    result = lint(head)
    return Findings([Matched(finding, None) for finding in result.findings], not_checked=result.not_checked)


def _matched(old: Sequence[Finding], found: Sequence[Finding]) -> tuple[list[Matched], list[Matched], list[Finding]]:
    """The new, the unchanged and those that are gone."""
    now = _Index(found)
    gone = [finding for finding in old if not any(now.meeting(finding))]
    before, by_line = _Index(old), _Index(gone, _by_line)
    new, unchanged = [], []
    for finding in found:
        if index := next((index for index in (before, by_line) if index.covers(finding)), None):
            unchanged.append(Matched(finding, index.nearest(finding)))
        else:
            new.append(Matched(finding, before.nearest(finding)))
    lasting = {id(each.was) for each in unchanged}
    return new, unchanged, [finding for finding in gone if id(finding) not in lasting]


def compare(base: Fabric, head: Fabric, safeguards: Iterable[Safeguard]) -> Findings:
    """A finding is new unless the base had it, at least as grave, on every one of its ports."""
    earlier, result = lint(base), lint(head)
    new, unchanged, gone = _matched(earlier.findings, result.findings)
    loosened = {each.kind for each in safeguards if each.loosens}
    # An old waiver may hide a new fault, as a new waiver may an old one.
    waived = list(_less(_waived(head, result), _Index(_waived(base, earlier))))
    hidden = _Index(waived)
    gone = [finding for finding in gone if not any(hidden.meeting(finding))]
    causes = list(_causes(base, head, result, (each.finding for each in new), loosened)) if gone else []
    fixed, silenced = [], [Silenced(finding, Cause.WAIVED) for finding in waived]
    for finding in gone:
        if cause := next((cause for cause, applies in causes if applies(finding)), None):
            silenced.append(Silenced(finding, cause))
        else:
            fixed.append(finding)
    return Findings(new, unchanged, fixed, silenced, result.not_checked)
