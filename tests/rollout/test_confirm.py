"""The last moments of a change: links that must come back, a timer that runs, and a confirm that may be lost."""

import time
from functools import partial
from types import SimpleNamespace

import pytest

from dlnet_cfg import lab, platforms
from dlnet_cfg.rollout import forward, soak

pytestmark = pytest.mark.slow

LEAF1 = ("leaf1",)
WAITING = "wave 1/1: waiting for links"


@pytest.fixture
def skip(monkeypatch):
    """Moves the push's clock on. The device's stays, so it would still take a confirm."""
    skipped = []
    clock = SimpleNamespace(time=time.time, monotonic=lambda: time.monotonic() + sum(skipped))
    for module in (forward, soak):
        monkeypatch.setattr(module, "time", clock)
    return skipped.append


@pytest.mark.parametrize("second", ["request", "reply"])
def test_a_confirm_that_is_lost_twice_undoes_the_push(switches, lose, second):
    lose("confirm", "request", second)
    done = switches.start(limit=LEAF1)
    assert (done.ending, done.cause) == ("rolled-back", "leaf1: it does not answer the confirm")
    assert (switches.records("confirmed"), switches.moved(), switches.pending("leaf1")) == ([], [], ())


def test_a_confirm_that_arrived_needs_no_reply_either_way(switches, lose):
    lose("confirm", "reply", "reply")
    assert switches.start(limit=LEAF1).ending == "done"
    assert (switches.undo().ending, switches.moved(), switches.pending("leaf1")) == ("rolled-back", [], ())


def test_an_undo_that_is_not_confirmed_is_not_called_done_until_it_is(switches, lose):
    switches.start(limit=LEAF1)
    lose("confirm", "request")
    done = switches.undo()
    assert (done.ending, switches.records("undone")) == ("not-restored", [])
    assert done.attention["leaf1"].endswith("its timer will redo the change")
    assert (switches.undo().ending, switches.moved(), switches.pending("leaf1")) == ("rolled-back", [], ())


def test_the_checkpoint_leaves_no_unconfirmed_undo_to_redo_the_change(switches, lose):
    deeds = {"verifying": lambda: switches.operator.stop.set(), "stopping": partial(lose, "confirm", "request")}
    done = switches.start(deeds, limit=LEAF1)
    assert (done.ending, switches.moved(), switches.pending("leaf1")) == ("rolled-back", [], ())


@pytest.mark.parametrize(("moment", "never"), [("soaking", "gated"), ("confirming", "confirmed")])
def test_no_confirm_is_sent_in_the_last_seconds_of_the_timer(switches, skip, moment, never):
    done = switches.start({f"wave 1/1: {moment}": partial(skip, 595)}, limit=LEAF1, timer=600)
    assert (done.ending, switches.records(never), switches.moved()) == ("rolled-back", [], [])
    assert done.cause.endswith("ran out before the confirm; give a longer --timer")


@pytest.mark.parametrize(("step", "timer", "fires"), [(60, 601, 660), (1, None, 120)])
def test_the_journal_has_the_timer_as_it_is_rounded_up(switches, monkeypatch, step, timer, fires):
    monkeypatch.setattr(type(platforms.get("eos")), "timer_step", step)
    switches.want("rollout: {gates: {settle: 36s}}")  # which takes the default just past a minute
    switches.start(limit=LEAF1, timer=timer)
    (applying,) = switches.records("applying")
    assert applying["deadline"] - applying["time"] == pytest.approx(fires, abs=5)


def unplugged(switches, settle, deeds=()):
    """A push whose flap leaves a link down, and how often it waited for that link."""
    switches.want(f"rollout: {{gates: {{settle: {settle}}}}}")
    unplug = partial(lab.fault, switches.lab, "leaf1", "unplugged", "Ethernet33/1")
    done = switches.start({"wave 1/1: applying": unplug, **dict(deeds)}, limit=LEAF1, timer=600)
    return done, sum(text.startswith(WAITING) for text in switches.operator.heard)


@pytest.mark.parametrize(("settle", "waited"), [("30s", 30), ("610s", 595)], ids=["settle", "timer"])
def test_a_link_that_stays_down_is_waited_for_only_so_long_and_fails_the_wave(switches, skip, settle, waited):
    done, waits = unplugged(switches, settle, {WAITING: partial(skip, waited)})
    assert (done.ending, waits, switches.moved()) == ("rolled-back", 1, [])
    assert done.cause == "the links gate of wave 1 failed: leaf1:Ethernet33/1, spine1:Ethernet1/1 went down"


def test_a_link_that_comes_back_in_time_fails_nothing(switches):
    done, _ = unplugged(switches, "30s", {WAITING: partial(switches.fault, "leaf1", "none")})
    assert done.ending == "done", done.cause
