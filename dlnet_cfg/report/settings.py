"""Effective settings, with equal ports shown once."""

from collections.abc import Mapping
from functools import lru_cache

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.document import Json, document
from dlnet_cfg.fabric.names import natural, spans, summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.wording import words
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.workflows.show import DeviceSettings

_ALWAYS = ("ip_mtu", "trust", "pfc", "link_pause", "watchdog")
_MAPS = ("dscp", "pcp")


def _document(settings: Settings) -> dict[str, Json]:
    known = document(dict(sorted(settings.owned().items(), key=lambda item: natural(item[0]))))
    if not settings.unknown.keys().isdisjoint(keys.PFC):
        known.pop("pfc", None)  # a part of the list would pass for all of it
    return known


@lru_cache(maxsize=4096)
def _port_data(settings: Settings) -> dict[str, Json]:
    known = _document(settings)
    queues = {str(queue): dict.fromkeys(("strict", "share", "ecn")) for queue in keys.QUEUES}
    for number, queue in known.get("queues", {}).items():
        queues[number] |= queue
        if isinstance(queue.get("ecn"), dict):
            queues[number]["ecn"] = dict.fromkeys(("min", "max", "unit", "probability")) | queue["ecn"]
    return {
        **dict.fromkeys(_ALWAYS),
        **known,
        "dscp": {str(dscp): {"priority": None, "queue": None} for dscp in keys.DSCPS} | known.get("dscp", {}),
        "queues": queues,
        "assumed": sorted((key for key in settings.assumed if not key.startswith(keys.FACT)), key=natural),
        "unknown": dict(settings.unknown),
    }


def data(devices: Mapping[str, DeviceSettings]) -> dict[str, object]:
    return {
        "devices": {
            name: {
                "platform": device.platform,
                "ports": {port: _port_data(held) for port, held in device.ports.items()},
            }
            for name, device in devices.items()
        }
    }


def _map(name: str, lanes: Mapping[str, Json]) -> str:
    numbers: dict[str, list[int]] = {}
    for number, lane in lanes.items():
        numbers.setdefault(words(name, lane), []).append(int(number))
    return "; ".join(f"{spans(each)} to {lane}" for lane, each in numbers.items())


def _queues(queues: Mapping[str, Json]) -> list[tuple[str, str]]:
    numbers: dict[str, list[int]] = {}
    for number, queue in sorted(queues.items()):
        parts = ["strict"] if queue.get("strict") else []
        parts += [f"{name} {words(f'.{name}', value)}" for name, value in queue.items() if name != "strict" and value]
        if not parts:
            parts = ["round robin"] if "strict" in queue else [f"{name} off" for name in queue]
        numbers.setdefault(", ".join(parts), []).append(int(number))
    return [(f"queue {spans(each)}", described) for described, each in numbers.items()]


def _rows(settings: Settings) -> list[tuple[str, str]]:
    known = _document(settings)
    rows = [(name, words(name, known.pop(name))) for name in _ALWAYS if name in known]
    rows += [(name, _map(name, known.pop(name))) for name in _MAPS if name in known]
    rows += _queues(known.pop("queues", {}))
    if arp := known.get("host", {}).pop("arp", None):
        known = {name: value for name, value in known.items() if value != {}} | {"arp": arp}
    rows += [(name, words(name, value)) for name, value in known.items()]
    if assumed := [key for key in settings.assumed if not key.startswith(keys.FACT)]:
        rows.append(("assumed", summary(assumed, 12)))
    for reason in dict.fromkeys(settings.unknown.values()):
        rows.append(("unknown", f"{summary(key for key, why in settings.unknown.items() if why == reason)}: {reason}"))
    return rows or [("all", "kept")]


def text(devices: Mapping[str, DeviceSettings], style: Style) -> str:
    groups: dict[tuple[str | None, Settings], list[str]] = {}
    for name, device in devices.items():
        for port, settings in device.ports.items():
            groups.setdefault((device.platform, settings), []).append(f"{name}:{port}")
    rows = []
    for (platform, settings), ports in groups.items():
        rows.append(
            f"{style(summary(ports, 8), 'bold')} ({platform or 'not managed'}, {units.count(len(ports), 'port')})"
        )
        described = _rows(settings)
        width = max(len(label) for label, _ in described)
        rows += [row for label, value in described for row in wrapped(value, f"  {style(label):{width}}  ")]
        rows.append("")
    return lines(rows[:-1] or ["no data ports"])
