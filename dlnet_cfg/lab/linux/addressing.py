"""A host's IPv4 addresses, routing rules and ARP settings, and the GIDs that follow from them."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from functools import partial
from ipaddress import IPv4Interface, IPv6Address
from typing import NamedTuple

from dlnet_cfg.lab.linux.calls import kernel_error
from dlnet_cfg.lab.linux.netdev import Loopback, Netdev, Netdevs
from dlnet_cfg.lab.linux.nic import Nic
from dlnet_cfg.lab.linux.settings import Setting
from dlnet_cfg.lab.linux.tree import Tree, parse_number

_SYSCTLS = {"arp_ignore": 0, "arp_announce": 0, "arp_filter": 0, "rp_filter": 2}
_GID_SLOTS = 16
_NO_GID = IPv6Address(0)


class Gid(NamedTuple):
    address: IPv6Address
    kind: str
    netdev: str


def _listed(values: tuple[object, ...]) -> dict[str, object]:
    return {"": " ".join(map(str, values))} if values else {}


def _unless(default: int, value: int) -> dict[str, object]:
    return {} if value == default else {"": value}


class Addressing:
    """Each NIC starts in a subnet of its own, so the host needs no ARP settings."""

    def __init__(self, netdevs: Netdevs, nics: list[Nic], number: int) -> None:
        self._nics = nics
        add = netdevs.settings.add
        carriers = dict.fromkeys(nic.carrier().name for nic in nics)
        first = {name: (IPv4Interface((10 << 24 | n << 16 | number + 1, 16)),) for n, name in enumerate(carriers)}
        self.addresses: dict[str, Setting[tuple[IPv4Interface, ...]]] = {
            name: add(f"{name} inet", first.get(name, ()), _listed) for name in netdevs.by_name
        }
        self.rules: Setting[tuple[str, ...]] = add("ip rules", (), _listed)
        scopes = ("all", *(name for name, netdev in netdevs.by_name.items() if not isinstance(netdev, Loopback)))
        # By their paths under /proc/sys.
        self.sysctls: dict[str, Setting[int]] = {
            f"net/ipv4/conf/{scope}/{name}": add(f"{scope} {name}", default, partial(_unless, default))
            for scope in scopes
            for name, default in _SYSCTLS.items()
        }

    def publish(self, tree: Tree) -> None:
        for path in self.sysctls:
            tree.attribute(f"/proc/sys/{path}", partial(self.read, path), partial(self.write, path))

    def read(self, path: str) -> int:
        return self.sysctls[path].value

    def write(self, path: str, text: str) -> None:
        self.sysctls[path].set(parse_number(text, 0, 8))

    def change(self, netdev: Netdev, address: IPv4Interface, *, present: bool) -> None:
        held = self.addresses[netdev.name]
        if (address in held.value) == present:
            raise kernel_error(errno.EEXIST if present else errno.EADDRNOTAVAIL)
        held.set((*held.value, address) if present else tuple(each for each in held.value if each != address))

    def gid_files(self) -> dict[str, object]:
        """A slot that is not in use has a GID of zeros, and no type or device."""
        files: dict[str, object] = {}
        for nic in self._nics:
            folder, table = f"{nic.rdma_folder}/ports/1", dict(enumerate(self._gids(nic)))
            for index in range(_GID_SLOTS):
                gid = table.get(index, Gid(_NO_GID, "", ""))
                files[f"{folder}/gids/{index}"] = gid.address.packed.hex(":", 2)
                files[f"{folder}/gid_attrs/types/{index}"] = gid.kind
                if index:  # the first is always there
                    files[f"{folder}/gid_attrs/ndevs/{index}"] = gid.netdev
        return files

    def _gids(self, nic: Nic) -> Iterator[Gid]:
        mac = bytes.fromhex(nic.mac.replace(":", ""))
        link_local = IPv6Address(b"\xfe\x80" + bytes(6) + bytes([mac[0] ^ 2]) + mac[1:3] + b"\xff\xfe" + mac[3:])
        carrier = nic.carrier().name
        mapped = ((IPv6Address(f"::ffff:{each.ip}"), carrier) for each in self.addresses[carrier].value)
        for address, netdev in ((link_local, nic.name), *mapped):
            yield from (Gid(address, kind, netdev) for kind in nic.gid_kinds)
