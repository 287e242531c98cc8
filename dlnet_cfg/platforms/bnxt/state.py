"""A host with Thor2 NICs, in its own terms."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.platforms.bnxt.congestion import Folder
from dlnet_cfg.platforms.bnxt.udev import Rule
from dlnet_cfg.platforms.linux.state import LinuxHost, LinuxNic

OTHER_TC, ROCE_TC, CNP_TC = CLASSES = range(3)
ROCE_PORT = 4791
# A priority that has no business there is in the class.
STRAY = {ROCE_TC: Key[bool]("stray_priority.roce"), CNP_TC: Key[bool]("stray_priority.cnp")}


class Entry(NamedTuple):
    dscp: int
    priority: int


class Apps(NamedTuple):
    """Our part of the application table. It is sorted, as no tool is known to show the order that was written."""

    dscp: tuple[Entry, ...] = ()  # a DSCP can have several
    udp: tuple[int, ...] = ()  # the priorities of RoCE's UDP port

    @classmethod
    def of(cls, dscp: Iterable[tuple[int, int]], udp: Iterable[int]) -> "Apps":
        return cls(tuple(sorted({Entry(*pair) for pair in dscp})), tuple(sorted(set(udp))))


@dataclass(frozen=True, slots=True, kw_only=True)
class Nic(LinuxNic):
    """None was not read. Its `qos` has ETS, PFC and the owner of DCBX."""

    apps: Apps | None
    congestion: Folder | None
    has_cnp_class: bool  # the firmware gives CNPs to TC2
    # The firmware's choice among the entries that lead to each class; None also where there is no entry.
    roce_dscp: int | None = None
    cnp_dscp: int | None = None
    shaped: frozenset[int] | None = None

    def dscps(self, tc: int) -> list[int]:
        if self.apps is None or self.qos.prio_tc is None:
            return []
        return [dscp for dscp, priority in self.apps.dscp if self.qos.prio_tc[priority] == tc]

    def has_stray(self, tc: int) -> bool:
        """While RoCE moves, its class holds two priorities: one has PFC, and the other has PFC or a DSCP."""
        members = [priority for priority, each in enumerate(self.qos.prio_tc or ()) if each == tc]
        lossy = [priority for priority in members if not (self.qos.pfc and self.qos.pfc[priority])]
        mapped = {entry.priority for entry in self.apps.dscp} if self.apps else set()
        return len(lossy) > 1 or (len(members) > 1 and not mapped.issuperset(lossy))


@dataclass(frozen=True, slots=True, kw_only=True)
class Host(LinuxHost[Nic]):
    udev_rule: Rule | None
    other_ports: tuple[str, ...] = field(repr=False)  # Broadcom RoCE ports that are not ours

    @property
    def is_overwritten(self) -> bool:
        """Until we are installed, the rule is the host's own way to its settings."""
        return bool(self.udev_rule and self.udev_rule.is_on and self.installed and self.installed.script)
