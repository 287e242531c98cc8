"""Round trip, convergence, undo and ownership, against the lab's switch."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.lab import DeviceSpec
from dlnet_cfg.lab.cumulus import Switch
from dlnet_cfg.platforms.base import CannotChangeError, Disruption
from dlnet_cfg.platforms.cumulus import commands
from tests.platforms.cumulus.support import Leaf, parse

LAWS = settings(max_examples=20, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])

HAND_EDITS = [
    "nv set qos roce",
    "nv set qos roce mode lossy",
    "nv set qos mapping theirs trust both\nnv set interface swp1s0,swp64 qos mapping profile theirs",
    "nv set qos mapping default-global dscp 10,26 switch-priority 5",
    "nv set qos pfc theirs switch-priority 2,5\nnv set qos pfc theirs xoff-threshold 9000\n"
    "nv set interface swp1s1,swp64 qos pfc profile theirs",
    "nv set qos congestion-control default-global traffic-class 3,4 red enable",
    "nv set qos egress-scheduler default-global traffic-class 1,3 mode strict",
    "nv set qos egress-queue-mapping default-global switch-priority 3,4 traffic-class 1",
    "nv set qos link-pause theirs tx disable\nnv set qos pfc none rx disable\n"
    "nv set interface swp3 qos link-pause profile theirs\nnv set interface swp3 qos pfc profile none",
    "nv set qos pfc-watchdog polling-interval 150",
    "nv set interface swp1s0,bond1 link mtu 1500",
    "nv unset interface swp1s1",
    "nv set router adaptive-routing enable on\nnv set interface swp1s0,swp64 router adaptive-routing enable on",
    "nv set interface swp1s1,swp64 router adaptive-routing enable on",
    "nv set system gnmi-server listening-address 192.0.2.7",
]


@st.composite
def intents(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    roce = {
        "dscp": pick(26, [24, 26]),
        "priority": pick(3, 4),
        "pfc": pick(True, True, False),
        "share": pick("90%", "60%", "keep"),
        "ecn": pick("off", "keep", {"min": "100KB", "max": "9000 cells", "probability": "20%"}, {"min": "200KB"}),
    }
    policy = {
        "mtu": pick(9216, 4200, {"min": 9000}, "keep"),
        "trust": pick("dscp", "both", "pcp"),
        "unlisted": pick("default", "keep"),
        "classes": {"roce": roce, "cnp": {"queue": pick(6, 7)}},
        "watchdog": pick("on", "off", "keep", {"detect": "250ms"}, {"detect": "1s", "poll": "200ms"}),
        "buffers": pick("keep", {"alpha": "1/4"}, {"pools": {"lossless": "80%"}}, {"cable_length": "40m"}),
        "load_balancing": pick("keep", "ecmp", "per-packet"),
        "telemetry": pick("keep", {"gnmi": True, "port": 9400, "certificate": "2031", "client_ca": "collectors"}),
    }
    if policy["unlisted"] == "keep" and not roce["pfc"]:
        policy["watchdog"] = "keep"  # the port may end up with nothing to watch
    odd = {"match": {"ports": "swp1s0"}, "policy": {"classes": {"roce": {"ecn": {"min": "64KB"}}}}}
    bonded = {"match": {"ports": "swp[3-4]"}, "policy": {"load_balancing": "ecmp"}}
    return f"policy: {json.dumps(policy)}\noverrides: {json.dumps([bonded, *pick([], [odd])])}"


def lines(switch):
    return set(switch.configure("nv config show -o commands").splitlines())


def obeys_the_laws(leaf, switch):
    text, reading, said = switch.running_config(), leaf.read(switch), lines(switch)
    change = leaf.change(reading)
    switch.configure(change.inverse)
    assert switch.running_config() == text

    switch.configure(change.commands)
    after = leaf.read(switch)
    assert leaf.holds(after)
    assert after.settings == change.after.settings
    assert not leaf.change(after).commands
    for port, forwarding in switch.forwarding().items():
        held = after.settings[port]
        assert forwarding.ip_mtu == held[keys.MTU]
        assert forwarding.pfc == {n for n, key in enumerate(keys.PFC) if held[key] is Duplex.ON}
        assert held[keys.TRUST] == "pcp" or forwarding.dscp == tuple(held[key] for key in keys.DSCP)

    untouchable = (
        "system",
        "router bgp",
        "vrf",
        "bridge",
        "qos mapping theirs",
        "qos pfc theirs",
        "qos link-pause theirs",
    )
    assert {line for line in said if line.removeprefix("nv set ").startswith(untouchable)} <= lines(switch)
    for port in reading.tree.branch("interface").keys() & reading.settings.keys() - leaf.settings.keys():
        assert after.tree.branch("interface", port) == reading.tree.branch("interface", port)
        assert port in change.reaches or after.settings[port].owned() == reading.settings[port].owned()

    switch.configure(change.inverse)
    assert switch.running_config() == text


@LAWS
@given(intents())
def test_what_is_compiled_reads_back(tmp_path, text):
    leaf = Leaf(tmp_path, text)
    assert leaf.holds(parse(leaf.rendered()))


@LAWS
@given(st.lists(st.sampled_from(HAND_EDITS), max_size=3, unique=True), st.none() | intents(), intents())
def test_a_change_converges_and_is_undone(tmp_path, edits, earlier, text):
    leaf = Leaf(tmp_path, text)
    switch = leaf.switch()
    switch.configure(edits)
    if earlier:
        first = Leaf(tmp_path, earlier)
        switch.configure(first.change(first.read(switch)).commands)
    obeys_the_laws(leaf, switch)


def test_the_laws_hold_from_the_vendors_design(tmp_path, shared):
    leaf = Leaf(tmp_path)
    leaf.settings = dict.fromkeys(("swp6s0", "swp6s1", "swp28s0"), leaf.settings["swp3"])
    text = (shared / "corpus/cumulus/era-2-8-5-200-core-01.yaml").read_text()
    obeys_the_laws(leaf, Switch(DeviceSpec("leaf1", "cumulus", config=text)))


@pytest.fixture
def pushed(tmp_path):
    leaf = Leaf(tmp_path)
    switch = leaf.switch()
    switch.configure(leaf.change(leaf.read(switch)).commands)
    return leaf, switch


def test_tuning_is_one_hitless_command_and_an_mtu_flaps(tmp_path, pushed):
    reading = pushed[0].read(pushed[1])
    tuned = Leaf(tmp_path, "policy: {classes: {roce: {ecn: {min: 300KB}}}}").change(reading)
    assert tuned.commands == ("nv set qos congestion-control DLNET-ECN traffic-class 3 min-threshold 300000",)
    assert (tuned.disruption, tuned.reaches) == (Disruption.HITLESS, ())
    assert Leaf(tmp_path, "policy: {mtu: 4200}").change(reading).disruption is Disruption.LINK_FLAP


def test_the_first_lossless_pool_reaches_other_ports(tmp_path):
    leaf = Leaf(tmp_path)
    assert leaf.change(leaf.read(leaf.switch())).reaches == ("swp64",)


def test_a_lost_pool_is_drift_and_is_mended(pushed):
    leaf, switch = pushed
    switch.configure("nv unset qos traffic-pool")
    reading = leaf.read(switch)
    assert not leaf.holds(reading)
    assert [command.split()[3] for command in leaf.change(reading).commands] == ["traffic-pool"] * 2
    obeys_the_laws(leaf, switch)


def test_an_undo_can_steer_by_the_values_that_were_read(tmp_path, pushed):
    leaf, switch = pushed
    old, new = leaf.read(leaf.switch()), leaf.read(switch)
    goal = {
        port: Settings(
            {key: value for key, value in old.settings[port].owned().items() if new.settings[port].get(key) != value}
        )
        for port in leaf.settings
    }
    switch.configure(leaf.change(new, goal).commands)
    assert [each.owned() for each in leaf.read(switch).settings.values()] == [
        each.owned() for each in old.settings.values()
    ]


def test_an_inverse_spares_what_others_have_put_on_a_port_that_we_made():
    made = {"interface": {"swp9": {"type": "swp", "link": {"mtu": "9000"}}}}
    inverse = commands.between(made, {})
    assert commands.patches(inverse, made) == [{"interface": {"swp9": None}}]
    made["interface"]["swp9"]["ip"] = {"address": {"10.0.0.0/31": {}}}
    assert commands.patches(inverse, made) == [{"interface": {"swp9": {"link": {"mtu": None}}}}]


def test_an_access_list_that_reclassifies_is_not_removed(pushed):
    leaf, switch = pushed
    switch.configure("nv set acl mark rule 10 action set dscp 0\nnv set interface swp3 acl mark inbound")
    with pytest.raises(CannotChangeError, match=r"swp3 .* an access list on it"):
        leaf.change(leaf.read(switch))
