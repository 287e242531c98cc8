"""What earlier audits of a fabric found: enough to say new, still there since when, or resolved."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, ValidationError

from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.source.files import write_whole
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
        return History.model_validate_json(path.read_bytes()), None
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


def _traces(entry: Entry) -> Iterator[tuple[tuple[Kind, str, str], set[str]]]:
    ports: dict[str, set[str]] = {device: set() for device in entry.finding.devices}
    for place in entry.finding.ports:
        device, _, port = place.partition(":")
        ports[device].add(port)
    return (((entry.kind, topic, device), ports[device]) for topic in entry.topics for device in ports)


def _grouped(records: Iterable[Open]) -> tuple[Earlier, ...]:
    topics: dict[tuple[Kind, datetime, str], list[str]] = defaultdict(list)
    for record in records:
        topics[record.kind, record.since, record.device].append(record.topic)
    devices: dict[tuple[str, datetime], list[str]] = defaultdict(list)
    for (kind, since, device), names in topics.items():
        devices[_WORDS.get(kind, "{}").format(", ".join(names)), since].append(device)
    return tuple(Earlier(what, tuple(sorted(names, key=natural)), since) for (what, since), names in devices.items())


def advance(history: History, verdict: Verdict, managed: Collection[str], now: datetime) -> tuple[History, News]:
    """A device that has left the intent is forgotten, since nothing was seen to be resolved."""
    before = {(each.kind, each.topic, each.device): each for each in history.open if each.device in managed}
    ports: dict[tuple[Kind, str, str], set[str]] = defaultdict(set)
    ages = {}
    for entry in (entry for entry in verdict.entries if entry.kind is not Kind.PUSH):
        traces = dict(_traces(entry))
        is_new = any(key not in before or not seen.issubset(before[key].ports) for key, seen in traces.items())
        ages[entry] = Age(is_new, min((before[key].since for key in traces if key in before), default=now))
        for key, seen in traces.items():
            ports[key] |= seen
    current = [
        Open(kind=key[0], topic=key[1], device=key[2], ports=tuple(sorted(seen)), since=old.since if old else now)
        for key, seen in ports.items()
        for old in [before.get(key)]
    ]
    gone = {key: record for key, record in before.items() if key not in ports}
    unverified = {key: record for key, record in gone.items() if not verdict.would_show(*key)}
    news = News(ages, _grouped(gone[key] for key in gone if key not in unverified), _grouped(unverified.values()))
    events = [*history.events, *news.events(now)[:MOST_EVENTS]][-MOST_EVENTS:]
    return History(open=[*current, *unverified.values()], events=events, undelivered=history.undelivered), news
