"""Round trip, convergence, undo and ownership, against the lab's switch."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.drift.differences import judge
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.lab import DeviceSpec, PortSpec
from dlnet_cfg.lab.eos import Switch
from dlnet_cfg.platforms.eos import PLATFORM
from tests.platforms.eos.strategies import hand_edits, wishes
from tests.platforms.eos.support import ONE, PORTS, THREE, TWO, Q, drift, plan, read, switch

BUNDLE = "Port-Channel7"
RELEASE = "4.35.4M"  # it has a certificate of its own
MAY_CHANGE = re.compile(
    r"mtu|l2 mtu|flowcontrol|service-p|qos trust|qos map (dscp|cos|traffic-class .* to \S*tx-queue)"
    r"|priority|\S*tx-queue|bandwidth percent|random-detect (ecn min|drop)|!$"
    r"|platform trident mmu (headroom-pool|queue profile \S+ apply)"
    r"|ip hardware fib load-balance distribution dynamic$|management api gnmi"
)


def factory(bundle=None):
    """Of no known model, so that it prints only the ports that matter."""
    ports = [PortSpec(ONE, bundle=bundle), PortSpec(TWO, bundle=bundle), PortSpec(THREE), PortSpec("Ethernet4/1")]
    return Switch(DeviceSpec("leaf1", "eos", release=RELEASE, ports=tuple(ports)))


def not_ours(text, interfaces):
    """Every line that a change to these interfaces has no business with."""
    kept, header = [], ""
    for line in re.sub(r"(   !\n)?   transport grpc DLNET\n(      .*\n)*(   !\n)?", "", text).splitlines():
        header = header if line.startswith(" ") else line
        ours = header.removeprefix("interface ") in interfaces or header == line
        if not (" profile DLNET" in header or (ours and MAY_CHANGE.match(line.strip().removeprefix("no ")))):
            kept.append((header, line))
    return kept


def assert_kept(wanted, before, after):
    """What a port owns outright stays unless the intent names it. Scheduling couples queues, so it goes as one."""
    alone = [keys.TRUST, keys.LINK_PAUSE, *keys.PFC, *(key for queue in Q for key in (queue.ecn, queue.wred))]
    alone += [queue.ecn_probability for queue in Q if queue.ecn_probability in before and after[queue.ecn]]
    alone += [
        keys.LOAD_BALANCING,
        keys.GNMI,
        keys.BUFFER_ALPHA,
        keys.HEADROOM,
        keys.HEADROOM_POOL,
        keys.EGRESS_ALPHA,
        keys.SHAPED,
    ]
    if not any(queue.strict in wanted for queue in Q):
        alone += [key for queue in Q for key in (queue.strict, queue.share)]
    assert {key: after.get(key) for key in alone if key not in wanted} == {
        key: before.get(key) for key in alone if key not in wanted
    }


def assert_laws(lab, device, wanted):
    start = lab.running_config()
    before = read(start, device)
    assert not any(judge(each, before.settings[port], 254).unknown for port, each in wanted.items())
    change = plan(before, device, wanted)
    lab.configure(change.inverse)
    assert lab.running_config() == start, "the inverse is safe when nothing was applied"

    lab.configure(change.commands)
    end = lab.running_config()
    after = read(end, device)
    for port, each in wanted.items():
        assert not drift(each, after.settings[port], device.hardware.chip.cell)
        assert_kept(each, before.settings[port], after.settings[port])
    assert not plan(after, device, wanted).commands
    assert not plan(change.after, device, wanted).commands
    assert after.settings == change.after.settings

    holders = {holder for port in wanted for holder in before.tree.holders(port)} | {"Vlan10"}
    assert not_ours(end, holders) == not_ours(start, holders)
    for port in before.settings.keys() - holders - set(change.reaches):
        if port.startswith("Ethernet") and before.tree.interfaces[port].in_use:
            assert after.settings[port].under("buffers.") == before.settings[port].under("buffers.")
        if before.tree.interfaces[port].configured:
            own = ("queues.", "pfc.", "ip_mtu", "trust")
            assert [after.settings[port].under(part) for part in own] == [
                before.settings[port].under(part) for part in own
            ]

    lab.configure(change.inverse)
    assert lab.running_config() == start
    lab.configure(change.commands)


@given(wishes(PORTS))
def test_what_is_rendered_reads_back_as_meant(wanted):
    (text,) = PLATFORM.render(switch(), wanted).values()
    lab = factory()
    lab.configure(text)
    for reading in (read(text), read(lab.running_config())):
        assert not any(drift(each, reading.settings[port]) for port, each in wanted.items())
    assert not plan(read(lab.running_config()), switch(), wanted).commands


@given(wishes(PORTS), wishes(PORTS[:2]))
def test_from_the_factory_and_then_from_our_own_push(first, second):
    lab = factory()
    assert_laws(lab, switch(), first)
    assert_laws(lab, switch(), second)


@settings(max_examples=80)
@given(st.none() | wishes(PORTS), hand_edits([*PORTS, "Ethernet4/1"]), wishes(PORTS))
def test_from_hand_edits(compiled, edits, wanted):
    lab = factory()
    if compiled:
        lab.configure(PLATFORM.render(switch(), compiled)["leaf1.cfg"])
    lab.configure(edits)
    assert_laws(lab, switch(), wanted)


@given(wishes(PORTS), wishes(PORTS))
def test_what_a_switch_once_had_can_be_asked_for_again(first, second):
    """An undo that must spare someone else's edit plans its way back from an old reading."""
    lab, device = factory(), switch()
    readings = [read(lab.running_config(), device)]
    for wanted in (first, second):
        lab.configure(plan(readings[-1], device, wanted).commands)
        readings.append(read(lab.running_config(), device))
    for old in reversed(readings[:2]):
        goal = {port: Settings(old.settings[port].owned()) for port in PORTS}
        lab.configure(plan(read(lab.running_config(), device), device, goal).commands)
        now = read(lab.running_config(), device)
        assert {port: now.settings[port].owned() for port in PORTS} == {port: goal[port].owned() for port in PORTS}


@given(hand_edits(PORTS, [BUNDLE]), wishes([ONE, THREE]), st.booleans())
def test_with_a_port_channel(edits, wanted, both_members):
    lab = factory(BUNDLE)
    lab.configure(edits)
    assert_laws(lab, switch(), wanted | ({TWO: wanted[ONE]} if both_members else {}))


@pytest.mark.parametrize(
    ("file", "model", "ports"),
    [
        ("amd_7388_roce.cfg", "7388X5", ["Ethernet2/5/1", "Ethernet2/5/5"]),
        ("7260cx3_4.22_run_all.cfg", "7260CX3-64", ["Ethernet1/1"]),
        ("avd_qos.cfg", None, ["Ethernet1", "Ethernet6", "Ethernet7"]),
    ],
)
@settings(max_examples=10)
@given(data=st.data())
def test_from_real_configs(shared, file, model, ports, data):
    lab = Switch(DeviceSpec("leaf1", "eos", model, RELEASE, config=(shared / "corpus/eos" / file).read_text()))
    assert_laws(lab, switch(ports, model), data.draw(wishes(ports)))
