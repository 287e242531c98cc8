"""What the fuzzer has found, each in its smallest form."""

import json

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys, names
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.rollout.journal import read_history
from tests.fuzz.targets import TARGETS

VAST = "9" * 5000


@pytest.fixture(autouse=True)
def _in_scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def edited(name, old, new):
    """What a target makes of its first seed, once that is edited."""
    text = TARGETS[name].seeds()[0].decode()
    assert old in text
    return TARGETS[name].run(text.replace(old, new).encode())


def test_numbers_too_long_for_a_range_are_not_folded_into_one():
    assert names.fold(["gpu1234567890", "gpu1234567891"]) == ["gpu1234567890", "gpu1234567891"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"hardware":0', '"hardware":1'),
        ('"hardware":0', '"hardware":-1'),
        ('"platform":"mlx5"', '"platform":"other"'),
        ('{"trust":"dscp"}', '{"fraction":"1/0"}'),
        ('{"trust":"dscp"}', '{"lane":3}'),
        ('"device":"gpu1"', '"device":"gpu9"'),
    ],
)
def test_a_plan_whose_checksum_holds_must_still_make_sense(old, new):
    with pytest.raises(InputError, match="holds what this release does not know"):
        edited("plan", old, new)


def test_a_journal_record_with_settings_that_cannot_be_decoded_is_torn(tmp_path):
    edited("journal", '{"trust": "dscp"}', '{"other": 1}')
    assert read_history(tmp_path / "journal.log").torn


@pytest.mark.parametrize("settings", [{"values": []}, {"values": {"buffers.alpha": {"fraction": "1/0"}}}])
def test_a_snapshot_with_settings_that_cannot_be_decoded_shows_no_device(settings):
    assert edited("snapshot", '"settings": [', '"settings": [')
    assert not edited("snapshot", '"settings": [', f'"settings": [{json.dumps(settings)}, ')


@pytest.mark.parametrize("family", platforms.NIC_FAMILIES)
@pytest.mark.parametrize("digits", [400, 5000])
def test_a_vast_number_in_a_hosts_output_is_refused_at_its_line(family, digits):
    with pytest.raises(InputError, match="longer than any that a host prints") as caught:
        platforms.get(family).parse({"ip.txt": f"$ ip link\n2: eth0: <UP> mtu {'9' * digits} qdisc mq\n"})
    assert caught.value.findings[0].origin.line == 2


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("dscp:26,", "dscp:26,64,", keys.DSCP[26]),
        ("cnp_802p_prio:7", "cnp_802p_prio:8", keys.CNP_PRIORITY),
        ("cnp_dscp:48", "cnp_dscp:64", keys.CNP_DSCP),
    ],
)
def test_a_dscp_or_priority_that_no_nic_can_hold_is_unknown(old, new, key):
    assert key in edited("mlx5-config", old, old)["eth0"]
    assert key in edited("mlx5-config", old, new)["eth0"].unknown


def test_a_vast_speed_is_no_speed_on_sonic():
    sonic, capture = platforms.get("sonic"), {"config_db.json": json.dumps({"PORT": {"Ethernet0": {"speed": VAST}}})}
    assert sonic.outline(sonic.parse(capture), capture).speeds == {}


@pytest.mark.parametrize(
    "statements",
    [
        ["class-of-service forwarding-classes queue {} spare"],
        ["vlans blue vlan-id {}", "interfaces et-0/0/9 unit 0 family ethernet-switching vlan members 5"],
        ["vlans blue vlan-id 5", "interfaces et-0/0/9 unit 0 family ethernet-switching vlan members {}"],
    ],
)
def test_a_vast_number_on_junos_is_taken_like_any_word_that_is_no_number(statements):
    def read(word):
        lines = ["interfaces et-0/0/9 mtu 9216", "vlans blue l3-interface irb.5", *statements]
        reading = platforms.get("junos").parse({"a.set": "".join(f"set {line}\n" for line in lines).format(word)})
        return {port: held.values for port, held in reading.settings.items()}

    assert read(VAST) == read("word") != {}


def test_a_link_baseline_with_a_speed_that_no_port_has_is_damaged():
    with pytest.raises(InputError, match=r"is damaged at ports\..*\.speed"):
        edited("link-baseline", '"speed": 4', '"speed": ' + "9" * 400)
