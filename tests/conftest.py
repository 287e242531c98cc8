import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so a seeded test would vary with its company.
providers._get_local_constants = providers.Constants
gc.set_threshold(100_000)  # as on the command line, and for the same reason


@pytest.fixture(scope="session")
def shared():
    """Third-party configs and outputs, which are read in place and are not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path_factory):
    """No test may find the developer's devices, journals or keys."""
    for name in ("DLNET_ACCESS", "SSH_AUTH_SOCK", "FORCE_COLOR", "NO_COLOR", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DLNET_STATE", str(tmp_path_factory.getbasetemp() / "state"))


@pytest.fixture
def site(tmp_path):
    """A lab of five devices in their factory state."""
    from tests.support import Site

    with Site(tmp_path) as running:
        yield running
