"""The traffic model: counters that advance with time and follow the configuration.

Nothing ticks. Each port keeps its totals and its present rates, and is settled up to now when it is read or when
something that its rates depend on is about to change. Jobs talk all to all, so every link of an island (ports joined
by links and switches; hosts do not forward) carries every kind of packet that the island's NICs send.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from dlnet_cfg.lab.blueprint import Blueprint, End
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.faults import PortFault
from dlnet_cfg.lab.forwarding import Counters, Forwarding, Job, Optic
from dlnet_cfg.lab.rates import Load, Rates, Side, Stall, is_lossless, port_rates

BOUNCE_SECONDS = 0.3
DIM_DBM = -8.4  # between the module's warning and its alarm
DARK_DBM = -40.0
_SPEEDS = tuple(gigabits * 10**9 for gigabits in (800, 400, 200, 100, 50, 25, 10, 1))
_WEAKENING = 0.5  # of a storm, at each switch that passes it on


@dataclass(eq=False)
class _Port:
    device: str
    settled_at: float
    speed: int | None = None
    faults: set[PortFault] = field(default_factory=set)
    peer: _Port | None = None
    side: Side | None = None  # None until its device has started
    job: Job | None = None
    down_until: float = 0.0
    rates: Rates = field(default_factory=dict)
    totals: Rates = field(default_factory=lambda: defaultdict(float))

    @property
    def ends(self) -> tuple[_Port, _Port]:
        return self, self.peer or self

    def link_has(self, fault: PortFault) -> bool:
        return any(fault in end.faults for end in self.ends)

    @property
    def enabled(self) -> bool:
        shut = any(end.side is None or not end.side.forwarding.enabled for end in self.ends)
        return not (shut or self.link_has(PortFault.UNPLUGGED))

    def settle(self, now: float) -> None:
        elapsed = now - max(self.settled_at, self.down_until)
        if elapsed > 0:
            for counter, rate in self.rates.items():
                self.totals[counter] += rate * elapsed
        self.settled_at = now


@dataclass(eq=False)
class _Island:
    ports: list[_Port]
    jobs: frozenset[Job] = frozenset()
    holes: dict[Job, set[_Port]] = field(default_factory=lambda: defaultdict(set))  # who loses each kind of packet

    faulty: list[_Port] = field(default_factory=list)

    def suffering(self, fault: PortFault) -> list[_Port]:
        return [port for port in self.faulty if fault in port.faults and _live_link(port)]

    def lossy_jobs(self) -> set[Job]:
        if self.suffering(PortFault.MARGINAL_OPTIC) or self.suffering(PortFault.STUCK_NIC):
            return set(self.jobs)
        return {job for job in self.jobs if self.holes[job]}

    def pausing(self) -> dict[_Port, float]:
        """The ports that send a storm's pauses, each with the share of the time that it stops its peer for."""
        ports_of = defaultdict(list)
        for port in self.ports if self.faulty else ():
            ports_of[port.device].append(port)
        found: dict[_Port, float] = {}
        for nic in self.suffering(PortFault.STUCK_NIC):
            senders, strength, reached = [nic], 1.0, set[str]()
            while senders := [port for port in senders if _passes_pauses(port, self.jobs)]:
                found |= {port: max(strength, found.get(port, 0)) for port in senders}
                switches = {port.ends[1].device for port in senders if port.ends[1].job is None}
                reached |= switches
                onward = (port for name in switches for port in ports_of[name])
                senders = [port for port in onward if port.peer is not nic and port.ends[1].device not in reached]
                strength *= _WEAKENING
        return found


class Network:
    def __init__(self, blueprint: Blueprint, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._ports = {(d.name, p.name): _Port(d.name, clock(), p.speed) for d in blueprint.devices for p in d.ports}
        self._peers = {near: far for a, b in blueprint.links for near, far in ((a, b), (b, a))}
        self._numbers = {end: number for number, link in enumerate(blueprint.links) for end in link}
        for near, far in self._peers.items():
            self._ports[near].peer = self._ports[far]
        self._hosts: set[str] = set()
        self._islands: dict[_Port, _Island] | None = None  # None when the jobs have changed since they were drawn
        self._stale_since = clock()

    def peer(self, end: End) -> End | None:
        return None if self._ports[end].link_has(PortFault.UNPLUGGED) else self._peers.get(end)

    def link_number(self, end: End) -> int | None:
        """The same at both ends, so that they can agree on a subnet."""
        return self._numbers.get(end)

    def is_up(self, end: End) -> bool:
        port = self._ports[end]
        return port.enabled and self._clock() >= port.down_until

    def speed(self, end: End) -> int | None:
        port = self._ports[end]
        speed = min((each.speed for each in port.ends if each.speed), default=None)
        return _next_below(speed) if port.link_has(PortFault.SLOW_LINK) else speed

    def optic(self, end: End) -> Optic:
        port = self._ports[end]
        if port.link_has(PortFault.UNPLUGGED):
            return Optic(rx=DARK_DBM)
        return Optic(rx=DIM_DBM) if PortFault.MARGINAL_OPTIC in port.faults else Optic()

    def add_fault(self, end: End, fault: PortFault) -> None:
        port = self._ports[end]
        if fault is PortFault.STUCK_NIC and end[0] not in self._hosts:
            raise LabError(f"{':'.join(end)} is no NIC")
        if fault is PortFault.SLOW_LINK and _next_below(port.speed) is None:
            raise LabError(f"{':'.join(end)} has no speed to fall from; give its link a `speed` above 1G")
        self._set_faults(port, port.faults | {fault})

    def clear_faults(self, end: End) -> None:
        if self._ports[end].faults:
            self._set_faults(self._ports[end], set())

    def swap(self, one: End, other: End) -> None:
        """Each port takes the cable that was in the other."""
        if other in (one, self._peers.get(one)):
            raise LabError(f"{':'.join(one)} and {':'.join(other)} hold the same cable")
        self.bounce(one)
        self.bounce(other)
        with self._rewiring():
            for near, far in ((one, self._peers.pop(other, None)), (other, self._peers.pop(one, None))):
                self._ports[near].peer = self._ports[far] if far else None
                if far:
                    self._peers[near], self._peers[far] = far, near
                    self._ports[far].peer = self._ports[near]

    def update(self, device: str, ports: Mapping[str, Forwarding], *, dropping: bool, storming: bool) -> None:
        """From now on the device's ports forward like this."""
        sides = {self._ports[device, name]: Side(state, dropping, storming) for name, state in ports.items()}
        changed = {port: side for port, side in sides.items() if port.side != side}
        if any(port.side is not None for port in changed):
            self._draw_islands()
        for port, side in changed.items():
            was_enabled = port.enabled
            port.side = side
            if was_enabled and not port.enabled:
                self._count_link_down(port)
        if self._islands is not None:
            self._rerate(end for port in changed for end in (port, port.peer) if end is not None)

    def set_jobs(self, host: str, jobs: Mapping[str, Job]) -> None:
        """From now on the host's ports send this. Hosts restart together, so call `refresh` after the last."""
        if not jobs:
            return
        self._hosts.add(host)
        for name, job in jobs.items():
            self._ports[host, name].job = job
        self._islands = None
        self._stale_since = self._clock()

    def refresh(self) -> None:
        self._draw_islands()

    def bounce(self, end: End) -> None:
        self._draw_islands()
        port, now = self._ports[end], self._clock()
        if self.is_up(end):
            self._count_link_down(port)
        for each in port.ends:
            each.settle(now)
            each.down_until = now + BOUNCE_SECONDS

    def clear_counters(self, end: End) -> None:
        self._settled(end).totals.clear()

    def counters(self, end: End) -> Counters:
        counters = Counters()
        for (name, index), total in self._settled(end).totals.items():
            if index is None:
                setattr(counters, name, int(total))
            else:
                getattr(counters, name)[index] = int(total)
        return counters

    def _set_faults(self, port: _Port, faults: set[PortFault]) -> None:
        with self._rewiring():
            was_enabled = port.enabled
            port.faults = faults
            if was_enabled and not port.enabled:
                self._count_link_down(port)

    @contextmanager
    def _rewiring(self) -> Iterator[None]:
        """Traffic has run over the old cables until now, and runs over the new ones from now."""
        self._draw_islands()
        yield
        self._islands, self._stale_since = None, self._clock()
        self._draw_islands()

    def _settled(self, end: End) -> _Port:
        self._draw_islands()
        port = self._ports[end]
        port.settle(self._clock())
        return port

    def _count_link_down(self, port: _Port) -> None:
        for each in set(port.ends):
            each.totals["link_downs", None] += 1

    def _draw_islands(self) -> dict[_Port, _Island]:
        if self._islands is None:
            self._islands = {}
            for ports in self._connected_ports():
                jobs = frozenset(port.job for port in ports if port.job and port.peer)
                island = _Island(ports, jobs, faulty=[port for port in ports if port.faults])
                self._islands.update(dict.fromkeys(ports, island))
            self._rerate(self._ports.values(), self._stale_since)
        return self._islands

    def _connected_ports(self) -> Iterable[list[_Port]]:
        switches: dict[str, list[End]] = defaultdict(list)
        for end in self._ports:
            if end[0] not in self._hosts:
                switches[end[0]].append(end)
        unseen = dict(self._ports)
        while unseen:
            found, frontier = [], [next(iter(unseen))]
            while frontier:
                end = frontier.pop()
                if end in unseen:
                    found.append(unseen.pop(end))
                    frontier += [self._peers.get(end, end), *switches.pop(end[0], ())]
            yield found

    def _rerate(self, ports: Iterable[_Port], since: float | None = None) -> None:
        """Settle these ports at their old rates and give them new ones; the island's NICs too, if it changes them."""
        now = self._clock() if since is None else since
        islands = self._draw_islands()
        by_island: dict[_Island, set[_Port]] = defaultdict(set)
        for port in ports:
            by_island[islands[port]].add(port)
        for island, touched in by_island.items():
            before = island.lossy_jobs()
            for port in touched:
                _find_holes(port, island)
            lossy = island.lossy_jobs()
            if island.faulty:  # any change may open or close a storm's way
                touched.update(island.ports)
            elif lossy != before:
                touched.update(port for port in island.ports if port.job)
            pausing = island.pausing()
            for port in touched:
                port.settle(now)
                stall = Stall(*(pausing.get(end, 0.0) for end in port.ends))
                load = Load(island.jobs, port.job, port.job in lossy, stall, PortFault.MARGINAL_OPTIC in port.faults)
                port.rates = port_rates(*link, load) if (link := _live_link(port)) else {}


def _next_below(speed: int | None) -> int | None:
    return next((slower for slower in _SPEEDS if slower < (speed or 0)), None)


def _passes_pauses(port: _Port, jobs: Iterable[Job]) -> bool:
    link = _live_link(port)
    return link is not None and any(is_lossless(link[0].forwarding, link[1].forwarding, job) for job in jobs)


def _live_link(port: _Port) -> tuple[Side, Side] | None:
    if port.side and port.peer and port.peer.side and port.enabled:
        return port.side, port.peer.side
    return None


def _find_holes(port: _Port, island: _Island) -> None:
    link = _live_link(port)
    for job in island.jobs:
        if link and not is_lossless(link[0].forwarding, link[1].forwarding, job):
            island.holes[job].add(port)
        else:
            island.holes[job].discard(port)
