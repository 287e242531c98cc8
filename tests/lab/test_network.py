from dataclasses import replace

import pytest

from dlnet_cfg.lab import Blueprint, DeviceSpec, LabError, PortSpec
from dlnet_cfg.lab.faults import PortFault
from dlnet_cfg.lab.forwarding import Forwarding, Job, Lane
from dlnet_cfg.lab.network import BOUNCE_SECONDS, DARK_DBM, Network
from dlnet_cfg.lab.rates import HOLE_DROPS, PACKETS, PAUSES

BY_CLASS = tuple(Lane(dscp // 8, dscp // 8) for dscp in range(64))
GOOD = Forwarding(9000, BY_CLASS, pfc=frozenset({3}), ecn=frozenset({3}))
ROCE = Job(dscp=26, roce_mtu=4096)
PORTS = {"a": ("r0", "r1"), "b": ("r0", "r1"), "leaf0": ("a", "b"), "leaf1": ("a", "b")}


class Rig:
    """Hosts a and b, with a rail on each of two leaves that no spine joins."""

    def __init__(self):
        self.now = 0.0
        specs = {name: tuple(PortSpec(port, 400 * 10**9) for port in ports) for name, ports in PORTS.items()}
        devices = tuple(DeviceSpec(name, "any", ports=ports) for name, ports in specs.items())
        links = tuple(((host, f"r{rail}"), (f"leaf{rail}", host)) for host in "ab" for rail in (0, 1))
        self.network = Network(Blueprint(devices, links), lambda: self.now)
        for name in PORTS:
            self.set(name)
        self.send(ROCE)

    def set(self, device, *, dropping=False, storming=False, **changes):
        ports = dict.fromkeys(PORTS[device], replace(GOOD, **changes))
        self.network.update(device, ports, dropping=dropping, storming=storming)

    def send(self, job, hosts="ab"):
        for host in hosts:
            self.network.set_jobs(host, dict.fromkeys(PORTS[host], job))
        self.network.refresh()

    def after(self, seconds, device, port):
        self.now += seconds
        return self.network.counters((device, port))


@pytest.fixture
def rig():
    return Rig()


def test_a_lossless_link_pauses_and_marks_but_never_drops(rig):
    counters = rig.after(0.2, "leaf0", "a")
    assert counters.tx_packets[3] == PACKETS * 0.2
    assert min(counters.pause_rx[3], counters.ecn_marks[3], rig.after(0, "a", "r0").cnps) > 0
    assert sum(counters.drops) == rig.after(0, "a", "r0").retransmits == 0


@pytest.mark.parametrize(
    ("hole", "queue"),
    [
        ({"pfc": frozenset()}, 3),
        ({"ip_mtu": 4155}, 3),
        ({"dscp": (Lane(0, 1),) * 64}, 1),
        ({"dscp": (Lane(4, 4),) * 64, "pfc": frozenset({3, 4})}, 4),
    ],
)
def test_a_hole_drops_where_the_packets_land_and_only_its_rail_retransmits(rig, hole, queue):
    rig.set("leaf0", **hole)
    assert rig.after(1, "leaf0", "a").drops == [HOLE_DROPS * (each == queue) for each in range(8)]
    assert rig.after(0, "b", "r0").retransmits > 0
    assert rig.after(0, "b", "r1").retransmits == 0


def test_a_nic_retransmits_for_a_hole_further_along(rig):
    rig.set("b", pfc=frozenset())
    counters = rig.after(1, "a", "r0")
    assert sum(counters.drops) == 0
    assert counters.sequence_errors > 0


def test_a_hole_that_nobody_watched_still_counts(rig):
    rig.now += 5
    rig.set("leaf0", pfc=frozenset())
    rig.now += 0.25
    rig.set("leaf0")
    assert rig.after(5, "leaf0", "a").drops[3] == HOLE_DROPS / 4


def test_jobs_of_two_kinds_share_the_links(rig):
    rig.send(Job(dscp=0), hosts="a")
    counters = rig.after(1, "leaf0", "b")
    assert counters.tx_packets[0] == counters.tx_packets[3] > 0
    assert counters.drops[0] > 0 == counters.drops[3]
    assert rig.after(0, "a", "r0").retransmits > 0 == rig.after(0, "b", "r0").retransmits


def test_a_tagged_frame_is_classified_by_its_tag_where_the_port_trusts_it(rig):
    rig.set("leaf0", dscp=(Lane(0, 0),) * 64, pcp=tuple(Lane(n, n) for n in range(8)))
    rig.send(replace(ROCE, pcp=3))
    assert sum(rig.after(1, "leaf0", "a").drops) == 0


def test_a_bounce_stops_both_ends_for_a_moment(rig):
    rig.network.bounce(("a", "r0"))
    assert not rig.network.is_up(("leaf0", "a"))
    counters = rig.after(1, "leaf0", "a")
    assert rig.network.is_up(("leaf0", "a"))
    assert (counters.link_downs, counters.tx_packets[3]) == (1, pytest.approx(PACKETS * (1 - BOUNCE_SECONDS)))


def test_a_shut_port_takes_its_peer_down(rig):
    rig.set("leaf0", enabled=False)
    counters = rig.after(1, "a", "r0")
    assert (rig.network.is_up(("a", "r0")), counters.link_downs, sum(counters.tx_packets)) == (False, 1, 0)


def test_a_dropping_device_loses_lossless_packets_and_its_jobs_too(rig):
    rig.send(Job(dscp=0))
    usual = rig.after(1, "a", "r0").retransmits
    rig.set("leaf0", dropping=True)
    counters = rig.after(1, "leaf0", "a")
    assert min(counters.drops[0], counters.drops[3]) > 10 * HOLE_DROPS
    assert rig.after(0, "a", "r0").retransmits > 10 * usual


def test_a_storm_reaches_the_neighbour(rig):
    usual = rig.after(1, "a", "r0").pause_rx[3]
    rig.set("leaf0", storming=True)
    assert rig.after(0.2, "leaf0", "a").storms[3] > 0
    assert rig.after(0, "a", "r0").pause_rx[3] > 100 * usual


def test_a_nic_without_congestion_control_receives_marks_and_answers_none(rig):
    rig.set("a", ecn=frozenset())
    counters = rig.after(1, "a", "r0")
    assert counters.ecn_marks[3] == rig.after(0, "leaf0", "a").ecn_marks[3] > 0 == counters.cnps


def test_a_marginal_optic_errs_at_its_own_end_and_its_rail_retransmits(rig):
    rig.network.add_fault(("leaf0", "a"), PortFault.MARGINAL_OPTIC)
    counters, optic = rig.after(1, "leaf0", "a"), rig.network.optic(("leaf0", "a"))
    assert min(counters.fcs_errors, counters.symbol_errors, counters.fec_uncorrectable) > 0
    assert optic.low_alarm < optic.rx < optic.low_warning < rig.network.optic(("a", "r0")).rx
    assert rig.after(0, "a", "r0").fcs_errors == 0
    assert rig.after(0, "b", "r0").retransmits > 0 == rig.after(0, "b", "r1").retransmits
    rig.network.clear_faults(("leaf0", "a"))
    assert rig.after(1, "leaf0", "a").fcs_errors == counters.fcs_errors


def test_a_stuck_nic_stops_its_port_and_the_storm_weakens_upstream(rig):
    rig.network.add_fault(("a", "r0"), PortFault.STUCK_NIC)
    first, second = rig.after(1, "leaf0", "a"), rig.after(0, "b", "r0")
    assert first.pause_rx[3] > second.pause_rx[3] > 100 * PAUSES
    assert first.pause_tx[3] == second.pause_tx[3] == rig.after(0, "b", "r1").pause_rx[3] == PAUSES
    assert first.tx_packets[3] == 0 < second.tx_packets[3] < PACKETS
    assert first.storms[3] > 0


def test_a_storm_ends_where_pfc_does(rig):
    rig.network.add_fault(("a", "r0"), PortFault.STUCK_NIC)
    rig.set("a", pfc=frozenset())
    assert rig.after(1, "b", "r0").pause_rx[3] == PAUSES


def test_a_pulled_cable_is_down_and_dark_at_both_ends(rig):
    rig.network.add_fault(("a", "r0"), PortFault.UNPLUGGED)
    far = ("leaf0", "a")
    assert (rig.network.is_up(far), rig.network.peer(far), rig.network.optic(far).rx) == (False, None, DARK_DBM)
    assert (rig.after(1, *far).link_downs, sum(rig.after(0, *far).tx_packets)) == (1, 0)
    rig.network.clear_faults(("a", "r0"))
    assert (rig.network.is_up(far), rig.network.peer(far)) == (True, ("a", "r0"))


def test_a_slow_link_is_slow_at_both_ends(rig):
    rig.network.add_fault(("a", "r0"), PortFault.SLOW_LINK)
    assert [rig.network.speed(end) for end in (("a", "r0"), ("leaf0", "a"), ("a", "r1"))] == [2e11, 2e11, 4e11]


def test_swapping_twice_puts_the_cables_back(rig):
    ends = (("leaf0", "a"), ("leaf1", "a"), ("a", "r0"), ("a", "r1"))
    rig.network.swap(*ends[:2])
    assert tuple(map(rig.network.peer, ends)) == (ends[3], ends[2], ends[1], ends[0])
    rig.now += 1
    rig.network.swap(*ends[:2])
    assert tuple(map(rig.network.peer, ends)) == (*ends[2:], *ends[:2])
    assert rig.after(1, "a", "r0").link_downs == 2


def test_what_cannot_happen_is_refused(rig):
    with pytest.raises(LabError, match="leaf0:a is no NIC"):
        rig.network.add_fault(("leaf0", "a"), PortFault.STUCK_NIC)
    with pytest.raises(LabError, match="hold the same cable"):
        rig.network.swap(("leaf0", "a"), ("a", "r0"))
