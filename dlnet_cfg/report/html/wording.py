"""A report's facts, grouped as the page words them."""

from collections import Counter, defaultdict
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.report.model import Report

_CONTEXT = 80  # characters on each side of the blamed ones


class Excerpt(NamedTuple):
    before: str
    blamed: str
    after: str


class Gap(NamedTuple):
    reason: str
    devices: tuple[str, ...]
    rules: list[str]


def excerpt(origin: Origin) -> Excerpt:
    line = origin.text.rstrip()
    start = origin.column - 1 if origin.column else len(line) - len(line.lstrip())
    end = start + min(origin.width or len(line), 2 * _CONTEXT)
    before, after = line[:start].lstrip(), line[end:]
    return Excerpt(
        before if len(before) <= _CONTEXT else f"…{before[-_CONTEXT:]}",
        line[start:end],
        after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}…",
    )


def census(fabric: Fabric) -> str:
    hosts = Counter(device.is_host for device in fabric.devices.values())
    cabled = sum(port.peer is not None for port in fabric.ports)
    counts = (
        (hosts[False], "switch", "switches"),
        (hosts[True], "host", ""),
        (cabled // 2, "link", ""),
        (len(fabric.ports) - cabled, "port with no known peer", "ports with no known peer"),
    )
    return " · ".join(units.count(*each) for each in counts if each[0])


def unreachable(report: Report) -> dict[str, list[str]]:
    """The devices that could not be read, by the reason."""
    names = defaultdict(list)
    for name, reason in report.devices.items():
        if reason is not None:
            names[reason].append(name)
    return names


def gaps(report: Report) -> list[Gap]:
    rules = defaultdict(list)
    for entry in report.not_checked:
        rules[entry.reason, entry.devices].append(entry.rule)
    return [Gap(reason, devices, names) for (reason, devices), names in rules.items()]


def passed(report: Report) -> list[str]:
    """The rules that had all that they need, and found nothing."""
    others = {finding.rule for finding in report.findings} | {entry.rule for entry in report.not_checked}
    return sorted(set(report.checked) - others)
