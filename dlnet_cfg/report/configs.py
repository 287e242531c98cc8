"""Saved configs that were checked with no intent: what was found, and what it was held to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from dlnet_cfg.drift.design import Design, Group
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.lint import RULES
from dlnet_cfg.lint.unlinked import NO_LINKS
from dlnet_cfg.report import findings
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.workflows.lint_configs import ConfigsResult

_MOST_SKIPPED = 10
_NOTHING = "nothing was checked: no port in these configs carries RoCE"


def _design(design: Design) -> str:
    mark = "told by its 802.1p bits" if design.dscp is None else f"DSCP {design.dscp}"
    text = f"mode {design.mode}; RoCE is {mark}, in priority {design.priority}"
    if design.cnp_dscp is not None:
        text += f"; CNPs are DSCP {design.cnp_dscp}"
    return text if design.cnp_priority is None else f"{text}, in priority {design.cnp_priority}"


def _checked(group: Group) -> list[str]:
    ports = units.count(sum(len(member.ports) for member in group.members), "RoCE port")
    platforms = ", ".join(sorted({member.reading.platform for member in group.members}))
    names = summary(member.name for member in group.members)
    return [*wrapped(f"{ports} on {names} ({platforms})", "checked: "), *wrapped(_design(group.design), "  inferred: ")]


def _not_checked(entries: Sequence[NotChecked]) -> Iterator[str]:
    """Much is unknown without an intent, so the devices and most reasons are left to the JSON."""
    rules: dict[bool, set[str]] = defaultdict(set)
    for entry in entries:
        rules[entry.reason == NO_LINKS].add(entry.rule)
    for need_links, names in rules.items():
        reason = NO_LINKS if need_links else "some ports do not show what they need; --format json says what"
        yield from wrapped(f"{', '.join(sorted(names))}: {reason}", "not checked: ", "  ")


def _ending(result: ConfigsResult) -> str:
    ending = findings.ending(result.findings, result.not_checked)
    if result.incomplete:
        return f"{ending}; not everything could be read"
    return ending if result.groups else _NOTHING


def text(result: ConfigsResult, style: Style) -> str:
    rows = [row for group in result.groups for row in _checked(group)]
    rows += wrapped(summary(result.without_roce), "no RoCE: ")
    if result.skipped:
        more = len(result.skipped) - _MOST_SKIPPED
        names = ", ".join(map(str, result.skipped[:_MOST_SKIPPED])) + (f" and {more:,} more" if more > 0 else "")
        rows += wrapped(names, "skipped, as no config that we know: ", "  ")
    rows += _not_checked(result.not_checked)
    ending = style(_ending(result), "bold")
    return findings.listing(result.findings, style) + lines([*rows, ""] if rows else []) + lines([ending])


def report(result: ConfigsResult, folder: Path, fail_on: Severity) -> Report:
    found = list(result.findings)
    if not result.groups and not result.incomplete:
        found.append(Finding("invalid-config", Severity.ERROR, _NOTHING))
    devices: dict[str, str | None] = {member.name: None for group in result.groups for member in group.members}
    for finding in found:
        if finding.rule in ("invalid-config", "setting-unknown"):
            devices |= dict.fromkeys(finding.devices, "not all of its saved configuration could be read")
    checked = list(RULES) if result.groups else []
    return Report(
        f"lint {folder}",
        _ending(result),
        found,
        result.not_checked,
        checked,
        devices,
        str(folder),
        fail_on,
        bool(checked),
    )


def data(result: ConfigsResult) -> dict[str, object]:
    return findings.data(result.findings, result.not_checked) | {
        "fabrics": [
            group.design._asdict() | {"ports": {member.name: member.ports for member in group.members}}
            for group in result.groups
        ],
        "without_roce": result.without_roce,
        "skipped": [str(path) for path in result.skipped],
    }
