"""Reading saved configs and command outputs."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture, Reading
from dlnet_cfg.platforms.pasted import read_output
from dlnet_cfg.platforms.repeats import once

RULE = "invalid-config"

_CONFIG_NAME = re.compile(r".*\.(?:(?:cfg|conf|config|set)(?:\.\w+)?|(?:txt|log|json|ya?ml)\.(?:gz|bz2|xz|zst))", re.I)
_SAMPLE = 1 << 20


def entries(folder: Path) -> list[Path]:
    """What a folder holds, but for hidden files."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError.of(RULE, f"cannot read the folder {folder}: {error.strerror}", Origin(str(folder))) from None


def _files(folder: Path) -> Iterator[Path]:
    for entry in entries(folder):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)


def read_config(path: Path) -> str:
    return once(str(path), read_output(path, RULE))


def may_be_config(path: Path) -> bool:
    """Of a file that has been refused."""
    try:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE).replace(b"\0", b"").decode(errors="replace")
    except OSError:
        return True
    return bool(_CONFIG_NAME.fullmatch(path.name) or platforms.detect(sample))


def capture(path: Path) -> Capture:
    """A config, or a host's folder of outputs."""
    if not path.is_dir():
        return {str(path): read_config(path)}
    texts, refusals = {}, []
    for file in _files(path):
        try:
            texts[str(file)] = read_output(file, RULE)
        except InputError as error:
            # Anything else is no command's output, and the settings that no file shows are unknown.
            if may_be_config(file):
                raise
            refusals.append(error)
    if refusals and not texts:
        raise refusals[0]
    return texts


def _hostname(file: Path) -> str | None:
    with contextlib.suppress(InputError):
        text = read_config(file)
        if platform := platforms.detect(text):
            return platform.parse({str(file): text}).hostname
    return None


def _claims(folder: Path, find: Callable[[str], Device | None]) -> Iterator[tuple[Device, Path]]:
    for entry in entries(folder):
        named = find(entry.name)
        if entry.is_file():
            if device := find(_hostname(entry) or "") or named:
                yield device, entry
        elif entry.is_dir() and named and named.is_host:
            yield named, entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _claims(entry, find)


def _recognised(device: Device, texts: Capture) -> bool:
    return any(map(platforms.of(device).recognises, texts.values()))


def _read(device: Device, paths: Sequence[Path]) -> Reading[Any]:
    """Beside a device's config may lie its other outputs, or the same config in another form."""
    captures = {path: capture(path) for path in paths}
    configs = {path: texts for path, texts in captures.items() if _recognised(device, texts)} or captures
    first, *others = (platforms.of(device).parse(texts, device) for texts in configs.values())
    if any(other.settings.get(port) is not first.settings.get(port) for other in others for port in device.ports):
        raise InputError.of(
            RULE, f"more than one file claims to be it, and they differ: {', '.join(map(str, configs))}"
        )
    return first


def collect(devices: Mapping[str, Device], wanted: Iterable[Device], folder: Path) -> Observation:
    """Matches a file to one of `devices` by its hostname, else by its name, and reads those that are `wanted`."""
    names = Names((name, name) for name in devices)

    def find(name: str) -> Device | None:
        return devices.get(names.spelt_out(name) or "")

    paths: dict[Device, list[Path]] = {}
    for device, path in _claims(folder, find):
        paths.setdefault(device, []).append(path)
    if (host := find(folder.resolve().name)) and host.is_host:
        paths.setdefault(host, [folder])
    readings: dict[str, Reading[Any]] = {}
    failures: dict[str, str] = {}
    for device in wanted:
        if device not in paths:
            failures[device.name] = f"{folder} has no {'folder' if device.is_host else 'file'} for it"
            continue
        try:
            readings[device.name] = _read(device, paths[device])
        except InputError as error:
            failures[device.name] = str(error)
    return Observation(readings, failures)
