"""What all the kinds for other tools have in common."""

import json

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dlnet_cfg.workflows.export import yaml_text
from tests.support import BASE, cli
from tests.workflows.export.support import export

FAULT = "overrides: [{match: {devices: leaf2}, policy: {classes: {roce: {pfc: false}}}}]"


@pytest.mark.parametrize(
    ("kind", "code"), [("avd", 1), ("nic-operator", 1), ("ansible", 1), ("slurm", 0), ("gnmic", 0)]
)
def test_only_kinds_that_carry_configuration_refuse_on_lint_errors(tmp_path, kind, code):
    done = export(tmp_path, kind, FAULT, "--out", tmp_path / "out")
    assert (done.code, done.out, (tmp_path / "out").exists()) == (code, "", code == 0)


@pytest.mark.parametrize(
    ("kind", "file"), [("slurm", ""), ("gnmic", ""), ("ansible", "inventory.yml"), ("nic-operator", "templates.yaml")]
)
def test_what_is_written_is_what_is_printed(tmp_path, kind, file):
    export(tmp_path, kind, "", "--out", tmp_path / "out")
    assert (tmp_path / "out" / file).read_text() == export(tmp_path, kind).out


def test_a_folder_loses_only_our_own_stale_files(tmp_path):
    out = tmp_path / "out"
    export(tmp_path, "avd", "", "--out", out)
    export(tmp_path, "nic-operator", "", "--out", out)
    (out / "border1.yml").write_text("theirs")
    done = export(tmp_path, "avd", "switches: {'spine[1-2]': {managed: false}}", "--out", out)
    assert done.code == 0, done.said
    assert {path.stem for path in out.glob("[!.]*")} == {"border1", "leaf1", "leaf2", "templates", "label-nodes"}


def test_anothers_file_is_never_replaced(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "leaf2.yml").write_text("theirs")
    done = export(tmp_path, "avd", "", "--out", out)
    assert (done.code, [path.read_text() for path in out.iterdir()]) == (2, ["theirs"])


def test_neither_a_manifest_nor_a_link_leads_out_of_the_folder(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    out.mkdir()
    outside.mkdir()
    (outside / "kept").write_text("theirs")
    (out / ".dlnet-avd.json").write_text(json.dumps({"version": 1, "files": ["../outside/kept", f"{outside}/kept"]}))
    (out / "roles").symlink_to(outside)
    assert [export(tmp_path, kind, "", "--out", out).code for kind in ("avd", "ansible")] == [0, 2]
    assert [path.name for path in outside.iterdir()] == ["kept"]


@pytest.mark.parametrize(
    ("kind", "out"), [("slurm", "intent.yaml"), ("slurm", "."), ("gnmic", "no/where"), ("avd", "file")]
)
def test_an_unusable_destination_is_an_error(tmp_path, kind, out):
    (tmp_path / "file").write_text("theirs")
    done = export(tmp_path, kind, "", "--out", tmp_path / out)
    assert (done.code, (tmp_path / "file").read_text()) == (2, "theirs")


def test_a_fabric_named_by_an_odd_file_stays_text(tmp_path):
    path = tmp_path / "a\nb: {{ x }} $(id) 'é'.yaml"
    path.write_text(BASE.read_text().replace("name: base\n", ""))
    (template,) = yaml.safe_load_all(cli("export", "nic-operator", path).out)
    assert template["metadata"]["name"].startswith("dlnet-a-b-x-id-")


@settings(max_examples=60)
@given(st.text(st.sampled_from("aenoyNO01:._-/ #'\"{}*&!~=<é"), max_size=6))
@example("no")
@example("010")
@example("1:1")
@example("1e3")
@example("2027-03-01")
def test_text_stays_text_in_either_version_of_yaml(text):
    dumped = yaml_text.dump({text: [text]})
    assert yaml.safe_load(dumped) == YAML(typ="safe").load(dumped) == {text: [text]}
