"""Devices and links that come, go or change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Attachment, Chip, Device, Port

T = TypeVar("T")
Traits = dict[str, object]


class Altered(NamedTuple, Generic[T]):
    trait: str
    before: str | None
    after: str | None
    members: Sequence[T]


class Recabled(NamedTuple):
    port: Port  # in the head, with its new peer
    was: Port | None  # its peer in the base


@dataclass(frozen=True)
class Wiring:
    """A link is given by one of its ends. What is removed or dropped is the base's, and the rest is the head's."""

    added_devices: Sequence[Device] = ()
    removed_devices: Sequence[Device] = ()
    altered_devices: Sequence[Altered[Device]] = ()
    added_links: Sequence[Port] = ()
    removed_links: Sequence[Port] = ()
    recabled: Sequence[Recabled] = ()
    altered_links: Sequence[Altered[Port]] = ()
    altered_ports: Sequence[Altered[Port]] = ()
    dropped_ports: Sequence[Port] = ()  # ours no longer

    def __bool__(self) -> bool:
        return any(getattr(self, field.name) for field in fields(self))


def _device_traits(device: Device) -> Traits:
    traits: Traits = {"role": device.role, "managed": "yes" if device.managed else "no", "vtep": device.vtep}
    if hardware := device.hardware:
        traits |= {"platform": hardware.platform, "NIC" if device.is_host else "model": hardware.model}
        traits |= {"release": hardware.release, **dict(hardware.options)}
    return traits


def _limits(old: Device, new: Device) -> tuple[Traits, Traits]:
    """Another model has other figures, which goes without saying."""
    if not (old.hardware and new.hardware) or old.hardware.chip == new.hardware.chip:
        return {}, {}
    if (old.hardware.platform, old.hardware.model) != (new.hardware.platform, new.hardware.model):
        return {}, {}
    names = [field.name for field in fields(Chip) if field.name != "unconfirmed"]
    before, after = ({f"limits.{n}": getattr(each.chip, n) for n in names} for each in (old.hardware, new.hardware))
    return before, after


def _link_traits(port: Port) -> Traits:
    cable = port.cable
    length = None if cable.length is None else f"{cable.length:.10g}m"
    return {"speed": cable.speed and units.rate(cable.speed), "length": length, "network": cable.network}


def _port_traits(port: Port) -> Traits:
    own = port.hardware.model if port.hardware and port.hardware != port.device.hardware else None
    return {"NIC": own, **{field.name: getattr(port.attachment, field.name) for field in fields(Attachment)}}


class _Alterations(Generic[T]):
    def __init__(self) -> None:
        self._members: dict[tuple[str, str | None, str | None], list[T]] = defaultdict(list)

    def note(self, member: T, before: Traits, after: Traits) -> None:
        for trait in after | before if before != after else ():
            old, new = (None if value is None else str(value) for value in (before.get(trait), after.get(trait)))
            if old != new:
                self._members[trait, old, new].append(member)

    def found(self) -> list[Altered[T]]:
        return [Altered(*change, members) for change, members in self._members.items()]


def _twins(one: Fabric, other: Fabric) -> list[Port | None]:
    """For each port of one fabric, the other's port of that name."""
    ports = {name: device.ports for name, device in other.devices.items()}
    none: dict[str, Port] = {}
    return [ports.get(port.device.name, none).get(port.name) for port in one.ports]


def links(fabric: Fabric) -> Iterator[Port]:
    return (port for port in fabric.ports if port.peer is None or port.index < port.peer.index)


def _ends(link: Port) -> tuple[Port, ...]:
    return (link, link.peer) if link.peer else (link,)


def _devices(base: Fabric, head: Fabric) -> list[Altered[Device]]:
    altered = _Alterations[Device]()
    for name, device in head.devices.items():
        if old := base.devices.get(name):
            altered.note(device, _device_traits(old), _device_traits(device))
            altered.note(device, *_limits(old, device))
    return altered.found()


def _ports(head: Fabric, earlier: Sequence[Port | None]) -> list[Altered[Port]]:
    altered = _Alterations[Port]()
    for port, old in zip(head.ports, earlier, strict=True):
        if old is None:
            continue
        has_own_nic = port.hardware is not port.device.hardware or old.hardware is not old.device.hardware
        if has_own_nic or old.attachment != port.attachment:
            altered.note(port, _port_traits(old), _port_traits(port))
    return altered.found()


def _is_like(old: Port, new: Port) -> bool:
    one, other = old.cable, new.cable
    return (one.speed, one.length, one.network) == (other.speed, other.length, other.network)


def _is_cabled_alike(base: Fabric, head: Fabric) -> bool:
    """The usual case, told a column at a time: the same ports in the same order, with nothing new about any."""

    def column(fabric: Fabric, name: str) -> list[Any]:
        return list(map(attrgetter(name), fabric.ports))

    def is_same(name: str) -> bool:
        """Ports share these objects, so each pair of them is compared once."""
        old, new = column(base, name), column(head, name)
        pairs = dict(zip(zip(map(id, old), map(id, new), strict=True), zip(old, new, strict=True), strict=True))
        return all(one == other for one, other in pairs.values())

    plain = ("name", "device.name", "device.managed", "cable.speed", "cable.length", "cable.network")
    peers = ([port.peer and port.peer.index for port in fabric.ports] for fabric in (base, head))
    return (
        base.devices.keys() == head.devices.keys()
        and all(column(base, name) == column(head, name) for name in plain)
        and next(peers) == next(peers)
        and all(map(is_same, ("hardware", "attachment")))
    )


def compare(base: Fabric, head: Fabric) -> Wiring:
    """A link that keeps an end is recabled; it is added or removed only when both ends are."""
    if _is_cabled_alike(base, head):
        return Wiring(altered_devices=_devices(base, head))
    earlier, later = _twins(head, base), _twins(base, head)
    added, recabled, altered = [], [], _Alterations[Port]()
    for link in links(head):
        kept = [(end, old) for end in _ends(link) if (old := earlier[end.index])]
        if not kept:
            added.append(link)
            continue
        # A NIC is where a cable stays when it is moved between switch ports.
        end, old = next((pair for pair in kept if pair[0].device.is_host), kept[0])
        if (end.peer is None) != (old.peer is None) or (end.peer and earlier[end.peer.index] is not old.peer):
            recabled.append(Recabled(end, old.peer))
        if not _is_like(old, end):
            altered.note(link, _link_traits(old), _link_traits(end))
    return Wiring(
        added_devices=[device for name, device in head.devices.items() if name not in base.devices],
        removed_devices=[device for name, device in base.devices.items() if name not in head.devices],
        altered_devices=_devices(base, head),
        added_links=added,
        removed_links=[link for link in links(base) if not any(later[end.index] for end in _ends(link))],
        recabled=recabled,
        altered_links=altered.found(),
        altered_ports=_ports(head, earlier),
        dropped_ports=[
            port
            for port, twin in zip(base.ports, later, strict=True)
            if port.device.managed and not (twin and twin.device.managed)
        ],
    )
