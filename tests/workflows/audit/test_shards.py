import shutil
from pathlib import Path

import pytest

from dlnet_cfg.drift.shards import shard_of
from tests.support import cli, intent
from tests.workflows.audit.support import NO_PFC, found, with_status


def test_a_name_always_falls_in_the_same_shard():
    assert [shard_of(name, 3).number for name in ("leaf1", "leaf2", "spine1", "gpu1", "gpu2")] == [2, 2, 0, 2, 0]


@pytest.fixture
def last(still):
    """The file and the devices of the last of three shards."""
    still.save(0, 3)
    still.save(1, 3)
    path, names = still.save(2, 3)
    assert names
    return path, names


def assert_unreachable(done, names, reason):
    assert (done.code, with_status(done, "unreachable")) == (3, names)
    assert all(reason in done.json["devices"][name]["error"] for name in names)


def test_a_missing_shard_is_unreachable(still, last):
    assert still.judge().code == 0
    last[0].unlink()
    assert_unreachable(still.judge(), last[1], "shard 2/3 is missing")


def test_no_shard_at_all_is_unreachable(still):
    assert_unreachable(still.judge("--max-age", "1h"), set(still.devices), "has no")


def test_a_stale_shard_is_unreachable(still, last):
    still.save(2, 3, minutes_ago=90)
    assert_unreachable(still.judge(), last[1], "stale")
    assert still.judge("--max-age", "2h").code == 0
    still.save(2, 3, minutes_ago=-90)
    assert_unreachable(still.judge(), last[1], "future")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: text.replace("9000", "9001"),
        lambda text: text.replace('"version": 1', '"version": 2'),
    ],
)
def test_a_damaged_shard_is_unreachable(still, last, damage):
    last[0].write_text(damage(last[0].read_text()))
    assert_unreachable(still.judge(), last[1], "damaged")


def test_a_copy_of_another_shard_is_unreachable(still, last):
    shutil.copy(still.saved / "shard-0.json", last[0])
    assert_unreachable(still.judge(), last[1], "holds shard 0")


def test_a_shard_of_another_intent_is_unreachable_but_a_comment_changes_nothing(still, last):
    base = still.folder / "base.yaml"
    intent(still.folder, "# a comment", base)
    assert still.judge().code == 0
    intent(still.folder, "policy: {mtu: 9100}", base)
    assert_unreachable(still.judge(), set(still.devices), "another intent")


def test_shards_of_another_count_are_unreachable_until_the_new_set_is_whole(still, last):
    _, names = still.save(0, 2)
    assert_unreachable(still.judge(), set(still.devices) - names, "is one of 3 shards")
    still.save(1, 2)
    assert still.judge().code == 0


def test_a_snapshot_of_version_1_opens(still):
    shutil.copy(Path(__file__).with_name("shard-0.json"), still.saved)
    assert found(still.judge("--max-age", "876000h")) == [("pfc-missing-on-hop", "leaf1")]


def test_shards_give_the_findings_of_one_file(still):
    still.edit("leaf1", NO_PFC)
    still.devices["gpu2"] = "no answer"
    whole = still.audit().json
    for number in range(3):
        still.save(number, 3)
    assert still.judge().json | {"history": None} == whole | {"history": None}


@pytest.mark.parametrize(
    "arguments",
    [
        "--shard 0/3",
        "--max-age 1h",
        "--save d --shard 3/3",
        "--save d --shard 1",
        "--save d --limit leaf1",
        "--save d --configs d",
        "--save d --format prometheus",
        "--configs d --max-age 0s",
    ],
)
def test_options_that_would_do_nothing_are_refused(still, arguments, monkeypatch):
    monkeypatch.chdir(still.folder)
    done = cli("audit", still.intent, *arguments.split())
    assert (done.code, "access file" in done.said) == (2, False)
