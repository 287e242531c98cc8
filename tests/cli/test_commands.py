"""What every command owes its user."""

import json
import subprocess
import sys

import pytest

import dlnet_cfg
from tests.support import BASE, cli, intent

NO_PFC = "overrides:\n  - match: {devices: leaf2, ports: Ethernet33/1}\n    policy: {classes: {roce: {pfc: false}}}"


def test_a_finding_shows_its_line_the_other_end_and_the_fix(tmp_path):
    done = cli("lint", intent(tmp_path, NO_PFC))
    rows = done.out.splitlines()
    assert done.code == 1
    assert rows[0].startswith("error[pfc-missing-on-hop]: ")
    assert rows[1].endswith("intent.yaml:4:36")
    assert rows[2].index("false") == rows[3].index("^^^^^")
    assert all(part in done.said for part in ("spine1:Ethernet3/1", "12 NIC pairs", "= effect:", "= fix:"))


def test_warnings_fail_only_when_asked(tmp_path):
    path = intent(tmp_path, "policy: {watchdog: off}")
    assert (cli("lint", path).code, cli("lint", path, "--fail-on", "warning").code) == (0, 1)


def test_one_run_writes_several_reports(tmp_path):
    path = intent(tmp_path, NO_PFC)
    done = cli(
        "lint", path, "--color", "always", "--output", f"json={tmp_path}/a.json", "--output", f"text={tmp_path}/a"
    )
    assert "\x1b[" in done.out
    assert (tmp_path / "a").read_text() == cli("lint", path).out
    assert json.loads((tmp_path / "a.json").read_text()) == dlnet_cfg.lint_intent(path)


def test_a_fingerprint_outlasts_moved_lines(tmp_path):
    first, second = (dlnet_cfg.lint_intent(intent(tmp_path, text))["findings"][0] for text in (NO_PFC, f"#\n{NO_PFC}"))
    assert first["line"] != second["line"]
    assert first["fingerprint"] == second["fingerprint"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("lint absent.yaml", "does not exist"),
        ("lint {base} --limit leaf1", "--limit has no effect"),
        ("lint {base} --output json=absent/report.json", "folder that exists"),
        ("diff {base}", "DLNET_ACCESS"),
        ("diff {base} --configs absent", "cannot read the folder"),
        ("diff {base} --configs . --workers 2", "--workers has no effect"),
        ("diff {base} --configs . --limit lef1", "leaf1"),
        ("diff {base} --access absent.yaml", "does not exist"),
        ("show {base} --port Ethernet99", "has no port"),
        ("show notes.txt", "neither an intent nor a config"),
        ("compile {base} --out notes.txt", "cannot be used"),
        ("push {base} --allow force", "choose from"),
        ("push {base} --soak 5", "unit"),
        ("push {base} --plan notes.txt", "is not a plan"),
        ("rollback 7", "holds no run"),
        ("lab show leaf1 --dir absent", "lab"),
    ],
)
def test_bad_input_exits_2_with_its_cause(tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Call the vendor.\n")
    done = cli(*(word.format(base=BASE) for word in arguments.split()))
    assert done.code == 2
    assert said in done.said


def test_the_library_raises_the_findings(tmp_path):
    with pytest.raises(dlnet_cfg.IntentError) as raised:
        dlnet_cfg.compile_intent(intent(tmp_path, NO_PFC))
    assert raised.value.findings[0]["rule"] == "pfc-missing-on-hop"


def test_show_gives_every_dscp_and_null_for_what_is_kept(tmp_path):
    path = intent(tmp_path, "policy: {mtu: keep, unlisted: keep}")
    devices = cli("show", path, "--port", "Et33/1", "--format", "json").json["devices"]
    assert list(devices) == ["leaf1", "leaf2"]
    port = devices["leaf1"]["ports"]["Ethernet33/1"]
    assert (port["ip_mtu"], port["pfc"], port["watchdog"], len(port["dscp"])) == (None, [3], True, 64)
    assert (port["dscp"]["26"], port["dscp"]["5"]["queue"]) == ({"priority": 3, "queue": 3}, None)
    assert port["queues"]["3"]["ecn"] == {"min": 262144, "max": 2097152, "unit": "bytes", "probability": 10}
    assert port["queues"]["0"]["ecn"] is False


def test_a_configs_text_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "sw.cfg").write_text("interface Ethernet1\n   priority-flow-control \x9b2J\x07on\n")
    done = cli("show", tmp_path / "sw.cfg", "--platform", "eos")
    assert "unknown" in done.out
    assert not {"\x9b", "\x07"} & set(done.out)


def test_offline_commands_load_no_device_library_and_open_no_socket(tmp_path):
    program = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
from dlnet_cfg.cli import main
codes = [main(arguments.split()) for arguments in (
    "lint {BASE}", "compile {BASE} --out out", "show out/switches/leaf1.cfg", "diff {BASE} --configs out/switches")]
print(codes, sorted({{"napalm", "netmiko", "paramiko", "asyncssh", "deepdiff", "rich"}} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[0, 0, 0, 3] []", done.stderr
