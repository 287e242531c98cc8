"""The driver and whole pushes, against the lab over HTTPS."""

from dataclasses import replace

import pytest
from napalm.base import NetworkDriver
from ruamel.yaml import YAML

from dlnet_cfg import lab
from dlnet_cfg.platforms.cumulus import PLATFORM, counters
from dlnet_cfg.platforms.cumulus.nvue import NvueDriver
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.workflows.lab import blueprint
from tests.platforms.cumulus.support import Leaf, pod
from tests.support import Site, cli, until

CHANGE = ["nv set interface swp1s0-1 link mtu 4200"]


class Bench:
    def __init__(self, folder):
        leaf, self.folder = Leaf(folder), folder / "lab"
        self.device = leaf.device
        spec = next(spec for spec in blueprint(leaf.fabric).devices if spec.name == "leaf1")
        link = (("leaf1", "swp3"), ("leaf2", "swp4"))
        lab.up(lab.Blueprint((spec, replace(spec, name="leaf2")), (link,)), self.folder)
        access = YAML(typ="safe").load(self.folder / "access.yaml")
        entry = access["defaults"] | access["devices"][0]
        files = {name: self.folder / entry[name] for name in ("password_file", "ca")}
        self.login = Login(entry["address"], entry["user"], entry["port"], **files)
        self.start = self.texts()

    def connect(self, **changes):
        return PLATFORM.driver()(self.device, replace(self.login, **changes))

    def texts(self):
        return lab.show(self.folder, "leaf1"), lab.show(self.folder, "leaf1", startup=True)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("cumulus"))
    yield bench
    lab.down(bench.folder)


@pytest.fixture
def bench(running):
    yield running
    lab.fault(running.folder, "leaf1", "none")
    lab.execute(running.folder, "leaf1", "nv config apply 1")


def test_a_new_connection_finishes_what_another_began(bench):
    assert issubclass(NvueDriver, NetworkDriver)
    bench.connect().apply("DLNET-a", CHANGE, [], 60)
    assert bench.connect().pending() == ("DLNET-a",)
    assert "4200" in next(iter(bench.connect().read().values()))
    assert 30 < int(lab.execute(bench.folder, "leaf1", "nv config apply --confirm-status").split("s")[0]) <= 60
    bench.connect().abort("DLNET-a")
    assert bench.texts() == bench.start
    bench.connect().apply("DLNET-b", CHANGE, [], 60)
    bench.connect().confirm("DLNET-b")
    assert bench.texts()[0] == bench.texts()[1] != bench.start[0]


def test_a_confirm_after_the_timer_is_refused(bench):
    driver = bench.connect()
    driver.apply("DLNET-late", CHANGE, [], 1)
    until(lambda: not driver.pending())
    with pytest.raises(RefusedError, match="timer may have fired"):
        driver.confirm("DLNET-late")
    assert bench.texts() == bench.start


@pytest.mark.parametrize(
    ("command", "cause"),
    [("nv set interface swp3 link mtu 99999", "99999"), ("nv set interface swp3 qos pfc profile absent", "invalid")],
)
def test_a_refusal_at_once_or_later_leaves_nothing_pending(bench, command, cause):
    driver = bench.connect()
    with pytest.raises(RefusedError, match=cause):
        driver.apply("DLNET-bad", [command], [], 60)
    driver.release("DLNET-bad")
    assert "DLNET-bad" not in lab.execute(bench.folder, "leaf1", "nv config revision")
    assert (driver.pending(), bench.texts()) == ((), bench.start)


def test_saving_is_needed_only_without_auto_save(bench):
    lab.execute(bench.folder, "leaf1", "nv set system config auto-save state disabled")
    driver = bench.connect()
    driver.apply("DLNET-save", CHANGE, [], 60)
    driver.confirm("DLNET-save")
    assert driver.status().unsaved
    driver.save(["nv config save"])
    assert bench.texts()[0] == bench.texts()[1]


def test_a_foreign_revision_blocks_until_it_is_stale(bench):
    lab.execute(bench.folder, "leaf1", "nv set system timezone Etc/UTC\nnv config detach")
    with pytest.raises(RefusedError, match="pending: revision"):
        bench.connect().apply("DLNET-c", CHANGE, [], 60)
    lab.execute(bench.folder, "leaf1", "nv set interface swp64 description later")
    assert bench.connect().pending() == ()


def test_a_wrong_certificate_or_login_is_refused(bench):
    with pytest.raises(UnreachableError, match="not trusted"):
        bench.connect(ca=None)
    with pytest.raises(UnreachableError, match="did not accept the login of nobody"):
        bench.connect(user="nobody")


def test_neighbours(bench):
    assert bench.connect().neighbours() == [("swp3", "leaf2", ("swp4",))]


def test_a_counter_that_is_not_reported_is_not_zero(bench):
    port = bench.connect().counters()["swp3"]
    assert (port.drops[3], port.pause_frames, port.storms) == (0, 0, None)
    queues = {"egress-queue-stats": {"3": {"tx-uc-buffer-discards": "7 Bytes"}, "4": {}}}
    older = counters.read({"nv show interface swp3 counters qos": queues})["swp3"]
    assert (older.up, older.packets, older.drops) == (None, None, {3: 7})


@pytest.mark.slow
def test_push_drift_and_rollback(tmp_path):
    with Site(tmp_path, pod(tmp_path)) as site:
        before = lab.show(site.lab, "leaf1"), lab.show(site.lab, "leaf1", startup=True)
        site.pushed()
        assert site.diff().code == 0
        writes = site.writes()
        site.pushed()
        assert site.writes() == writes

        site.edit("leaf1", "nv set interface swp1s0 qos pfc-watchdog state disable")
        changes = site.diff().json["devices"]["leaf1"]["changes"]
        assert [(each["ports"], each["setting"]) for each in changes] == [(["swp1s0"], "watchdog")]
        site.edit("leaf1", "nv set interface swp1s0 qos pfc-watchdog state enable")
        assert site.rollback().code == 0
        assert site.snapshot()["leaf1"] == before

        site.pushed()
        assert cli("lab", "restart-jobs", "--dir", site.lab).code == 0
        drops = site.drops()
        site.want("policy: {classes: {roce: {dscp: [24, 26]}}}")
        site.pushed()
        assert site.drops() == drops
