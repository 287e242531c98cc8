import json
import shutil

import pytest

from tests.ci.support import NO_PFC, checkout, committed, document, git, run, script
from tests.support import EVERY_RISK, ROOT, SMALL, Site, intent

WORKFLOWS = sorted(ROOT.glob("examples/github/*.yml"))
GITLAB = "examples/gitlab/gitlab-ci.yml"

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("schema", "files"), [("github-actions", ["action.yml"]), ("github-workflows", WORKFLOWS), ("gitlab-ci", [GITLAB])]
)
def test_each_file_fits_its_published_schema(schema, files):
    done = run(["check-jsonschema", "--builtin-schema", f"vendor.{schema}", *files], ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(tmp_path):
    """With the action in the same repository, where actionlint checks the inputs that it is given."""
    (tmp_path / ".github/workflows").mkdir(parents=True)
    git(tmp_path, "init", "--quiet")
    shutil.copy(ROOT / "action.yml", tmp_path)
    for path in WORKFLOWS:
        (tmp_path / ".github/workflows" / path.name).write_text(path.read_text().replace("OWNER/dlnet-cfg@REF", "./"))
    for done in (run(["actionlint"], tmp_path), run(["actionlint", *WORKFLOWS], ROOT)):
        assert (done.returncode, done.stdout) == (0, "")


def gitlab_job(name, folder, **variables):
    job = document(GITLAB)[name]
    done = script("\n".join(job["script"]), folder, **{"INTENT": "pod.yaml"} | variables)
    artifacts = job.get("artifacts", {})
    for path in (*artifacts.get("paths", ()), *artifacts.get("reports", {}).values()):
        assert (folder / path).exists(), done.stderr
    return done.returncode


@pytest.mark.parametrize("job", ["review", "lint"])
def test_gitlab_reports_a_fault(tmp_path, job):
    work = checkout(tmp_path / "work", NO_PFC)
    assert gitlab_job(job, work, CI_MERGE_REQUEST_DIFF_BASE_SHA=git(work, "rev-parse", "HEAD")) == 1
    assert json.loads((work / "code-quality.json").read_text())[0]["check_name"] == "pfc-missing-on-hop"


def test_a_plan_is_pushed_and_then_audited(tmp_path):
    """GitHub's steps push the change, and GitLab's jobs then find nothing left to do."""
    summary = tmp_path / "summary"
    with Site(tmp_path) as site:
        intent(tmp_path, "rollout: {soak: 0s}", SMALL, "pod.yaml")
        variables = {"DLNET_ACCESS": site.access, "DLNET_STATE": site.state, "ALLOW": EVERY_RISK}
        jobs = document("examples/github/push.yml")["jobs"]
        for text in (step["run"] for job in jobs.values() for step in job["steps"] if "run" in step):
            done = script(text, tmp_path, GITHUB_STEP_SUMMARY=summary, **variables)
            assert done.returncode == 0, done.stdout + done.stderr
        assert "leaf1" in summary.read_text()
        assert [gitlab_job(job, tmp_path, **variables | {"ALLOW": ""}) for job in ("plan", "push", "audit")] == [0] * 3
        assert len(site.runs()) == 1


def test_the_hooks_see_the_whole_fabric_whichever_file_changes(tmp_path):
    hooks, work = tmp_path / "hooks", checkout(tmp_path / "work")
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    # As `system` they run the dlnet-cfg that is under test, and install nothing.
    chosen = [
        {"id": "dlnet-cfg-lint", "args": ["pod.yaml"], "language": "system"},
        {"id": "dlnet-cfg-compiled", "args": ["pod.yaml", "--out", "configs"], "language": "system"},
    ]
    config = {"repos": [{"repo": str(hooks), "rev": committed(hooks), "hooks": chosen}]}
    (work / ".pre-commit-config.yaml").write_text(json.dumps(config))

    def after(change):
        done = script(f"{change} && git add . && pre-commit run", work, PRE_COMMIT_HOME=tmp_path / "cache")
        return done.returncode, done.stdout.count("Passed"), done.stdout

    assert after("dlnet-cfg compile pod.yaml --out configs")[:2] == (0, 2)
    assert after("sed -i s/256KiB/300KiB/ base.yaml")[:2] == (1, 1)
    assert "base.yaml does not exist" in after("rm base.yaml")[2]
