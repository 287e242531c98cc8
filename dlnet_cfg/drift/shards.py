"""Snapshots on disk: a file for each share of a fabric's devices."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, NonNegativeInt, PositiveInt, ValidationError

from dlnet_cfg import platforms
from dlnet_cfg.drift.saved import entries
from dlnet_cfg.drift.snapshot import Snapshot, Snapshots
from dlnet_cfg.fabric import codec, units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.source.files import write_whole
from dlnet_cfg.source.stored import read_bytes

_FILE = re.compile(r"shard-([0-9]{1,9})\.json")
_CLOCK_SKEW = timedelta(minutes=5)


class Shard(NamedTuple):
    number: int  # from 0
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def path(self, folder: Path) -> Path:
        return folder / f"shard-{self.number}.json"


def shard_of(name: str, shards: int) -> Shard:
    """Machines and releases must agree on this, so it may never change."""
    return Shard(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) % shards, shards)


class _Device(BaseModel):
    """Ports are given the places of their settings in the file's list."""

    running: dict[str, NonNegativeInt]
    startup: dict[str, NonNegativeInt] | None
    boot: Boot | None
    pushes: tuple[str, ...]
    startup_unread: str | None
    pushes_unread: str | None


class _Contents(BaseModel):
    shard: NonNegativeInt
    shards: PositiveInt
    taken: AwareDatetime
    intent: str
    settings: list[dict[str, Any]]
    devices: dict[str, _Device | str]


class _File(BaseModel):
    version: Literal[1]
    sha256: str  # of the contents: damage that is still JSON must not pass for a device's state
    contents: dict[str, Any]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _intent_digest(fabric: Fabric, devices: Iterable[Device]) -> str:
    """Of what the intent asks of these devices. Its comments, its layout and its path do not count."""
    digest_of = cache(lambda settings: _digest(codec.encode(settings)))
    asked = {
        device.name: [
            platforms.of(device).name,
            {port: digest_of(settings) for port, settings in fabric.settings_of(device).items()},
        ]
        for device in devices
    }
    return _digest([fabric.name, asked])


def save(folder: Path, shard: Shard, fabric: Fabric, snapshots: Snapshots, taken: datetime) -> None:
    """Raises OSError."""
    places: dict[Settings, int] = {}

    def placed(ports: Mapping[str, Settings]) -> dict[str, int]:
        return {port: places.setdefault(settings, len(places)) for port, settings in ports.items()}

    def stored(snapshot: Snapshot) -> _Device:
        return _Device(
            running=placed(snapshot.running),
            startup=None if snapshot.startup is None else placed(snapshot.startup),
            boot=snapshot.boot,
            pushes=snapshot.pushes,
            startup_unread=snapshot.startup_unread,
            pushes_unread=snapshot.pushes_unread,
        )

    devices = {name: each if isinstance(each, str) else stored(each) for name, each in sorted(snapshots.items())}
    contents = _Contents(
        shard=shard.number,
        shards=shard.of,
        taken=taken,
        intent=_intent_digest(fabric, map(fabric.devices.__getitem__, snapshots)),
        settings=list(map(codec.encode, places)),
        devices=devices,
    ).model_dump(mode="json")
    write_whole(
        shard.path(folder), json.dumps({"version": 1, "sha256": _digest(contents), "contents": contents}) + "\n"
    )


def files(folder: Path) -> dict[int, Path]:
    """By shard. A folder of ordinary backups has none."""
    return {int(match[1]): path for path in entries(folder) if (match := _FILE.fullmatch(path.name))}


def _open(number: int, path: Path) -> _Contents | str:
    try:
        file = _File.model_validate_json(read_bytes(path))
        contents = _Contents.model_validate(file.contents)
    except OSError as error:
        return f"cannot read {path}: {error.strerror}"
    except ValidationError:
        return f"{path} is damaged, or is not a snapshot of version 1"
    if file.sha256 != _digest(file.contents):
        return f"{path} is damaged: its checksum is wrong"
    return contents if contents.shard == number else f"{path} holds shard {contents.shard}"


def _unfit(contents: _Contents, shard: Shard, intent: str, age: timedelta, max_age: timedelta) -> str | None:
    if contents.shards != shard.of:
        return f"is one of {contents.shards} shards, and the newest is one of {shard.of}"
    if contents.intent != intent:
        return "was taken with another intent"
    if age > max_age:
        limit = units.duration(max_age.total_seconds() * units.SECOND)
        return f"is stale: it was taken at {contents.taken:%Y-%m-%d %H:%M %Z}, more than {limit} ago"
    return "is dated in the future; check the clocks" if age < -_CLOCK_SKEW else None


def _snapshots(contents: _Contents) -> dict[str, Snapshot | str]:
    settings = list(map(codec.decode, contents.settings))

    def restored(device: _Device) -> Snapshot:
        running = {port: settings[place] for port, place in device.running.items()}
        startup = None if device.startup is None else {port: settings[place] for port, place in device.startup.items()}
        return Snapshot(running, startup, device.boot, device.pushes, device.startup_unread, device.pushes_unread)

    return {name: each if isinstance(each, str) else restored(each) for name, each in contents.devices.items()}


def load(folder: Path, fabric: Fabric, devices: Sequence[Device], now: datetime, max_age: timedelta) -> Snapshots:
    """`devices` is all that the intent manages. The newest file says how many shards there are."""
    opened = {number: _open(number, path) for number, path in files(folder).items()}
    sound = [each for each in opened.values() if isinstance(each, _Contents)]
    if not sound:
        return dict.fromkeys((device.name for device in devices), str(opened[min(opened)]))
    count = max(sound, key=lambda each: each.taken).shards
    members: dict[Shard, list[Device]] = defaultdict(list)
    for device in devices:
        members[shard_of(device.name, count)].append(device)
    found: dict[str, Snapshot | str] = {}
    for shard, share in members.items():
        path, names = shard.path(folder), [device.name for device in share]
        contents = opened.get(shard.number, f"shard {shard} is missing: there is no {path}")
        if isinstance(contents, str):
            found |= dict.fromkeys(names, contents)
        elif why := _unfit(contents, shard, _intent_digest(fabric, share), now - contents.taken, max_age):
            found |= dict.fromkeys(names, f"{path} {why}")
        else:
            try:
                found |= dict.fromkeys(names, f"{path} does not hold it") | _snapshots(contents)
            except (IndexError, ValueError):
                found |= dict.fromkeys(names, f"{path} holds settings that this release does not know")
    return found
