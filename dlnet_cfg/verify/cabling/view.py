"""What one device shows of its cables, and the names by which its neighbours may know it."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dlnet_cfg import platforms
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.reader import Reader


@dataclass(frozen=True)
class View:
    neighbours: Sequence[lldp.Neighbour] = ()
    ports: Mapping[str, Counters] = field(default_factory=dict)
    hostname: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)  # ports, by their other names in lower case
    addresses: Mapping[str, str] = field(default_factory=dict)  # ports, by MAC address


def _view(device: Device, neighbours: Sequence[lldp.Neighbour], outputs: Capture, config: Capture) -> View:
    platform = platforms.of(device)
    hostname, aliases = None, {}
    # The config only lends names, so the cables can be judged without it.
    with contextlib.suppress(InputError):
        if config:
            reading = platform.parse(config, device)
            hostname = reading.hostname
            aliases = {name.casefold(): port for name, port in platform.outline(reading, config).aliases.items()}
    addresses = {mac: port for text in config.values() for mac, port in lldp.addresses(text).items()}
    return View(neighbours, platform.health_of(outputs, device), hostname, aliases, addresses)


def of_live(device: Device, driver: Reader) -> View:
    return _view(device, driver.neighbours(), driver.probe(), driver.read())


def of_saved(device: Device, capture: Capture) -> View:
    neighbours = [each for text in capture.values() for each in lldp.read(text)]
    config = {name: text for name, text in capture.items() if device.is_host or platforms.of(device).recognises(text)}
    return _view(device, neighbours, capture, config)
