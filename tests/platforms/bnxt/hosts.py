"""Intents for Thor2 hosts, and lab hosts seen through the platform."""

from contextlib import contextmanager

import yaml

from dlnet_cfg.drift.differences import judge
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lab import DeviceSpec, PortSpec
from dlnet_cfg.lab.bnxt import standalone
from dlnet_cfg.platforms.bnxt import PLATFORM

STACKS = ("vendor", "inbox")
CONF = "/etc/bnxt_re/bnxt_re.conf"
BASE = """
version: 1
name: pod
policy:
  mtu: 9000
  trust: dscp
  classes:
    roce: {role: rdma, dscp: 26, priority: 3, pfc: true, share: 90%, ecn: {min: 256KiB, max: 2MiB, probability: 10%}}
    cnp: {role: cnp, dscp: 48, priority: 7, strict: true}
    other: {role: default, priority: 0, share: 10%}
  watchdog: {detect: 200ms, restore: 400ms, action: drop}
  dcqcn: {enabled: true}
switches:
  leaf1: {role: leaf, platform: eos, model: 7060DX5-64S}
hosts:
  gpu[1-2]: {nic: thor2, rails: [eth0]}
links:
  - {a: "leaf1:Ethernet[1-2]/1", b: "gpu[1-2]:eth0", speed: 400G, length: 3m}
"""


def written(folder, policy=None):
    """The base intent, with `policy` merged over its own."""
    (folder / "thor2.yaml").write_text(BASE)
    policy = policy if isinstance(policy, str) else yaml.safe_dump(policy or {}, default_flow_style=True, width=999)
    (folder / "intent.yaml").write_text(f"include: [thor2.yaml]\npolicy: {policy}\n")
    return folder / "intent.yaml"


class Wish:
    def __init__(self, folder, policy=None):
        fabric = load_fabric(written(folder, policy))
        self.device = fabric.devices["gpu1"]
        self.settings = fabric.settings_of(self.device)
        self.port = self.settings["eth0"]
        self.findings = [finding for finding in fabric.limitations if "gpu1" in finding.devices]
        self.files = PLATFORM.render(self.device, self.settings)


class Bench:
    def __init__(self, lab, folder):
        self.lab, self.folder = lab, folder
        self._collect = self.wish({"host": {"c_states": False}}).files["collect.sh"]
        self.usual = self.wish()

    def wish(self, policy=None):
        return Wish(self.folder, policy)

    def run(self, *commands):
        result = self.lab.run("".join(f"{{ {command}\n}} || exit\n" for command in commands))
        assert result.status == 0, result.stderr
        assert not list(self.lab.root.glob("sys/kernel/config/*/*"))
        return result.stdout

    def apply(self, wish, *arguments):
        return self.lab.run(f"DLNET_WAIT=0; set -- {' '.join(arguments)}\n{wish.files['apply.sh']}")

    def collect(self):
        return self.run(self._collect)

    def read(self):
        return PLATFORM.parse({"collect.txt": self.collect()}, self.usual.device)

    def plan(self, wish, reading=None):
        reading = reading or self.read()
        settled = {"eth0": settle(wish.port, reading.settings["eth0"], None)}
        return PLATFORM.change(reading, wish.device, settled, intended=wish.settings)

    def push(self, wish):
        change = self.plan(wish)
        self.run(*change.commands, *change.save)
        return change

    def drift(self, wish, reading=None):
        verdict = judge(wish.port, (reading or self.read()).settings["eth0"], None)
        return {*verdict.differing, *verdict.unknown}

    def state(self):
        return self.lab.show(), self.lab.show(startup=True)


@contextmanager
def bench(folder, stack="vendor", ports=("eth0",)):
    with standalone(DeviceSpec("gpu1", "bnxt", ports=tuple(map(PortSpec, ports)), stack=stack), folder) as lab:
        yield Bench(lab, folder)
