"""The driver, through unmodified NAPALM, against a running lab."""

import gc
import logging
import socket
from dataclasses import replace

import pytest

from dlnet_cfg import lab
from dlnet_cfg.platforms.eos import PLATFORM, counters
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from tests.lab.support import connect, two_switches, wait_until
from tests.platforms.eos.support import ONE, ROCE, drift, fitted, plan, switch

DEVICE = switch([ONE])
WANTED = fitted(ROCE, [ONE])
RUN = "DLNET-run"
SESSION = f"{RUN}-1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    lab.up(two_switches(), folder)
    yield folder
    lab.down(folder)


@pytest.fixture
def login(folder):
    yield load_access(folder / "access.yaml").login("leaf1")
    lab.fault(folder, "leaf1", "none")
    lab.reboot(folder, "leaf1")


def apply(login, timer=60):
    """Over a connection that is closed and collected afterwards."""
    with PLATFORM.driver()(DEVICE, login) as driver:
        change = plan(PLATFORM.parse(driver.read(), DEVICE), DEVICE, WANTED)
        driver.apply(SESSION, change.commands, change.inverse, timer)
    del driver
    gc.collect()
    return change


def is_changed(driver):
    return not drift(WANTED[ONE], PLATFORM.parse(driver.read(), DEVICE).settings[ONE])


def state(driver):
    status = driver.status()
    return status.pending, status.unsaved


def test_a_change_waits_for_its_confirm_and_is_saved_only_when_asked(folder, login):
    start = lab.show(folder, "leaf1", startup=True)
    change = apply(login)
    with PLATFORM.driver()(DEVICE, login) as driver:
        assert is_changed(driver)
        assert state(driver) == ((SESSION,), True)
        driver.confirm(SESSION)
        driver.abort(SESSION)
        assert state(driver) == ((), True)
        assert lab.show(folder, "leaf1", startup=True) == start
        driver.save(change.save)
        assert is_changed(driver)
        assert state(driver) == ((), False)
        driver.apply(f"{RUN}-undo", change.inverse, change.commands, 60)
        driver.confirm(f"{RUN}-undo")
        driver.save(change.unsave)
    assert lab.show(folder, "leaf1") == lab.show(folder, "leaf1", startup=True) == start


def test_the_timer_reverts_and_a_late_confirm_is_refused(folder, login):
    start = lab.show(folder, "leaf1")
    apply(login, timer=1)
    wait_until(lambda: lab.show(folder, "leaf1") == start)
    with PLATFORM.driver()(DEVICE, login) as driver:
        with pytest.raises(RefusedError, match="timer"):
            driver.confirm(SESSION)
        driver.abort(SESSION)
        assert state(driver) == ((), False)


def test_a_new_connection_can_abort(folder, login):
    start = lab.show(folder, "leaf1")
    apply(login)
    with PLATFORM.driver()(DEVICE, login) as driver:
        driver.abort(SESSION)
        assert state(driver) == ((), False)
    assert lab.show(folder, "leaf1") == start


def test_a_refused_line_is_named_and_leaves_nothing(login):
    with PLATFORM.driver()(DEVICE, login) as driver:
        with pytest.raises(RefusedError, match="'mtu 99999' failed"):
            driver.apply(SESSION, [f"interface {ONE}", "qos trust cos", "mtu 99999"], [], 60)
        assert state(driver) == ((), False)


def test_a_refused_commit_is_taken_back_by_abort(folder, login):
    lab.fault(folder, "leaf1", "reject-change")
    with pytest.raises(RefusedError, match="rejected"):
        apply(login)
    with PLATFORM.driver()(DEVICE, login) as driver:
        driver.abort(SESSION)
        assert state(driver) == ((), False)


def test_someone_elses_session_is_shown_respected_and_never_aborted(folder, login):
    other = connect(folder, "leaf1")
    other.config_session = "theirs"
    other.load_merge_candidate(config="hostname renamed")
    with pytest.raises(RefusedError, match="pending: theirs"):
        apply(login)
    with PLATFORM.driver()(DEVICE, login) as driver:
        with pytest.raises(RefusedError, match="ours"):
            driver.abort("theirs")
        assert driver.status().pending == ("theirs",)
    other.close()


def test_a_timer_that_would_wrap_is_refused(login):
    with pytest.raises(RefusedError, match="24 hours"):
        apply(login, timer=24 * 3600 + 5)


def test_a_checkpoint_is_restored_and_released_with_its_run_alone(folder, login):
    start = lab.show(folder, "leaf1")
    with PLATFORM.driver()(DEVICE, login) as driver:
        assert driver.checkpoint(f"{RUN}-before")
        assert driver.checkpoint("DLNET-other")
        apply(login)
        driver.confirm(SESSION)
        driver.restore(f"{RUN}-before")
        assert lab.show(folder, "leaf1") == start
        driver.release(RUN)
        driver.restore("DLNET-other")
        with pytest.raises(RefusedError, match="No such file"):
            driver.restore(f"{RUN}-before")
    apply(login)  # the session's name is free again


def test_no_answer_to_a_write_is_an_unknown_outcome(folder, login):
    lab.fault(folder, "leaf1", "timeout-after-change")
    with pytest.raises(UnreachableError):
        apply(replace(login, timeout=1))
    with PLATFORM.driver()(DEVICE, login) as driver:
        assert driver.status().pending == (SESSION,)


def test_counters_survive_a_command_that_the_switch_lacks(login, monkeypatch):
    monkeypatch.setattr(counters, "GATE_COMMANDS", {"show novelty": 1} | counters.GATE_COMMANDS)
    with PLATFORM.driver()(DEVICE, login) as driver:
        wait_until(lambda: driver.counters()[ONE].up)
        counted = driver.counters()[ONE]
    assert None not in (counted.link_downs, counted.packets, counted.pause_frames, counted.storms)
    assert set(counted.drops) == set(range(8))


def test_failures_to_connect_give_their_cause_and_nothing_is_printed_or_logged(login, monkeypatch, capfd, caplog):
    monkeypatch.setenv("WRONG", "hunter2")
    caplog.set_level(logging.DEBUG)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for changed, said in (
            ({"ca": None}, "certificate"),
            ({"password_file": None, "password_env": "WRONG"}, "did not accept the login"),
            ({"password_file": None}, "needs a password"),
            ({"port": closed.getsockname()[1]}, "refused"),
        ):
            with pytest.raises(UnreachableError, match=said) as caught:
                PLATFORM.driver()(DEVICE, replace(login, **changed))
            assert "hunter2" not in str(caught.value)
    apply(login)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
