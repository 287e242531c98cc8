"""The traffic model: counters that advance with time and follow the configuration.

Nothing ticks. Each port keeps its totals and its present rates, and is settled up to now when it is read or when
something that its rates depend on is about to change. Jobs talk all to all, so every link of an island (ports joined
by links and switches; hosts do not forward) carries every kind of packet that the island's NICs send.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from dlnet_cfg.lab.blueprint import Blueprint, End
from dlnet_cfg.lab.forwarding import Counters, Forwarding, Job, Optic
from dlnet_cfg.lab.rates import Rates, Side, is_lossless, port_rates

BOUNCE_SECONDS = 0.3


@dataclass(eq=False)
class _Port:
    settled_at: float
    speed: int | None = None
    optic: Optic = field(default_factory=Optic)
    peer: _Port | None = None
    side: Side | None = None  # None until its device has started
    job: Job | None = None
    down_until: float = 0.0
    rates: Rates = field(default_factory=dict)
    totals: Rates = field(default_factory=lambda: defaultdict(float))

    @property
    def enabled(self) -> bool:
        ends = (self, self.peer or self)
        return all(end.side is not None and end.side.forwarding.enabled for end in ends)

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

    def lossy_jobs(self) -> set[Job]:
        return {job for job in self.jobs if self.holes[job]}


class Network:
    def __init__(self, blueprint: Blueprint, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._ports = {(d.name, p.name): _Port(clock(), p.speed) for d in blueprint.devices for p in d.ports}
        self._peers = {near: far for a, b in blueprint.links for near, far in ((a, b), (b, a))}
        self._numbers = {end: number for number, link in enumerate(blueprint.links) for end in link}
        for near, far in self._peers.items():
            self._ports[near].peer = self._ports[far]
        self._hosts: set[str] = set()
        self._islands: dict[_Port, _Island] | None = None  # None when the jobs have changed since they were drawn
        self._stale_since = clock()

    def peer(self, end: End) -> End | None:
        return self._peers.get(end)

    def link_number(self, end: End) -> int | None:
        """The same at both ends, so that they can agree on a subnet."""
        return self._numbers.get(end)

    def is_up(self, end: End) -> bool:
        port = self._ports[end]
        return port.enabled and self._clock() >= port.down_until

    def speed(self, end: End) -> int | None:
        return self._ports[end].speed

    def optic(self, end: End) -> Optic:
        return self._ports[end].optic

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
        for each in (port, port.peer or port):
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

    def _settled(self, end: End) -> _Port:
        self._draw_islands()
        port = self._ports[end]
        port.settle(self._clock())
        return port

    def _count_link_down(self, port: _Port) -> None:
        for each in {port, port.peer or port}:
            each.totals["link_downs", None] += 1

    def _draw_islands(self) -> dict[_Port, _Island]:
        if self._islands is None:
            self._islands = {}
            for ports in self._connected_ports():
                island = _Island(ports, frozenset(port.job for port in ports if port.job and port.peer))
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
            if lossy != before:
                touched.update(port for port in island.ports if port.job)
            for port in touched:
                port.settle(now)
                link = _live_link(port)
                port.rates = port_rates(*link, island.jobs, port.job, port.job in lossy) if link else {}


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
