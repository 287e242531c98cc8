"""What `ibv_devinfo`, `show_gids` and sysfs show of each RDMA device."""

import re
from collections import defaultdict
from collections.abc import Iterator
from ipaddress import IPv6Address
from typing import NamedTuple

from dlnet_cfg.platforms.inventory import Gid
from dlnet_cfg.platforms.linux.devices import NAME

_DEVICE = re.compile(rf"^hca_id:[ \t]+({NAME})[ \t]*((?:\n[ \t].*)*)", re.M)
_LISTED_GID = re.compile(r"GID\[ *([0-9]{1,4})\]:\s+([0-9a-f:.]+), (?:IB/)?RoCE v([12])")
_TABLE_ROW = re.compile(rf"^({NAME})\s+1\s+([0-9]{{1,4}})\s+([0-9a-f:]{{39}})[ \t0-9.]+v([12])[ \t]*(\S*)", re.M)
_FILE = re.compile(rf"/infiniband/({NAME})/ports/1/(gids|gid_attrs/types|gid_attrs/ndevs)/([0-9]{{1,4}}):(.+)")


class Devinfo(NamedTuple):
    firmware: str | None = None
    active_mtu: int | None = None  # an InfiniBand port's is no RoCE MTU
    up: bool | None = None


def devinfo(text: str) -> dict[str, Devinfo]:
    found = {}
    for device, body in _DEVICE.findall(text):
        firmware, mtu = re.search(r"fw_ver:[ \t]+(\S+)", body), re.search(r"active_mtu:\s+([0-9]{3,4}) \(", body)
        state, infiniband = re.search(r"state:\s+PORT_(\w+)", body), re.search(r"link_layer:\s+InfiniBand", body)
        found[device] = Devinfo(
            firmware[1] if firmware else None,
            int(mtu[1]) if mtu and not infiniband else None,
            state[1] == "ACTIVE" if state else None,
        )
    return found


def gids(text: str) -> dict[str, dict[int, Gid]]:
    """A table starts at 0, so one that does not has been filtered, and says nothing of what is absent."""
    tables: dict[str, dict[int, Gid]] = defaultdict(dict)
    for device, index, written, version, interface in _entries(text):
        try:
            address = IPv6Address(written)
        except ValueError:
            continue
        if int(address) % 2**64:  # a free slot has at most a prefix
            tables[device][int(index)] = Gid(address, int(version), interface or None)
    return {device: dict(sorted(table.items())) for device, table in tables.items() if 0 in table}


def _entries(text: str) -> Iterator[tuple[str, ...]]:
    for device, body in _DEVICE.findall(text):
        yield from ((device, *entry, "") for entry in _LISTED_GID.findall(body))
    yield from _TABLE_ROW.findall(text)
    files = {(device, kind, index): value.strip() for device, kind, index, value in _FILE.findall(text)}
    for (device, kind, index), value in files.items():
        if kind == "gid_attrs/types" and value.endswith(("v1", "v2")):
            address, interface = (files.get((device, other, index), "") for other in ("gids", "gid_attrs/ndevs"))
            yield device, index, address, value[-1], interface
