"""The way back when it is obstructed. It must never claim more than it has verified, nor undo another's work."""

import pytest

from dlnet_cfg.rollout.outcome import PushRefusedError
from dlnet_cfg.rollout.plan import Consent
from tests.rollout.switches import NTP
from tests.support import in_wave

pytestmark = pytest.mark.slow

FAILS = in_wave(2, "exit 1")  # by when leaf1 is confirmed
LEAF1 = ("leaf1",)


def with_step(plan, **fields):
    """The plan with another step for leaf1."""
    first, *rest = plan.waves
    (step,) = first.steps
    steps = (step.model_copy(update=fields),)
    return plan.model_copy(update={"waves": (first.model_copy(update={"steps": steps}), *rest)})


def with_inverse(plan, rewrite):
    """The plan as a defective platform would have made it."""
    return with_step(plan, inverse=tuple(rewrite(plan.waves[0].steps[0].inverse)))


def refused(inverse):
    return ["no such command"]


def idle(inverse):
    return ["no ntp server 192.0.2.99"]


def littering(inverse):
    return ["ntp server 192.0.2.99", *inverse]


@pytest.mark.parametrize("defect", [refused, idle, littering])
def test_the_checkpoint_mends_an_inverse_that_does_not_restore(switches, defect):
    done = switches.start(reviewed=with_inverse(switches.plan(), defect), check=FAILS)
    assert (done.ending, done.notes, switches.moved(), switches.pending("leaf1")) == ("rolled-back", (), [], ())


@pytest.mark.parametrize("defect", [refused, idle])
def test_the_checkpoint_never_wipes_out_an_edit_and_is_kept_for_a_person(switches, defect):
    plan = with_inverse(switches.plan(), defect)
    done = switches.start({"stopping": lambda: switches.edit_unsaved("leaf1")}, reviewed=plan, check=FAILS)
    assert (done.ending, list(done.attention), switches.moved()) == ("not-restored", ["leaf1"], ["leaf1"])
    assert NTP in switches.running()["leaf1"]
    assert switches.pending("leaf1") == ()
    assert switches.has_checkpoint("leaf1", done.run)


def test_with_the_checkpoint_gone_a_config_that_differs_is_not_called_restored(switches):
    assert switches.start(reviewed=with_inverse(switches.plan(), littering)).ending == "done"
    done = switches.undo()
    assert done.attention == {"leaf1": "its settings are back, but its configuration is not as it was"}


def test_an_undo_that_is_ignored_is_not_called_done(switches):
    done = switches.start({"stopping": lambda: switches.fault("leaf1", "ignore-change")}, check=FAILS)
    assert (done.ending, list(done.attention), switches.moved()) == ("not-restored", ["leaf1"], ["leaf1"])
    assert done.attention["leaf1"].endswith("did not go back")


def test_a_resume_finishes_a_rollback_and_does_not_push_again(switches):
    done = switches.start({"stopping": lambda: switches.fault("leaf1", "unreachable")}, check=FAILS)
    assert (done.ending, list(done.attention)) == ("not-restored", ["leaf1"])
    switches.fault("leaf1", "none")
    resumed = switches.resume()
    assert (resumed.ending, resumed.cause, switches.moved()) == ("rolled-back", done.cause, [])


def test_a_rollback_waits_for_someone_elses_pending_change(switches):
    switches.start(limit=LEAF1)
    switches.edit_unsaved("leaf1", pending=True)
    with pytest.raises(PushRefusedError) as refusal:
        switches.undo(consents=[Consent.UNSAVED])
    assert refusal.value.devices == {"leaf1": "someone else's change is pending: DLNET-theirs"}


def test_a_rollback_saves_someone_elses_edits_only_with_consent(switches):
    switches.start(limit=LEAF1)
    switches.edit_unsaved("leaf1")
    with pytest.raises(PushRefusedError) as refusal:
        switches.undo()
    assert "--allow unsaved" in refusal.value.devices["leaf1"]
    done = switches.undo(consents=[Consent.UNSAVED])
    assert done.notes == ("leaf1: our settings are back, and someone else's changes are kept",)
    assert all(NTP in text and "DLNET" not in text for text in switches.snapshot()["leaf1"])


def test_a_rollback_that_is_taken_up_again_needs_that_consent_too(switches):
    switches.start(limit=LEAF1)
    switches.fault("leaf1", "unreachable")
    switches.undo()
    switches.fault("leaf1", "none")
    switches.edit_unsaved("leaf1")
    for again in (switches.undo, lambda: switches.resume(limit=LEAF1)):
        with pytest.raises(PushRefusedError) as refusal:
            again()
        assert "--allow unsaved" in refusal.value.devices["leaf1"]
    assert switches.resume(limit=LEAF1, consents=[Consent.UNSAVED]).ending == "rolled-back"


def test_a_failed_push_leaves_unsaved_edits_unsaved(switches):
    done = switches.start({"stopping": lambda: switches.edit_unsaved("leaf1")}, check=FAILS)
    running, startup = switches.snapshot()["leaf1"]
    assert (done.ending, NTP in running, "DLNET" in running) == ("rolled-back", True, False)
    assert startup == switches.factory["leaf1"][1]


def test_a_silent_device_does_not_keep_the_others_from_going_back(switches):
    switches.start()
    switches.fault("leaf2", "unreachable")
    done = switches.undo()
    assert (done.ending, list(done.attention), switches.moved()) == ("not-restored", ["leaf2"], ["leaf2"])


def test_a_change_that_comes_back_with_a_reboot_is_seen_at_the_last_look(switches):
    switches.start(limit=LEAF1)
    done = switches.undo({"verifying": lambda: switches.reboot("leaf1")})
    assert (done.ending, list(done.attention), switches.records("unsaving")) == ("not-restored", ["leaf1"], [])


def test_settings_that_go_together_stay_with_whoever_changed_one(switches):
    switches.start(limit=LEAF1)
    switches.edit("leaf1", "priority-flow-control pause watchdog default timeout 0.9")
    assert switches.undo().ending == "rolled-back"
    running = switches.running()["leaf1"]
    assert all(words in running for words in ("timeout 0.9", "recovery-time 0.4", "action drop"))
    assert "no-drop" not in running


def test_an_undo_never_aborts_someone_elses_pending_change(switches):
    done = switches.start({"stopping": lambda: switches.edit_unsaved("leaf1", pending=True)}, check=FAILS)
    assert (done.ending, list(done.attention)) == ("not-restored", ["leaf1"])
    assert switches.pending("leaf1") == ("DLNET-theirs",)


@pytest.mark.parametrize("rebooted", [False, True])
def test_an_undo_that_is_not_saved_is_not_called_done_and_the_next_finishes_it(switches, lose, rebooted):
    switches.start(limit=LEAF1)
    lose("save", "request")
    done = switches.undo()
    assert (done.ending, switches.moved()) == ("not-restored", ["leaf1"])
    assert done.attention["leaf1"].startswith("it is back as it was, but that is not verified saved")
    if rebooted:
        switches.reboot("leaf1")
    done = switches.undo()
    assert (done.ending, done.attention, switches.moved()) == ("rolled-back", {}, [])


def test_a_second_undo_leaves_alone_what_someone_has_set_since_the_first(switches, lose):
    switches.start(limit=LEAF1)
    lose("save", "request")
    switches.undo()
    switches.edit("leaf1", "priority-flow-control pause watchdog default timeout 0.9")
    edited = switches.snapshot()
    switches.undo()
    assert switches.snapshot() == edited


def test_a_step_that_is_undone_already_is_not_undone_over_someone_elses_edit(switches):
    def reboot_and_edit():
        switches.reboot("leaf1")
        switches.edit("leaf1", NTP)
        edited.extend(switches.snapshot()["leaf1"])

    edited = []
    done = switches.start({"stopping": reboot_and_edit}, limit=LEAF1, check="exit 1")
    assert (done.ending, switches.records("undoing")) == ("rolled-back", [])
    assert done.notes == ("leaf1: our settings are back, and someone else's changes are kept",)
    assert list(switches.snapshot()["leaf1"]) == edited


def test_a_step_that_moves_no_setting_is_not_taken_for_undone(switches):
    plan = switches.plan(limit=LEAF1)
    assert switches.start(reviewed=with_step(plan, before=plan.waves[0].steps[0].after)).ending == "done"
    assert (switches.undo().ending, switches.moved()) == ("rolled-back", [])
