"""What every platform provides. Nothing above this package names a vendor."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.topology import Chip, Device, Hardware

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect
    from dlnet_cfg.platforms.inventory import Inventory

Tree = TypeVar("Tree")

# What a device printed, by the file or command that it came from: one config for a switch, several outputs for a host.
Capture = Mapping[str, str]

# A switch's cages in front-panel order, each with the names of the ports that it splits into at one speed.
Cages = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class PortFault:
    """A port that the model cannot give at its speed, or beside `other`."""

    port: str
    cause: str
    fix: str
    other: str | None = None


@dataclass(frozen=True, slots=True)
class Published:
    """Values for one mapping of a policy, spelt as in an intent, and where they were seen."""

    values: Mapping[str, str]
    source: str


@dataclass(frozen=True, slots=True)
class Starter:
    """What a first intent takes from a platform."""

    published: Mapping[str, Published]  # by `rdma`, `cnp`, `ecn`, `watchdog` or `dcqcn`; only what a source confirms
    models: Sequence[str] = ()  # a switch system's, smallest first
    speeds: Mapping[str, int] = field(default_factory=dict)  # a NIC family's, by NIC, in bits a second


@dataclass(frozen=True, slots=True)
class Limitation:
    """A setting that the platform cannot do, or can only come near. The message gives both values."""

    rule: Literal["unsupported-setting", "setting-approximated"]
    key: Key[Any]  # its origin is where the finding points
    message: str
    fix: str


@dataclass(frozen=True, slots=True)
class Fit:
    """Desired settings as the platform will hold them, and as `parse` will read them back."""

    settings: Settings
    limitations: tuple[Limitation, ...] = ()


@dataclass(frozen=True, slots=True)
class Conflict:
    """Ports of one device that ask for different values of something that the device has only once."""

    ports: tuple[str, ...]
    limitation: Limitation


@dataclass(frozen=True, slots=True)
class Reading(Generic[Tree]):
    """A device's state, in neutral terms and in its own."""

    platform: str
    hostname: str | None
    settings: Mapping[str, Settings]  # by port
    origins: Mapping[str, Origins]
    tree: Tree  # the device's own names and units, from which a change and its inverse are derived
    digest: str  # of the whole running configuration, timestamps and counters aside: equal while nothing has moved


@dataclass(frozen=True, slots=True)
class Outline:
    """What a device shows of its own entry in an intent. Names are full ones, and what it does not show is left out."""

    model: str | None = None
    release: str | None = None
    vtep: str | None = None
    bundles: Mapping[str, str] = field(default_factory=dict)  # by member
    logical: frozenset[str] = frozenset()  # the interfaces of a reading that take no cable
    unused: frozenset[str] = frozenset()  # ports that forward nothing as they are configured
    vlans: Mapping[str, int] = field(default_factory=dict)  # a host's, by port
    speeds: Mapping[str, int] = field(default_factory=dict)  # bits a second, by port
    aliases: Mapping[str, str] = field(default_factory=dict)  # ports, by the other names that LLDP gives them


class Disruption(StrEnum):
    """In rising order."""

    HITLESS = "hitless"
    BRIEF_LOSS = "brief-loss"
    LINK_FLAP = "link-flap"


@dataclass(frozen=True, slots=True)
class Disturbances:
    """What a new value for a setting does to a port that is up, told from the setting alone."""

    sure: Mapping[Key[Any], Disruption] = field(default_factory=dict)
    possible: frozenset[Key[Any]] = frozenset()  # it depends on the values, or on what else the device holds


@dataclass(frozen=True, slots=True)
class Change(Generic[Tree]):
    """Native commands that take a device from one reading to another. They hold no secret and no one else's text."""

    after: Reading[Tree]  # as predicted, and fit to plan a further change from; its digest is not to be relied on
    commands: tuple[str, ...] = ()
    inverse: tuple[str, ...] = ()  # safe to run after any part of `commands`, or none
    save: tuple[str, ...] = ()  # makes the result survive a reboot; there may be something to save and no commands
    unsave: tuple[str, ...] = ()  # after `inverse`, does the same for the old state
    disruption: Disruption = Disruption.HITLESS
    disrupted: tuple[str, ...] = ()  # the ports that drop or bounce
    reaches: tuple[str, ...] = ()  # other configured ports whose behaviour changes
    after_reboot: Mapping[Key[Any], str] = field(default_factory=dict)  # left out, with what a person must do


class Boot(StrEnum):
    """The state of what gives a host its settings when it starts."""

    READY = "ready"
    MISSING = "missing"
    DISABLED = "disabled"
    STALE = "stale"
    UNKNOWN = "unknown"  # the outputs do not tell


class CannotChangeError(Exception):
    """No commands within our ownership give the device these settings; the message says what stands in the way."""


class Platform(ABC, Generic[Tree]):
    """A switch system or a NIC family. Its methods are pure, but for `driver`."""

    name: ClassVar[str]
    is_nic: ClassVar[bool]
    options: ClassVar[Mapping[str, Sequence[str]]] = {}  # what a device entry may correct, with the allowed values
    pci_ids: ClassVar[Mapping[str, str]] = {}  # a family's NICs, by PCI vendor and device: 0x1234:0x5678
    has_timer: ClassVar[bool] = True  # an unconfirmed change reverts by itself
    timer_step: ClassVar[int] = 1  # seconds; the driver rounds a timer up to a multiple
    sizes_headroom: ClassVar[bool] = False  # from each cable, so `fit` is told its speed and length
    mark_counting: ClassVar[str] = ""  # what a person must do before the device counts its ECN marks
    saves_on_apply: ClassVar[bool] = False  # a change is persistent before we save
    disturbances: ClassVar[Disturbances] = Disturbances()  # of a NIC family, whose bundle cannot be planned from

    @abstractmethod
    def models(self) -> Sequence[str]:
        """The models, or the NIC names, that the model table knows."""

    @abstractmethod
    def chip(self, model: str | None) -> Chip:
        """The model's figures; for an unknown model, only what holds for the whole platform."""

    @abstractmethod
    def port_name(self, hardware: Hardware, name: str) -> str:
        """A port's or bundle's full name. Raises ValueError, with the cause, if there can be no such port."""

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        """What a topology is laid out on, so an answer may never change. None at all where the table cannot say.

        Every speed that a model has lists the same cages; one that cannot run at this speed is empty.
        """
        return ()

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        """What the model surely cannot do with all of these ports, by full name, at these speeds."""
        return ()

    @abstractmethod
    def starter(self) -> Starter:
        """The models and the published values that `init` writes."""

    @abstractmethod
    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        """Rounds desired settings, and names what cannot be had. Nonsense is left as it is, for the linter."""

    @abstractmethod
    def conflicts(self, device: Device, settings: Mapping[str, Settings]) -> Sequence[Conflict]:
        """What the device cannot give to all of these ports at once."""

    @abstractmethod
    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        """Fitted settings as files: a switch's one, named for it, or a host's bundle, which never names the host."""

    @abstractmethod
    def recognises(self, text: str) -> bool:
        """Whether this is one of the platform's configs or command outputs."""

    @abstractmethod
    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Tree]:
        """Reads every port. Raises InputError (`invalid-config`) on what is cut short, or no config at all."""

    def holding(self, device: Device, settings: Mapping[str, Settings]) -> Reading[Tree]:
        """A switch that is in service, with these settings and no others."""
        return self.parse(self.render(device, settings), device)

    def outline(self, reading: Reading[Tree], capture: Capture) -> Outline:
        """What `import` declares of the device that this capture and its reading came from."""
        return Outline()

    def hinted(self, reading: Reading[Tree], capture: Capture) -> Reading[Tree]:
        """With what the capture's words show of each port's purpose, for where no intent says. See `hints`."""
        return reading

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        """Every port that these outputs show, by full name. They are told by their shape, and others are skipped."""
        return {}

    def health_of(self, capture: Capture, device: Device) -> Mapping[str, "Counters"]:
        """`health`, where the device's ports may place an output that does not name its own."""
        return self.health(capture)

    def boot(self, reading: Reading[Tree], device: Device, intended: Mapping[str, Settings]) -> Boot | None:
        """None on a platform that starts from a saved configuration."""
        return None

    def inventory(self, capture: Capture, device: Device) -> "Inventory | None":
        """What these outputs show of a host's make-up and tuning; None if nothing."""
        return None

    @abstractmethod
    def change(
        self,
        reading: Reading[Tree],
        device: Device,
        settings: Mapping[str, Settings],
        *,
        intended: Mapping[str, Settings],
    ) -> Change[Tree]:
        """The least that gives these ports these settings, which have been through `meaning.settle`.

        Whatever is absent from them stays as the device has it. They may be one step on the way to `intended`, which
        is what `render` takes, and what a platform that saves by installing files saves. Raises CannotChangeError.
        """

    @abstractmethod
    def driver(self) -> "Connect":
        """Imports the device libraries, which offline commands never do, and returns what opens a connection."""
