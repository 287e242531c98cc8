"""What a host is made of and how it is tuned, in terms that no vendor owns."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from ipaddress import IPv4Interface, IPv6Address
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Unknown:
    reason: str  # names no port, so that hosts that lack the same thing are listed together


class Distance(IntEnum):
    """What lies between a GPU and a NIC, nearest first."""

    ONE_BRIDGE = 0
    BRIDGES = 1
    HOST_BRIDGE = 2
    NUMA_NODE = 3
    SOCKETS = 4


class Locality(NamedTuple):
    gpus: Mapping[str, Distance]
    best: Distance  # the least between any NIC of the host and any GPU

    @property
    def distance(self) -> Distance:
        return min(self.gpus.values())

    @property
    def nearest(self) -> tuple[str, ...]:
        return tuple(gpu for gpu, distance in self.gpus.items() if distance is self.distance)


class Affinity(NamedTuple):
    """What is near a GPU."""

    cpus: str | None
    numa_node: int | None


class Lanes(NamedTuple):
    transfers: float  # GT/s
    width: int

    def __str__(self) -> str:
        return f"{self.transfers:g} GT/s x{self.width}"


class PcieLink(NamedTuple):
    address: str  # of the end that is further from the CPU
    running: Lanes
    capable: Lanes
    slot: Lanes | None  # what the other end is capable of


class Gid(NamedTuple):
    address: IPv6Address
    roce_version: int
    interface: str | None


class Arp(NamedTuple):
    """The values in effect on an interface."""

    arp_ignore: int
    arp_announce: int
    arp_filter: int
    rp_filter: int


class Interface(NamedTuple):
    """The one that has a port's addresses: itself, its bond or its VLAN."""

    name: str
    addresses: tuple[IPv4Interface, ...]
    vrf: str | None
    arp: Arp | Unknown
    source_routed: bool | Unknown


class Version(NamedTuple):
    text: str
    line: str = ""  # versions compare only within one: a chip's firmware, or a driver of one maker


@dataclass(frozen=True, slots=True)
class Nic:
    locality: Locality | Unknown
    redirecting: tuple[str, ...] | Unknown  # the bridges, on the way to its nearest GPUs, where ACS redirects
    pcie: tuple[PcieLink, ...] | Unknown  # its own link, then those of the switches above it
    active_mtu: int | Unknown
    gids: Mapping[int, Gid] | Unknown
    firmware_dcbx: bool | Unknown | None  # None, like the next, on a NIC that has no DCBX
    dcbx_agent: bool | Unknown | None  # one runs on the host, and this NIC heeds it
    interface: Interface | Unknown
    firmware: Version | Unknown
    driver: Version | Unknown
    cnp_dscp: int | None  # what its firmware starts with, where a saved output shows that


@dataclass(frozen=True, slots=True)
class Inventory:
    nics: Mapping[str, Nic]  # every port that the intent links
    rdma_devices: Mapping[str, str]  # by port
    gpus: Mapping[str, Affinity]
    gpu_links: tuple[PcieLink, ...]
    gid_indexes: frozenset[tuple[str, int]]  # the variables that pin one for jobs
    virtual: bool
