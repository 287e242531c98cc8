"""An audit, and a diff as findings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from dlnet_cfg.drift.compare import DeviceDrift, Drift
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.lint import RULES
from dlnet_cfg.lint.audited import DRIFTED, LOST_AT_REBOOT
from dlnet_cfg.report import drift, findings
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.workflows.audit.entry import Entry, Kind

if TYPE_CHECKING:
    from dlnet_cfg.drift.shards import Shard
    from dlnet_cfg.drift.snapshot import Snapshots
    from dlnet_cfg.workflows.audit.history import Earlier
    from dlnet_cfg.workflows.audit.run import Audit

# A Report has these in its `devices`, from which every format makes a finding of its own.
_UNREAD = (Kind.UNREACHABLE, Kind.INCOMPLETE, Kind.PUSH)
_MOST_EARLIER = 20


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _age(audit: "Audit", entry: Entry) -> str:
    age = audit.news.ages.get(entry)
    return "" if age is None else " (new)" if age.is_new else f" (since {_when(age.since)})"


def _dated(audit: "Audit", entries: Iterable[Entry]) -> list[Finding]:
    return [replace(entry.finding, message=entry.finding.message + _age(audit, entry)) for entry in entries]


def _summary(audit: "Audit") -> str:
    """Formats list unread devices singly, folded or apart, so these are counted as devices and not as errors."""
    news, verdict = audit.news, audit.verdict
    of_read = [entry.finding for entry in verdict.entries if entry.kind not in _UNREAD]
    unchecked = {each.rule for each in verdict.not_checked}
    ages = Counter(age.is_new for age in news.ages.values())
    counts = (ages[True], "new"), (ages[False], "still there"), (len(news.resolved), "resolved")
    parts = [
        drift.tally(verdict.drift) + (f", and {audit.skipped:,} outside the limit" if audit.skipped else ""),
        findings.tally(of_read) + (" in what was read" if len(of_read) < len(verdict.entries) else ""),
        f"{units.count(len(unchecked), 'rule')} not checked" if unchecked else "",
        ", ".join(f"{count:,} {word}" for count, word in counts if count),
        f"{len(news.unverified):,} from earlier not looked at" if news.unverified else "",
    ]
    return "; ".join(filter(None, parts))


def _earlier(label: str, found: Sequence["Earlier"]) -> list[str]:
    said = [f"{each.message} (since {_when(each.since)})" for each in found[:_MOST_EARLIER]]
    if len(found) > _MOST_EARLIER:
        said.append(f"and {len(found) - _MOST_EARLIER:,} more")
    return [*(row for each in said for row in wrapped(each, f"{label}: ", "  ")), ""] if said else []


def text(audit: "Audit", style: Style) -> str:
    rows = [
        *_earlier("resolved", audit.news.resolved),
        *_earlier("still open, not looked at", audit.news.unverified),
        *findings.unchecked(audit.verdict.not_checked),
        style(_summary(audit), "bold"),
    ]
    return findings.listing(_dated(audit, audit.verdict.entries), style) + lines(rows)


def _history(audit: "Audit") -> dict[str, object]:
    def earlier(found: Iterable["Earlier"]) -> list[dict[str, object]]:
        return [{"what": each.what, "devices": each.devices, "since": _stamp(each.since)} for each in found]

    ages = [
        (age.is_new, {"fingerprint": entry.finding.fingerprint, "since": _stamp(age.since)})
        for entry, age in audit.news.ages.items()
    ]
    return {
        "new": [said for is_new, said in ages if is_new],
        "ongoing": [said for is_new, said in ages if not is_new],
        "resolved": earlier(audit.news.resolved),
        "unverified": earlier(audit.news.unverified),
        "recent": [event.model_dump(mode="json") for event in audit.recent],
    }


def data(audit: "Audit") -> dict[str, object]:
    """Only `history` depends on the time or on earlier runs."""
    verdict = audit.verdict
    listed = [
        findings.one(entry.finding) | {"kind": entry.kind, "lossy_pairs": entry.lossy_pairs, "breaks": entry.breaks}
        for entry in verdict.entries
    ]
    body = drift.data(verdict.drift) | findings.data((), verdict.not_checked)
    return body | {"findings": listed, "history": _history(audit)}


def _why_unread(device: DeviceDrift) -> str | None:
    reasons = (
        f"{summary(each.settings)} on {summary(each.ports)}: {each.reason}" if each.settings else each.reason
        for each in device.unknown
    )
    return device.failure or "; ".join(reasons) or None


def _devices(compared: Drift, ages: Mapping[str, str]) -> dict[str, str | None]:
    return {name: (why := _why_unread(each)) and why + ages.get(name, "") for name, each in compared.items()}


def report(audit: "Audit", intent: Path, fail_on: Severity) -> Report:
    verdict = audit.verdict
    ages = {
        name: _age(audit, each) for each in verdict.entries if each.kind in _UNREAD for name in each.finding.devices
    }
    return Report(
        f"audit {audit.fabric.name}",
        _summary(audit),
        _dated(audit, (entry for entry in verdict.entries if entry.kind not in _UNREAD)),
        verdict.not_checked,
        [DRIFTED.name, LOST_AT_REBOOT.name, *RULES] if verdict.observation.readings else [],
        _devices(verdict.drift, ages),
        str(intent),
        fail_on,
    )


def of_diff(name: str, compared: Drift, entries: Iterable[Entry], intent: Path) -> Report:
    checked = [DRIFTED.name] if any(each.failure is None for each in compared.values()) else []
    found = [entry.finding for entry in entries]
    return Report(f"diff {name}", drift.tally(compared), found, (), checked, _devices(compared, {}), str(intent))


def _failures(snapshots: "Snapshots") -> Drift:
    return {name: DeviceDrift(failure=each) for name, each in snapshots.items() if isinstance(each, str)}


def shard_text(shard: "Shard", folder: Path, snapshots: "Snapshots", style: Style) -> str:
    failures = _failures(snapshots)
    read = f"{len(snapshots) - len(failures):,} of {units.count(len(snapshots), 'device')} read"
    return lines([*drift.unread(failures), style(f"shard {shard}: {read}; saved in {shard.path(folder)}", "bold")])


def shard_data(shard: "Shard", folder: Path, snapshots: "Snapshots") -> dict[str, object]:
    return {
        "shard": shard.number,
        "shards": shard.of,
        "file": str(shard.path(folder)),
        "read": [name for name, each in snapshots.items() if not isinstance(each, str)],
        "unreachable": {name: each for name, each in snapshots.items() if isinstance(each, str)},
    }
