"""The journal and the state folder, without devices."""

import zlib
from datetime import UTC, datetime

import pytest

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.rollout.journal import Event, Journal, read_history
from dlnet_cfg.rollout.outcome import HaltError, PushRefusedError
from dlnet_cfg.rollout.store import Header, Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.log"


def test_a_journal_that_only_asked_for_a_checkpoint_may_have_one(path):
    body = b'{"event":"checkpointing","time":1.5,"device":"leaf1"}'
    path.write_bytes(b"%08x %s\n" % (zlib.crc32(body), body))
    history = read_history(path)
    assert (history.torn, history.of("leaf1").checkpointed) == (False, True)
    Journal(path).write(Event.NO_CHECKPOINT, device="leaf1")
    assert not read_history(path).of("leaf1").checkpointed


def test_a_journal_that_is_gone_is_torn(path):
    assert read_history(path).torn


def test_the_records_after_a_damaged_one_still_count(path):
    journal = Journal(path)
    for name in ("leaf1", "leaf2"):
        for event in (Event.APPLYING, Event.APPLIED, Event.CONFIRMED):
            journal.write(event, device=name, wave=1, digest="new" if event is Event.APPLIED else "")
    path.write_bytes(path.read_bytes().replace(b"leaf1", b"leaf7", 1))
    history = read_history(path)
    assert (history.torn, history.touched, history.of("leaf1").latest) == (True, ["leaf2"], "new")
    assert history.of("leaf2").steps[1].confirmed


def test_a_journal_that_has_failed_once_lets_only_the_way_back_go_on(path):
    journal = Journal(path)
    journal.write(Event.APPLYING, device="leaf1", wave=1)
    path.write_bytes(b"")
    for _ in range(2):
        with pytest.raises(HaltError, match="cut short"):
            journal.write(Event.APPLYING, device="leaf2", wave=1)
    journal.note(Event.UNDONE, device="leaf1", wave=1)
    assert (journal.history.touched, journal.history.of("leaf1").steps) == (["leaf1"], {})
    assert read_history(path).torn


def header(**endpoints):
    blank = dict.fromkeys(("fabric", "intent", "user", "access"), "x") | {"commit": None, "timer": None}
    terms = {"consents": (), "limit": (), "soak": 0, "has_check": False}
    return Header(started=datetime.now(UTC), endpoints=endpoints, **blank, **terms)


def test_only_runs_that_share_a_device_exclude_each_other(tmp_path):
    store = Store(tmp_path)
    assert store.in_progress() == set()
    with store.begin(header(leaf1="a:1", leaf2="b:1")) as first, store.begin(header(leaf1="c:1")) as second:
        assert (store.in_progress(), first.number, second.number) == ({first.name, second.name}, 1, 2)
        assert not (first.left_changes or first.is_resumable)
        with pytest.raises(PushRefusedError, match=first.name), store.begin(header(other="b:1")):
            pass
    assert store.runs() == []


def test_what_else_is_in_the_state_folder_stops_no_run(tmp_path):
    for name in (".00007-draft", "kept-by-hand"):
        (tmp_path / "runs" / name).mkdir(parents=True)
    (tmp_path / "runs" / "notes.txt").touch()
    store = Store(tmp_path)
    (stray,) = store.runs()
    assert (stray.name, stray.header, stray.shares(["a:1"])) == ("kept-by-hand", None, False)
    with store.begin(header(leaf1="a:1")) as run:
        assert run.number == 1


def test_a_state_folder_that_cannot_be_read_is_not_taken_for_empty(tmp_path):
    (tmp_path / "runs").touch()
    with pytest.raises(InputError, match="cannot read"):
        Store(tmp_path).runs()
