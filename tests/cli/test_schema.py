import contextlib
import json
import re

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor

from dlnet_cfg import platforms
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import load
from tests.support import ROOT, cli, intent


class CoreSchema(SafeConstructor):
    """YAML 1.2 has no dates."""


CoreSchema.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


@pytest.fixture(scope="module")
def schema():
    return cli("schema").json


@pytest.fixture(scope="module")
def complaints(schema):
    validator = Draft7Validator(schema, format_checker=Draft7Validator.FORMAT_CHECKER)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = CoreSchema
    return lambda text: [each.message for each in validator.iter_errors(json.loads(json.dumps(yaml.load(text))))]


def test_it_is_a_schema_with_help_for_every_key(schema):
    Draft7Validator.check_schema(schema)
    keys = [key for section in (schema, *schema["definitions"].values()) for key in section["properties"].items()]
    assert len(keys) > 100
    assert [name for name, value in keys if not value.get("description")] == []


@pytest.mark.slow
def test_every_file_of_an_intent_that_loads_is_valid(complaints):
    files = set()
    for path in (*ROOT.glob("intent/**/*.yaml"), *ROOT.glob("tests/cases/**/*.yaml"), ROOT / "tests/intent/whole.yaml"):
        with contextlib.suppress(InputError):
            files.update(file for file in load(path).files if file.suffix == ".yaml")
    assert len(files) > 40
    assert {file: said for file in files if (said := complaints(file.read_text()))} == {}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "switches: {'leaf[1-2]': {release: 4.30}}",
        "switches: {leaf9: null}\nlinks:\npolicy: {watchdog: null, classes: {cnp: null}}",
        "policy: {watchdog: on, link_pause: off, mtu: keep, classes: {roce: {ecn: false, pfc: 'True'}}}",
        "policy: {mtu: '9000', classes: {roce: {dscp: [AF31, 24-25, 27], ecn: {min: 0, max: 2000 cells}}}}",
        "hosts: {'gpu[1-4]': {nic: ConnectX-7}}\nrequirements: {oversubscription: 1:1}\nrollout: {soak: 0.5 s}",
        "waivers: [{rule: oversubscribed, reason: on order, until: 2027-03-01}]",
    ],
)
def test_what_the_loader_takes_is_valid(tmp_path, complaints, text):
    load(intent(tmp_path, text))
    assert complaints(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "polcy: {}",
        "version: 2",
        "policy: {mtu: 90000}",
        "policy: {mode: lossless}",
        "policy: {classes: {roce: {prio: 3}}}",
        "policy: {classes: {roce: {priority: 8}}}",
        "policy: {classes: {roce: {dscp: 104}}}",
        "policy: {classes: {roce: {dscp: af99}}}",
        "policy: {classes: {roce: {pfc: maybe}}}",
        "policy: {classes: {roce: {share: 90}}}",
        "policy: {classes: {roce: {ecn: {min: 256}}}}",
        "policy: {watchdog: {detect: soon}}",
        "version: 1\nswitches: {leaf9: {platform: eos}}",
        "switches: {leaf9: {role: leaf, platform: ios}}",
        "links: {a: 'leaf1:Ethernet1/1'}",
        "links: [{a: leaf1}]",
        "overrides: [{policy: {mtu: 9000}}]",
        "overrides: [{match: {devices: null}, policy: {}}]",
        "waivers: [{rule: oversubscribed}]",
        "waivers: [{rule: over, reason: why}]",
        "waivers: [{rule: oversubscribed, reason: why, until: March}]",
    ],
)
def test_typical_mistakes_are_not(tmp_path, complaints, text):
    with pytest.raises(InputError):
        load(intent(tmp_path, text))
    assert complaints(text)


@pytest.mark.parametrize("platform", platforms.SWITCHES)
def test_a_starter_is_valid(complaints, platform):
    assert complaints(cli("init", "--platform", platform).out) == []


def test_init_writes_the_schema_that_its_first_line_names(tmp_path, schema):
    assert cli("init", "--out", tmp_path / "a.yaml").code == 0
    name = re.match(r"# yaml-language-server: \$schema=(\S+)\n", (tmp_path / "a.yaml").read_text())[1]
    assert json.loads((tmp_path / name).read_text()) == schema
    assert "schema" not in cli("init", "--out", tmp_path / "b.yaml").said.replace(str(tmp_path), "")


def test_init_leaves_another_schema_alone_and_writes_none_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "dlnet-cfg schema --out dlnet-cfg.schema.json" in cli("init").out
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "dlnet-cfg.schema.json").write_text("theirs")
    done = cli("init", "--out", "pod.yaml")
    assert (done.code, (tmp_path / "dlnet-cfg.schema.json").read_text()) == (0, "theirs")
    assert "already exists" in done.said


def test_out_renews_a_schema_and_replaces_nothing_else(tmp_path, schema):
    old, other = tmp_path / "schema.json", intent(tmp_path)
    old.write_text('{"title": "dlnet-cfg intent"}')
    assert (cli("schema", "--out", old).code, json.loads(old.read_text())) == (0, schema)
    assert (cli("schema", "--out", other).code, other.read_text()) == (2, "include: [base.yaml]\n\n")
    assert "cannot write" in cli("schema", "--out", tmp_path / "absent/schema.json").said
