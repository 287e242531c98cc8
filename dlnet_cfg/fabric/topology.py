"""Devices, ports and the cables between them."""

from dataclasses import dataclass, field
from enum import StrEnum

from dlnet_cfg.fabric.origin import Origin


class Role(StrEnum):
    HOST = "host"
    LEAF = "leaf"
    SPINE = "spine"
    SUPERSPINE = "superspine"


@dataclass(frozen=True, slots=True)
class Chip:
    """A model's figures; None where they are not known."""

    cell: int | None = None
    buffer: int | None = None
    max_mtu: int | None = None
    lossless_priorities: int | None = None
    unconfirmed: frozenset[str] = frozenset()  # the fields above that no source confirms
    gids_per_address: int = 2  # in a NIC's GID table: one for each RoCE version that it offers


@dataclass(frozen=True, slots=True)
class Hardware:
    """What a switch or a NIC is. Devices of one kind share one object."""

    platform: str
    model: str | None = None
    release: str | None = None
    chip: Chip = Chip()
    options: tuple[tuple[str, str], ...] = ()  # the platform's own corrections to its model table


@dataclass(frozen=True, slots=True)
class Cable:
    """What the links of one `links` entry have in common."""

    origin: Origin
    speed: int | None = None  # bits a second
    length: float | None = None  # metres
    network: str = "compute"


@dataclass(frozen=True, slots=True)
class Attachment:
    """How its device uses a port."""

    rail: int | None = None
    plane: int | None = None
    bundle: str | None = None  # a port-channel or a bond
    vlan: int | None = None


@dataclass(slots=True, eq=False, repr=False)
class Device:
    name: str
    role: Role
    hardware: Hardware | None  # None only where the device is not managed
    origin: Origin
    managed: bool = True
    vtep: str | None = None
    ports: dict[str, "Port"] = field(default_factory=dict)  # those that the links name
    tuned: bool = False  # it has `host` settings; without any, they are not even read

    @property
    def is_host(self) -> bool:
        return self.role is Role.HOST

    def faces_host(self, port: str) -> bool:
        peer = self.ports[port].peer if port in self.ports else None
        return peer is not None and peer.device.is_host

    def __repr__(self) -> str:
        return self.name


@dataclass(slots=True, eq=False, repr=False)
class Port:
    index: int  # its place in the fabric's per-port lists
    device: Device
    name: str
    hardware: Hardware | None  # the device's, but a host's NICs may differ
    cable: Cable
    attachment: Attachment
    peer: "Port | None" = None

    @property
    def carries_jobs(self) -> bool:
        """Whether its host's job environment is meant for it: its rails, else its compute ports, else all."""
        if self.attachment.rail is not None:
            return True
        ports = self.device.ports.values()
        if any(port.attachment.rail is not None for port in ports):
            return False
        return self.cable.network == "compute" or all(port.cable.network != "compute" for port in ports)

    def __repr__(self) -> str:
        return f"{self.device.name}:{self.name}"
