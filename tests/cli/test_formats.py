"""The formats, through the commands."""

import argparse
import json
import shutil

import pytest

from dlnet_cfg.cli import output
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.report.model import Report
from tests.report.formats.readers import Page, annotations, every_format, outcomes, rendered, sarif_run
from tests.support import ROOT, SMALL, cli, intent

NO_PFC = "overrides:\n  - {match: {devices: leaf2}, policy: {classes: {roce: {pfc: false}}}}"


@pytest.fixture
def fabrics(tmp_path):
    """A folder of a repository."""
    (tmp_path / "repository/.git").mkdir(parents=True)
    (tmp_path / "repository/fabrics").mkdir()
    return tmp_path / "repository/fabrics"


def first_error(reports):
    """Its rule, path and line, on which the formats must agree."""
    level, given, _ = annotations(reports["github"])[0]
    rule, path, line = given["title"], given["file"], int(given["line"])
    assert level == "error"
    issue = json.loads(reports["gitlab"])[0]
    assert (issue["check_name"], issue["location"]) == (rule, {"path": path, "lines": {"begin": line}})
    run = sarif_run(reports["sarif"])
    result = run["results"][0]
    place = result["locations"][0]["physicalLocation"]
    assert result["ruleId"] == run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == rule
    assert place["artifactLocation"]["uri"].removeprefix("file://") == path
    assert place["region"]["startLine"] == line
    assert {"failure", "error"} & set(outcomes(reports["junit"]).values())
    assert f"error {rule} in {path}" in rendered(reports["markdown"]).text
    assert cli("explain", rule).code == 0
    return rule, path, line


@pytest.mark.parametrize("start", ["repository", "repository/fabrics", "."])
def test_paths_are_from_the_repositorys_root_wherever_the_command_runs(tmp_path, fabrics, monkeypatch, start):
    path = intent(fabrics, NO_PFC, SMALL)
    monkeypatch.chdir(tmp_path / start)
    code, reports = every_format(tmp_path, "lint", path.relative_to(tmp_path / start))
    assert (code, first_error(reports)) == (1, ("pfc-missing-on-hop", "fabrics/intent.yaml", 3))


def test_a_clean_intent_passes_what_was_checked_and_skips_the_rest(tmp_path):
    code, reports = every_format(tmp_path, "lint", SMALL)
    cases = outcomes(reports["junit"])
    assert (code, set(cases.values())) == (0, {"pass", "skipped"})
    unchecked = {each["rule"] for each in json.loads(reports["json"])["not_checked"]}
    assert {rule for rule, outcome in cases.items() if outcome == "skipped"} == unchecked
    assert {level for level, _, _ in annotations(reports["github"])} == {"notice"}
    assert sarif_run(reports["sarif"])["invocations"][0]["executionSuccessful"]
    assert cli("explain", "not-checked").code == 0


@pytest.mark.parametrize(
    ("command", "text", "expected"),
    [
        (["lint"], "policy: {mtu: large}", (2, "invalid-intent", 2)),
        (["compile", "--out=out"], "policy: {mtu: large}", (2, "invalid-intent", 2)),
        (["compile", "--out=out"], NO_PFC, (1, "pfc-missing-on-hop", 3)),
        (["compile", "--out=out", "--check"], "", (1, "stale-output", 1)),
        (["lint", "--configs=."], "", (3, "device-unread", 1)),
    ],
)
def test_a_failure_replaces_the_clean_reports(tmp_path, fabrics, monkeypatch, command, text, expected):
    monkeypatch.chdir(fabrics)
    assert every_format(tmp_path, "lint", intent(fabrics, "", SMALL))[0] == 0
    code, reports = every_format(tmp_path, *command, intent(fabrics, text, SMALL))
    rule, path, line = first_error(reports)
    assert ((code, rule, line), path) == (expected, "fabrics/intent.yaml")


def test_a_missing_intent_is_no_successful_analysis(tmp_path, fabrics):
    code, reports = every_format(tmp_path, "lint", fabrics / "absent.yaml")
    assert (code, first_error(reports)) == (2, ("invalid-intent", "fabrics/absent.yaml", 1))
    assert not sarif_run(reports["sarif"])["invocations"][0]["executionSuccessful"]


@pytest.fixture
def configs(fabrics):
    assert cli("compile", SMALL, "--out", fabrics / "out").code == 0
    return shutil.move(fabrics / "out/switches", fabrics / "configs")


def test_a_fault_in_a_saved_config_is_placed_in_it(tmp_path, configs):
    leaf = configs / "leaf2.cfg"
    leaf.write_text(leaf.read_text().replace("priority 3 no-drop", "priority 4 no-drop"))
    code, reports = every_format(tmp_path, "lint", "--configs", configs)
    assert (code, first_error(reports)[1]) == (1, "fabrics/configs/leaf2.cfg")
    assert [outcomes(reports["junit"])[name] for name in ("leaf1", "leaf2")] == ["pass", "failure"]


def test_configs_with_nothing_to_check_do_not_pass(tmp_path, fabrics):
    (fabrics / "leaf1.cfg").write_text(
        "! device: leaf1 (DCS-7060DX5-64S, EOS-4.32.1F)\nhostname leaf1\ninterface Ethernet1/1\n   mtu 9000\nend\n"
    )
    code, reports = every_format(tmp_path, "lint", "--configs", fabrics)
    assert (code, first_error(reports)[0]) == (2, "invalid-config")
    assert outcomes(reports["junit"]) == {"invalid-config": "error"}


@pytest.mark.slow
def test_a_live_fault_and_a_dead_device_land_on_the_intent(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.pushed()
    site.edit("leaf2", "interface Ethernet33/1\nmtu 1500\n")
    site.fault("gpu1", "unreachable")
    code, reports = every_format(site.folder, "lint", site.intent, "--live", "--access", site.access)
    assert (code, first_error(reports)) == (3, ("device-unread", "intent.yaml", 1))
    cases = outcomes(reports["junit"])
    assert [cases[name] for name in ("gpu1", "leaf2", "path-mtu-too-small")] == ["error", "failure", "failure"]
    assert all("at: leaf2:running-config:" in reports[name] for name in ("github", "gitlab", "sarif", "junit"))


def test_the_step_summary_is_appended_once_and_only_for_github(tmp_path, monkeypatch):
    summary = tmp_path / "summary"
    summary.write_text("earlier")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    markdown = cli("lint", SMALL, "--format", "markdown").out
    cli("lint", SMALL, "--format", "github", "--output", f"github={tmp_path}/annotations")
    assert summary.read_text() == f"earlier\n{markdown}"


def test_a_destination_that_fails_spoils_neither_standard_output_nor_the_others(tmp_path):
    done = cli("lint", SMALL, "--format=sarif", "--output=junit=/dev/full", f"--output=gitlab={tmp_path}/quality")
    assert (done.code, done.json["version"]) == (2, "2.1.0")
    assert "cannot write /dev/full" in done.err
    assert json.loads((tmp_path / "quality").read_text())


@pytest.mark.parametrize("option", ["--format=sarif", "--output=sarif=report"])
def test_a_command_offers_only_what_it_can_write(option):
    done = cli("show", ROOT / "intent", option)
    assert (done.code, done.out) == (2, "")
    assert "json" in done.err


def parsed(*arguments):
    parser = argparse.ArgumentParser()
    parser.set_defaults(command="audit")
    output.add_options(parser, (*output.FINDING_FORMATS, "html", "prometheus"))
    return parser.parse_args(arguments)


def test_a_commands_own_markdown_is_its_step_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    own = {"markdown": lambda: "its own\n"}
    output.emit(parsed("--format=github"), str, dict, report=lambda: Report("audit", "", ()), own=own)
    assert (tmp_path / "summary").read_text() == "\nits own\n"


def test_a_refusal_replaces_the_page_and_leaves_the_metrics_to_their_command(tmp_path, capsys):
    page, metrics = tmp_path / "page", tmp_path / "metrics"
    args = parsed("--format=prometheus", f"--output=html={page}", f"--output=prometheus={metrics}")
    output.emit_refusal(args, InputError.of("invalid-intent", "<b> is no key").findings)
    assert "<b> is no key" in Page(page.read_text()).text
    assert not metrics.exists()
    out, err = capsys.readouterr()
    assert (out, err.splitlines()[-1]) == ("", "1 error, 0 warnings; audit did not run")
