"""Each device's counters at two moments, from the devices or from saved outputs."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.reader import Reader
from dlnet_cfg.transport.access import Access
from dlnet_cfg.verify import outputs


class Sample(NamedTuple):
    at: float  # seconds, from any start that a device's two samples share
    ports: Mapping[str, Counters]

    @classmethod
    def of(cls, device: Device, at: float, capture: Capture) -> "Sample":
        return cls(at, platforms.of(device).health_of(capture, device))


Round = outputs.Gathered[Sample]
Keep = Callable[[int, Device, float, Capture], None]
"""Is given each raw sample, with the number of its round."""


def live(devices: Sequence[Device], access: Access, workers: int, interval: float, keep: Keep | None) -> list[Round]:
    """No connection outlasts its sample, and only what was read out of it stays in memory."""
    start = time.monotonic()

    def take(number: int, wanted: Sequence[Device]) -> Round:
        def sample(device: Device, reader: Reader) -> Sample:
            began = time.monotonic()
            capture = reader.probe()
            at = (began + time.monotonic()) / 2 - start
            if keep:
                keep(number, device, at, capture)
            return Sample.of(device, at, capture)

        return outputs.live(wanted, access, workers, sample)

    first = take(0, devices)
    if not first.results:
        return [first]
    time.sleep(interval)
    return [first, take(1, [device for device in devices if device.name in first.results])]


def saved(fabric: Fabric, devices: Sequence[Device], folder: Path, at: float) -> Round:
    captures, read = outputs.saved(fabric, devices, folder)
    return outputs.Gathered({name: Sample.of(fabric.devices[name], at, captures[name]) for name in captures}, read)
