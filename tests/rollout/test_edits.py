"""Whose value a setting has, and so what an undo may put back."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.rollout import edits


def port(values):
    return {"p": Settings(values)}


OLD = port({keys.MTU: 1500, keys.WATCHDOG: False})
NEW = port({keys.MTU: 9000, keys.WATCHDOG: True, keys.WATCHDOG_DETECT: 200})


def test_what_either_of_our_states_had_is_ours():
    assert edits.theirs(port({**NEW["p"].values, keys.MTU: 1500}), [OLD, NEW]) == {}
    assert edits.goal(OLD, NEW, {}) == {"p": {keys.MTU: 1500, keys.WATCHDOG: False, keys.WATCHDOG_DETECT: None}}


def test_one_changed_timer_claims_the_whole_watchdog():
    kept = edits.theirs(port({**NEW["p"].values, keys.WATCHDOG_DETECT: 900}), [OLD, NEW])
    assert kept == port({keys.WATCHDOG: True, keys.WATCHDOG_DETECT: 900})
    assert edits.clashes(OLD, NEW, kept)
    assert edits.goal(OLD, NEW, kept) == {"p": {keys.MTU: 1500, keys.WATCHDOG: True, keys.WATCHDOG_DETECT: 900}}


def test_the_timers_of_a_watchdog_that_someone_turned_off_are_not_put_back():
    assert edits.goal(NEW, None, port({keys.WATCHDOG: False})) == {"p": {keys.MTU: 9000, keys.WATCHDOG: False}}


def test_a_headroom_that_the_switch_sizes_is_no_ones_edit():
    assert edits.theirs(port({keys.HEADROOM: 5, keys.SIZES_HEADROOM: True}), [OLD]) == {}
    assert edits.theirs(port({keys.HEADROOM: 5}), [OLD]) == port({keys.HEADROOM: 5})


def test_only_another_owners_server_excuses_one_that_still_runs():
    running, theirs = port({keys.GNMI: True}), port({keys.GNMI: True, keys.GNMI_IS_THEIRS: True})
    stopped = {"p": {keys.GNMI: False}}
    assert [edits.unmet(stopped, now) for now in (theirs, running, {})] == [[], *[[("p", keys.GNMI)]] * 2]
    assert edits.unmet({"p": {keys.GNMI: True, keys.GNMI_PORT: 6030}}, theirs) == [("p", keys.GNMI_PORT)]


def test_a_variable_that_was_absent_is_unset_again():
    goal = {keys.NCCL_TC: None, keys.WATCHDOG_DETECT: None, keys.MTU: 1500}
    assert edits.as_settings(goal, []) == Settings({keys.NCCL_TC: "", keys.MTU: 1500})
