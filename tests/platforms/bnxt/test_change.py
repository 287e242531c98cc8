import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms.base import CannotChangeError, Disruption
from dlnet_cfg.platforms.bnxt import PLATFORM, udev
from dlnet_cfg.platforms.bnxt.state import STRAY
from tests.platforms.bnxt.hosts import BASE, CONF, bench
from tests.support import Site, cli


@pytest.fixture
def host(tmp_path):
    with bench(tmp_path) as host:
        yield host


def test_a_saved_push_outlasts_the_udev_rule_and_its_undo_arms_it_again(host):
    assert platforms.detect(host.collect()) is PLATFORM
    wish, before = host.wish("{classes: {roce: {dscp: 24}}}"), host.state()
    change = host.push(wish)
    assert (change.disruption, change.reaches) == (Disruption.LINK_FLAP, ())
    host.lab.reboot()
    assert not host.drift(wish)
    host.run(*change.inverse, *change.unsave)
    assert host.state() == before

    host.push(wish)
    host.lab.execute(f"sed -i s/ENABLE_FC=0/ENABLE_FC=1/ {CONF}")
    assert "ENABLE_FC=0" in host.apply(wish, "--check").stderr
    assert host.drift(wish) == {udev.OVERWRITES}
    armed, mend = host.state(), host.push(wish)
    assert (mend.disruption, host.drift(wish)) == (Disruption.HITLESS, set())
    host.run(*mend.inverse, *mend.unsave)
    assert (host.state(), host.drift(wish)) == (armed, {udev.OVERWRITES})


@pytest.mark.parametrize("tc", STRAY)
def test_a_stray_priority_is_drift_that_a_push_mends(host, tc):
    host.push(host.usual)
    host.lab.execute(f"dcb ets set dev eth0 prio-tc 5:{tc}")
    assert host.drift(host.usual) == {STRAY[tc]}
    host.push(host.usual)
    assert not host.drift(host.usual)


def test_other_ports_that_lose_the_udev_rule_are_named(tmp_path):
    with bench(tmp_path, ports=("eth0", "eth9")) as host:
        assert host.plan(host.usual).reaches == ("eth9",)
        host.push(host.usual)
        host.lab.execute(f"sed -i s/ENABLE_FC=0/ENABLE_FC=1/ {CONF}")
        assert host.plan(host.usual).reaches == ("eth9",)


@pytest.mark.parametrize("running_already", [False, True])
def test_a_first_push_reads_as_undone_before_it_is_unsaved(tmp_path, running_already):
    with bench(tmp_path, ports=("eth0", "eth9")) as host:
        if running_already:
            host.run(*host.plan(host.usual).commands)
        start, before = host.read().settings, host.state()
        change = host.push(host.usual)
        assert change.commands
        assert change.reaches == ("eth9",)
        host.run(*change.inverse)
        assert host.read().settings["eth0"][udev.OVERWRITES] == start["eth0"][udev.OVERWRITES]
        host.run(*change.unsave)
        assert host.state() == before


def test_tuning_is_hitless_and_in_hexadecimal(host):
    host.push(host.usual)
    bounces = host.lab.bounces
    policy = "{dcqcn: {raw: {bnxt: {g: 26}}}, classes: {s: {dscp: 10, priority: 4, queue: 0}, cnp: {dscp: [46, 48]}}}"
    change = host.push(host.wish(policy))
    assert (change.disruption, host.lab.bounces) == (Disruption.HITLESS, bounces)
    assert {"eth0 cc g 26", "eth0 cnp-dscp 46"} <= set(host.lab.show().splitlines())


def test_a_refused_value_leaves_no_directory(host):
    wish = host.wish("{dcqcn: {raw: {bnxt: {g: 999}}}}")
    assert host.lab.run(next(each for each in host.plan(wish).commands if "apply" in each)).status
    assert "did not take" in host.apply(wish).stderr
    assert not list(host.lab.root.glob("sys/kernel/config/*/*"))


def test_the_firmware_agent_stops_a_push_and_the_script(host):
    host.lab.execute(f"mkdir /etc/lab; touch /etc/lab/firmware-lldp; rm {CONF}")
    host.lab.reboot()
    assert keys.DCBX_WILLING in host.drift(host.usual)
    with pytest.raises(CannotChangeError, match="lldp_nearest_bridge"):
        host.plan(host.usual)
    result = host.apply(host.usual)
    assert result.status == 1
    assert "lldp_nearest_bridge" in result.stderr


def test_a_kept_dscp_in_the_roce_class_is_in_the_way(host):
    host.lab.reboot()
    wish = host.wish("{unlisted: keep, classes: {roce: {dscp: 24}}}")
    with pytest.raises(CannotChangeError, match="DSCP 26, which the intent keeps"):
        host.plan(wish)
    assert "DSCP 26, which is kept" in host.apply(wish).stderr


def test_an_undo_can_be_planned_from_what_was_read(host):
    start = host.read().settings["eth0"]
    host.push(host.usual)
    reading = host.read()
    goal = {key: value for key, value in start.owned().items() if value != reading.settings["eth0"].get(key)}
    settings = {"eth0": Settings(goal)}
    host.run(*PLATFORM.change(reading, host.usual.device, settings, intended=settings).commands)
    assert host.read().settings["eth0"].owned() == start.owned()


@pytest.mark.slow
def test_pushes_drift_and_rollback_through_the_command_line(tmp_path):
    (tmp_path / "thor2.yaml").write_text(BASE)
    with Site(tmp_path, tmp_path / "thor2.yaml") as site:
        factory = site.snapshot()
        site.fault("gpu1", "drops-after-change")
        assert site.push().code == 4
        site.fault("gpu1", "none")
        assert site.snapshot() == factory

        site.pushed()
        pushed, writes = site.snapshot(), site.writes()
        site.pushed()
        assert (site.diff().code, site.writes()) == (0, writes)

        site.edit("gpu2", "dcb pfc set dev eth0 prio-pfc all:off")
        assert [change["setting"] for change in site.diff().json["devices"]["gpu2"]["changes"]] == ["pfc"]
        site.edit("gpu2", "dcb pfc set dev eth0 prio-pfc 3:on")

        site.edit("gpu2", f"mkdir -p /etc/bnxt_re; echo ENABLE_FC=1 > {CONF}; dcb ets set dev eth0 prio-tc 5:2")
        found = [change["setting"] for change in site.diff().json["devices"]["gpu2"]["changes"]]
        assert found == ["stray_priority.cnp", "udev_rule_overwrites"]
        edited = site.snapshot()
        site.pushed()
        assert site.diff().code == 0
        assert (site.rollback().code, site.snapshot()) == (0, edited)
        site.pushed()
        pushed = site.snapshot()

        site.want("policy: {classes: {roce: {dscp: 24, priority: 4}}}")
        assert site.push(allow="flap,shared").code == 1
        site.pushed()
        assert site.diff().code == 0
        assert site.rollback().code == 0
        assert site.snapshot() == pushed


@pytest.mark.parametrize("edit", ["del dev eth0 dgram-port-prio 4791:3", "add dev eth0 dgram-port-prio 4791:6"])
def test_the_entry_for_the_udp_port_is_drift_that_a_push_mends(host, edit):
    host.push(host.usual)
    host.lab.execute(f"dcb app {edit}")
    assert host.drift(host.usual) == {"udp_4791_priority"}
    edited = host.state()
    change = host.push(host.usual)
    assert not host.drift(host.usual)
    host.run(*change.inverse)
    assert host.state() == edited


def test_an_import_keeps_only_the_tables_of_a_host_without_that_entry(host, tmp_path):
    host.push(host.usual)
    host.lab.execute("dcb app del dev eth0 dgram-port-prio 4791:3")
    saved, imported = tmp_path / "saved", tmp_path / "imported.yaml"
    (saved / "gpu1").mkdir(parents=True)
    (saved / "gpu1/collect.txt").write_text(host.collect())
    assert "owning it would also set udp_4791_priority" in cli("import", "--configs", saved, "--out", imported).said
    assert "cc_mode: 1" in imported.read_text()
    assert cli("diff", imported, "--configs", saved).code == 0


def test_a_second_dscp_in_the_roce_class_is_drift_although_it_is_kept(host):
    wish = host.wish("{unlisted: keep}")
    host.push(wish)
    host.lab.execute("dcb app add dev eth0 dscp-prio 10:0")
    assert not host.drift(wish)
    host.lab.execute("dcb app add dev eth0 dscp-prio 24:3")
    assert host.drift(wish) == {"stray_dscp"}


@pytest.mark.slow
def test_roce_moves_to_another_dscp_and_back_while_the_rest_are_kept(tmp_path):
    (tmp_path / "thor2.yaml").write_text(BASE.replace("gpu[1-2]", "gpu1").replace("[1-2]/1", "1/1"))
    with Site(tmp_path, tmp_path / "thor2.yaml", "policy: {unlisted: keep}") as site:
        site.pushed()
        site.edit("gpu1", "dcb app del dev eth0 dgram-port-prio 4791:3")
        assert site.diff().json["devices"]["gpu1"]["changes"] == [
            {"ports": ["eth0"], "setting": "udp_4791_priority", "desired": [3], "observed": []}
        ]
        edited = site.snapshot()
        site.want("policy: {unlisted: keep, classes: {roce: {dscp: 24}, other: {dscp: 26}}}")
        site.pushed()
        assert site.diff().code == 0
        assert (site.rollback().code, site.snapshot()) == (0, edited)
