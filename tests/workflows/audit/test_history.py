import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from filelock import FileLock

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.workflows.audit import history, webhook
from dlnet_cfg.workflows.audit.state import fabric_folder, site_folder
from tests.workflows.audit.support import NO_PFC, WEIGHTS, Still, found

STATES = ("new", "ongoing", "resolved", "unverified")
SECRET = "T0KEN"


def counts(done):
    return {state: len(done.json["history"][state]) for state in STATES if done.json["history"][state]}


def file_of(still):
    return fabric_folder(still.state, "demo") / "history.json"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        if self.server.status is None:
            self.server.release.wait()
            return
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def do_GET(self):
        self.server.calls.append((self.path, None))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.status, server.release = [], 200, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/{SECRET}"
        monkeypatch.setenv("DLNET_WEBHOOK", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


def test_a_drift_is_new_then_still_there_then_resolved(still):
    still.edit("leaf1", NO_PFC)
    assert counts(still.audit()) == {"new": 1}
    stored = json.loads(file_of(still).read_text())
    stored["open"][0]["since"] = "2020-01-02T03:04:05Z"
    file_of(still).write_text(json.dumps(stored))
    assert "(since 2020-01-02 03:04 UTC)" in still.audit("--format", "text").out
    still.mend()
    done = still.audit()
    assert done.json["history"]["resolved"] == [
        {"what": "drift in pfc", "devices": ["leaf1"], "since": "2020-01-02T03:04:05Z"}
    ]
    assert (done.code, counts(still.audit())) == (0, {})
    assert [each["change"] for each in done.json["history"]["recent"]] == ["new", "resolved"]


def test_a_drift_that_spreads_or_shrinks_is_not_resolved(still):
    still.edit("leaf1", NO_PFC, "Ethernet1/1")
    still.audit()
    still.edit("leaf1", NO_PFC | WEIGHTS)
    assert counts(still.audit()) == {"new": 1}
    still.mend()
    still.edit("leaf1", NO_PFC | WEIGHTS, "Ethernet2/1")
    assert counts(still.audit()) == {"ongoing": 1}


def test_what_was_not_looked_at_is_not_resolved(still):
    still.edit("leaf1", NO_PFC)
    still.audit()
    drifted = still.devices["leaf1"]
    assert counts(still.audit("--limit", "leaf2")) == {"unverified": 1}
    assert "still open, not looked at: leaf1: drift in pfc" in still.audit("--limit", "leaf2", "--format", "text").out
    still.set("leaf1", pushes=("DLNET-1",))
    assert counts(still.audit()) == {"unverified": 1}
    still.devices["leaf1"] = "no answer"
    assert counts(still.audit()) == {"new": 1, "unverified": 1}
    still.devices["leaf1"] = drifted
    done = still.audit()
    assert counts(done) == {"ongoing": 1, "resolved": 1}
    assert done.json["history"]["resolved"][0]["what"] == "unreachable"


def test_a_fault_between_two_devices_is_not_resolved_by_losing_one(tmp_path):
    still = Still(tmp_path, "policy: {mtu: keep}")
    for name in still.devices:
        still.edit(name, {keys.MTU: 1500 if name == "leaf1" else 9000})
    assert found(still.audit()) == [("path-mtu-too-small", "leaf1")]
    assert "resolved" not in counts(still.audit("--limit", "leaf1"))
    still.edit("leaf1", {keys.MTU: 9000})
    assert counts(still.audit()) == {"resolved": 1}


def test_fabrics_keep_their_own_history_whatever_their_names(tmp_path):
    for name in ("a.b", "a-b"):
        still = Still(tmp_path, f"name: {name}")
        still.edit("leaf1", NO_PFC)
        assert counts(still.audit()) == {"new": 1}


def test_sites_of_one_name_are_told_apart_by_their_addresses(tmp_path):
    first, other = site_folder(tmp_path, ["a", "b"]), site_folder(tmp_path, ["c"])
    assert first != other
    assert site_folder(tmp_path, ["b", "d"]) == site_folder(tmp_path, ["d"]) == first


def test_a_drift_that_comes_to_cost_losslessness_is_new_again(still):
    still.edit("leaf1", {keys.PFC[5]: Duplex.ON}, "Ethernet1/1")
    assert still.audit().json["findings"][0]["lossy_pairs"] is None
    still.edit("leaf1", NO_PFC, "Ethernet1/1")
    assert (counts(still.audit()), counts(still.audit())) == ({"new": 1}, {"ongoing": 1})


def test_a_slow_run_does_not_resolve_what_a_later_one_found(still):
    still.edit("leaf1", NO_PFC)
    still.audit()
    stored = json.loads(file_of(still).read_text())
    stored["open"][0]["since"] = (datetime.now(UTC) + timedelta(minutes=1)).isoformat()
    file_of(still).write_text(json.dumps(stored))
    still.mend()
    assert counts(still.audit()) == {"unverified": 1}


def test_runs_overlap_only_where_their_limits_mean_the_same_devices(still):
    still.audit("--limit", "leaf")
    (lock,) = set(file_of(still).parent.glob("*.lock")) - {file_of(still).with_name("history.lock")}
    with FileLock(lock):
        assert [still.audit("--limit", limit).code for limit in ("leaf*", "spine")] == [3, 0]


def test_the_history_is_bounded(still, monkeypatch, receiver):
    monkeypatch.setattr(history, "MOST_EVENTS", 2)
    receiver.status = 500
    for _ in range(2):
        still.edit("leaf1", NO_PFC)
        still.audit()
        still.mend()
        still.audit()
    stored = json.loads(file_of(still).read_text())
    assert [len(stored[part]) for part in ("open", "events", "undelivered")] == [0, 2, 2]


@pytest.mark.parametrize("content", [b"", b'{"version": 1, "open": [{', b"\xff\x00", b'{"version": 2}', b"[]"])
def test_a_damaged_history_is_put_aside(still, content):
    file_of(still).parent.mkdir(parents=True)
    file_of(still).write_bytes(content)
    done = still.audit()
    assert (done.code, "the history starts anew" in done.err) == (0, True)
    assert file_of(still).with_suffix(".unreadable").read_bytes() == content
    assert still.audit().err == ""


def test_a_history_of_version_1_opens(still):
    record = {"kind": "drift", "topic": "pfc", "device": "leaf1", "ports": [], "since": "2020-01-01T00:00:00Z"}
    file_of(still).parent.mkdir(parents=True)
    file_of(still).write_text(json.dumps({"version": 1, "open": [record], "events": [], "undelivered": []}))
    assert counts(still.audit()) == {"resolved": 1}


def test_a_state_folder_that_cannot_be_made_is_said(still):
    still.state.write_text("")
    assert found(done := still.audit()) == [("invalid-state",)]
    assert done.code == 2


def test_an_overlapping_run_is_not_clean_and_writes_nothing(still):
    still.audit()
    with FileLock(file_of(still).with_name("lock")):
        done = still.audit("--output", f"prometheus={still.folder / 'm'}", "--output", f"json={still.folder / 'j'}")
    assert (done.code, found(done)) == (3, [("audit-overlap",)])
    assert not list(still.folder.glob("[mj]"))


def test_the_webhook_is_called_only_when_something_changes(still, receiver):
    still.audit()
    still.devices["gpu1"] = "<!channel> & @all\n`x`"
    still.audit()
    still.audit()
    still.mend()
    still.audit()
    (path, first), (_, second) = receiver.calls
    assert path == f"/{SECRET}"
    assert first["text"].splitlines() == [
        "dlnet-cfg audit of demo: 1 new, 0 resolved",
        "new: `gpu1 could not be read: &lt;!channel&gt; &amp; @\u200ball 'x'`",
    ]
    assert [(each["change"], each["devices"]) for each in second["events"]] == [("resolved", ["gpu1"])]


@pytest.mark.parametrize("status", [500, 302, 307, None])
def test_a_failed_call_is_said_and_tried_again(still, receiver, status, monkeypatch):
    still.edit("leaf1", NO_PFC)
    receiver.status = status
    with monkeypatch.context() as patch:
        patch.setattr(webhook, "SECONDS", 10 if status else 0.3)
        done = still.audit("--format", "prometheus")
    assert (done.code, "the webhook failed" in done.err) == (1, True)
    assert 'dlnet_audit_webhook_undelivered_events{fabric="demo"} 1.0' in done.out
    assert SECRET not in done.said + file_of(still).read_text()
    receiver.status = 204
    receiver.release.set()
    assert (still.audit().err, still.audit().err) == ("", "")
    assert receiver.calls == [receiver.calls[0]] * 2


def test_the_address_may_be_in_a_file(still, receiver):
    (still.folder / "hook").write_text(f"\ufeff{receiver.url}/file\r\n")
    still.edit("leaf1", NO_PFC)
    still.audit("--webhook-file", still.folder / "hook")
    assert [path for path, _ in receiver.calls] == [f"/{SECRET}/file"]


@pytest.mark.parametrize("text", [SECRET, f"ftp://127.0.0.1/{SECRET}", f"http://127.0.0.1:x/{SECRET}", ""])
def test_a_bad_address_is_refused_and_not_printed(still, text):
    (still.folder / "hook").write_text(text)
    for file in (still.folder / "hook", f"https://127.0.0.1/{SECRET}"):
        done = still.audit("--webhook-file", file)
        assert (done.code, SECRET in done.said) == (2, False)
