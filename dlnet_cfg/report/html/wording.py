"""A report's facts, grouped as the page words them."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.report.model import Report

_CONTEXT = 80  # characters on each side of the blamed ones
_MOST_NAMED_PORTS = 256  # folding more takes long, and says little


class Excerpt(NamedTuple):
    before: str
    blamed: str
    after: str


class Failure(NamedTuple):
    state: str  # unreachable, or incomplete where some settings were read
    reason: str
    devices: list[str]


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


def where(finding: Finding) -> str:
    if len(finding.ports) > _MOST_NAMED_PORTS and finding.devices:
        text = f"{units.count(len(finding.ports), 'port')} on {summary(finding.devices)}"
    else:
        text = summary(finding.ports or finding.devices, 2)
    pairs = finding.affected_pairs
    return text if pairs is None else f"{text} · {units.count(pairs, 'NIC pair')}"


def quoted(text: str) -> list[str]:
    """Prose and what it quotes in backticks, by turns."""
    return re.split("`([^`]+)`", text)


def census(fabric: Fabric) -> str:
    hosts = Counter(device.is_host for device in fabric.devices.values())
    cabled = sum(port.peer is not None for port in fabric.ports)
    counts = (
        (hosts[False], "switch", "switches"),
        (hosts[True], "host", ""),
        (cabled // 2, "link", ""),
        (len(fabric.ports) - cabled, "port with no known peer", "ports with no known peer"),
    )
    return " · ".join(units.count(*each) for each in counts if each[0]) + ("" if cabled else " · no link is known")


def _was_reached(fabric: Fabric, name: str) -> bool:
    held = fabric.settings_of(fabric.devices[name]).values() if name in fabric.devices else ()
    return any(keys.INTENDED not in settings and settings.owned() for settings in held)


def failures(report: Report, fabric: Fabric) -> list[Failure]:
    """The devices that could not be read, by the reason."""
    names = defaultdict(list)
    for name, reason in report.devices.items():
        if reason is not None:
            names["incomplete" if _was_reached(fabric, name) else "unreachable", reason].append(name)
    return [Failure(state, reason, devices) for (state, reason), devices in names.items()]


def gaps(report: Report) -> list[Gap]:
    rules = defaultdict(list)
    for entry in report.not_checked:
        rules[entry.reason, entry.devices].append(entry.rule)
    return [Gap(reason, devices, names) for (reason, devices), names in sorted(rules.items())]


def passed(report: Report) -> list[str]:
    """The rules that had all that they need, and found nothing."""
    others = {finding.rule for finding in report.findings} | {entry.rule for entry in report.not_checked}
    return sorted(set(report.checked) - others)
