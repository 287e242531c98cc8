"""What a release stored opens whole in every later one. The files beside this one are never rewritten."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from dlnet_cfg.intent import load, load_fabric
from dlnet_cfg.rollout.plan import load_plan
from dlnet_cfg.rollout.store import Store
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify.links import baseline
from tests.support import cli

FOR_EVER = ("--max-age", "876000h")


@pytest.fixture
def v1(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "v1", tmp_path, dirs_exist_ok=True)
    for packed in tmp_path.rglob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def holds(opened, stored):
    """A later release may add keys, and may lose none."""
    if isinstance(stored, dict):
        stored = {key: set(value) if key == "unconfirmed" else value for key, value in stored.items()}
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return (set(opened) if isinstance(stored, set) else opened) == stored


def test_an_intent(v1):
    assert cli("lint", "pod.yaml").code == 0
    devices = cli("show", "pod.yaml", "--format", "json").json["devices"]
    port = devices["spine1"]["ports"]["Ethernet1/1"]
    assert (port["ip_mtu"], port["pfc"], port["queues"]["3"]["ecn"]["min"]) == (9000, [3], 512 * 1024)
    assert devices.keys() == {"spine1", "leaf1", "leaf2", "gpu1", "gpu2"}


def test_an_access_file(v1, monkeypatch):
    monkeypatch.setenv("NET_PASSWORD", "secret")
    access = load_access(v1 / "access.yaml")
    switch, host = access.login("leaf2"), access.login("gpu1")
    assert (switch.endpoint, switch.user, switch.timeout) == ("leaf2.oob.example.net port 8443", "netops", 120)
    assert (host.user, host.jump is not None) == ("root", True)


def test_a_plan(v1):
    (path,) = v1.glob("state/runs/*/plan.json")
    stored, plan = json.loads(path.read_text()), load_plan(path)
    del stored["checksum"]
    assert holds(plan.model_dump(mode="json"), stored)
    assert plan.intent_digest == load("pod.yaml").digest
    assert plan.devices().keys() == load_fabric("pod.yaml").devices.keys()


def test_a_journal(v1):
    (listed,) = cli("runs", "--state", "state", "--format", "json").json["runs"]
    assert (listed["result"], listed["changed"]) == ("done", ["leaf1", "spine1", "leaf2", "gpu1", "gpu2"])
    (run,) = Store(v1 / "state").runs()
    assert not run.history.torn
    assert holds(run.header.model_dump(mode="json"), json.loads((run.folder / "run.json").read_text()))


def test_a_snapshot_and_the_history_of_its_audit(v1):
    done = cli("audit", "pod.yaml", "--configs", "snapshots", "--state", "state", *FOR_EVER, "--format", "json")
    assert (done.code, done.err) == (1, "")
    assert {name: device["changes"] for name, device in done.json["devices"].items() if device["changes"]} == {
        "spine1": [{"ports": ["Ethernet1/1"], "setting": "ip_mtu", "desired": 9000, "observed": 1500}]
    }
    history = done.json["history"]
    assert (history["new"], [each["since"] for each in history["ongoing"]]) == ([], ["2026-12-25T17:06:14Z"])


def test_a_baseline_of_links(v1):
    path = v1 / "links-baseline.json"
    opened = baseline.load(path, load_fabric("pod.yaml"))
    assert holds(opened.model_dump(mode="json")["ports"], json.loads(path.read_text())["ports"])


def test_a_baseline_of_benchmarks(v1):
    arguments = ("pod.yaml", "ib_write_bw.txt", "--baseline", "benchmark-baseline.json", "--format", "json")
    assert cli("verify", "benchmark", *arguments).json["runs"][0]["of_baseline"] == 1
