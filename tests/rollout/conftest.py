import pytest

from dlnet_cfg.platforms.eos.driver import EosDriver
from dlnet_cfg.rollout import undo
from dlnet_cfg.transport.errors import UnreachableError
from tests.rollout.switches import Switches


@pytest.fixture(scope="session")
def shared_switches(tmp_path_factory):
    with Switches(tmp_path_factory.mktemp("switches")) as running:
        yield running


@pytest.fixture
def switches(shared_switches, tmp_path, monkeypatch):
    """In their factory state, with no run on record. One that is silent is given up at once."""
    monkeypatch.setattr(undo, "_GRACE", 0)
    shared_switches.reset()
    shared_switches.state = tmp_path / "state"
    return shared_switches


@pytest.fixture
def lose(switches, monkeypatch):
    """Says what is lost of each of the next calls of one driver method to leaf1: its "request" or its "reply"."""
    losses = []

    def arrange(method, *parts):
        send = getattr(EosDriver, method)

        def lossy(*arguments):
            lost = losses.pop(0) if losses else None
            if lost == "request":
                switches.fault("leaf1", "unreachable")
            try:
                send(*arguments)
            finally:
                switches.fault("leaf1", "none")
            if lost == "reply":
                raise UnreachableError("the connection was lost")

        losses.extend(parts)
        monkeypatch.setattr(EosDriver, method, lossy)

    yield arrange
    assert not losses, "these calls were never made"
