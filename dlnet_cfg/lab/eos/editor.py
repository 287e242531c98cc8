"""Configuration mode: what each command does to a configuration."""

from __future__ import annotations

from dlnet_cfg.lab.eos import maps
from dlnet_cfg.lab.eos.grammar import MODES, PFC, Command, parse
from dlnet_cfg.lab.eos.hardware import Hardware, interface_names
from dlnet_cfg.lab.sections import COMMENT, Line, Section
from dlnet_cfg.lab.syntax import CommandError, InvalidInputError

DEFAULT_MTU = 1500
_MMU_APPLY = "platform trident mmu apply"
_REFERENCES = ("service-profile", "service-policy type qos input", _MMU_APPLY)
_BYTES = {"bytes": 1, "kbytes": 1 << 10, "mbytes": 1 << 20}


class Editor:
    """Edits `config` in place. A command that the present mode lacks is tried in the modes above it."""

    def __init__(self, config: Section, hardware: Hardware, *, loading: bool = False) -> None:
        self.config = config
        self._hardware = hardware
        self._loading = loading  # a start configuration shows which ports there are
        self._modes = [[config]]  # innermost last; an interface range opens several sections at once

    def find(self, line: str, *, abbreviated: bool) -> tuple[int, Command] | None:
        for depth in reversed(range(len(self._modes))):
            if command := parse(self._modes[depth][0].mode, line, abbreviated=abbreviated):
                return depth, command
        return None

    def run(self, depth: int, command: Command) -> None:
        opened = [inner for section in self._modes[depth] for inner in self.apply(section, command)]
        self._modes[depth + 1 :] = [opened] if opened else []

    def leave(self) -> bool:
        """Go up one mode. False if that leaves configuration mode."""
        self._modes.pop()
        return bool(self._modes)

    def comment(self, text: str) -> None:
        for section in self._modes[-1]:
            add_comment(section, text)

    def apply(self, section: Section, command: Command) -> list[Section]:
        """Return the sections that the command opens."""
        self._check(command)
        if command.rule.head == "qos map":
            maps.edit(section, command, self._hardware.model)
        elif command.rule.head == "interface":
            return self._interfaces(command)
        elif command.prefix:
            self._negate(section, command)
        elif command.rule.enters:
            return [_open(section, command.text, command, command.rule.enters, sparse=command.rule.sparse)]
        else:
            self._set(section, command)
        return []

    def _check(self, command: Command) -> None:
        first, model = command.words[0], self._hardware.model
        if first.endswith("tx-queue") and first not in model.queue_keywords:
            raise InvalidInputError
        if first == "platform" and not model.has_mmu:
            raise InvalidInputError
        if "maximum-threshold" in command.words and not command.prefix:
            at = command.words.index("maximum-threshold")
            _check_thresholds(*command.words[at - 2 : at], *command.words[at + 1 : at + 3])
        if command.rule.enters == "bgp" and not command.prefix:
            running = [section.text for section in self.config.sections() if section.mode == "bgp"]
            if running and running != [command.text]:
                raise CommandError(f"BGP is already running with AS number {running[0].split()[-1]}")

    def _set(self, section: Section, command: Command) -> None:
        key, text = command.key, f"{PFC} on" if command.key == PFC else command.text
        default = command.rule.hidden
        if key == "mtu" and (section.mode == "interface defaults" or default_mtu(self.config) == DEFAULT_MTU):
            default = str(DEFAULT_MTU)
        if text.removeprefix(key).strip() == default:
            section.entries.pop(key, None)
        else:
            section.entries[key] = Line(text, command.rank, command.rule.sort)

    def _negate(self, section: Section, command: Command) -> None:
        key, rule = command.key, command.rule
        if command.prefix == "no" and rule.no_is_setting:
            section.entries[key] = Line(f"no {key}", command.rank, rule.sort)
        elif rule.loose:
            for each in [each for each in section.entries if f"{each} ".startswith(f"{key} ")]:
                del section.entries[each]
        elif key in section.entries and (key not in _REFERENCES or command.text in (key, section.line(key))):
            self._refuse_if_attached(command)
            del section.entries[key]

    def _refuse_if_attached(self, command: Command) -> None:
        name = command.words[-1]
        if command.rule.enters == "profile":
            for section in self.config.sections():
                if section.value("service-profile") == name:
                    raise CommandError(f"QoS profile {name} is attached to {section.text}")
        if command.rule.enters == "mmu" and self.config.line(_MMU_APPLY) == f"{command.text} apply":
            raise CommandError(f"MMU queue profile {name} is applied")

    def _interfaces(self, command: Command) -> list[Section]:
        names = interface_names(" ".join(command.words[1:]))
        for name in names:
            port = name.partition(".")[0]
            known = self._loading or f"interface {port}" in self.config.entries or self._hardware.has_lane(port)
            if port.startswith(("Ethernet", "Management")) and not known:
                raise InvalidInputError(f"Invalid input: this switch has no {port}")
            if command.prefix == "no" and _mode(name) == "Ethernet":
                raise CommandError("Removal of physical interfaces is not permitted")
        sections = [
            _open(self.config, f"interface {name}", command, _mode(name), sparse=self._is_spare_lane(name))
            for name in names
        ]
        for section in sections:
            if command.prefix == "default":
                section.entries.clear()
            elif command.prefix == "no":
                self.config.entries.pop(section.text, None)
        return [] if command.prefix else sections

    def _is_spare_lane(self, name: str) -> bool:
        return _mode(name) == "Ethernet" and not self._loading


def default_mtu(config: Section) -> int:
    return int(config.section("interface defaults").value("mtu") or DEFAULT_MTU)


def add_comment(section: Section, text: str) -> None:
    lines = [*section.line(COMMENT).splitlines(), *(f"{COMMENT} {line.strip()}" for line in text.splitlines())]
    if section.text and lines:
        section.entries[COMMENT] = Line("\n".join(lines), rank=-1)


def _mode(interface: str) -> str:
    kind = interface.rstrip("0123456789/")
    return kind if kind in MODES else "interface"


def _open(parent: Section, text: str, command: Command, mode: str, *, sparse: bool) -> Section:
    if not isinstance(parent.entries.get(text), Section):
        parent.entries[text] = Section(text, command.rank, command.rule.sort, mode, sparse)
    return parent.section(text)


def _check_thresholds(low: str, low_unit: str, high: str, high_unit: str) -> None:
    if low_unit != high_unit and not {low_unit, high_unit} <= _BYTES.keys():
        raise CommandError("Minimum and maximum thresholds must have the same unit")
    if int(low) * _BYTES.get(low_unit, 1) > int(high) * _BYTES.get(high_unit, 1):
        raise CommandError("Minimum threshold cannot be greater than maximum threshold")
