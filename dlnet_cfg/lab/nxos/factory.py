"""The configuration that a switch starts with: no QoS, and plenty that is none of our business."""

from __future__ import annotations

import ipaddress
import zlib
from collections.abc import Iterator, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec, PortSpec
from dlnet_cfg.lab.nxos.hardware import Hardware, numbers, port_name
from dlnet_cfg.lab.switching import Cable, as_number

_LINKS = ipaddress.IPv4Address("10.128.0.0")
_STUBS = ipaddress.IPv4Address("10.64.0.0")


def factory_config(spec: DeviceSpec, hardware: Hardware, cables: Mapping[str, Cable]) -> str:
    """`cables` is by the blueprint's port names."""
    identity = zlib.crc32(spec.name.encode())
    host = f"{identity >> 8 & 255}.{identity % 250 + 2}"
    interfaces = [*_breakouts(hardware), *(f"interface {name}" for name in hardware.ports())]
    neighbours: list[str] = []
    addressed: set[str] = set()
    for position, (name, port) in enumerate(hardware.cabled.items()):
        cable = cables.get(port.name)
        address = _LINKS + 2 * cable.number + cable.side if cable else _STUBS + 2 * position
        logical = port_name(spec, port.bundle, r"port-channel\d+") if port.bundle else name
        interfaces += _physical(name, logical, port, cable)
        if logical not in addressed:
            addressed.add(logical)
            interfaces += [f"interface {logical}", *(_trunk(port) or [f"  ip address {address}/31"])]
            if cable and not port.vlan:
                peer = ipaddress.IPv4Address(int(address) ^ 1)
                neighbours += [f"  neighbor {peer}", f"    remote-as {as_number(cable.device)}"]
    interfaces += [f"vlan {port.vlan}" for port in spec.ports if port.vlan]
    body, peers = "\n".join(interfaces), "\n".join(neighbours)
    return f"""\
hostname {spec.name}
feature nxapi
feature bgp
feature lacp
feature lldp
username admin password 5 $5$lab$NotARealHash{identity:08x} role network-admin
copp profile strict
snmp-server community lab-community-{identity:08x} group network-operator
ntp server 192.0.2.123 use-vrf management
vlan 1
vrf context management
  ip route 0.0.0.0/0 172.16.0.1
{body}
interface {_spare_port(hardware)}
  description backup server, in no link
  ip address 198.51.100.0/31
  no shutdown
interface mgmt0
  vrf member management
  ip address 172.16.{host}/16
interface loopback0
  ip address 10.255.{host}/32
router bgp {as_number(spec.name)}
  router-id 10.255.{host}
  address-family ipv4 unicast
    maximum-paths 64
{peers}
line console
line vty
"""


def _breakouts(hardware: Hardware) -> Iterator[str]:
    lanes = sorted((numbers(name), port.speed or 10**11) for name, port in hardware.cabled.items())
    highest = {place[1]: (place[2], speed) for place, speed in lanes if len(place) == 3}
    for cage, (lane, speed) in highest.items():
        count = 8 if lane > 4 else 2 if lane <= 2 and speed >= 2 * 10**11 else 4
        yield f"interface breakout module 1 port {cage} map {speed // 10**9}g-{count}x"
        yield from (f"interface Ethernet1/{cage}/{each}" for each in range(1, count + 1))


def _physical(name: str, logical: str, port: PortSpec, cable: Cable | None) -> Iterator[str]:
    yield f"interface {name}"
    yield f"  description to {cable.device} {cable.port}" if cable else "  description fabric port"
    yield "  no shutdown"
    if logical != name:
        yield from _trunk(port)
        yield f"  channel-group {numbers(logical)[0]} mode active"


def _trunk(port: PortSpec) -> list[str]:
    lines = ["  switchport", "  switchport mode trunk", f"  switchport trunk allowed vlan {port.vlan}"]
    return lines if port.vlan else []


def _spare_port(hardware: Hardware) -> str:
    """The last free cage, or one more than the model has if all are cabled."""
    taken = {numbers(name)[1] for name in hardware.cabled}
    free = set(range(1, hardware.cages + 1)) - taken
    return f"Ethernet1/{max(free) if free else max(taken, default=0) + 1}"
