"""What a configuration means for a port, once its profile, its port-channel and the switch-wide maps are counted."""

from __future__ import annotations

from collections.abc import Iterable

from dlnet_cfg.lab.eos import maps
from dlnet_cfg.lab.eos.editor import default_mtu
from dlnet_cfg.lab.eos.grammar import PFC
from dlnet_cfg.lab.forwarding import QUEUES, Forwarding, Lane
from dlnet_cfg.lab.sections import Section

_SWITCHED_MTU = 9214
_ETHERNET_OVERHEAD = 18
_UNICAST_KEYWORDS = ("tx-queue", "uc-tx-queue")


def settings(config: Section, name: str) -> Section:
    """A port's own lines win over its profile's, and its port-channel's over both."""
    port = config.section(f"interface {name}")
    bundle = config.section(f"interface Port-Channel{port.value('channel-group').partition(' ')[0]}")
    merged = Section()
    for interface in (port, bundle):
        merged.overlay(config.section(f"qos profile {interface.value('service-profile')}"))
        merged.overlay(interface)
    return merged


def queue_has(port: Section, queue: int, key: str) -> bool:
    return any(port.section(f"{keyword} {queue}").line(key) for keyword in _UNICAST_KEYWORDS)


def is_routed(port: Section) -> bool:
    return port.line("switchport") == "no switchport"


def ip_mtu(config: Section, port: Section) -> int:
    mtu = int(port.value("mtu") or default_mtu(config)) if is_routed(port) else _SWITCHED_MTU
    frames = [int(port.value(key)) for key in ("l2 mtu", "l2 mru") if port.line(key)]
    return min([mtu, *(frame - _ETHERNET_OVERHEAD for frame in frames)])


def forwarding(config: Section, names: Iterable[str]) -> dict[str, Forwarding]:
    """A traffic class pauses as the priority with its number."""
    plain, unicast = (maps.QUEUES[keyword].table(config) for keyword in _UNICAST_KEYWORDS)
    lanes = [Lane(each, plain[each] if unicast[each] == each else unicast[each]) for each in range(QUEUES)]
    by_dscp, by_cos = (tuple(lanes[each] for each in table.table(config)) for table in (maps.DSCP, maps.COS))
    return {name: _forwarding(config, settings(config, name), by_dscp, by_cos) for name in names}


def _forwarding(config: Section, port: Section, by_dscp: tuple[Lane, ...], by_cos: tuple[Lane, ...]) -> Forwarding:
    trust = port.value("qos trust") or ("dscp" if is_routed(port) else "cos")
    pauses = port.line(PFC) and not config.line(f"{PFC} all")
    marking = ("random-detect ecn", "random-detect ecn delay")
    return Forwarding(
        ip_mtu=ip_mtu(config, port),
        dscp=by_dscp if trust == "dscp" else (by_cos[int(port.value("qos cos") or 0)],) * len(by_dscp),
        pcp=by_cos if trust == "cos" else None,
        pfc=frozenset(n for n in range(QUEUES) if pauses and port.value(f"{PFC} priority {n}") == "no-drop"),
        ecn=frozenset(queue for queue in range(QUEUES) if any(queue_has(port, queue, key) for key in marking)),
        enabled=not port.line("shutdown"),
    )
