"""What the switches that hold their configuration in memory have in common."""

from __future__ import annotations

import asyncio
import time
import zlib
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.device import Device, Site


@dataclass(frozen=True)
class Cable:
    """What a port is plugged into."""

    device: str
    port: str
    number: int  # of the link; it picks the /31
    side: int  # 0 or 1, the other at the far end


def cables(spec: DeviceSpec, site: Site) -> dict[str, Cable]:
    found = {}
    for port in spec.ports:
        end = (spec.name, port.name)
        peer, number = site.network.peer(end), site.network.link_number(end)
        if peer and number is not None:
            found[port.name] = Cable(*peer, number, side=int(end > peer))
    return found


def as_number(name: str) -> int:
    return 4_200_000_000 + zlib.crc32(name.encode()) % 90_000_000


class Configured(Protocol):
    def running_config(self) -> str: ...

    def startup_config(self) -> str: ...


class Timer(Protocol):
    @property
    def deadline(self) -> float: ...


class SwitchDevice(Device):
    """A subclass calls `__init__` once `_link_settings` can answer, and `_follow_config` after every change."""

    def __init__(self, spec: DeviceSpec, site: Site, switch: Configured) -> None:
        super().__init__(spec, site)
        self._configured = switch
        self._trained = self._link_settings()

    def running_config(self) -> str:
        return self._configured.running_config()

    def startup_config(self) -> str:
        return self._configured.startup_config()

    @abstractmethod
    def _link_settings(self) -> Mapping[str, object]:
        """By port, the settings whose change takes its link down for a moment."""

    def _follow_config(self) -> None:
        """Bring the traffic and the links in line with the configuration."""
        self.changed()
        before, self._trained = self._trained, self._link_settings()
        for port, settings in self._trained.items():
            if settings != before[port]:
                self.bounce(port)


class TimedSwitchDevice(SwitchDevice):
    """One that takes an unconfirmed change back by itself."""

    _alarm: asyncio.TimerHandle | None = None

    @abstractmethod
    def _timer(self) -> Timer | None: ...

    @abstractmethod
    def _end_timer(self, *, revert: bool) -> None: ...

    def _follow_config(self) -> None:
        super()._follow_config()
        self._stop_alarm()
        if timer := self._timer():
            self._alarm = asyncio.get_running_loop().call_later(timer.deadline - time.monotonic(), self._expire)

    def _stop_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _expire(self) -> None:
        self._end_timer(revert=self.can_undo)
        self._follow_config()
