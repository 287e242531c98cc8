"""The configuration prompt. Each command takes effect at once, and a refused one leaves the earlier ones in force."""

from __future__ import annotations

from collections.abc import Iterator

from dlnet_cfg.lab.nxos import editor, limits, ports
from dlnet_cfg.lab.nxos.grammar import EGRESS_CLASSES, PFC, Command, parse
from dlnet_cfg.lab.nxos.hardware import Hardware
from dlnet_cfg.lab.nxos.text import load
from dlnet_cfg.lab.sections import Section
from dlnet_cfg.lab.syntax import CommandError, InvalidInputError

_COPIED_TO_MEMBERS = ("mtu", f"{PFC} mode", "flowcontrol receive", "flowcontrol send")
_DEFAULT_QUEUES = ("bandwidth remaining percent 100", *["bandwidth remaining percent 0"] * 6, "priority level 1")


class Prompt:
    def __init__(self, config: Section, hardware: Hardware) -> None:
        self._config = config
        self._hardware = hardware
        self._modes = [[config]]  # a range of interfaces is several sections in one mode

    def run(self, line: str) -> None:
        if line in ("exit", "end"):
            del self._modes[max(1, len(self._modes) - 1) if line == "exit" else 1 :]
            return
        for depth in range(len(self._modes), 0, -1):  # a command of an outer mode leaves the inner ones
            sections = self._modes[depth - 1]
            if command := parse(sections[0].mode, line):
                del self._modes[depth:]
                if entered := [inner for section in sections for inner in self._apply(section, command)]:
                    self._modes.append(entered)
                return
        raise InvalidInputError("% Invalid command")

    def _apply(self, section: Section, command: Command) -> list[Section]:
        _refuse(limits.of_command(self._config, section, command))
        if section.mode in ("queue", "network class"):
            self._edit_class(section, command)
            return []
        is_new = not section.line(command.key)
        entered = editor.apply(self._config, section, command)
        if is_new and entered and command.rule.enters == "queuing":
            entered[0].entries = _default_queuing().entries
        if command.key in _COPIED_TO_MEMBERS:
            for member in self._config.sections():
                if ports.bundle_of(member) == section.text:
                    editor.apply(self._config, member, command)
        return entered

    def _edit_class(self, section: Section, command: Command) -> None:
        before = dict(section.entries)
        editor.apply(self._config, section, command)
        try:
            if section.entries != before:
                _refuse(limits.of_policy(self._config, self._modes[1][0], self._hardware))
        except CommandError:
            section.entries = before
            raise


def _refuse(objections: Iterator[str]) -> None:
    if objection := next(objections, None):
        raise CommandError(f"ERROR: {objection}")


def _default_queuing() -> Section:
    classes = [f" class {name}\n  {line}" for name, line in zip(EGRESS_CLASSES, _DEFAULT_QUEUES, strict=True)]
    return next(load("\n".join(["policy-map type queuing new", *reversed(classes)])).sections())
