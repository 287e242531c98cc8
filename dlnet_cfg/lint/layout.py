"""The cabling of one network that carries RoCE, as the topology rules see it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from operator import attrgetter

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Related
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device, Port, Role
from dlnet_cfg.lint.hop import End

TIER = {Role.HOST: 0, Role.LEAF: 1, Role.SPINE: 2, Role.SUPERSPINE: 3}
_CROSS_NIC = keys.job_env("NCCL_CROSS_NIC")

Bundles = dict[Device, tuple[int, ...]]  # the speeds of the links to each neighbour; 0 where one is not given
Seat = tuple[int | None, int | None, Device]  # a NIC port's rail and plane, and the switch that it is cabled to

seat_of: Callable[[Port], Seat] = attrgetter("attachment.rail", "attachment.plane", "peer.device")
switch_of: Callable[[Port], Device] = attrgetter("peer.device")
rank_of: Callable[[Port], int] = attrgetter("cable.origin.rank")


def cabled(ports: Iterable[Port], label: str) -> Related:
    """The last written of these ports' cables."""
    return Related(max(ports, key=rank_of).cable.origin, label)


def connected(switches: Iterable[Device], neighbours: Callable[[Device], Iterable[Device]]) -> list[list[Device]]:
    """The groups of these switches that are joined without going through any other."""
    order = list(switches)
    left, groups = set(order), []
    for start in order:
        if start in left:
            left.remove(start)
            group = [start]
            for switch in group:
                if not left:
                    break
                near = list(filter(left.__contains__, neighbours(switch)))
                left.difference_update(near)
                group += near
            groups.append(group)
    return groups


class Layout:
    """A network's own links, and those of others that it crosses for want of its own."""

    def __init__(self, fabric: Fabric, name: str, ends: Sequence[End]) -> None:
        self.fabric, self.name, self.ends = fabric, name, ends
        self.up: dict[Device, Bundles] = defaultdict(dict)
        self.across: dict[Device, Bundles] = defaultdict(dict)  # within a tier
        self.down: dict[Device, Bundles] = defaultdict(dict)
        self.nics: dict[Device, list[Port]] = defaultdict(list)  # by switch, the NIC ports on it
        self.hosts: dict[Device, list[Port]] = defaultdict(list)  # the same ports, by host
        self.loose: set[Device] = set()  # has a port with no known peer
        for end in ends:
            self._add(end)
        found = {*self.up, *self.across, *self.down, *self.nics, *self.loose}
        switches = (device for device in fabric.devices.values() if device in found and not device.is_host)
        self.switches = sorted(switches, key=lambda switch: TIER[switch.role])
        self.is_rated = all(end.side.port.cable.speed for end in ends)

    def _add(self, end: End) -> None:
        side, far = end.side, end.side.far
        ports = map(self.fabric.ports.__getitem__, side.ports)
        if far is None:
            self.loose.update(port.device for port in ports)
        elif side.is_nic and not far.is_nic:
            for port in ports:
                self.nics[switch_of(port)].append(port)
                self.hosts[port.device].append(port)
        elif side.between_switches:
            rise, speed = TIER[far.port.device.role] - TIER[side.port.device.role], (side.port.cable.speed or 0,)
            bundles = self.up if rise else self.across
            for near, other in map(attrgetter("device", "peer.device"), ports if rise >= 0 else ()):
                if near is not other:
                    row = bundles[near]
                    row[other] = bundle = row.get(other, ()) + speed
                    if rise:
                        self.down[other][near] = bundle

    def bundles(self, switch: Device) -> Bundles:
        return self.down[switch] | self.across[switch] | self.up[switch]

    @cached_property
    def islands(self) -> list[list[Device]]:
        """The switches that can reach each other: a plane, a rail with no spines, or all of them. Lowest tier first."""
        order = {switch: at for at, switch in enumerate(self.switches)}
        return [sorted(island, key=order.__getitem__) for island in connected(self.switches, self.bundles)]

    @cached_property
    def seatings(self) -> dict[frozenset[Seat], list[Device]]:
        """The hosts that are cabled alike."""
        alike = defaultdict(list)
        for host, ports in self.hosts.items():
            alike[frozenset(map(seat_of, ports))].append(host)
        return alike

    @cached_property
    def self_contained(self) -> set[Device]:
        """The switches that hold the whole of each of their rails, so that rail-local traffic never leaves them."""
        seats = {seat for seating in self.seatings for seat in seating}
        spread = Counter((rail, plane) for rail, plane, _ in seats)
        shared = {switch for rail, plane, switch in seats if rail is None or spread[rail, plane] > 1}
        return {switch for _, _, switch in seats} - shared

    @property
    def is_rail_local(self) -> bool:
        """Whether jobs keep to their rail, by the intent's word or by NCCL's setting on every NIC."""
        settings = {end.side.get(_CROSS_NIC) for end in self.ends if end.side.is_nic}
        return self.fabric.requirements.rail_local or settings == {"0"}

    @cached_property
    def _borrowed(self) -> set[int]:
        return {index for end in self.ends if end.side.port.cable.network != self.name for index in end.side.ports}

    def ports_to(self, switch: Device, others: Collection[Device]) -> list[Port]:
        """A switch's ports towards these neighbours."""
        ports = [port for port in switch.ports.values() if port.peer and port.peer.device in others]
        return [port for port in ports if port.cable.network == self.name or port.index in self._borrowed]

    def a_port(self, switch: Device) -> Port:
        """Stands for the switch in a note, which would be slow and long with all of its ports."""
        ports = switch.ports.values()
        return next((port for port in ports if port.cable.network == self.name), next(iter(ports)))

    def called(self, message: str) -> str:
        """A message, with the network's name unless that goes without saying."""
        return message if self.name == "compute" else f"{message} (network {self.name})"


def layouts(fabric: Fabric, ends: Iterable[End]) -> list[Layout]:
    crossed: dict[str, list[End]] = defaultdict(list)
    carries_roce = set()
    for end in ends:
        for network in end.networks:
            crossed[network.name].append(end)
            # Where a network has hosts, they say what it carries.
            senders = network.nics or network.sides
            if network.name not in carries_roce and any(side.roce_classes for side in senders):
                carries_roce.add(network.name)
    return [Layout(fabric, name, ends) for name, ends in crossed.items() if name in carries_roce or name == "compute"]
