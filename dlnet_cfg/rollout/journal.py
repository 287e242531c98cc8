"""The write-ahead journal of one run: a line is on the disk before the device hears of what it announces."""

import os
import threading
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from dlnet_cfg.fabric import codec
from dlnet_cfg.rollout.outcome import Ending, HaltError
from dlnet_cfg.source.stored import opened

_MOST_BYTES = 1 << 30
_LONGEST_LINE = 16 << 20
_MOST_TORN = 10_000  # a crash tears one line; a file with this many is no journal


class Event(StrEnum):
    CHECKPOINTING = "checkpointing"
    NO_CHECKPOINT = "no-checkpoint"  # the answer of a platform that has none
    APPLYING = "applying"
    APPLIED = "applied"  # and read back right
    GATED = "gated"  # the wave's gates passed; its confirms follow
    CONFIRMED = "confirmed"
    SAVING = "saving"
    SAVED = "saved"
    ROLLING_BACK = "rolling-back"
    EDITED = "edited"  # someone else has changed the device since we last did
    UNDOING = "undoing"
    UNDONE = "undone"
    UNSAVING = "unsaving"
    ENDED = "ended"


class Record(BaseModel):
    event: Event
    time: float
    device: str = ""
    wave: int = 0
    transaction: str = ""
    deadline: float = 0  # when the device's timer fires, by our clock
    digest: str = ""
    theirs: dict[str, dict[str, Any]] = {}  # EDITED: encoded settings by port
    ending: Ending | None = None
    cause: str = ""


@dataclass
class StepHistory:
    transaction: str
    deadline: float
    digest: str = ""  # as read back
    confirmed: bool = False


@dataclass
class DeviceHistory:
    steps: dict[int, StepHistory] = field(default_factory=dict)  # by wave: begun, and not undone
    digests: set[str] = field(default_factory=set)  # every state that was our doing
    latest: str = ""
    touched: bool = False
    checkpointed: bool = False  # it may hold a checkpoint of ours
    saving: bool = False  # its saved state may hold our change
    saved: bool = False
    undoing: bool = False
    theirs: dict[str, dict[str, Any]] | None = None


@dataclass
class History:
    """What the records add up to."""

    devices: dict[str, DeviceHistory] = field(default_factory=dict)
    rolling_back: bool = False
    cause: str = ""
    ending: Ending | None = None
    torn: bool = False  # a record is cut short or damaged, so more may have happened than is known

    def of(self, device: str) -> DeviceHistory:
        return self.devices.setdefault(device, DeviceHistory())

    @property
    def touched(self) -> list[str]:
        return [name for name, device in self.devices.items() if device.touched]

    def add(self, record: Record) -> None:
        self.ending = record.ending
        self.cause = record.cause or self.cause
        self.rolling_back |= record.event is Event.ROLLING_BACK
        if record.device:
            _add(self.of(record.device), record)


def _add(device: DeviceHistory, record: Record) -> None:
    if record.digest:
        device.digests.add(record.digest)
        device.latest = record.digest
    match record.event:
        case Event.CHECKPOINTING:
            device.checkpointed = True
        case Event.NO_CHECKPOINT:
            device.checkpointed = False
        case Event.APPLYING:
            device.touched, device.undoing = True, False
            device.steps[record.wave] = StepHistory(record.transaction, record.deadline)
        case Event.APPLIED if record.wave in device.steps:
            device.steps[record.wave].digest = record.digest
        case Event.CONFIRMED if record.wave in device.steps:
            device.steps[record.wave].confirmed = True
        case Event.SAVING | Event.UNSAVING:
            device.touched = device.saving = True
        case Event.SAVED:
            device.saved = True
        case Event.EDITED:
            device.theirs = record.theirs
        case Event.UNDOING:
            device.undoing = True
        case Event.UNDONE:
            device.steps.pop(record.wave, None)


def _line(record: Record) -> bytes:
    body = record.model_dump_json(exclude_defaults=True).encode()
    return b"%08x %s\n" % (zlib.crc32(body), body)


def read_history(path: Path) -> History:
    try:
        with opened(path, _MOST_BYTES) as file:
            return _replayed(iter(partial(file.readline, _LONGEST_LINE), b""))
    except OSError:
        return History(torn=True)


def _replayed(lines: Iterable[bytes]) -> History:
    history, torn = History(), 0
    for line in lines:
        checksum, _, body = line.removesuffix(b"\n").partition(b" ")
        try:
            if not line.endswith(b"\n") or checksum != b"%08x" % zlib.crc32(body):
                raise ValueError("torn")
            record = Record.model_validate_json(body)
            for stored in record.theirs.values():
                codec.decode(stored)  # now, and not in the middle of an undo
            history.add(record)
        except (ValueError, ValidationError):
            history.torn, history.ending = True, None
            if (torn := torn + 1) > _MOST_TORN:
                break
    return history


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = read_history(path)
        self._lock = threading.Lock()
        self._size = path.stat().st_size if path.exists() else 0
        self._broken = ""
        self._needs_break = self.history.torn  # so that the next record does not join a half-written one

    def write(self, event: Event, **fields: Any) -> None:
        """Raises HaltError, now and from now on, unless the record is safely on the disk."""
        record = Record(event=event, time=time.time(), **fields)
        with self._lock:
            if self._broken or not self._append(record):
                raise HaltError(f"the journal {self.path} {self._broken}")
            self.history.add(record)

    def note(self, event: Event, **fields: Any) -> None:
        """As `write`, but carries on without the disk: the way back is found by reading the devices."""
        record = Record(event=event, time=time.time(), **fields)
        with self._lock:
            self._append(record)
            self.history.add(record)

    def _append(self, record: Record) -> bool:
        try:
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                return self._append_to(descriptor, record)
            finally:
                os.close(descriptor)
        except OSError as error:
            self._broken = f"cannot be written: {error.strerror}"
            return False

    def _append_to(self, descriptor: int, record: Record) -> bool:
        intact = os.fstat(descriptor).st_size == self._size
        if not intact:
            self._broken = self._broken or "was cut short or changed while in use"
        # An empty line reads as torn, which tells a later rollback that records are missing.
        data = (b"\n" if self._needs_break or not intact else b"") + _line(record)
        self._needs_break = True
        while data:
            data = data[os.write(descriptor, data) :]
        os.fsync(descriptor)
        self._needs_break = False
        self._size = os.fstat(descriptor).st_size
        return intact
