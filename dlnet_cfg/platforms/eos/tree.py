"""What we keep of a configuration: the lines behind its settings, and its ports' use. Never an address or a secret."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.eos.grammar import Block, Line, in_force
from dlnet_cfg.platforms.keysets import Keys


class Value(NamedTuple):
    """A setting, and the line that gives it."""

    key: Key[Any]
    value: Any
    line: Line | None = None
    assumed: bool = False


class Doubt(NamedTuple):
    """Why some settings cannot be read."""

    keys: Keys
    reason: str
    origin: Origin


@dataclass(slots=True)
class Section:
    origin: Origin
    lines: Block = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    commented: bool = False

    def line(self, slot: str) -> Line | None:
        """The line in that slot, unless it only restates the default."""
        line = self.lines.get(slot)
        return line if line and line.value is not None else None


@dataclass(slots=True)
class Interface(Section):
    configured: bool = False
    shutdown: bool = False
    routed: bool | None = None  # None where it does not say
    addressed: bool = False
    bundle: str | None = None
    trunk: bool = False
    access_vlan: int | None = None
    native_vlan: int = 1
    allowed_vlans: frozenset[int] | None = None  # None for all
    tag: int | None = None  # a subinterface's VLAN

    @property
    def profile(self) -> str | None:
        return self.lines["profile"].value if "profile" in self.lines else None

    @property
    def in_use(self) -> bool:
        return self.configured and not self.shutdown


@dataclass(slots=True)
class Policy:
    reclassifies: bool = False
    does_more: bool = False  # polices, for example
    # In order, each class's name and whether it polices. A traffic policy's rules are one class with no name.
    classes: tuple[tuple[str | None, bool], ...] = ()


@dataclass(slots=True)
class Config:
    """The parser fills it. After that it is only copied, with `dataclasses.replace`."""

    switch: Section
    defaults: Section
    digest: str
    model: str | None
    hostname: str | None = None
    fragment: bool = False  # it may lean on configuration that it does not show
    routed_by_default: bool = False
    profiles: dict[str, Section] = field(default_factory=dict)
    interfaces: dict[str, Interface] = field(default_factory=dict)
    policies: dict[tuple[str, str], Policy] = field(default_factory=dict)  # by the slot that attaches it, and name
    class_dscps: dict[str, frozenset[int]] = field(default_factory=dict)  # the class maps that match by DSCP alone
    mmu_profiles: dict[str, Section] = field(default_factory=dict)
    transports: dict[str, Section] = field(default_factory=dict)  # gNMI's
    ssl_profiles: set[str] = field(default_factory=set)
    release: str | None = None

    def applied_mmu_profile(self) -> Section:
        """An empty one where none is applied."""
        applied = self.switch.line("mmu profile")
        return self.mmu_profiles.get(applied.value if applied else "") or Section(self.switch.origin)

    def holders(self, name: str) -> list[str]:
        """A port, then the port-channel that it is a member of."""
        bundle = self.interfaces[name].bundle
        return [name, bundle] if bundle and bundle in self.interfaces else [name]

    def layers(self, name: str) -> list[Section]:
        """Where a port's lines come from; a later layer wins."""
        found: list[Section] = []
        for interface in (self.interfaces[holder] for holder in self.holders(name)):
            found += (
                [self.profiles[interface.profile], interface] if interface.profile in self.profiles else [interface]
            )
        return found

    def merged(self, name: str) -> Block:
        return {slot: line for layer in self.layers(name) for slot, line in in_force(layer.lines).items()}

    def queue_keyword(self) -> str | None:
        sections = (self.switch, *self.profiles.values(), *self.interfaces.values())
        used = {
            word
            for section in sections
            for line in section.lines.values()
            for word in f"{line.mode} {line.text}".split()
        }
        if used & {"uc-tx-queue", "mc-tx-queue"}:
            return "uc-tx-queue"
        return "tx-queue" if "tx-queue" in used else None
