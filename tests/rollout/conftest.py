import pytest

from dlnet_cfg.rollout import undo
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
