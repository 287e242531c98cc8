"""A switch's configuration and command line, with no network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.nxos.factory import factory_config
from dlnet_cfg.lab.nxos.hardware import Hardware
from dlnet_cfg.lab.nxos.prompt import Prompt
from dlnet_cfg.lab.nxos.text import load, render
from dlnet_cfg.lab.sections import Section
from dlnet_cfg.lab.switching import Cable


class Switch:
    def __init__(self, spec: DeviceSpec, cables: Mapping[str, Cable] | None = None) -> None:
        self.hardware = Hardware(spec)
        text = factory_config(spec, self.hardware, cables or {}) if spec.config is None else spec.config
        self.running = load("\n".join([text, *(f"interface {name}" for name in self.hardware.cabled)]))
        self.startup = self.running.copy()
        self.booted = self.running.copy()
        self.files: dict[str, Section] = {}  # the checkpoints on bootflash

    def configure(self, lines: str | Iterable[str]) -> None:
        """Type commands at the configuration prompt. Raise CommandError at a refused one; those before it stay."""
        prompt = Prompt(self.running, self.hardware)
        for line in lines.splitlines() if isinstance(lines, str) else lines:
            if line.strip() and not line.strip().startswith("!"):
                prompt.run(line.strip())

    def running_config(self) -> str:
        return self._print(self.running)

    def startup_config(self) -> str:
        return self._print(self.startup)

    def _print(self, config: Section) -> str:
        return "\n".join([f"version {self.hardware.release} Bios:version 01.14 ", *render(config), ""])
