"""Round trip, convergence, undo and ownership, against the lab's switch."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.junos import tree
from dlnet_cfg.platforms.telemetry import of_port
from dlnet_cfg.rollout import stages
from dlnet_cfg.rollout.plan import Stage
from tests.platforms.junos.support import (
    COS,
    ONE,
    PORTS,
    ROCE,
    THEIRS,
    THREE,
    TWO,
    Q,
    drift,
    ecn,
    emulated,
    fill,
    fit,
    fitted,
    pfc,
    push,
    read,
    rendered,
    roce,
    switch,
)

quick = settings(max_examples=6, phases=[Phase.generate], deadline=None, suppress_health_check=list(HealthCheck))
DEVICE = switch()
HAND_EDITS = (
    "set forwarding-options enhanced-hash-key ecmp-dlb flowlet inactivity-interval 64\n"
    "set forwarding-options enhanced-hash-key ecmp-dlb ether-type ipv4",
    f"set interfaces {ONE} mtu 9216\nset interfaces {ONE} unit 0 family inet mtu 9170",
    "set groups jumbo interfaces <et-*> mtu 9100\nset apply-groups jumbo",
    f"{COS} interfaces {TWO} unit 0 classifiers dscp default",
    f"{COS} interfaces {TWO} shaping-rate 100g",
    f"{COS} schedulers slow shaping-rate percent 10\n{COS} scheduler-maps m forwarding-class best-effort scheduler slow"
    f"\n{COS} interfaces {ONE} scheduler-map m",
)
EDITS_OF_OURS = (
    f"deactivate class-of-service interfaces {ONE} congestion-notification-profile",
    f"deactivate class-of-service interfaces {TWO}",
    "deactivate class-of-service schedulers DLNET-QUEUES-Q3 explicit-congestion-notification",
    "delete class-of-service forwarding-classes class DLNET-Q3-P3 no-loss",
    "delete class-of-service congestion-notification-profile DLNET-PFC output",
    "delete class-of-service congestion-notification-profile DLNET-PFC input",
    f"{COS} classifiers dscp DLNET-DSCP import default",
    f"{COS} schedulers DLNET-QUEUES-Q3 buffer-size percent 30",
)


@st.composite
def policies(draw, queues=None, beside_theirs=False):
    lossless, lossy = queues or draw(st.permutations(range(1, 8)))[:2]
    priority, *others = draw(st.permutations(range(1, 8)))
    # Their CNP queue cannot be lossless for the stages in which priority 3 is still paused.
    other = next(each for each in others if each != 3 or not beside_theirs)
    dscps = draw(st.lists(st.integers(1, 47), min_size=1, max_size=3))
    values = roce((priority, lossless), (other, lossy), dscps)
    values |= ecn(fill(draw(st.integers(1, 50))), fill(draw(st.integers(51, 99))), draw(st.integers(1, 100)), lossless)
    values[keys.MTU] = draw(st.sampled_from((1500, 4200, 9000, 9202)))
    values[keys.WATCHDOG_DETECT] = draw(st.sampled_from((15, 50, 200, 300))) * MILLISECOND
    pcp = {keys.TRUST: Trust.PCP, **dict.fromkeys(keys.PCP, Lane(0, 0)), keys.PCP[priority]: Lane(priority, lossless)}
    options = [{keys.WATCHDOG: False}, {keys.CABLE_LENGTH: 30.0}, {keys.LOSSLESS_POOL: 60, keys.LOSSY_POOL: 15}]
    options += [pfc(), pfc() | {keys.LINK_PAUSE: Duplex.ON}, *[pcp] * (not beside_theirs)]
    for option in draw(st.lists(st.sampled_from(options), max_size=2)):
        values |= option
    values |= draw(st.sampled_from(({}, *({keys.LOAD_BALANCING: mode} for mode in ("ecmp", "flowlet", "per-packet")))))
    values |= draw(
        st.sampled_from(({}, {keys.GNMI: True, keys.GNMI_CERTIFICATE: "aos_grpc", keys.GNMI_VRF: "mgmt_junos"}))
    )
    kept = [(keys.MTU,), tuple(Q[lossless])[3:], tuple(key for key in values if key.startswith("watchdog"))]
    for group in draw(st.lists(st.sampled_from(kept), max_size=1)):
        values = {key: value for key, value in values.items() if key not in group}
    # The queues of no class give up their shares, as an intent's author would have them do.
    return fit({queue.share: 0 for number, queue in enumerate(Q) if number != lossy} | values).settings


def foreign(text, ports):
    """All that is neither named for us nor about these ports."""
    written = tree.parse({"leaf1": text}).written
    return {
        path: leaf.values
        for path, leaf in written.items()
        if not any(word.startswith("DLNET") or word in ("shared-buffer", "ecmp-dlb", "grpc") for word in path)
        and not (set(ports) & set(path[:3]) and "address" not in path and "description" not in path)
    }


def obeys_the_laws(box, device, wanted):
    box.configure("set security certificates local aos_grpc REDACTED")
    start = box.running_config()
    before = read(start, device).settings
    withdrawals = {name: stages.withdrawal(wanted[name], before[name], None) for name in wanted}
    changes = [push(box, device, stages.target(stage, wanted, withdrawals), wanted) for stage in Stage]
    end = box.running_config()
    assert foreign(end, wanted) == foreign(start, wanted)
    reached = {name for change in changes for name in change.reaches}
    after = read(end, device).settings
    assert all(of_port(after[name]) == of_port(before[name]) for name in device.ports.keys() - wanted.keys() - reached)
    for name, each in wanted.items():
        on = {priority for priority, key in enumerate(keys.PFC) if each[key] is Duplex.ON}
        seen = box.forwarding()[name]
        assert seen.pfc == on
        assert seen.ip_mtu == each.values.get(keys.MTU, seen.ip_mtu)
        assert all(seen.dscp[dscp].queue == each[key].queue for dscp, key in enumerate(keys.DSCP) if key in each)
    for change in reversed(changes):
        box.configure(change.inverse)
    assert box.running_config() == start


@quick
@given(policies())
def test_what_is_rendered_reads_back_and_loads(policy):
    wanted = dict.fromkeys(PORTS, policy)
    text, box = rendered(wanted), emulated()
    box.configure(text)
    loaded = box.running_config()
    box.configure(text)
    assert box.running_config() == loaded
    assert not drift(policy, read(text).settings[ONE]) | drift(policy, read(loaded).settings[ONE])


@quick
@given(policies((3, 6)), policies((3, 6)), st.lists(st.sampled_from(HAND_EDITS), max_size=2))
def test_from_the_factory_and_hand_edits(first, second, edits):
    box = emulated()
    for edit in edits:
        box.configure(edit)
    if any(first.get(key) != second.get(key) for key in (keys.LOSSY_POOL, keys.LOAD_BALANCING)):
        second = first
    obeys_the_laws(box, DEVICE, {ONE: first, TWO: second})


@quick
@given(policies((3, 5)), st.lists(st.sampled_from(EDITS_OF_OURS), max_size=1))
def test_from_our_own_output(policy, edits):
    box = emulated()
    box.configure(rendered(fitted(ROCE)))
    box.configure(edits)
    obeys_the_laws(box, DEVICE, dict.fromkeys((ONE, TWO), policy))


@quick
@given(policies(), policies())
def test_between_any_two_intents(old, new):
    box = emulated()
    box.configure("set security certificates local aos_grpc REDACTED")
    push(box, DEVICE, dict.fromkeys(PORTS, old))
    obeys_the_laws(box, DEVICE, dict.fromkeys(PORTS, new))


@quick
@given(policies((4, 3), beside_theirs=True))
def test_from_another_design(policy):
    box = emulated()
    box.configure(THEIRS)
    obeys_the_laws(box, DEVICE, {TWO: policy, THREE: policy})


@pytest.mark.slow
@pytest.mark.parametrize("file", ["leaf1_qfx5240-64od.conf", "spine1_qfx5240-64od.conf"])
@settings(quick, max_examples=4)
@given(policy=policies((4, 3), beside_theirs=True))
def test_from_the_vendors_design(shared, file, policy):
    ports = ("et-0/0/0:0", "et-0/0/1:1")
    box = emulated(ports, config=(shared / "corpus/junos" / file).read_text())
    obeys_the_laws(box, switch(ports), {ports[0]: policy})
