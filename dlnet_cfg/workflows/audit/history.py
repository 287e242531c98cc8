"""What earlier audits of a fabric found: enough to say new, still there since when, or resolved."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product, starmap
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, ValidationError

from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.source.files import write_whole
from dlnet_cfg.source.stored import read_bytes
from dlnet_cfg.workflows.audit.entry import Entry, Kind
from dlnet_cfg.workflows.audit.verdict import Verdict

MOST_EVENTS = 200
_MOST_NAMED = 100
_WORDS = {
    Kind.DRIFT: "drift in {}",
    Kind.FAULT: "{}",
    Kind.REBOOT: "not kept over a reboot: {}",
    Kind.UNREACHABLE: "unreachable",
    Kind.INCOMPLETE: "settings that could not be read",
}


class Open(BaseModel):
    """A finding's fingerprint changes when it spreads to another port, so each device and topic is followed alone."""

    kind: Kind
    topic: str
    device: str
    ports: tuple[str, ...]
    since: AwareDatetime
    lossy_pairs: int | None = None  # of its finding; None where nothing stopped being lossless


class Event(BaseModel):
    change: Literal["new", "resolved"]
    at: AwareDatetime
    since: AwareDatetime
    message: str
    devices: tuple[str, ...]  # the first hundred


class History(BaseModel):
    version: Literal[1] = 1
    open: list[Open] = []
    events: list[Event] = []  # the latest, oldest first
    undelivered: list[Event] = []  # those that the webhook has yet to take


class Age(NamedTuple):
    is_new: bool
    since: datetime


class Earlier(NamedTuple):
    """Something that an earlier run found, and this one did not."""

    what: str
    devices: tuple[str, ...]
    since: datetime
    lossy_pairs: int | None

    @property
    def message(self) -> str:
        return f"{summary(self.devices)}: {self.what}"


@dataclass(frozen=True)
class News:
    ages: Mapping[Entry, Age]  # a push in progress has none
    resolved: tuple[Earlier, ...]
    unverified: tuple[Earlier, ...]  # this run could not have found these, so they stay open

    def events(self, now: datetime) -> list[Event]:
        """The costliest first."""
        new = [(entry.finding, age.since) for entry, age in self.ages.items() if age.is_new]
        return [
            Event(change="new", at=now, since=since, message=finding.message, devices=finding.devices[:_MOST_NAMED])
            for finding, since in new
        ] + [
            Event(change="resolved", at=now, since=each.since, message=each.message, devices=each.devices[:_MOST_NAMED])
            for each in self.resolved
        ]


def load(path: Path) -> tuple[History, str | None]:
    """With a complaint if it had to be started anew. What could not be read is put aside, and is not overwritten."""
    try:
        return History.model_validate_json(read_bytes(path)), None
    except FileNotFoundError:
        return History(), None
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except ValidationError:
        cause = "is damaged, or is not a history of version 1"
    with contextlib.suppress(OSError):
        path.replace(path.with_suffix(".unreadable"))
    return History(), f"{path} {cause}; the history starts anew"


def store(history: History, path: Path) -> None:
    """Raises OSError."""
    write_whole(path, history.model_dump_json() + "\n", 0o600)


def _records(entry: Entry, now: datetime) -> Iterator[Open]:
    ports: dict[str, list[str]] = {device: [] for device in entry.finding.devices}
    for place in entry.finding.ports:
        device, _, port = place.partition(":")
        ports[device].append(port)
    for topic, device in product(entry.topics, ports):
        held = tuple(ports[device])
        yield Open(kind=entry.kind, topic=topic, device=device, ports=held, since=now, lossy_pairs=entry.lossy_pairs)


def _key(record: Open) -> tuple[Kind, str, str]:
    return record.kind, record.topic, record.device


def _costliest(records: Iterable[Open]) -> int | None:
    return max((each.lossy_pairs for each in records if each.lossy_pairs is not None), default=None)


def _is_news(record: Open, old: Open | None) -> bool:
    """It has appeared, has spread to another port, or has come to make RoCE lossy."""
    if old is None or not set(record.ports).issubset(old.ports):
        return True
    return record.lossy_pairs is not None and old.lossy_pairs is None


def _joined(records: Sequence[Open], old: Open | None) -> Open:
    ports = tuple(sorted({port for record in records for port in record.ports}))
    since = (old or records[0]).since
    return records[0].model_copy(update={"ports": ports, "since": since, "lossy_pairs": _costliest(records)})


def _grouped(records: Iterable[Open]) -> tuple[Earlier, ...]:
    of_device: dict[tuple[Kind, datetime, str], list[Open]] = defaultdict(list)
    for record in records:
        of_device[record.kind, record.since, record.device].append(record)
    alike: dict[tuple[str, datetime], list[Open]] = defaultdict(list)
    for (kind, since, _), some in of_device.items():
        alike[_WORDS[kind].format(", ".join(each.topic for each in some)), since] += some
    return tuple(
        Earlier(what, tuple(sorted({each.device for each in some}, key=natural)), since, _costliest(some))
        for (what, since), some in alike.items()
    )


def advance(history: History, verdict: Verdict, managed: Collection[str], now: datetime) -> tuple[History, News]:
    """`now` is the run's start. A device that has left the intent is forgotten: nothing was seen to be resolved."""
    before = {_key(each): each for each in history.open if each.device in managed}
    seen: dict[tuple[Kind, str, str], list[Open]] = defaultdict(list)
    ages = {}
    for entry in (entry for entry in verdict.entries if entry.kind is not Kind.PUSH):
        pairs = [(record, before.get(_key(record))) for record in _records(entry, now)]
        ages[entry] = Age(any(starmap(_is_news, pairs)), min((old or record).since for record, old in pairs))
        for record, _ in pairs:
            seen[_key(record)].append(record)
    resolved: list[Open] = []
    unverified: list[Open] = []
    for key in (key for key in before if key not in seen):
        # A run that began later may have found what this one read too early to see.
        is_gone = verdict.would_show(*key) and before[key].since <= now
        (resolved if is_gone else unverified).append(before[key])
    news = News(ages, _grouped(resolved), _grouped(unverified))
    current = [_joined(records, before.get(key)) for key, records in seen.items()]
    events = [*history.events, *news.events(now)[:MOST_EVENTS]][-MOST_EVENTS:]
    return History(open=[*current, *unverified], events=events, undelivered=history.undelivered), news
