"""A folder of backups, read with no intent to say what is in it."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.drift.roce import roce_ports
from dlnet_cfg.drift.saved import RULE, capture, entries, may_be_config, read_config
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Finding, InputError, Related, Severity
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Capture, Platform, Reading
from dlnet_cfg.platforms.linux.capture import is_collected

__all__ = ["Backups", "read_backups", "roce_ports"]

_PROSE = re.compile(r"(readme|licen[cs]e|changelog)(\..*)?|.*\.(md|rst|adoc)", re.I)
_COMPLAINT = re.compile(
    r"^\s*(?:% ?\w|(?:syntax )?error\b|unknown command|Traceback \(|ssh: |<(?:!doctype )?html|\{\s*\"error)"
    r"|permission denied|command not found|connection (?:refused|timed out|closed|reset)|no route to host"
    r"|auth\w+ (?:fail|denied)|access denied",
    re.I,
)
_LONGEST_COMPLAINT = 40  # lines; a longer file is something else that mentions an error
_SUFFIX = re.compile(r"\.(cfg|conf|config|txt|log|out|set|json|ya?ml|bak)$", re.I)
_AGAIN = "Save the device's configuration again."


@dataclass(frozen=True)
class Backups:
    readings: Mapping[str, Reading[Any]]  # by device, in natural order
    paths: Mapping[str, Path]  # each device's file, or a host's folder
    failures: Mapping[Path, Finding]
    skipped: Sequence[Path]  # no config that we know
    unused: Mapping[str, frozenset[str]]  # by device, the ports that forward nothing as they are configured


class _Read(NamedTuple):
    path: Path
    reading: Reading[Any]
    unused: frozenset[str]

    @property
    def stem(self) -> str:
        """A backup tool names a file for its device, dots and all."""
        return self.path.resolve().name if self.path.is_dir() else _SUFFIX.sub("", self.path.name)


@dataclass
class _Walk:
    read: list[_Read] = field(default_factory=list)
    failures: dict[Path, Finding] = field(default_factory=dict)
    skipped: list[Path] = field(default_factory=list)

    def fail(self, path: Path, message: str, fix: str, origin: Origin | None = None) -> None:
        place = origin or Origin(str(path))
        self.failures[path] = Finding(RULE, Severity.ERROR, message, place, fix, subject=str(path))

    def refuse(self, path: Path, error: InputError) -> None:
        first = error.findings[0]
        self.fail(path, first.message, first.fix, first.origin)

    def folder(self, folder: Path) -> None:
        listed = entries(folder)
        texts = {path: text for path in listed if path.is_file() and (text := self._text(path)) is not None}
        found = {path: platform for path, text in texts.items() if (platform := platforms.detect(text))}
        folders = [path for path in listed if path.is_dir() and not path.is_symlink()]
        if _is_one_host(texts, found, folders):
            if self.failures.keys().isdisjoint(listed):
                self._device(folder, capture(folder), _families())
            return
        for path, text in texts.items():
            if path in found:
                self._device(path, {str(path): text}, _families() if found[path].is_nic else [found[path]])
            else:
                self._unrecognised(path, text)
        self.skipped += [path for path in listed if not path.is_file() and path not in folders]
        for path in folders:
            try:
                self.folder(path)
            except InputError as error:
                self.refuse(path, error)

    def _text(self, path: Path) -> str | None:
        if not _PROSE.fullmatch(path.name):
            try:
                return read_config(path)
            except InputError as error:
                if may_be_config(path):
                    self.refuse(path, error)
                    return None
        self.skipped.append(path)
        return None

    def _device(self, path: Path, texts: Capture, candidates: Sequence[Platform[Any]]) -> None:
        try:
            reading = _parse(texts, candidates)
        except InputError as error:
            self.refuse(path, error)
            return
        if reading.settings:
            self.read.append(_Read(path, reading, platforms.get(reading.platform).outline(reading, texts).unused))
        else:
            self.fail(path, "no port can be read in this configuration, so it may be cut short or damaged", _AGAIN)

    def _unrecognised(self, path: Path, text: str) -> None:
        lines = text.splitlines()
        complaints = ((number, line) for number, line in enumerate(lines, 1) if _COMPLAINT.search(line))
        if not text.strip():
            self.fail(path, "the file is empty", _AGAIN)
        elif len(lines) <= _LONGEST_COMPLAINT and (found := next(complaints, None)):
            origin = Origin(str(path), found[0], 1, found[1])
            self.fail(path, "this is an error message, not a configuration", _AGAIN, origin)
        else:
            self.skipped.append(path)


def _families() -> list[Platform[Any]]:
    return [platforms.get(name) for name in platforms.NIC_FAMILIES]


def _parse(texts: Capture, candidates: Sequence[Platform[Any]]) -> Reading[Any]:
    """Some tools print alike for every NIC, so of the families that know the outputs, the one that reads most wins."""
    readings = [each.parse(texts) for each in candidates if any(map(each.recognises, texts.values()))]
    best = max(readings, key=lambda reading: sum(len(held.values) for held in reading.settings.values()))
    return platforms.get(best.platform).hinted(best, texts)


def _ports_shown(texts: Capture) -> list[str]:
    """The ports whose QoS these outputs of a host show."""
    with contextlib.suppress(InputError):
        if any(family.recognises(text) for family in _families() for text in texts.values()):
            return [port for port, held in _parse(texts, _families()).settings.items() if keys.PFC[0] in held]
    return []


def _is_one_host(texts: Mapping[Path, str], found: Mapping[Path, Platform[Any]], folders: Sequence[Path]) -> bool:
    """A host's folder has no switch's config, shows no port twice, and has subfolders only for its ports."""
    if not all(platform.is_nic for platform in found.values()) or sum(is_collected(texts[path]) for path in found) > 1:
        return False
    if not all(_is_port_folder(folder) for folder in folders):
        return False
    shown = Counter((port, _tool(texts[path])) for path in found for port in _ports_shown({str(path): texts[path]}))
    return bool(found or folders) and all(count == 1 for count in shown.values())


def _tool(text: str) -> str:
    """Tells two tools' views of one port from one tool's views of two hosts."""
    return "" if "@" in text else "".join(re.findall("[A-Za-z]+", text)[:2])


def _is_port_folder(folder: Path) -> bool:
    with contextlib.suppress(InputError):
        return all(path.is_file() for path in entries(folder)) and _ports_shown(capture(folder)) == [folder.name]
    return False


def _differing(one: Reading[Any], other: Reading[Any]) -> list[str]:
    """The ports, of two readings that have the same, on which a setting that both know differs."""
    return [
        port
        for port, held in one.settings.items()
        if any(other.settings[port].values.get(key, value) != value for key, value in held.owned().items())
    ]


def _one_of(name: str, forms: Sequence[_Read], walk: _Walk) -> _Read | None:
    """Of several files for one device, the one that says most; none if they disagree."""
    best, *others = sorted(forms, key=lambda form: sum(len(held.unknown) for held in form.reading.settings.values()))
    ports = {port for other in others for port in _differing(best.reading, other.reading)}
    if not ports:
        return best
    for form in forms:
        rest = [Related(Origin(str(other.path)), f"also {name}") for other in forms if other is not form]
        message = f"{len(forms)} files claim to be {name}, and they disagree about {summary(ports)}"
        walk.fail(form.path, message, "Keep only the newest, or give each device its own hostname.")
        walk.failures[form.path] = replace(walk.failures[form.path], related=tuple(rest), devices=(name,))
    return None


def _devices(walk: _Walk) -> dict[str, _Read]:
    """Files with one hostname and different ports are different devices, as two sites' first leaves are."""
    claims: dict[str, dict[object, list[_Read]]] = defaultdict(lambda: defaultdict(list))
    for each in walk.read:
        claims[each.reading.hostname or each.stem][each.reading.platform, frozenset(each.reading.settings)].append(each)
    devices: dict[str, _Read] = {}
    for name, namesakes in claims.items():
        for each in filter(None, (_one_of(name, forms, walk) for forms in namesakes.values())):
            is_free = each.stem not in claims and each.stem not in devices
            devices[name if len(namesakes) == 1 else each.stem if is_free else str(each.path)] = each
    return dict(sorted(devices.items(), key=lambda item: natural(item[0])))


def read_backups(folder: Path) -> Backups:
    """Every file under `folder` is read, failed or skipped. Raises InputError if the folder itself cannot be read."""
    walk = _Walk()
    walk.folder(folder)
    devices = _devices(walk)
    return Backups(
        {name: each.reading for name, each in devices.items()},
        {name: each.path for name, each in devices.items()},
        dict(sorted(walk.failures.items())),
        sorted(walk.skipped),
        {name: each.unused for name, each in devices.items()},
    )
