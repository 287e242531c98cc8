"""Every limit on a file refuses it, in words."""

import tempfile
from pathlib import Path

import pytest

from tests.limits.files import CASES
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
