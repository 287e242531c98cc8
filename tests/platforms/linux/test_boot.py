"""An installed bundle is judged by what it asks for, and then by its program."""

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.platforms.linux import boot, bundle
from tests.support import BASE, MIXED


def judged(script, files, unit=None):
    installed = bundle.Installed(bundle.File(script, "755"), bundle.File(unit or files[bundle.UNIT], "644"), True)
    return bundle.boot(installed, files)


@pytest.fixture(scope="module", params=["gpu1", "gpu3", "gpu5"])
def files(request):
    fabric = load_fabric(MIXED)
    device = fabric.devices[request.param]
    return platforms.of(device).render(device, fabric.settings_of(device))


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("# Written by dlnet-cfg", "\n# Made by dlnet-cfg", Boot.READY),
        ("  mtu_is_floor=''\n", "", Boot.READY),
        ("mtu=9000", "mtu=4200", Boot.STALE),
        ("  mtu=9000\n", "", Boot.STALE),
        ("port=eth0", "port=eth1", Boot.STALE),
        ("NCCL_IB_TC 106", "NCCL_IB_TC 0", Boot.STALE),
        ("#!/bin/sh\n", "#!/bin/sh\nexit 0\n", Boot.STALE),
        ("umask 022", "exit 0", Boot.STALE),
    ],
)
def test_an_edit(files, old, new, state):
    assert old in files["apply.sh"]
    assert judged(files["apply.sh"].replace(old, new), files) is state


def test_an_edited_unit(files):
    assert judged(files["apply.sh"], files, files[bundle.UNIT].replace("=300", "=30")) is Boot.STALE


def test_another_release_is_judged_by_its_settings(files):
    unit = files[bundle.UNIT].replace("=300", "=600")
    other = boot.sealed(files["apply.sh"].replace("umask 022", "umask 0022"), unit)
    assert judged(other, files, unit) is Boot.READY
    assert judged(other.replace("mtu=9000", "mtu=1500"), files, unit) is Boot.STALE


def test_the_checksum_never_changes():
    assert boot.sealed("a=1\nset -u\n# why\n  run\n", "[Unit]\n").endswith(": e1e5861023968686\n")


def test_ports_that_differ_only_for_the_linter_ask_for_the_same():
    fabric = load_fabric(BASE)
    device = fabric.devices["gpu1"]
    settings, render = fabric.settings_of(device), platforms.of(device).render
    files = render(device, settings)
    other = render(device, {**settings, "eth1": settings["eth1"].updated({keys.MODE: Mode.LOSSY})})
    assert other["apply.sh"] != files["apply.sh"]
    assert judged(other["apply.sh"], files) is Boot.READY
