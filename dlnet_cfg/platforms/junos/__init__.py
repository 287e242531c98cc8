"""Juniper Junos and Junos Evolved, on QFX switches."""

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
from dlnet_cfg.platforms.junos import change, effective, fit, models, render, tree
from dlnet_cfg.platforms.junos.capture import recognises
from dlnet_cfg.platforms.junos.outline import outline
from dlnet_cfg.platforms.junos.tree import Config

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect

_DESIGN = "Juniper's validated design for AI back ends (Juniper/jvd), on a QFX5240"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _DESIGN),
        "ecn": Published({"min": "55%", "max": "90%", "probability": "100%"}, _DESIGN),
    },
    models=("QFX5220-32CD", "QFX5230-64CD", "QFX5240-64OD"),
)


class Junos(Platform[Config]):
    name = "junos"
    is_nic = False
    timer_step = 60
    saves_on_apply = True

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
        return list(fit.conflicts(settings))

    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        return render.render(device, settings)

    def recognises(self, text: str) -> bool:
        return recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Config]:
        return effective.read(tree.parse(capture), device)

    def outline(self, reading: Reading[Config], capture: Capture) -> Outline:
        return outline(reading.tree, capture)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        from dlnet_cfg.platforms.junos.counters import health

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
        from dlnet_cfg.platforms.junos.driver import JunosDriver

        return JunosDriver


PLATFORM = Junos()
