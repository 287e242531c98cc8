"""What the fuzzer has found, each in its smallest form."""

import json

import pytest

from dlnet_cfg.fabric import names
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.rollout.journal import read_history
from tests.fuzz.targets import TARGETS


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
