"""Round trip, convergence, undo and ownership, against the lab's switch."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.lab import DeviceSpec
from dlnet_cfg.lab.nxos import Switch, ports
from dlnet_cfg.platforms.nxos import PLATFORM
from tests.platforms.nxos import support
from tests.platforms.nxos.support import BUNDLE, ONE, PORTS, SPARE, THREE, TWO, Q, drift, factory, plan, read, send

MAY_CHANGE = re.compile(r"mtu|flowcontrol|service-policy|priority-flow-control|system qos|(feature )?grpc|mode ")
THEIRS = (
    "class-map type qos match-any RDMA;match dscp 24-26;class-map type qos match-all TAG;match cos 4;"
    "policy-map type qos THEIRS;class RDMA;set qos-group 4;police cir 10 gbps;class TAG;set qos-group 4;"
    "policy-map type queuing SLOW;class c-out-8q-q-default;bandwidth remaining percent 40;class c-out-8q-q4;"
    "bandwidth remaining percent 60;shape min 0 gbps max 10 gbps;"
    "random-detect minimum-threshold 1 mbytes maximum-threshold 2 mbytes drop-probability 5 weight 2 ecn;"
    "policy-map type network-qos NET;class c-8q-nq4;pause buffer-size 90000 pause-threshold 40000 "
    "resume-threshold 30000 pfc-cos 4;end"
)
SWITCH_EDITS = [
    "system qos;service-policy type queuing output SLOW",
    "system qos;service-policy type network-qos NET",
    "priority-flow-control watch-dog-interval on",
    "priority-flow-control watch-dog interval 300;priority-flow-control fixed-restore multiplier 7",
    "priority-flow-control override-interface mode off",
]
PORT_EDITS = [
    "service-policy type qos input THEIRS",
    "service-policy type queuing output SLOW",
    "priority-flow-control watch-dog-interval on disable-action interface-multiplier 3",
    "switchport",
    "mtu 9216",
]
PAUSES = ["priority-flow-control mode on send-tlv", "priority-flow-control mode off", "flowcontrol send on", "!"]


@st.composite
def hand_edits(draw, interfaces):
    edits = [THEIRS, *(f"{each};end" for each in draw(st.lists(st.sampled_from(SWITCH_EDITS), unique=True)))]
    for name in interfaces:
        edits += [f"interface {name}", draw(st.sampled_from(PAUSES))]
        edits += draw(st.lists(st.sampled_from(PORT_EDITS), unique=True))
    return ";".join(edits)


@st.composite
def wishes(draw, names):
    """Each part may be kept, and what is not switch-wide differs between ports."""
    lossless = draw(st.sampled_from([3, 4]))
    detect, restore = (draw(st.sampled_from(ms)) * MILLISECOND for ms in ([100, 250, 3000], [400, 1000]))
    timed = {keys.WATCHDOG: True, keys.WATCHDOG_DETECT: detect, keys.WATCHDOG_RESTORE: restore}

    def maps(dscps, rest):
        lanes = {keys.DSCP[dscp]: Lane(lossless, lossless) for dscp in dscps} | {keys.DSCP[48]: Lane(7, 7)}
        return {keys.TRUST: Trust.DSCP, **(dict.fromkeys(keys.DSCP, rest) if rest else {}), **lanes}

    tagged = {keys.PCP[lossless]: Lane(lossless, lossless)}
    parts = [
        [{keys.MTU: size} for size in (1500, 9000, 9216)],
        [
            *(maps([26], Lane(0, 0)), maps([24, 26], Lane(0, 0)), maps([26], Lane(1, 1)), maps([30], None)),
            {keys.TRUST: Trust.PCP, **tagged},
            {**maps([26], None), **tagged, keys.TRUST: Trust.BOTH},
        ],
        [
            {**support.pfc(lossless), keys.LINK_PAUSE: Duplex.OFF},
            *({**support.pfc(), keys.LINK_PAUSE: pause} for pause in (Duplex.OFF, Duplex.ON)),
        ],
        [
            {Q[0].share: 10, Q[3].share: 90, Q[7].strict: True},
            {Q[0].share: 50, Q[3].share: 50, Q[6].strict: True},
            {Q[3].share: 60, Q[6].share: 5, Q[7].share: 35},
        ],
        [support.ecn(256 << 10, 2 << 20), support.ecn(150_000, 3_000_000, 100), {Q[3].ecn: False, Q[4].ecn: False}],
        [timed, {**timed, keys.WATCHDOG_ACTION: "alert"}, {keys.WATCHDOG: True}, {keys.WATCHDOG: False}],
    ]

    server = draw(st.sampled_from([{}, {keys.GNMI: True, keys.GNMI_PORT: 57400, keys.GNMI_VRF: "default"}]))

    def wish():
        chosen = [draw(st.sampled_from([*part, {}])) for part in parts]
        fit = support.fit({key: value for part in (*chosen, server) for key, value in part.items()})
        assert all(each.rule == "setting-approximated" for each in fit.limitations)
        return fit.settings

    usual = wish()
    return {name: wish() if draw(st.integers(0, 3)) == 0 else usual for name in names}


def not_ours(text, interfaces):
    """Every line that a change to these interfaces has no business with."""
    kept, header = [], ""
    for line in text.splitlines():
        header = header if line.startswith(" ") else line
        ours = header.removeprefix("interface ") in interfaces or header in (line, "system qos", "hardware profile dlb")
        if " DLNET" not in header and not (ours and MAY_CHANGE.match(line.strip())):
            kept.append((header, line))
    return kept


def assert_laws(lab, device, wanted, part):
    start = lab.running_config()
    before, change = read(start, device), plan(lab, wanted, device)
    lab.configure(change.commands[: round(part * len(change.commands))])
    send(lab, change.inverse)
    assert lab.running_config() == start, "the inverse is safe after any part"

    lab.configure(change.commands)
    end = lab.running_config()
    after = read(end, device)
    assert after.settings == change.after.settings
    assert not plan(lab, wanted, device).commands
    for port, each in wanted.items():
        held, forwarding = after.settings[port], ports.forwarding(lab.running, port)
        assert not drift(each, held)
        assert forwarding.pfc == {priority for priority, key in enumerate(keys.PFC) if held[key] is Duplex.ON}
        assert [lane.queue for lane in forwarding.dscp] == [held[key].queue for key in keys.DSCP]
        kept = {keys.MTU, keys.TRUST, keys.LINK_PAUSE, keys.SHAPED, Q[3].ecn, Q[4].ecn} - each.values.keys()
        assert {key: held[key] for key in kept} == {key: before.settings[port][key] for key in kept}

    holders = {before.tree.holder(port) for port in wanted}
    holders |= {member for holder in holders for member in before.tree.members(holder)}
    assert not_ours(end, holders) == not_ours(start, holders)
    for port in before.settings.keys() - holders - set(change.reaches):
        if before.tree.in_use(port):
            assert ports.forwarding(lab.running, port) == ports.forwarding(started(start).running, port)

    lab.configure(change.inverse)
    assert lab.running_config() == start
    lab.configure(change.commands)


def started(text):
    return Switch(DeviceSpec("leaf1", "nxos", config=text))


PART = st.integers(0, 40).map(lambda step: step / 40)


@settings(max_examples=20)
@given(wishes(PORTS))
def test_what_is_rendered_reads_back_as_meant(wanted):
    (text,) = PLATFORM.render(support.switch(), wanted).values()
    lab = factory()
    lab.configure(text)
    for reading in (read(text), read(lab.running_config())):
        assert not any(drift(each, reading.settings[port]) for port, each in wanted.items())
    assert not plan(lab, wanted).commands


@settings(max_examples=25)
@given(wishes(PORTS), wishes(PORTS[:2]), PART)
def test_from_the_factory_and_then_from_our_own_push(first, second, part):
    lab = factory()
    assert_laws(lab, support.switch(), first, part)
    assert_laws(lab, support.switch(), second, part)


@settings(max_examples=35)
@given(hand_edits([*PORTS, SPARE]), wishes(PORTS), PART)
def test_from_hand_edits(edits, wanted, part):
    assert_laws(factory(edits), support.switch(), wanted, part)


@settings(max_examples=8)
@given(st.permutations(["flowlet", "per-packet"]), wishes(PORTS), PART)
def test_between_the_modes_of_dynamic_balancing(modes, wanted, part):
    lab = factory(f"hardware profile dlb;dlb-interface Eth1/1-4;mode {modes[0]};flowlet-aging 600;end")
    wanted = {port: each.updated({keys.LOAD_BALANCING: modes[1]}) for port, each in wanted.items()}
    assert_laws(lab, support.switch(), wanted, part)


@settings(max_examples=20)
@given(hand_edits([BUNDLE, THREE]), wishes([ONE, THREE]), st.booleans(), PART)
def test_with_a_port_channel(edits, wanted, both_members, part):
    wanted |= {TWO: wanted[ONE]} if both_members else {}
    assert_laws(factory(edits, BUNDLE), support.switch(), wanted, part)


@settings(max_examples=20)
@given(wishes(PORTS), wishes(PORTS))
def test_what_a_switch_once_had_can_be_asked_for_again(first, second):
    """An undo that must spare someone else's edit plans its way back from an old reading."""
    lab, readings = factory(), []
    for wanted in (first, second):
        readings.append(read(lab.running_config()))
        support.pushed(lab, wanted)
    for old in reversed(readings):
        goal = {port: Settings(old.settings[port].owned()) for port in PORTS}
        support.pushed(lab, goal)
        now = read(lab.running_config())
        assert {port: now.settings[port].owned() for port in PORTS} == {port: goal[port].owned() for port in PORTS}


@pytest.mark.parametrize("file", ["aipod_backend_leaf1", "aipod_frontend_leaf1", "azure_93180_as_typed"])
@settings(max_examples=3)
@given(wanted=wishes([ONE, "Ethernet1/17"]), part=PART)
def test_from_real_configs(shared, file, wanted, part):
    lab = started((shared / "corpus/nxos" / f"{file}.cfg").read_text())
    wanted = {port: each.without(keys.TELEMETRY) for port, each in wanted.items()}  # most have a server of their own
    assert_laws(lab, support.switch(wanted), wanted, part)
