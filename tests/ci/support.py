"""Running the scripts of the action and of the example pipelines, as their runners would."""

import os
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from tests.support import ROOT, SMALL, intent

BIN = Path(sys.executable).parent
NO_PFC = "overrides: [{match: {devices: leaf2}, policy: {classes: {roce: {pfc: false}}}}]"


def document(path):
    return YAML(typ="safe", pure=True).load(ROOT / path)


def run(command, folder, **variables):
    """With none of the variables of a job that these tests may be running in."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT", "CI_", "RUNNER_"))}
    environment = own | {"PATH": f"{BIN}:{own['PATH']}"} | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def script(text, folder, **variables):
    return run(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", text], folder, **variables)


def git(folder, *arguments):
    done = run(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments], folder)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def committed(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--no-gpg-sign", "--message", "Start")
    return git(folder, "rev-parse", "HEAD")


def checkout(folder, change=""):
    """A repository whose origin/main holds a sound pod.yaml, and whose work tree has `change`."""
    folder.mkdir()
    intent(folder, "", SMALL, "pod.yaml")
    git(folder, "update-ref", "refs/remotes/origin/main", committed(folder))
    intent(folder, change, SMALL, "pod.yaml")
    return folder
