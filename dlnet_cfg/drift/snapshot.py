"""All that an audit needs of a device, and none of its configuration's text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Boot, Reading

_ROCE_VARIABLE = re.compile(r"_IB_|NCCL_CROSS_NIC")


@dataclass(frozen=True, slots=True)
class Snapshot:
    running: Mapping[str, Settings]  # by port
    startup: Mapping[str, Settings] | None = None  # where a reboot loads a configuration of its own, and it was read
    boot: Boot | None = None
    pushes: tuple[str, ...] = ()  # the runs and transactions of ours that were changing it
    startup_unread: str | None = None  # why
    pushes_unread: str | None = None


Snapshots = Mapping[str, Snapshot | str]  # by device; a string says why it could not be read


@lru_cache(maxsize=4096)
def _trimmed(held: Settings, wanted: Settings) -> Settings:
    """The jobs' other variables are their owners' business, and may hold anything."""
    variables = (key for key in (*held.values, *held.unknown) if key.startswith(keys.JOB_ENV))
    return held.without(key for key in variables if key not in wanted and not _ROCE_VARIABLE.search(key))


def on_our_ports(fabric: Fabric, device: Device, reading: Reading[Any]) -> dict[str, Settings]:
    wanted = fabric.settings_of(device)
    return {port: _trimmed(reading.settings[port], wanted[port]) for port in wanted if port in reading.settings}


def of_running(fabric: Fabric, device: Device, reading: Reading[Any]) -> Snapshot:
    boot = platforms.of(device).boot(reading, device, fabric.settings_of(device))
    return Snapshot(on_our_ports(fabric, device, reading), boot=boot)


def as_reading(device: Device, settings: Mapping[str, Settings]) -> Reading[None]:
    return Reading(platforms.of(device).name, None, settings, {}, None, "")


def observation(devices: Iterable[Device], snapshots: Snapshots) -> Observation:
    taken = {device: snapshots[device.name] for device in devices}
    return Observation(
        {device.name: as_reading(device, each.running) for device, each in taken.items() if isinstance(each, Snapshot)},
        {device.name: each for device, each in taken.items() if isinstance(each, str)},
    )
