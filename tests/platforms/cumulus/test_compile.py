"""Fitting an intent, and what is compiled from it."""

import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.platforms.cumulus import PLATFORM, commands
from tests.platforms.cumulus.support import Leaf, parse
from tests.support import cli

PERCENT = "policy: {classes: {roce: {ecn: {min: 20%, max: 60%}}}}\n"
SPRAYING = "overrides: [{match: {ports: 'swp1s[0-1]'}, policy: {load_balancing: per-packet}}]\n"
SERVING = "policy: {telemetry: {gnmi: true, port: 9400, certificate: 2031, client_ca: 'true'}}\n"
RICH = """\
policy: {trust: both, buffers: {alpha: 1/4, pools: {lossless: 90%, lossy: 10%}}}
overrides:
  - {match: {ports: swp1s0}, policy: {link_pause: true, classes: {roce: {pfc: false}}}}
"""


def said(leaf, rule):
    return " ".join(finding.message for finding in leaf.fabric.limitations if finding.rule == rule)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("policy: {mtu: 9217}", "from 552 to 9216"),
        (PERCENT, "only from release 5.17"),
        ("policy: {watchdog: {action: forward}}", "always drops"),
        ("policy: {watchdog: {detect: 50ms}}", "from 100ms"),
        ("policy: {buffers: {headroom: 200KB}}", "cable length"),
        ("policy: {buffers: {pools: {lossless: 100%}}}", "at least 1%"),
        ("switches: {leaf1: {release: '5.5'}}", "from release 5.6"),
        ("overrides: [{match: {ports: swp1s0}, policy: {watchdog: {detect: 1s}}}]", "one watchdog detection time"),
        ("overrides: [{match: {ports: swp1s0}, policy: {classes: {roce: {queue: 2}}}}]", "one queue for priority 3"),
    ],
)
def test_what_cannot_be_had_is_refused(tmp_path, text, words):
    assert words in said(Leaf(tmp_path, text), "unsupported-setting")


def test_what_is_only_near_is_noted(tmp_path):
    leaf = Leaf(tmp_path, "policy: {watchdog: {detect: 500ms, poll: 200ms}, buffers: {alpha: 1/5}}")
    notes = said(leaf, "setting-approximated")
    assert all(words in notes for words in ("no restore time", "400ms", "500ms as 600ms", "1/5 as 1/4"))
    assert not said(leaf, "unsupported-setting")


def test_a_port_is_told_the_length_of_its_cable(tmp_path):
    ports = parse(Leaf(tmp_path).rendered()).settings
    assert [ports[name][keys.CABLE_LENGTH] for name in ("swp1s0", "swp3")] == [3, 30]


@pytest.mark.parametrize("release", ["5.9", "5.11", "5.13", "5.14", "5.15", "5.16", "5.18"])
def test_the_vendors_schema_accepts_what_is_compiled_and_pushed(tmp_path, shared, release):
    schema = json.loads((shared / f"schemas/cumulus/nvue-{release}.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    for text in (RICH, SPRAYING, *[SERVING] * (release not in ("5.9", "5.11")), *[PERCENT] * (release == "5.18")):
        leaf = Leaf(tmp_path, f"{text}switches: {{leaf1: {{release: '{release}'}}}}")
        assert not said(leaf, "unsupported-setting")
        validator.validate(YAML(typ="safe", pure=True).load(leaf.rendered())[0]["set"])
        switch = leaf.switch()
        switch.configure("nv set qos roce mode lossy")
        (patch,) = commands.patches(leaf.change(leaf.read(switch)).commands, {})
        validator.validate(patch)


def test_a_long_range_is_still_yaml(tmp_path):
    leaf = Leaf(tmp_path)
    leaf.settings = {f"swp{cage}s{part}": leaf.settings["swp1s0"] for cage in range(1, 65) for part in (0, 2, 4, 6)}
    assert leaf.holds(parse(leaf.rendered()))


def test_ports():
    hardware = Hardware("cumulus", "MSN4700-WS2FC")
    assert PLATFORM.port_name(hardware, "SWP32s3") == "swp32s3"
    assert PLATFORM.cages(hardware, 200 * 10**9)[1] == ("swp2s0", "swp2s1")
    for name in ("swp33", "swp0", "Ethernet1"):
        with pytest.raises(ValueError, match=name):
            PLATFORM.port_name(hardware, name)
    speeds = {"swp1": None, "swp1s0": None, "swp2s0": 400 * 10**9, "swp3s1": 200 * 10**9}
    assert [fault.port for fault in PLATFORM.port_faults(hardware, speeds)] == ["swp1s0", "swp2s0"]


def test_a_first_intent_lints_clean(tmp_path):
    (tmp_path / "first.yaml").write_text(cli("init", "--platform", "cumulus", "--gpus", 256).out)
    assert cli("lint", tmp_path / "first.yaml", "--fail-on", "warning").code == 0
