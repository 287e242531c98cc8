"""Lab hosts, seen through the platform."""

from contextlib import contextmanager

from dlnet_cfg.drift.differences import judge
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Attachment, Cable, Device, Hardware, Port, Role
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.lab import DeviceSpec, PortSpec
from dlnet_cfg.lab.mlx5 import standalone
from dlnet_cfg.platforms.mlx5 import PLATFORM

STACKS = ("ofed", "inbox")
HARDWARE = Hardware("mlx5", "connectx-7")
RAILS = (PortSpec("eth0"), PortSpec("eth1"))
BONDED = (PortSpec("stor0", bundle="bond0", vlan=3051), PortSpec("stor1", bundle="bond0", vlan=3051))

ROCE = {
    keys.MTU: 9000,
    keys.TRUST: Trust.DSCP,
    keys.LINK_PAUSE: Duplex.OFF,
    **dict.fromkeys(keys.DSCP, Lane(0, 0)),
    keys.DSCP[26]: Lane(3, 3),
    keys.DSCP[48]: Lane(6, 6),
    **dict.fromkeys(keys.PFC, Duplex.OFF),
    keys.PFC[3]: Duplex.ON,
    keys.QUEUE[0].share: 10,
    keys.QUEUE[3].share: 90,
    keys.QUEUE[6].strict: True,
    keys.DCQCN[3]: Duplex.ON,
    keys.CNP_DSCP: 48,
    keys.CNP_PRIORITY: 6,
    keys.RDMA_CM_TOS: 106,
    keys.FORCED_TOS: 106,
    keys.NCCL_TC: "106",
    keys.UCX_TC: "106",
}


def fitted(values):
    return PLATFORM.fit(HARDWARE, Settings(values)).settings


def device(ports=RAILS, name="gpu1"):
    host = Device(name, Role.HOST, HARDWARE, Origin("intent.yaml"))
    for index, port in enumerate(ports):
        attachment = Attachment(bundle=port.bundle, vlan=port.vlan)
        host.ports[port.name] = Port(index, host, port.name, HARDWARE, Cable(host.origin), attachment)
    return host


def everywhere(host, values):
    return dict.fromkeys(host.ports, fitted(values))


def plan(reading, host, values, intended=None):
    wanted = everywhere(host, values)
    settled = {port: settle(held, reading.settings[port], None) for port, held in wanted.items()}
    return PLATFORM.change(reading, host, settled, intended=everywhere(host, intended or values))


class Bench:
    def __init__(self, lab, ours):
        self.lab, self.device = lab, device(ours)

    def run(self, *commands):
        result = self.lab.run("".join(f"{{ {command}\n}} || exit\n" for command in commands))
        assert result.status == 0, result.stderr
        return result.stdout

    def bundle(self, values):
        return PLATFORM.render(self.device, everywhere(self.device, values))

    def apply(self, values, *arguments):
        return self.lab.run(f"DLNET_WAIT=0; set -- {' '.join(arguments)}\n{self.bundle(values)['apply.sh']}")

    def collect(self):
        return self.run(self.bundle({keys.C_STATES: False})["collect.sh"])

    def read(self):
        return PLATFORM.parse({"collect.txt": self.collect()}, self.device)

    def plan(self, values, intended=None):
        return plan(self.read(), self.device, values, intended)

    def push(self, values):
        change = self.plan(values)
        self.run(*change.commands, *change.save)
        return change

    def drift(self, values):
        """The keys that differ or are unknown, on any port."""
        verdicts = [judge(fitted(values), held, None) for held in self.read().settings.values()]
        return {key for verdict in verdicts for key in (*verdict.differing, *verdict.unknown)}

    def state(self):
        return self.lab.show(), self.lab.show(startup=True)

    def file(self, path):
        return self.lab.root / path.lstrip("/")


@contextmanager
def bench(folder, stack="ofed", ports=RAILS, ours=None):
    with standalone(DeviceSpec("gpu1", "mlx5", ports=ports, stack=stack), folder) as lab:
        yield Bench(lab, ours or ports)
