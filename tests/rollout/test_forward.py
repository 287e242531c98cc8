"""What happens to a device between two steps of a push."""

import sys
import time
from functools import partial

import pytest

from dlnet_cfg.rollout import soak
from dlnet_cfg.rollout.journal import read_history
from dlnet_cfg.rollout.outcome import PushRefusedError, UnreadError
from dlnet_cfg.rollout.plan import Consent
from tests.rollout.switches import CONSENTS, NTP, Attended

pytestmark = pytest.mark.slow


def test_a_device_that_was_edited_before_its_turn_is_left_alone(switches):
    done = switches.start({"wave 2/2 (": lambda: switches.edit("leaf2", NTP)})
    assert (done.ending, done.devices) == ("rolled-back", ("leaf1",))
    assert done.cause == "leaf2: someone else has changed it since the plan was made"
    assert switches.moved() == ["leaf2"]


def test_a_change_of_someone_elses_that_is_pending_is_left_pending(switches):
    done = switches.start({"wave 1/2 (": lambda: switches.edit_unsaved("leaf1", pending=True)})
    assert (done.ending, done.cause) == ("rolled-back", "leaf1: someone else's change is pending: DLNET-theirs")
    assert switches.pending("leaf1") == ("DLNET-theirs",)


def test_a_device_with_no_baseline_is_not_changed(switches):
    def answer_again():
        switches.fault("leaf1", "none")

    done = switches.start({"wave 1/2 (": lambda: switches.fault("leaf1", "unreachable"), "stopping": answer_again})
    assert (done.ending, done.devices, switches.records("checkpointing")) == ("rolled-back", (), [])
    assert done.cause.startswith("leaf1: ")
    assert "wave 1/2: applying" not in switches.operator.heard


def test_a_neighbour_that_was_silent_all_along_stops_nothing_and_is_no_pass(switches):
    done = switches.start({"wave 1/1 (": lambda: switches.fault("spine1", "unreachable")}, limit=("leaf1",))
    verdicts = {result.gate: result.verdict for result in done.gates}
    assert (done.ending, verdicts["reachability"], verdicts["links"]) == ("done", "not-checked", "not-checked")


@pytest.mark.parametrize(("moment", "never"), [("applying", "applying"), ("soaking", "gated")])
def test_nothing_goes_on_once_the_timer_has_run_out(switches, moment, never):
    timer = 1 if moment == "applying" else 6
    done = switches.start({f"wave 1/2: {moment}": lambda: time.sleep(timer)}, timer=timer)
    assert (done.ending, switches.records(never), switches.moved()) == ("rolled-back", [], [])


def test_a_device_that_is_silent_at_its_confirm_is_not_taken_for_confirmed(switches):
    deeds = {"wave 1/2: confirming": "unreachable", "stopping": "none"}
    done = switches.start({moment: partial(switches.fault, "leaf1", fault) for moment, fault in deeds.items()})
    assert (done.ending, switches.records("confirmed"), switches.moved()) == ("rolled-back", [], [])


def test_the_first_failure_in_a_wave_spares_the_rest_of_it(switches):
    switches.want("rollout: {canary: 0, waves: 100%}")
    switches.fault("leaf1", "reject-change")
    done = switches.start()
    assert (done.ending, done.devices) == ("rolled-back", ("leaf1",))


def test_an_interruption_spares_the_devices_that_were_next(switches):
    done = switches.start({"wave 1/2: applying": lambda: switches.operator.stop.set()})
    assert (done.ending, done.cause, done.devices) == ("rolled-back", "the push was interrupted", ())


def cut_off(switches, moment, **terms):
    with pytest.raises(SystemExit):
        switches.start({moment: sys.exit}, **terms)


def test_a_resume_takes_back_an_unconfirmed_wave_and_gates_it_anew(switches):
    cut_off(switches, "wave 1/2: soaking")
    assert switches.resume().ending == "done"
    assert [record["device"] for record in switches.records("applied")] == ["leaf1", "leaf1", "leaf2"]
    assert [record["wave"] for record in switches.records("gated")] == [1, 2]
    assert (switches.pending("leaf1"), switches.pending("leaf2")) == ((), ())


def test_a_resume_that_cannot_take_a_wave_back_goes_no_further(switches):
    cut_off(switches, "wave 1/2: soaking", timer=10)
    switches.fault("leaf1", "unreachable")
    done = switches.resume()
    assert (done.ending, done.cause) == ("not-restored", "wave 1 cannot be begun again on leaf1")


def test_a_change_that_is_gone_is_not_confirmed(switches):
    done = switches.start({"wave 1/2: confirming": lambda: switches.reboot("leaf1")})
    assert (done.ending, switches.records("confirmed"), switches.moved()) == ("rolled-back", [], [])


def test_a_device_that_loses_a_confirmed_wave_undoes_the_push(switches):
    done = switches.start({"verifying": lambda: switches.reboot("leaf1")})
    assert (done.ending, switches.moved()) == ("rolled-back", [])
    assert done.cause.startswith("leaf1: it does not hold the change")


def test_edits_made_during_the_push_are_saved_only_with_consent(switches):
    done = switches.start({"verifying": lambda: switches.edit_unsaved("leaf1")})
    assert (done.ending, list(done.attention)) == ("not-saved", ["leaf1"])
    assert switches.snapshot()["leaf1"][1] == switches.factory["leaf1"][1]

    assert switches.resume(consents=[Consent.UNSAVED]).ending == "done"
    assert [record["device"] for record in switches.records("saved")] == ["leaf2", "leaf1"]
    assert switches.undo().ending == "rolled-back"
    assert all(NTP in text and "DLNET" not in text for text in switches.snapshot()["leaf1"])


def test_edits_that_their_owner_has_saved_need_no_consent(switches):
    assert switches.start({"verifying": lambda: switches.edit("leaf1", NTP)}, limit=("leaf1",)).ending == "done"


@pytest.mark.parametrize(("mishap", "why"), [("reboot", "does not hold the change"), ("silence", "not verified saved")])
def test_a_save_is_believed_only_once_it_reads_back(switches, mishap, why):
    def befall():
        switches.reboot("leaf1") if mishap == "reboot" else switches.fault("leaf1", "unreachable")

    done = switches.start({"saving on": befall}, limit=("leaf1",))
    assert (done.ending, list(done.attention)) == ("not-saved", ["leaf1"])
    assert why in done.attention["leaf1"]


def test_a_defect_of_ours_goes_back_too(switches):
    done = switches.start({"wave 2/2: soaking": lambda: 1 / 0})
    assert (done.ending, switches.moved()) == ("rolled-back", [])
    assert done.cause.startswith("dlnet-cfg itself failed with ZeroDivisionError")


def test_checkpoints_are_removed_or_said_to_be_left(switches):
    done = switches.start({"tidying up": lambda: switches.fault("leaf2", "unreachable")})
    assert done.ending == "done"
    assert done.notes == (f"what is named DLNET-{done.run}* could not be removed from leaf2",)
    switches.fault("leaf2", "none")
    assert [switches.has_checkpoint(name, done.run) for name in ("leaf1", "leaf2")] == [False, True]


def test_a_reviewed_plan_needs_every_device_that_it_was_made_from(switches):
    plan = switches.plan()
    switches.fault("spine1", "unreachable")
    with pytest.raises(UnreadError) as refusal:
        switches.start(reviewed=plan)
    assert list(refusal.value.devices) == ["spine1"]


def test_unsaved_edits_stop_a_reviewed_plan_unless_it_foresaw_them(switches):
    switches.edit("leaf1", NTP)
    before = switches.plan()
    switches.edit("leaf1", f"no {NTP}")
    switches.edit_unsaved("leaf1")
    consents = (*CONSENTS, Consent.UNSAVED)
    with pytest.raises(PushRefusedError) as refusal:
        switches.start(reviewed=before, consents=consents)
    assert refusal.value.devices == {"leaf1": "it has unsaved edits"}
    assert switches.start(reviewed=switches.plan(), consents=consents).ending == "done"


def test_a_host_has_no_checkpoint_and_a_confirm_that_it_missed_is_sent_again(tmp_path):
    with Attended(tmp_path) as site:
        # Its connection stays open between requests, so the confirm is the first to find it closed.
        lost = site.start({"wave 1/2: confirming": partial(site.reboot, "gpu1")}, limit=("gpu1",))
        assert (lost.ending, site.records("confirmed")) == ("rolled-back", [])
        assert lost.cause.startswith("gpu1: the change is gone after its confirm")

        done = site.start({"wave 1/2: confirming": partial(site.fault, "gpu1", "unreachable", "none")}, limit=("gpu1",))
        assert done.ending == "done", done.cause
        assert not read_history(site.journal).of("gpu1").checkpointed


def test_a_soak_goes_on_after_a_look_that_finds_nothing(switches, monkeypatch):
    monkeypatch.setattr(soak, "_LOOK_EVERY", 0.3)
    assert switches.start(limit=("leaf1",), soak=3).ending == "done"
    (applied,), (gated,) = switches.records("applied"), switches.records("gated")
    assert gated["time"] - applied["time"] >= 3
