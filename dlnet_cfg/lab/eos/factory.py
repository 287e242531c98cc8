"""The configuration that a switch starts with: no QoS, and plenty that is none of our business."""

from __future__ import annotations

import ipaddress
import itertools
import re
import zlib
from collections.abc import Iterator, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec, PortSpec
from dlnet_cfg.lab.eos.hardware import Hardware, port_name
from dlnet_cfg.lab.switching import Cable, as_number

_SPEEDS = {25: "25g", 50: "50g-1", 100: "100g-4", 200: "200g-4", 400: "400g-8", 800: "800g-8"}
_LINKS = ipaddress.IPv4Address("10.128.0.0")
_STUBS = ipaddress.IPv4Address("10.64.0.0")


def factory_config(spec: DeviceSpec, hardware: Hardware, cables: Mapping[str, Cable]) -> str:
    """`cables` is by the blueprint's port names."""
    identity = zlib.crc32(spec.name.encode())
    host = f"{identity >> 8 & 255}.{identity % 250 + 2}"
    interfaces: list[str] = []
    neighbours: list[str] = []
    addressed: set[str] = set()
    for position, (name, port) in enumerate(hardware.cabled.items()):
        cable = cables.get(port.name)
        address = _LINKS + 2 * cable.number + cable.side if cable else _STUBS + 2 * position
        logical = port_name(spec, port.bundle, "Port-Channel") if port.bundle else name
        interfaces += _physical(name, logical, port, cable)
        if logical not in addressed:
            addressed.add(logical)
            interfaces += _logical(logical, port, address)
            if cable and not port.vlan:
                peer = ipaddress.IPv4Address(int(address) ^ 1)
                neighbours.append(f"   neighbor {peer} remote-as {as_number(cable.device)}")
    body, peers = "\n".join(interfaces), "\n".join(neighbours)
    return f"""\
username admin privilege 15 role network-admin secret sha512 $6$lab$NotARealHash{identity:08x}
service routing protocols model multi-agent
logging host 192.0.2.14
hostname {spec.name}
snmp-server community lab-community-{identity:08x} ro
spanning-tree mode mstp
management api http-commands
   no shutdown
{body}
interface {_spare_port(hardware)}
   description backup server, in no link
   no switchport
   ip address 198.51.100.0/31
interface Loopback0
   ip address 10.255.{host}/32
interface Management1
   description out of band
   ip address 172.16.{host}/16
ip routing
ip route 192.0.2.0/24 172.16.0.1
ntp server 192.0.2.123 iburst
router bgp {as_number(spec.name)}
   router-id 10.255.{host}
   maximum-paths 128
{peers}
   redistribute connected
"""


def _physical(name: str, logical: str, port: PortSpec, cable: Cable | None) -> Iterator[str]:
    yield f"interface {name}"
    yield f"   description to {cable.device} {cable.port}" if cable else "   description fabric port"
    if speed := _SPEEDS.get((port.speed or 0) // 10**9):
        yield f"   speed {speed}"
    if logical != name:
        yield f"   channel-group {logical.removeprefix('Port-Channel')} mode active"


def _logical(name: str, port: PortSpec, address: ipaddress.IPv4Address) -> list[str]:
    if port.vlan:
        trunk = [f"   switchport trunk allowed vlan {port.vlan}", "   switchport mode trunk"]
        return [f"vlan {port.vlan}", f"interface {name}", *trunk]
    return [f"interface {name}", "   no switchport", f"   ip address {address}/31"]


def _spare_port(hardware: Hardware) -> str:
    """The last free cage, or one more than the model has if all are cabled."""
    taken = {int(re.findall(r"\d+", name)[0]) for name in hardware.cabled}
    cages = hardware.model.cages
    candidates = itertools.chain(range(cages, 0, -1), itertools.count(max([cages, *taken]) + 1))
    cage = next(cage for cage in candidates if cage not in taken)
    if hardware.model.cages:
        return f"Ethernet{cage}/1" if cage <= cages else f"Ethernet{cage}"
    return f"Ethernet{cage}" + "/1" * next(iter(hardware.cabled), "/").count("/")
