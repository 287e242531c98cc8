"""What the intent's NICs and uplinks allow a run. Rates are bytes a second of payload."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.fabric.topology import Device, Port, Role
from dlnet_cfg.lint.layout import connected
from dlnet_cfg.physics import collectives, mtu
from dlnet_cfg.verify.benchmark.runs import Run

Nic = Sequence[Port]  # one port, or one for each plane


class Bound(NamedTuple):
    rate: float
    ceiling: float  # above it, the traffic cannot have gone over these NICs
    working: str


class NoBoundError(Exception):
    """The message says what the output or the intent lacks."""


def nics(host: Device) -> list[Nic]:
    rails: dict[object, list[Port]] = {}
    for port in host.ports.values():
        if port.carries_jobs:
            rail = port.attachment.rail
            rails.setdefault((port.attachment.bundle or port) if rail is None else rail, []).append(port)
    return list(rails.values())


def _is_compute_rail(port: Port) -> bool:
    return port.attachment.rail is not None and port.cable.network == "compute"


def _neighbours(switch: Device) -> Iterator[Device]:
    return (port.peer.device for port in switch.ports.values() if port.peer)


class Bounds:
    def __init__(self, fabric: Fabric) -> None:
        self._fabric = fabric
        self._hosts = [device for device in fabric.devices.values() if device.is_host and device.ports]
        self._names = Names((host.name, host.name) for host in self._hosts)

    def hosts(self, run: Run) -> list[Device]:
        """The intent's hosts that its ranks name, or else its lines' label and its file's name."""
        named = run.hosts or (run.speaker, *self._names.within(Path(run.origin.file).name))
        found = map(self._names.find, named)
        return [self._fabric.devices[name] for name in dict.fromkeys(found) if name]

    @cached_property
    def _kinds(self) -> list[Device]:
        """One host of each shape. Storage and login hosts would set a bound that any run of the GPUs' passes."""
        railed = [host for host in self._hosts if any(map(_is_compute_rail, host.ports.values()))] or self._hosts
        shapes = {tuple((port.cable.speed, port.attachment.rail) for port in h.ports.values()): h for h in railed}
        return list(shapes.values())

    def like(self, run: Run) -> list[Device]:
        """Its hosts; or, where they are not known, the hosts that it may have run on."""
        known = self.hosts(run)
        return known if known and len(known) >= len(run.hosts) else self._kinds

    def roce_mtu(self, port: Port) -> int | None:
        size = self._fabric.settings[port.index].get(keys.MTU)
        return None if size is None else mtu.roce_mtu(size)

    def _rate(self, ports: Sequence[Port], payload: int | None = None) -> float:
        if not all(port.cable.speed for port in ports):
            raise NoBoundError("the intent gives its hosts' links no speed")
        sizes = (payload or self.roce_mtu(port) or mtu.LARGEST_ROCE_MTU for port in ports)
        return sum((port.cable.speed or 0) / 8 * mtu.goodput(size) for port, size in zip(ports, sizes, strict=True))

    @cached_property
    def _groupings(self) -> list[Mapping[Device, tuple[Device, ...]]]:
        """What traffic has to leave by its uplinks: a switch, and a pod."""
        switches = [device for device in self._fabric.devices.values() if not device.is_host]
        pods = connected((each for each in switches if each.role is not Role.SUPERSPINE), _neighbours)
        return [{each: (each,) for each in switches}, {each: pod for pod in map(tuple, pods) for each in pod}]

    def _share(self, used: Sequence[Sequence[Port]], to_all: bool) -> float:
        """The least part of its rate that any of these hosts' ports gets through the uplinks above it."""
        shares = [1.0]
        for groups in self._groupings:
            offered: dict[Device, float] = {}
            for rail in zip(*used, strict=False):
                homes = [
                    groups[port.peer.device][0] if port.peer and port.peer.device in groups else None for port in rail
                ]
                together = Counter(homes)
                for at, (port, home) in enumerate(zip(rail, homes, strict=True)):
                    onward = homes[(at + 1) % len(homes)] is not home
                    leaving = (len(homes) - together[home]) / (len(homes) - 1) if to_all else onward
                    if home and leaving:
                        offered[home] = offered.get(home, 0) + leaving * (port.cable.speed or 0)
            for home, rate in offered.items():
                members = set(groups[home])
                ends = (port for switch in members for port in switch.ports.values())
                ups = [
                    p.cable.speed or 0
                    for p in ends
                    if not p.peer or not (p.peer.device.is_host or p.peer.device in members)
                ]
                shares += [sum(ups) / rate] if ups and all(ups) else []
        return min(shares)

    def _of_collective(self, run: Run, hosts: Sequence[Device]) -> Bound:
        if not run.ranks:
            raise NoBoundError("its output lists no ranks")
        if run.groups > 1:
            raise NoBoundError("its ranks ran in several groups")
        ranks, count = len(run.ranks), len(run.hosts)
        local = min(Counter(run.ranks).values())
        used = [[port for nic in nics(host)[:local] for port in nic] for host in hosts]
        slowest = min(used, key=self._rate)
        share = self._share(used, run.test == "alltoall") if len(self.hosts(run)) == count else 1
        rate, most = (
            collectives.bus_bandwidth(run.test, each, ranks, count)
            for each in (self._rate(slowest) * share, max(self._rate(list(host.ports.values())) for host in hosts))
        )
        if rate is None or most is None:
            raise NoBoundError(f"no bound is known for this {run.test}")
        uplinks = f", of which the uplinks pass {share:.0%}" if share < 1 else ""
        return Bound(rate, collectives.ceiling(most, ranks, count), f"{_line_rates(slowest)} a host{uplinks}")

    def _of_pairs(self, run: Run, hosts: Sequence[Device]) -> Bound:
        if run.is_latency:
            raise NoBoundError("it measures latency, and names neither its hosts nor their number")
        if "Multiple" in run.test and run.streams > 1:
            raise NoBoundError("its output does not say how its pairs share NICs")
        payload = int(run.settings.get("mtu", 0))
        port = min((port for host in hosts for nic in nics(host) for port in nic), key=lambda port: self._rate([port]))
        most = max(self._rate(list(host.ports.values())) for host in hosts)
        working = _line_rates([port]) + (" each way" if run.streams > 1 else "")
        return Bound(self._rate([port], payload) * run.streams, most * run.streams, working)

    def of(self, run: Run) -> Bound:
        """Raises NoBoundError."""
        if not (hosts := self.like(run)):
            raise NoBoundError("the intent has no hosts")
        return self._of_collective(run, hosts) if run.tool == "nccl-tests" else self._of_pairs(run, hosts)


def _line_rates(ports: Sequence[Port]) -> str:
    speeds = Counter((port.cable.speed or 0) / 10**9 for port in ports)
    return " + ".join(f"{count} x {speed:g}G" for speed, count in speeds.items())
