"""One audit, or one shard's part of it, from its lock to its history."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dlnet_cfg.drift import shards
from dlnet_cfg.drift.shards import Shard
from dlnet_cfg.drift.snapshot import Snapshots
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.workflows.audit import history, sources
from dlnet_cfg.workflows.audit.history import Event, History, News
from dlnet_cfg.workflows.audit.state import digest, fabric_folder, locked, site_folder, writing
from dlnet_cfg.workflows.audit.verdict import Verdict, judge
from dlnet_cfg.workflows.audit.webhook import Webhook
from dlnet_cfg.workflows.scope import Live, Saved, managed, refuse_errors


@dataclass(frozen=True)
class Audit:
    fabric: Fabric
    verdict: Verdict
    news: News
    recent: Sequence[Event]  # of this run and earlier ones, oldest first
    started: datetime
    seconds: float
    limit: Sequence[str]
    skipped: int  # managed devices that the limit left out
    undelivered: int  # events that the webhook has yet to take
    complaints: tuple[str, ...]  # about the history and the webhook, neither of which costs the run its report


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
    folder, clock, now = fabric_folder(state, fabric.name), time.monotonic(), datetime.now(UTC)
    if isinstance(source, Live):
        folder = site_folder(folder, sources.endpoints(everyone, source))
    skipped = len(everyone) - len(devices)
    lock = f"{digest(device.name for device in devices)}.lock" if skipped else "lock"
    with locked(folder / lock, refusing=fabric.name):
        if isinstance(source, Live):
            snapshots = sources.from_devices(fabric, devices, source, state)
        else:
            snapshots = sources.from_folder(fabric, devices, source.folder, now, max_age)
        verdict, now = judge(fabric, devices, snapshots, now.astimezone().date()), now.replace(microsecond=0)
        with locked(folder / "history.lock"):  # runs with other limits share it
            earlier, damage = history.load(folder / "history.json")
            kept, news = history.advance(earlier, verdict, everyone, now)
            if webhook:
                events = news.events(now)[: history.MOST_EVENTS]
                kept.undelivered = [*kept.undelivered, *events][-history.MOST_EVENTS :]
            said = [*filter(None, [damage]), *_record(kept, folder / "history.json", fabric.name, webhook)]
    undelivered, seconds = len(kept.undelivered) if webhook else 0, time.monotonic() - clock
    complaints = tuple(dict.fromkeys(said))
    return Audit(fabric, verdict, news, kept.events, now, seconds, limit, skipped, undelivered, complaints)


def collect(fabric: Fabric, source: Live, state: Path, shard: Shard, folder: Path) -> Snapshots:
    """Saves one shard's snapshots, and judges nothing."""
    refuse_errors(fabric.limitations)
    devices = [device for device in managed(fabric) if shards.shard_of(device.name, shard.of) == shard]
    lock, rule = folder / f".shard-{shard.number}.lock", "invalid-output"
    with locked(lock, refusing=f"shard {shard} of {fabric.name}", rule=rule):
        taken = datetime.now(UTC)
        snapshots = sources.from_devices(fabric, devices, source, state)
        with writing(folder, rule):
            shards.save(folder, shard, fabric, snapshots, taken)
    return {device.name: snapshots[device.name] for device in devices}
