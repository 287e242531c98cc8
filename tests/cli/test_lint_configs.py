"""`lint --configs` with no intent."""

import re
import shutil
from pathlib import Path

import pytest

from tests.drift.configs import FABRIC_PORT, PROFILE, nic, port, switch, write
from tests.support import ROOT, cli

PFC = "   priority-flow-control priority 3 no-drop\n"
PRIORITY_4 = PROFILE.replace("priority 3", "priority 4").replace("queue 3", "queue 4").replace("class 3", "class 4")
LOSSY = re.sub(".*priority-flow-control.*\n", "", PROFILE)


def lint(folder, *more):
    return cli("lint", "--configs", folder, "--format", "json", *more)


def fabric(folder, **changed):
    """Three sound leaves, but for those given."""
    files = {name: switch(name) for name in ("leaf1", "leaf2", "leaf3")} | changed
    return write(folder, {f"{name}.cfg": text for name, text in files.items()})


def errors(done):
    return [finding for finding in done.json["findings"] if finding["severity"] == "error"]


def line_of(finding):
    return Path(finding["file"]).read_text().splitlines()[finding["line"] - 1].strip()


def test_the_report_says_what_it_inferred_and_what_it_left_out(tmp_path):
    write(fabric(tmp_path, oob1=switch("oob1", "", ["switchport"])), {"README": "Backups."})
    done = cli("lint", "--configs", tmp_path)
    assert done.code == 0
    assert (
        "checked: 12 RoCE ports on leaf[1-3] (eos) inferred: mode pfc-ecn; RoCE is DSCP 26, in priority 3" in done.said
    )
    assert "no RoCE: oob1" in done.said
    assert "README" in done.said
    assert "0 errors, 0 warnings" in done.said
    report = lint(tmp_path).json
    assert (report["fabrics"][0]["dscp"], report["without_roce"]) == (26, ["oob1"])
    assert "oversubscribed" in {entry["rule"] for entry in report["not_checked"]}


@pytest.mark.parametrize(
    ("old", "new", "rule", "line"),
    [
        (PFC, "", "pfc-missing-on-hop", "interface Ethernet1/1"),
        ("   priority-flow-control on\n", "", "pfc-missing-on-hop", PFC),
        (PROFILE, LOSSY, "pfc-missing-on-hop", "interface Ethernet1/1"),
        (PROFILE, PROFILE + "priority-flow-control all off\n", "pfc-missing-on-hop", "priority-flow-control all off"),
        ("priority 3 no", "priority 4 no", "pfc-priority-mismatch", "priority-flow-control priority 4 no-drop"),
        (PROFILE, PRIORITY_4, "pfc-priority-mismatch", "priority-flow-control priority 4 no-drop"),
        ("traffic-class 3", "traffic-class 1", "roce-dscp-not-lossless", "qos map dscp 26 to traffic-class 1"),
        ("trust dscp", "trust cos", "trust-mode-mismatch", "qos trust cos"),
        (PROFILE.splitlines()[6], "", "ecn-missing-on-hop", "interface Ethernet1/1"),
        ("mtu 9214", "mtu 1500", "path-mtu-too-small", "mtu 1500"),
        ("   service-profile ROCE\n", "", "qos-policy-not-attached", "interface Ethernet1/1"),
    ],
)
def test_one_mistake_is_one_error_on_the_odd_device(tmp_path, old, new, rule, line):
    done = lint(fabric(tmp_path, leaf1=switch("leaf1").replace(old, new, 1)))
    (finding,) = errors(done)
    assert (done.code, finding["rule"], finding["devices"], line_of(finding)) == (1, rule, ["leaf1"], line.strip())
    assert "`" not in finding["fix"]


def test_trust_is_compared_on_switched_ports_too(tmp_path):
    odd = port("Ethernet9/1", "mtu 9214", "qos trust cos", "priority-flow-control on", PFC.strip())
    found = errors(lint(fabric(tmp_path, leaf1=switch("leaf1", more=odd))))
    assert [each["ports"] for each in found if each["rule"] == "trust-mode-mismatch"] == [["leaf1:Ethernet9/1"]]


def test_one_larger_mtu_does_not_make_the_rest_too_small(tmp_path):
    small = switch("leaf1").replace("9214", "1500").replace("1500", "9214", 1)
    assert lint(write(tmp_path, {"leaf1": small})).json["findings"] == []


def test_a_dscp_that_only_a_minority_writes_out_is_not_the_design(tmp_path):
    plain = PROFILE.replace("qos map dscp 26 to traffic-class 3\n", "")
    odd = {name: switch(name, PROFILE.replace("dscp 26", "dscp 34")) for name in ("leaf4", "leaf5")}
    done = lint(fabric(tmp_path, **{f"leaf{n}": switch(f"leaf{n}", plain) for n in (1, 2, 3)}, **odd))
    assert (done.code, done.json["fabrics"][0]["dscp"]) == (0, 26)


def test_a_lossy_front_end_is_held_to_its_own_design(tmp_path):
    done = lint(fabric(tmp_path, front1=switch("front1", LOSSY.replace("256 k", "150 k"))))
    assert (done.json["findings"], [each["mode"] for each in done.json["fabrics"]]) == ([], ["pfc-ecn", "lossy"])


def test_hosts_are_held_to_the_switches_however_many_they_are(tmp_path):
    odd = nic(pfc="0   0   0   0   1   0   0   0")
    done = lint(write(fabric(tmp_path), {f"gpu{n}/qos_eth0.txt": odd if n else nic() for n in range(6)}))
    blamed = {(each["rule"], *each["devices"]) for each in errors(done)}
    assert blamed == {("pfc-priority-mismatch", f"gpu{n}") for n in range(1, 6)}


def test_a_dscp_that_hosts_send_must_be_lossless_on_the_switches(tmp_path):
    qos = PROFILE + "qos map dscp 28 to traffic-class 1\n"
    files = {"leaf1": switch("leaf1", qos), "gpu1/qos_eth0.txt": nic(), "gpu1/eth0_default_roce_tos": "114\n"}
    (finding,) = errors(lint(write(tmp_path, files)))
    assert (finding["rule"], line_of(finding)) == ("roce-dscp-not-lossless", "114")


def test_a_line_that_is_not_understood_is_named(tmp_path):
    strange = "priority-flow-control mood sulky"
    done = lint(fabric(tmp_path, leaf2=switch("leaf2", more=port("Ethernet9/1", *FABRIC_PORT, strange))))
    (finding,) = done.json["findings"]
    assert (done.code, finding["rule"], line_of(finding)) == (3, "setting-unknown", strange)


def test_limit_narrows_the_report_and_not_the_majority(tmp_path):
    fabric(tmp_path, leaf1=switch("leaf1", PRIORITY_4), leaf4="")
    assert [lint(tmp_path, "--limit", names).code for names in ("leaf1", "leaf[2-3]", "leaf4", "leaf9")] == [1, 0, 3, 2]
    assert {each["rule"] for each in errors(lint(tmp_path))} == {"invalid-config", "pfc-priority-mismatch"}


@pytest.mark.parametrize("files", [{}, {"README": "Backups."}, {"oob1": switch("oob1", "", ["switchport"])}])
def test_checking_nothing_is_no_success(tmp_path, files):
    assert lint(write(tmp_path, files)).code == 2


@pytest.mark.parametrize(
    "more", [(), ("--live",), ("--configs", ".", "--workers", "2"), ("--configs", ".", "--access", "a")]
)
def test_usage_that_would_be_ignored_is_refused(more):
    done = cli("lint", *more, "--format", "json")
    assert (done.code, done.json["findings"][0]["rule"]) == (2, "invalid-usage")


def copy(shared, folder, *patterns):
    return [Path(shutil.copy(file, folder)) for each in patterns for file in sorted((shared / "corpus").glob(each))]


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("eos/amd_7388_roce.cfg", "priority-flow-control priority 3 no-drop"),
        ("junos/*qfx5240*", "congestion-notification-profile cnp;"),
        ("nxos/aipod_backend_*", "priority-flow-control mode on"),
        ("nxos/aipod_backend_leaf1.cfg", "pause pfc-cos 3"),
    ],
)
def test_a_vendors_design_is_clean_until_it_loses_a_pfc_line(shared, tmp_path, pattern, line):
    first = copy(shared, tmp_path, pattern)[0]
    assert lint(tmp_path).code == 0
    first.write_text(first.read_text().replace(line, "", 1))
    assert [(each["rule"], each["file"]) for each in errors(lint(tmp_path))] == [("pfc-missing-on-hop", str(first))]


def test_unrelated_designs_and_switches_without_roce_give_no_error(shared, tmp_path):
    copy(shared, tmp_path, "cumulus/era-*", "junos/*spine1*", "nxos/aipod_*leaf1*", "sonic/*lossless-pg.json")
    done = lint(write(tmp_path, {"other.cfg": switch("other", PRIORITY_4.replace(" 4", " 5"))}))
    assert (done.code, done.json["without_roce"]) == (0, ["oob-switch-01", "spine002-001-1"])
    assert {"pfc-priority-mismatch", "dscp-map-mismatch"} <= {each["rule"] for each in done.json["findings"]}


@pytest.mark.parametrize(
    ("file", "binding"),
    [
        ("spine2.set", ".* interfaces .* scheduler-map .*\n"),
        ("spine1.cfg", ".*service-policy type queuing .*\n"),
        ("leaf2.json", ',\\s*"wred_profile": "\\w+"'),
        ("leaf3.yaml", " *congestion-control:\n *profile: .*\n"),
    ],
)
def test_ecn_that_is_defined_and_bound_nowhere_is_missing(tmp_path, file, binding):
    text = (ROOT / "golden/mixed/switches" / file).read_text()
    assert not errors(lint(write(tmp_path, {file: text})))
    assert "ecn-missing-on-hop" in {
        each["rule"] for each in errors(lint(write(tmp_path, {file: re.sub(binding, "", text)})))
    }


def test_a_sonic_switchs_service_ports_carry_no_roce(shared, tmp_path):
    text = (shared / "corpus/sonic/qos-arista7060x6.json").read_text()
    assert not errors(lint(write(tmp_path, {"leaf1.json": text})))
    edited = re.sub('.*"pfc_enable".*\n', "", text, count=1)
    assert [each["ports"] for each in errors(lint(write(tmp_path, {"leaf1.json": edited})))] == [["leaf1:Ethernet0"]]
