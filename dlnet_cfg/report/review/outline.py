"""What a review says, in the order in which a reviewer needs it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.units import count
from dlnet_cfg.lint import RULES
from dlnet_cfg.platforms.base import Disruption
from dlnet_cfg.report.findings import tally
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.review import settings, wiring
from dlnet_cfg.rollout.plan import Risk
from dlnet_cfg.workflows.review import Review
from dlnet_cfg.workflows.review.base import DEEPEN, Base, Choice
from dlnet_cfg.workflows.review.configs import ConfigDiff
from dlnet_cfg.workflows.review.courses import NEW_PORTS
from dlnet_cfg.workflows.review.findings import Cause, Matched, places
from dlnet_cfg.workflows.review.forecast import Forecast
from dlnet_cfg.workflows.review.safeguards import Safeguard

_MOST_PORTS = 2048  # beyond that, devices are named
_CAUSES = {
    Cause.WAIVED: "a waiver hides it",
    Cause.LOOSENED: "allowed by a looser mode or requirement",
    Cause.DROPPED: "its ports have left the intent, and keep their settings",
    Cause.NOT_CHECKED: "the rule can no longer be checked there",
    Cause.SUPERSEDED: "a new finding takes its place",
}
_DISRUPTIONS = {
    None: "only the devices can tell",
    Disruption.HITLESS: "hitless",
    Disruption.BRIEF_LOSS: "brief loss as devices apply it",
    Disruption.LINK_FLAP: "links flap as devices apply it",
}


class Section(NamedTuple):
    title: str
    lines: Sequence[str]


def _base(base: Base) -> Iterator[str]:
    commit = base.commit[:12]
    if base.choice is Choice.MERGE_BASE:
        yield f"The work tree against {commit}, the merge base of `{base.ref}` and HEAD."
    else:
        why = "this clone is too shallow to show" if base.choice is Choice.SHALLOW else "it and HEAD do not have"
        yield (
            f"The work tree against {commit}, the tip of `{base.ref}`, since {why} a merge base. What others have "
            f"added there may be shown as undone. {DEEPEN if base.choice is Choice.SHALLOW else ''}"
        )
    if base.renamed_from:
        yield f"The intent was renamed from `{base.renamed_from}`."
    if base.mistakes:
        first = base.mistakes[0]
        yield (
            f"The base does not load, so nothing is compared and every finding counts as new. It has "
            f"{count(len(base.mistakes), 'mistake')}, first at {first.origin}: {first.message}."
        )
    elif base.version is None:
        yield "The intent is a new file, so every device and every finding is new."


def preface(review: Review) -> list[str]:
    same = ["This changes nothing: every device, link and setting is as it was."] if review.changes_nothing else []
    if same and review.base.is_head:
        same.append(f"HEAD has no commit that `{review.base.ref}` lacks. Is the change checked out?")
    return [*_base(review.base), *same]


def extent(finding: Finding) -> str:
    names = finding.ports if 0 < len(finding.ports) <= _MOST_PORTS else finding.devices
    where = summary(names)
    if finding.ports and names is finding.devices:
        where = f"{count(len(finding.ports), 'port')} of {where}"
    return where + ("" if finding.affected_pairs is None else f"; {count(finding.affected_pairs, 'NIC pair')}")


def since(each: Matched) -> str:
    """How a finding differs from the base's, if it does."""
    now, was = each
    if was is None:
        return ""
    told = []
    if was.severity is not now.severity:
        told.append(f"was {'a' if was.severity is Severity.WARNING else 'an'} {was.severity}")
    if len(places(was)) != len(places(now)):
        told.append(f"was on {count(len(places(was)), 'port' if was.ports else 'device')}, now {len(places(now)):,}")
    elif set(places(was)) != set(places(now)):
        told.append(f"was on {extent(was)}")
    return "; ".join(told) or (f"was: {was.message}" if was.message != now.message else "")


def _brief(finding: Finding, remark: str = "") -> str:
    where = extent(finding)
    return f"{finding.severity} `{finding.rule}`: {finding.message}{where and f' ({where})'}{remark and f'; {remark}'}"


def _safeguard(each: Safeguard) -> str:
    if each.before is None or each.after is None:
        said = f"{each.subject} {'removed' if each.after is None else 'added'}: {each.after or each.before}"
    else:
        said = f"{each.subject}: {each.before} to {each.after}"
    return f"loosened: {said}" if each.loosens else said


def _risk(risk: Risk) -> str:
    where = summary(risk.ports if 0 < len(risk.ports) <= _MOST_PORTS else risk.devices)
    pairs = "" if risk.affected_pairs is None else f"; {count(risk.affected_pairs, 'NIC pair')}"
    return f"`{risk.consent}`: {risk.reason} ({where}{pairs}). {risk.advice}".strip()


def needs(push: Forecast) -> str:
    if not push.devices:
        return "nothing to push"
    sure, maybe = ",".join(push.consents), ",".join(push.possible_consents)
    if sure:
        return f"a push needs `--allow {sure}`" + (maybe and f", and perhaps `{maybe}`")
    return f"a push may need `--allow {maybe}`" if maybe else "a push needs no `--allow`"


def _push(review: Review, push: Forecast) -> Iterator[str]:
    if review.findings.errors and not review.changes_nothing:
        yield f"refused while the intent has {count(review.findings.errors, 'error')}"
    for todo, devices in push.after_reboot.items():
        yield f"left to a person on {settings.named(devices)}: {todo}"
    if not push.devices:
        return
    waves = f" in {count(push.waves, 'wave')}" if push.waves and NEW_PORTS not in push.doubts else ""
    yield f"{settings.tally(push.devices)} to change{waves}; {needs(push)}"
    if push.waves:
        so_far = "" if push.is_certain else ", as far as the base tells"
        yield f"a lossless order exists{so_far}" if push.has_lossless_order else "no lossless order exists"
        yield f"disruption: {_DISRUPTIONS[push.disruption]}{so_far if push.disruption else ''}"
    yield from map(_risk, push.risks)
    for (consents, reason, _), devices in push.doubts.items():
        yield f"perhaps `{'` or `'.join(consents)}` on {settings.named(devices)}: {reason}."


def _reach(review: Review) -> Iterator[str]:
    if (reach := review.reach) and reach.reached:
        yield f"reaches {reach.reached:,} of {count(reach.total, 'NIC pair')}"
    if reach and reach.cut:
        yield f"{count(reach.cut, 'NIC pair')} of the base had a shortest path over a link that is removed"


def _filled(*sections: Section) -> list[Section]:
    return [section for section in sections if section.lines]


def change(review: Review) -> list[Section]:
    """What the change is."""
    edits = (f"{each.subject} {settings.span(each.before, each.after)}" for each in review.edits)
    lines = [*settings.sentences(review.settings), *wiring.sentences(review.wiring), *edits, *_reach(review)]
    return _filled(
        Section("Changes", lines),
        Section("Waivers, requirements and mode", [_safeguard(each) for each in review.safeguards]),
    )


def outcome(review: Review) -> list[Section]:
    """What comes of it, but for the new findings."""
    found = review.findings
    return _filled(
        Section("Hidden, but not fixed", [_brief(each, _CAUSES[cause]) for each, cause in found.silenced]),
        Section("Fixed findings", [_brief(finding) for finding in found.fixed]),
        Section("Push", list(_push(review, review.push)) if review.push else []),
    )


def unchanged(review: Review) -> Section:
    return Section("Unchanged findings", [_brief(each.finding, since(each)) for each in review.findings.unchanged])


def not_checked(review: Review) -> Section:
    rules: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for each in review.findings.not_checked:
        rules.setdefault((each.devices, each.reason), []).append(each.rule)
    lines = [f"{', '.join(names)} on {summary(on) or 'the fabric'}: {why}" for (on, why), names in rules.items()]
    return Section("Not checked", lines)


def heading(diff: ConfigDiff) -> str:
    hardware = diff.devices[0].hardware
    return f"{settings.named(diff.devices)}, {hardware and hardware.platform}"


def verdict(review: Review) -> str:
    found = review.findings
    new = [each.finding for each in found.new]
    parts = [f"{count(len(new), 'new finding')} ({tally(new)})" if new else "no new findings"]
    parts += [f"{len(found.fixed):,} fixed", f"{len(found.unchanged):,} unchanged"]
    parts += [f"{len(found.silenced):,} hidden"] if found.silenced else []
    clauses = [", ".join(parts)]
    if loosened := sum(each.loosens for each in review.safeguards):
        clauses.append(f"{count(loosened, 'safeguard')} loosened")
    if found.not_checked:
        clauses.append(f"{count(len({each.rule for each in found.not_checked}), 'rule')} not checked")
    if review.changes_nothing:
        clauses.append("nothing changes")
    elif review.push and review.push.devices and found.errors:
        clauses.append("a push is refused")
    elif review.push:
        clauses += [needs(review.push), *["it may be refused"] * review.push.may_be_refused]
    return "; ".join(clauses)


def report(review: Review, fail_on: Severity) -> Report:
    """Only what is new, since in these formats whatever is listed counts against the change."""
    new, title = [each.finding for each in review.findings.new], f"review {review.fabric.name}"
    unchecked = review.findings.not_checked
    return Report(title, verdict(review), new, unchecked, list(RULES), file=str(review.path), fail_on=fail_on)
