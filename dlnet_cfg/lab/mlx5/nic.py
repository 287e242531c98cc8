"""One port of a ConnectX or BlueField, under the mlx5_core driver."""

from __future__ import annotations

import errno
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from dlnet_cfg.lab.blueprint import PortSpec
from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.forwarding import Forwarding, Lane
from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.nic import App, Buffers, Ets, Identity, Nic, Pause, Pfc
from dlnet_cfg.lab.linux.settings import Setting
from dlnet_cfg.lab.linux.tree import Tree, parse_number
from dlnet_cfg.lab.linux.tuning import Coalescing
from dlnet_cfg.lab.mlx5 import counters
from dlnet_cfg.lab.mlx5.dcqcn import PARAMETERS, SWITCHES, Parameter
from dlnet_cfg.lab.mlx5.qos import MAX_MTU, Qos


class Model(NamedTuple):
    part: int
    firmware: str
    gbps: int
    pool: int = 1048064  # only the ConnectX-5's buffer sizes are from a capture; these are the lab's own
    total: int = 4192256


_MODELS = {
    "connectx-5": Model(0x1017, "16.29.1016", 100, pool=262016, total=262016),
    "connectx-6": Model(0x101D, "22.41.1000", 200),
    "connectx-7": Model(0x1021, "28.41.1000", 400),
    "connectx-8": Model(0x1023, "40.44.1036", 800),
    "bluefield-3": Model(0xA2DC, "32.41.1000", 400),
}
_BOARD = "MT_0000000008"
_UNSET = -1
_LANES = tuple(Lane(priority, priority) for priority in range(8))  # it counts, and reacts to marks, by priority


class ConnectX(Nic):
    driver = "mlx5_core"
    first_coalescing = Coalescing(True, 8, 128, True, 8, 128)
    max_mtu = MAX_MTU

    def __init__(self, port: PortSpec, netdevs: Netdevs, host: Device, pci: str, rdma: str, *, ofed: bool) -> None:
        model = _MODELS.get(port.nic or host.spec.model or "connectx-7")
        if model is None:
            raise LabError(f"{host.spec.name}:{port.name}: the lab has no mlx5 NIC {port.nic or host.spec.model!r}")
        super().__init__(port, netdevs, host, pci, rdma)
        self.identity = Identity(vendor=0x15B3, part=model.part, oui=0x02C9, board=_BOARD)
        self.firmware = f"{model.firmware} ({_BOARD})"
        self.version = "25.10-1.2.8" if ofed else ""
        self._ofed = ofed
        self._gbps = port.speed // 10**9 if port.speed else model.gbps
        add = netdevs.settings.add
        self._qos = add(self.name, Qos.untouched(model.pool, model.total), Qos.describe)
        self._tclass = add(f"{self.name} {rdma} traffic_class", _UNSET, lambda n: {"": "unset" if n == _UNSET else n})
        self._dcqcn = {each: add(f"{self.name} {each.sysfs}", each.default) for each in (*SWITCHES, *PARAMETERS)}
        self._reacts = [self._dcqcn[switch] for switch in SWITCHES[:8]]

    @property
    def qos(self) -> Qos:
        return self._qos.value

    def set_coalescing(self, asked: Coalescing) -> None:
        """Switching adaptation reopens the channels, with the driver's own figures in place of those asked for."""
        if max(asked.rx_usecs, asked.tx_usecs) > 4095:
            raise kernel_error(errno.ERANGE)
        held = self.coalescing.value
        if asked.adaptive_rx != held.adaptive_rx:
            asked = asked._replace(rx_usecs=8 if asked.adaptive_rx else 3, rx_frames=128 if asked.adaptive_rx else 32)
        self.coalescing.set(asked)
        if self.coalescing.value.adaptive_rx != held.adaptive_rx:
            self.bounce()

    def pause(self) -> Pause:
        return self.qos.pause

    def set_pause(self, pause: Pause) -> None:
        self._qos.set(self.qos.with_pause(pause))

    def pfc(self) -> Pfc:
        return self.qos.pfc

    def set_pfc(self, pfc: Pfc) -> None:
        before = self.qos.pfc.enabled
        self._qos.set(self.qos.with_pfc(pfc))
        if self.qos.pfc.enabled != before:
            self.bounce()

    def ets(self) -> Ets:
        """A class that is not under ETS reads back with a share of 100."""
        ets = self.qos.ets
        shares = tuple(share if tsa == "ets" else 100 for tsa, share in zip(ets.tsa, ets.shares, strict=True))
        return replace(ets, shares=shares, willing="host" not in self.qos.dcbx)

    def set_ets(self, ets: Ets) -> None:
        self._qos.set(self.qos.with_ets(ets))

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
        return self.qos.buffers

    def set_buffers(self, buffers: Buffers) -> None:
        self._qos.set(self.qos.with_buffers(buffers, self._gbps, self.mtu.value))

    def set_rate_limits(self, gbps: tuple[int, ...]) -> None:
        self._qos.set(replace(self.qos, rate_limits=gbps))

    def statistics(self) -> dict[str, int]:
        return counters.statistics(self.counters(), self.qos)

    def hw_counters(self) -> dict[str, int]:
        return counters.hw_counters(self.counters())

    def traffic_class(self, requested: int) -> int:
        return requested if self._tclass.value == _UNSET else self._tclass.value

    def forwarding(self) -> Forwarding:
        qos = self.qos
        return Forwarding(
            ip_mtu=self.ip_mtu(),
            dscp=tuple(_LANES[priority] for priority in qos.dscp_prio) if qos.apps else _LANES[:1] * 64,
            pcp=None if qos.apps else _LANES,
            pfc=qos.pfc.enabled,
            ecn=frozenset(priority for priority, switch in enumerate(self._reacts) if switch.value),
        )

    def publish(self, tree: Tree) -> None:
        super().publish(tree)
        if self._ofed:
            tree.attribute(f"{self.rdma_folder}/tc/1/traffic_class", self._show_tclass, self._store_tclass)
        for parameter, setting in self._dcqcn.items():
            if self._ofed:
                _publish(tree, f"{self.folder}/ecn/{parameter.sysfs}", parameter, setting)
            elif parameter.debugfs:
                _publish(tree, f"/sys/kernel/debug/mlx5/{self.pci}/cc_params/{parameter.debugfs}", parameter, setting)

    def _each_app(self, step: Callable[[Qos, App], Qos], apps: Sequence[App]) -> None:
        """The kernel stops at the first entry that fails, and keeps those before it."""
        qos = self.qos
        try:
            for app in apps:
                qos = step(qos, app)
        finally:
            self._qos.set(qos)

    def _show_tclass(self) -> str | None:
        return None if self._tclass.value == _UNSET else f"Global tclass={self._tclass.value}"

    def _store_tclass(self, text: str) -> None:
        self._tclass.set(parse_number(text, _UNSET, 255))


def _publish(tree: Tree, path: str, parameter: Parameter, setting: Setting[int]) -> None:
    tree.attribute(
        path, lambda: setting.value, lambda text: setting.set(parse_number(text, parameter.low, parameter.high))
    )
