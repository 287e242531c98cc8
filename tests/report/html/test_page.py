"""What the file holds, with no browser."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.report.html import page
from dlnet_cfg.report.html.payload import runs
from dlnet_cfg.report.html.wording import excerpt
from dlnet_cfg.report.model import Report
from tests.report.html.pages import EIGHT, FAULTS, MARKUP, MIXED, ODD, Parsed, linted, marked_up
from tests.support import COMMAND, ROOT, cli, intent

SAVED = ROOT / "golden/8-gpus/switches"


def test_a_finding_can_be_read_with_no_script(tmp_path):
    text = Parsed(linted(tmp_path, FAULTS)).text
    assert "error pfc-missing-on-hop PFC is off for priority 3, which carries RoCE leaf2:Ethernet33/1" in text
    assert "intent.yaml:6:36 6policy: {classes: {roce: {pfc: false}}}" in text
    assert "this hop drops RoCE" in text
    assert "Set pfc: true for class roce" in text


def test_the_page_refers_to_nothing_outside_itself(tmp_path):
    parsed = Parsed(linted(tmp_path, FAULTS))
    targets = {value for _, attrs in parsed.tags for name, value in attrs.items() if name in ("href", "src")}
    assert targets and all(target.startswith("#") for target in targets)
    (policy,) = (attrs["content"] for _, attrs in parsed.tags if attrs.get("http-equiv") == "Content-Security-Policy")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


@pytest.mark.parametrize("drawn", [True, False])
def test_markup_stays_text(tmp_path, drawn):
    report, fabric = marked_up(tmp_path)
    text = page(report, fabric if drawn else None)
    parsed = Parsed(text)
    assert text.isascii()
    assert "<!--" not in text
    assert [tag for tag, _ in parsed.tags if tag in ("script", "style", "img")] == ["style", "script", "script"]
    assert f"{MARKUP} next" in parsed.text
    assert f"Unreachable: {MARKUP}" in parsed.text


@pytest.mark.slow
def test_the_same_input_gives_the_same_bytes(tmp_path):
    command = [*COMMAND, "lint", intent(tmp_path, ODD, EIGHT), "--configs", SAVED, "--format", "html"]
    first, second = (
        subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed}).stdout for seed in "12"
    )
    assert first.startswith(b"<!doctype html>")
    assert first == second


def test_what_was_not_checked_is_not_among_what_passed(tmp_path):
    rest, _, passed = Parsed(linted(tmp_path, FAULTS)).text.partition("ran and reported nothing")
    assert "headroom-too-small" in rest.partition("None of this has passed")[2]
    assert "ecn-missing-on-hop" in passed
    assert "headroom-too-small" not in passed
    assert "pfc-missing-on-hop" not in passed


def test_no_findings_is_no_pass_where_a_device_was_not_read():
    assert "No findings." in Parsed(page(Report("audit", "", []), None)).text
    text = Parsed(page(Report("audit", "", [], devices={"leaf1": "timed out"}), None)).text
    assert "No findings in what was checked." in text
    assert "Unreachable: leaf1timed out" in text


def test_saved_configs_are_drawn_as_they_were_read(tmp_path):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/leaf1.cfg").write_text((SAVED / "leaf1.cfg").read_text())
    path = intent(tmp_path, "policy: {classes: {roce: {ecn: {min: 300KiB}}}}", EIGHT)
    done = cli("lint", path, "--configs", tmp_path / "saved", "--format", "html")
    text = Parsed(done.out).text
    assert done.code == 3
    assert "256KiB to 2MiB at 10% leaf1 · as read" in text
    assert "300KiB to" not in text
    assert "leaf2, spine[1-2]: the device was not read" in text


def test_a_device_that_gave_some_settings_is_not_called_unreachable(tmp_path):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/leaf1.cfg").write_text((SAVED / "leaf1.cfg").read_text().replace("Ethernet4/1", "Ethernet5/1"))
    assert "Read in part: leaf1" in Parsed(linted(tmp_path, "", EIGHT, "--configs", tmp_path / "saved")).text


def test_configs_with_no_intent_have_no_links():
    done = cli("lint", "--configs", SAVED, "--format", "html")
    assert done.code == 0
    assert "4 switches · 24 ports with no known peer · no link is known" in Parsed(done.out).text


def test_the_page_is_written_beside_another_format(tmp_path):
    done = cli("lint", MIXED, "--format", "json", "--output", f"html={tmp_path / 'page.html'}")
    tags = Parsed((tmp_path / "page.html").read_text()).tags
    rules = [attrs["data-rule"] for _, attrs in tags if "data-rule" in attrs]
    assert rules == [finding["rule"] for finding in done.json["findings"]] != []


def test_a_long_line_is_cut_round_what_is_blamed():
    before, blamed, after = excerpt(Origin("a", 1, 5001, "x" * 5000 + "here" + "y" * 5000, 4))
    assert (before, blamed, after) == ("…" + "x" * 80, "here", "y" * 80 + "…")


@settings(max_examples=50)
@given(st.lists(st.integers(-1, 5)))
def test_runs_lose_nothing(numbers):
    packed = runs(numbers)
    triples = zip(packed[::3], packed[1::3], packed[2::3], strict=True)
    assert [first + step * at for first, step, count in triples for at in range(count)] == numbers
