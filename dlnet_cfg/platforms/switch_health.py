"""Puts together what a switch's several outputs show of each port."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Literal

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.shown import count, decimal

Shown = Iterator[tuple[str, Counters]]  # a part of what is known of a port, under any of its names
Direction = Literal["rx", "tx"]

DIRECTIONS: tuple[Direction, ...] = ("rx", "tx")
NO_LIGHT = -40.0  # dBm: the least that a module can report, a tenth of a microwatt
_DARK = -30.0  # some systems report no light as this, and no data-centre receiver works near it
_POWER = re.compile(r"(?<![0-9.])(-?[0-9.]{1,12}|-inf) ?(mW|dBm)")
_FIELDS = tuple(field.name for field in fields(Counters))


def dbm(milliwatts: object) -> float | None:
    power = decimal(milliwatts)
    return None if power is None or power < 0 else round(10 * math.log10(power), 2) if power else NO_LIGHT


def level(shown: object) -> float | None:
    """In dBm, from a power with its unit, such as `0.8625 mW / -0.64 dBm`. No light may be `0.0 mW / - Inf dBm`."""
    figures = {unit: figure for figure, unit in _POWER.findall(str(shown))}
    return decimal(figures["dBm"]) if "dBm" in figures else dbm(figures.get("mW"))


def light(direction: Direction, lane: object, power: object, limits: Sequence[object] = ()) -> tuple[Light, ...]:
    """One lane, or none if it has no reading. All is in dBm, and `limits` rise from low alarm to high alarm."""
    if (level := decimal(power)) is None:
        return ()
    bounds = [None if (bound := decimal(each)) is None else max(bound, NO_LIGHT) for each in limits]
    known = [bound for bound in bounds if bound is not None]
    if len(known) > 1 and known[0] >= known[-1]:
        bounds = []  # a module that has no thresholds shows one figure for them all
    number = count(lane)
    return (Light(direction, 1 if number is None else number, max(level, NO_LIGHT), *bounds),)


def link_downs(changes: object) -> int | None:
    """From a count of changes of state, of which the first is coming up."""
    return None if (number := count(changes)) is None else number // 2


def stalled(events: Iterable[tuple[object, object, object]]) -> tuple[int, ...]:
    """The queues that have stalled more often than they have recovered, from each one's number and two counts."""
    counted = ([count(each) for each in event] for event in events)
    return tuple(n for n, began, ended in counted if n is not None and began and ended is not None and began > ended)


def merged(parts: Iterable[tuple[str, Counters]], port_name: Callable[[None, str], str]) -> dict[str, Counters]:
    """By full name, for data ports. Where two parts give the same figure, the later one stands."""
    found: dict[str, dict[str, Any]] = {}
    for name, part in parts:
        try:
            known = found.setdefault(port_name(None, name), {})
        except ValueError:
            continue
        for field in _FIELDS:
            if (value := getattr(part, field)) is None:
                continue
            if field == "light":
                _add_lanes(known.setdefault(field, {}), value)
            else:
                known[field] = known.get(field, {}) | value if isinstance(value, dict) else value
    return {port: _finished(known) for port, known in found.items()}


def _add_lanes(known: dict[tuple[str, int], Light], lanes: Iterable[Light]) -> None:
    """An output without thresholds does not take away those that another gave."""
    for lane in lanes:
        before = known.get(lane[:2])
        bare = all(limit is None for limit in lane[3:])
        known[lane[:2]] = before._replace(power=lane.power) if before and bare else lane


def _finished(known: dict[str, Any]) -> Counters:
    for field in ("pauses_sent", "pauses_received", "marks"):
        if len(known.get(field, ())) > 1:
            known[field].pop(-1, None)
    if "pauses_sent" in known and "pauses_received" in known:
        known["pause_frames"] = sum(known["pauses_sent"].values()) + sum(known["pauses_received"].values())
    if "light" in known:
        lanes = sorted(known["light"].values(), key=lambda lane: lane[:2])
        known["light"] = in_use(lanes) if known.get("up") else tuple(lanes)
    if known.get("up") is False:
        known.pop("speed", None)
    return Counters(**known)


def in_use(lanes: Sequence[Light]) -> tuple[Light, ...]:
    """A link cannot be up over a dark lane, so one that is dark beside lit ones is a spare part of the module."""
    lit = {lane.direction for lane in lanes if lane.power > _DARK}
    spare = {lane.lane for lane in lanes if lane.power <= _DARK and lane.direction in lit}
    return tuple(lane for lane in lanes if lane.lane not in spare)


def of_ports(found: Mapping[str, Counters], ports: Iterable[str]) -> dict[str, Counters]:
    return {port: found.get(port, Counters()) for port in ports}


def never_stormed(found: Mapping[str, Counters]) -> dict[str, Counters]:
    """For a watchdog that lists a port only once it has fired there."""
    return {port: replace(each, storms=each.storms or 0, stalled=each.stalled or ()) for port, each in found.items()}
