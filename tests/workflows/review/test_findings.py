"""What fails a review, and what counts as fixed."""

import json
from xml.etree import ElementTree

import pytest

from tests.support import TUNING
from tests.workflows.review.support import NO_PFC, rules

PFC = "pfc-missing-on-hop"
ONE_PORT, TWO_PORTS = NO_PFC.format("Ethernet1/1"), NO_PFC.format("Ethernet[1-2]/1")
NO_WATCHDOG = "policy: {watchdog: off}"
MORE_HOSTS = """
hosts: {"gpu[5-8]": {nic: connectx-7, rails: [eth0, eth1]}}
links:
  - {a: "leaf1:Ethernet[5-8]/1", b: "gpu[5-8]:eth0", speed: 400G, length: 3m}
  - {a: "leaf2:Ethernet[5-8]/1", b: "gpu[5-8]:eth1", speed: 400G, length: 3m}
"""


def causes(report):
    return {(each["rule"], each["cause"]) for each in report["silenced"]}


def test_a_branch_each_for_a_tuning_a_fault_and_its_fix(repo):
    repo.git("switch", "--create", "tuning")
    done = repo.want(TUNING).commit().review()
    assert done.code == 0
    assert done.said.count("ECN min 256 to 300 KiB on 2 leaves and 2 spines, 24 ports") == 1
    assert "a lossless order exists disruption: hitless" in done.said
    assert "no new findings" in done.said

    repo.git("switch", "--create", "fault", "main")
    done = repo.want(ONE_PORT).commit().review()
    assert done.code == 1
    assert f"error[{PFC}]" in done.out
    assert "intent.yaml:2" in done.out
    assert "a push is refused" in done.said
    assert repo.data()["nic_pairs"] == {"reached": 6, "total": 24, "cut": 0}

    repo.git("switch", "--create", "fix")
    assert repo.want("").commit().review(base="fault").code == 0
    report = repo.data(base="fault")
    assert (rules(report, "fixed"), rules(report, "new"), report["silenced"]) == ([PFC], [], [])


@pytest.mark.parametrize(
    ("before", "after", "status", "remark"),
    [
        (ONE_PORT, f"# a comment\n\n{TUNING}\n{ONE_PORT}", "unchanged", ""),
        (TWO_PORTS, ONE_PORT, "unchanged", "was on 2 ports, now 1"),
        (ONE_PORT, TWO_PORTS, "new", "was on 1 port, now 2"),
        (TWO_PORTS, NO_PFC.format("Ethernet[2-3]/1"), "new", "was on leaf1:Ethernet[1-2]/1"),
    ],
    ids=["moved-line", "partial-fix", "spread", "shifted"],
)
def test_a_finding_is_new_only_where_it_reaches_a_new_port(repo, tmp_path, before, after, status, remark):
    done = repo.want(before).commit().want(after).review("--output", f"json={tmp_path}/out")
    report = json.loads((tmp_path / "out").read_text())
    assert (rules(report, status), report["fixed"], done.code) == ([PFC], [], int(status == "new"))
    assert remark in done.said


def test_splitting_one_cause_over_two_lines_changes_nothing(repo):
    off = "policy: {classes: {roce: {pfc: false}}}"
    split = "".join(f"\n  - {{match: {{ports: 'leaf1:Ethernet{n}/1'}}, {off}}}" for n in (1, 2))
    done = repo.want(TWO_PORTS).commit().want(f"overrides:{split}").review()
    assert done.code == 0
    assert "This changes nothing" in done.out


def test_mending_the_lowest_queue_of_a_finding_is_a_partial_fix(repo):
    fault = """
        overrides:
          - {match: {role: spine}, policy: {classes: {roce: {queue: 4}}}}
          - {match: {platform: eos}, policy: {classes: {roce: {ecn: {min: 3MiB}}}}}
    """
    mended = "      - {match: {role: leaf}, policy: {classes: {roce: {ecn: {min: 256KiB}}}}}"
    report = repo.want(fault).commit().want(fault + mended).data()
    assert (rules(report, "new"), rules(report, "fixed")) == ([], [])
    assert {tuple(each["devices"]) for each in report["findings"] if each["rule"].startswith("ecn")} == {
        ("spine1", "spine2")
    }


def test_a_finding_that_gets_graver_is_new(repo):
    repo.want(MORE_HOSTS + "requirements: {oversubscription: null}").commit().want(MORE_HOSTS)
    done = repo.review()
    assert done.code == 1
    assert "error[oversubscribed]" in done.out
    assert "requirement oversubscription added: 1:1" in done.said
    assert "loosened" not in done.said


def test_fail_on_counts_only_new_warnings(repo):
    repo.want(NO_WATCHDOG)
    assert (repo.review().code, repo.review("--fail-on", "warning").code) == (0, 1)
    assert repo.commit().review("--fail-on", "warning").code == 0


@pytest.mark.parametrize("base", [ONE_PORT, ""], ids=["old-fault", "born-waived"])
def test_a_waiver_is_no_fix(repo, base):
    report = repo.want(base).commit().want(f"{ONE_PORT}\nwaivers: [{{rule: {PFC}, reason: later}}]").data()
    assert (report["fixed"], causes(report)) == ([], {(PFC, "waived")})
    assert [(each["kind"], each["loosens"]) for each in report["safeguards"]] == [("waiver", True)]


def test_a_new_fault_under_an_old_waiver_is_shown(repo):
    waiver = "\nwaivers: [{rule: pfc-missing-on-hop, devices: leaf1, reason: one bad port}]"
    repo.want(NO_PFC.format("Ethernet1/1") + waiver).commit()
    assert repo.data()["changes_nothing"]
    (hidden,) = repo.want(NO_PFC.format("Ethernet[1-2]/1") + waiver).data()["silenced"]
    assert (hidden["cause"], hidden["ports"]) == ("waived", ["leaf1:Ethernet2/1"])


def test_a_waiver_of_some_ports_silences_only_those(repo):
    waiver = f"waivers: [{{rule: {PFC}, ports: 'leaf1:Ethernet2/1', reason: later}}]"
    report = repo.want(TWO_PORTS).commit().want(f"{TWO_PORTS}\n{waiver}").data()
    assert rules(report, "unchanged") == [PFC]
    assert [each["ports"] for each in report["silenced"]] == [["leaf1:Ethernet2/1"]]


def test_a_waiver_that_is_removed_or_made_longer(repo):
    waiver = f"{ONE_PORT}\nwaivers: [{{rule: {PFC}, reason: later, until: 2098-01-01}}]"
    repo.want(waiver).commit()
    assert "loosened: waiver of" in repo.want(waiver.replace("2098", "2099")).review().said
    done = repo.want(ONE_PORT).review()
    assert done.code == 1
    assert "on every device removed: later" in done.said


@pytest.mark.parametrize(
    ("fault", "loosening", "rule"),
    [
        (MORE_HOSTS, "requirements: {oversubscription: 2}", "oversubscribed"),
        (ONE_PORT, "policy: {mode: lossy}", PFC),
    ],
    ids=["requirement", "mode"],
)
def test_asking_for_less_is_no_fix(repo, fault, loosening, rule):
    report = repo.want(fault).commit().want(f"{fault}\n{loosening}").data()
    assert rules(report, "fixed") == []
    assert (rule, "loosened") in causes(report)
    assert [each["loosens"] for each in report["safeguards"]] == [True]


def test_giving_up_a_port_or_a_setting_is_no_fix(repo):
    repo.want("overrides: [{match: {devices: spine2}, policy: {mtu: 1500}}]").commit()
    kept = repo.want("overrides: [{match: {devices: spine2}, policy: {mtu: keep}}]").data()
    assert rules(kept, "fixed") == []
    assert {cause for _, cause in causes(kept)} == {"not-checked"}
    repo.want("").edit("spine[1-2]: {", "spine2: {role: spine, managed: false}\n  spine1: {")
    dropped = repo.data()
    assert rules(dropped, "fixed") == []
    assert "dropped" in {cause for _, cause in causes(dropped)}


def test_only_what_is_new_reaches_a_pipeline(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    outputs = [f"--output={name}={tmp_path / name}" for name in ("gitlab", "sarif", "junit")]
    repo.want(ONE_PORT).commit()
    done = repo.want(f"{ONE_PORT}\n{NO_WATCHDOG}").review("--format", "github", *outputs)
    assert done.code == 0
    for written in (done.out, (tmp_path / "gitlab").read_text()):
        assert "pfc-watchdog-missing" in written
        assert PFC not in written
    results = json.loads((tmp_path / "sarif").read_text())["runs"][0]["results"]
    assert PFC not in {result["ruleId"] for result in results}
    assert ElementTree.parse(tmp_path / "junit").getroot().get("failures") == "0"
    assert "watchdog disabled on 2 leaves" in (tmp_path / "summary").read_text()
    assert repo.review("--fail-on", "warning", outputs[-1]).code == 1
    assert ElementTree.parse(tmp_path / "junit").getroot().get("failures") == "1"
