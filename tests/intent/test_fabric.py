import gc
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.names import Selector
from dlnet_cfg.fabric.topology import Attachment
from dlnet_cfg.intent import load
from tests.intent.looking import SWITCH, marked, port, settings


def test_links_pair_their_ends_in_order(work):
    fabric = work.fabric()
    uplinks = [port(fabric, f"leaf1:Ethernet{number}/1") for number in range(33, 37)]
    assert [str(each.peer) for each in uplinks] == [f"spine{s}:Ethernet{n}/1" for s in (1, 2) for n in (1, 2)]
    assert all(each.peer.peer is each and each.index == at for at, each in enumerate(fabric.ports))
    assert len(fabric.ports) == len(fabric.settings) == len(fabric.origins) == 32
    cable = uplinks[0].cable
    assert (cable.speed, cable.length, cable.network) == (400 * 10**9, 30, "compute")
    assert marked(cable.origin) == "a: leaf1:Ethernet[33-36]/1"
    assert gc.isenabled()


def test_a_lone_switch_needs_no_name_policy_or_host(work):
    text = "switches: {sw: {role: leaf, platform: eos}}\nlinks:\n  - a: sw:Et1"
    fabric = work.fabric(text, include="version: 1")
    assert (fabric.name, str(fabric.ports[0]), fabric.ports[0].peer) == ("pod", "sw:Ethernet1", None)
    assert fabric.settings[0][keys.MODE] == "pfc-ecn"
    assert keys.MTU not in fabric.settings[0]


def test_a_fabrics_name_may_be_in_any_script(work):
    assert work.fabric("name: Zu\u0308rich 机房 (2)").name == "Zürich 机房 (2)"


def test_rails_planes_bonds_and_bundles(work):
    fabric = work.fabric("""
    switches:
      leaf[1-2]: {bundles: {Po15: "Et[5-6]/1"}, vtep: Vxlan1, release: 4.30}
    hosts:
      a: {nic: connectx-8, rails: [["p0[0-1]"], [p10, p11]]}
      b: {nic: connectx-7, rails: "eth[0-1]", ports: {"stor[0-1]": {nic: bluefield-3, bond: bond0, vlan: 3051}}}
    links:
      - {a: "a:p[0-1][0-1]"}
      - {a: b:eth1}
      - {a: "b:stor[0-1]", b: "leaf1:Ethernet[5-6]/1", network: storage}
    """)
    planes = [(each.attachment.rail, each.attachment.plane) for each in fabric.devices["a"].ports.values()]
    assert planes == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert port(fabric, "b:eth1").attachment == Attachment(rail=1)
    storage = port(fabric, "b:stor1")
    assert (storage.attachment, storage.hardware.model) == (Attachment(bundle="bond0", vlan=3051), "bluefield-3")
    assert storage.peer.attachment.bundle == "Port-Channel15"
    assert (storage.peer.device.vtep, storage.peer.hardware.release) == ("Vxlan1", "4.30")


def test_a_switch_corrects_its_model(work):
    fabric = work.fabric("switches:\n  leaf[1-2]: {limits: {cell: 208B, max_mtu: 8000}, queue_keyword: tx-queue}")
    hardware = fabric.devices["leaf1"].hardware
    assert (hardware.chip.cell, hardware.options) == (208, (("queue_keyword", "tx-queue"),))
    assert "cell" not in hardware.chip.unconfirmed
    (finding,) = fabric.limitations
    assert (finding.devices, marked(finding.origin)) == (("leaf1", "leaf2"), "9000")


def test_an_unmanaged_device_is_unknown_and_keeps_the_facts(work):
    fabric = work.fabric(
        "switches: {edge: {role: spine, managed: false}}\nlinks: [{a: leaf1:Et40/1, b: edge:xe-0/0/1:2}]"
    )
    held = settings(fabric, "edge:xe-0/0/1:2")
    assert {keys.MTU, keys.PFC[3], keys.DSCP[26], keys.QUEUE[3].ecn, keys.WATCHDOG} <= held.unknown.keys()
    assert (held.owned(), held[keys.MODE], fabric.limitations) == ({}, "pfc-ecn", ())


def changed(fabric):
    return {str(each) for each in fabric.ports if fabric.settings[each.index][keys.MTU] != 9000}


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("devices: gpu2", "gpu2:*"),
        ('devices: ["*1", "gpu[3-9]"]', "*1:* gpu[3-4]:*"),
        ("devices: leaf1, ports: Et1/1", "leaf1:Ethernet1/1"),
        ('ports: ["leaf*:Et[1-2]/1", eth1]', "leaf*:Ethernet[1-2]/1 *:eth1"),
        ('devices: leaf1, ports: "*:Ethernet33/*"', "leaf1:Ethernet33/1"),
        ("role: [spine, superspine], speed: 400GbE, network: compute", "spine*"),
        ("platform: eos, ports: Ethernet4/1", "*:Ethernet4/1"),
        ("nic: connectx-7, platform: mlx5", "gpu*"),
    ],
)
def test_what_a_match_reaches(work, match, expected):
    fabric = work.fabric(f"overrides: [{{match: {{{match}}}, policy: {{mtu: 4200}}}}]")
    assert changed(fabric) == set(filter(Selector(expected.split()).matches, map(str, fabric.ports))) != set()


def test_equal_devices_with_other_cables_are_told_apart(work):
    fabric = work.fabric("""
    links:
      - {a: leaf1:Et9/1, speed: 100G}
      - {a: leaf2:Et9/1, speed: 200G}
      - {a: spine1:Et9/1, network: storage}
      - {a: spine2:Et9/1}
    overrides:
      - {match: {speed: 200G}, policy: {mtu: 4200}}
      - {match: {network: storage}, policy: {mtu: 4200}}
    """)
    assert changed(fabric) == {"leaf2:Ethernet9/1", "spine1:Ethernet9/1"}


MATCHES = {
    "role: leaf": "leaf*",
    "devices: leaf1": "leaf1:*",
    'devices: "*2"': "*2:*",
    "ports: Et1/1": "*:Ethernet1/1",
    "ports: leaf1:Ethernet1/1": "leaf1:Ethernet1/1",
    "ports: eth0, role: host": "*:eth0",
}


@given(st.lists(st.sampled_from(list(MATCHES)), min_size=1, max_size=6))
def test_the_last_override_to_match_wins(work, matches):
    lines = [f"- {{match: {{{match}}}, policy: {{mtu: {4000 + at}}}}}" for at, match in enumerate(matches)]
    fabric = work.fabric("\n".join(["overrides:", *lines]))
    for each in fabric.ports:
        reached = [4000 + at for at, match in enumerate(matches) if Selector([MATCHES[match]]).matches(str(each))]
        assert fabric.settings[each.index][keys.MTU] == [9000, *reached][-1]


def test_a_limitation_is_one_finding_for_all_its_ports(work):
    fabric = work.fabric("policy: {mtu: 9216, watchdog: {detect: 204ms}}")
    refused, rounded = fabric.limitations
    assert (refused.rule, refused.severity, marked(refused.origin)) == ("unsupported-setting", Severity.ERROR, "9216")
    assert (rounded.rule, rounded.severity, marked(rounded.origin)) == ("setting-approximated", Severity.INFO, "204ms")
    assert (len(refused.devices), len(refused.ports)) == (4, 24)
    assert settings(fabric, SWITCH)[keys.WATCHDOG_DETECT] == 200 * 10**6


def test_ports_that_disagree_on_what_a_switch_has_once(work):
    fabric = work.fabric("overrides: [{match: {role: leaf, ports: Et1/1}, policy: {watchdog: {detect: 300ms}}}]")
    (finding,) = fabric.limitations
    assert (finding.devices, marked(finding.origin)) == (("leaf1", "leaf2"), "300ms")


@pytest.mark.parametrize(
    ("text", "at", "ports"),
    [
        ("policy: {buffers: {alpha: 1/4, pools: {lossless: 90%}}}", "90%", 24),
        ("policy: {load_balancing: per-packet}", "per-packet", 24),
        ("policy: {telemetry: {gnmi: true, client_ca: ours}}", "ours", 24),
        ("policy: {host: {interrupt_moderation: 5ms}}", "5ms", 8),
        ("hosts: {'gpu[1-4]': {ports: {eth1: {nic: pollara}}}}", "gpu[1-4]", 8),
    ],
)
def test_what_is_valid_and_cannot_be_configured(work, text, at, ports):
    (finding,) = (each for each in work.fabric(text).limitations if each.rule != "setting-approximated")
    assert (finding.rule, marked(finding.origin), len(finding.ports)) == ("unsupported-setting", at, ports)
    assert finding.fix


def test_leaving_those_alone_is_no_limitation(work):
    assert not work.fabric("policy: {buffers: {alpha: keep}, load_balancing: ecmp, host: keep}").limitations


def test_waivers_and_requirements(work):
    fabric = work.fabric("""
    requirements: {oversubscription_degraded: 3:1, incast: 64}
    waivers:
      - {rule: oversubscribed, devices: "leaf*", ports: [Et1/1, "leaf2:Et[2-3]/1"], reason: on order, until: 2027-03-01}
    """)
    (waiver,) = fabric.waivers
    assert (waiver.rule, waiver.until, waiver.origin.line) == ("oversubscribed", date(2027, 3, 1), 3)
    assert {str(each) for each in fabric.ports if waiver.covers(each)} == {
        SWITCH,
        *(f"leaf2:Ethernet{n}/1" for n in "123"),
    }
    needs = fabric.requirements
    assert (needs.oversubscription, needs.oversubscription_degraded, needs.incast) == (1, 3, 64)
    assert marked(needs.origins["incast"]) == "64"


def test_rollout(work):
    default = load("base.yaml").rollout
    assert (default.canary, default.waves, default.soak) == (1, ((10, True), (50, True), (100, True)), None)
    given = load(work.write("include: base.yaml\nrollout: {canary: 2, waves: [4, 100%], soak: 2m}")).rollout
    assert (given.canary, given.waves, given.soak) == (2, ((4, False), (100, True)), 120 * 10**9)
