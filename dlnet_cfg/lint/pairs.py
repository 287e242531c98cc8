"""How many pairs of NIC ports a fault lies between."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import combinations, pairwise
from math import comb

from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.lint.graph import Graph

Hosts = Counter[tuple[int, ...]]  # how many hosts have their NICs on each list of switches
Links = Mapping[int, Collection[int]]  # between switches, both ways
# By switch, those to which a shortest path crosses a bad link. Where both switches of a pair are keys, both say so.
Spoilt = Mapping[int, int]

_MOST_NEARBY = 256


def _members(bits: int) -> Iterator[int]:
    while bits:
        bit = bits.bit_length() - 1
        yield bit
        bits ^= 1 << bit


def _pairs_among(counts: Iterable[int]) -> int:
    return sum(comb(count, 2) for count in counts)


class _Census:
    """The NICs of one network that are cabled to switches. A small fault is counted without visiting the rest."""

    def __init__(self, graph: Graph, nics: Mapping[Device, Mapping[Port, int]]) -> None:
        self._graph = graph
        self._sources = list({switch for switches in nics.values() for switch in switches.values()})
        bit = {switch: place for place, switch in enumerate(self._sources)}
        # From here on, a switch with NICs is known by its bit.
        self._nics = {host: {nic: bit[switch] for nic, switch in own.items()} for host, own in nics.items()}
        self._hosts: Hosts = Counter(tuple(own.values()) for own in self._nics.values())
        self._rings = graph.rings(self._sources)
        components = graph.components()
        self._component = [components[switch] for switch in self._sources]
        self._on_switch = Counter(switch for own in self._nics.values() for switch in own.values())
        self._in_component = Counter(map(self._component.__getitem__, self._on_switch.elements()))
        self._by_size: dict[int, int] = defaultdict(int)  # the switches with each number of NICs
        for switch, count in self._on_switch.items():
            self._by_size[count] |= 1 << switch
        self._hosts_on: dict[int, set[tuple[int, ...]]] = defaultdict(set)
        for switches in self._hosts:
            for switch in switches:
                self._hosts_on[switch].add(switches)
        self._answers: dict[Hashable, int] = {}

    def affected(self, bad_nics: Collection[Port], bad_links: Links) -> int:
        """The pairs with a bad NIC, and those of two sound NICs with a bad link between them."""
        change: Hosts = Counter()
        for host in {nic.device for nic in bad_nics if nic.device in self._nics}:
            change[tuple(self._nics[host].values())] -= 1
            change[tuple(switch for nic, switch in self._nics[host].items() if nic not in bad_nics)] += 1
        # Device configs give a finding for each port, and many of those ask the same question.
        question = frozenset(change.items()), frozenset((near, frozenset(far)) for near, far in bad_links.items())
        if question not in self._answers:
            lost: Counter[int] = Counter()
            for switches, count in change.items():
                for switch in switches:
                    lost[switch] -= count
            if (spoilt := self._spoilt_nearby(bad_links)) is None:
                spoilt = self._spoilt_anywhere(bad_links)
            self._answers[question] = self._with_lost(change, lost) + self._across(spoilt, change, lost)
        return self._answers[question]

    def _with_lost(self, change: Hosts, lost: Counter[int]) -> int:
        component = self._component.__getitem__
        gone = Counter(map(component, lost.elements()))
        before = _pairs_among(self._in_component[each] for each in gone)
        after = _pairs_among(self._in_component[each] - count for each, count in gone.items())
        on_one_host = (count * _pairs_among(Counter(map(component, host)).values()) for host, count in change.items())
        return before - after + sum(on_one_host)

    def _across(self, spoilt: Spoilt, change: Hosts, lost: Counter[int]) -> int:
        """The pairs of sound NICs, on different hosts, whose switches are spoilt for each other."""
        by_size = self._by_size.copy()
        for switch, count in lost.items():
            by_size[self._on_switch[switch]] ^= 1 << switch
            by_size[self._on_switch[switch] - count] |= 1 << switch

        def nics(switches: int) -> int:
            return sum(size * (switches & each).bit_count() for size, each in by_size.items())

        unlisted = ~sum(1 << switch for switch in spoilt)
        twice = sum((self._on_switch[a] - lost[a]) * (nics(row) + nics(row & unlisted)) for a, row in spoilt.items())
        on_one_host = sum(
            (self._hosts[host] + change[host]) * ((spoilt.get(a, 0) >> b | spoilt.get(b, 0) >> a) & 1)
            for host in set(change).union(*(self._hosts_on[switch] for switch in spoilt))
            for a, b in combinations(host, 2)
        )
        return twice // 2 - on_one_host

    def _spoilt_anywhere(self, links: Links) -> Spoilt:
        rows = self._graph.through(self._rings, links)
        return {bit: rows[switch] for bit, switch in enumerate(self._sources) if rows[switch]}

    def _spoilt_nearby(self, links: Links) -> Spoilt | None:
        """From the side of each link that has fewer switches. None where that would be slower than a search."""
        rings, rows, steps = self._rings, defaultdict[int, int](int), 2 * len(self._graph.switches)
        for ends in ((one, other) for one, others in links.items() for other in others if one < other):
            sides = [([inner[a] & outer[b] for inner, outer in pairwise(rings)], b) for a, b in (ends, ends[::-1])]
            nearer, far = min(sides, key=lambda side: sum(map(int.bit_count, side[0])))
            for distance, switches in enumerate(nearer, 1):
                for bit in _members(switches):
                    for from_far, from_source in zip(rings, rings[distance:], strict=False):
                        rows[bit] |= from_far[far] & from_source[self._sources[bit]]
                    if (steps := steps - 1) < 0 or len(rows) > _MOST_NEARBY:
                        return None
        listed = sum(1 << bit for bit in rows)
        for bit, row in list(rows.items()):
            for other in _members(row & listed):
                rows[other] |= 1 << bit
        return rows


class PairCounter:
    """Does nothing until it is first asked, since a clean fabric never asks."""

    def __init__(self, fabric: Fabric, graph: Graph) -> None:
        self._fabric, self._graph = fabric, graph

    @cached_property
    def _censuses(self) -> list[_Census]:
        nics: dict[str, dict[Device, dict[Port, int]]] = defaultdict(lambda: defaultdict(dict))
        number = self._graph.number
        for host in (device for device in self._fabric.devices.values() if device.is_host):
            for port in host.ports.values():
                if port.peer and port.peer.device in number:
                    nics[port.cable.network][host][port] = number[port.peer.device]
        return [_Census(self._graph, hosts) for hosts in nics.values()]

    def count(self, port_indices: Iterable[int]) -> int:
        number = self._graph.number
        nics: set[Port] = set()
        links: dict[int, set[int]] = defaultdict(set)
        back_to_back = set()
        for port in map(self._fabric.ports.__getitem__, port_indices):
            if (peer := port.peer) is None or peer.device is port.device:
                continue
            near, far = number.get(port.device), number.get(peer.device)
            if near is not None and far is not None:
                links[near].add(far)
                links[far].add(near)
            elif near is None and far is None:
                back_to_back.add(min(port.index, peer.index))
            else:
                nics.add(port if near is None else peer)
        return len(back_to_back) + sum(census.affected(nics, links) for census in self._censuses)


def affected_pairs(fabric: Fabric, port_indices: Iterable[int]) -> int:
    """Unordered pairs of NIC ports, of one network and different hosts, with a shortest path over these ports."""
    return PairCounter(fabric, Graph(fabric.devices.values())).count(port_indices)
