from dataclasses import replace

import pytest

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.intent.rollout import Gates
from dlnet_cfg.rollout.gates import Sample, Watch, Window, judge
from dlnet_cfg.rollout.plan import Step, Wave


def wave(disruption="hitless", **more):
    empty = {"commands": (), "inverse": (), "disrupted": (), "reaches": (), "before": {}, "target": {}, "after": {}}
    return Wave(
        number=1, stage="prepare", canary=True, steps=[Step(device="d", disruption=disruption, **empty)], **more
    )


def verdicts(figure, readings, *, is_host=False, judged=None, limits=None, slack=0):
    """Four readings of one figure, ten seconds apart: two for the baseline and two for the soak."""
    samples = []
    for at, value in enumerate(readings):
        figures = {"up": True, "packets": at, figure: {3: value} if figure == "drops" else value}
        samples.append(Sample(at * 10, at * 10 + slack, {"p": Counters(**figures)}))
    watch = Watch(is_host, {"p": {3}}, Window(*samples[:2]), Window(*samples[2:]))
    return {result.gate: result.verdict for result in judge(judged or wave(), {"d": watch}, limits or Gates())}


@pytest.mark.parametrize(
    ("figure", "readings", "verdict"),
    [
        ("drops", (10**9, 10**9, 10**9, 10**9), "passed"),
        ("drops", (5, 5, 5, 6), "failed"),
        ("drops", (0, 100, 200, 400), "passed"),
        ("drops", (0, 100, 200, 401), "failed"),
        ("drops", (0, 0, 900, 900), "passed"),
        ("drops", (0, 0, 2**32 - 5, 70), "failed"),
        ("drops", (500, 500, 500, 0), "not-checked"),
        ("drops", (None, None, None, None), "not-checked"),
        ("drops", (0, 0, 0, None), "not-checked"),
        ("drops", (0, 0, None, 9), "not-checked"),
        ("storms", (1, 1, 1, 2), "failed"),
        ("pause_frames", (0, 0, 0, 90_000), "passed"),
        ("pause_frames", (None, None, 0, 90_000), "passed"),
        ("pause_frames", (None, None, 0, 110_000), "failed"),
        ("pause_frames", (0, 500_000, 10**6, 1_600_000), "passed"),
    ],
)
def test_rates_are_judged_against_their_baseline(figure, readings, verdict):
    assert verdicts(figure, readings)[figure] == verdict


def test_thresholds_come_from_the_intent():
    assert verdicts("drops", (0, 0, 0, 50), limits=Gates(drops=5))["drops"] == "passed"
    assert verdicts("drops", (0, 100, 200, 350), limits=Gates(tolerance=1))["drops"] == "failed"


def test_a_slow_reply_does_not_fail_a_steady_rate():
    """The baseline may have been 10 in 1 s, and the soak may have lasted 19 s."""
    assert [verdicts("drops", (0, 10, 10, last), slack=9)["drops"] for last in (390, 391)] == ["passed", "failed"]


def test_only_predicted_loss_is_discounted():
    rising = (0, 0, 0, 1000)
    assert "drops" not in verdicts("drops", rising, judged=wave(predicted_drops={"d": {"p": (3,)}}))
    assert verdicts("drops", rising, judged=wave(predicted_drops={"d": {"p": (4,), "q": (3,)}}))["drops"] == "failed"
    assert verdicts("retransmits", rising, is_host=True)["retransmits"] == "failed"
    predicted = wave(predicts_retransmits=True)
    assert verdicts("retransmits", rising, is_host=True, judged=predicted)["retransmits"] == "not-checked"


@pytest.mark.parametrize(
    ("figure", "readings", "disruption", "verdict"),
    [
        ("up", (True, True, False, False), "link-flap", "failed"),
        ("up", (False, False, False, False), "hitless", "passed"),
        ("up", (None, None, None, None), "hitless", "not-checked"),
        ("link_downs", (0, 0, 1, 1), "link-flap", "passed"),
        ("link_downs", (0, 0, 1, 1), "hitless", "failed"),
        ("link_downs", (0, 0, 1, 2), "link-flap", "failed"),
    ],
)
def test_only_a_planned_flap_is_forgiven(figure, readings, disruption, verdict):
    assert verdicts(figure, readings, judged=wave(disruption))["links"] == verdict


def test_an_idle_fabric_is_said_to_prove_little():
    assert verdicts("packets", (7, 7, 7, 7))["traffic"] == "not-checked"
    assert "traffic" not in verdicts("packets", (7, 8, 9, 10))


def window(start, **rises):
    """Ten seconds in which each port's figures rise from 0."""
    ports = ({port: Counters(up=True, **dict.fromkeys(figures, 0)) for port, figures in rises.items()},)
    ports += ({port: Counters(up=True, **figures) for port, figures in rises.items()},)
    return Window(*(Sample(start + 10 * at, start + 10 * at, each) for at, each in enumerate(ports)))


def results(watches, judged=None):
    return {result.gate: result[2:] for result in judge(judged or wave(), watches, Gates())}


QUIET = {"packets": 9, "storms": 0}
STEADY = Watch(False, {"p": {3}}, window(0, p=QUIET), window(20, p=QUIET))


def test_a_neighbour_that_stops_answering_fails_the_wave():
    found = results({"n": replace(STEADY, soak=None, failure="timed out"), "d": STEADY})
    assert found["reachability"] == ("failed", "n stopped answering: timed out")
    assert (found["links"][0], found["storms"][0]) == ("not-checked", "not-checked")


def test_a_neighbour_that_never_answered_hides_no_other_fault():
    lost = replace(STEADY, soak=Window(STEADY.soak.first, Sample(30, 30, {"p": Counters(up=False)})))
    found = results({"n": replace(STEADY, baseline=None, soak=None), "d": lost})
    assert found["reachability"] == ("not-checked", "n did not answer before the wave")
    assert found["links"] == ("failed", "d:p went down")


def test_the_worst_port_is_named_first():
    storms = window(20, p={"storms": 10}, q={"storms": 30})
    _, detail = results({"d": replace(STEADY, lossless={"p": {3}, "q": {3}}, soak=storms)})["storms"]
    assert detail == "d:q counts 3.0 watchdog storms a second, against 0.0 before and a limit of 0.0; also d:p"


@pytest.mark.parametrize("figure", ["retransmits", "sequence_errors"])
def test_a_nics_errors_count_unless_they_were_predicted(figure):
    watches = {"d": STEADY, "h": replace(STEADY, is_host=True, soak=window(20, p={figure: 101}))}
    assert results(watches)[figure][0] == "failed"
    assert results(watches)["storms"][0] == "passed"
    predicted = results(watches, wave(predicts_retransmits=True))
    assert predicted["retransmits"] == ("not-checked", "the plan predicts them")
    assert "failed" not in {verdict for verdict, _ in predicted.values()}


def test_one_devices_planned_flap_is_forgiven_in_a_wave_of_others():
    mixed = wave().model_copy(update={"steps": (*wave().steps, *wave("link-flap").steps)})
    assert verdicts("link_downs", (0, 0, 1, 1), judged=mixed)["links"] == "passed"


def test_a_switch_with_one_busy_port_passes_what_it_can_count():
    ports = {"p": QUIET, "q": {**QUIET, "packets": 0}}
    watch = Watch(False, {"p": {3}, "q": {3}}, window(0, **ports), window(20, **ports))
    passed = {gate for gate, (verdict, _) in results({"d": watch}).items() if verdict == "passed"}
    assert passed == {"reachability", "links", "storms"}
    assert results({"d": watch}).keys() - passed == {"drops", "pause_frames"}
    assert results({"d": replace(watch, lossless={"p": {3}, "unlisted": {3}})})["links"][0] == "not-checked"
