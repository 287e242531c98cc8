"""The formats, given reports that no one intent would cause."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from dlnet_cfg.fabric.finding import Finding, NotChecked, Related, Severity
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.report.formats import github, gitlab, junit, markdown, sarif
from dlnet_cfg.report.model import Report
from tests.report.formats.readers import annotations, outcomes, rendered, sarif_run

HOSTILE = "=1+1 <b>\"q\" 'a' 100% %0A, a::b @all [x](https://example.com) {0} ]]> ##[error]\n::error::forged"
ILLEGAL = "\x00\x1b\ufffe\udcff"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "pod.yaml").touch()
    monkeypatch.chdir(tmp_path)


def report(*findings, **more):
    return Report(**{"title": "lint pod", "summary": "so", "findings": findings, "file": "pod.yaml"} | more)


def finding(number=0, severity=Severity.ERROR, **more):
    return replace(Finding("a-rule", severity, f"fault {number}", Origin("pod.yaml", 3), subject=str(number)), **more)


def everywhere(text, folder):
    file = text.replace("/", "").replace("\x00", "")
    (folder / file).touch()
    origin = Origin(file, 2, 1, text, 1)
    related = (Related(origin, text), Related(Origin("leaf1:running-config", 4, 1, text), text))
    found = Finding("a-rule", Severity.ERROR, text, origin, text, text, related, (text,), (text,))
    gaps = [NotChecked("b-rule", (text,), text)]
    return report(found, title=text, summary=text, not_checked=gaps, devices={text: text, "leaf2": text}), file


def test_hostile_text_stays_text_in_annotations(tmp_path):
    hostile, file = everywhere(HOSTILE, tmp_path)
    written = github.render(hostile)
    unread, found, _ = annotations(written)
    assert HOSTILE in unread[2]
    assert found[1] == {"file": file, "line": "2", "col": "1", "endColumn": "1", "title": "a-rule"}
    assert found[2].startswith(f"{HOSTILE}\nwhere: ")
    assert written.splitlines()[-1].startswith("dlnet-cfg ")
    assert "##[" not in written.splitlines()[-1]


def test_hostile_text_stays_text_in_documents(tmp_path):
    hostile, file = everywhere(HOSTILE, tmp_path)
    issue = json.loads(gitlab.render(hostile))[2]
    assert (issue["description"][: len(HOSTILE)], issue["location"]["path"]) == (HOSTILE, file)
    assert ElementTree.fromstring(junit.render(hostile)).find(".//failure").get("message") == HOSTILE
    result = sarif_run(sarif.render(hostile))["results"][2]
    assert r"\[x\](https://example.com) {{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("%3D1%2B1%20%3Cb%3E")
    page = rendered(markdown.render(hostile))
    assert not {"a", "b"} & set(page.tags)
    assert HOSTILE.replace("\n", " ") in page.text
    assert "@" not in page.bare


@pytest.mark.parametrize("module", [github, gitlab, junit, markdown, sarif])
def test_characters_that_xml_or_a_terminal_cannot_take_are_replaced(module, tmp_path):
    written = module.render(everywhere(f"a{ILLEGAL}b", tmp_path)[0])
    assert not set(written) & set(ILLEGAL)
    if module is junit:
        assert ElementTree.fromstring(written).find(".//failure").get("message") == "a????b"


def test_what_was_not_read_or_checked_is_never_a_pass():
    gaps = [NotChecked("b-rule", ("leaf1",), "it was not read")]
    blind = report(not_checked=gaps, checked=["a-rule", "b-rule"], devices={"leaf1": "timed out", "leaf2": None})
    assert [(level, given["title"]) for level, given, _ in annotations(github.render(blind))] == [
        ("error", "device-unread"),
        ("notice", "not-checked"),
    ]
    assert [issue["severity"] for issue in json.loads(gitlab.render(blind))] == ["critical", "info"]
    assert outcomes(junit.render(blind)) == {"a-rule": "pass", "b-rule": "skipped", "leaf1": "error", "leaf2": "pass"}
    run = sarif_run(sarif.render(blind))
    assert [(each["level"], each["message"]["text"]) for each in run["results"]] == [
        ("error", "leaf1 could not be read: timed out")
    ]
    assert [each["associatedRule"] for each in run["invocations"][0]["toolExecutionNotifications"]] == [
        {"id": "b-rule"}
    ]
    page = rendered(markdown.render(blind)).text
    assert "leaf1 could not be read: timed out" in page
    assert "1 rule not checked" in page


@pytest.mark.parametrize(("fail_on", "outcome"), [(Severity.ERROR, "pass"), (Severity.WARNING, "failure")])
def test_junit_fails_what_fails_the_command(fail_on, outcome):
    warned = report(finding(severity=Severity.WARNING, devices=("leaf1",)), devices={"leaf1": None}, fail_on=fail_on)
    written = junit.render(warned)
    assert outcomes(written) == {"a-rule": outcome, "leaf1": outcome}
    assert "fault 0" in written
    root = ElementTree.fromstring(written)
    assert (root.get("tests"), root.get("failures")) == ("2", "2" if outcome == "failure" else "0")


@pytest.fixture
def flood():
    levels = list(Severity)
    findings = [finding(number, levels[number % 3], effect="\N{SNOWMAN}*" * 3000) for number in range(300)]
    gaps = [NotChecked(f"rule-{number}", (), f"{number}" + "\N{SNOWMAN}" * 5000) for number in range(100)]
    return report(*findings, not_checked=gaps, devices={f"leaf{n}": f"no route to {n}" for n in range(500)})


def test_annotations_keep_to_the_runners_limits_and_count_the_rest(flood):
    found = annotations(github.render(flood))
    assert [level for level, _, _ in found] == ["error"] * 10 + ["warning"] * 10 + ["notice"] * 10
    assert max(len(said) for _, _, said in found) <= 4096
    assert found[0][2].startswith("500 devices could not be read: leaf[0-499]")
    assert found[9][2] == "92 more, in the summary: a-rule (92)"
    assert found[20][1]["title"] == "not-checked"


def test_markdown_fits_a_comment_and_drops_the_mildest(flood):
    written = markdown.render(flood)
    assert 50_000 < len(written.encode()) < 65_536
    assert "**warning**" not in written
    assert f"**{301 - written.count('**error**')} more** did not fit" in written
    assert "500 devices could not be read" in written
    assert "100 rules not checked" in written


def test_a_step_summary_has_more_room_but_leaves_what_is_taken(flood):
    assert "did not fit" not in github.step_summary(flood, taken=0)
    assert len(github.step_summary(flood, taken=900_000).encode()) < 2**20 - 900_000


def fingerprints(of):
    return [issue["fingerprint"] for issue in json.loads(gitlab.render(of))]


def test_fingerprints_are_unique_within_a_report_and_between_fabrics(tmp_path):
    twice = report(finding(), finding(), finding(), devices={"leaf1": "down", "leaf2": "down"})
    assert len({*fingerprints(twice), *fingerprints(replace(twice, file="other.yaml"))}) == 10
    assert len({each["partialFingerprints"]["dlnetCfg/v1"] for each in sarif_run(sarif.render(twice))["results"]}) == 5


def test_fingerprints_outlast_lines_and_words():
    moved = finding(origin=Origin("pod.yaml", 30), message="other words")
    assert fingerprints(report(finding(), devices={"a": "down"})) == fingerprints(report(moved, devices={"a": "slow"}))


@pytest.mark.parametrize("origin", [None, Origin("leaf1:running-config", 9, 1, "mtu 1500"), Origin(__file__, 9)])
def test_a_finding_in_no_file_of_the_repository_lands_on_the_intent(origin):
    (issue,) = json.loads(gitlab.render(report(finding(origin=origin))))
    assert issue["location"] == {"path": "pod.yaml", "lines": {"begin": 1}}
    assert origin is None or f"at: {origin}" in issue["description"]


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
def test_a_checkout_without_git_has_the_root_that_the_job_names(tmp_path, monkeypatch, variable):
    (tmp_path / ".git").rmdir()
    monkeypatch.setenv(variable, str(tmp_path.parent))
    assert json.loads(gitlab.render(report(finding())))[0]["location"]["path"] == f"{tmp_path.name}/pod.yaml"
