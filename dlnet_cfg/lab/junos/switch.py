"""A switch's configuration and command line, with no network and no clock."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.forwarding import Forwarding
from dlnet_cfg.lab.junos.cos import Port
from dlnet_cfg.lab.junos.factory import factory_config
from dlnet_cfg.lab.junos.hardware import Hardware
from dlnet_cfg.lab.junos.loader import Loader, is_curly
from dlnet_cfg.lab.junos.shell import Shell
from dlnet_cfg.lab.junos.store import Store
from dlnet_cfg.lab.junos.tree import Node
from dlnet_cfg.lab.switching import Cable


class Switch:
    def __init__(self, spec: DeviceSpec, cables: Mapping[str, Cable] | None = None) -> None:
        hardware, config = Hardware(spec), Node()
        text = factory_config(spec, hardware, cables or {}) if spec.config is None else spec.config
        loader = Loader(config, hardware.has_interface, lenient=True)
        if is_curly(text):
            loader.load_curly(text)
        else:
            loader.load_set(text)
        if errors := [problem for problem in loader.problems if problem.severity == "error"]:
            raise LabError(f"{spec.name}: its configuration cannot be loaded: {errors[0]}")
        self.store = Store(config, hardware)

    def configure(self, lines: str | Iterable[str]) -> str:
        """Type commands, or paste curly text, in configuration mode and commit. Return what is printed.

        Raise CommandError if a line or the commit is refused, and leave the configuration as it was.
        """
        return Shell(self.store).type_in(lines if isinstance(lines, str) else "\n".join(lines))

    def running_config(self) -> str:
        return self.store.running.text

    def startup_config(self) -> str:
        """Equal to `running_config` unless a commit waits to be confirmed."""
        return self.store.saved.text

    def ports(self) -> dict[str, Port]:
        return {name: Port(self.store.effective, name) for name in self.store.hardware.cabled}

    def forwarding(self) -> dict[str, Forwarding]:
        return {name: port.forwarding() for name, port in self.ports().items()}
