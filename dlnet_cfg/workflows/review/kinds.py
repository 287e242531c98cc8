"""Devices that are equal before a change and equal after it, so that each kind is worked out once."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device

_INDEX = attrgetter("index")
_PARTS = tuple(map(attrgetter, ("hardware", "attachment", "cable.speed")))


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
    numbers: dict[Hashable, int] = defaultdict(count().__next__)

    def shapes_in(fabric: Fabric) -> Callable[[Device], int]:
        """Ports share their parts, so equal devices are found by identity first, which costs no hashing of those."""
        known: dict[Hashable, int] = {}
        held = fabric.settings.__getitem__

        def shape(device: Device) -> int:
            ports = device.ports.values()
            settings = tuple(map(held, map(_INDEX, ports)))
            parts = (tuple(map(id, map(part, ports))) for part in _PARTS)
            identity = id(device.hardware), device.vtep, tuple(device.ports), settings, *parts
            if identity not in known:
                each = zip(device.ports, settings, *(map(part, ports) for part in _PARTS), strict=True)
                known[identity] = numbers[device.hardware, device.vtep, frozenset(each)]
            return known[identity]

        return shape

    before, after = shapes_in(base), shapes_in(head)
    kinds: dict[Hashable, Kind] = {}
    for device in sorted(filter(is_ours, head.devices.values()), key=lambda device: natural(device.name)):
        old = _earlier(base, device)
        shapes = before(old) if old else None, after(device)
        if shapes[0] != shapes[1]:
            kinds.setdefault(shapes, Kind(old, [])).devices.append(device)
    return list(kinds.values())
