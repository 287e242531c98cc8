"""Findings, in the manner of a compiler and as JSON."""

from collections import Counter
from collections.abc import Sequence

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.report.style import Style, lines, wrapped

_LOOKS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "blue"}
_LONGEST_LINE = 160


def _excerpt(origin: Origin, arrow: str, label: str, look: str, gutter: int, style: Style) -> list[str]:
    blank = style(" " * gutter + " |", "blue")
    heading = f"{' ' * gutter}{style(arrow, 'blue')} {style(str(origin))}"
    if not origin.text:
        return [f"{heading}  {style(label)}"]
    column = max(origin.column, 1) - 1 if origin.column else len(origin.text) - len(origin.text.lstrip())
    start = max(0, column - _LONGEST_LINE // 2) if len(origin.text) > _LONGEST_LINE else 0
    text = origin.text[start : start + _LONGEST_LINE].rstrip()
    room = len(text) - (column - start)
    marks = ("^" if arrow == "-->" else "-") * max(1, min(origin.width or room, room))
    return [
        heading,
        f"{style(f'{origin.line:>{gutter}} |', 'blue')} {style(text)}",
        f"{blank} {' ' * (column - start)}{style(f'{marks} {label}', look)}",
    ]


def _finding(finding: Finding, style: Style) -> list[str]:
    look = _LOOKS[finding.severity]
    places = [place for place in (finding.origin, *(related.origin for related in finding.related)) if place]
    gutter = max((len(str(place.line)) for place in places), default=1) + 1
    rows = [f"{style(f'{finding.severity}[{finding.rule}]', look)}: {style(finding.message, 'bold')}"]
    if finding.origin:
        rows += _excerpt(finding.origin, "-->", "", look, gutter, style)
    for related in finding.related:
        rows += _excerpt(related.origin, ":::", related.label, "blue", gutter, style)
    pairs = "" if finding.affected_pairs is None else f"; {units.count(finding.affected_pairs, 'NIC pair')}"
    where = summary(finding.ports or finding.devices)
    for label, text in (("where", where and where + pairs), ("effect", finding.effect), ("fix", finding.fix)):
        rows += wrapped(text, f"{' ' * gutter} = {label}: ")
    return [*rows, ""]


def unchecked(entries: Sequence[NotChecked]) -> list[str]:
    rules: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for entry in entries:
        rules.setdefault((entry.reason, entry.devices), []).append(entry.rule)
    rows = []
    for (reason, devices), names in rules.items():
        on = f" on {summary(devices)}" if devices else ""
        rows += wrapped(f"{', '.join(names)}{on}: {reason}", "not checked: ", "  ")
    return [*rows, ""] if rows else []


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [units.count(counts[Severity.ERROR], "error"), units.count(counts[Severity.WARNING], "warning")]
    return ", ".join(parts + ([f"{counts[Severity.INFO]:,} info"] if counts[Severity.INFO] else []))


def listing(findings: Sequence[Finding], style: Style) -> str:
    return lines([row for finding in findings for row in _finding(finding, style)])


def ending(findings: Sequence[Finding], not_checked: Sequence[NotChecked], waived: int = 0) -> str:
    last = tally(findings)
    if waived:
        last += f", {waived:,} waived"
    if not_checked:
        last += f"; {units.count(len({entry.rule for entry in not_checked}), 'rule')} not checked"
    return last


def text(findings: Sequence[Finding], not_checked: Sequence[NotChecked], waived: int, style: Style) -> str:
    last = style(ending(findings, not_checked, waived), "bold")
    return listing(findings, style) + lines([*unchecked(not_checked), last])


def _place(origin: Origin | None) -> dict[str, object]:
    if origin is None:
        return {"file": None, "line": None, "column": None}
    return {"file": origin.file, "line": origin.line or None, "column": origin.column or None}


def one(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "effect": finding.effect,
        "fix": finding.fix,
        "fingerprint": finding.fingerprint,
        **_place(finding.origin),
        "related": [{**_place(related.origin), "message": related.label} for related in finding.related],
        "devices": finding.devices,
        "ports": finding.ports,
        "affected_pairs": finding.affected_pairs,
    }


def data(findings: Sequence[Finding], not_checked: Sequence[NotChecked] = ()) -> dict[str, object]:
    return {
        "findings": list(map(one, findings)),
        "not_checked": [{"rule": each.rule, "devices": each.devices, "reason": each.reason} for each in not_checked],
    }
