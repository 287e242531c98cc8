"""The change in words, and what pushing it takes."""

from dataclasses import replace

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lint import holes
from dlnet_cfg.workflows.review import settings
from tests.support import MIXED, TUNING, Site
from tests.workflows.review.support import Repository

SPARE = 'links: [{a: "leaf1:Ethernet[9-10]/1", speed: 400G}]'
CABLE = 'hosts: {{gpu5: {{nic: connectx-7, rails: [eth0]}}}}\nlinks: [{{a: "leaf1:{}", b: "gpu5:eth0", {}}}]'
FIFTH = CABLE.format("Ethernet5/1", "speed: 400G, length: 3m")


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("", "policy: {mtu: 9100}", ["MTU 9000 to 9100 on 2 leaves, 2 spines and 4 hosts, 32 ports", "--allow flap`"]),
        ("", "policy: {mtu: keep}", ["MTU no longer managed (it stays 9000)", "4 hosts to change; a push needs no"]),
        ("", "hosts: {'gpu[1-4]': {ports: {eth0: {vlan: 30}}}}", ["vlan unset to 30 on 4 hosts", "perhaps `loss`"]),
        (
            "policy: {host: {interrupt_moderation: 16us}}",
            "policy: {host: {interrupt_moderation: 8us, c_states: off, arp: {arp_ignore: 1}}}",
            ["interrupt moderation 16 to 8 us", "deep C-states disabled", "arp_ignore set to 1"],
        ),
        ("", "policy: {watchdog: {detect: 300ms}}", ["watchdog detect 200 to 300 ms"]),
        ("", "policy: {classes: {roce: {dscp: 24}}}", ["no lossless order exists", "perhaps `shared`"]),
        (
            "",
            "policy: {classes: {roce: {dscp: [26, 28-31]}}}",
            ["DSCP 28-31 from priority 0 to priority 3", "a lossless order exists"],
        ),
        (
            "policy: {classes: {other: {pfc: keep}}}",
            "",
            ["perhaps `loss` or `flap` on 2 leaves and 2 spines", "the base keeps a setting that is now ours"],
        ),
        ("", "policy: {host: {interrupt_moderation: 8us}}", ["disruption: only the devices can tell"]),
        ("", "rollout: {canary: 0}\nname: other", ["rollout canary 1 to 0", "to other"]),
        ("", FIFTH, ["added 1 host (gpu5), mlx5 connectx-7", "1 link of 400Gbps: leaf1:Ethernet5/1 to gpu5:eth0"]),
        (FIFTH, "", ["removed 1 host (gpu5)", "removed 1 link", "8 NIC pairs of the base", "left as it is"]),
        (
            FIFTH,
            CABLE.format("Ethernet6/1", "speed: 200G, length: 5m"),
            [
                "recabled gpu5:eth0 from leaf1:Ethernet5/1 to leaf1:Ethernet6/1",
                "speed 400 to 200 Gbps",
                "length 3 to 5 m",
            ],
        ),
        (FIFTH, FIFTH.replace("connectx-7", "connectx-8"), ["NIC connectx-7 to connectx-8 on 1 host (gpu5)"]),
        (SPARE, "", ["no longer managed: 2 ports of 1 leaf (leaf1:Ethernet[9-10]/1)", "nothing to push"]),
        ("", SPARE, ["+interface Ethernet[9-10]/1", "a push may need `--allow loss,flap`"]),
    ],
)
def test_it_says(tmp_path, before, after, said):
    done = Repository(tmp_path, before).commit().want(after).review()
    assert [words for words in said if words not in done.said] == [], done.said


def test_a_new_platform_is_a_device_that_the_base_says_nothing_of(tmp_path):
    switch = 'switches: {{x: {{role: leaf, platform: {}}}}}\nlinks: [{{a: "x:Ethernet1/1"}}]'
    report = Repository(tmp_path, switch.format("eos")).commit().want(switch.format("nxos")).data()
    assert report["devices"]["changed"] == [
        {"property": "platform", "before": "eos", "after": "nxos", "devices": ["x"]}
    ]
    assert (report["push"]["needs"], report["push"]["may_need"]) == (["no-timer"], ["loss", "flap"])
    assert report["push"]["disruption"] is None


def test_a_new_queue_bounces_the_ports_of_a_platform_that_shuts_them_for_it(tmp_path):
    bulk = "policy: {classes: {bulk: {dscp: 18, priority: 2, share: 5%}, other: {share: 5%}}}"
    push = Repository(tmp_path, base=MIXED).commit().want(bulk).data()["push"]
    assert [risk["devices"] for risk in push["risks"] if risk["consent"] == "flap"] == [["leaf2"]]


def test_a_push_that_cannot_be_planned_is_in_the_verdict(tmp_path):
    done = Repository(tmp_path, base=MIXED).commit().want("policy: {classes: {roce: {priority: 4}}}").review()
    assert done.said.endswith("it may be refused")


def test_what_is_taken_for_tuning_opens_no_hole():
    fabric = load_fabric(MIXED)
    lossy = replace(fabric, settings=[each.updated({keys.PFC[3]: Duplex.OFF}) for each in fabric.settings])
    for whole in (fabric, lossy):
        for value in (False, True):
            tuned = [each.updated(dict.fromkeys(settings.TUNING, value)) for each in whole.settings]
            assert holes(replace(whole, settings=tuned)) == holes(whole)
    assert holes(lossy)


def test_a_dropped_port_loses_no_configuration(tmp_path):
    report = Repository(tmp_path, SPARE).commit().want("").data()
    assert (len(report["ports"]["dropped"]), report["configs"], report["changes_nothing"]) == (2, [], False)


def test_a_refactor_changes_nothing(repo):
    repo.edit("256KiB", "262144B").edit("dscp: 26", "dscp: af31")
    (repo.folder / "base.yaml").rename(repo.folder / "policy.yaml")
    repo.intent.write_text("include: [policy.yaml]\n")
    assert repo.data()["changes_nothing"]
    assert not repo.edit("262144B", "300KiB", "policy.yaml").data()["changes_nothing"]


def test_devices_with_the_same_diff_share_it_and_ports_are_folded(repo):
    configs = repo.want("policy: {mtu: 9100}").data()["configs"]
    assert [each["devices"] for each in configs] == [
        ["leaf1", "leaf2"],
        ["spine1", "spine2"],
        ["gpu1", "gpu2", "gpu3", "gpu4"],
    ]
    assert configs[0]["diff"] == [" interface Ethernet[1-4,33-36]/1", "-   mtu 9000", "+   mtu 9100"]


@pytest.mark.slow
def test_the_forecast_agrees_with_a_dry_run_on_devices_that_hold_the_base(tmp_path):
    def devices(plan, consent):
        return {name for risk in plan["risks"] if risk["consent"] == consent for name in risk["devices"]}

    repo = Repository(tmp_path / "repo", base=MIXED).commit()
    with Site(tmp_path, MIXED) as site:
        site.pushed()
        for change in (
            TUNING,
            "policy: {mtu: 4200}",
            "policy: {mtu: keep}",
            "policy: {classes: {roce: {dscp: 24}}}",
            "policy: {classes: {roce: {share: 80%}, other: {share: 20%}}}",
            "policy: {classes: {bulk: {dscp: 18, priority: 2, share: 5%}, other: {share: 5%}}}",
            "policy: {watchdog: off}",
            "policy: {job_env: {NCCL_IB_QPS_PER_CONNECTION: 2}}",
        ):
            site.want(change)
            plan, forecast = site.push("--dry-run").json["plan"], repo.want(change).data()["push"]
            assert (set(forecast["devices"]), forecast["waves"]) == (set(plan["devices"]), len(plan["waves"]))
            for consent in ("loss", "flap", "shared", "no-timer"):
                doubted = {
                    name for each in forecast["doubts"] if consent in each["consents"] for name in each["devices"]
                }
                sure = devices(forecast, consent)
                assert sure <= devices(plan, consent) <= sure | doubted, (change, consent)
            assert forecast["lossless_order"] == (not any(risk["advice"] for risk in plan["risks"]))
