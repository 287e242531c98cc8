"""What every emulated device has in common: its place in the lab, its faults and its tie to the traffic model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.credentials import Credentials
from dlnet_cfg.lab.faults import Fault, Verdict
from dlnet_cfg.lab.forwarding import Counters, Forwarding, Job, Optic
from dlnet_cfg.lab.network import Network

__all__ = ["LOOPBACK", "Device", "Site", "Verdict"]

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Site:
    """What the lab gives a device."""

    folder: Path  # the device's own: absolute, empty at first and private
    index: int  # its position among the devices of its platform, from 0
    credentials: Credentials
    network: Network


class Device(ABC):
    """An emulated device. All of a lab's devices share one event loop, so none may block it.

    A subclass keeps these rules, and the faults then mean the same on every platform:

    - Call `changed` straight after anything that may have changed the running configuration, whoever caused it.
    - Serve no connection and no request unless `reachable`: close it at once.
    - Add one to `writes` for each request that would change running or saved configuration, and follow `verdict`.
    - If a request changed the running configuration and `withholds_reply` then holds, never answer it.
    - Let the device's own ways back (abort, timer, checkpoint) work only while `can_undo`.

    `execute`, `reboot` and the `*_config` methods are the console: they work whatever the faults, and are no `writes`.
    """

    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        """Raise LabError for a spec that the platform cannot emulate."""
        self.spec = spec
        self.site = site
        self.writes = 0
        self._faults: dict[Fault, str] = {}  # each with the running configuration at the time it was set
        self._active: frozenset[Fault] = frozenset()

    @abstractmethod
    async def listen(self) -> int:
        """Start serving on LOOPBACK, and return the port. The lab then calls `changed` and `restart_jobs`."""

    @abstractmethod
    async def close(self) -> None:
        """Stop serving, and end every timer and child process. Safe before `listen`, too."""

    @abstractmethod
    def running_config(self) -> str:
        """The same text for the same configuration: no timestamps and no counters."""

    @abstractmethod
    def startup_config(self) -> str:
        """What a reboot would come back with."""

    @abstractmethod
    async def execute(self, text: str) -> str:
        """Apply native commands and save, as an operator would. Return their output; raise LabError if one fails."""

    @abstractmethod
    async def reboot(self) -> None:
        """Lose all that was not saved, timers included. The lab then bounces the links and clears the counters."""

    @abstractmethod
    def forwarding(self) -> Mapping[str, Forwarding]:
        """The present state of each port in `spec.ports`."""

    def new_jobs(self) -> Mapping[str, Job]:
        """What a job started now would send on each port. Only hosts run any."""
        return {}

    def restart_jobs(self) -> None:
        self.site.network.set_jobs(self.spec.name, self.new_jobs())

    def changed(self) -> None:
        """Traffic has run under the old state until this moment, and runs under the new one from now."""
        running = self.running_config() if self._faults else ""
        self._active = frozenset(
            fault for fault, before in self._faults.items() if not fault.waits_for_change or running != before
        )
        self.site.network.update(
            self.spec.name,
            self.forwarding(),
            dropping=self.suffers(Fault.DROPS_AFTER_CHANGE),
            storming=self.suffers(Fault.STORM_AFTER_CHANGE),
        )

    def counters(self, port: str) -> Counters:
        return self.site.network.counters((self.spec.name, port))

    def link_up(self, port: str) -> bool:
        return self.site.network.is_up((self.spec.name, port))

    def link_speed(self, port: str) -> int | None:
        """Bits a second, as the link runs; None where the blueprint gives no speed."""
        return self.site.network.speed((self.spec.name, port))

    def optic(self, port: str) -> Optic:
        return self.site.network.optic((self.spec.name, port))

    def bounce(self, port: str) -> None:
        """Take the port's link down for a moment, at both ends."""
        self.site.network.bounce((self.spec.name, port))

    def add_fault(self, fault: Fault) -> None:
        self._faults.setdefault(fault, self.running_config())
        self.changed()

    def clear_faults(self) -> None:
        self._faults.clear()
        for port in self.spec.ports:
            self.site.network.clear_faults((self.spec.name, port.name))
        self.changed()

    def suffers(self, fault: Fault) -> bool:
        """Whether the fault is set and acts now."""
        return fault in self._active

    @property
    def reachable(self) -> bool:
        return not (self.suffers(Fault.UNREACHABLE) or self.suffers(Fault.LOCKOUT_AFTER_CHANGE))

    @property
    def withholds_reply(self) -> bool:
        return self.suffers(Fault.TIMEOUT_AFTER_CHANGE)

    @property
    def can_undo(self) -> bool:
        return not self.suffers(Fault.FAIL_UNDO)

    def verdict(self) -> Verdict:
        """Ask once, as a request starts: under fail-undo the first change goes through whole, and no later one."""
        if self.suffers(Fault.REJECT_CHANGE) or not self.can_undo:
            return Verdict.REJECT
        return Verdict.IGNORE if self.suffers(Fault.IGNORE_CHANGE) else Verdict.APPLY
