"""Drift, with equal changes said once."""

from collections import Counter
from collections.abc import Iterable

from dlnet_cfg.drift.compare import Drift, Status
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.names import fold, natural, summary
from dlnet_cfg.fabric.wording import pair
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.report.unreachable import unreachable


def _ports(device: str, ports: Iterable[str]) -> list[str]:
    return [f"{device}:{port}" for port in ports]


def changes(drift: Drift, style: Style) -> list[str]:
    """A block for each set of ports, with the changes that all of them have."""
    ports: dict[tuple[str, str, str], list[str]] = {}
    for name, device in drift.items():
        for names, (setting, desired, observed, unit) in device.changes:
            change = (setting, *pair(setting, desired, observed, unit))
            ports.setdefault(change, []).extend(_ports(name, names))
    blocks: dict[tuple[str, ...], dict[tuple[str, str], list[str]]] = {}
    for (setting, desired, observed), where in ports.items():
        blocks.setdefault(tuple(where), {}).setdefault((desired, observed), []).append(setting)
    rows = []
    for block, settings in blocks.items():
        rows.append(f"{style(summary(block), 'bold')} ({units.count(len(block), 'port')})")
        folded = [(name, *values) for values, names in settings.items() for name in fold(names)]
        for setting, desired, observed in sorted(folded, key=lambda row: natural(row[0].replace("[", ""))):
            rows.append(f"  {style(setting)}: is {style(observed, 'red')}, should be {style(desired, 'green')}")
        rows.append("")
    return rows


def unread(drift: Drift) -> list[str]:
    unknown: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for name, device in drift.items():
        for ports, settings, reason in device.unknown:
            unknown.setdefault((settings, reason), []).extend(_ports(name, ports))
    rows = unreachable({name: device.failure for name, device in drift.items() if device.failure is not None})
    for (settings, reason), where in unknown.items():
        rows += wrapped(f"{summary(settings)} on {summary(where)}: {reason}", "unknown: ", "  ")
    return [*rows, ""] if rows else []


def tally(drift: Drift) -> str:
    counts = Counter(device.status for device in drift.values())
    statuses = ", ".join(f"{counts[status]:,} {status.replace('-', ' ')}" for status in Status if counts[status])
    return f"{units.count(len(drift), 'device')}: {statuses}"


def text(drift: Drift, style: Style) -> str:
    return lines([*changes(drift, style), *unread(drift), style(tally(drift), "bold")])


def data(drift: Drift) -> dict[str, object]:
    return {
        "devices": {
            name: {
                "status": device.status,
                "changes": [
                    {"ports": ports, "setting": setting, "desired": desired, "observed": observed}
                    | ({"unit": unit} if unit else {})
                    for ports, (setting, desired, observed, unit) in device.changes
                ],
                "unknown": [entry._asdict() for entry in device.unknown],
                "error": device.failure,
            }
            for name, device in drift.items()
        }
    }
