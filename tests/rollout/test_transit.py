"""What happens between waves, and who goes in which, on fabrics that need no lab."""

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Lane
from dlnet_cfg.intent.rollout import Rollout
from dlnet_cfg.rollout import stages
from dlnet_cfg.rollout.plan import Stage, Step
from dlnet_cfg.rollout.transit import Transit
from dlnet_cfg.rollout.waves import arrange
from tests.lint.intents import as_read, everywhere, holding, load

HOSTS = ["gpu1", "gpu2", "gpu3", "gpu4"]
SWITCHES = ["leaf1", "leaf2", "spine1", "spine2"]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return as_read(load(tmp_path_factory.mktemp("sound"), ""))


def wave(fabric, names, values):
    devices = [fabric.devices[name] for name in names]
    return {d: {port: held.updated(values) for port, held in fabric.settings_of(d).items()} for d in devices}


def test_linked_devices_in_one_wave_may_change_in_either_order(sound):
    for name in sound.devices:
        sound = holding(sound, name, {keys.PFC[4]: Duplex.ON})
    passage = Transit(sound).advance(wave(sound, sound.devices, {keys.DSCP[26]: Lane(4, 4)}), last=True)
    assert ({hole.kind for hole in passage.opened}, passage.remaining) == ({"priority-mismatch"}, frozenset())


@pytest.mark.parametrize(("last", "kinds"), [(False, set()), (True, {"host-mtu"})])
def test_hosts_may_disagree_on_a_rising_mtu_only_until_the_end(sound, last, kinds):
    for host in HOSTS:
        sound = holding(sound, host, {keys.MTU: 1500})
    passage = Transit(sound).advance(wave(sound, ["gpu1"], {keys.MTU: 9000}), last=last)
    assert {hole.kind for hole in passage.opened} == kinds


def test_a_hole_in_a_rising_mtu_is_never_excused_on_a_switch(sound):
    for name in sound.devices:
        sound = holding(sound, name, {keys.MTU: 1500})
    assert {hole.kind for hole in Transit(sound).advance(wave(sound, HOSTS, {keys.MTU: 9000}), last=False).opened} == {
        "mtu"
    }


def test_a_port_that_dropped_already_is_no_worse_for_another_reason(sound):
    lossy = holding(sound, "spine1", {keys.PFC[3]: Duplex.OFF})
    assert not Transit(lossy).advance(wave(lossy, ["spine1"], {keys.LINK_PAUSE: Duplex.ON}), last=True).opened


def test_a_hole_for_one_dscp_does_not_excuse_one_for_another(tmp_path):
    second = "classes: {roce: {share: 60%}, store: {role: storage, dscp: 34, priority: 4, pfc: true, share: 30%}}"
    lossy = holding(as_read(load(tmp_path, everywhere(second))), "spine1", {keys.PFC[4]: Duplex.OFF})
    passage = Transit(lossy).advance(wave(lossy, ["spine1"], {keys.PFC[3]: Duplex.OFF}), last=True)
    assert {hole.flow.dscp for hole in passage.opened} == {26}


def test_drops_are_predicted_by_queue_on_a_switch_and_by_priority_on_a_nic(sound):
    for name in sound.devices:
        sound = holding(sound, name, {keys.DSCP[26]: Lane(3, 5)})
    dropping = Transit(sound).advance(wave(sound, ["leaf1"], {keys.MTU: 1500}), last=True).dropping
    assert (dropping["leaf1"]["Ethernet1/1"], dropping["gpu1"]) == ((5,), {"eth0": (3,)})


def test_a_queue_keeps_its_marks_for_as_long_as_it_is_lossless(sound):
    held = sound.settings_of(sound.devices["spine1"])
    desired = {port: each.updated({keys.PFC[3]: Duplex.OFF, keys.QUEUE[3].ecn: False}) for port, each in held.items()}
    withdrawals = {port: stages.withdrawal(desired[port], held[port], None) for port in held}
    targets = [stages.target(stage, desired, withdrawals)["Ethernet1/1"] for stage in Stage]
    assert [target.get(keys.QUEUE[3].ecn) for target in targets] == [None, None, False]


def waves(fabric, names, disruption="hitless", changed=(), **rollout):
    """`changed` gives how many ports change, where that is more than none."""
    steps = {}
    for name in names:
        ports = [f"p{number}" for number in range(4)]
        after = {port: "new" if at < dict(changed).get(name, 0) else "old" for at, port in enumerate(ports)}
        nothing = dict.fromkeys(("commands", "inverse", "disrupted", "reaches"), ())
        states = {"before": dict.fromkeys(ports, "old"), "target": after, "after": after}
        steps[fabric.devices[name]] = Step(device=name, disruption=disruption, **nothing, **states)
    pace = Rollout().model_copy(update={"waves": (), **rollout})
    return [[device.name for device in devices] for _, devices in arrange(steps, pace)]


def test_the_canary_is_the_device_that_changes_least(sound):
    assert waves(sound, ["spine1", "spine2"], changed={"spine1": 3, "spine2": 1}) == [["spine2"], ["spine1"]]


def test_a_disruptive_wave_is_split_and_leaves_no_one_out(sound):
    assert waves(sound, SWITCHES, "link-flap", canary=0) == [["leaf1", "spine1"], ["leaf2", "spine2"]]
    assert waves(sound, HOSTS, "link-flap", canary=0) == [HOSTS]


def test_no_drops_are_excused_in_a_queue_that_is_not_lossless(sound):
    dropping = Transit(sound).advance(wave(sound, ["spine1"], {keys.PFC[3]: Duplex.OFF}), last=True).dropping
    assert dropping.keys() == {"leaf1", "leaf2"}
