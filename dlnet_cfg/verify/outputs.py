"""Devices' outputs, from the devices themselves or as people saved them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from dlnet_cfg.drift.live import connector
from dlnet_cfg.drift.saved import RULE, entries
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.pasted import read_output
from dlnet_cfg.platforms.reader import Reader
from dlnet_cfg.transport import pool
from dlnet_cfg.transport.access import Access
from dlnet_cfg.transport.errors import DeviceError

T = TypeVar("T")

_PROMPT = re.compile(r"^\[?(?:[\w.-]+@)?([\w.-]+)(?:[: ]\S*|\([\w-]+\))?[#>$]( ?[a-z])?", re.M)


class Gathered(NamedTuple, Generic[T]):
    results: Mapping[str, T]
    devices: Mapping[str, str | None]  # all that were wanted, each with why it could not be read


def live(devices: Sequence[Device], access: Access, workers: int, job: Callable[[Device, Reader], T]) -> Gathered[T]:
    by_name = {device.name: device for device in devices}
    connect = connector(devices, access)

    def pull(name: str) -> T:
        with connect(by_name[name]) as driver:
            return job(by_name[name], driver)

    found = pool.each(by_name, pull, workers)
    return Gathered(
        {name: each for name, each in found.items() if not isinstance(each, DeviceError)},
        {name: str(each) if isinstance(each, DeviceError) else None for name, each in found.items()},
    )


def _by_prompt(names: Names, text: str, owner: str | None) -> Iterator[tuple[str | None, str]]:
    """A terminal may hold the outputs of several devices, each after its prompt."""
    start, strangers = 0, False
    for prompt in _PROMPT.finditer(text):
        speaker = names.find(prompt[1])
        # Until one prompt has named a device of the intent, another name may be the owner's own hostname.
        if speaker != owner and (speaker or (strangers and prompt[2])):
            yield owner, text[start : prompt.start()]
            owner, start = speaker, prompt.start()
        strangers = strangers or speaker is not None
    yield owner, text[start:]


def _files(names: Names, folder: Path, owner: str | None) -> Iterator[tuple[str | None, Path]]:
    for entry in entries(folder):
        if entry.is_file():
            yield owner or next(iter(names.within(entry.name)), None), entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files(names, entry, owner or names.find(entry.name))


def saved(fabric: Fabric, devices: Sequence[Device], folder: Path) -> Gathered[Capture]:
    """An output is a device's by the prompt above it, else by its folder's name, else by its file's."""
    names = Names((name, name) for name in fabric.devices)
    captures: dict[str | None, dict[str, str]] = {}
    refused: dict[str | None, str] = {}  # said only of a device with no other file, since it may be no output at all
    for owner, path in _files(names, folder, names.find(folder.resolve().name)):
        try:
            parts = list(_by_prompt(names, read_output(path, RULE), owner))
        except InputError as error:
            refused[owner] = error.findings[0].message
            continue
        for speaker, text in parts:
            if text.strip():
                capture = captures.setdefault(speaker, {})
                capture[str(path)] = capture.get(str(path), "") + text
    absent = f"{folder} has no file or folder for it"
    return Gathered(
        {device.name: captures[device.name] for device in devices if device.name in captures},
        {device.name: None if device.name in captures else refused.get(device.name, absent) for device in devices},
    )
