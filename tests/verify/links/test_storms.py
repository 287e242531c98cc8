import pytest

from dlnet_cfg.intent import load_fabric
from tests.support import intent
from tests.verify.links.scene import GB, Scene, gaps

NIC, PORT = "gpu1:eth0", "leaf1:Ethernet1/1"


def storm(scene=None, watchdog=0.1):
    """From gpu1, up through leaf1 and both spines, and down to leaf2's NICs. Victims pause harder than it does."""
    scene = (scene or Scene()).pause(NIC, watchdog=watchdog)
    senders = [*scene.on("leaf1:")[1:], *(f"spine{n}:Ethernet{m}/1" for n in (1, 2) for m in (3, 4))]
    for sender in (*senders, *scene.on("leaf2:")[:4]):
        scene.pause(sender, 90_000, watchdog=watchdog)
    scene.count(PORT, "leaf2:Ethernet33/1", drops={3: 5000 * watchdog})
    return scene.count(*scene.on("gpu"), retransmits=800, rdma_tx_bytes=0)


@pytest.mark.parametrize("watchdog", [0, 0.1])
def test_a_storm_is_one_finding_at_its_origin(watchdog):
    scene = storm(watchdog=watchdog)
    found = scene.only("pause-storm")
    assert found.ports == (NIC, PORT)
    assert "16 links" in found.effect
    assert ("Watchdogs fired" in found.effect, "dropped" in found.effect) == (bool(watchdog),) * 2
    assert len(scene.verify().details["storms"][0]["paused"]) == 16


@pytest.mark.parametrize("unread", [["gpu1"], ["leaf1"], ["spine1", "spine2"], ["leaf1", "spine1", "spine2"]])
def test_the_origin_is_found_past_devices_that_were_not_read(unread):
    assert storm().without(*unread).only("pause-storm").ports == (NIC, PORT)


def test_where_both_ends_are_unread_the_trail_ends_at_the_switch():
    found = storm().without("gpu1", "leaf1").only("pause-storm")
    assert found.devices[0] == "leaf1"
    assert f"which may be {NIC}" in found.fix


def test_an_unmanaged_origin_is_named(tmp_path):
    more = """
        hosts: {store1: {managed: false, rails: [p0]}}
        links: [{a: "leaf1:Ethernet9/1", b: "store1:p0", speed: 400G}]
    """
    scene = Scene(load_fabric(intent(tmp_path, more))).pause("store1:p0").pause(PORT)
    assert scene.only("pause-storm").ports == ("store1:p0", "leaf1:Ethernet9/1")


def test_a_port_with_no_peer_in_the_intent_is_named(tmp_path):
    scene = Scene(load_fabric(intent(tmp_path, 'links: [{a: "leaf1:Ethernet9/1"}]'))).pause(PORT)
    found = scene.count("leaf1:Ethernet9/1", pauses_received={3: 25_000}, tx_bytes={3: 0}).only("pause-storm")
    assert found.message.startswith("whatever is cabled to leaf1:Ethernet9/1 pauses it")


def test_a_port_outside_the_intent_is_named():
    scene = Scene().pause("leaf1:Ethernet33/1").count("leaf1:Ethernet60/1", pauses_received={3: 25_000})
    assert "leaf1:Ethernet60/1" in scene.only("pause-storm").fix


def test_two_stuck_nics_are_two_findings():
    found = storm().pause("gpu3:eth1").verify().findings
    assert sorted((each.rule, each.ports[0]) for each in found) == [("pause-storm", NIC), ("pause-storm", "gpu3:eth1")]


def test_a_storm_comes_before_a_marginal_link():
    found = storm().count("gpu2:eth1", fcs_errors=900).verify().findings
    assert [each.rule for each in found] == ["pause-storm", "link-marginal"]


def test_a_short_storm_is_told_by_the_watchdog():
    assert Scene().pause(NIC, 600, flowing=19 * GB, watchdog=0.1).only("pause-storm").ports == (NIC, PORT)


def test_a_queue_that_the_watchdog_holds_shows_in_one_sample():
    found = Scene().show(PORT, "spine1:Ethernet1/1", stalled=(3,)).verify(samples=1).findings
    assert [(each.rule, each.ports[0]) for each in found] == [("pause-storm", NIC)]


def test_one_stopped_class_is_a_storm_while_another_flows(tmp_path):
    storage = "policy: {classes: {roce: {share: 50%}, disk: {dscp: 32, priority: 4, pfc: true, share: 40%}}}"
    scene = Scene(load_fabric(intent(tmp_path, storage))).pause(NIC).count(PORT, tx_bytes={3: 0, 4: 9 * GB})
    assert scene.only("pause-storm").ports[0] == NIC


def test_an_incast_that_pauses_hard_is_no_storm():
    scene = Scene()
    for sender in scene.on("leaf1:"):
        scene.pause(sender, 200_000, flowing=GB // 5)
    found = scene.count(*scene.on("gpu"), rdma_tx_bytes=GB // 6)
    assert found.verify().findings == []
    assert ("leaf1",) in gaps(found.without("leaf1").verify(), "pause-storm").values()


def test_flow_control_on_a_management_link_is_no_storm(tmp_path):
    more = """
        hosts: {bmc1: {managed: false, rails: [p0]}}
        links: [{a: "leaf1:Ethernet9/1", b: "bmc1:p0", network: management}]
        overrides: [{match: {network: management}, policy: {classes: {roce: {pfc: false}}}}]
    """
    scene = Scene(load_fabric(intent(tmp_path, more))).pause("bmc1:p0").count("leaf1:Ethernet9/1", pauses_sent={})
    assert scene.verify().findings == []


def test_a_slow_receiver_does_not_hide_a_stuck_nic():
    found = storm().pause("gpu2:eth0", 500_000, flowing=5 * GB).verify().findings
    assert [(each.rule, each.ports[0]) for each in found] == [("pause-storm", NIC), ("slow-receiver", "gpu2:eth0")]


def test_switches_that_stop_one_another_are_a_deadlock():
    scene = Scene()
    for sender in ("leaf1:Ethernet33/1", "spine1:Ethernet3/1", "leaf2:Ethernet35/1", "spine2:Ethernet1/1", PORT):
        scene.pause(sender)
    assert "leaf[1-2], spine[1-2] pause one another" in scene.only("cyclic-buffer-dependency").message


def test_an_unread_switch_is_neither_cleared_nor_traced_back_to_its_victim():
    scene = Scene().pause("leaf1:Ethernet1/1").without("leaf1")
    assert scene.only("pause-storm").fix.startswith("The trail ends at leaf1, which was not read.")
    assert scene.without("gpu2").only("pause-storm").fix.endswith("which may be gpu2:eth0.")
