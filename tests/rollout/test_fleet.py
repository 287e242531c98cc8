"""A fabric with more devices than connections may be kept to."""

from contextlib import closing

import pytest

from dlnet_cfg.platforms.eos.driver import EosDriver
from dlnet_cfg.rollout import fleet
from dlnet_cfg.transport.access import load_access

pytestmark = pytest.mark.slow


@pytest.fixture
def connected(switches, monkeypatch):
    """The device of each connection that is open."""
    devices, connect, close = {}, EosDriver.__init__, EosDriver.close

    def connecting(driver, device, login):
        connect(driver, device, login)
        devices[driver] = device.name

    def disconnecting(driver):
        close(driver)
        devices.pop(driver, None)

    monkeypatch.setattr(EosDriver, "__init__", connecting)
    monkeypatch.setattr(EosDriver, "close", disconnecting)
    return devices.values()


def test_the_connection_that_is_idle_longest_is_closed_and_made_again_when_needed(switches, connected, monkeypatch):
    monkeypatch.setattr(fleet, "_MOST_IDLE", 2)
    with closing(fleet.Fleet(switches.devices, load_access(switches.access), 1)) as kept:
        for name in ("leaf1", "leaf2", "leaf1", "spine1"):
            kept.read(name)
        assert list(connected) == ["leaf1", "spine1"]
        assert kept.pending("leaf2") == ()
        assert list(connected) == ["spine1", "leaf2"]
    assert not connected


def test_a_change_is_confirmed_though_its_connection_was_closed_meanwhile(switches, connected, monkeypatch):
    monkeypatch.setattr(fleet, "_MOST_IDLE", 1)
    at_confirm = []
    done = switches.start({"wave 1/1: confirming": lambda: at_confirm.extend(connected)}, limit=("leaf1",))
    assert (done.ending, at_confirm, list(connected)) == ("done", ["spine1"], [])
