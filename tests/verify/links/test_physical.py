import pytest

from dlnet_cfg.fabric.counters import Light
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.verify.links.check import check
from tests.support import intent
from tests.verify.links.scene import GB, Scene, gaps, light

NEAR, FAR = "leaf1:Ethernet33/1", "spine1:Ethernet1/1"


def test_a_loaded_fabric_with_huge_lifetime_totals_is_silent_and_wholly_checked():
    found = Scene().verify()
    assert (found.findings, found.not_checked, found.covered) == ([], [], "16 links over 10s")


@pytest.mark.parametrize("counter", ["fcs_errors", "symbol_errors", "fec_uncorrectable"])
def test_errors_are_rates_over_the_devices_own_time(counter):
    scene = Scene().count(FAR, **{counter: 50})
    scene.seconds["spine1"] = 200
    found = scene.only("link-marginal")
    assert (found.ports, found.severity) == ((FAR, NEAR), "error")
    assert f"{FAR} counts 50 " in found.message


def test_links_are_ranked_and_each_is_one_finding():
    scene = Scene().show("gpu1:eth0", light=light(rx=-8)).count(NEAR, symbol_errors=2).count(FAR, symbol_errors=1)
    scene.count("gpu2:eth1", fec_uncorrectable=90).count("gpu3:eth0", "leaf1:Ethernet3/1", link_downs=0.2)
    found = scene.count("gpu4:eth0", retransmits=500).verify()
    order = ["gpu2:eth1", NEAR, "leaf1:Ethernet3/1", "gpu1:eth0"]
    assert [each.ports[0] for each in found.findings] == order
    assert [each["port"] for each in found.details["marginal_links"]] == order
    assert [each.severity for each in found.findings] == ["error", "error", "error", "warning"]
    assert "went down 2 times" in found.findings[2].message


@pytest.mark.parametrize(
    ("near", "far", "fix"),
    [
        (light(rx=-11), light(), f"Clean the connector at {NEAR}, then at {FAR}, whose laser is in range"),
        (light(rx=-11), None, f"Clean the connector at {NEAR}, then at {FAR}. Then replace the module in {FAR}"),
        (light(rx=-11), light(tx=-8), f"Replace the module in {FAR}"),
        (light(rx=7.5), light(), f"fit an attenuator at {NEAR}"),
        (light(), light(), f"Clean and reseat {NEAR}"),
        ((), (), f"Reseat the cable at {NEAR}"),
    ],
)
def test_the_fix_says_which_end(near, far, fix):
    scene = Scene().count(NEAR, fec_uncorrectable=3).show(NEAR, light=near).show(FAR, light=far)
    assert fix in scene.only("link-marginal").fix


def test_light_is_held_against_the_modules_own_thresholds_only():
    found = Scene().show(NEAR, light=(Light("rx", 1, -12, -16, -14, 2, 4),)).show(FAR, light=(Light("rx", 1, -12),))
    assert found.verify().findings == []
    assert gaps(found.verify(), "link-marginal") == {"the outputs do not show the modules' thresholds": ("spine1",)}


def test_a_dark_lane_of_a_working_link_is_not_its_own():
    assert Scene().show(NEAR, light=(*light(), Light("rx", 5, -40, -10, -7))).verify().findings == []


def test_corrupt_frames_that_a_switch_passed_on_rank_below_their_source():
    found = Scene().count("leaf1:Ethernet1/1", fcs_errors=5, fec_uncorrectable=5).count(FAR, fcs_errors=9).verify()
    assert [each.ports[0] for each in found.findings] == ["leaf1:Ethernet1/1", FAR]
    assert found.findings[1].fix.startswith("Mend leaf1:Ethernet1/1 first")


def test_a_down_link_is_not_also_marginal_or_slow():
    scene = Scene().show(NEAR, FAR, up=False, speed=GB).show(FAR, light=light(rx=-40)).count(FAR, link_downs=0.1)
    assert scene.only("link-missing").message.endswith(f"no light reaches {FAR}")


def test_a_host_that_is_off_is_one_finding():
    scene = Scene().without("gpu2").show("leaf1:Ethernet2/1", "leaf2:Ethernet2/1", up=False)
    assert scene.only("link-missing").message == "all 2 links of gpu2 are down"


def test_a_dark_module_is_a_missing_link_where_no_state_is_shown():
    Scene().show(NEAR, FAR, up=None).show(NEAR, light=light(rx=-29.6)).only("link-missing")


def test_a_spare_port_may_be_down(tmp_path):
    scene = Scene(load_fabric(intent(tmp_path, 'links: [{a: "leaf1:Ethernet9/1"}]')))
    assert scene.show("leaf1:Ethernet9/1", up=False).verify().findings == []


def test_a_slow_link_is_seen_from_one_end():
    assert "200Gbps" in Scene().without("leaf1").show(FAR, speed=200 * GB).only("link-slow").message


def test_a_counter_that_went_backwards_is_not_judged():
    found = Scene().count(NEAR, fcs_errors=-5, drops={3: -9}, tx_bytes={0: 50 * GB, 3: -GB}).verify()
    assert found.findings == []
    for rule in ("link-marginal", "lossless-drops", "rdma-in-wrong-priority"):
        ((reason, devices),) = gaps(found, rule).items()
        assert ("cleared or wrapped" in reason, devices) == (True, ("leaf1",))


def test_one_sample_is_judged_on_light_and_state():
    found = Scene().show(NEAR, light=light(rx=-11)).count("gpu1:eth0", fcs_errors=9).verify(samples=1)
    assert [each.ports[0] for each in found.findings] == [NEAR]
    assert "one sample" in found.covered
    assert all("one sample" in reason for reason in gaps(found, "lossless-drops"))
    assert "lossless-drops" in {each.rule for each in found.not_checked} - set(found.checked)


def test_a_device_that_misses_the_second_sample_is_unread_but_its_light_is_judged():
    scene = Scene().show(NEAR, light=light(rx=-11))
    found = check(scene.fabric, [scene.rounds()[0], scene.without("leaf1").rounds()[1]]).verification
    assert (found.unread, found.findings[0].ports[0]) == ({"leaf1": "refused"}, NEAR)


def test_outputs_that_show_no_port_of_ours_are_no_pass():
    scene = Scene()
    rounds = scene.rounds()
    rounds[1].results["gpu1"].ports.clear()
    assert check(scene.fabric, rounds).verification.unread == {"gpu1": "its outputs show none of the intent's ports"}


def test_a_waived_link_leaves_the_list(tmp_path):
    fabric = load_fabric(intent(tmp_path, "waivers: [{rule: link-marginal, devices: spine1, reason: on order}]"))
    found = Scene(fabric).count(NEAR, fcs_errors=1).verify()
    assert (found.findings, found.details["marginal_links"], found.waived) == ([], [], 1)


@pytest.mark.parametrize(
    ("errors", "packets", "severity"),
    [(3, 5e6, "info"), (20, 5e6, "warning"), (60, 5e6, "error"), (3, 10, "error")],
)
def test_errors_are_weighed_against_what_the_link_carried(errors, packets, severity):
    scene = Scene().count(FAR, fcs_errors=errors / 100, packets=packets)
    scene.seconds["spine1"] = 100
    assert scene.only("link-marginal").severity == severity


def test_a_stray_error_explains_no_retransmits():
    found = Scene().count(FAR, fcs_errors=0.1).count("gpu4:eth1", retransmits=5000).verify().findings
    assert [each.rule for each in found] == ["rdma-retransmits", "link-marginal"]
