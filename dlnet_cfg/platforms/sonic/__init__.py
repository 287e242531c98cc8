"""Community SONiC."""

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
from dlnet_cfg.platforms.sonic import capture as captures
from dlnet_cfg.platforms.sonic import change, effective, fit, models, render
from dlnet_cfg.platforms.sonic.outline import outline
from dlnet_cfg.platforms.sonic.tree import Config

if TYPE_CHECKING:
    from dlnet_cfg.fabric.counters import Counters
    from dlnet_cfg.platforms.driver import Connect

_STOCK = "SONiC's stock QoS (sonic-buildimage)"
_STARTER = Starter(
    {
        "ecn": Published({"min": "1MiB", "max": "2MiB", "probability": "5%"}, f"{_STOCK}, for a Dell Z9332f"),
        "watchdog": Published({"detect": "200ms", "restore": "200ms", "action": "drop"}, "SONiC's pfcwd, for 32 ports"),
    },
    models=("Mellanox-SN4700-O32", "ACS-SN5600"),
)


class Sonic(Platform[Config]):
    name = "sonic"
    is_nic = False
    sizes_headroom = True
    options: ClassVar[Mapping[str, Sequence[str]]] = {"buffer_model": models.BUFFER_MODELS}

    def models(self) -> Sequence[str]:
        return tuple(models.table())

    def chip(self, model: str | None) -> Chip:
        return models.chip(model)

    def port_name(self, hardware: Hardware, name: str) -> str:
        return models.port_name(hardware.model, name)

    def cages(self, hardware: Hardware, speed: int) -> Cages:
        return models.cages(hardware.model, speed)

    def port_faults(self, hardware: Hardware, speeds: Mapping[str, int | None]) -> Sequence[PortFault]:
        return models.port_faults(hardware.model, speeds)

    def starter(self) -> Starter:
        return _STARTER

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return fit.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Mapping[str, Settings]) -> Sequence[Conflict]:
        return fit.conflicts(settings)

    def render(self, device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
        return render.render(device, settings)

    def recognises(self, text: str) -> bool:
        return captures.recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[Config]:
        return effective.read(captures.read(capture), device)

    def outline(self, reading: Reading[Config], capture: Capture) -> Outline:
        return outline(reading.tree)

    def health(self, capture: Capture) -> Mapping[str, "Counters"]:
        from dlnet_cfg.platforms.sonic.counters import health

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
        from dlnet_cfg.platforms.sonic.driver import SonicDriver

        return SonicDriver


PLATFORM = Sonic()
