"""The package as users get it: from a wheel, and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)  # by way of the source distribution
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_from_any_folder_and_leaves_nothing(tmp_path, monkeypatch, source):
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path))
    # The dependencies are borrowed. A path named this way has its own .pth files ignored, so the checkout stays unseen.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.setenv("TMPDIR", str(elsewhere))

    assert run(python, "-c", "import dlnet_cfg; print(dlnet_cfg.__file__)", cwd=elsewhere).startswith(str(packages))
    assert (packages / "dlnet_cfg/py.typed").is_file()
    printed = run(tmp_path / "venv/bin/dlnet-cfg", "demo", cwd=elsewhere)

    steps = ("pfc-missing-on-hop", "verified and saved", "dscp.26: is priority 4", "rolled back", "The lab is down")
    assert all(step in printed for step in steps)
    assert list(elsewhere.iterdir()) == []
    assert not [process for process in Path("/proc").glob("[0-9]*") if str(python) in command_line(process)]


def command_line(process):
    try:
        return (process / "cmdline").read_text(errors="replace")
    except OSError:
        return ""
