"""A finding, with what ranks it and what follows it from one run to the next."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Port

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_MOST_APART = 3  # where more devices than this are wrong in the same way, they have one cause


class Kind(StrEnum):
    DRIFT = "drift"
    FAULT = "fault"  # a rule fails on what the devices hold, and no drift explains it
    REBOOT = "reboot"
    UNREACHABLE = "unreachable"
    INCOMPLETE = "incomplete"
    PUSH = "push"


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    finding: Finding
    kind: Kind
    topics: tuple[str, ...] = ("",)  # each is new, and is resolved, by itself on each device
    lossy_pairs: int | None = None  # None where nothing stopped being lossless
    breaks: tuple[str, ...] = ()  # the rules that fail because of a drift


def ranked(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    def rank(entry: Entry) -> tuple[Any, ...]:
        finding, lossy = entry.finding, -1 if entry.lossy_pairs is None else entry.lossy_pairs
        harm = -lossy, finding.severity.order, -(finding.affected_pairs or 0), list(Kind).index(entry.kind)
        return *harm, natural(finding.devices[0]), finding.subject, finding.fingerprint

    return tuple(sorted(entries, key=rank))


def folded(cases: Iterable[tuple[K, V]]) -> Iterator[tuple[K, list[V]]]:
    """Takes what is wrong on each device, and joins the devices of any cause that many share."""
    alike: dict[K, list[V]] = defaultdict(list)
    for cause, case in cases:
        alike[cause].append(case)
    for cause, group in alike.items():
        yield from [(cause, group)] if len(group) > _MOST_APART else ((cause, [case]) for case in group)


def device_names(ports: Iterable[Port]) -> tuple[str, ...]:
    return tuple(sorted({port.device.name for port in ports}, key=natural))
