"""One port of a Thor2, under the bnxt_en and bnxt_re drivers."""

from __future__ import annotations

import errno
from collections.abc import Callable, Sequence
from dataclasses import replace

from dlnet_cfg.lab.blueprint import PortSpec
from dlnet_cfg.lab.bnxt import counters
from dlnet_cfg.lab.bnxt.congestion import Congestion
from dlnet_cfg.lab.bnxt.qos import CLASSES, LOSSLESS_CLASSES, ROCE_TC, Qos
from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.forwarding import Forwarding, Lane
from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.nic import App, Buffers, Ets, Identity, Nic, Pause, Pfc
from dlnet_cfg.lab.linux.tree import Tree
from dlnet_cfg.lab.linux.tuning import Coalescing

_MODEL = "thor2"
_FIRMWARE_AGENT = "/etc/lab/firmware-lldp"  # stands for the NVM options: while it exists, the agent starts at boot
_DEBUGFS = "/sys/kernel/debug/bnxt_re"


class Thor2(Nic):
    driver = "bnxt_en"
    firmware = "233.0.151.0/pkg 233.1.135.7"
    first_coalescing = Coalescing(True, 10, 15, None, 28, 30)
    max_mtu = 9500
    identity = Identity(vendor=0x14E4, part=0x1760, oui=0x14E4, board="BCM957608")
    ets_cap = CLASSES
    pfc_cap = LOSSLESS_CLASSES

    def __init__(self, port: PortSpec, netdevs: Netdevs, host: Device, pci: str, rdma: str, *, vendor: bool) -> None:
        if (model := port.nic or host.spec.model or _MODEL) != _MODEL:
            raise LabError(f"{host.spec.name}:{port.name}: the lab has no bnxt NIC {model!r}")
        super().__init__(port, netdevs, host, pci, rdma)
        self.version = "1.10.3-233.0.152.2" if vendor else ""
        self._vendor = vendor
        self._qos = netdevs.settings.add(self.name, Qos(), Qos.describe)
        self.congestion = Congestion(self.name, netdevs.settings, self._qos)

    @property
    def qos(self) -> Qos:
        return self._qos.value

    def set_coalescing(self, asked: Coalescing) -> None:
        """The call that ends adaptation changes nothing else."""
        held = self.coalescing.value
        if held.adaptive_rx and not asked.adaptive_rx:
            asked = held._replace(adaptive_rx=False)
        self.coalescing.set(asked._replace(rx_usecs=asked.rx_usecs % 2**16))

    def pause(self) -> Pause:
        return self.qos.pause

    def set_pause(self, pause: Pause) -> None:
        self._qos.set(replace(self.qos, pause=pause))

    def pfc(self) -> Pfc:
        return self.qos.pfc

    def set_pfc(self, pfc: Pfc) -> None:
        self._qos.set(self.qos.with_pfc(pfc))

    def ets(self) -> Ets:
        return self.qos.ets

    def set_ets(self, ets: Ets) -> None:
        before = self.qos.ets
        self._qos.set(self.qos.with_ets(ets))
        if self.qos.ets != before:
            self.bounce()

    def apps(self) -> Sequence[App]:
        return self.qos.apps

    def add_apps(self, apps: Sequence[App]) -> None:
        self._each_app(Qos.with_app, apps)

    def delete_apps(self, apps: Sequence[App]) -> None:
        self._each_app(Qos.without_app, apps)

    def dcbx(self) -> frozenset[str]:
        return self.qos.dcbx

    def set_dcbx(self, flags: frozenset[str]) -> None:
        self._qos.set(self.qos.with_dcbx(flags))

    def buffers(self) -> Buffers:
        raise kernel_error(errno.EOPNOTSUPP)

    def set_buffers(self, buffers: Buffers) -> None:
        raise kernel_error(errno.EOPNOTSUPP)

    def statistics(self) -> dict[str, int]:
        return counters.statistics(self.counters(), self.qos.ets.prio_tc)

    def hw_counters(self) -> dict[str, int]:
        return counters.hw_counters(self.counters())

    def forwarding(self) -> Forwarding:
        """Only the RoCE class can pause, it takes one DSCP, and link pause shuts PFC out."""
        qos = self.qos
        lanes = tuple(Lane(priority, tc) for priority, tc in enumerate(qos.ets.prio_tc))
        surplus = set(qos.dscps(ROCE_TC)) - {qos.dscp(ROCE_TC)}
        mapped = {dscp: priority for dscp, priority in qos.dscp_prio.items() if dscp not in surplus}
        pausing = frozenset(priority for priority in qos.pfc.enabled if lanes[priority].queue == ROCE_TC)
        return Forwarding(
            ip_mtu=self.ip_mtu(),
            dscp=tuple(lanes[mapped.get(dscp, 0)] for dscp in range(64)),
            pcp=None if mapped else lanes,
            pfc=frozenset() if qos.pause.rx or qos.pause.tx else pausing,
            ecn=frozenset({ROCE_TC} if self.congestion.reacts else ()),
        )

    def publish(self, tree: Tree) -> None:
        self.congestion.unload()
        if tree.read(_FIRMWARE_AGENT) is not None:
            self._qos.value = Qos(dcbx=frozenset({"lld-managed", "ieee"}))
        super().publish(tree)
        if self._vendor:
            tree.constant(f"{_DEBUGFS}/{self.rdma}/info", "bnxt_re debug info:\n\tfw_service_prof_type_sup : 1")
        else:
            self.congestion.publish_debugfs(tree, f"{_DEBUGFS}/{self.pci}/cc_config")

    def _each_app(self, step: Callable[[Qos, App], Qos], apps: Sequence[App]) -> None:
        """The kernel stops at the first entry that fails, and keeps those before it."""
        for app in apps:
            self._qos.set(step(self.qos, app))
