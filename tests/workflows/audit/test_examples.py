import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families
from ruamel.yaml import YAML

from tests.support import ROOT, cli
from tests.workflows.audit.support import NO_PFC, alarms, outputs

EXAMPLES = ROOT / "examples"
HOSTILE = '=1+1 <script>"x"</script> 100% **b**\n::error::forged'


def run(program, *arguments, text=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def samples(text):
    return {
        (sample.name.removeprefix("dlnet_audit_"), *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_metrics_keep_their_series_and_say_what_was_found(still):
    clean = samples(still.audit("--format", "prometheus").out)
    still.edit("leaf1", NO_PFC, "Ethernet1/1")
    still.devices["gpu2"] = HOSTILE
    text = still.audit("--format", "prometheus").out
    found = samples(text)
    assert found.keys() == clean.keys()
    assert (clean["lossy_nic_pairs", "demo"], found["lossy_nic_pairs", "demo"]) == (0, 2)
    assert (clean["device_reachable", "gpu2", "demo"], found["device_reachable", "gpu2", "demo"]) == (1, 0)
    assert (found["findings", "demo", "drift", "error"], found["exit_code", "demo"]) == (1, 3)
    asked = re.findall(r"dlnet_audit_(\w+)", (EXAMPLES / "prometheus/alerts.yaml").read_text())
    assert set(asked) <= {name for name, *_ in found}
    run("promtool", "check", "metrics", text=text)


def test_a_lossy_drift_is_counted_until_it_is_seen_to_end(still):
    def lossy():
        found = samples(still.audit("--format", "prometheus").out)
        return found["lossy_drifts", "demo"], found["lossy_nic_pairs", "demo"]

    still.edit("leaf1", NO_PFC, "Ethernet1/1")
    assert lossy() == (1, 2)
    still.devices["leaf1"] = "no answer"
    assert lossy() == (1, 2)
    still.mend()
    assert lossy() == (0, 0)


def test_limited_runs_share_no_series(still):
    runs = [samples(still.audit("--format", "prometheus", *limit).out) for limit in ([], ["--limit=leaf"])]
    assert runs[0].keys().isdisjoint(runs[1])
    assert runs[1]["exit_code", "demo", "leaf"] == 0


def test_the_page_and_the_summary_count_the_same_errors(still):
    still.edit("leaf1", NO_PFC)
    still.devices |= dict.fromkeys(("gpu1", "gpu2"), "no answer")
    page = re.sub(r"<[^>]*>", "", still.audit("--format", "html").out)
    assert "1 drifted, 2 unreachable; 1 error, 0 warnings in what was read" in page
    assert re.search(r"\n\s*1 error\s+0 warnings\s+2 unreachable", page)


def test_the_metrics_file_is_for_all_to_read_and_outlives_a_run_that_fails(still):
    path, umask = still.folder / "audit.prom", os.umask(0o077)
    try:
        still.audit("--output", f"prometheus={path}")
    finally:
        os.umask(umask)
    assert path.stat().st_mode & 0o777 == 0o644
    before = path.read_text()
    still.intent.write_text("nonsense: [")
    assert (still.judge("--output", f"prometheus={path}").code, path.read_text()) == (2, before)


def test_a_reason_stays_text_in_every_format(still):
    still.devices["gpu2"] = HOSTILE
    still.audit(*outputs(still.folder))
    assert {len(each) for each in alarms(still.folder).values()} == {1}
    assert '<script>"x"' not in (still.folder / "html").read_text()
    assert "\n::error::forged" not in (still.folder / "text").read_text()


def test_promtool_accepts_the_alert_rules():
    run("promtool", "check", "rules", EXAMPLES / "prometheus/alerts.yaml")
    run("promtool", "test", "rules", EXAMPLES / "prometheus/alerts_test.yaml")


def test_systemd_accepts_the_units(tmp_path):
    for unit in (EXAMPLES / "systemd").iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/dlnet-cfg/bin/dlnet-cfg", sys.executable))
    assert "dlnet-audit" not in run("systemd-analyze", "verify", *tmp_path.iterdir())


def manifests():
    return [each for path in (EXAMPLES / "kubernetes").glob("*.yaml") for each in YAML(typ="safe").load_all(path)]


@pytest.mark.slow
def test_the_manifests_fit_the_kubernetes_schemas():
    import kubernetes_validate

    for manifest in manifests():
        kubernetes_validate.validate(manifest, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(manifest | {"sepc": {}}, "1.33", strict=True)


def test_every_example_gives_options_that_audit_takes(tmp_path):
    service = (EXAMPLES / "systemd/dlnet-audit.service").read_text().replace("\\\n", "")
    commands = [shlex.split(re.search(r"ExecStart=\S+ (.*)", service)[1])]
    for job in (each["spec"]["jobTemplate"]["spec"] for each in manifests() if each["kind"] == "CronJob"):
        words = job["template"]["spec"]["containers"][0]["args"]
        if "completions" in job:
            assert f"--shard=$(JOB_COMPLETION_INDEX)/{job['completions']}" in words
        commands.append([word.replace("$(JOB_COMPLETION_INDEX)", "0") for word in words])
    assert len(commands) == 4
    for words in commands:
        done = cli(*(re.sub(r"(^|=)/(.*/)?", rf"\1{tmp_path}/", word) for word in words))
        assert "invalid-intent" in done.err, "only the intent should be missing"
