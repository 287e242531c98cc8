"""Network devices, with the kernel's rules for the MTU of bonds and VLANs."""

from __future__ import annotations

import errno
from dataclasses import dataclass, field
from hashlib import sha256

from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.settings import Settings
from dlnet_cfg.lab.linux.tree import Tree, parse_number

MIN_MTU = 68
MAX_NAME = 15


@dataclass
class Netdevs:
    """A host's devices, in the order of their indexes."""

    hostname: str
    settings: Settings
    tree: Tree
    by_name: dict[str, Netdev] = field(default_factory=dict)


class Netdev:
    driver = ""
    version = ""
    firmware = ""
    pci = ""
    max_mtu = 65535

    def __init__(self, name: str, netdevs: Netdevs, mtu: int = 1500) -> None:
        self.name = name
        self.index = len(netdevs.by_name) + 1
        self.mac = (b"\x02" + sha256(f"{netdevs.hostname}:{name}".encode()).digest()[:5]).hex(":")
        self.mtu = netdevs.settings.add(f"{name} mtu", mtu)
        self.lowers: list[Netdev] = []
        self.uppers: list[Netdev] = []
        netdevs.by_name[name] = self

    @property
    def master(self) -> Netdev | None:
        return next((upper for upper in self.uppers if isinstance(upper, Bond)), None)

    @property
    def folder(self) -> str:
        return f"{self.pci_folder}/net/{self.name}" if self.pci else f"/sys/devices/virtual/net/{self.name}"

    @property
    def pci_folder(self) -> str:
        return f"/sys/devices/pci0000:00/{self.pci}"

    def is_up(self) -> bool:
        return not self.lowers or any(lower.is_up() for lower in self.lowers)

    def carrier_changes(self) -> int:
        return 1

    def versions(self) -> tuple[str, str]:
        """Of its driver, if that has one apart from the kernel's, and of its firmware."""
        return self.version, self.firmware

    def stack_on(self, lower: Netdev) -> None:
        self.lowers.append(lower)
        lower.uppers.append(self)

    def set_mtu(self, mtu: int) -> None:
        if not MIN_MTU <= mtu <= self.max_mtu:
            raise kernel_error(errno.EINVAL)
        self.mtu.set(mtu)
        for upper in self.uppers:  # a VLAN follows its parent down, never up
            if isinstance(upper, Vlan) and upper.mtu.value > self.mtu.value:
                upper.set_mtu(mtu)

    def publish(self, tree: Tree) -> None:
        """Make its files under /sys."""
        folder = self.folder
        tree.attribute(f"{folder}/mtu", lambda: self.mtu.value, lambda text: self.set_mtu(parse_number(text, 0, 2**31)))
        tree.attribute(f"{folder}/operstate", lambda: "up" if self.is_up() else "down")
        tree.attribute(f"{folder}/carrier", lambda: int(self.is_up()))
        tree.attribute(f"{folder}/carrier_changes", self.carrier_changes)
        tree.constant(f"{folder}/address", self.mac)
        tree.constant(f"{folder}/ifindex", self.index)
        tree.link(f"/sys/class/net/{self.name}", folder)
        for kind, others in (("lower", self.lowers), ("upper", self.uppers)):
            for other in others:
                tree.link(f"{folder}/{kind}_{other.name}", other.folder)
        if self.master:
            tree.link(f"{folder}/master", self.master.folder)
        if self.pci:
            tree.make_folder(f"/sys/bus/pci/drivers/{self.driver}")
            tree.link(f"{self.pci_folder}/driver", f"/sys/bus/pci/drivers/{self.driver}")
            tree.link(f"/sys/bus/pci/devices/{self.pci}", self.pci_folder)
            (tree.path(folder) / "device").symlink_to(f"../../../{self.pci}")


class Loopback(Netdev):
    max_mtu = 2**31 - 1

    def __init__(self, netdevs: Netdevs) -> None:
        super().__init__("lo", netdevs, 65536)
        self.mac = "00:00:00:00:00:00"


class Management(Netdev):
    driver = "igb"
    firmware = "1.67, 0x80000fc9"
    pci = "0000:01:00.0"
    max_mtu = 9216


class Bond(Netdev):
    driver = "bonding"
    firmware = "2"

    def set_mtu(self, mtu: int) -> None:
        """The members take it first. A member's own MTU can still be set apart afterwards."""
        if any(mtu > member.max_mtu for member in self.lowers):
            raise kernel_error(errno.EINVAL)
        for member in self.lowers:
            member.set_mtu(mtu)
        super().set_mtu(mtu)

    def publish(self, tree: Tree) -> None:
        super().publish(tree)
        tree.constant(f"{self.folder}/bonding/slaves", " ".join(member.name for member in self.lowers))


class Vlan(Netdev):
    driver = "802.1Q VLAN Support"
    firmware = "N/A"

    def __init__(self, parent: Netdev, tag: int, netdevs: Netdevs) -> None:
        dotted = f"{parent.name}.{tag}"
        super().__init__(dotted if len(dotted) <= MAX_NAME else f"vlan{tag}.{parent.index}", netdevs)
        self.tag = tag
        self.mac = parent.mac
        self.stack_on(parent)

    def set_mtu(self, mtu: int) -> None:
        if mtu > self.lowers[0].mtu.value:
            raise kernel_error(errno.ERANGE)
        super().set_mtu(mtu)

    def publish(self, tree: Tree) -> None:
        super().publish(tree)
        tree.constant(f"{self.folder}/uevent", f"DEVTYPE=vlan\nINTERFACE={self.name}\nIFINDEX={self.index}")
