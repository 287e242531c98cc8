"""With no links, a port is held to the majority."""

from pathlib import Path

from tests.drift.configs import FABRIC_PORT, PROFILE, nic, port, switch, write
from tests.support import cli

PFC = "   priority-flow-control priority 3 no-drop\n"
TWO_PRIORITIES = PROFILE.replace(PFC, PFC + PFC.replace("3", "4"))
LOSSY = "".join(line for line in PROFILE.splitlines(keepends=True) if "priority-flow-control" not in line)


def found(folder, switches, hosts=()):
    files = {f"{name}.cfg": text for name, text in switches.items()} | dict(hosts)
    findings = cli("lint", "--configs", write(folder, files), "--format", "json").json["findings"]
    return {(each["severity"], each["rule"], *each["devices"]) for each in findings if each["severity"] != "info"}


def leaves(usual, **odd):
    return {name: switch(name, odd.get(name, usual)) for name in ("leaf1", "leaf2", "leaf3")}


def test_a_spare_lossless_priority_is_a_warning(tmp_path):
    assert found(tmp_path, leaves(PROFILE, leaf2=TWO_PRIORITIES)) == {("warning", "pfc-priority-mismatch", "leaf2")}


def test_to_lack_a_priority_that_roce_does_not_use_is_a_warning(tmp_path):
    assert found(tmp_path, leaves(TWO_PRIORITIES, leaf2=PROFILE)) == {("warning", "pfc-priority-mismatch", "leaf2")}


def test_a_host_need_not_use_every_lossless_priority(tmp_path):
    assert found(tmp_path, leaves(TWO_PRIORITIES), {"gpu1/qos_eth0.txt": nic()}) == set()


def test_a_dscp_that_most_switches_keep_lossless_is_blamed_on_the_one_that_does_not(tmp_path):
    host = {"gpu1/qos_eth0.txt": nic(), "gpu1/eth0_default_roce_tos": "114\n"}  # DSCP 28
    odd = PROFILE + "qos map dscp 28 to traffic-class 1\n"
    assert found(tmp_path, leaves(PROFILE, leaf3=odd), host) == {("error", "roce-dscp-not-lossless", "leaf3")}


def test_a_dscp_in_the_other_lossless_priority(tmp_path):
    odd = TWO_PRIORITIES.replace("traffic-class 3", "traffic-class 4")
    assert ("error", "dscp-map-mismatch", "leaf1") in found(tmp_path, leaves(TWO_PRIORITIES, leaf1=odd))


def test_a_lossy_fabric_must_agree_on_its_dscp_too(tmp_path):
    odd = LOSSY.replace("traffic-class 3", "traffic-class 1")
    assert found(tmp_path, leaves(LOSSY, leaf1=odd)) == {("error", "dscp-map-mismatch", "leaf1")}


def test_a_small_mtu_is_a_fault_however_usual_once_a_host_is_known_to_send_more(tmp_path):
    small = [line.replace("9214", "1500") for line in FABRIC_PORT]
    switches = {"leaf1": switch("leaf1", lines=small, more=port("Ethernet9/1", *FABRIC_PORT))}
    link = "2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP mode DEFAULT group default\n"
    host = {"gpu1/qos_eth0.txt": nic(), "gpu1/ip_link.txt": link}
    assert ("error", "path-mtu-too-small", "leaf1") in found(tmp_path, switches, host)


def test_a_port_that_lacks_pfc_is_shown_one_that_has_it(tmp_path):
    files = {f"{name}.cfg": text for name, text in leaves(PROFILE, leaf1=PROFILE.replace(PFC, "")).items()}
    (finding,) = cli("lint", "--configs", write(tmp_path, files), "--format", "json").json["findings"]
    lines = [Path(each["file"]).read_text().splitlines(keepends=True)[each["line"] - 1] for each in finding["related"]]
    assert PFC in lines
