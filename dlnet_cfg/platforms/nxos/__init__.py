"""Cisco NX-OS."""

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
from dlnet_cfg.platforms.nxos import capture, change, effective, fit, models, parser, render
from dlnet_cfg.platforms.nxos.outline import outline
from dlnet_cfg.platforms.nxos.tree import Config

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect

_DESIGN = "Cisco's AI POD design (ucs-compute-solutions/Cisco-AI-POD), for its 400G back end"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _DESIGN),
        "cnp": Published({"dscp": "48", "priority": "7"}, _DESIGN),
        "ecn": Published({"min": "950KiB", "max": "3000KiB", "probability": "7%"}, _DESIGN),
    },
    models=("9364C-GX", "9332D-GX2B", "9364D-GX2A", "9364E-SG2"),
)


class Nxos(Platform[Config]):
    name = "nxos"
    is_nic = False
    has_timer = False

    def models(self) -> Sequence[str]:
        return tuple(models.TABLE)

    def chip(self, model: str | None) -> Chip:
        return models.chip(model)

    def port_name(self, hardware: Hardware, name: str) -> str:
        return models.port_name(hardware.model, name)

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        return models.cages(hardware.model, speed)

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        return list(models.faults(hardware.model, speeds))

    def starter(self) -> Starter:
        return _STARTER

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return fit.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Mapping[str, Settings]) -> Sequence[Conflict]:
        return fit.conflicts(device, settings)

    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        return render.render(device, settings)

    def recognises(self, text: str) -> bool:
        return capture.recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Config]:
        return effective.read(parser.parse(capture, device), device)

    def outline(self, reading: Reading[Config], capture: Capture) -> Outline:
        return outline(reading.tree, capture)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        from dlnet_cfg.platforms.nxos.counters import health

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
        from dlnet_cfg.platforms.nxos.driver import NxosDriver

        return NxosDriver


PLATFORM = Nxos()
