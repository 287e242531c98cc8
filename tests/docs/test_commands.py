"""The manual's commands, run in order, each page in a folder of its own beside one lab."""

import contextlib
import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from dlnet_cfg import lab
from dlnet_cfg.intent import load_fabric
from tests.cli.support import PARSERS
from tests.docs.pages import PAGES, commands, examples, is_shown
from tests.support import BASE, SMALL, Site, cli
from tests.verify.test_benchmark import nccl
from tests.workflows.review.support import git

pytestmark = pytest.mark.slow

RUN_ELSEWHERE = {"docs/slow-job.md"}  # by tests/verify/links/test_lab.py, on every platform
HARMLESS = {"git", "sed"}
# These need a cluster or would change this machine. The dlnet-cfg commands among them are parsed by test_pages.py.
NOT_HERE = {
    *("make", "pip", "cp", "systemctl", "kubectl", "nics/label-nodes.sh", "ansible-playbook", "gnmic", "srun"),
    *("sudo", "DLNET_ROOT=/mnt/image", "set", "docker"),
}
# By page: a switch, an edit whose drift the page shows, and the edit that mends it.
DRIFT = {
    "docs/diff.md": ("leaf2", "qos map dscp 26 to traffic-class 4", "qos map dscp 26 to traffic-class 3"),
    "docs/audit.md": (
        "spine1",
        "interface Ethernet1/1\npriority-flow-control priority 3 drop",
        "interface Ethernet1/1\nno priority-flow-control priority 3",
    ),
}


def prepare(folder, site):
    """What the pages take for granted."""
    shutil.copytree(site.lab, folder, ignore=shutil.ignore_patterns(".lab"))
    shutil.copy(SMALL, folder / "pod.yaml")
    (folder / "backups").mkdir()
    (folder / "outputs").mkdir()
    for name, device in load_fabric(SMALL).devices.items():
        if not device.is_host:
            (folder / f"backups/{name}.cfg").write_text(lab.show(site.lab, name))
            cables = [(port.name, port.peer.device.name, port.peer.name) for port in device.ports.values()]
            rows = [dict(zip(("port", "neighborDevice", "neighborPort"), cable, strict=True)) for cable in cables]
            (folder / f"outputs/{name}.json").write_text(json.dumps({"lldpNeighbors": rows}))
    (folder / "nccl-1.log").write_text(nccl(96))
    (folder / "nccl-smoke.sh").write_text("#!/bin/sh\n")
    (folder / "nccl-smoke.sh").chmod(0o755)


def adapt(page):
    pod = Path("pod.yaml")
    if page in ("docs/start.md", "docs/topology.md", "docs/import.md"):
        pod.unlink()
    if page == "docs/review.md":
        git(".", "init")
        git(".", "add", pod)
        git(".", "commit", "--message=Start")
        git(".", "update-ref", "refs/remotes/origin/main", "HEAD")
    if page in ("docs/review.md", "docs/push.md"):
        pod.write_text(pod.read_text().replace("256KiB", "300KiB"))


@contextlib.contextmanager
def scene(page, site):
    """The fault behind the output that a page shows."""
    if page in ("docs/lint.md", "docs/trace.md"):
        shutil.copy(BASE, "base.yaml")
        Path("pod.yaml").write_text(examples("docs/lint.md", "yaml")[0])
        yield
    else:
        switch, edit, mend = DRIFT[page]
        site.edit(switch, edit)
        yield
        site.edit(switch, mend)


@contextlib.contextmanager
def answering_yes(patch):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "w") as keyboard, os.fdopen(theirs) as terminal:
        print("y", file=keyboard, flush=True)
        patch.setattr("sys.stdin", terminal)
        yield


def stays_in_the_lab(args):
    """A device that the lab lacks would be looked for at some other address."""
    access = getattr(args, "access", None) or os.environ.get("DLNET_ACCESS")
    if not (access and getattr(args, "intent", None)):
        return True
    return all(name in Path(access).read_text() for name in load_fabric(args.intent).devices)


def run_ours(words, patch):
    if ">" in words:
        words = words[: words.index(">")]
    words = [each for word in words for each in (sorted(map(str, Path().glob(word))) if "*" in word else [word])]
    args = PARSERS[""].parse_args(words)
    assert stays_in_the_lab(args)
    if words[:2] == ["verify", "links"] and not args.configs:
        words += ["--interval", "0.5s"]  # the one departure from the page, which would wait for minutes
    with answering_yes(patch):
        return cli(*words)


def follow(page, site, patch):
    """Yields what went wrong."""
    for command in commands(page):
        program, *words = command.words
        if NOT_HERE & {program, *(word.partition(" ")[0] for word in words if " " in word)}:
            continue
        if program == "export":
            for word in words:
                patch.setenv(*word.split("="))
        elif program == "unset":
            for word in words:
                patch.delenv(word)
        elif program in HARMLESS:
            subprocess.run(command.words, check=True, capture_output=True)
        else:
            assert program == "dlnet-cfg", f"{page}: say here whether `{program}` can be run"
            with scene(page, site) if command.shown else contextlib.nullcontext():
                done = run_ours(words, patch)
            if done.code != command.code or not is_shown(command.shown, done.out):
                yield f"{page}: {command.line}\nexited {done.code} with\n{done.out[-3000:]}{done.err[-1000:]}"


def test_every_command_does_what_its_page_says(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[user]\nname = test\nemail = test@example.net\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    wrong = []
    with Site(tmp_path) as site:
        site.pushed()
        lab.restart_jobs(site.lab)
        prepare(tmp_path / "prepared", site)
        for page in (page for page in PAGES if page not in RUN_ELSEWHERE and any(commands(page))):
            folder = shutil.copytree(tmp_path / "prepared", tmp_path / page)
            with monkeypatch.context() as patch:
                patch.chdir(folder)
                patch.setenv("DLNET_STATE", str(folder / "state"))
                try:
                    adapt(page)
                    wrong += follow(page, site, patch)
                finally:
                    lab.down(folder / "lab")
    assert not wrong, "\n\n".join(wrong)
