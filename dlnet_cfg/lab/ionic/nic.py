"""A Pollara 400: a card with one port, under the ionic driver."""

from __future__ import annotations

import errno
from collections.abc import Sequence
from typing import Any, NoReturn

from dlnet_cfg.lab.blueprint import PortSpec
from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.forwarding import Forwarding, Lane
from dlnet_cfg.lab.ionic import counters
from dlnet_cfg.lab.ionic.firmware import PROFILES, Port, Profile, Qos
from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.nic import App, Identity, Nic, Pause
from dlnet_cfg.lab.linux.tree import Tree
from dlnet_cfg.lab.linux.tuning import Coalescing

_FIRST_BUS = 6
_BUSES = 4  # a card has bridges of its own, so its address is not that of its network device


class Pollara(Nic):
    driver = "ionic"
    version = "25.08.4.004"
    firmware = "1.117.5-a-38"
    first_coalescing = Coalescing(True, 64, None, False, 64, None)
    max_mtu = 9194
    identity = Identity(vendor=0x1DD8, part=0x1002, oui=0x1DD8, board="POLLARA-1Q400P")
    counts_fec = False
    gid_kinds = ("RoCE v2",)

    def __init__(self, port: PortSpec, netdevs: Netdevs, host: Device, slot: int) -> None:
        if (model := port.nic or host.spec.model or "pollara") != "pollara":
            raise LabError(f"{host.spec.name}:{port.name}: the lab has no ionic NIC {model!r}")
        bus = _FIRST_BUS + slot * _BUSES
        super().__init__(port, netdevs, host, f"0000:{bus + _BUSES - 1:02x}:00.0", f"ionic_{slot}")
        self.card_pci = f"0000:{bus:02x}:00.0"
        serial = self.mac.replace(":", "")
        self.card_id = f"42424650-4c32-3530-3330-{serial}"
        self.port_id = f"{serial[:8]}-{serial[8:]}-4242-4242-000011010000"
        self.lif_id = f"43000070-0100-0000-4242-{serial}"
        add = netdevs.settings.add
        self.link = add(f"{self.name} port", Port(), Port.describe)
        self.qos = add(f"{self.name} qos", Qos(), Qos.describe)
        self.profiles = {n: add(f"{self.name} dcqcn profile {n}", Profile(), Profile.describe) for n in PROFILES}
        self._started_with: frozenset[int] = frozenset()

    @property
    def pci_folder(self) -> str:
        return f"/sys/devices/pci0000:00/{self.card_pci}/{self.pci}"

    def restart(self) -> None:
        """A priority starts to pause only when the port does."""
        self._started_with = self._no_drop()
        self.bounce()

    def power_cycle(self) -> None:
        """The card comes back with its port and QoS settings, and without DCQCN."""
        self.link.default, self.qos.default = self.link.value, self.qos.value
        self._started_with = self._no_drop()

    def stored(self) -> list[str]:
        parts = {"port": self.link.value.describe(), "qos": self.qos.value.describe()}
        return [f"card {self.name} {kind} {name} {value}" for kind in parts for name, value in parts[kind].items()]

    def passes_lldp(self) -> bool:
        """AMD lists LLDP as unsupported."""
        return False

    def set_coalescing(self, asked: Coalescing) -> None:
        """Both directions share an interrupt, whose timer counts to 63 in steps that are taken to be 3 µs."""
        if asked.adaptive_tx or asked.tx_usecs != self.coalescing.value.rx_usecs:
            raise kernel_error(errno.EINVAL)
        if round(asked.rx_usecs / 3) > 63:
            raise kernel_error(errno.ERANGE)
        self.coalescing.set(asked._replace(tx_usecs=asked.rx_usecs))

    def pause(self) -> Pause:
        """The driver gives the two flags whatever the type of pause."""
        return Pause(self.link.value.rx_pause == "enable", self.link.value.tx_pause == "enable")

    def set_pause(self, pause: Pause) -> None:
        """What is set through the driver is ignored."""

    def apps(self) -> Sequence[App]:
        return ()

    def _no_dcb(self, *_: Any, **__: Any) -> NoReturn:
        raise kernel_error(errno.EOPNOTSUPP)

    pfc = set_pfc = ets = set_ets = add_apps = delete_apps = dcbx = set_dcbx = buffers = set_buffers = _no_dcb

    def statistics(self) -> dict[str, int]:
        return counters.statistics(self.counters())

    def hw_counters(self) -> dict[str, int]:
        return counters.hw_counters(self.counters())

    def traffic_class(self, requested: int) -> int:
        dscp = self.qos.value.purposes.get("data")
        return requested if dscp is None else dscp << 2

    def forwarding(self) -> Forwarding:
        qos = self.qos.value
        lanes = tuple(Lane(priority, priority) for priority in qos.priorities)
        by_dscp = qos.classification == "dscp"
        return Forwarding(
            ip_mtu=min(self.ip_mtu(), self.link.value.mtu),
            dscp=lanes if by_dscp else (Lane(0, 0),) * 64,
            pcp=None if by_dscp else lanes,
            pfc=self._no_drop() & self._started_with,
            ecn=frozenset(range(8) if self.profiles[1].value.enabled else ()),
            enabled=self.link.value.admin_state == "up",
        )

    def publish(self, tree: Tree) -> None:
        super().publish(tree)
        tree.constant(f"{self.rdma_folder}/ports/1/gid_attrs/ndevs/1", self.name)
        for index in (0, 1):  # link-local and IPv4; there is no RoCE v1
            tree.constant(f"{self.rdma_folder}/ports/1/gid_attrs/types/{index}", "RoCE v2")

    def _no_drop(self) -> frozenset[int]:
        return self.qos.value.no_drop if self.link.value.does_pfc else frozenset()
