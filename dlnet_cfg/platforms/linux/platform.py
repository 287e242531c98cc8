"""The part of a NIC family that is the same on every Linux host."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Chip, Device, Hardware
from dlnet_cfg.platforms.base import Boot, Capture, Change, Conflict, Fit, Outline, Platform, Reading, Starter
from dlnet_cfg.platforms.linux import bundle, limits
from dlnet_cfg.platforms.linux.counters import Raw
from dlnet_cfg.platforms.linux.outline import outline
from dlnet_cfg.platforms.linux.state import H

if TYPE_CHECKING:
    from dlnet_cfg.platforms.driver import Connect
    from dlnet_cfg.platforms.inventory import Inventory


Ports = Mapping[str, Settings]


@dataclass(frozen=True)
class Parts(Generic[H]):
    """Each does what `Platform` says of its namesake."""

    fit: Callable[[Hardware, Settings], Fit]
    render: Callable[[tuple[bundle.Port, ...]], Mapping[str, str]]
    recognises: Callable[[str], bool]
    parse: Callable[[Capture, Device | None], Reading[H]]
    change: Callable[[Reading[H], Device, Ports, Ports], Change[H]]
    tally: Callable[[Raw], Counters]  # what the counters that have the family's own names add to `raw.common`


class LinuxPlatform(Platform[H]):
    is_nic = True
    shared_chip: ClassVar[Chip]  # a family's models have one driver
    published: ClassVar[Starter]  # its speeds list the models
    has_dcbx: ClassVar[bool] = True

    def __init__(self, parts: Parts[H]) -> None:
        self._parts = parts

    def models(self) -> Sequence[str]:
        return tuple(self.published.speeds)

    def chip(self, model: str | None) -> Chip:
        return self.shared_chip

    def port_name(self, hardware: Hardware, name: str) -> str:
        return limits.netdev_name(name)

    def starter(self) -> Starter:
        return self.published

    def fit(self, hardware: Hardware, settings: Settings) -> Fit:
        return self._parts.fit(hardware, settings)

    def conflicts(self, device: Device, settings: Ports) -> Sequence[Conflict]:
        return limits.conflicts(settings)

    def render(self, device: Device, settings: Ports) -> dict[str, str]:
        return dict(self._parts.render(bundle.ports_of(device, settings)))

    def recognises(self, text: str) -> bool:
        return self._parts.recognises(text)

    def parse(self, capture: Capture, device: Device | None = None) -> Reading[H]:
        return self._parts.parse(capture, device)

    def change(self, reading: Reading[H], device: Device, settings: Ports, *, intended: Ports) -> Change[H]:
        return self._parts.change(reading, device, settings, intended)

    def outline(self, reading: Reading[H], capture: Capture) -> Outline:
        return outline(reading.tree.links)

    def boot(self, reading: Reading[H], device: Device, intended: Ports) -> Boot:
        return bundle.boot(reading.tree.installed, self.render(device, intended))

    def health(self, capture: Capture, ports: Collection[str] = ()) -> Mapping[str, Counters]:
        from dlnet_cfg.platforms.linux import health

        found = {port: self._parts.tally(raw) for port, raw in health.read(capture, ports).items()}
        return {port: counters for port, counters in found.items() if counters != Counters()}

    def health_of(self, capture: Capture, device: Device) -> Mapping[str, Counters]:
        return self.health(capture, device.ports)

    def inventory(self, capture: Capture, device: Device) -> "Inventory | None":
        from dlnet_cfg.platforms.linux import inventory

        return inventory.read(capture, device, self.parse if self.has_dcbx else None)

    def driver(self) -> "Connect":
        from dlnet_cfg.platforms.linux.driver import LinuxDriver

        return lambda device, login: LinuxDriver(device, login, self.name, self.health)
