"""The devices that were read, before anything is known of the fabric that they make."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.platforms.base import Capture, Outline, Platform, Reading
from dlnet_cfg.platforms.lldp import Neighbour

_LONGEST_NAME = 120  # leaves room for a number that tells namesakes apart


@dataclass
class Seen:
    reading: Reading[Any]
    capture: Capture
    neighbours: list[Neighbour] = field(default_factory=list)
    nics: Mapping[str, str] = field(default_factory=dict)  # by port, where the host says which

    @property
    def platform(self) -> Platform[Any]:
        return platforms.get(self.reading.platform)

    @cached_property
    def outline(self) -> Outline:
        return self.platform.outline(self.reading, self.capture)

    @cached_property
    def _ports(self) -> dict[str, str]:
        logical = {*self.outline.logical, *self.outline.bundles.values(), self.outline.vtep}
        own = {name: name for name in self.reading.settings if name not in logical}
        return {name.casefold(): port for name, port in {**self.outline.aliases, **own}.items() if port in own}

    def port(self, spelling: str) -> str | None:
        """The full name of a port that the reading has, and that takes a cable. LLDP may name its first unit."""
        for name in (spelling, spelling.removesuffix(".0")):
            if found := self._ports.get(name.casefold()) or self._ports.get(full_name(self.platform, name).casefold()):
                return found
        return None


@dataclass
class Survey:
    name: str
    devices: dict[str, Seen] = field(default_factory=dict)  # by valid names
    failures: list[str] = field(default_factory=list)  # each says what could not be read, and why
    skipped: Sequence[Path] = ()
    notes: list[str] = field(default_factory=list)
    unsure: Path | None = None  # the folder, if `diff` may not find each device's file in it

    def names(self) -> Names:
        hostnames = ((seen.reading.hostname or name, name) for name, seen in self.devices.items())
        return Names([*((name, name) for name in self.devices), *hostnames])


def full_name(platform: Platform[Any], port: str, model: str | None = None) -> str:
    """Empty if the platform, or that model, can have no such port."""
    try:
        return platform.port_name(Hardware(platform.name, model, chip=platform.chip(model)), port)
    except ValueError:
        return ""


def valid_name(text: str) -> str:
    """The nearest name that an intent takes, which is `text` itself if that is one."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    name = re.sub(r"\.{2,}", ".", re.sub(r"[^A-Za-z0-9._-]+", "-", plain)).lstrip("._-")[:_LONGEST_NAME]
    return name if name and name == text else name.rstrip("._-") or "device"
