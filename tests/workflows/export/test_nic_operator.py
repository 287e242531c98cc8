import re
import subprocess

import pytest

from tests.support import MIXED, cli
from tests.workflows.export.support import documents, export, is_noted, written

OTHER_CNP = "policy: {classes: {cnp: {dscp: 46, priority: 5}}}"
TOPOLOGY = """
topology:
  layout: rail-optimized
  speed: 400G
  hosts: {names: "%s", nic: %s, rails: %s}
  leaf: {platform: eos, model: 7060DX5-64S, length: 3m}
  spine: {platform: eos, model: 7060DX5-64S, length: 30m}
"""


def firmware(template):
    return {entry["name"]: entry["value"] for entry in template["spec"]["template"]["rawNvConfig"]}


def test_the_template_has_the_intents_qos_and_its_cnp_on_both_ports(tmp_path):
    (template,) = documents(export(tmp_path, "nic-operator", OTHER_CNP, "--vfs", "8", "--namespace", "nics"))
    assert template["metadata"] == {"name": "dlnet-base-connectx-7-1-1021", "namespace": "nics"}
    assert template["spec"]["nicSelector"] == {"nicType": "1021"}
    body = template["spec"]["template"]
    assert (body["numVfs"], body["roceOptimized"]["qos"]) == (
        8,
        {"trust": "dscp", "pfc": "0,0,0,1,0,0,0,0", "tos": 106},
    )
    assert firmware(template) == {
        "CNP_DSCP_P1": "46",
        "CNP_DSCP_P2": "46",
        "CNP_802P_PRIO_P1": "5",
        "CNP_802P_PRIO_P2": "5",
    }


def test_dcqcn_that_is_off_leaves_the_firmwares_mask(tmp_path):
    text = "policy: {mode: pfc-only, dcqcn: {enabled: false}, classes: {roce: {ecn: off}}}"
    (template,) = documents(export(tmp_path, "nic-operator", text))
    masks = [int(firmware(template)[f"ROCE_CC_PRIO_MASK_P{port}"]) for port in (1, 2)]
    assert [mask & 1 << 3 for mask in masks] == [0, 0]


def test_each_plane_is_a_port_and_each_pci_id_a_template(tmp_path):
    planes = cli("export", "nic-operator", written(tmp_path, TOPOLOGY % ("gpu[1-2]", "connectx-8", "[[a, b, c, d]]")))
    assert [firmware(each)["CNP_DSCP_P4"] for each in documents(planes)] == ["48"]
    older = cli("export", "nic-operator", written(tmp_path, TOPOLOGY % ("gpu[1-2]", "connectx-6", "[a]")))
    assert [each["spec"]["nicSelector"]["nicType"] for each in documents(older)] == ["101b", "101d", "101f"]


def test_the_labels_put_each_node_under_its_own_template(tmp_path):
    text = """
        name: Pod (A) with a name that is longer than any label in Kubernetes may be
        overrides: [{match: {devices: 'gpu[3-4]'}, policy: {classes: {cnp: {dscp: [49, 48]}}}}]
        policy: {classes: {cnp: {dscp: [48, 49]}}}
    """
    export(tmp_path, "nic-operator", text, "--out", tmp_path / "out")
    (tmp_path / "kubectl").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "kubectl").chmod(0o755)
    calls = subprocess.check_output([tmp_path / "out/label-nodes.sh"], env={"PATH": str(tmp_path)}, text=True)
    labelled = {call.split()[-1]: call.split()[3:-1] for call in calls.splitlines()}
    picked = {}
    for template in documents(export(tmp_path, "nic-operator", text)):
        ((key, value),) = template["spec"]["nodeSelector"].items()
        assert all(
            re.fullmatch("[a-z0-9][-a-z0-9]{0,61}[a-z0-9]", name) for name in (value, template["metadata"]["name"])
        )
        picked[firmware(template)["CNP_DSCP_P1"]] = labelled[f"{key}={value}"]
    assert picked == {"48": ["gpu1", "gpu2"], "49": ["gpu3", "gpu4"]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("", "gpu[1-4]: connectx-7 is not given ip_mtu 9000"),
        ("", "gpu[1-4]: numVfs is required, and 0 switches SR-IOV off"),
        ("", "queue 3 90%; queue 6 strict"),
        ("policy: {dcqcn: {increase_timer: 55us}}", "is not given dcqcn.increase_timer 55us"),
        ("policy: {classes: {roce: {dscp: 10}}}", "WILL NOT PAUSE DSCP 10 as priority 3"),
        ("overrides: [{match: {devices: gpu1}, policy: {trust: keep}}]", "gpu1: connectx-7 is left out, since a"),
        (
            "policy: {classes: {cnp: {dscp: [48, 49]}}}\n"
            "overrides: [{match: {ports: 'gpu1:eth1'}, policy: {classes: {cnp: {dscp: [49, 48]}}}}]",
            "gpu1: connectx-7 is left out, since its ports differ",
        ),
    ],
)
def test_what_a_template_cannot_hold_is_said(tmp_path, text, note):
    done = export(tmp_path, "nic-operator", text)
    assert is_noted(done, note), done.said


def test_other_nics_are_named(tmp_path):
    assert is_noted(export(tmp_path, "nic-operator", base=MIXED), "gpu[3-4]: thor2 is left out")


@pytest.mark.parametrize(
    ("names", "nic", "cause"), [("gpu[1-2]", "thor2", "only NVIDIA"), ("a_[1-2]", "connectx-7", "name")]
)
def test_no_host_for_the_operator_is_an_error(tmp_path, names, nic, cause):
    done = cli("export", "nic-operator", written(tmp_path, TOPOLOGY % (names, nic, "[eth0]")))
    assert (done.code, done.out) == (2, "")
    assert cause in done.said


@pytest.mark.parametrize("option", [("--namespace", "Not/One"), ("--vfs", "-1")])
def test_bad_options_are_refused(tmp_path, option):
    assert export(tmp_path, "nic-operator", "", *option).code == 2
