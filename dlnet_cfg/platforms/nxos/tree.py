"""A switch's QoS configuration in its own names and units. A line is kept under its slot: the words that start it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.nxos.models import ETHERNET, MAX_MTU, PORT_CHANNEL

PREFIX = "DLNET"

PFC_MODE = "priority-flow-control mode"
PFC_OVERRIDE = "priority-flow-control override-interface mode"
WATCHDOG = "priority-flow-control watch-dog-interval"
INTERVAL = "priority-flow-control watch-dog interval"
SHUTDOWN = "priority-flow-control watch-dog shutdown-multiplier"
AUTO_RESTORE = "priority-flow-control auto-restore multiplier"
FIXED_RESTORE = "priority-flow-control fixed-restore multiplier"
RECEIVE, SEND = "flowcontrol receive", "flowcontrol send"
MTU = "mtu"
JUMBO = "system jumbomtu"
CLASSIFIER = "service-policy type qos input"
MARKER = "service-policy type qos output"
QUEUING = "service-policy type queuing output"
INPUT_QUEUING = "service-policy type queuing input"
NETWORK = "service-policy type network-qos"
GROUP = "set qos-group"
PRIORITY, PERCENT, REMAINING = "priority", "bandwidth percent", "bandwidth remaining percent"
WRED = "random-detect"
PAUSE = "pause"
DLB, DLB_PORTS, DLB_MODE, DLB_AGING = "hardware profile dlb", "dlb-interface", "mode", "flowlet-aging"
GRPC, GRPC_CERTIFICATE, GRPC_PORT, GRPC_VRF = "feature grpc", "grpc certificate", "grpc port", "grpc use-vrf"

INHERIT, ENABLED = "inherit port-profile", "state enabled"

DEFAULT_CLASS = "class-default"
# A port-channel gives these to its members, which print them as their own.
COPIED = (MTU, PFC_MODE, RECEIVE, SEND)
KINDS = {CLASSIFIER: "qos", MARKER: "qos", QUEUING: "queuing", INPUT_QUEUING: "queuing", NETWORK: "network-qos"}

Field = Literal["dscp", "cos"]
Name = tuple[str, str]  # a policy's type, or class-map, and its name
Body = Mapping[str, str]  # values by slot


class Line(NamedTuple):
    value: str  # what follows the slot
    origin: Origin | None = None


@dataclass(slots=True)
class Block:
    origin: Origin | None = None
    lines: dict[str, Line] = field(default_factory=dict)
    classes: dict[str, "Block"] = field(default_factory=dict)  # a policy's, in order
    strays: tuple[Line, ...] = ()  # whole lines about QoS that we do not understand
    configured: bool = False  # it holds a line of any kind

    @classmethod
    def of(cls, body: Body) -> Self:
        return cls(lines={slot: Line(value) for slot, value in body.items()})

    def value(self, slot: str, default: str = "") -> str:
        return self.lines[slot].value if slot in self.lines else default

    def word(self, slot: str) -> str:
        return self.value(slot).partition(" ")[0]

    def where(self, slot: str) -> Origin | None:
        return self.lines[slot].origin if slot in self.lines else self.origin

    def body(self) -> dict[str, str]:
        return {slot: line.value for slot, line in self.lines.items()}

    def bodies(self) -> dict[str, dict[str, str]]:
        return {name: each.body() for name, each in self.classes.items()}

    def all_strays(self) -> list[Line]:
        return [*self.strays, *(stray for each in self.classes.values() for stray in each.strays)]

    def put(self, slot: str, value: str | None) -> None:
        if value is None:
            self.lines.pop(slot, None)
        elif slot not in self.lines or value != self.value(slot):
            self.lines[slot] = Line(value)

    def copy(self) -> Self:
        return replace(self, lines=dict(self.lines))


@dataclass(slots=True)
class Config:
    origin: Origin
    digest: str = ""
    scope: str = ""  # the part that the switch was asked to print; empty for everything
    printed: bool = False
    switch: Block = field(default_factory=Block)
    system: Block = field(default_factory=Block)  # `system qos`
    vlans: Block = field(default_factory=Block)  # every `vlan configuration`, as one
    objects: dict[Name, Block] = field(default_factory=dict)
    interfaces: dict[str, Block] = field(default_factory=dict)
    profiles: dict[str, Block] = field(default_factory=dict)
    dlb: Block = field(default_factory=Block)
    dlb_waits: bool = False  # its list of ports has changed since the last reload
    grpc: Block = field(default_factory=Block)
    trustpoints: set[str] = field(default_factory=set)

    def copy(self) -> Self:
        """Objects are shared, so they are replaced and never edited."""
        interfaces = {name: each.copy() for name, each in self.interfaces.items()}
        switch, system, dlb = self.switch.copy(), self.system.copy(), self.dlb.copy()
        return replace(self, switch=switch, system=system, dlb=dlb, objects=dict(self.objects), interfaces=interfaces)

    @property
    def jumbo(self) -> int:
        return int(self.switch.value(JUMBO) or MAX_MTU)

    def holder(self, name: str) -> str:
        """Where a port is configured: on its port-channel, if it has one."""
        bundle = PORT_CHANNEL + self.interfaces[name].word("channel-group")
        return bundle if bundle in self.interfaces else name

    def members(self, bundle: str) -> list[str]:
        return [name for name in self.interfaces if name != bundle and self.holder(name) == bundle]

    def port(self, name: str) -> Block:
        """The lines in force on an interface: its port-channel's over its own, and its own over its profile's."""
        merged, own = Block(self.interfaces[name].origin), self.interfaces[name]
        for each in dict.fromkeys((name, self.holder(name))):
            interface = self.interfaces[each]
            profile = self.profiles.get(interface.value(INHERIT), Block())
            for layer in (profile, interface) if ENABLED in profile.lines else (interface,):
                merged.lines |= layer.lines
                merged.strays += layer.strays
        merged.lines |= {slot: own.lines[slot] for slot in (PFC_MODE, RECEIVE, SEND) if slot in own.lines}
        if self.lost_pfc_mode(name):
            del merged.lines[PFC_MODE]
        return merged

    def lost_pfc_mode(self, name: str) -> bool:
        """Whether a member lacks its port-channel's PFC mode, on a switch that prints it on other members."""
        if not self.printed or PFC_MODE in self.interfaces[name].lines:
            return False
        members = (each for each in self.interfaces.values() if "channel-group" in each.lines)
        return PFC_MODE in self.interfaces[self.holder(name)].lines and any(PFC_MODE in each.lines for each in members)

    def attachment(self, port: Block, slot: str) -> Line | None:
        return port.lines.get(slot) or self.system.lines.get(slot)

    def policy(self, port: Block, slot: str) -> Block | None:
        line = self.attachment(port, slot)
        return self.objects.get((KINDS[slot], line.value.split()[0])) if line else None

    def users(self, name: Name) -> list[Block]:
        """The blocks that name a policy or a class-map."""
        if name[0] == "class-map":
            return [each for (kind, _), each in self.objects.items() if kind == "qos" and name[1] in each.classes]
        holders = (self.system, self.vlans, *self.interfaces.values(), *self.profiles.values())
        slots = [slot for slot, kind in KINDS.items() if kind == name[0]]
        return [each for each in holders if any(each.word(slot) == name[1] for slot in slots)]

    def data_ports(self) -> Iterator[str]:
        return (name for name in self.interfaces if name.startswith((ETHERNET, PORT_CHANNEL)) and "." not in name)

    def in_use(self, name: str) -> bool:
        port = self.interfaces[name]
        return name.startswith(ETHERNET) and port.configured and "shutdown" not in port.lines


def group_of(class_name: str) -> int:
    """The qos-group that a built-in class stands for."""
    return int(class_name[-1]) if class_name[-1].isdigit() else 0


def class_of(kind: str, group: int) -> str:
    return f"{'c-out-8q-q' if kind == 'queuing' else 'c-8q-nq'}{group or '-default'}"


def by_group(policy: Block | None) -> dict[int, Block]:
    return {group_of(name): each for name, each in policy.classes.items()} if policy else {}
