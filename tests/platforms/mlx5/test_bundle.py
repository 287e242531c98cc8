import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Lane
from dlnet_cfg.lab import PortSpec
from dlnet_cfg.lab.faults import Fault
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.mlx5 import PLATFORM
from tests.platforms.mlx5.hosts import BONDED, RAILS, ROCE, bench, device, everywhere, fitted

AWKWARD = "$(touch $DLNET_ROOT/tmp/ran) `id` 'a' \"b\" \\ & / ;"
UNIT = "DLNET-roce.service"


def render(values=ROCE, host=None):
    host = host or device()
    return PLATFORM.render(host, everywhere(host, values))


def test_equal_hosts_share_a_bundle():
    assert render() == render(host=device(RAILS[::-1], "gpu2"))
    assert render()["job.env"] == "NCCL_IB_TC=106\nUCX_IB_TRAFFIC_CLASS=106\n"


def test_every_script_passes_shellcheck(tmp_path):
    commands = ['echo 1 > "${DLNET_ROOT:-}/run/one"', "ethtool -A eth0 rx off"]
    scripts = [text for name, text in render(host=device(RAILS + BONDED)).items() if name.endswith(".sh")]
    scripts += [render({})["apply.sh"], render({keys.job_env("NCCL_X"): AWKWARD})["apply.sh"]]
    scripts += [
        templates.render("linux/counters.sh.j2", ports=["eth0"], physical=True),
        templates.render("linux/save.sh.j2", commands=commands),
        templates.render("linux/transaction.sh.j2", commands=commands, inverse=commands),
        templates.render("linux/watchdog.sh.j2", action="confirm", arguments=["DLNET-1"]),
    ]
    for number, text in enumerate(scripts):
        (tmp_path / f"{number}.sh").write_text(text)
    shellcheck = Path(sys.executable).with_name("shellcheck")
    result = subprocess.run([shellcheck, *tmp_path.glob("*.sh")], capture_output=True, text=True, check=False)
    assert (result.stdout, result.returncode) == ("", 0)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is absent")
def test_systemd_accepts_the_unit(tmp_path):
    unit = render(host=device([PortSpec("rail-0")]))[UNIT]
    assert r"WantedBy=sys-subsystem-net-devices-rail\x2d0.device" in unit
    (tmp_path / UNIT).write_text(unit.replace("/usr/local/sbin/DLNET-roce", shutil.which("true")))
    command = ["systemd-analyze", "verify", "--man=no", tmp_path / UNIT]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0
    assert UNIT not in result.stderr  # an unknown key is only a warning


def install(host, *arguments):
    for name, text in host.bundle(ROCE).items():
        host.file(f"/tmp/{name}").write_text(text)
    host.run(shlex.join(["sh", str(host.file("/tmp/install.sh")), *arguments]))


def test_installing_by_hand_leaves_a_push_nothing_to_do_and_survives_a_reboot(host):
    install(host)
    change, running = host.plan(ROCE), host.lab.show()
    assert (change.commands, change.save) == ((), ())
    host.lab.reboot()
    assert host.lab.show() == running


def test_an_image_is_configured_at_its_first_boot(ofed):
    running = ofed.lab.show()
    install(ofed, "--no-start")
    assert ofed.lab.show() == running
    ofed.lab.reboot()
    assert not ofed.drift(ROCE)


def test_the_unit_runs_again_whenever_it_is_started(host):
    host.push(ROCE)
    host.lab.execute("ethtool -A eth0 rx on tx on")
    host.lab.execute(f"systemctl start {UNIT}")
    assert not host.drift(ROCE)


def test_the_link_bounces_once_and_only_for_pfc(host):
    host.apply(ROCE)
    assert host.lab.bounces == 2
    assert host.apply(ROCE | {keys.DSCP[24]: Lane(3, 3), keys.CNP_DSCP: 46}).status == 0
    assert host.lab.bounces == 2


def test_check_reports_and_writes_nothing(host):
    before, result = host.state(), host.apply(ROCE, "--check")
    assert (result.status, host.state()) == (1, before)
    assert "eth1: differs: ip link set dev eth1 mtu 9000" in result.stderr
    host.apply(ROCE)
    assert tuple(host.apply(ROCE, "--check")) == (0, "", "")


def test_a_write_that_is_ignored_fails_the_script_and_jobs_are_not_moved(host):
    host.lab.device.add_fault(Fault.IGNORE_CHANGE)
    result = host.apply(ROCE)
    assert result.status == 1
    assert "eth0: did not take: ethtool -A eth0 rx off tx off" in result.stderr
    assert not host.file("/etc/DLNET-job.env").exists()


def test_a_missing_nic_is_named_and_the_others_are_configured(ofed):
    ofed.device = device([PortSpec("eth0"), PortSpec("eth1", vlan=7), PortSpec("eth7"), PortSpec("eno1")])
    result = ofed.apply(ROCE)
    assert (result.status, ofed.read().settings["eth0"][keys.PFC[3]]) == (1, Duplex.ON)
    assert set(result.stderr.splitlines()) == {
        "eno1: its driver is igb, not mlx5_core",
        "eth1: eth1 has no interface for VLAN 7",
        "eth7: there is no such interface",
    }


def test_a_vlan_is_found_whatever_its_name(tmp_path):
    with bench(tmp_path, ports=(PortSpec("enp225s0f0np0", vlan=3051),)) as host:
        assert host.apply({keys.MTU: 9000}).status == 0
        assert not host.drift({keys.MTU: 9000})


def test_ports_keep_their_own_settings(inbox):
    settings = {"eth0": fitted(ROCE), "eth1": fitted({keys.MTU: 4200})}
    inbox.run(f"({PLATFORM.render(inbox.device, settings)['apply.sh']})")
    held = inbox.read().settings
    assert [(held[port][keys.MTU], held[port][keys.PFC[3]]) for port in held] == [(9000, "on"), (4200, "off")]


def test_a_value_stays_text(ofed):
    assert ofed.apply({keys.job_env("NCCL_X"): AWKWARD}).status == 0
    assert ofed.run('. "$DLNET_ROOT/etc/DLNET-job.env"; printf %s "$NCCL_X"') == AWKWARD
    assert f"NCCL_X={AWKWARD}\n" in ofed.file("/etc/nccl.conf").read_text()
    assert not ofed.file("/tmp/ran").exists()


def test_a_value_is_quoted_only_where_a_shell_needs_it():
    values = {keys.job_env("NCCL_IB_HCA"): "^=mlx5_0:1,mlx5_1:1"}
    assert render(values)["job.env"] == "NCCL_IB_HCA=^=mlx5_0:1,mlx5_1:1\n"
