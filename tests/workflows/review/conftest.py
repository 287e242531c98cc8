import os

import pytest

from tests.workflows.review.support import Repository


@pytest.fixture(autouse=True)
def own_git(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo(tmp_path, own_git):
    return Repository(tmp_path / "repo").commit()
