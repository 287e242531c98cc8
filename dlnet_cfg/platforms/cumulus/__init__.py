"""NVIDIA Cumulus Linux 5, through NVUE."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Chip, Device, Hardware
from dlnet_cfg.platforms.base import (
    Cages,
    Capture,
    Change,
    Conflict,
    Fit,
    Outline,
    Platform,
    PortFault,
    Published,
    Reading,
    Starter,
)
from dlnet_cfg.platforms.cumulus import capture, change, conflicts, effective, fit, models, outline, parser, render
from dlnet_cfg.platforms.cumulus.tree import Config

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect

_PRESET = "NVIDIA's Cumulus Linux user guide, the defaults of `qos roce`"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _PRESET),
        "cnp": Published({"dscp": "48", "priority": "6"}, _PRESET),
        "ecn": Published({"min": "150KB", "max": "1500KB", "probability": "100%"}, _PRESET),
        "watchdog": Published({"detect": "300ms", "action": "drop"}, "NVIDIA's Cumulus Linux user guide"),
    },
    models=("SN4700", "SN5400", "SN5600"),
)


class Cumulus(Platform[Config]):
    name = "cumulus"
    is_nic = False
    saves_on_apply = True  # automatic saving is on by default from 5.9

    def models(self) -> Sequence[str]:
        return tuple(models.TABLE)

    def chip(self, model: str | None) -> Chip:
        return models.chip(model)

    def port_name(self, hardware: Hardware, name: str) -> str:
        return models.port_name(hardware.model, name)

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        return models.cages(hardware.model, speed)

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        return models.faults(hardware.model, speeds)

    def starter(self) -> Starter:
        return _STARTER

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return fit.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Mapping[str, Settings]) -> Sequence[Conflict]:
        return list(conflicts.conflicts(device, settings))

    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        return render.render(device, settings)

    def recognises(self, text: str) -> bool:
        return capture.recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Config]:
        return effective.read(parser.parse(capture), device)

    def outline(self, reading: Reading[Config], capture: Capture) -> Outline:
        return outline.outline(reading, capture)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        from dlnet_cfg.platforms.cumulus.counters import health

        return health(capture)

    def change(
        self,
        reading: Reading[Config],
        device: Device,
        settings: Mapping[str, Settings],
        *,
        intended: Mapping[str, Settings],
    ) -> Change[Config]:
        return change.change(reading, device, settings, intended)

    def driver(self) -> "Connect":
        from dlnet_cfg.platforms.cumulus.driver import CumulusDriver

        return CumulusDriver


PLATFORM = Cumulus()
