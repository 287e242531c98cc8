"""Arista EOS."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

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
from dlnet_cfg.platforms.eos import change, effective, fit, lanes, models, parser, render
from dlnet_cfg.platforms.eos.capture import recognises
from dlnet_cfg.platforms.eos.outline import outline
from dlnet_cfg.platforms.eos.tree import Config

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect

_GUIDE = "AMD's RoCE guide (ROCm/gpu-cluster-networking), for an Arista 7388"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _GUIDE),
        "ecn": Published({"min": "2000 cells", "max": "10000 cells", "probability": "20%"}, _GUIDE),
    },
    models=("7260CX3-64", "7060DX5-64S", "7060X6-64PE"),
)


class Eos(Platform[Config]):
    name = "eos"
    is_nic = False
    options: ClassVar[Mapping[str, Sequence[str]]] = {"queue_keyword": models.QUEUE_KEYWORDS}

    def models(self) -> Sequence[str]:
        return tuple(models.table())

    def chip(self, model: str | None) -> Chip:
        return models.chip(model)

    def port_name(self, hardware: Hardware, name: str) -> str:
        return models.port_name(hardware.model, name)

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        return lanes.cages(hardware.model, speed)

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        return lanes.faults(hardware.model, speeds)

    def starter(self) -> Starter:
        return _STARTER

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return fit.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Mapping[str, Settings]) -> Sequence[Conflict]:
        return fit.conflicts(settings)

    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        return render.render(device, settings)

    def recognises(self, text: str) -> bool:
        return recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Config]:
        return effective.read(parser.parse(capture), device)

    def outline(self, reading: Reading[Config], capture: Capture) -> Outline:
        return outline(reading, capture)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        from dlnet_cfg.platforms.eos.counters import health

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
        from dlnet_cfg.platforms.eos.driver import EosDriver

        return EosDriver


PLATFORM = Eos()
