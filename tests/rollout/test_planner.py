"""Plans, made from readings of the lab."""

import json
from hashlib import sha256

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.intent import load, resolve
from dlnet_cfg.platforms.driver import Status
from dlnet_cfg.rollout.outcome import PushRefusedError
from dlnet_cfg.rollout.plan import load_plan, plan_text
from dlnet_cfg.rollout.planner import make_plan
from dlnet_cfg.rollout.survey import Survey
from dlnet_cfg.workflows.scope import Live, managed, observe
from tests.support import BASE, TUNING, Site, intent

WIDER = """
requirements: null
hosts: {gpu5: {nic: connectx-7, rails: [eth0]}}
links: [{a: "leaf1:Ethernet5/1", b: "gpu5:eth0", speed: 400G}]
"""


def holding(fabric, start):
    """What the devices read as once they hold `fabric`, as their platforms predict it."""
    readings = {}
    for device in managed(fabric):
        settings = {
            port: settle(wanted, start.readings[device.name].settings[port], None)
            for port, wanted in fabric.settings_of(device).items()
        }
        change = platforms.of(device).change(
            start.readings[device.name], device, settings, intended=fabric.settings_of(device)
        )
        readings[device.name] = change.after
    return Observation(readings, {})


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), BASE, WIDER) as site:
        fabric = resolve(load(site.intent))
        factory = observe(fabric, managed(fabric), Live(site.access))
    return holding(fabric, factory)


@pytest.fixture
def plan(pushed, tmp_path):
    def make(text, limit=(), unsaved=(), since=""):
        start = holding(resolve(load(intent(tmp_path, f"{WIDER}\n{since}"))), pushed) if since else pushed
        loaded = load(intent(tmp_path, f"{WIDER}\n{text}"))
        fabric = resolve(loaded)
        found = Survey(start, {name: Status(unsaved=name in unsaved) for name in start.readings})
        return make_plan(loaded, fabric, managed(fabric, limit), found, limit)

    return make


def phases(made):
    found = [(wave.stage, "hosts" if wave.devices[0].startswith("gpu") else "switches") for wave in made.waves]
    return list(dict.fromkeys(found))


def losses(made):
    return [risk for risk in made.risks if risk.consent == "loss"]


def roce(values):
    return f"policy: {{classes: {{roce: {{{values}}}}}}}"


def test_tuning_needs_no_consent_and_starts_with_the_smallest_of_each_role(plan):
    made = plan(TUNING)
    assert made.consents == []
    assert [(wave.canary, wave.devices) for wave in made.waves] == [
        (True, ["spine1", "leaf2"]),
        (False, ["leaf1", "spine2"]),
    ]


def test_waves_follow_the_intent(plan):
    made = plan("policy: {dcqcn: {g: 1/128}}\nrollout: {canary: 2, waves: [3, 80%]}")
    assert [wave.devices for wave in made.waves] == [["gpu5", "gpu1"], ["gpu2"], ["gpu3"], ["gpu4"]]


def test_a_new_dscp_is_accepted_everywhere_before_it_is_sent(plan):
    made = plan(roce("dscp: [24, 26]"))
    assert phases(made) == [("prepare", "switches"), ("prepare", "hosts"), ("switch-over", "hosts")]
    assert made.consents == ["shared"]


def test_a_retired_dscp_goes_last_and_needs_consent(plan):
    made = plan(roce("dscp: 24"))
    assert phases(made)[-3:] == [("switch-over", "hosts"), ("retire", "hosts"), ("retire", "switches")]
    assert "DSCP 26 stops being lossless" in losses(made)[0].reason
    assert losses(made)[0].devices == ("gpu1", "gpu2", "gpu3", "gpu4", "gpu5", "leaf1", "leaf2", "spine1", "spine2")
    assert "Two pushes" in losses(made)[0].advice
    assert {wave.stage for wave in made.waves if wave.predicts_retransmits} == {"retire"}


def test_a_new_lossless_class_is_on_every_hop_before_it_is_used(plan):
    made = plan(
        "policy: {classes: {roce: {role: storage, share: 45%},"
        " new: {role: rdma, dscp: 34, priority: 4, pfc: true, share: 45%}}}"
    )
    assert phases(made) == [("prepare", "switches"), ("prepare", "hosts"), ("switch-over", "hosts")]
    assert not any(wave.predicts_retransmits or wave.predicted_drops for wave in made.waves)


def test_an_mtu_rises_on_switches_first_and_falls_on_hosts_first(plan):
    rising, falling = plan("policy: {mtu: 9100}"), plan("policy: {mtu: 8000}")
    assert (phases(rising), rising.consents) == ([("prepare", "switches"), ("prepare", "hosts")], ["flap"])
    assert (phases(falling), falling.consents) == ([("retire", "hosts"), ("retire", "switches")], ["loss", "flap"])


def test_a_change_with_no_safe_order_names_its_waves_and_pairs(plan):
    made = plan(roce("priority: 4"))
    (risk,) = (risk for risk in made.risks if "no order avoids" in risk.reason)
    assert {made.waves[number - 1].stage for number in risk.waves} == {"switch-over"}
    assert risk.affected_pairs == 32  # every pair of the nine NIC ports that are on different hosts


def test_a_limit_that_leaves_a_hole_needs_consent(plan):
    assert losses(plan(roce("dscp: [24, 26]"), ["leaf1"])) == []
    (risk,) = losses(plan(roce("dscp: [24, 26]"), ["gpu1"]))
    last = len(plan(roce("dscp: [24, 26]"), ["gpu1"]).waves)
    assert risk.reason.startswith(f"DSCP 24 is not lossless from wave {last} on, and after the push")


def test_hosts_that_disagree_on_a_rising_mtu_need_consent_only_if_the_push_leaves_them_so(plan):
    small = "overrides: [{match: {devices: 'gpu*'}, policy: {mtu: 1500}}]"
    assert losses(plan("", since=small)) == []
    made = plan("", ["gpu1", "gpu2"], since=small)
    (risk,) = losses(made)
    assert (len(made.waves), risk.waves) == (2, (2,))
    assert "from wave 2 on, and after the push" in risk.reason


def test_a_disruptive_wave_leaves_everyone_a_switch(plan):
    waves = [set(wave.devices) for wave in plan("policy: {mtu: 9100}\nrollout: {canary: 0, waves: 100%}").waves]
    assert not any(pair <= wave for wave in waves for pair in ({"spine1", "spine2"}, {"leaf1", "leaf2"}))
    assert len(plan(f"{TUNING}\nrollout: {{canary: 0, waves: 100%}}").waves) == 1


def test_a_platform_with_no_timer_goes_one_at_a_time(plan, monkeypatch):
    monkeypatch.setattr(type(platforms.get("eos")), "has_timer", False)
    made = plan(TUNING, unsaved={"leaf1"})
    assert [len(wave.steps) for wave in made.waves] == [1, 1, 1, 1]
    assert [(risk.consent, len(risk.devices)) for risk in made.risks] == [("no-timer", 4), ("unsaved", 1)]


def test_what_needs_a_reboot_is_listed_and_not_pushed(plan):
    made = plan("policy: {dcqcn: {enabled: false}}")
    assert made.after_reboot
    assert made.after_reboot.keys().isdisjoint(step.device for _, step in made.steps())


def test_a_plan_survives_its_file(plan, tmp_path):
    made = plan(roce("dscp: 24"))
    (tmp_path / "plan.json").write_text(plan_text(made))
    assert load_plan(tmp_path / "plan.json").model_dump() == made.model_dump()


def test_only_what_changes_is_planned_and_its_neighbours_are_watched(plan):
    tuning = f"overrides: [{{match: {{devices: spine1}}, {TUNING}}}]"
    made = plan(tuning, ["spine1", "spine2"], unsaved={"leaf1", "gpu2", "spine1"})
    assert (made.changed, list(made.members)) == (["spine1"], ["leaf1", "leaf2", "spine1"])
    assert made.notes == ("gpu2, leaf1 will not be saved, and a reboot would change what runs there",)
    assert plan(TUNING).notes == ()


def test_a_class_that_loses_pfc_needs_consent_and_keeps_it_until_last(plan):
    made = plan("policy: {mode: lossy, link_pause: true, classes: {roce: {pfc: false}}}", ["spine1"])
    assert "priority 3 loses PFC" in [risk.reason for risk in losses(made)]
    assert phases(made) == [("retire", "switches")]


def test_a_falling_mtu_names_only_its_own_ports(plan):
    lower = "overrides: [{match: {devices: gpu1}, policy: {mtu: 8000}}, {match: {devices: gpu2}, policy: {mtu: 7000}}]"
    assert [risk.devices for risk in losses(plan(lower))] == [("gpu2",), ("gpu1",)]


def test_a_flap_names_only_the_ports_that_flap(plan):
    (risk,) = plan("overrides: [{match: {ports: 'spine1:Ethernet1/1'}, policy: {mtu: 9100}}]").risks
    assert (risk.consent, risk.ports, risk.waves) == ("flap", ("spine1:Ethernet1/1",), (1,))


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ('{"version": 1', "not whole JSON"),
        ("7", "not a plan that --save-plan wrote"),
        ('{"version": 1}', "not a plan that --save-plan wrote"),
        ('{"version": 2, "checksum": ""}', "not a plan of version 1"),
        (json.dumps({"version": 1, "checksum": sha256(b'{"version": 1}').hexdigest()}), "does not know"),
    ],
)
def test_a_file_that_is_no_plan_is_refused_with_the_cause(tmp_path, body, says):
    (tmp_path / "plan.json").write_text(body)
    with pytest.raises(InputError, match=says):
        load_plan(tmp_path / "plan.json")


def test_an_intent_that_needs_more_than_we_own_is_refused_with_its_devices(plan):
    with pytest.raises(PushRefusedError, match="only what we own") as refusal:
        plan("policy: {telemetry: {gnmi: true, certificate: absent}}", ["spine"])
    assert list(refusal.value.devices) == ["spine1", "spine2"]
