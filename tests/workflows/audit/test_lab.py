"""The mixed lab, pushed once. Every test leaves it as the intent wants it."""

import contextlib
import json
import socket
import subprocess
import threading

import pytest

from dlnet_cfg import lab, platforms
from dlnet_cfg.drift import live
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from tests.support import COMMAND, MIXED, Site, cli, until
from tests.workflows.audit.support import alarms, found, outputs, with_status

pytestmark = pytest.mark.slow

REBOOT = "applied-differs-from-configured"
EDITS = {
    "leaf1": "interface Ethernet1/1\nmtu 1500",
    "leaf2": "config interface pfc priority Ethernet8 3 off",
    "leaf3": "nv set system config auto-save state disabled\nnv set interface swp1 link mtu 1500\nnv config apply",
    "spine1": "interface Ethernet1/2\nno priority-flow-control mode on",
    "spine2": "set interfaces et-0/0/1 mtu 1514",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("audit"), MIXED) as site:
        site.access.write_text(site.access.read_text().replace("timeout: 10", "timeout: 60"))
        site.pushed()
        yield site


def audit(site, *more):
    return cli("audit", site.intent, "--access", site.access, "--state", site.state, "--format", "json", *more)


@contextlib.contextmanager
def mending(site, name):
    """Gives a device the intent's settings under a timer, as a push does before it confirms and saves."""
    fabric = load_fabric(site.intent)
    device = fabric.devices[name]
    with live.connector([device], load_access(site.access))(device) as driver:
        reading, wanted = live.read(device, driver), fabric.settings_of(device)
        settled = {port: settle(wanted[port], reading.settings[port], device.hardware.chip.cell) for port in wanted}
        change = platforms.of(device).change(reading, device, settled, intended=wanted)
        transaction = f"DLNET-test-{sum(site.writes().values())}"
        driver.apply(transaction, change.commands, change.inverse, 600)
        yield
        driver.confirm(transaction)


def test_a_pushed_fabric_is_clean_and_is_not_written_to(site):
    before = site.writes(), site.snapshot()
    done = audit(site, "--fail-on", "warning")
    assert (done.code, found(done)) == (0, [])
    assert not {REBOOT, "push-in-progress"} & {each["rule"] for each in done.json["not_checked"]}
    assert (site.writes(), site.snapshot()) == before


def test_every_format_and_three_shards_report_exactly_the_three(site, tmp_path):
    site.edit("leaf1", "interface Ethernet33/1\nno service-profile DLNET-ROCE")
    site.edit("gpu3", "dcb pfc set dev eth0 prio-pfc all:off; echo NCCL_TOKEN=hunter2 >> /etc/nccl.conf")
    site.fault("spine1", "unreachable")
    writes = site.writes()
    try:
        whole = audit(site, *outputs(tmp_path))
        (tmp_path / "diff").mkdir()
        diff = site.diff(*outputs(tmp_path / "diff", alarms(tmp_path)))
        codes = [audit(site, "--shard", f"{number}/3", "--save", tmp_path / "shards").code for number in range(3)]
        assert site.writes() == writes
    finally:
        site.fault("spine1", "none")
        site.edit("leaf1", "interface Ethernet33/1\nservice-profile DLNET-ROCE")
        site.edit("gpu3", "dcb pfc set dev eth0 prio-pfc 3:on; sed -i /hunter2/d /etc/nccl.conf")

    three = [("pfc-missing-on-hop", "leaf1"), ("pfc-missing-on-hop", "gpu3"), ("device-unread", "spine1")]
    assert (whole.code, diff.code, found(whole)) == (3, 3, three)
    assert whole.json["devices"].keys() - with_status(whole, "in-sync") == {"leaf1", "gpu3", "spine1"}
    for name, said in [*alarms(tmp_path).items(), *alarms(tmp_path / "diff").items()]:
        assert len(said) == 3, name
        assert all(any(device in words for words in said) for _, device in three), name
    assert (tmp_path / "text").read_text().count("error[") == 3
    page = (tmp_path / "html").read_text()
    assert (page.count("no longer lossless (new)") >= 2, "spine1" in page) == (True, True)
    assert 'dlnet_audit_devices{fabric="mixed",status="drifted"} 2.0' in (tmp_path / "prometheus").read_text()

    judged = cli("audit", site.intent, "--configs", tmp_path / "shards", "--state", tmp_path, "--format", "json")
    assert (sorted(codes), judged.code) == ([0, 0, 3], 3)
    reasons = [json.dumps(each.json["devices"]["spine1"]["error"])[1:-1] for each in (whole, judged)]
    assert json.loads(judged.out.replace(reasons[1], reasons[0])) | {"history": 0} == whole.json | {"history": 0}
    saved = "".join(path.read_text() for path in (tmp_path / "shards").glob("*.json"))
    assert not [word for word in ("hunter2", "10.128.", "description", "password", "bgp") if word in saved]


def test_what_would_not_survive_a_reboot_is_what_a_reboot_loses(site):
    for name, text in EDITS.items():
        site.edit(name, text)
        with mending(site, name):
            pass
    site.edit("gpu1", "rm /usr/local/sbin/DLNET-roce")
    site.edit("gpu3", "sed -i s/mtu=9000/mtu=4200/ /usr/local/sbin/DLNET-roce")
    site.edit("gpu5", "systemctl disable DLNET-roce.service")
    at_risk = {"leaf1", "leaf2", "leaf3", "spine1", "gpu1", "gpu3", "gpu5"}  # a commit on spine2 is saved as it is made
    done = audit(site)
    assert (done.code, set(found(done))) == (1, {(REBOOT, name) for name in at_risk})
    assert len(with_status(done, "in-sync")) == 11

    for name in done.json["devices"]:
        lab.reboot(site.lab, name)
    assert with_status(audit(site), "drifted") == at_risk
    site.pushed()
    assert found(audit(site)) == []


def test_an_unsaved_description_is_no_alarm(site):
    device = load_fabric(site.intent).devices["spine1"]
    with live.connector([device], load_access(site.access))(device) as driver:
        driver.apply("DLNET-test", ["interface Ethernet1/1", "description moved"], [], 600)
        assert driver.status().unsaved
    done = audit(site, "--limit", "spine1")
    lab.reboot(site.lab, "spine1")
    assert (done.code, found(done)) == (0, [])


def test_a_push_from_elsewhere_is_seen_in_its_pending_transaction(site):
    site.edit("spine2", EDITS["spine2"])
    with mending(site, "spine2"):
        done = audit(site, "--limit", "spine")
    assert (done.code, found(done)) == (3, [("push-in-progress", "spine2")])


def test_a_push_from_here_is_seen_in_its_lock(site, tmp_path):
    site.edit("spine1", EDITS["spine1"])
    waiting, go = tmp_path / "waiting", tmp_path / "go"
    with site.start_push("--check", f"touch {waiting}; until [ -e {go} ]; do sleep 0.1; done") as push:
        try:
            until(waiting.exists)
            done, elsewhere = audit(site, "--limit", "spine"), audit(site, "--limit", "leaf1")
        finally:
            go.touch()
        push.communicate()
    assert (done.code, found(done), elsewhere.code) == (3, [("push-in-progress", "spine1")], 0)
    assert audit(site, "--limit", "spine").code == 0


@contextlib.contextmanager
def stalling(opening):
    """Accepts, and then says nothing; or sends `opening`, and from then on a byte now and then, for ever."""
    stop = threading.Event()

    def serve(stream):
        with stream, contextlib.suppress(OSError):
            stream.sendall(opening)
            while not stop.wait(0.1):
                stream.sendall(b"\0" if opening else b"")

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            stop.set()


def test_devices_that_stall_hold_neither_the_others_nor_the_process(site):
    access = site.lab / "stalling.yaml"
    with stalling(b"") as mute, stalling(b"SSH-2.0-") as ssh, stalling(b"\x16\x03\x03\x3f\xff") as tls:
        ports = {"gpu1": ssh, "gpu2": mute, "spine2": ssh, "leaf1": tls, "spine1": mute}
        entries = "".join(f"  - {{match: {name}, port: {port}, timeout: 500ms}}\n" for name, port in ports.items())
        access.write_text(site.access.read_text() + entries)
        limit = ",".join([*ports, "leaf3"])
        arguments = ["--access", access, "--state", site.state, "--workers", "1", "--limit", limit, "--format", "json"]
        done = subprocess.run([*COMMAND, "audit", site.intent, *arguments], capture_output=True, text=True, timeout=60)
    statuses = {name: each["status"] for name, each in json.loads(done.stdout)["devices"].items()}
    assert (done.returncode, done.stderr) == (3, "")
    assert statuses == dict.fromkeys(ports, "unreachable") | {"leaf3": "in-sync"}
