"""Devices that are equal before a change and equal after it, so that each kind is worked out once."""

from collections.abc import Hashable
from dataclasses import dataclass

from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device


@dataclass(frozen=True, eq=False)
class Kind:
    before: Device | None  # the first device in the base; None where we did not manage it there, on this platform
    devices: list[Device]  # in the head

    @property
    def after(self) -> Device:
        return self.devices[0]

    def held_ports(self, base: Fabric, head: Fabric) -> dict[str, tuple[Settings, Settings]]:
        """The ports that are ours in both versions, with their settings in each."""
        old = base.settings_of(self.before) if self.before else {}
        return {name: (old[name], new) for name, new in head.settings_of(self.after).items() if name in old}


def is_ours(device: Device) -> bool:
    return device.managed and bool(device.ports)


def _earlier(base: Fabric, device: Device) -> Device | None:
    old = base.devices.get(device.name)
    if old and is_ours(old) and old.hardware and device.hardware and old.hardware.platform == device.hardware.platform:
        return old
    return None


def changed(base: Fabric, head: Fabric) -> list[Kind]:
    """The head's managed devices for which a platform is given anything that it was not given in the base."""
    numbers: dict[Hashable, int] = {}
    known: dict[int, int] = {}

    def number(value: Hashable) -> int:
        """Ports share these objects, and hashing them once for each port would be most of the work."""
        if id(value) not in known:
            known[id(value)] = numbers.setdefault(value, len(numbers))
        return known[id(value)]

    def shape(fabric: Fabric, device: Device) -> Hashable:
        ports = frozenset(
            (name, number(port.hardware), number(port.attachment), port.cable.speed, fabric.settings[port.index])
            for name, port in device.ports.items()
        )
        return number(device.hardware), device.vtep, ports

    kinds: dict[Hashable, Kind] = {}
    for device in sorted(filter(is_ours, head.devices.values()), key=lambda device: natural(device.name)):
        old = _earlier(base, device)
        shapes = shape(base, old) if old else None, shape(head, device)
        if shapes[0] != shapes[1]:
            kinds.setdefault(shapes, Kind(old, [])).devices.append(device)
    return list(kinds.values())
