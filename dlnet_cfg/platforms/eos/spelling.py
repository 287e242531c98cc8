"""Neutral settings as EOS lines. Compile and push both write from here."""

import re
from collections.abc import Iterable
from decimal import Decimal

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings, Values
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.eos import grammar, vocabulary
from dlnet_cfg.platforms.eos.grammar import DLB, MMU, PFC, WATCHDOG, Line, Ramp, queue_slot

# What slots should hold; None for a slot that should be empty.
Edits = dict[str, Line | None]

OURS = "DLNET"
PROFILE = f"{OURS}-ROCE"
MMU_PROFILE = f"{OURS}-MMU"

# The larger unit first.
_UNITS = {
    "cells": (("segments", 1),),
    "bytes": (("kbytes", 1024), ("bytes", 1)),
    "microseconds": (("milliseconds", 1000), ("microseconds", 1)),
}


def lines(place: str, *texts: str, mode: str = "") -> Edits:
    """Our own lines go through the grammar too, so that we never write what we cannot read back."""
    edits: Edits = {}
    for text in texts:
        found = grammar.statement(place, text, mode)
        if found is None:
            raise CannotChangeError(f"EOS has no command `{text}`")
        edits[found[0]] = found[1]
    return edits


def profile_for(port: str) -> str:
    """The name of a second profile, after the first port that needs it."""
    return f"{PROFILE}-{port[:2]}" + "-".join(re.findall("[0-9]+", port))


def ecn_line(ramp: Ramp) -> str | None:
    """None if the thresholds have no unit in common."""
    if ramp.low.unit != ramp.high.unit or ramp.low.unit not in _UNITS:
        return None
    low, high = round(ramp.low.amount), round(ramp.high.amount)
    unit, size = next((unit, size) for unit, size in _UNITS[ramp.low.unit] if low % size == high % size == 0)
    text = f"random-detect ecn minimum-threshold {low // size} {unit} maximum-threshold {high // size} {unit}"
    if ramp.probability is not None:
        text += f" max-mark-probability {ramp.probability}"
    return text if ramp.weight is None else f"{text} weight {ramp.weight}"


def ramp_of(settings: Settings, queue: int) -> Ramp | None:
    of = keys.QUEUE[queue]
    low = settings.get(of.ecn_min)
    high, probability = settings.get(of.ecn_max), settings.get(of.ecn_probability)
    return Ramp(low, high, None if probability is None else round(probability), None) if low and high else None


def _queue(settings: Settings, number: int, keyword: str) -> Edits:
    queue, mode = keys.QUEUE[number], f"{keyword} {number}"
    edits: Edits = {}
    if queue.strict in settings:
        edits |= lines("queue", "priority strict" if settings[queue.strict] else "no priority", mode=mode)
    share = settings.get(queue.share)
    if share and share == int(share):
        edits |= lines("queue", f"bandwidth percent {int(share)}", mode=mode)
    elif share is not None or settings.get(queue.strict):
        edits[queue_slot(number, "percent")] = None  # any other share is what the rest leave over
    ramp = ramp_of(settings, number)
    if settings.get(queue.ecn) is False:
        edits[queue_slot(number, "ecn")] = None
    elif ramp and (text := ecn_line(ramp)):
        edits |= lines("queue", text, mode=mode)
    if settings.get(queue.wred) is False:
        edits |= dict.fromkeys(queue_slot(number, name) for name in grammar.WRED_SLOTS)
    return edits


def _pfc(settings: Settings) -> Edits:
    wanted = {priority: settings[key] is Duplex.ON for priority, key in enumerate(keys.PFC) if key in settings}
    edits: Edits = {}
    if any(wanted.values()):
        edits |= lines("profile", f"{PFC} on")
    elif len(wanted) == len(keys.PFC):
        edits["pfc"] = None
    for priority, on in wanted.items():
        edits |= lines("profile", f"{PFC} priority {priority} no-drop") if on else {f"pfc {priority}": None}
    return edits


def profile(settings: Settings, keyword: str, *, watched: bool) -> Edits:
    """What a port's profile holds. `watched` says that the switch runs the watchdog, for some port or other."""
    edits: Edits = {}
    trust = settings.get(keys.TRUST)
    if trust is Trust.NONE:
        edits |= lines("profile", "no qos trust")
    elif trust in vocabulary.TRUST_WORDS:
        edits |= lines("profile", f"qos trust {vocabulary.TRUST_WORDS[trust]}")
    edits |= _pfc(settings)
    if settings.get(keys.WATCHDOG):
        edits["unwatched"] = None
    elif keys.WATCHDOG in settings and watched:
        edits |= lines("profile", f"no {WATCHDOG}")
    for number in keys.QUEUES:
        edits |= _queue(settings, number, keyword)
    return edits


def link_pause(settings: Settings) -> Edits:
    pause = settings.get(keys.LINK_PAUSE)
    edits: Edits = {}
    for word, half in (("send", Duplex.TX), ("receive", Duplex.RX)) if pause else ():
        edits |= lines("interface", f"flowcontrol {word} on") if pause in (Duplex.ON, half) else {f"pause {word}": None}
    return edits


def maps(ports: Iterable[Settings], keyword: str) -> Edits:
    classes: dict[str, str] = {}
    queues: dict[int, int] = {}
    for settings in ports:
        for field, field_keys in (("cos", keys.PCP), ("dscp", keys.DSCP)):
            for value, key in enumerate(field_keys):
                if lane := settings.get(key):
                    classes[key] = f"qos map {field} {value} to traffic-class {lane.priority}"
                    queues[lane.priority] = lane.queue
    edits = lines("switch", *(classes[key] for key in (*keys.PCP, *keys.DSCP) if key in classes))
    for priority, queue in sorted(queues.items()):
        if priority == queue:
            # Sources agree on this default but not on the line's keyword, and one refused line fails a whole push.
            edits[f"class {priority}"] = None
        else:
            edits |= lines("switch", f"qos map traffic-class {priority} to {keyword} {queue}")
    return edits


def mmu_profile(values: Values) -> Edits:
    """A value of False asks for the platform's own."""
    edits: Edits = {}
    if (alpha := values.get(keys.BUFFER_ALPHA)) is not None:
        edits |= {"alpha": None} if alpha is False else lines("mmu", f"ingress threshold {alpha}")
    if (size := values.get(keys.HEADROOM)) is not None:
        edits |= {"headroom": None} if size is False else lines("mmu", f"ingress headroom bytes {size}")
    return edits


def mmu_apply(name: str) -> Edits:
    return lines("switch", f"{MMU} queue profile {name} apply")


def headroom_pool(values: Values) -> Edits:
    if (size := values.get(keys.HEADROOM_POOL)) is None:
        return {}
    return {"headroom pool": None} if size is False else lines("switch", f"{MMU} headroom-pool limit bytes {size}")


def balancing(ports: Iterable[Settings]) -> Edits:
    modes = {settings.get(keys.LOAD_BALANCING) for settings in ports}
    return lines("switch", DLB) if "flowlet" in modes else {"dlb": None} if "ecmp" in modes else {}


def seconds(nanoseconds: int) -> str:
    return f"{Decimal(nanoseconds) / SECOND:f}"


def timer(word: str, nanoseconds: int) -> Edits:
    return lines("switch", f"{WATCHDOG} default {word} {seconds(nanoseconds)}")


def watchdog(ports: Iterable[Settings]) -> Edits:
    edits: Edits = {}
    for settings in ports:
        for key, word in vocabulary.WATCHDOG_TIMERS.items():
            if key in settings:
                edits |= timer(word, settings[key])
        if action := settings.get(keys.WATCHDOG_ACTION):
            edits |= lines("switch", f"{WATCHDOG} action {vocabulary.ACTION_WORDS[action]}")
    return edits
