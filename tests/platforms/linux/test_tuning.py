"""Interrupt moderation, C-states and ARP settings. The families' laws cover them too."""

import subprocess
import sys
from pathlib import Path

import pytest

from dlnet_cfg import lab, platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms.base import CannotChangeError, Disruption
from dlnet_cfg.platforms.mlx5 import PLATFORM
from tests.platforms.mlx5.hosts import BONDED, RAILS, ROCE, bench, device
from tests.support import SMALL, Site, cli, intent

ARP = "arp: {arp_ignore: 1, arp_announce: 2, rp_filter: 2}"
HOST = f"policy: {{host: {{interrupt_moderation: 8us, c_states: off, {ARP}}}}}"
CPUS = "/sys/devices/system/cpu"
# As ethtool printed it before it had netlink.
COALESCE = """\
Coalesce parameters for eth0:
Adaptive RX: off  TX: on
stats-block-usecs: 0
sample-interval: 0
pkt-rate-low: 0
pkt-rate-high: 0

rx-usecs: 16
rx-frames: 32
rx-usecs-irq: 0

tx-usecs: 8
tx-frames: 128
"""


def saved(**outputs):
    return PLATFORM.parse(outputs, device(RAILS[:1])).settings["eth0"]


def states(*rows):
    return "".join(
        f"{CPUS}/cpu0/cpuidle/state{n}/latency:{latency}\n{CPUS}/cpu0/cpuidle/state{n}/disable:{disable}\n"
        for n, (latency, disable) in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (states((0, 0), (1, 0), (170, 0)), True),
        (states((0, 0), (1, 0), (170, 1)), False),
        (states((0, 0), (10, 0), (170, 1)), "partly"),
        (states((0, 0), (1, 0)), False),
        (states((0, 0), (1, 0)) + f"{CPUS}/cpuidle/current_driver:haltpoll\n", None),
        (f"{CPUS}/cpu0/cpuidle/state2/disable:1\n", None),
    ],
)
def test_c_states_are_off_only_where_no_deep_one_can_be_entered(text, held):
    settings = saved(idle=text, coalesce=COALESCE)
    assert (settings.get(keys.C_STATES), keys.C_STATES in settings.unknown) == (held, held is None)


def test_saved_outputs_give_what_is_in_effect():
    rows = (
        "all.arp_ignore = 2",
        "eth0.arp_ignore = 1",
        "all.rp_filter = 0",
        "eth0.rp_filter = 1",
        "eth0.arp_filter = 1",
    )
    link = "2: eth0: <UP> mtu 9000 qdisc mq\n"
    held = saved(a=COALESCE, b="".join(f"net.ipv4.conf.{row}\n" for row in rows), c=link)
    assert [held.get(key) for key in keys.HOST] == [16_000, None, 2, None, None, 1]
    assert keys.ARP_FILTER in held.unknown


@pytest.mark.parametrize(
    ("family", "asked", "held", "rule"),
    [
        ("ionic", 8_400, 8_000, "setting-approximated"),
        ("bnxt", 100, 1_000, "setting-approximated"),
        ("mlx5", 5_000_000, None, "unsupported-setting"),
        ("bnxt", 70_000_000, None, "unsupported-setting"),
    ],
)
def test_a_time_is_rounded_or_refused(family, asked, held, rule):
    fit = platforms.get(family).fit(Hardware(family), Settings({keys.INTERRUPT_MODERATION: asked}))
    assert (fit.settings.get(keys.INTERRUPT_MODERATION), [each.rule for each in fit.limitations]) == (held, [rule])


@pytest.mark.parametrize("text", ["interrupt_moderation: off", "interrupt_moderation: 8", "arp: {arp_ignore: 5}"])
def test_a_value_that_means_nothing_is_a_mistake(tmp_path, text):
    done = cli("lint", intent(tmp_path, f"policy: {{host: {{{text}}}}}"), "--format", "json")
    assert [(each["rule"], each["line"]) for each in done.json["findings"]] == [("invalid-intent", 2)]


def test_a_host_has_one_set_of_processors(tmp_path):
    text = (
        HOST + "\noverrides: [{match: {ports: 'gpu1:eth1'}, policy: {host: {c_states: on, interrupt_moderation: 0us}}}]"
    )
    (finding,) = load_fabric(intent(tmp_path, text)).limitations
    assert (finding.rule, finding.subject, finding.devices) == ("unsupported-setting", keys.C_STATES, ("gpu1",))


@pytest.mark.parametrize(
    ("arp", "verdict"),
    [
        (ARP, "clean"),
        ("arp: {arp_ignore: 2, arp_announce: 1, rp_filter: 0}", "clean"),
        ("arp: {arp_ignore: 1, arp_announce: 2}", "not_checked"),
        ("arp: {arp_ignore: 1, arp_announce: 2, rp_filter: 1}", "findings"),
        ("arp: {arp_ignore: 1, rp_filter: 2}", "findings"),
    ],
)
def test_arp_settings_answer_the_warning_of_a_shared_subnet(tmp_path, arp, verdict):
    path = intent(tmp_path, f"policy: {{addressing: {{subnets: shared}}, host: {{{arp}}}}}")
    report = cli("lint", path, "--format", "json").json
    found = (part for part in ("findings", "not_checked") for e in report[part] if e["rule"] == "multi-nic-arp-flux")
    assert next(found, "clean") == verdict


@pytest.mark.parametrize("family", ["mlx5", "bnxt", "ionic"])
def test_the_scripts_pass_shellcheck_and_tune_only_on_request(tmp_path, family):
    def render(values):
        return platforms.get(family).render(device(), dict.fromkeys(device().ports, Settings(values)))

    assert not any(word in text for text in render({}).values() for word in ("cpuidle", "ethtool -c", "arp"))
    for name, text in render({keys.C_STATES: False}).items():
        (tmp_path / name).write_text(text)
    command = [Path(sys.executable).with_name("shellcheck"), tmp_path / "apply.sh", tmp_path / "collect.sh"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.stdout, result.returncode) == ("", 0)


def test_arp_is_set_where_the_address_is_and_never_for_all(tmp_path):
    with bench(tmp_path, ports=BONDED) as host:
        (command,) = host.plan({keys.ARP_IGNORE: 1}).commands
        assert "/bond0.3051/arp_ignore" in command
        with pytest.raises(CannotChangeError, match=r"all\.rp_filter is 2"):
            host.plan({keys.RP_FILTER: 1})
        result = host.apply({keys.RP_FILTER: 1})
        assert (result.status, "all.rp_filter is 2" in result.stderr) == (1, True)


def test_what_disturbs_traffic_is_said(tmp_path):
    with bench(tmp_path, ports=RAILS[:1]) as host:
        assert host.plan({keys.ARP_FILTER: 1}).disruption is Disruption.BRIEF_LOSS
        assert (host.push({keys.INTERRUPT_MODERATION: 8000}).disruption, host.lab.bounces) == (Disruption.LINK_FLAP, 1)
        change = host.push({keys.INTERRUPT_MODERATION: 4000, keys.C_STATES: False})
        assert (change.disruption, host.lab.bounces) == (Disruption.HITLESS, 1)


def test_a_virtual_machine_says_so_and_is_lossless_all_the_same(tmp_path):
    wanted = ROCE | {keys.C_STATES: False}
    with bench(tmp_path, ports=RAILS[:1]) as host:
        host.lab.execute("mkdir -p /etc/lab; echo kvm > /etc/lab/hypervisor")
        host.lab.reboot()
        with pytest.raises(CannotChangeError, match="virtual machine"):
            host.plan(wanted)
        result = host.apply(wanted)
        assert (result.status, "virtual machine" in result.stderr) == (1, True)
        assert host.drift(wanted) == {keys.C_STATES}


def test_an_older_collect_script_is_named_as_the_cause(tmp_path):
    with bench(tmp_path, ports=RAILS[:1]) as host:
        capture = {"collect.txt": host.run(host.bundle({})["collect.sh"])}
    untuned = PLATFORM.parse(capture, host.device).settings["eth0"]
    assert {*untuned.values, *untuned.unknown}.isdisjoint(keys.HOST)
    host.device.tuned = True
    assert "an intent without `host`" in PLATFORM.parse(capture, host.device).settings["eth0"].unknown[keys.C_STATES]


@pytest.mark.slow
def test_tuning_is_pushed_survives_a_reboot_is_imported_and_is_rolled_back(tmp_path):
    with Site(tmp_path, SMALL) as site:
        site.pushed()
        before = site.snapshot()
        site.want(HOST)
        changes = site.diff().json["devices"]["gpu1"]["changes"]
        assert {each["setting"]: (each["desired"], each["observed"]) for each in changes} == {
            keys.INTERRUPT_MODERATION: (8000, "adaptive"),
            keys.C_STATES: (False, True),
            keys.ARP_IGNORE: (1, 0),
            keys.ARP_ANNOUNCE: (2, 0),
        }
        assert site.push(allow="").code == 1
        site.pushed()
        lab.reboot(site.lab, "gpu1")
        assert site.diff().code == 0
        audit = ("audit", site.intent, "--access", site.access, "--state", site.state, "--format", "json")
        assert cli(*audit).code == 0
        site.edit("gpu2", f"echo 0 > {CPUS}/cpu1/cpuidle/state3/disable; ethtool -C eth0 rx-usecs 20")
        changes = cli(*audit).json["devices"]["gpu2"]["changes"]
        assert [each["observed"] for each in changes] == ["partly", 20_000]

        imported = cli("import", "--live", "--access", site.access, "--out", tmp_path / "imported.yaml")
        assert imported.code == 0, imported.said
        fabric = load_fabric(tmp_path / "imported.yaml")
        (held,) = {tuple(map(each.get, keys.HOST)) for each in fabric.settings_of(fabric.devices["gpu1"]).values()}
        assert held == (8000, False, 1, 2, 0, 2)
        edited = fabric.settings_of(fabric.devices["gpu2"])["eth0"]
        assert (edited[keys.INTERRUPT_MODERATION], keys.C_STATES in edited) == (20_000, False)

        lab.reboot(site.lab, "gpu2")
        undone = site.rollback()
        assert undone.code == 0, undone.said
        assert site.snapshot() == before
