import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.base import Boot
from tests.support import BASE, cli
from tests.workflows.audit.support import NO_PFC, WEIGHTS, Still, found, with_status

PORT = "Ethernet1/1"
REBOOT = "applied-differs-from-configured"


def test_a_fabric_that_holds_its_intent_is_clean(still):
    done = still.audit()
    assert (done.code, found(done), len(with_status(done, "in-sync"))) == (0, [], 5)


def test_lost_pfc_ranks_by_its_pairs_and_above_a_weight(still):
    still.edit("leaf1", WEIGHTS)
    still.edit("leaf1", NO_PFC, PORT)
    still.edit("leaf2", NO_PFC)
    done = still.audit()
    assert done.code == 1
    assert [(each["rule"], each["devices"], each["lossy_pairs"]) for each in done.json["findings"]] == [
        ("pfc-missing-on-hop", ["leaf2"], 3),
        ("pfc-missing-on-hop", ["leaf1"], 2),
        ("setting-drifted", ["leaf1"], None),
    ]
    second = done.json["findings"][1]
    assert second["message"] == "leaf1:Ethernet1/1: pfc is none, should be 3: 2 NIC pairs are no longer lossless"
    assert (still.folder / "base.yaml").read_text().splitlines()[second["line"] - 1].strip() == "pfc: true"


@pytest.mark.parametrize(
    ("device", "port", "values"),
    [
        ("leaf1", PORT, {keys.TRUST: Trust.PCP}),
        ("leaf1", PORT, {keys.DSCP[26]: Lane(4, 4)}),
        ("leaf1", PORT, {keys.MTU: 1500}),
        ("leaf1", PORT, {keys.LINK_PAUSE: Duplex.ON}),
        ("leaf1", PORT, {keys.PFC[3]: Duplex.RX}),
        ("leaf1", PORT, NO_PFC | {keys.POLICY_MISSING: True, keys.QUEUE[3].ecn: False}),
        ("gpu1", "eth0", {keys.NCCL_TC: "0"}),
        ("gpu1", "eth0", {keys.MTU: 1500}),
    ],
)
def test_one_edit_is_one_finding_whatever_it_breaks_elsewhere(still, device, port, values):
    still.edit(device, values, port)
    still.edit("spine1", WEIGHTS)
    first, second = still.audit().json["findings"]
    assert (first["ports"], first["lossy_pairs"]) == ([f"{device}:{port}"], 2)
    assert first["rule"] == first["breaks"][0]
    assert (second["rule"], second["lossy_pairs"]) == ("setting-drifted", None)


def test_a_drift_is_placed_on_the_override_that_wants_the_value(tmp_path):
    still = Still(tmp_path, "overrides:\n  - match: {role: spine}\n    policy: {mtu: 9100}")
    still.edit("spine1", {keys.MTU: 9000})
    (finding,) = still.audit().json["findings"]
    assert (finding["file"].endswith("intent.yaml"), finding["line"]) == (True, 4)


def test_the_same_drift_on_many_devices_is_one_finding(tmp_path):
    still = Still(tmp_path, base=BASE)
    hosts = [name for name in still.devices if name.startswith("gpu")]
    for name in hosts:
        still.edit(name, NO_PFC)
    assert found(still.audit()) == [("pfc-missing-on-hop", *hosts)]


def test_a_limit_does_not_lower_a_cost(still):
    still.edit("leaf1", NO_PFC, PORT)
    assert still.audit("--limit", "leaf1").json["findings"] == still.audit().json["findings"]


def test_the_intents_own_warnings_are_left_to_lint_and_its_errors_are_not(tmp_path):
    assert "warning[" in cli("lint", Still(tmp_path, "policy: {watchdog: off}").intent).out
    assert found(Still(tmp_path, "policy: {watchdog: off}").audit("--fail-on", "warning")) == []
    faulty = "overrides: [{match: {devices: leaf1}, policy: {classes: {roce: {pfc: false}}}}]"
    done = Still(tmp_path, faulty).audit()
    assert (done.code, found(done)) == (1, [("pfc-missing-on-hop", "leaf1")])


def test_a_fault_in_a_kept_setting_is_reported_beside_a_drift(tmp_path):
    still = Still(tmp_path, "policy: {watchdog: keep}")
    still.edit("leaf1", {keys.WATCHDOG: False})
    assert (still.audit().code, still.audit("--fail-on", "warning").code) == (0, 1)
    still.edit("leaf1", WEIGHTS)
    assert found(still.audit()) == [("setting-drifted", "leaf1"), ("pfc-watchdog-missing", "leaf1")]


def test_a_setting_that_cannot_be_read_is_not_clean(still):
    held = still.devices["leaf1"].running
    still.set("leaf1", running=held | {PORT: Settings(held[PORT].values, {keys.TRUST: "a line is not understood"})})
    done = still.audit()
    assert (done.code, found(done), with_status(done, "incomplete")) == (3, [("device-unread", "leaf1")], {"leaf1"})


def test_an_unsaved_setting_is_found_and_one_that_has_drifted_is_said_once(still):
    still.edit("leaf1", NO_PFC, PORT, part="startup")
    done = still.audit()
    assert (done.code, found(done), with_status(done, "drifted")) == (1, [(REBOOT, "leaf1")], set())
    assert "pfc is 3 now, and would be none after a reboot" in done.out
    still.edit("leaf1", NO_PFC, PORT)
    done = still.audit()
    assert (found(done), done.json["history"]["resolved"]) == ([("pfc-missing-on-hop", "leaf1")], [])


def test_what_a_reboot_would_bring_is_not_checked_where_it_cannot_be_told(still):
    still.set("gpu1", boot=Boot.UNKNOWN)
    done = still.audit()
    assert done.code == 0
    assert [each["devices"] for each in done.json["not_checked"] if each["rule"] == REBOOT] == [["gpu1"]]


def test_a_startup_configuration_that_a_switch_does_not_give_is_not_clean_unless_waived(tmp_path):
    still = Still(tmp_path, f"waivers: [{{rule: {REBOOT}, devices: leaf2, reason: the account may not}}]")
    for name in ("leaf1", "leaf2"):
        still.set(name, startup=None, startup_unread="no permission")
    done = still.audit()
    assert (done.code, found(done), with_status(done, "incomplete")) == (3, [("device-unread", "leaf1")], {"leaf1"})
    assert "leaf1: what a reboot would bring is not known: no permission" in done.out


def test_a_host_that_something_else_sets_at_boot_can_be_waived(tmp_path):
    still = Still(tmp_path, f"waivers: [{{rule: {REBOOT}, devices: gpu1, reason: the image sets it}}]")
    still.set("gpu1", boot=Boot.MISSING)
    still.set("gpu2", boot=Boot.MISSING)
    assert found(still.audit()) == [(REBOOT, "gpu2")]


def test_during_a_push_nothing_that_differs_is_drifted_or_clean(still):
    still.set("leaf1", pushes=("DLNET-00001-a",))
    still.edit("leaf2", WEIGHTS)
    still.edit("spine1", WEIGHTS, part="startup")
    done = still.audit()
    assert (done.code, found(done)) == (3, [("push-in-progress", "leaf1", "leaf2", "spine1")])
    assert with_status(done, "incomplete") == {"leaf1", "leaf2", "spine1"}
    assert done.json["history"]["new"] == []


def test_ordinary_backups_are_judged_and_diff_gives_the_same_finding(still):
    out = still.folder / "compiled"
    assert cli("compile", still.intent, "--out", out).code == 0
    config = out / "switches/leaf1.cfg"
    config.write_text(config.read_text().replace("mtu 9000", "mtu 1500", 1))
    source = (still.intent, "--configs", out / "switches", "--limit", "leaf,spine")
    done = cli("audit", *source, "--state", still.state, "--format", "json")
    (finding,) = done.json["findings"]
    assert (done.code, finding["rule"]) == (1, "path-mtu-too-small")
    assert REBOOT in {each["rule"] for each in done.json["not_checked"]}
    diff = cli("diff", *source, "--format", "gitlab")
    assert (diff.code, [each["fingerprint"] for each in diff.json]) == (1, [finding["fingerprint"]])
    assert cli("audit", *source, "--state", still.state, "--max-age", "1h").code == 2
