"""The fabric as the page's script reads it. Devices and ports are numbers, and lists of numbers are runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from operator import attrgetter
from typing import Any

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.lint.layout import TIER
from dlnet_cfg.report.html import pods, wording
from dlnet_cfg.report.html.ramps import Ramp
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import printable

_PORT = attrgetter("name", "cable.network", "cable.speed")


def runs(numbers: Iterable[int]) -> list[int]:
    """First, step and count, again and again. A regular fabric's million ports come to a few thousand runs."""
    found: list[int] = []
    first = step = length = 0
    for number in numbers:
        if length == 1:
            step = number - first
        elif not length or number != first + step * length:
            if length:
                found += first, step, length
            first, step, length = number, 0, 0
        length += 1
    return [*found, first, step, length] if length else found


class _Numbering:
    """Devices in the order of their names, and each device's ports in a row."""

    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric
        self.devices = sorted(fabric.devices.values(), key=lambda device: natural(device.name))
        self.ports = [port for device in self.devices for port in device.ports.values()]
        self.of_device = {device.name: number for number, device in enumerate(self.devices)}
        self.of_port = [0] * len(fabric.ports)  # by `Port.index`
        for number, port in enumerate(self.ports):
            self.of_port[port.index] = number

    def device_runs(self, names: Iterable[str]) -> list[int]:
        return runs(sorted({self.of_device[name] for name in names if name in self.of_device}))

    def port_runs(self, indices: Iterable[int]) -> list[int]:
        return runs(sorted(map(self.of_port.__getitem__, indices)))

    def column(self, values: Mapping[Device, int | None]) -> list[int]:
        return runs(-1 if (value := values.get(device)) is None else value for device in self.devices)


def _model(device: Device) -> str:
    hardware = device.hardware
    return printable(" ".join(filter(None, (hardware.platform, hardware.model, hardware.release)))) if hardware else ""


def _kinds(devices: Sequence[Device]) -> dict[str, object]:
    """Devices that are alike are described once, and so are ports."""
    ports: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
    kinds: dict[tuple[int, str, bool, tuple[int, ...]], int] = defaultdict(count().__next__)
    kind_of = [
        kinds[TIER[each.role], _model(each), each.managed, tuple(ports[_PORT(port)] for port in each.ports.values())]
        for each in devices
    ]
    return {
        "kindOf": runs(kind_of),
        "kinds": [
            {"tier": tier, "model": model, "managed": managed, "ports": runs(own)}
            for tier, model, managed, own in kinds
        ],
        "portKinds": [
            [printable(name), printable(network), units.rate(speed) if speed else ""] for name, network, speed in ports
        ],
    }


def _links(numbering: _Numbering) -> list[list[int]]:
    """One end of each link, and the other."""
    of_port = numbering.of_port
    near = [(at, port.peer) for at, port in enumerate(numbering.ports) if port.peer and of_port[port.peer.index] < at]
    return [runs(at for at, _ in near), runs(of_port[peer.index] for _, peer in near)]


def _scope(scope: pods.Scope, numbering: _Numbering) -> dict[str, object]:
    return {
        "name": printable(scope.name),
        "devices": numbering.device_runs(device.name for device in scope.devices),
        "parts": [_scope(part, numbering) for part in scope.parts],
    }


def _finding(finding: Finding, numbering: _Numbering) -> dict[str, object]:
    """A finding may name ports and devices that the fabric lacks, such as the far end of a wrong cable."""
    names, indices, others = set(finding.devices), [], []
    for text in finding.ports:
        name, _, port = text.partition(":")
        names.add(name)
        if (device := numbering.fabric.devices.get(name)) and port in device.ports:
            indices.append(device.ports[port].index)
        else:
            others.append(text)
    if not finding.ports:
        others = [name for name in finding.devices if name not in numbering.of_device]
    return {
        "devices": numbering.device_runs(names),
        "ports": numbering.port_runs(indices),
        "others": list(map(printable, others)),
    }


def payload(report: Report, fabric: Fabric, ramps: Sequence[Ramp]) -> dict[str, object]:
    numbering = _Numbering(fabric)
    left_out = (each.name for each in numbering.devices if each.managed and each.name not in report.devices)
    return {
        "names": [printable(device.name) for device in numbering.devices],
        **_kinds(numbering.devices),
        "rails": numbering.column(pods.rails(fabric)),
        "planes": numbering.column(pods.planes(fabric)),
        "links": _links(numbering),
        "networks": [_scope(network, numbering) for network in pods.networks(numbering.devices)],
        "findings": [_finding(finding, numbering) for finding in report.findings],
        "ramps": [numbering.port_runs(ramp.ports) for ramp in ramps],
        "failures": [
            {"state": state, "reason": printable(reason), "devices": numbering.device_runs(names)}
            for state, reason, names in wording.failures(report, fabric)
        ],
        "unread": numbering.device_runs(left_out if report.devices else ()),
        "gaps": [
            {"rules": list(map(printable, gap.rules)), "devices": numbering.device_runs(gap.devices)}
            for gap in wording.gaps(report)
        ],
    }
