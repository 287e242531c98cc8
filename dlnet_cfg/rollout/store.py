"""The state folder: a folder for each run, and the locks that keep two runs off one device."""

import contextlib
import secrets
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.rollout.journal import History, Journal, read_history
from dlnet_cfg.rollout.outcome import Ending, PushRefusedError
from dlnet_cfg.rollout.plan import Consent, Plan, load_plan, plan_text
from dlnet_cfg.source.files import sync_folder, write_whole
from dlnet_cfg.source.stored import read_bytes
from dlnet_cfg.transport.access import Access

_HEADER, _PLAN, _JOURNAL, _LOCK = "run.json", "plan.json", "journal.log", "lock"


class Header(BaseModel):
    """Who began a run, and on what terms. Its version is the journal's too."""

    version: Literal[1] = 1
    started: datetime
    fabric: str
    intent: str
    commit: str | None
    user: str
    access: str
    endpoints: dict[str, str]  # the address of every device of the fabric
    consents: tuple[Consent, ...]
    limit: tuple[str, ...]
    soak: float
    timer: int | None
    has_check: bool  # the command itself may hold a secret


@dataclass(frozen=True)
class Run:
    folder: Path
    header: Header | None  # None if it cannot be read

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def number(self) -> int:
        head = self.name.partition("-")[0]
        return int(head) if head.isdecimal() else 0

    @property
    def has_plan(self) -> bool:
        """A run with none has sent nothing."""
        return (self.folder / _PLAN).exists()

    @cached_property
    def history(self) -> History:
        return read_history(self.folder / _JOURNAL)

    @property
    def is_resumable(self) -> bool:
        """It was cut off, or has a save left to do. No other push may start meanwhile."""
        return self.has_plan and self.history.ending in (None, Ending.NOT_SAVED)

    @property
    def left_changes(self) -> bool:
        return self.has_plan and self.history.ending is not Ending.ROLLED_BACK

    def plan(self) -> Plan:
        return load_plan(self.folder / _PLAN)

    def keep(self, plan: Plan) -> None:
        with _writing(self.folder):
            write_whole(self.folder / _PLAN, plan_text(plan), 0o600)

    def journal(self) -> Journal:
        return Journal(self.folder / _JOURNAL)

    def shares(self, endpoints: Collection[str]) -> bool:
        return self.header is not None and not set(endpoints).isdisjoint(self.header.endpoints.values())

    def refuse_other_devices(self, access: Access) -> None:
        """A lab and the real fabric have the same names, and one's undo must never reach the other."""
        endpoints = self.header.endpoints if self.header else {}
        if moved := {name: f"it was at {was}" for name, was in endpoints.items() if access.login(name).endpoint != was}:
            reason = f"{access.path} leads to other devices than those of run {self.name}"
            raise PushRefusedError(reason, moved, "Give the access file that the run used.")


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f"the journal cannot be written in {folder}: {error.strerror}"
        raise PushRefusedError(reason, fix="Make room, or give another --state.") from None


def _lock(path: Path) -> FileLock:
    # The kernel drops the lock of a process that has died, so a stale lock file stops no one.
    return FileLock(path, mode=0o600)


def _header(folder: Path) -> Header | None:
    try:
        return Header.model_validate_json(read_bytes(folder / _HEADER))
    except (OSError, ValidationError):
        return None


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()
        self._runs = self.folder / "runs"

    def runs(self) -> list[Run]:
        """Oldest first."""
        try:
            folders = sorted(path for path in self._runs.iterdir() if path.is_dir() and path.name[0] != ".")
        except FileNotFoundError:
            return []
        except OSError as error:
            message = f"cannot read {self._runs}: {error.strerror}"
            raise InputError.of("invalid-state", message, Origin(str(self._runs))) from None
        return [Run(folder, _header(folder)) for folder in folders]

    def in_progress(self) -> set[str]:
        if not self._runs.is_dir():
            return set()
        try:
            with _lock(self.folder / _LOCK):
                return {run.name for run in self.runs() if self._is_held(run)}
        except OSError:
            return set()  # a copy that is only to be read has no runs in progress

    def _is_held(self, run: Run) -> bool:
        try:
            with _lock(run.folder / _LOCK).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _refuse_if_busy(self, endpoints: Collection[str]) -> None:
        for run in self.runs():
            if run.header and run.shares(endpoints) and self._is_held(run):
                reason = f"run {run.name} by {run.header.user} holds the lock on {run.header.fabric}"
                raise PushRefusedError(reason, fix="Wait for it to end.")

    @contextlib.contextmanager
    def hold(self, run: Run) -> Iterator[Run]:
        """Takes up an earlier run, as it stands once it is ours."""
        lock = _lock(run.folder / _LOCK)
        with _writing(self.folder), _lock(self.folder / _LOCK):
            self._refuse_if_busy(run.header.endpoints.values() if run.header else ())
            lock.acquire()
        try:
            yield Run(run.folder, run.header)
        finally:
            lock.release()

    @contextlib.contextmanager
    def begin(self, header: Header) -> Iterator[Run]:
        """A new run, which holds the fabric's lock. It leaves no trace if it ends without a plan."""
        with _writing(self.folder):
            for folder in (self.folder, self._runs):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            with _lock(self.folder / _LOCK):
                self._refuse_if_busy(header.endpoints.values())
                run = self._create(header)
                lock = _lock(run.folder / _LOCK)
                lock.acquire()
        try:
            yield run
        finally:
            with contextlib.suppress(OSError), _lock(self.folder / _LOCK):
                lock.release()
                if not run.has_plan:
                    shutil.rmtree(run.folder)

    def _create(self, header: Header) -> Run:
        # Names sort by age, whatever the clock has done.
        serial = max((run.number for run in self.runs()), default=0)
        name = f"{serial + 1:05}-{header.started.astimezone(UTC):%Y%m%d}-{secrets.token_hex(2)}"
        draft = self._runs / f".{name}"
        try:
            draft.mkdir(0o700)
            write_whole(draft / _JOURNAL, "", 0o600)
            write_whole(draft / _HEADER, header.model_dump_json(indent=1) + "\n", 0o600)
            draft.rename(self._runs / name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        sync_folder(self._runs)
        return Run(self._runs / name, header)
