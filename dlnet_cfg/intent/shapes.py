"""Devices that are alike in everything that decides their settings. One of them is worked out for all."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Related
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.intent.inventory import Inventory
from dlnet_cfg.intent.layers import latest
from dlnet_cfg.intent.limitations import Limitations
from dlnet_cfg.intent.matching import Matcher
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.intent.profiles import Profile, Profiles, Stack, sizes_headroom
from dlnet_cfg.platforms.base import Conflict

_SPEED = attrgetter("cable.speed")
_LENGTH = attrgetter("cable.length")
_NETWORK = attrgetter("cable.network")


@dataclass(slots=True, eq=False)
class Shape:
    build: Hashable  # the kind of device, its ports and their cables
    profiles: dict[str, Profile]  # by port, in the devices' order
    devices: list[Device] = field(default_factory=list)

    def check_bundles(self, mistakes: Mistakes) -> None:
        firsts: dict[str, Port] = {}
        refused = set()
        for port in self.devices[0].ports.values():
            bundle = port.attachment.bundle
            if bundle and bundle not in refused and self._disagree(firsts.setdefault(bundle, port), port, mistakes):
                refused.add(bundle)

    def _disagree(self, first: Port, second: Port, mistakes: Mistakes) -> bool:
        one, other = self.profiles[first.name], self.profiles[second.name]
        if one.asked is other.asked:
            return False
        owned = one.asked.owned() | other.asked.owned()
        key = next((key for key in owned if not same(one.asked.get(key), other.asked.get(key))), None)
        if key is None:
            return False
        origin = latest(*(each.origins.get(key) for each in (one, other)))
        message = f"the members of the bundle {first.attachment.bundle} disagree on {key}: {first} and {second}"
        fix = "Make the override match every member of the bundle, or none."
        mistakes.add(message, origin, fix, Related(first.device.origin, "the bundle is defined here"))
        return True


def note_limitations(shapes: Iterable[Shape], limitations: Limitations) -> None:
    # Shapes that different overrides reach often end up with the same settings.
    conflicts: dict[Hashable, Sequence[Conflict]] = {}
    for shape in shapes:
        device = shape.devices[0]
        ports: dict[Profile, list[str]] = {}
        for name, profile in shape.profiles.items():
            ports.setdefault(profile, []).append(name)
        for profile, names in ports.items():
            for limitation, origin in profile.limitations:
                limitations.add(limitation, origin or device.origin, shape.devices, names)
        settings = {name: profile.settings for name, profile in shape.profiles.items()}
        key = (shape.build, *settings.values())
        if key not in conflicts:
            conflicts[key] = _conflicts(device, settings)
        for conflict in conflicts[key]:
            origins = [shape.profiles[name].origins.get(conflict.limitation.key) for name in conflict.ports]
            origin = latest(*origins) if any(origins) else device.origin
            limitations.add(conflict.limitation, origin, shape.devices, conflict.ports)


def _conflicts(device: Device, settings: dict[str, Settings]) -> Sequence[Conflict]:
    families = {port.hardware.platform for port in device.ports.values() if port.hardware}
    if not device.managed or len(families) != 1:
        return ()
    return platforms.get(families.pop()).conflicts(device, settings)


def shapes_of(
    inventory: Inventory, matcher: Matcher, profiles: Profiles
) -> tuple[list[Shape], list[Settings], list[Origins]]:
    """The shapes, and every port's settings and origins, device by device."""
    shapes: dict[Hashable, Shape] = {}
    stacks: dict[Shape, list[Stack]] = {}
    by_device = []
    for name, device in inventory.devices.items():
        ports, scopes = device.ports.values(), matcher.scopes(name)
        lengths = map(_LENGTH, ports) if not device.is_host and sizes_headroom(device.hardware) else ()
        build = (inventory.kinds[name], *device.ports, *map(_SPEED, ports), *map(_NETWORK, ports), *lengths)
        shape = shapes.get((build, scopes))
        if shape is None:
            shape = shapes[build, scopes] = Shape(build, {})
            stacks[shape] = [matcher.stack(port, scopes) for port in ports]
        shape.devices.append(device)
        by_device.append(shape)
    # Merging is slow, so it waits until the matcher has found the overrides to be within their limit.
    for shape, own in stacks.items():
        for port, stack in zip(shape.devices[0].ports.values(), own, strict=True):
            shape.profiles[port.name] = profiles.of(port, stack)
        if any(key in each.settings for each in set(shape.profiles.values()) for key in keys.HOST):
            for device in shape.devices:
                device.tuned = True
    in_order = [profile for shape in by_device for profile in shape.profiles.values()]
    return list(stacks), [each.settings for each in in_order], [each.origins for each in in_order]
