"""A fabric made of readings alone: the ports that carry RoCE, with no known peer, held to their inferred design."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.backups import Backups
from dlnet_cfg.drift.design import Design, Group, Member
from dlnet_cfg.drift.roce import roce_ports
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.topology import Attachment, Cable, Device, Hardware, Port, Role
from dlnet_cfg.fabric.values import ClassRole, TrafficClass
from dlnet_cfg.platforms import hints
from dlnet_cfg.platforms.base import Reading

_SPINE = re.compile(r"spine|(?<![a-z])spn?[-_]?[0-9]", re.I)
# Without these, nothing says whether a port carries RoCE.
_TELLING = frozenset({keys.TRUST, *keys.PFC})


def _facts(design: Design) -> dict[Key[Any], Any]:
    classes = [
        TrafficClass("roce", ClassRole.RDMA, () if design.dscp is None else (design.dscp,), design.priority, None)
    ]
    if design.cnp_dscp is not None:
        classes.append(TrafficClass("cnp", ClassRole.CNP, (design.cnp_dscp,), design.cnp_priority, None))
    if design.dscp != 0:
        classes.append(TrafficClass("default", ClassRole.DEFAULT, (), 0, None))
    return {keys.MODE: design.mode, keys.CLASSES: tuple(classes)}


@cache
def _hardware(platform: str) -> Hardware:
    return Hardware(platform, chip=platforms.get(platform).chip(None))


def _role(member: Member) -> Role:
    """Only a name tells the tiers apart, and they matter only in that each may have its own ECN ramp."""
    return Role.HOST if member.is_host else Role.SPINE if _SPINE.search(member.name) else Role.LEAF


def inferred_fabric(groups: Sequence[Group], backups: Backups) -> Fabric:
    """Each group is a network of its own."""
    devices: dict[str, Device] = {}
    ports: list[Port] = []
    settings: list[Settings] = []
    origins: list[Origins] = []
    for number, (design, members) in enumerate(groups, 1):
        for member in members:
            reading, file = member.reading, Origin(str(backups.paths[member.name]))
            device = devices[member.name] = Device(member.name, _role(member), _hardware(reading.platform), file)
            cable = Cable(file, network=f"fabric {number}")
            promised = {held: held.updated(_facts(design)) for held in member.kinds}
            for name in member.ports:
                device.ports[name] = Port(len(ports), device, name, device.hardware, cable, Attachment())
                ports.append(device.ports[name])
                settings.append(promised[reading.settings[name]])
                origins.append(reading.origins.get(name, {}))
    return Fabric("configs", devices, ports, settings, origins)


def _unread(reading: Reading[Any]) -> Iterator[tuple[str, Key[Any]]]:
    """People save only some of a host's outputs, so there only what tells a RoCE port from another is missed."""
    is_host, carrying = platforms.get(reading.platform).is_nic, set(roce_ports(reading))
    is_blank = all(keys.PFC[0] not in held for held in reading.settings.values())
    for port, held in reading.settings.items():
        if not held.get(hints.SHUT) and (not is_host or is_blank or port in carrying):
            matter = held.unknown.keys() if port in carrying and not is_host else held.unknown.keys() & _TELLING
            yield from ((port, key) for key in matter if not key.startswith(keys.FACT))


def unknown_settings(name: str, reading: Reading[Any], path: Path) -> Iterator[Finding]:
    """A finding for each reason why settings of a device are unknown."""
    causes: dict[str, list[tuple[str, Key[Any]]]] = defaultdict(list)
    for port, key in _unread(reading):
        causes[reading.settings[port].unknown[key]].append((port, key))
    for reason, found in causes.items():
        places = filter(None, (reading.origins.get(port, {}).get(key) for port, key in found))
        unknown = summary({key.partition(".")[0] for _, key in found}, 6)
        yield Finding(
            "setting-unknown",
            Severity.WARNING,
            f"{reason}; unknown: {unknown}",
            min(places, default=Origin(str(path))),
            fix="Check these settings by hand. If the file shows only a part of the device, save the whole.",
            effect="No rule passes or fails them.",
            devices=(name,),
            ports=tuple(f"{name}:{port}" for port in sorted({port for port, _ in found}, key=natural)),
            subject=unknown,
        )
