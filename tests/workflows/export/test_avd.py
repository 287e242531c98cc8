import pytest

from tests.support import MIXED, cli
from tests.workflows.export.support import documents, export, is_noted, written

ROCE = "policy: {classes: {roce: {%s}}}"
UNWATCHED = "overrides: [{match: {ports: 'leaf1:Ethernet1/1'}, policy: {watchdog: off}}]"
INTENTS = {
    "plain": "",
    "buffers": "policy: {buffers: {alpha: 1/4, headroom: 200KB}}",
    "cells": ROCE % "ecn: {min: 2000 cells, max: 10000 cells}",
    "bytes": ROCE % "ecn: {min: 300001B, max: 2MB}",
    "another queue": ROCE % "queue: 2",
    "bundles": "switches: {'leaf[1-2]': {bundles: {Port-Channel7: 'Ethernet[33-34]/1'}}}",
    "two profiles": "overrides: [{match: {ports: 'Ethernet33/1'}, policy: {classes: {roce: {ecn: {min: 300KiB}}}}}]",
    "an unwatched port": UNWATCHED,
    "shutdown": "policy: {watchdog: {action: shutdown}}",
    "alert": "policy: {watchdog: {action: alert}}",
    "link pause": "policy: {mode: lossy, link_pause: true, watchdog: off, classes: {roce: {pfc: false}}}",
    "services": "policy: {load_balancing: flowlet, telemetry: {gnmi: true, certificate: 'no', port: 6031, vrf: '010'}}",
}


@pytest.mark.slow
@pytest.mark.parametrize("text", INTENTS.values(), ids=INTENTS)
def test_what_avd_renders_is_the_intent(tmp_path, text):
    import pyavd

    configs = tmp_path / "configs"
    configs.mkdir()
    for document in documents(export(tmp_path, "avd", text)):
        result = pyavd.validate_structured_config(document)
        assert (result.validation_result.violations, result.validation_result.deprecations) == ([], [])
        (configs / f"{document['hostname']}.cfg").write_text(pyavd.get_device_config(result.validated_data))
    done = cli("diff", tmp_path / "intent.yaml", "--configs", configs, "--limit", "leaf,spine", "--format", "json")
    assert [device["status"] for device in done.json["devices"].values()] == ["in-sync"] * 4, done.out


def test_an_ordinary_intent_needs_no_raw_commands(tmp_path):
    done = export(tmp_path, "avd", "policy: {buffers: {alpha: 1/4, headroom: 200KB}, load_balancing: flowlet}")
    assert [document["hostname"] for document in documents(done)] == ["leaf1", "leaf2", "spine1", "spine2"]
    assert "eos_cli" not in done.out


def test_a_line_that_avd_has_no_key_for_is_kept_and_said(tmp_path):
    done = export(tmp_path, "avd", UNWATCHED)
    assert "   no priority-flow-control pause watchdog\n" in documents(done)[0]["eos_cli"]
    assert is_noted(done, "leaf1: AVD has no key for `no priority-flow-control pause watchdog`")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("policy: {mtu: {min: 9000}}", "leaf[1-2], spine[1-2]: AVD has no least MTU"),
        (ROCE % "ecn: {min: keep}", "leaf[1-2], spine[1-2]: ECN is not written here"),
    ],
)
def test_what_depends_on_the_switch_is_said(tmp_path, text, note):
    assert is_noted(export(tmp_path, "avd", text), note)


def test_other_platforms_are_named(tmp_path):
    done = export(tmp_path, "avd", base=MIXED)
    assert [document["hostname"] for document in documents(done)] == ["leaf1"]
    assert is_noted(done, "spine2: left out, since AVD does not configure junos")


def test_thresholds_in_percent_are_refused_as_eos_has_none(tmp_path):
    done = export(tmp_path, "avd", ROCE % "ecn: {min: 10%, max: 50%}")
    assert (done.code, done.out) == (1, "")
    assert "unsupported-setting" in done.err


def test_no_eos_switch_is_an_error(tmp_path):
    text = "switches: {leaf1: {role: leaf, platform: nxos}}\nlinks: [{a: 'leaf1:Ethernet1/1'}]"
    done = cli("export", "avd", written(tmp_path, text))
    assert (done.code, done.out) == (2, "")
    assert "nothing for AVD; leaf1: left out" in done.said
