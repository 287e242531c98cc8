"""The ordinary life of a push, against the lab."""

import json
import signal
import stat
import subprocess
import time

import pytest

from dlnet_cfg import lab
from tests.support import BASE, COMMAND, TUNING, Site, cli, in_wave, until

SWITCHES = ("--limit", "leaf,spine")


def changes(diff):
    return {name: device["changes"] for name, device in diff.json["devices"].items() if device["status"] != "in-sync"}


def test_a_fabric_is_pushed_drifts_and_is_rolled_back(tmp_path):
    with Site(tmp_path, BASE) as site:
        factory = site.snapshot()
        assert site.diff().code == 1
        site.pushed()
        assert site.diff().code == 0

        writes = site.writes()
        assert site.push().json["result"] == "unchanged"
        assert site.writes() == writes

        for name in factory:
            lab.reboot(site.lab, name)
        assert site.diff().code == 0

        site.edit("leaf2", "interface Ethernet3/1\nmtu 1500")
        site.edit("gpu1", "mlnx_qos -i eth1 --pfc 0,0,0,0,0,0,0,0")
        diff = site.diff()
        assert diff.code == 1
        assert changes(diff) == {
            "gpu1": [{"ports": ["eth1"], "setting": "pfc", "desired": [3], "observed": []}],
            "leaf2": [{"ports": ["Ethernet3/1"], "setting": "ip_mtu", "desired": 9000, "observed": 1500}],
        }
        live = cli("lint", site.intent, "--live", "--access", site.access, "--format", "json")
        assert live.code == 1
        assert {"path-mtu-too-small", "pfc-missing-on-hop"} <= {finding["rule"] for finding in live.json["findings"]}

        site.edit("leaf2", "interface Ethernet3/1\nmtu 9000")
        site.edit("gpu1", "mlnx_qos -i eth1 --pfc 0,0,0,1,0,0,0,0")
        assert site.rollback().code == 0
        assert site.snapshot() == factory
        writes = site.writes()
        assert site.rollback().json["result"] == "unchanged"
        assert site.writes() == writes
        assert [run["result"] for run in site.runs()] == ["rolled-back"]


def test_refusals_send_nothing(site):
    writes = site.writes()

    rehearsed = site.push("--dry-run", allow="shared")
    assert (rehearsed.code, rehearsed.json["plan"]["needs"]) == (0, ["flap", "shared"])
    assert rehearsed.json["obstacles"] == ["the plan needs consent to flap"]
    refused = site.push(allow="loss,shared")
    assert (refused.code, refused.json["cause"]) == (1, "the plan needs consent to flap")
    unasked = cli(*(argument for argument in site.push_arguments() if argument != "--yes"))
    assert unasked.code == 1
    assert "--yes" in unasked.said
    assert site.push("--timer", "5s", "--soak", "5s").code == 2
    assert site.push("--limit", "leaf9").code == 2

    site.want("policy: {classes: {roce: {pfc: false}}}")
    assert site.push().code == 1
    site.want("")
    site.fault("gpu2", "unreachable")
    unread = site.push()
    assert (unread.code, list(unread.json["attention"])) == (3, ["gpu2"])
    assert site.diff().code == 3

    assert site.writes() == writes
    assert site.runs() == []


@pytest.mark.slow
def test_a_limit_goes_round_a_dead_device_and_changes_no_other(site):
    before = site.snapshot()
    site.fault("gpu2", "unreachable")
    done = site.pushed("--limit", "leaf1")
    assert "gpu2 could not be seen" in done.json["plan"]["notes"][0]
    assert [name for name, state in site.snapshot().items() if state != before[name]] == ["leaf1"]


def test_a_saved_plan_is_applied_only_while_nothing_has_moved(site):
    plan = site.folder / "plan.json"
    assert site.push("--save-plan", plan, *SWITCHES).code == 0
    assert not any(site.writes().values())
    reviewed = plan.read_text()

    plan.write_text(reviewed.replace("mtu 9000", "mtu 1600"))
    assert "has been edited" in site.push("--plan", plan).said
    plan.write_text(reviewed)

    site.want(TUNING)
    assert "the intent has changed" in site.push("--plan", plan).json["cause"]
    site.want("")

    site.edit("spine1", "ntp server 192.0.2.7")
    moved = site.push("--plan", plan)
    assert (moved.code, list(moved.json["attention"])) == (1, ["spine1"])
    site.edit("spine1", "no ntp server 192.0.2.7")

    assert site.push("--plan", plan, allow="").code == 1
    assert site.pushed("--plan", plan).json["changed"] == ["leaf1", "leaf2", "spine1"]
    assert site.diff(*SWITCHES).code == 0


def test_a_failed_check_undoes_every_wave_and_keeps_what_others_did(site):
    before = site.running()
    edits = [
        f"echo 'ntp server 192.0.2.7' | {site.lab_command('exec', name)}"
        for name in ("leaf1", "leaf2")  # confirmed, and pending
    ]
    done = site.push(*SWITCHES, "--check", in_wave(2, "; ".join([*edits, "exit 7"])))
    assert done.code == 4
    assert "it exited 7" in done.json["cause"]
    for name, (running, startup) in site.snapshot().items():
        assert ("ntp server 192.0.2.7\n" in running) == name.startswith("leaf")
        assert running.replace("ntp server 192.0.2.7\n", "").replace("!\n", "") == before[name].replace("!\n", "")
        assert "DLNET" not in startup


@pytest.mark.slow
def test_rollback_keeps_a_value_that_someone_has_set_since(site):
    site.pushed(*SWITCHES)
    site.want("policy: {mtu: 9100}")
    site.pushed(*SWITCHES)
    site.edit("leaf1", "interface Ethernet1/1\nmtu 9200")
    assert site.rollback("1").code == 1  # the second run stands on the first
    assert site.rollback().code == 0
    site.want("")
    drift = {"ports": ["Ethernet1/1"], "setting": "ip_mtu", "desired": 9000, "observed": 9200}
    assert changes(site.diff(*SWITCHES)) == {"leaf1": [drift]}


@pytest.mark.slow
def test_the_timer_bounds_the_check(site):
    before = site.snapshot()
    done = site.push("--limit", "leaf1", "--timer", "6s", "--check", "sleep 600")
    assert done.code == 4
    assert "--timer" in done.json["cause"]
    assert site.snapshot() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_rolls_back_and_the_lock_holds_until_then(site, number):
    before = site.snapshot()
    with site.start_push(*SWITCHES, "--check", in_wave(2, "sleep 600")) as push:
        until(lambda: any(record["wave"] == 2 for record in site.records("applied")))
        assert "holds the lock" in site.push().json["cause"]
        assert site.rollback().code == 1
        assert [run["result"] for run in site.runs()] == ["in-progress"]
        elsewhere = site.push("--state", site.folder / "elsewhere")
        assert (elsewhere.code, list(elsewhere.json["attention"])) == (1, ["leaf2"])
        push.send_signal(number)
        time.sleep(0.1)
        push.send_signal(number)
        out, _ = push.communicate()
    assert (push.returncode, json.loads(out)["cause"]) == (4, "the push was interrupted")
    assert site.snapshot() == before


def killed_in_second_wave(site, *more):
    with site.start_push(*SWITCHES, "--check", in_wave(2, "kill -9 $PPID"), *more) as push:
        push.communicate()
    assert push.returncode == -signal.SIGKILL


def test_a_killed_push_is_resumed(site):
    killed_in_second_wave(site)
    assert "did not finish" in site.push().json["cause"]
    assert "--check" in site.push("--resume").said
    assert site.push("--resume", "--check", "true", allow="").code == 0
    assert site.diff(*SWITCHES).code == 0
    assert all("DLNET" in startup for name, (_, startup) in site.snapshot().items() if not name.startswith("gpu"))
    assert [run["result"] for run in site.runs()] == ["done"]


@pytest.mark.parametrize("kept", [0.97, 0.3, 0], ids=["tail", "most", "all"])
@pytest.mark.slow
def test_a_torn_journal_stops_a_resume_and_not_a_rollback(site, kept):
    before = site.snapshot()
    killed_in_second_wave(site)
    whole = site.journal.read_bytes()
    site.journal.write_bytes(whole[: int(len(whole) * kept) + 1].rstrip(b"\n"))
    writes = site.writes()
    assert "torn" in site.push("--resume", "--check", "true").json["cause"]
    assert site.writes() == writes
    assert site.rollback().code == 0
    assert site.snapshot() == before
    assert [run["result"] for run in site.runs()] == ["rolled-back"]


@pytest.mark.parametrize("damage", [": > $journal", "ln -sf /dev/full $journal"], ids=["cut-short", "disk-full"])
@pytest.mark.slow
def test_a_journal_that_fails_stops_the_push_before_the_next_device(site, damage):
    before = site.snapshot()
    check = in_wave(1, f"journal=$(echo {site.state}/runs/*/journal.log); {damage}")
    done = site.push(*SWITCHES, "--check", check)
    assert done.code == 4
    assert "the journal" in done.json["cause"]
    assert site.writes()["leaf2"] == 0
    assert site.snapshot() == before


def test_no_room_for_the_journal_sends_nothing(site):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "sh"]
    done = subprocess.run([*limited, *COMMAND, *site.push_arguments()], capture_output=True, text=True)
    assert done.returncode == 1
    assert "the journal cannot be written" in json.loads(done.stdout)["cause"]
    assert not any(site.writes().values())


def test_the_state_is_private_and_holds_no_secret(site):
    done = site.pushed("--limit", "leaf1", "--check", ": hunter2")
    secrets = ["hunter2", next(site.lab.glob("password*")).read_text().strip(), "sha512"]
    assert "sha512" in site.running()["leaf1"]
    for path in [site.state, *site.state.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
        assert not any(secret in path.read_text() for secret in secrets if path.is_file()), path
    assert not any(secret in done.said for secret in secrets)


@pytest.mark.slow
def test_a_rollback_never_reaches_other_devices(site, tmp_path_factory):
    site.pushed("--limit", "leaf1")
    with Site(tmp_path_factory.mktemp("other")) as other:
        assert site.rollback("--access", other.access).code == 1
        assert not any(other.writes().values())


@pytest.mark.slow
def test_a_resume_keeps_the_limit_and_does_not_retry_what_was_rolled_back(site):
    site.pushed("--limit", "leaf1")
    assert site.push("--resume").json["result"] == "unchanged"
    assert site.rollback().code == 0
    assert site.push("--resume").code == 1
    assert [name for name, count in site.writes().items() if count] == ["leaf1"]


@pytest.mark.slow
def test_a_change_that_someone_saved_before_its_timer_fired_is_not_called_undone(site):
    before = site.snapshot()
    save_and_die = f"echo 'ntp server 192.0.2.7' | {site.lab_command('exec', 'leaf1')}; kill -9 $PPID"
    with site.start_push("--limit", "leaf1", "--timer", "15s", "--check", save_and_die) as push:
        push.communicate()
    until(lambda: "DLNET" not in site.running()["leaf1"])
    done = site.rollback()
    assert (done.code, list(done.json["attention"])) == (5, ["leaf1"])
    assert site.rollback("--allow", "unsaved").code == 0
    assert site.snapshot() == before
