"""Where each cable goes, from what its two ends say of each other."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.platforms import lldp
from dlnet_cfg.verify.cabling.view import View

_MANAGEMENT = re.compile(r"(?:management|mgmt|ma|fxp|em|me|vme|re\d:mgmt-)[0-9/.]*", re.I)
_LIKE_A_PORT = re.compile(r"[a-z][\w./:-]*[0-9]", re.I | re.A)
_SHORTENED = re.compile(r"([a-z]+)(.*)")
# A host that has not been named, or a NIC's own agent, which gives its model or its address.
_ANONYMOUS = re.compile(r"localhost(?:\..*)?|.* .*", re.I)


class End(NamedTuple):
    """The device may be a stranger to the intent, and the port may be unknown."""

    device: str
    port: str | None

    @classmethod
    def of(cls, port: Port) -> "End":
        return cls(port.device.name, port.name)

    def __str__(self) -> str:
        return f"{self.device} {self.port}" if self.port else self.device


class Plan:
    """The intent's links, by their ends."""

    def __init__(self, fabric: Fabric) -> None:
        self.devices = fabric.devices

    def port(self, end: End) -> Port | None:
        device = self.devices.get(end.device)
        return device.ports.get(end.port or "") if device else None

    def peer(self, end: End) -> End | None:
        port = self.port(end)
        return End.of(port.peer) if port and port.peer else None

    def allows(self, near: End, far: End) -> bool:
        peer = self.peer(near)
        return peer is not None and peer.device == far.device and far.port in (None, peer.port)


def _is_short_for(one: str, other: str) -> bool:
    """Et1/1 for Ethernet1/1, or the other way round."""
    first, second = (_SHORTENED.fullmatch(name.casefold()) for name in (one, other))
    if not (first and second and first[2] == second[2]):
        return False
    return first[1].startswith(second[1]) or second[1].startswith(first[1])


class _Speller:
    """Turns LLDP's names into the intent's."""

    def __init__(self, plan: Plan, views: Mapping[str, View]) -> None:
        self._plan, self._views = plan, views
        self._names = Names((name, name) for name in plan.devices)
        self._hostnames = Names((view.hostname, name) for name, view in views.items() if view.hostname)
        owners: dict[str, list[End]] = defaultdict(list)
        for name, view in views.items():
            for address, port in view.addresses.items():
                owners[address].append(End(name, port))
        # A bond lends one address to all of its members.
        self._addresses = {address: ends[0] for address, ends in owners.items() if len(ends) == 1}

    def port(self, name: str, label: str) -> str | None:
        device = self._plan.devices.get(name)
        label = label if device and label in device.ports else label.removesuffix(".0")
        if device and label in device.ports:
            return label
        if lldp.mac(label) or not _LIKE_A_PORT.fullmatch(label):
            return None
        if device is None or _MANAGEMENT.fullmatch(label):
            return label
        if device.hardware is None:
            return next((port for port in device.ports if _is_short_for(port, label)), label)
        with contextlib.suppress(ValueError):
            return platforms.of(device).port_name(device.hardware, label)
        return None

    def _readings(self, name: str, label: str) -> list[End]:
        """An alias can be spelt like another port's own name."""
        ports = self._views.get(name, View()).aliases.get(label.casefold()), self.port(name, label)
        return [End(name, port) for port in ports if port]

    def far(self, near: End, neighbour: lldp.Neighbour) -> End | None:
        name = self._names.find(neighbour.device) or self._hostnames.find(neighbour.device)
        owned = (self._addresses.get(lldp.mac(label) or "") for label in neighbour.labels)
        if end := next((each for each in owned if each and name in (None, each.device)), None):
            return end
        if name is None and (lldp.mac(neighbour.device) or _ANONYMOUS.fullmatch(neighbour.device)):
            return None
        name = name or neighbour.device
        readings = next(filter(None, (self._readings(name, label) for label in neighbour.labels)), [End(name, None)])
        return next((each for each in readings if self._plan.allows(near, each)), readings[0])


def _is_management(plan: Plan, end: End) -> bool:
    return plan.port(end) is None and _MANAGEMENT.fullmatch(end.port or "") is not None


def _told(plan: Plan, views: Mapping[str, View]) -> Iterator[tuple[End, End]]:
    speller = _Speller(plan, views)
    for name, view in views.items():
        heard: dict[End, list[End]] = defaultdict(list)
        for neighbour in view.neighbours:
            near = End(name, speller.port(name, neighbour.port))
            state = view.ports.get(near.port or "")
            is_stale = state is not None and state.up is False  # the link is down, and its entry has yet to run out
            if near.port and not is_stale and (far := speller.far(near, neighbour)):
                heard[near].append(far)
        for near, fars in heard.items():
            # Guests and a NIC's firmware may speak on the port beside its host.
            far = max(fars, key=lambda each: (each.device in plan.devices, bool(each.port), plan.allows(near, each)))
            if not (_is_management(plan, near) or _is_management(plan, far)):
                yield near, far


def sightings(plan: Plan, views: Mapping[str, View]) -> dict[End, End]:
    """Each port's far end, as it says itself or else as that end says."""
    seen = dict(_told(plan, views))
    towards: dict[tuple[str, str], list[End]] = defaultdict(list)
    for near, far in seen.items():
        towards[near.device, far.device].append(near)
    for near, far in list(seen.items()):
        if far.port and far.device in plan.devices and seen.get(far, near).device == near.device:
            seen[far] = seen[far] if far in seen and seen[far].port else near
    # Two devices that see each other on one port each have told where the cable goes, whatever they call the ports.
    for (name, other), ends in towards.items():
        vague, back = ([end for end in each if not seen[end].port] for each in (ends, towards.get((other, name), [])))
        if name != other and len(vague) == len(back) == 1:
            seen[vague[0]], seen[back[0]] = back[0], vague[0]
    return seen
