from pathlib import Path

import pytest

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.verify.links import baseline
from tests.verify.links.scene import FABRIC, GB, Scene, gaps, light

NIC, PORT = "gpu1:eth0", "leaf1:Ethernet1/1"
VERSION_1 = Path(__file__).with_name("baseline-1.json")


@pytest.fixture
def usual(tmp_path):
    baseline.save(Scene().health().inquiry, tmp_path / "usual.json")
    return baseline.load(tmp_path / "usual.json", FABRIC)


def test_light_that_fades_within_its_limits(usual):
    assert Scene().show(PORT, light=light(rx=-1.2)).verify(usual).findings == []
    assert "3.5 dB less" in Scene().show(PORT, light=light(rx=-3)).only("link-below-baseline", usual).message


def test_a_link_with_a_finding_of_its_own_is_not_told_twice(usual):
    Scene().show(PORT, light=light(rx=-9)).only("link-marginal", usual)


def test_pauses_that_rise_with_the_load_are_no_change(usual):
    scene = Scene().pause(PORT, 6000, flowing=20 * GB)
    assert scene.only("link-below-baseline", usual).ports == (PORT,)
    assert scene.count(PORT, packets=15_000_000).verify(usual).findings == []


def test_version_1_still_opens_and_says_what_it_lacks():
    found = Scene().show(NIC, light=light(rx=-3)).verify(baseline.load(VERSION_1, FABRIC))
    assert {each.subject: each.ports[0] for each in found.findings} == {f"light {NIC}": NIC, "speed": PORT}
    assert set(gaps(found, "link-below-baseline")) == {
        "the baseline lacks some of its ports",
        "the baseline has no rates, since it was idle then",
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "is not of version 1"),
        ('"base"', '"other"', "is of other, and not of base"),
        ("link baseline", "benchmark", "holds no link baseline"),
        ("0.5", "NaN", "is damaged at ports.gpu1:eth0.light.1"),
        ("}", "", "is not whole JSON"),
    ],
)
def test_a_bad_baseline_is_refused(tmp_path, old, new, cause):
    (tmp_path / "bad.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        baseline.load(tmp_path / "bad.json", FABRIC)
