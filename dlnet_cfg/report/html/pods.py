"""How a fabric folds, worked out from its cables: networks, then pods, then the groups of hosts that share leaves."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device, Role
from dlnet_cfg.lint.layout import TIER, connected

_MOST_PARTS = 8  # that fit side by side
# Without the switches of this role, what is left falls into parts of this name.
_LEVELS = ((Role.SUPERSPINE, "Pod"), (Role.SPINE, "Group"))

Neighbours = Mapping[Device, set[Device]]


class Scope(NamedTuple):
    name: str
    devices: Sequence[Device]  # those that are in none of its parts
    parts: Sequence["Scope"] = ()


def _gathered(noun: str, parts: Sequence[Scope], first: int = 1) -> Sequence[Scope]:
    """Too many parts fold once more, into runs of them."""
    if len(parts) <= _MOST_PARTS:
        return parts
    size, runs = math.ceil(len(parts) / _MOST_PARTS), []
    for start in range(0, len(parts), size):
        run, number = parts[start : start + size], first + start
        name = f"{noun}s {number}\N{EN DASH}{number + len(run) - 1}"
        runs.append(Scope(name, (), _gathered(noun, run, number)) if len(run) > 1 else run[0])
    return runs


def _pieces(devices: Sequence[Device], neighbours: Neighbours) -> list[list[Device]]:
    """The devices that hang together. Those that hang on nothing make one last piece."""
    pieces = connected(devices, neighbours.__getitem__)
    alone = [piece[0] for piece in pieces if len(piece) == 1]
    order = {device: at for at, device in enumerate(devices)}
    return [sorted(piece, key=order.__getitem__) for piece in pieces if len(piece) > 1] + ([alone] if alone else [])


def _scope(name: str, devices: Sequence[Device], neighbours: Neighbours, level: int = 0) -> Scope:
    for depth, (role, noun) in enumerate(_LEVELS[level:], level):
        below = [device for device in devices if TIER[device.role] < TIER[role]]
        if role is Role.SUPERSPINE and not any(device.role is Role.SPINE for device in below):
            continue
        if len(pieces := _pieces(below, neighbours)) > 1:
            parts = [_scope(f"{noun} {n}", piece, neighbours, depth + 1) for n, piece in enumerate(pieces, 1)]
            return Scope(name, [each for each in devices if TIER[each.role] >= TIER[role]], _gathered(noun, parts))
    return Scope(name, devices)


def networks(devices: Sequence[Device]) -> list[Scope]:
    """Each network apart, compute first, since a storage network would join every pod to every other."""
    found: dict[str, dict[Device, set[Device]]] = defaultdict(lambda: defaultdict(set))
    for device in devices:
        for port in device.ports.values():
            near = found[port.cable.network][device]
            if port.peer and (device.is_host or port.peer.device.role is not device.role):
                near.add(port.peer.device)
    names = sorted(found, key=lambda name: (name != "compute", name)) or ["compute"]
    found[names[0]].update((device, set()) for device in devices if not device.ports)
    return [_scope(name, list(found[name]), found[name]) for name in names]


def _majority(values: Iterable[int | None]) -> int | None:
    counts = Counter(value for value in values if value is not None)
    return next((value for value, count in counts.items() if 2 * count > counts.total()), None)


def rails(fabric: Fabric) -> dict[Device, int | None]:
    """The rail of most of each leaf's NICs, so that a miswired one does not move it. A top-of-rack leaf has none."""
    leaves = (device for device in fabric.devices.values() if device.role is Role.LEAF)
    found = {leaf: _majority(port.peer.attachment.rail for port in leaf.ports.values() if port.peer) for leaf in leaves}
    return found if any(found.values()) else {}


def planes(fabric: Fabric) -> dict[Device, int | None]:
    """The plane of most of what is below each switch."""
    found: dict[Device, int | None] = {}
    for switch in sorted((each for each in fabric.devices.values() if not each.is_host), key=lambda s: TIER[s.role]):
        peers = (port.peer for port in switch.ports.values() if port.peer)
        found[switch] = _majority(found.get(peer.device, peer.attachment.plane) for peer in peers)
    return found if len(set(found.values()) - {None}) > 1 else {}
