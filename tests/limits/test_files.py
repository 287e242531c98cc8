"""Every limit on a file refuses it, in words."""

import tempfile
from pathlib import Path

import pytest

from dlnet_cfg.workflows.audit import history
from tests.limits.files import CASES, put
from tests.support import cli


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if case.is_quick else pytest.mark.slow) for name, case in CASES.items()]
)
def test_it_is_refused(name):
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:  # the files are large, and pytest keeps its own folders
        done = cli(*case.write(Path(folder)))
    assert done.code == case.code
    assert case.said in done.said


@pytest.mark.parametrize("content", [None, 20 << 30, "[" * 200_000], ids=["pipe", "vast", "deep"])
def test_a_history_that_cannot_be_read_starts_anew(tmp_path, content):
    path = put(tmp_path / "history.json", content)
    found, complaint = history.load(path)
    path.with_suffix(".unreadable").unlink()
    assert found == history.History()
    assert "starts anew" in complaint
