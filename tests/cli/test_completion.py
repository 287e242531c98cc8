"""The completion scripts, in the real shells."""

import os
import pty
import select
import shlex
import shutil
import subprocess

import pytest

from tests.support import cli

pytestmark = pytest.mark.slow

COMPLETIONS = {
    "rollb": "rollback",
    "verify cab": "verify cabling",
    "lab rest": "lab restart-jobs",
    "push pod.yaml --dry": "push pod.yaml --dry-run",
    "export nic-operator pod.yaml --names": "export nic-operator pod.yaml --namespace",
    "init --platform cum": "init --platform cumulus",
    "lint pod.yaml --format sar": "lint pod.yaml --format sarif",
    "push pod.yaml --allow no-": "push pod.yaml --allow no-timer",
    "lab fault leaf1 marg": "lab fault leaf1 marginal-optic",
    "explain pfc-missing-on": "explain pfc-missing-on-hop",
    "lint po": "lint pod.yaml",
    "verify links pod.yaml --access acc": "verify links pod.yaml --access access.yaml",
    "lint --configs back": "lint --configs backups",
}
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile", "-i"], "source _dlnet-cfg"),
    "zsh": (["zsh", "-f", "-i"], "fpath+=($PWD); autoload -U compinit; compinit -u -D"),
}


@pytest.fixture
def folder(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    for name in ("pod.yaml", "access.yaml"):
        (tmp_path / name).touch()
    (tmp_path / "backups").mkdir()
    (tmp_path / "_dlnet-cfg").write_text(cli("completion", shell).out)
    (tmp_path / "dlnet-cfg").write_text('#!/bin/sh\necho "$*" >> typed\n')
    (tmp_path / "dlnet-cfg").chmod(0o755)
    return tmp_path


def environment(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder), "TERM": "xterm"}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_choices_files_and_rules(folder, shell):
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=folder, env=environment(folder), start_new_session=True, **streams) as process:
        try:
            keys = [setup, *(f"dlnet-cfg {start}\t" for start in COMPLETIONS), "exit"]
            os.write(ours, "".join(f"{line}\n" for line in keys).encode())
            for _ in range(3000):  # the shell stops when no one reads its echo
                if process.poll() is None and select.select([ours], [], [], 0.02)[0]:
                    os.read(ours, 65536)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert [line.rstrip("/") for line in (folder / "typed").read_text().splitlines()] == list(COMPLETIONS.values())


@pytest.mark.parametrize("shell", ["fish"])
def test_fish_offers_the_same(folder, shell):
    def offered(start):
        script = f"source _dlnet-cfg; complete --do-complete {shlex.quote(f'dlnet-cfg {start}')}"
        done = subprocess.run([shell, "-c", script], cwd=folder, env=environment(folder), capture_output=True)
        return done.stdout.decode().partition("\n")[0].partition("\t")[0].rstrip("/")

    assert [offered(start) for start in COMPLETIONS] == [whole.split()[-1] for whole in COMPLETIONS.values()]
