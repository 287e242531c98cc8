"""A port's place in the configuration: its bundle, its unit, and what `class-of-service` binds to it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.junos.tree import ABSENT, Config, Node

_VLAN_SPAN = re.compile(r"[0-9]{1,9}(?:-[0-9]{1,9})?")
_DATA_PORT = re.compile(r"(?:et|xe|ge)-[0-9]+/[0-9]+/[0-9]+(?::[0-9]{1,9})?|ae[0-9]+")
PAUSE_OPTIONS = ("ether-options", "gigether-options", "aggregated-ether-options")


@dataclass(frozen=True)
class Port:
    config: Config
    name: str
    vlan: int | None = None  # that the host opposite tags with

    @cached_property
    def holder(self) -> str:
        """The interface that carries the port's settings: its bundle, or itself."""
        own = self.config.root("interfaces", self.name)
        return own("ether-options", "802.3ad").value or own("gigether-options", "802.3ad").value or self.name

    @property
    def interface(self) -> Node:
        return self.config.root("interfaces", self.holder)

    @cached_property
    def unit(self) -> str:
        """The unit of the host's VLAN, or else the first that forwards."""
        units = self.interface("unit").children
        tagged = (name for name, unit in units.items() if unit("vlan-id").value == str(self.vlan))
        return next(tagged, None) or next((name for name, unit in units.items() if unit("family")), "0")

    @property
    def families(self) -> Node:
        return self.interface("unit", self.unit, "family")

    @property
    def bridged(self) -> bool:
        encapsulations = (self.interface("encapsulation"), self.interface("unit", self.unit, "encapsulation"))
        bridging = any("bridge" in word for each in encapsulations for word in each.children)
        return bridging or bool(self.families("ethernet-switching"))

    @property
    def tagged(self) -> bool:
        switching = self.families("ethernet-switching")
        trunk = "trunk" in (switching("interface-mode").value, switching("port-mode").value)
        untold = self.vlan is not None and not self.families
        return trunk or untold or bool(self.interface("vlan-tagging") or self.interface("flexible-vlan-tagging"))

    @cached_property
    def vlans(self) -> list[Node]:
        """Those that a switched port is in; only the host's, where that is known."""
        root = self.config.root
        members = self.families("ethernet-switching", "vlan", "members").values or ("default",)
        scopes = (root, *root("routing-instances").children.values()) if self.bridged else ()
        found = [
            vlan for scope in scopes for name, vlan in scope("vlans").children.items() if _is_in(members, name, vlan)
        ]
        return [vlan for vlan in found if vlan("vlan-id").whole(0) == self.vlan] or found

    @property
    def in_use(self) -> bool:
        """Whether it has an address, a VLAN or a bundle. A bare `family inet` is what the factory leaves."""
        if self.config.root("interfaces", self.name, "disable"):
            return False
        families = self.families.children.values()
        return self.holder != self.name or any(each("address") or each("vlan") or each("mtu") for each in families)

    @cached_property
    def entries(self) -> dict[str, Node]:
        """Those of `class-of-service interfaces` that cover its holder, the most specific first."""
        entries = self.config.cos("interfaces").children
        return {name: entries[name] for name in (*self._covering(self.holder), "all") if name in entries}

    @property
    def has_idle_entry(self) -> bool:
        """Whether an entry covers it only as a member, and its bundle has none."""
        return not self.entries and bool(self._covering(self.name))

    def _covering(self, port: str) -> list[str]:
        names = sorted(self.config.cos("interfaces").children, key=lambda name: ("*" in name, -len(name)))
        return [name for name in names if fnmatchcase(port, name.strip('"'))]

    @cached_property
    def places(self) -> list[Node]:
        """Where a binding may stand, the one that wins first."""
        levels = (("unit", self.unit), ("unit", "*"), ())
        return [node for entry in self.entries.values() for level in levels if (node := entry(*level))]

    def binding(self, *path: str) -> Node:
        return next((node for place in self.places if (node := place(*path)).value), ABSENT)


def _is_in(members: tuple[str, ...], name: str, vlan: Node) -> bool:
    number = vlan("vlan-id").whole(0)
    spans = (member.split("-") for member in members if _VLAN_SPAN.fullmatch(member))
    return name in members or "all" in members or any(int(span[0]) <= number <= int(span[-1]) for span in spans)


def _exists(config: Config, name: str, is_linked: bool) -> bool:
    interfaces = config.root("interfaces")
    if not _DATA_PORT.fullmatch(name) or interfaces(name, "number-of-sub-ports"):
        return False
    cage, _, channel = name.partition(":")
    if interfaces(name).children.keys() - {"disable"} or config.cos("interfaces", name):
        return True
    # Configurations disable every channel that a cage could have.
    return is_linked and (not channel or int(channel) < interfaces(cage, "number-of-sub-ports").whole(0))


def ports(config: Config, device: Device | None) -> dict[str, Port]:
    """A port needs no statement to exist, so those that the intent links are ports too."""
    linked = device.ports if device else {}
    names = dict.fromkeys((*config.root("interfaces").children, *config.cos("interfaces").children, *linked))
    vlans = {name: port.peer.attachment.vlan for name, port in linked.items() if port.peer}
    return {name: Port(config, name, vlans.get(name)) for name in names if _exists(config, name, name in linked)}
