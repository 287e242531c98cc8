"""A switch's configuration and command line, with no network and no clock."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.eos.factory import factory_config
from dlnet_cfg.lab.eos.hardware import Hardware
from dlnet_cfg.lab.eos.loader import load
from dlnet_cfg.lab.eos.printer import render
from dlnet_cfg.lab.eos.shell import Shell
from dlnet_cfg.lab.eos.store import Store
from dlnet_cfg.lab.switching import Cable

_HEADER = "! Command: show running-config\n"


class Switch:
    def __init__(self, spec: DeviceSpec, cables: Mapping[str, Cable] | None = None) -> None:
        self.hardware = Hardware(spec)
        text = factory_config(spec, self.hardware, cables or {}) if spec.config is None else spec.config
        self.store = Store(load(text, self.hardware))

    def configure(self, lines: str | Iterable[str]) -> str:
        """Type commands at the configuration prompt, and return what they print. Only `write` saves.

        Raise CommandError at a line that is refused, and leave the running configuration as it was.
        """
        return Shell(self.store, self.hardware).type_in(lines.splitlines() if isinstance(lines, str) else lines)

    def running_config(self) -> str:
        return _HEADER + render(self.store.running, self.hardware)

    def startup_config(self) -> str:
        """Equal to `running_config` when nothing is unsaved."""
        return _HEADER + render(self.store.startup, self.hardware)
