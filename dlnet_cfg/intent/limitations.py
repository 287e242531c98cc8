"""What cannot be configured, or only nearly: one finding for each line and message, however many ports it touches."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Limitation


def unsupported(subject: str, message: str, fix: str) -> Limitation:
    return Limitation("unsupported-setting", Key(subject), message, fix)


@dataclass(slots=True)
class _Group:
    limitation: Limitation
    origin: Origin
    # Devices with the names of their ports; None for all that they have once the cabling is done.
    members: list[tuple[Sequence[Device], Sequence[str] | None]] = field(default_factory=list)


class Limitations:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, int, str], _Group] = {}

    def add(
        self, limitation: Limitation, origin: Origin, devices: Sequence[Device] = (), ports: Sequence[str] | None = None
    ) -> None:
        line = origin.file, origin.line, limitation.message
        self._groups.setdefault(line, _Group(limitation, origin)).members.append((devices, ports))

    def mixed_nics(self, families: Sequence[str], origin: Origin, devices: Sequence[Device]) -> None:
        message = f"this release cannot configure a host that has NICs of several families: {', '.join(families)}"
        self.add(
            unsupported("nic", message, "List the NICs of one family only, or add `managed: false`."), origin, devices
        )

    def findings(self) -> tuple[Finding, ...]:
        findings = map(_finding, self._groups.values())
        return tuple(sorted(findings, key=lambda each: (each.severity.order, each.origin, each.message)))


def _finding(group: _Group) -> Finding:
    limitation = group.limitation
    devices = dict.fromkeys(device.name for devices, _ in group.members for device in devices)
    ports = dict.fromkeys(
        f"{device.name}:{port}"
        for devices, names in group.members
        for device in devices
        for port in names or device.ports
    )
    severity = Severity.ERROR if limitation.rule == "unsupported-setting" else Severity.INFO
    return Finding(
        limitation.rule,
        severity,
        limitation.message,
        group.origin,
        limitation.fix,
        devices=tuple(devices),
        ports=tuple(ports),
        subject=str(limitation.key),
    )
