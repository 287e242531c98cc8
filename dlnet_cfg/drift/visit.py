"""Taking snapshots of live devices: one connection each, which can only read and has a deadline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift import live
from dlnet_cfg.drift.snapshot import Snapshot, of_running, on_our_ports
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture, Reading
from dlnet_cfg.platforms.reader import Reader
from dlnet_cfg.transport import pool
from dlnet_cfg.transport.access import Access
from dlnet_cfg.transport.errors import DeviceError, RefusedError, UnreachableError

_OURS = "DLNET-"


@dataclass
class _Answers:
    """Filled in as they come, so that what a device said before its deadline is not lost."""

    running: Capture | None = None
    pending: tuple[str, ...] | DeviceError | None = None
    startup: Capture | None = None
    is_whole: bool = False


def _ask(reader: Reader, answers: _Answers) -> None:
    answers.running = reader.read()
    try:
        answers.pending = reader.pending()
    except RefusedError as error:
        answers.pending = error
    answers.startup = reader.startup()
    answers.is_whole = True


def _parsed(device: Device, capture: Capture) -> Reading[Any]:
    try:
        return platforms.of(device).parse(capture, device)
    except InputError as error:
        raise UnreachableError(error.findings[0].message) from None


def _snapshot(fabric: Fabric, device: Device, answers: _Answers, failure: DeviceError | None) -> Snapshot:
    if answers.running is None:
        raise UnreachableError(str(failure))
    snapshot = of_running(fabric, device, _parsed(device, answers.running))
    if isinstance(answers.pending, tuple):
        snapshot = replace(snapshot, pushes=tuple(name for name in answers.pending if name.startswith(_OURS)))
    else:
        snapshot = replace(snapshot, pushes_unread=str(answers.pending or failure))
    if not answers.is_whole:
        return snapshot if snapshot.boot else replace(snapshot, startup_unread=str(failure))
    if answers.startup is None:
        return snapshot
    try:
        return replace(snapshot, startup=on_our_ports(fabric, device, _parsed(device, answers.startup)))
    except UnreachableError as error:
        return replace(snapshot, startup_unread=f"its startup configuration cannot be read: {error}")


def visit(fabric: Fabric, devices: Sequence[Device], access: Access, workers: int) -> dict[str, Snapshot | str]:
    connect: Callable[[Device], Reader] = live.connector(devices, access)
    answers = {device.name: _Answers() for device in devices}

    def ask(name: str) -> None:
        mine = answers[name]
        with connect(fabric.devices[name]) as reader:
            _ask(reader, mine)

    def digest(failure: DeviceError | None, name: str) -> Snapshot:
        # A copy, since a job that has overrun may still be filling in the original.
        return _snapshot(fabric, fabric.devices[name], replace(answers.pop(name)), failure)

    # Parsing is our time and not the device's, so it is done outside the deadline.
    seconds = {device.name: access.login(device.name).timeout for device in devices}
    taken = {name: pool.attempt(partial(digest, failure), name) for name, failure in pool.within(seconds, ask, workers)}
    return {name: each if isinstance(each, Snapshot) else str(each) for name, each in taken.items()}
