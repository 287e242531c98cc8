"""Real ansible-core, against a lab host.

A lab host has no Python, so Ansible's modules run here, with the lab host's folder as `dlnet_roce_root`. Their PATH
has no tool that changes a machine, and its `sh` hands each script to the lab host.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.platforms.mlx5.hosts import bench
from tests.support import MIXED, cli
from tests.workflows.export.support import documents, export, is_noted, written

TOOLS = Path(sys.executable).parent
JINJA = "{{ 7 * 6 }} {% raw %}"
SH = """#!/bin/sh
printf '%s\\n' "$@" >"$HOME/asking" && mv "$HOME/asking" "$HOME/asked"
read -r status <"$HOME/answer"
exit "$status"
"""
NAMED = """
switches: {leaf1: {role: leaf, platform: eos, model: 7060DX5-64S}}
hosts: {"%s": {nic: connectx-7, rails: [eth0]}}
links: [{a: "leaf1:Ethernet1/1", b: "%s:eth0", speed: 400G, length: 3m}]
"""


class Controller:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        (folder / "bin").mkdir()
        for tool in ("mkdir", "chmod", "rm", "mv", "sleep"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        (folder / "bin/sh").write_text(SH)
        (folder / "bin/sh").chmod(0o755)
        os.mkfifo(folder / "answer")

    def run(self, tool, *arguments, host=None):
        environment = {
            "PATH": str(self.folder / "bin"),
            "HOME": str(self.folder),
            "LC_ALL": "C.UTF-8",
            "PYTHONWARNINGS": "ignore",
            "ANSIBLE_REMOTE_TEMP": str(self.folder / "remote"),
            "ANSIBLE_PIPELINING": "1",
        }
        command = [sys.executable, TOOLS / tool, "-i", "inventory.yml", *arguments]
        log = self.folder / "log"
        with log.open("w") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            with subprocess.Popen(command, cwd=self.out, env=environment, **streams) as process:
                try:
                    while process.poll() is None:
                        self._answer(host)
                finally:
                    process.kill()
        return process.returncode, log.read_text()

    def _answer(self, host):
        asked = self.folder / "asked"
        if not asked.exists():
            time.sleep(0.02)
            return
        command = shlex.join(["sh", *asked.read_text().splitlines()])
        asked.unlink()
        (self.folder / "answer").write_text(f"{host.lab.run(command).status}\n")

    def play(self, host, *more):
        """How many tasks changed something."""
        variables = {
            "dlnet_roce_root": str(host.lab.root),
            "ansible_connection": "local",
            "ansible_become": False,
            "ansible_python_interpreter": sys.executable,
        }
        arguments = ["playbook.yml", "--limit", "gpu1", "-e", json.dumps(variables), *more]
        status, log = self.run("ansible-playbook", *arguments, host=host)
        assert (status, "WARNING" in log) == (0, False), log
        return int(re.search(r"gpu1 +: ok=\d+ +changed=(\d+)", log)[1])


@pytest.mark.slow
def test_ansible_reads_the_groups_and_the_playbook(tmp_path):
    ansible = Controller(tmp_path)
    export(tmp_path, "ansible", "", "--out", ansible.out, base=MIXED)
    groups = json.loads(ansible.run("ansible-inventory", "--list")[1])
    assert groups["role_spine"]["hosts"] == ["spine1", "spine2"]
    assert groups["platform_bnxt"]["hosts"] == groups["bundle_thor2"]["hosts"] == ["gpu3", "gpu4"]
    assert groups["_meta"]["hostvars"]["gpu5"] == {"dlnet_roce_bundle": "pollara"}
    assert ansible.run("ansible-playbook", "--syntax-check", "playbook.yml") == (0, "\nplaybook: playbook.yml\n")


@pytest.mark.slow
def test_the_playbook_checks_installs_rests_and_mends(tmp_path):
    ansible = Controller(tmp_path)
    done = export(tmp_path, "ansible", f"policy: {{job_env: {{NOTE: '{JINJA}'}}}}", "--out", ansible.out)
    assert done.code == 0, done.said
    with bench(tmp_path / "lab") as host:
        before = host.state()
        assert ansible.play(host, "--check") > 0
        assert host.state() == before

        assert ansible.play(host) > 0
        configured = host.lab.show()
        assert JINJA in host.file("/etc/DLNET-job.env").read_text()
        assert not list(host.file("/tmp").glob("DLNET-*"))
        assert ansible.play(host) == 0

        host.lab.execute("ip link set dev eth0 mtu 1500")
        assert ansible.play(host, "--check") == 1
        assert host.lab.show() != configured
        assert ansible.play(host) > 0
        assert host.lab.show() == configured
        host.lab.reboot()
        assert host.lab.show() == configured


def test_the_role_holds_the_compiled_bundles(tmp_path):
    text = "overrides: [{match: {devices: gpu4}, policy: {job_env: {A: b}}}]"
    export(tmp_path, "ansible", text, "--out", tmp_path / "out")
    cli("compile", tmp_path / "intent.yaml", "--out", tmp_path / "compiled")
    ours, compiled = (
        {path.relative_to(folder): path.read_text() for path in folder.glob("*/*")}
        for folder in (tmp_path / "out/roles/dlnet_roce/files", tmp_path / "compiled/hosts")
    )
    assert ours == compiled != {}
    done = export(tmp_path, "ansible", text)
    second = documents(done)[0]["all"]["children"]["dlnet_hosts"]["children"]["bundle_connectx_7_2"]
    assert second == {"vars": {"dlnet_roce_bundle": "connectx-7.2"}, "hosts": {"gpu4": {}}}
    assert is_noted(done, "leaf[1-2], spine[1-2]: the playbook configures no switch")


@pytest.mark.parametrize("name", ["no", "010", "1.10"])
def test_a_hosts_name_stays_text(tmp_path, name):
    (inventory,) = documents(cli("export", "ansible", written(tmp_path, NAMED % (name, name))))
    assert inventory["all"]["children"]["role_host"] == {"hosts": {name: {}}}


def test_a_host_named_like_a_group_is_refused(tmp_path):
    done = cli("export", "ansible", written(tmp_path, NAMED % ("all", "all")))
    assert (done.code, "also the name of a group" in done.said) == (2, True)


def test_no_host_is_an_error(tmp_path):
    text = "switches: {leaf1: {role: leaf, platform: eos}}\nlinks: [{a: 'leaf1:Ethernet1'}]"
    done = cli("export", "ansible", written(tmp_path, text))
    assert (done.code, "nothing for the Ansible role" in done.said) == (2, True)
