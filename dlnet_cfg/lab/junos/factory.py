"""The configuration that a switch starts with: no QoS, and plenty that is none of our business."""

from __future__ import annotations

import ipaddress
import itertools
import zlib
from collections.abc import Iterator, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec, PortSpec
from dlnet_cfg.lab.junos.hardware import Hardware
from dlnet_cfg.lab.switching import Cable, as_number

_SPEEDS = (10, 25, 40, 50, 100, 200, 400, 800)
_LINKS = ipaddress.IPv4Address("10.128.0.0")
_STUBS = ipaddress.IPv4Address("10.64.0.0")


def factory_config(spec: DeviceSpec, hardware: Hardware, cables: Mapping[str, Cable]) -> str:
    identity = zlib.crc32(spec.name.encode())
    host = f"{identity >> 8 & 255}.{identity % 250 + 2}"
    cages = {name.partition(":")[0] for name in hardware.cabled}
    numbers = itertools.chain(range(hardware.cages - 3, -1, -1), itertools.count())
    spare = next(name for number in numbers if (name := f"et-0/0/{number}") not in cages)
    management = "re0:mgmt-0" if hardware.is_evolved else "em0"
    return f"""\
version {hardware.release};
system {{
    host-name "{spec.name}";
    login {{
        user admin {{
            uid 2000;
            class super-user;
            authentication {{
                encrypted-password "$6$lab$NotARealHash{identity:08x}"; ## SECRET-DATA
            }}
        }}
    }}
    services {{ ssh; netconf {{ ssh; }} }}
    syslog {{ host 192.0.2.14 {{ any notice; }} }}
    ntp {{ server 192.0.2.123; }}
}}
interfaces {spare} {{ description "backup server, in no link"; unit 0 family inet address 198.51.100.0/31; }}
interfaces lo0 unit 0 family inet address 10.255.{host}/32;
interfaces {management} {{ description "out of band"; unit 0 family inet address 172.16.{host}/16; }}
snmp community lab-community-{identity:08x} authorization read-only;
routing-options {{
    router-id 10.255.{host};
    autonomous-system {as_number(spec.name)};
    static route 192.0.2.0/24 next-hop 172.16.0.1;
}}
protocols bgp group fabric type external;
protocols lldp {{ port-id-subtype interface-name; interface all; }}
""" + "".join(f"{line};\n" for line in _ports(spec, cables))


def _ports(spec: DeviceSpec, cables: Mapping[str, Cable]) -> Iterator[str]:
    addressed: set[str] = set()
    for position, port in enumerate(spec.ports):
        cable, logical = cables.get(port.name), port.bundle or port.name
        yield from _physical(spec, port, cable)
        if logical in addressed:
            continue
        addressed.add(logical)
        if port.vlan:
            yield f"vlans v{port.vlan} vlan-id {port.vlan}"
            family = f"interfaces {logical} unit 0 family ethernet-switching"
            yield f"{family} interface-mode trunk vlan members v{port.vlan}"
            continue
        address = _LINKS + 2 * cable.number + cable.side if cable else _STUBS + 2 * position
        yield f"interfaces {logical} unit 0 family inet address {address}/31"
        if cable:
            peer = ipaddress.IPv4Address(int(address) ^ 1)
            yield f"protocols bgp group fabric neighbor {peer} peer-as {as_number(cable.device)}"
    if bundles := [int(port.bundle.removeprefix("ae")) for port in spec.ports if port.bundle]:
        yield f"chassis aggregated-devices ethernet device-count {max(bundles) + 1}"


def _physical(spec: DeviceSpec, port: PortSpec, cable: Cable | None) -> Iterator[str]:
    cage, _, channel = port.name.partition(":")
    if cable:
        yield f'interfaces {port.name} description "to {cable.device} {cable.port}"'
    if channel:
        last = max(int(each.name[-1]) for each in spec.ports if each.name.startswith(f"{cage}:"))
        yield f"interfaces {cage} number-of-sub-ports {max(2, 1 << last.bit_length())}"
    if (gigabits := (port.speed or 0) // 10**9) in _SPEEDS:
        yield f"interfaces {cage} speed {gigabits}g"
    if port.bundle:
        yield f"interfaces {port.name} ether-options 802.3ad {port.bundle}"
        yield f"interfaces {port.bundle} aggregated-ether-options lacp active"
