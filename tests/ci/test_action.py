import json
from pathlib import Path

import pytest

from tests.ci.support import NO_PFC, checkout, document, run, script
from tests.support import ROOT

ACTION = document("action.yml")
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


def step(name, folder, inputs, **variables):
    """The finished script and its outputs."""
    given = {f"${{{{ inputs.{key} }}}}": inputs.get(key, each["default"]) for key, each in ACTION["inputs"].items()}
    files = {name: folder.parent / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH")}
    files["GITHUB_OUTPUT"].write_text("")
    variables |= files | {key: given[value] for key, value in STEPS[name]["env"].items()}
    done = script(STEPS[name]["run"], folder, RUNNER_TEMP=folder.parent, GITHUB_ACTION_PATH=ROOT, **variables)
    return done, dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())


@pytest.mark.parametrize("name", STEPS)
def test_a_script_holds_no_expression_and_passes_shellcheck(tmp_path, name):
    assert "${{" not in STEPS[name]["run"]
    (tmp_path / "step").write_text(STEPS[name]["run"])
    done = run(["shellcheck", "--shell=bash", "step"], tmp_path)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    "inputs",
    [{"intent": "pod.yaml", "command": "push"}, {"intent": "pod.yaml", "command": "review"}, {"command": "lint"}],
)
def test_inputs_that_make_no_sense_are_refused(tmp_path, inputs):
    (tmp_path / "work").mkdir()
    done, outputs = step("run", tmp_path / "work", inputs)
    assert (done.returncode, outputs) == (2, {"exit-code": "2"})
    assert done.stdout.startswith("::error ")


@pytest.mark.slow
@pytest.mark.parametrize(("base_ref", "command"), [("main", "review"), ("", "lint")])
def test_a_fault_is_annotated_and_fails_the_step(tmp_path, base_ref, command):
    done, outputs = step("run", checkout(tmp_path / "work", NO_PFC), {"intent": "pod.yaml"}, GITHUB_BASE_REF=base_ref)
    assert (done.returncode, outputs["exit-code"], outputs.keys()) == (1, "1", ACTION["outputs"].keys())
    assert done.stdout.startswith("::error file=pod.yaml,line=2,")
    assert f"dlnet-cfg {command} " in done.stdout
    assert Path(outputs["markdown"]).read_text() in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert json.loads(Path(outputs["sarif"]).read_text())["runs"][0]["results"][0]["ruleId"] == "pfc-missing-on-hop"


@pytest.mark.slow
def test_inputs_stay_text(tmp_path):
    work, name = checkout(tmp_path / "work"), "-a $(touch ran) *'\".yaml"
    (work / "pod.yaml").rename(work / name)
    done, _ = step("run", work, {"intent": name, "command": "compile", "args": "--out\n\n  a `touch ran` b\n"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert (work / "a `touch ran` b/manifest.json").exists()
    assert not (work / "ran").exists()


@pytest.mark.slow
def test_it_installs_itself_and_runs_nothing_from_the_checkout(tmp_path):
    work = checkout(tmp_path / "work")
    for module in ("venv", "pip"):
        (work / f"{module}.py").write_text("raise SystemExit('the checkout ran')")
    done, _ = step("install", work, {})
    assert done.returncode == 0, done.stderr
    added = Path((tmp_path / "GITHUB_PATH").read_text().strip())
    assert [path.name for path in added.iterdir()] == ["dlnet-cfg"]
    assert run([added / "dlnet-cfg", "review", "pod.yaml", "--base=origin/main"], work).returncode == 0
