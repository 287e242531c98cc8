"""One audit, or one shard's part of it, from its lock to its history."""

import contextlib
import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from dlnet_cfg.drift import shards
from dlnet_cfg.drift.shards import Shard
from dlnet_cfg.drift.snapshot import Snapshots
from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.lint.audited import OVERLAPPING
from dlnet_cfg.workflows.audit import history, sources
from dlnet_cfg.workflows.audit.history import Event, History, News
from dlnet_cfg.workflows.audit.verdict import Verdict, judge
from dlnet_cfg.workflows.audit.webhook import Webhook
from dlnet_cfg.workflows.scope import Live, Saved, managed, refuse_errors


class OverlapError(Exception):
    """Another run holds the lock."""

    def __init__(self, what: str, lock: Path) -> None:
        super().__init__(f"another audit of {what} is still running, and holds {lock}")
        rule = OVERLAPPING
        self.finding = Finding(rule.name, rule.severity, str(self), None, rule.remedy, rule.why, subject=what)


@dataclass(frozen=True)
class Audit:
    fabric: Fabric
    verdict: Verdict
    news: News
    recent: Sequence[Event]  # of this run and earlier ones, oldest first
    started: datetime
    seconds: float
    skipped: int  # managed devices that the limit left out
    undelivered: int  # events that the webhook has yet to take
    complaints: tuple[str, ...]  # about the history and the webhook, neither of which costs the run its report


def state_folder(state: Path, fabric: str) -> Path:
    """A fabric's name may hold anything, and two may differ only in what a file's name cannot."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "-", fabric)[:40]
    return state.expanduser() / "audits" / f"{readable}-{hashlib.sha256(fabric.encode()).hexdigest()[:8]}"


def _cannot_write(rule: str, folder: Path, error: OSError) -> InputError:
    return InputError.of(rule, f"cannot write in {folder}: {error.strerror}", Origin(str(folder)))


@contextlib.contextmanager
def _alone(path: Path, what: str, rule: str) -> Iterator[None]:
    """The kernel drops the lock of a process that has died, so a stale file stops no one."""
    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise OverlapError(what, path) from None
    except OSError as error:
        raise _cannot_write(rule, path.parent, error) from None
    try:
        yield
    finally:
        lock.release()


def _record(kept: History, path: Path, fabric: str, webhook: Webhook | None) -> Iterator[str]:
    """Complaints. The history is written before the call as well, so a run that dies in it loses no event."""

    def store() -> Iterator[str]:
        try:
            history.store(kept, path)
        except OSError as error:
            yield f"cannot write {path}: {error.strerror}; the next run will not know of this one"

    yield from store()
    if webhook and kept.undelivered:
        if failure := webhook.send(fabric, kept.undelivered):
            yield f"the webhook failed: {failure}; the next run will try again"
        else:
            kept.undelivered = []
            yield from store()


def audit(
    fabric: Fabric,
    source: Saved | Live,
    state: Path,
    *,
    limit: Sequence[str] = (),
    max_age: timedelta | None = None,
    webhook: Webhook | None = None,
) -> Audit:
    refuse_errors(fabric.limitations)
    devices, everyone = managed(fabric, limit), {device.name for device in managed(fabric)}
    folder, clock, now = state_folder(state, fabric.name), time.monotonic(), datetime.now(UTC)
    with contextlib.suppress(OSError):
        state.expanduser().mkdir(0o700, parents=True)
    with _alone(folder / "lock", fabric.name, "invalid-state"):
        if isinstance(source, Live):
            snapshots = sources.from_devices(fabric, devices, source, state)
        else:
            snapshots = sources.from_folder(fabric, devices, source.folder, now, max_age)
        verdict, now = judge(fabric, devices, snapshots, now.astimezone().date()), now.replace(microsecond=0)
        earlier, damage = history.load(folder / "history.json")
        kept, news = history.advance(earlier, verdict, everyone, now)
        if webhook:
            kept.undelivered = [*kept.undelivered, *news.events(now)[: history.MOST_EVENTS]][-history.MOST_EVENTS :]
        complaints = [*filter(None, [damage]), *_record(kept, folder / "history.json", fabric.name, webhook)]
    undelivered = len(kept.undelivered) if webhook else 0
    seconds, skipped = time.monotonic() - clock, len(everyone) - len(devices)
    return Audit(
        fabric, verdict, news, kept.events, now, seconds, skipped, undelivered, tuple(dict.fromkeys(complaints))
    )


def collect(fabric: Fabric, source: Live, state: Path, shard: Shard, folder: Path) -> Snapshots:
    """Saves one shard's snapshots, and judges nothing."""
    refuse_errors(fabric.limitations)
    devices = [device for device in managed(fabric) if shards.shard_of(device.name, shard.of) == shard]
    with _alone(folder / f".shard-{shard.number}.lock", f"shard {shard} of {fabric.name}", "invalid-output"):
        taken = datetime.now(UTC)
        snapshots = sources.from_devices(fabric, devices, source, state)
        try:
            shards.save(folder, shard, fabric, snapshots, taken)
        except OSError as error:
            raise _cannot_write("invalid-output", folder, error) from None
    return {device.name: snapshots[device.name] for device in devices}
