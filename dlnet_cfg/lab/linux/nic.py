"""What the vendor-neutral tools ask of an RDMA NIC's driver. Its methods raise OSError as the kernel would."""

from __future__ import annotations

import errno
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.lab.blueprint import End, PortSpec
from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.forwarding import Counters, Forwarding, Optic
from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.netdev import Netdev, Netdevs, Vlan
from dlnet_cfg.lab.linux.tree import Tree, parse_number
from dlnet_cfg.lab.linux.tuning import Coalescing

DSCP_SELECTOR = "dscp-prio"
ROCE_MTUS = (256, 512, 1024, 2048, 4096)
_ROCE_OVERHEAD = 96
_ROCE_MODES = ("IB/RoCE v1", "RoCE v2")


class App(NamedTuple):
    """An entry of the DCB application table."""

    selector: str  # as dcb names it
    protocol: int
    priority: int


class Pause(NamedTuple):
    rx: bool
    tx: bool
    autoneg: bool = False


@dataclass(frozen=True)
class Pfc:
    enabled: frozenset[int]
    delay: int


@dataclass(frozen=True)
class Ets:
    tsa: tuple[str, ...]
    shares: tuple[int, ...]
    prio_tc: tuple[int, ...]
    willing: bool = False


@dataclass(frozen=True)
class Buffers:
    prio_buffer: tuple[int, ...]
    sizes: tuple[int, ...]
    total: int


class Identity(NamedTuple):
    vendor: int  # PCI
    part: int
    oui: int
    board: str


class Nic(Netdev, ABC):
    identity: Identity
    first_coalescing: Coalescing
    ets_cap = 8  # traffic classes
    pfc_cap = 8  # those that can be lossless at once
    counts_fec = True
    gid_kinds: tuple[str, ...] = _ROCE_MODES

    def __init__(self, port: PortSpec, netdevs: Netdevs, host: Device, pci: str, rdma: str) -> None:
        super().__init__(port.name, netdevs)
        self.port = port
        self.pci = pci
        self.rdma = rdma
        self.bounces = 0
        self._host = host
        self._tree = netdevs.tree
        self._cm_tos = netdevs.settings.add(f"{self.name} {rdma} default_roce_tos", 0)
        self._cm_mode = netdevs.settings.add(f"{self.name} {rdma} default_roce_mode", "RoCE v2")
        first = self.first_coalescing
        self.coalescing = netdevs.settings.add(f"{self.name} coalesce", first, lambda held: held.apart_from(first))

    @abstractmethod
    def set_coalescing(self, asked: Coalescing) -> None: ...

    @abstractmethod
    def pause(self) -> Pause: ...

    @abstractmethod
    def set_pause(self, pause: Pause) -> None: ...

    @abstractmethod
    def pfc(self) -> Pfc: ...

    @abstractmethod
    def set_pfc(self, pfc: Pfc) -> None: ...

    @abstractmethod
    def ets(self) -> Ets: ...

    @abstractmethod
    def set_ets(self, ets: Ets) -> None: ...

    @abstractmethod
    def apps(self) -> Sequence[App]:
        """Newest first, as the kernel keeps them."""

    @abstractmethod
    def add_apps(self, apps: Sequence[App]) -> None: ...

    @abstractmethod
    def delete_apps(self, apps: Sequence[App]) -> None: ...

    @abstractmethod
    def dcbx(self) -> frozenset[str]:
        """The flags, as dcb names them."""

    @abstractmethod
    def set_dcbx(self, flags: frozenset[str]) -> None: ...

    @abstractmethod
    def buffers(self) -> Buffers: ...

    @abstractmethod
    def set_buffers(self, buffers: Buffers) -> None: ...

    @abstractmethod
    def statistics(self) -> dict[str, int]:
        """What `ethtool -S` prints."""

    @abstractmethod
    def hw_counters(self) -> dict[str, int]: ...

    @abstractmethod
    def forwarding(self) -> Forwarding: ...

    def traffic_class(self, requested: int) -> int:
        """The ToS byte of a queue pair whose application asks for this one."""
        return requested

    @property
    def rdma_folder(self) -> str:
        return f"{self.pci_folder}/infiniband/{self.rdma}"

    @property
    def cm_tos(self) -> int:
        return self._cm_tos.value

    def set_cm_tos(self, text: str) -> None:
        self._cm_tos.set(parse_number(text, 0, 255))

    def counters(self) -> Counters:
        return self._host.counters(self.name)

    def is_up(self) -> bool:
        return self._host.link_up(self.name)

    def megabits(self) -> int:
        """-1 where it is not known, as on a link that is down."""
        speed = self._host.link_speed(self.name)
        return speed // 10**6 if speed and self.is_up() else -1

    def optic(self) -> Optic:
        return self._host.optic(self.name)

    def passes_lldp(self) -> bool:
        """A firmware agent keeps the frames from the host."""
        return "host" in self.dcbx()

    def neighbour(self) -> End | None:
        heard = self.is_up() and self.passes_lldp()
        return self._host.site.network.peer((self._host.spec.name, self.name)) if heard else None

    def carrier_changes(self) -> int:
        return 2 * self.counters().link_downs + self.is_up()

    def bounce(self) -> None:
        self.bounces += 1
        self._host.bounce(self.name)

    def quirk(self, name: str) -> str | None:
        """What an operator has written in place of a fact of the hardware."""
        return (self._tree.read(f"/etc/lab/{self.name}.{name}") or "").strip() or None

    def versions(self) -> tuple[str, str]:
        return self.quirk("driver") or self.version, self.quirk("firmware") or self.firmware

    def carrier(self) -> Netdev:
        """The device that has its address: its VLAN, its bond or itself."""
        lower = self.master or self
        return next((upper for upper in lower.uppers if isinstance(upper, Vlan) and upper.tag == self.port.vlan), lower)

    def ip_mtu(self) -> int:
        """The least of the port, its bond and its VLAN."""
        return min(netdev.mtu.value for netdev in (self, self.master or self, self.carrier()))

    def publish(self, tree: Tree) -> None:
        super().publish(tree)
        folder = self.rdma_folder
        tree.constant(f"{self.pci_folder}/vendor", f"{self.identity.vendor:#06x}")
        tree.constant(f"{self.pci_folder}/device", f"{self.identity.part:#06x}")
        tree.attribute(f"{self.folder}/speed", self.megabits)
        tree.constant(f"{folder}/ports/1/gid_attrs/ndevs/0", self.name)
        tree.attribute(f"{folder}/ports/1/state", lambda: "4: ACTIVE" if self.is_up() else "1: DOWN")
        tree.link(f"/sys/class/infiniband/{self.rdma}", folder)
        (tree.path(folder) / "device").symlink_to(f"../../../{self.pci}")

    def publish_cm(self, tree: Tree, folder: str) -> None:
        """Fill the directory that has been made for it in configfs."""
        tree.attribute(f"{folder}/ports/1/default_roce_tos", lambda: self.cm_tos, self.set_cm_tos)
        tree.attribute(f"{folder}/ports/1/default_roce_mode", lambda: self._cm_mode.value, self._set_cm_mode)

    def counter_files(self) -> dict[str, int]:
        totals = self.counters()
        port = {
            "port_xmit_data": sum(totals.tx_bytes) // 4,  # in words of four bytes
            "port_rcv_data": sum(totals.rx_bytes) // 4,
            "port_xmit_packets": sum(totals.tx_packets),
            "port_rcv_packets": sum(totals.rx_packets),
            "port_xmit_discards": 0,
            "port_rcv_errors": totals.oversize,
            "link_downed": totals.link_downs,
        }
        groups = {"counters": port, "hw_counters": self.hw_counters()}
        folder = f"{self.rdma_folder}/ports/1"
        return {f"{folder}/{group}/{name}": n for group, values in groups.items() for name, n in values.items()}

    def _set_cm_mode(self, text: str) -> None:
        if text not in _ROCE_MODES:
            raise kernel_error(errno.EINVAL)
        self._cm_mode.set(text)


def roce_mtu(netdev_mtu: int) -> int:
    return max((size for size in ROCE_MTUS if size <= netdev_mtu - _ROCE_OVERHEAD), default=ROCE_MTUS[0])
