from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Role
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.lint import affected_pairs, lint
from dlnet_cfg.lint.graph import Graph
from tests.lint.synthetic import Builder, spoil, three_tiers

# Random cabling is seldom a good design.
OF_CABLING = {
    "bisection-bandwidth",
    "bounce-path-after-failure",
    "cross-rail-unreachable",
    "cyclic-buffer-dependency",
    "ecmp-low-entropy",
    "networks-share-queue",
    "oversubscribed",
    "uneven-uplinks",
}


@st.composite
def fabrics(draw):
    """Any graph: rings, islands, parallel links, loops, hosts back to back, ports with no peer."""
    build = Builder()
    switches = st.sampled_from([build.device(f"sw{n}", Role.LEAF) for n in range(draw(st.integers(1, 7)))])
    hosts = st.sampled_from([build.device(f"gpu{n}", Role.HOST) for n in range(draw(st.integers(2, 5)))])
    networks = st.sampled_from(["compute", "compute", "compute", "storage"])
    for ends, least, most in (((switches, switches), 2, 11), ((switches, hosts), 3, 9), ((hosts, hosts), 0, 2)):
        for link in draw(st.lists(st.tuples(*ends, networks), min_size=least, max_size=most)):
            build.link(*link)
    for device in draw(st.lists(switches | hosts, max_size=2)):
        build.port(device)
    return build.fabric


def shortest_paths(source, target):
    """Each as the ports that it leaves by."""
    paths = [[source]] if source.peer else []
    while paths:
        if arrived := [path for path in paths if path[-1].peer is target]:
            return arrived
        paths = [
            [*path, port]
            for path in paths
            if not (here := path[-1].peer.device).is_host and all(step.device is not here for step in path)
            for port in here.ports.values()
            if port.peer
        ]
    return []


def talking(fabric):
    nics = [port for port in fabric.ports if port.device.is_host]
    return [(a, b) for a, b in combinations(nics, 2) if a.device is not b.device and a.cable.network == b.cable.network]


def brute_force(fabric, bad):
    return sum(
        any(port.index in bad or port.peer.index in bad for path in shortest_paths(a, b) for port in path)
        for a, b in talking(fabric)
    )


@settings(max_examples=300)
@given(fabrics(), st.data())
def test_the_count_is_that_of_a_search_of_every_path(fabric, data):
    bad = data.draw(st.sets(st.sampled_from(range(len(fabric.ports))), min_size=1, max_size=4))
    assert affected_pairs(fabric, bad) == brute_force(fabric, bad)


@settings(max_examples=100)
@given(fabrics())
def test_the_links_between_switches_are_those_on_shortest_paths(fabric):
    graph = Graph(fabric.devices.values())
    nics = [port for port in fabric.ports if port.device.is_host and port.peer and not port.peer.device.is_host]
    crossed = {
        (graph.number[port.device], graph.number[port.peer.device])
        for a in nics
        for b in nics
        for path in shortest_paths(a, b)
        for port in path[1:-1]
    }
    assert graph.links_between({graph.number[nic.peer.device] for nic in nics}) == crossed


@settings(max_examples=100)
@given(fabrics(), st.data())
def test_a_port_without_pfc_is_found_wherever_it_is(fabric, data):
    port = data.draw(st.sampled_from(fabric.ports))
    assert {finding.rule for finding in lint(fabric).findings} <= OF_CABLING
    spoil(fabric, port, keys.PFC[3], Duplex.OFF)
    (finding,) = (finding for finding in lint(fabric).findings if finding.rule not in OF_CABLING)
    assert (finding.rule, finding.ports) == ("pfc-missing-on-hop", (str(port),))
    assert finding.affected_pairs == brute_force(fabric, {port.index})


def test_three_tiers():
    fabric = three_tiers(pods=4, half=2, rails=2)
    for name in ("leaf0-0", "spine1-1", "core0-0"):
        for port in fabric.devices[name].ports.values():
            assert affected_pairs(fabric, [port.index]) == brute_force(fabric, {port.index}) > 0


def test_a_fault_on_many_links_at_once():
    fabric = three_tiers(pods=4, half=2, rails=2)
    for step in (2, 3, 5):
        bad = set(range(0, len(fabric.ports), step))
        assert affected_pairs(fabric, bad) == brute_force(fabric, bad)
