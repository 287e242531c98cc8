"""The ramps say what pfc-before-ecn says, and no more."""

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.lint import lint
from dlnet_cfg.report.html.chart import chart
from dlnet_cfg.report.html.ramps import ramps
from tests.report.html.pages import EIGHT, MIXED, ODD, Parsed, fabric_of, linted


def uniform(alpha, low, high):
    return f"""
    overrides:
      - match: {{role: [leaf, spine]}}
        policy:
          buffers: {{alpha: {alpha}}}
          classes: {{roce: {{ecn: {{min: {low}, max: {high}}}}}}}
    """


def said(fabric):
    return " ".join(finding.message for finding in lint(fabric).findings if finding.rule == "pfc-before-ecn")


@pytest.mark.parametrize(
    ("alpha", "low", "high", "starts_late", "ends_late"),
    [
        ("1/4", "256KiB", "2MiB", False, False),
        ("1/128", "256KiB", "2MiB", False, True),
        ("1/128", "1MiB", "1500KiB", True, False),
        ("1/128", "5000 cells", "6000 cells", True, False),
    ],
)
def test_a_ramp_is_late_exactly_when_the_rule_says_so(tmp_path, alpha, low, high, starts_late, ends_late):
    fabric = fabric_of(tmp_path, uniform(alpha, low, high))
    (ramp,), undrawn = ramps(fabric)
    shape = ramp.shape
    assert (len(ramp.ports), undrawn) == (24, {})
    assert (shape.starts_late, shape.ends_late) == (starts_late, ends_late)
    assert (f"{shape.pause.one:,.0f} bytes at which one port is paused" in said(fabric)) == starts_late
    assert (f"{shape.pause.two:,.0f} bytes at which two ports are paused" in said(fabric)) == ends_late


@pytest.mark.parametrize(("microseconds", "late"), [(17, False), (18, True)])
def test_a_delay_is_as_deep_as_the_rule_takes_it(tmp_path, microseconds, late):
    fabric = fabric_of(tmp_path, uniform("1/128", "256KiB", "2MiB"))
    delay = {keys.QUEUE[3].ecn_min: Threshold(microseconds, "microseconds")}
    fabric.settings[:] = [settings.updated(delay) for settings in fabric.settings]
    (ramp,), _ = ramps(fabric)
    assert ramp.shape.starts_late == ("at which one port is paused" in said(fabric)) == late


@pytest.mark.parametrize(
    ("text", "base", "why"),
    [
        ("", EIGHT, "buffers.alpha is kept, or not reported"),
        ("", MIXED, "the size of an ECN threshold in percent is not known"),
        ("policy: {buffers: {alpha: 1/4}, classes: {roce: {pfc: false}}}", EIGHT, "PFC is off for priority 3"),
        ("policy: {mode: lossy, buffers: {alpha: 1/4}}", EIGHT, "these ports are declared lossy"),
    ],
)
def test_an_unknown_threshold_is_explained_and_not_drawn(tmp_path, text, base, why):
    parsed = Parsed(linted(tmp_path, text, base))
    assert f"No pause threshold is drawn: {why}." in parsed.text
    assert not [attrs for _, attrs in parsed.tags if attrs.get("class", "").startswith("pause")]


def test_switches_with_no_ramp_are_named(tmp_path):
    _, undrawn = ramps(fabric_of(tmp_path, ODD))
    assert undrawn == {"the device is not managed": {"border1"}, "ECN is off in a queue that carries RoCE": {"stor2"}}


@pytest.mark.parametrize("alpha", ["1/128", "1/32", "8"])
@pytest.mark.parametrize(("low", "high"), [("256KiB", "2MiB"), ("1MiB", "1MiB"), ("200MiB", "900MiB")])
def test_the_chart_keeps_depths_in_order_and_in_frame(tmp_path, alpha, low, high):
    (ramp,), _ = ramps(fabric_of(tmp_path, uniform(alpha, low, high)))
    shape, drawn = ramp.shape, chart(ramp.shape)
    depths = (shape.start, shape.end, shape.pause.one, shape.pause.two)
    places = [label.x for label in (drawn.depths[0], drawn.depths[-1], *drawn.pauses)]
    assert [x for _, x in sorted(zip(depths, places, strict=True))] == sorted(places)
    assert all(drawn.frame[0] <= x < drawn.frame[2] for x in places)
