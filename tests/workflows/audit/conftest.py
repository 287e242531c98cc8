import pytest

from tests.workflows.audit.support import Still


@pytest.fixture(autouse=True)
def no_outside_receiver(monkeypatch):
    monkeypatch.delenv("DLNET_WEBHOOK", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def still(tmp_path):
    return Still(tmp_path)
