"""A switch system, put together from the modules of its folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, Generic

from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Chip, Device, Hardware
from dlnet_cfg.platforms import hints
from dlnet_cfg.platforms.base import (
    Cages,
    Capture,
    Change,
    Conflict,
    Fit,
    Outline,
    Platform,
    PortFault,
    Reading,
    Starter,
    Tree,
)

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect


@dataclass(frozen=True, slots=True)
class Parts(Generic[Tree]):
    """Each does what `Platform` says of its namesake. Those that look in the model table take a model's name."""

    models: Callable[[], Iterable[str]]
    chip: Callable[[str | None], Chip]
    port_name: Callable[[str | None, str], str]
    cages: Callable[[str | None, int], Cages]
    port_faults: Callable[[str | None, Mapping[str, int | None]], Iterable[PortFault]]
    starter: Starter
    fit: Callable[[Hardware, Settings], Fit]
    conflicts: Callable[[Device, Ports], Iterable[Conflict]]
    render: Callable[[Device, Ports], dict[str, str]]
    recognises: Callable[[str], bool]
    parse: Callable[[Capture, Device | None], Reading[Tree]]
    outline: Callable[[Reading[Tree], Capture], Outline]
    change: Callable[[Reading[Tree], Device, Ports, Ports], Change[Tree]]


class Switch(Platform[Tree]):
    """Its folder also has `counters.health` and `driver.CONNECT`, which are imported only when they are needed."""

    is_nic = False
    wording: ClassVar[hints.Wording]

    def __init__(self, parts: Parts[Tree]) -> None:
        self._parts = parts

    def models(self) -> Sequence[str]:
        return tuple(self._parts.models())

    def chip(self, model: str | None) -> Chip:
        return self._parts.chip(model)

    def port_name(self, hardware: Hardware, name: str) -> str:
        return self._parts.port_name(hardware.model, name)

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        return self._parts.cages(hardware.model, speed)

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        return list(self._parts.port_faults(hardware.model, speeds))

    def starter(self) -> Starter:
        return self._parts.starter

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return self._parts.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Ports) -> Sequence[Conflict]:
        return list(self._parts.conflicts(device, settings))

    def render(self, device: Device, settings: Ports) -> dict[str, str]:
        return self._parts.render(device, settings)

    def recognises(self, text: str) -> bool:
        return self._parts.recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Tree]:
        return self._parts.parse(capture, device)

    def outline(self, reading: Reading[Tree], capture: Capture) -> Outline:
        return self._parts.outline(reading, capture)

    def hinted(self, reading: Reading[Tree], capture: Capture) -> Reading[Tree]:
        return hints.added(reading, "\n".join(capture.values()), self.wording)

    def change(self, reading: Reading[Tree], device: Device, settings: Ports, *, intended: Ports) -> Change[Tree]:
        return self._parts.change(reading, device, settings, intended)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        found: Mapping[str, Counters] = import_module(f"{self.__module__}.counters").health(capture)
        return found

    def driver(self) -> "Connect":
        connect: Connect = import_module(f"{self.__module__}.driver").CONNECT
        return connect
