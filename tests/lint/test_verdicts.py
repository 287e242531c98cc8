"""What one rule says in its rarer cases: a fault, an exemption, or that it lacks an input, which is never a pass."""

import random
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Role
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold, Trust
from dlnet_cfg.lint import lint
from dlnet_cfg.lint.trace import shortest_paths, trace
from tests.lint.intents import as_read, everywhere, holding, load, on, verdict
from tests.lint.synthetic import Builder

UPLINK, DOWNLINK, NIC = "leaf1:Ethernet33/1", "leaf1:Ethernet1/1", "gpu1:eth0"
SPARE = "leaf1:Ethernet9/1"
HOSTS = "gpu1 gpu2 gpu3 gpu4"
SWITCHES = "leaf1 leaf2 spine1 spine2"
UNREAD = object()
ROCE = keys.QUEUE[3]
GID = keys.job_env("NCCL_IB_GID_INDEX")
NO_PFC = {keys.PFC[3]: Duplex.OFF}

LOSSY = everywhere("mode: lossy, classes: {roce: {pfc: false}}")
PFC_ONLY = everywhere("mode: pfc-only, classes: {roce: {ecn: off}}, dcqcn: {enabled: false}")
VXLAN = everywhere("encapsulation: vxlan")
DEEP = "switches: {'leaf[1-2]': {limits: {buffer: 8GB}}}"
NO_LENGTH = f"links: [{{a: '{SPARE}', speed: 400G}}]"
NO_SPEED = f"links: [{{a: '{SPARE}', length: 3m}}]"
LOOSE_NIC = "hosts: {gpu5: {nic: connectx-7, rails: [eth0]}}\nlinks: [{a: 'gpu5:eth0', speed: 400G}]"
CONTROL = everywhere("classes: {routing: {role: control, dscp: 16, priority: 7, strict: true}}")
ONE_VLAN = "hosts: {'gpu[1-4]': {ports: {'eth[0-1]': {vlan: 100}}}}"
NO_ROCE = everywhere("mode: lossy, classes: {roce: null, cnp: null, other: {share: 100%}}, dcqcn: {enabled: false}")
BORDER_ON_BOTH_LEAVES = (
    "switches: {border1: {role: spine, managed: false}}\n"
    "links: [{a: 'leaf[1-2]:Ethernet40/1', b: 'border1:down[1-2]', speed: 100G}]"
)
RING = (
    "hosts: {'gpu[5-6]': {nic: connectx-7, rails: [eth0]}}\n"
    "links: [{a: 'spine[1-2]:Ethernet9/1', b: 'gpu[5-6]:eth0', speed: 400G, length: 3m}]\n"
)
ONE_LINK_SHORT = """
switches: {'leaf[3-4]': {role: leaf, platform: eos}}
hosts: {'gpu[5-6]': {nic: connectx-7, ports: {eth0: {}}}}
links:
  - {a: 'leaf[3-4]:Ethernet1/1', b: 'gpu[5-6]:eth0', speed: 400G}
  - {a: 'leaf3:Ethernet33/1', b: 'spine1:Ethernet5/1', speed: 400G}
  - {a: 'leaf4:Ethernet[33-34]/1', b: 'spine[1-2]:Ethernet6/1', speed: 400G}
"""


def converged(network, classes):
    return (
        "hosts: {'nas[1-2]': {nic: connectx-7, ports: {eth0: {}}}}\n"
        f"links: [{{a: 'leaf[1-2]:Ethernet9/1', b: 'nas[1-2]:eth0', speed: 400G, network: {network}}}]\n"
    ) + everywhere(f"classes: {{{classes}}}")


BACKUP = converged("backup", "roce: {share: 60%}, backup: {dscp: 10, priority: 1, share: 30%}")


@pytest.fixture(scope="module")
def devices(tmp_path_factory):
    """Devices that hold an intent, but for other values in some places."""
    loaded = cache(lambda fragment: as_read(load(tmp_path_factory.mktemp("intent"), fragment)))

    def make(fragment, places, values):
        fabric = loaded(fragment)
        unread = {key: "unreadable" for key, value in values.items() if value is UNREAD}
        for place in places.split():
            fabric = holding(fabric, place, {key: values[key] for key in values.keys() - unread.keys()}, unread)
        return fabric

    return make


# By rule: the verdict, the intent, where the devices depart from it, and how.
CASES = {
    "headroom-not-allocated": [
        ("warning", "", UPLINK, {keys.HEADROOM_SOURCE: "due"}),
        ("", LOSSY, UPLINK, {keys.HEADROOM_SOURCE: "unallocated", keys.PFC[3]: Duplex.ON}),
        ("", "", UPLINK, {keys.HEADROOM_SOURCE: "unallocated", **NO_PFC}),
        ("unchecked", "", UPLINK, {keys.HEADROOM_SOURCE: UNREAD}),
    ],
    "xon-not-below-xoff": [("", "", UPLINK, {keys.PAUSE_LEVELS: (2, 1), **NO_PFC})],
    "headroom-too-small": [
        ("", "", SWITCHES, {keys.HEADROOM: 10**6}),
        ("unchecked", NO_LENGTH, SWITCHES, {keys.HEADROOM: 10**6}),
        ("unchecked", NO_SPEED, SWITCHES, {keys.HEADROOM: 10**6}),
    ],
    "cable-length-understated": [
        ("unchecked", NO_LENGTH, SPARE, {keys.CABLE_LENGTH: 5}),
        ("", "", UPLINK, {keys.CABLE_LENGTH: 5, **NO_PFC}),
    ],
    "buffer-budget-exceeded": [("unchecked", "", "leaf1", {keys.HEADROOM: 10**9, keys.HEADROOM_POOL: UNREAD})],
    "egress-limit-drops-lossless": [
        ("error", "", UPLINK, {keys.EGRESS_ALPHA: ((3, Fraction(1)),), keys.BUFFER_ALPHA: Fraction(1)}),
        ("", DEEP, UPLINK, {keys.EGRESS_ALPHA: ((3, Fraction(1)),), keys.BUFFER_ALPHA: Fraction(1)}),
        ("", LOSSY, UPLINK, {keys.EGRESS_ALPHA: ((3, Fraction(1)),), keys.BUFFER_ALPHA: Fraction(1)}),
    ],
    "roce-dscp-not-lossless": [
        ("", "", NIC, {keys.job_env("NCCL_IB_FIFO_TC"): "192", keys.FORCED_TOS: False}),
        ("unchecked", "", UPLINK, {keys.RECLASSIFIED: True}),
        ("unchecked", "", UPLINK, {keys.RECLASSIFIED: UNREAD}),
    ],
    "lossy-shares-lossless-queue": [("warning", "", UPLINK, {keys.DSCP[0]: Lane(3, 0)})],
    "control-plane-in-lossless-queue": [
        ("warning", CONTROL, UPLINK, {keys.DSCP[16]: Lane(3, 3)}),
        ("unchecked", "", UPLINK, {keys.DSCP[56]: UNREAD}),
        ("warning", "", UPLINK, {keys.DSCP[56]: Lane(7, 7), keys.PFC[7]: Duplex.ON}),
        ("", "", DOWNLINK, {keys.DSCP[56]: Lane(3, 3)}),
    ],
    "priority-queue-group-mismatch": [
        ("unchecked", "", UPLINK, {keys.DSCP[9]: UNREAD}),
        ("", "", UPLINK, {keys.PCP[3]: Lane(3, 4)}),
        ("error", "", UPLINK, {keys.PCP[3]: Lane(3, 4), keys.TRUST: Trust.BOTH}),
        ("", "", UPLINK, {keys.DSCP[27]: Lane(3, 4), **NO_PFC}),
    ],
    "cnp-not-prioritised": [("warning", "", UPLINK, {keys.DSCP[48]: Lane(3, 6)})],
    "dcbx-overrides-static": [
        ("", NO_ROCE, NIC, {keys.DCBX_WILLING: True}),
        ("warning", "", UPLINK, {keys.DCBX_WILLING: True}),
    ],
    "pfc-macsec-disagreement": [
        ("unchecked", "", UPLINK, {keys.MACSEC: "encrypted-pause"}),
        ("", "", UPLINK, {keys.MACSEC: "encrypted-pause", **NO_PFC}),
    ],
    "cyclic-buffer-dependency": [
        ("warning", RING, "", {}),
        ("error", RING, SWITCHES, {keys.WATCHDOG_ACTION: "alert"}),
        ("warning", RING, SWITCHES, {keys.WATCHDOG: UNREAD}),
    ],
    "bounce-path-after-failure": [
        ("warning", ONE_LINK_SHORT, "", {}),
        ("unchecked", ONE_LINK_SHORT, "spine1", {keys.PFC[3]: UNREAD}),
    ],
    "ecn-ramp-malformed": [
        ("unchecked", "", UPLINK, {ROCE.ecn_max: Threshold(80, "percent")}),
        ("unchecked", "", UPLINK, {ROCE.ecn_min: Threshold(20, "percent")}),
        *(("unchecked", "", UPLINK, {key: UNREAD}) for key in (ROCE.ecn, ROCE.ecn_max, ROCE.ecn_probability)),
    ],
    "ecn-unreachable": [
        ("warning", "", UPLINK, {ROCE.ecn_min: Threshold(10_000, "microseconds")}),
        ("", "", UPLINK, {ROCE.ecn_min: Threshold(100, "microseconds")}),
        ("unchecked", NO_SPEED, SPARE, {ROCE.ecn_min: Threshold(20, "microseconds")}),
        ("", DEEP, UPLINK, {ROCE.ecn_min: Threshold(10**9, "bytes"), keys.LOSSLESS_POOL: 1}),
    ],
    "wrong-gid-or-roce-version": [
        ("", ONE_VLAN, NIC, {GID: "1"}),
        ("", NO_ROCE, NIC, {keys.ROCE_VERSION: 1}),
        ("unchecked", "", NIC, {keys.ROCE_VERSION: UNREAD}),
        ("unchecked", "", NIC, {keys.IP_VERSION: 6, keys.job_env("NCCL_IB_ADDR_FAMILY"): UNREAD}),
        ("error", "", NIC, {GID: "three"}),
        ("error", "", NIC, {GID: "1"}),
        ("error", "", NIC, {GID: "2"}),
        ("unchecked", "", NIC, {GID: "3"}),
        ("warning", "", NIC, {GID: "4"}),
    ],
    "roce-not-ect": [
        ("warning", "", NIC, {keys.NCCL_TC: "0x68", keys.FORCED_TOS: False, keys.DCQCN[3]: Duplex.OFF}),
        ("", "", NIC, {keys.NCCL_TC: "0x6a", keys.FORCED_TOS: False, keys.DCQCN[3]: Duplex.OFF}),
    ],
    "multi-nic-arp-flux": [("", "", HOSTS, {keys.SUBNETS: "per-rail"}), ("unchecked", "", "", {})],
    "path-mtu-too-small": [
        ("error", on("devices: spine1", "mtu: 1500"), NIC, {keys.MTU: 1500}),
        ("", "", f"{NIC} {DOWNLINK}", {keys.MTU: 1500}),
        ("", "", HOSTS, {keys.MTU: UNREAD}),
        ("unchecked", everywhere("mtu: 4159"), HOSTS, {keys.MTU: UNREAD}),
        ("", everywhere("mtu: 4160"), HOSTS, {keys.MTU: UNREAD}),
        ("unchecked", everywhere("mtu: 1500"), NIC, {keys.MTU: UNREAD}),
        ("error", on("devices: spine1", "mtu: 1500"), NIC, {keys.MTU: UNREAD}),
    ],
    "encapsulation-mtu-short": [
        ("warning", VXLAN, NIC, {keys.MTU: 1500}),
        ("unchecked", VXLAN, HOSTS, {keys.MTU: UNREAD}),
        ("warning unchecked", VXLAN, NIC, {keys.MTU: UNREAD}),
    ],
    "host-mtu-mismatch": [("unchecked", "", NIC, {keys.MTU: UNREAD})],
    "roce-mtu-downgraded": [("unchecked", "", NIC, {keys.MTU: UNREAD})],
    "scheduler-weights-invalid": [
        ("error", everywhere("classes: {roce: {share: keep}, other: {share: 100%}}"), "", {}),
        ("unchecked", everywhere("classes: {roce: {share: keep}, other: {share: 99%}}"), "", {}),
        ("unchecked", "", UPLINK, {keys.QUEUE[0].share: UNREAD}),
    ],
    "strict-queue-starves": [
        ("unchecked", "", UPLINK, {keys.QUEUE[0].strict: True, keys.SHAPED: UNREAD}),
        ("unchecked", "", UPLINK, {keys.QUEUE[0].strict: UNREAD}),
        ("warning", "", UPLINK, {ROCE.strict: True, keys.QUEUE[6].strict: False}),
        ("", PFC_ONLY, UPLINK, {ROCE.strict: True, keys.QUEUE[6].strict: False}),
    ],
    "networks-share-queue": [
        ("", BACKUP, "", {}),
        ("warning", BACKUP, UPLINK, {keys.QUEUE[1].share: 0}),
        ("", BACKUP, UPLINK, {keys.QUEUE[1].share: 0, keys.QUEUE[1].strict: True}),
        ("unchecked", BACKUP, UPLINK, {keys.QUEUE[1].share: UNREAD, ROCE.share: 90}),
    ],
    "flooding-in-lossless-class": [
        ("unchecked", "", DOWNLINK, {keys.ARP_TIMEOUT: 9}),
        ("", "", DOWNLINK, {keys.ARP_TIMEOUT: 9, keys.MAC_TIMEOUT: 1, **NO_PFC}),
        ("unchecked", "", DOWNLINK, {keys.BRIDGED: True, keys.ARP_TIMEOUT: 9}),
        ("", "", DOWNLINK, {keys.BRIDGED: True, keys.ARP_TIMEOUT: 9, keys.MAC_TIMEOUT: 0}),
        ("", "", UPLINK, {keys.BRIDGED: True, keys.ARP_TIMEOUT: 9, keys.MAC_TIMEOUT: 1}),
    ],
    "ecn-missing-on-hop": [
        ("", "", UPLINK, {ROCE.ecn: False, ROCE.wred: True}),
        ("", PFC_ONLY, "", {}),
    ],
    "ecn-lost-at-decap": [
        ("unchecked", VXLAN, "", {}),
    ],
    "app-traffic-class-unset": [
        ("", ONE_VLAN, NIC, {keys.NCCL_TC: "0", keys.FORCED_TOS: False, keys.TRUST: Trust.PCP}),
        ("error", ONE_VLAN, NIC, {keys.NCCL_TC: "0", keys.FORCED_TOS: False}),
        ("unchecked", "", NIC, {keys.FORCED_TOS: UNREAD}),
        ("error", "", NIC, {keys.job_env("NCCL_IB_FIFO_TC"): "34", keys.FORCED_TOS: False}),
        ("", "", NIC, {keys.job_env("NCCL_IB_FIFO_TC"): "192", keys.FORCED_TOS: False}),
    ],
    "trust-mode-mismatch": [
        ("error", "", UPLINK, {keys.TRUST: Trust.PCP}),
    ],
    "dcqcn-timer-below-cnp-gap": [
        ("unchecked", "", HOSTS, {keys.DCQCN_INCREASE_TIMER: 1}),
    ],
    "lossy-pool-eats-headroom": [
        ("", "", UPLINK, {keys.LOSSLESS_POOL: 70, keys.LOSSY_POOL: 100, keys.INTENDED: True}),
    ],
    "headroom-pool-too-small": [
        ("", "", UPLINK, {keys.HEADROOM_POOL: 1, **NO_PFC}),
        ("", "", UPLINK, {keys.HEADROOM_POOL: False}),
    ],
    "dscp-rewritten-in-path": [
        ("error unchecked", "", f"{NIC} {DOWNLINK}", {keys.REWRITES_DSCP: ((3, 24),)}),
    ],
    "uneven-uplinks": [
        ("warning", BORDER_ON_BOTH_LEAVES, "", {}),
        ("unchecked", NO_LENGTH, "", {}),
    ],
    "oversubscribed": [
        ("info unchecked", NO_LENGTH, "", {}),
    ],
    "bisection-bandwidth": [
        ("unchecked", NO_LENGTH, "", {}),
    ],
    "rail-miswired": [
        ("unchecked", LOOSE_NIC, "", {}),
    ],
    "pfc-watchdog-missing": [
        ("unchecked", "", UPLINK, {**NO_PFC, keys.PFC[4]: UNREAD}),
    ],
    "watchdog-timers-wrong": [
        ("", "", UPLINK, {keys.WATCHDOG: False, keys.WATCHDOG_RESTORE: 10**12}),
        ("unchecked", "", UPLINK, {keys.WATCHDOG_POLL: 10**8, keys.WATCHDOG_DETECT: UNREAD}),
    ],
}


@pytest.mark.parametrize(
    ("rule", "case"),
    [pytest.param(rule, case, id=f"{rule}-{at}") for rule, cases in CASES.items() for at, case in enumerate(cases)],
)
def test_verdict(devices, rule, case):
    expected, *state = case
    assert verdict(devices(*state), rule) == expected


def blamed(fabric, rule):
    return [(each.severity, *each.ports) for each in lint(fabric).findings if each.rule == rule]


def test_a_watchdog_that_is_only_assumed_off_does_not_make_a_cycle_an_error(devices):
    fabric = devices(RING, "", {})
    for switch in SWITCHES.split():
        fabric = holding(fabric, switch, {keys.WATCHDOG: False}, assumed=[keys.WATCHDOG])
    assert verdict(fabric, "cyclic-buffer-dependency") == "warning"


@pytest.mark.parametrize("odd", [DOWNLINK, NIC])
def test_of_two_lossless_priorities_the_end_that_departs_is_blamed(devices, odd):
    both = devices("", f"{HOSTS} {SWITCHES}", {keys.PFC[4]: Duplex.ON})
    crossed = holding(both, odd, {keys.DSCP[26]: Lane(4, 4)})
    assert blamed(crossed, "dscp-map-mismatch") == [("error", odd)]
    assert blamed(crossed, "pfc-priority-mismatch") == []


def test_a_later_line_that_only_moves_a_queue_is_not_the_odd_end(tmp_path):
    moves = on("devices: spine1, ports: Ethernet1/1", "classes: {roce: {priority: 4}}")
    moves += on(f"ports: '{UPLINK}'", "classes: {roce: {queue: 2}}").removeprefix("overrides:\n")
    assert blamed(load(tmp_path, moves), "pfc-priority-mismatch") == [("error", "spine1:Ethernet1/1")]


def test_only_the_ports_with_the_largest_headroom_are_blamed_for_the_budget(devices):
    fabric = holding(devices("", SWITCHES, {keys.HEADROOM: 300_000}), UPLINK, {keys.HEADROOM: 10**9})
    assert blamed(fabric, "buffer-budget-exceeded") == [("warning", UPLINK)]


def test_a_switch_within_its_budget_is_not_blamed_with_one_of_like_ports(tmp_path):
    """Both spines' ports are alike, and spine1 has one more: 5 x 2.2MB is over 10MB, and 4 x 2.2MB is not."""
    fragment = (
        "switches: {'spine[1-2]': {limits: {buffer: 10MB}}}\n"
        "links: [{a: 'leaf1:Ethernet37/1', b: 'spine1:Ethernet5/1', speed: 400G, length: 30m}]\n"
    )
    fabric = load(tmp_path, fragment + on("role: spine", "buffers: {headroom: 2200KB}"))
    ports = [f"spine1:Ethernet{number}/1" for number in range(1, 6)]
    assert [sorted(found) for _, *found in blamed(fabric, "buffer-budget-exceeded")] == [ports]


@pytest.mark.parametrize(
    ("buffer", "alpha", "expected"),
    [("32MB", "1/8", ""), ("32MB", "1/32", "warning"), ("16MB", "1/8", "warning"), ("64MB", "1/7", "warning")],
)
def test_alpha_may_differ_only_to_make_up_for_another_buffer(tmp_path, buffer, alpha, expected):
    """A port of spine3 pauses at 3.2MB; one of spine4 at 3.6MB, 1MB, 1.8MB and 8MB."""
    spines = f"""
switches:
  spine3: {{role: spine, platform: eos, limits: {{buffer: 16MB}}}}
  spine4: {{role: spine, platform: eos, limits: {{buffer: {buffer}}}}}
links: [{{a: 'spine[3-4]:Ethernet1/1', speed: 400G}}]
"""
    alphas = everywhere("buffers: {alpha: 1/4}") + on("devices: spine4", f"buffers: {{alpha: {alpha}}}")
    assert verdict(load(tmp_path, spines + alphas), "alpha-differs-or-low") == expected


def test_a_waiver_for_one_switch_leaves_the_others_ports(tmp_path):
    waiver = "waivers: [{rule: pfc-watchdog-missing, devices: spine1, reason: on the bench}]"
    ((_, *ports),) = blamed(load(tmp_path, on("role: spine", "watchdog: off") + waiver), "pfc-watchdog-missing")
    assert ports == [f"spine2:Ethernet{number}/1" for number in range(1, 5)]


def test_a_waiver_elsewhere_does_not_cover_a_port_with_no_peer(tmp_path):
    waiver = "\nwaivers: [{rule: pfc-missing-on-hop, devices: spine1, reason: on the bench}]\n"
    fabric = load(tmp_path, NO_LENGTH + waiver + on(f"ports: '{SPARE}'", "classes: {roce: {pfc: false}}"))
    assert blamed(fabric, "pfc-missing-on-hop") == [("error", SPARE)]


def test_routing_that_is_up_and_down_does_not_excuse_links_within_a_tier(tmp_path):
    fabric = load(tmp_path, RING)
    ordered = replace(fabric.requirements, up_down_routing=True)
    assert verdict(replace(fabric, requirements=ordered), "cyclic-buffer-dependency") == ""
    ring = "switches: {'leaf[3-6]': {role: leaf, platform: eos}}\n" + (
        "hosts: {'gpu[5-8]': {nic: connectx-7, rails: [eth0]}}\nlinks:\n"
        "  - {a: 'leaf[3-6]:Ethernet1/1', b: 'gpu[5-8]:eth0', speed: 400G}\n"
        "  - {a: 'leaf[3-6]:Ethernet2/1', b: 'leaf[4,5,6,3]:Ethernet3/1', speed: 400G}\n"
    )
    assert verdict(replace(load(tmp_path, ring), requirements=ordered), "cyclic-buffer-dependency") == "warning"


def test_with_no_host_nothing_says_whether_the_tag_can_be_trusted(tmp_path):
    switch = f"switches: {{leaf1: {{role: leaf, platform: eos}}}}\n{NO_LENGTH}\n"
    assert verdict(load(tmp_path, everywhere("trust: pcp"), switch), "trust-mode-mismatch") == "unchecked"


def test_a_border_that_one_switch_alone_reaches_is_no_uplink(tmp_path):
    border = "switches: {border1: {role: spine, managed: false}}\n"
    border += "links: [{a: 'leaf1:Ethernet40/1', b: 'border1:down1', speed: 100G}]"
    assert verdict(load(tmp_path, border), "uneven-uplinks") == ""
    slow = border.replace("}]", "}, {a: 'leaf1:Ethernet41/1', b: 'spine1:Ethernet9/1', speed: 100G}]")
    assert verdict(load(tmp_path, slow), "uneven-uplinks") == "warning"


def test_the_incast_is_judged_by_the_nics_own_parameters(tmp_path):
    """On the paper's parameters a ramp to 1% holds 49 flows at 400G, and on a gentler increase it holds more."""
    ramp = "requirements: {incast: 50}\npolicy:\n  classes: {roce: {ecn: {probability: 1%}}}\n"
    assert verdict(load(tmp_path, ramp), "pmax-too-low-for-incast") == "info"
    assert verdict(load(tmp_path, ramp + "  dcqcn: {additive_increase: 5Mbps}"), "pmax-too-low-for-incast") == ""


def test_a_waiver_that_covers_none_of_its_rules_findings_is_unused(tmp_path):
    waiver = "waivers: [{rule: pfc-watchdog-missing, devices: leaf1, reason: on the bench}]"
    assert blamed(load(tmp_path, on("role: spine", "watchdog: off") + waiver), "waiver-unused") == [("info",)]


def test_a_cycle_is_found_among_leaves_whose_hosts_are_not_listed(tmp_path):
    ring = "switches: {'leaf[1-4]': {role: leaf, platform: eos}}\n"
    ring += "links: [{a: 'leaf[1-4]:Ethernet2/1', b: 'leaf[2,3,4,1]:Ethernet3/1', speed: 400G}]\n"
    assert verdict(load(tmp_path, "", ring), "cyclic-buffer-dependency") == "warning"


@pytest.mark.slow
def test_cabling_too_irregular_to_sweep_is_not_checked():
    """A long tree of random shape, with a host on every switch."""
    build, chance, switches = Builder(), random.Random(1), []
    for number in range(240):
        switch = build.device(f"leaf{number}", Role.LEAF)
        build.link(switch, build.device(f"gpu{number}", Role.HOST))
        if switches:
            build.link(switch, chance.choice(switches[-4:]))
        switches.append(switch)
    assert verdict(build.fabric, "bounce-path-after-failure") == "unchecked"


@pytest.mark.parametrize("policy", [True, UNREAD])
def test_a_trace_shows_no_priority_where_a_policy_may_change_it(devices, policy):
    fabric = devices("", DOWNLINK, {keys.RECLASSIFIED: policy})
    source, target = (fabric.devices[name].ports["eth0"] for name in ("gpu1", "gpu2"))
    (leg,) = trace(fabric, shortest_paths(source, target), observed=True).data
    shown = [passage.treatment.priority.value for (branch,) in leg.hops for passage in branch.ports]
    assert shown == [3, None, 3, 3]


def test_no_path_joins_two_networks(devices):
    fabric = devices(BACKUP, "", {})
    assert shortest_paths(*(fabric.devices[name].ports["eth0"] for name in ("gpu1", "nas1"))) is None
