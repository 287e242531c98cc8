"""Desired settings as NX-OS will hold them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Hardware
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold, Trust
from dlnet_cfg.platforms import keysets, switch_wide
from dlnet_cfg.platforms.base import Conflict, Fit, Limitation
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.nxos import dlb, found, gnmi, models, queuing, watchdog
from dlnet_cfg.platforms.nxos.tree import Block

_MIN_MTU = 576
_DEEPEST = 52_428_800
_SUPPORTED = {keys.MTU, keys.LINK_PAUSE, *keys.PFC, *found.CLASSIFICATION, *keysets.QUEUES, *keysets.WATCHDOG}
_SUPPORTED |= {keys.LOAD_BALANCING, *keys.TELEMETRY}


@lru_cache(maxsize=1024)
def fit(hardware: Hardware, settings: Settings) -> Fit:
    draft = Draft("NX-OS", settings)
    _unsupported(draft)
    _mtu(draft, hardware.chip.max_mtu or models.MAX_MTU)
    _pfc(draft)
    _trust(draft)
    _lanes(draft)
    _scheduling(draft)
    for queue in keys.QUEUE:
        _thresholds(draft, queue, hardware.chip.cell)
        _marking(draft, queue)
    _watchdog(draft)
    dlb.fit(draft, hardware)
    gnmi.fit(draft)
    return draft.finished()


def _unsupported(draft: Draft) -> None:
    for key, value in draft.values.items():
        if key == keys.HEADROOM and value is not False:
            message = "NX-OS takes headroom only with pause and resume thresholds, for which no source gives values"
            draft.refuse(key, message, "write buffers: keep, and set `pause buffer-size` by hand; a push keeps it")
        elif key not in _SUPPORTED and not key.startswith(keys.FACT) and value is not False:
            draft.refuse(key, f"{key} cannot be set on NX-OS", "leave it out, or write keep")


def _mtu(draft: Draft, most: int) -> None:
    if (mtu := draft.values.get(keys.MTU)) is None:
        return
    if _MIN_MTU <= mtu <= most:
        draft.round(keys.MTU, mtu + mtu % 2, "an MTU", str(mtu), str(mtu + mtu % 2))
    else:
        draft.refuse(keys.MTU, f"NX-OS takes an MTU from {_MIN_MTU} to {most}, not {mtu}", "use one in that range")


def _pfc(draft: Draft) -> None:
    for key in keys.PFC:
        if draft.values.get(key) in (Duplex.RX, Duplex.TX):
            draft.refuse(key, "NX-OS cannot run PFC in one direction only", "switch it on or off")
    if draft.values.get(keys.PFC[0]) is Duplex.ON:
        draft.refuse(keys.PFC[0], "NX-OS cannot pause qos-group 0", "give the lossless class another priority")
    paused = [key for key in keys.PFC if draft.values.get(key) is Duplex.ON]
    if len(paused) > models.MOST_NO_DROP:
        message = f"NX-OS has at most {models.MOST_NO_DROP} no-drop classes, not {len(paused)}"
        draft.refuse(paused[-1], message, "let lossless classes share a priority")


def _trust(draft: Draft) -> None:
    """There is no trust command: a port trusts the fields that its policy matches on, and has no map for the other."""
    values, trust = draft.values, draft.values.get(keys.TRUST)
    by_dscp = trust is Trust.DSCP or (trust is None and any(key in values for key in keys.DSCP))
    draft.drop(*(keys.PCP if by_dscp else keys.DSCP if trust is Trust.PCP else ()))
    if draft.lanes():
        values[keys.RECLASSIFIED] = False


def _lanes(draft: Draft) -> None:
    values = draft.values
    places: dict[Lane, list[Key[Lane]]] = {}
    for key in (*keys.DSCP, *keys.PCP):
        if (lane := values.get(key)) and lane.priority != lane.queue:
            places.setdefault(lane, []).append(key)
    for (priority, queue), listed in places.items():
        if Duplex.ON in (values.get(keys.PFC[priority]), values.get(keys.PFC[queue])):
            message = (
                f"on NX-OS a lossless priority has the queue with its number alone; priority {priority} has {queue}"
            )
            draft.refuse(listed[0], message, "leave out the class's queue for these switches")
        else:
            message = f"NX-OS knows a lossy class only by its queue, so priority {priority} is held as {queue}"
            draft.note(listed[0], message, "give the class the same priority and queue")
            values.update(dict.fromkeys(listed, Lane(queue, queue)))


def _scheduling(draft: Draft) -> None:
    values = draft.values
    draft.round_shares()
    lowest = next((number for number, queue in enumerate(keys.QUEUE) if values.get(queue.strict)), None)
    if lowest is None:
        return
    fix = "give the strict classes the highest queues"
    if gaps := [number for number in keys.QUEUES[lowest:] if values.get(keys.QUEUE[number].strict) is False]:
        message = f"NX-OS strict queues run down from 7, so queue {lowest} cannot be strict while {gaps[-1]} is not"
        draft.refuse(keys.QUEUE[lowest].strict, message, fix)
    elif lowest == 0:
        draft.refuse(keys.QUEUE[0].strict, "NX-OS cannot make queue 0 strict", fix)
    else:
        values.update({queue.strict: True for queue in keys.QUEUE[lowest:]})


def _thresholds(draft: Draft, queue: QueueKeys, cell: int | None) -> None:
    for key in (queue.ecn_min, queue.ecn_max):
        if (depth := draft.values.get(key)) is None:
            continue
        size = in_bytes(depth, cell)
        if size is None:
            unit = "cells of an unknown size" if depth.unit == "cells" else depth.unit
            draft.refuse(key, f"NX-OS takes ECN thresholds as sizes, not in {unit}", "write them in KiB")
            return
        if size > _DEEPEST:
            message = f"NX-OS takes ECN thresholds up to {units.size(_DEEPEST)}, not {units.depth(depth)}"
            draft.refuse(key, message, "use a smaller one")
        else:
            whole = Threshold(max(1, round(size)), "bytes")
            draft.round(key, whole, "an ECN threshold", units.depth(depth), units.depth(whole))


def _marking(draft: Draft, queue: QueueKeys) -> None:
    values = draft.values
    draft.refuse_wred(queue)
    if values.get(queue.ecn) and not all(
        key in values for key in (queue.ecn_min, queue.ecn_max, queue.ecn_probability)
    ):
        low, high, percent = queuing.USUAL_RAMP
        usual = f"{units.size(low)} to {units.size(high)} at {percent}%"
        message = f"NX-OS sets ECN in one line and a part is kept; where a switch has none, it is taken from {usual}"
        draft.note(queue.ecn, message, "give min, max and probability")
    draft.round_probability(queue, takes_zero=False)


def _watchdog(draft: Draft) -> None:
    values = draft.values
    draft.drop_idle_watchdog()
    if (action := values.get(keys.WATCHDOG_ACTION)) in ("forward", "shutdown"):
        draft.refuse(
            keys.WATCHDOG_ACTION, f"the NX-OS watchdog drops or alerts; it has no {action}", "write action: drop"
        )
    times = {}
    for key, (least, most) in watchdog.LIMITS.items():
        if key in values and least * MILLISECOND <= values[key] <= most * MILLISECOND:
            times[key] = values[key]
        elif key in values:
            message = f"NX-OS takes this watchdog time from {least}ms to {most}ms, not {units.duration(values[key])}"
            draft.refuse(key, message, "use one in that range")
    held = watchdog.nearest(times, watchdog.Timers.of(Block())).times() if times else {}
    for key, time in times.items():
        draft.round(key, held[key], "a watchdog time", units.duration(time), units.duration(held[key]))


def _switch_wide(settings: Settings) -> Iterator[tuple[Key[Any], str, str]]:
    """What a port asks of the whole switch: the key that asks, the subject, and the value in words."""
    if any(settings.get(key) is Duplex.ON for key in keys.PFC):
        for priority, key in enumerate(keys.PFC):
            if key in settings:
                yield key, f"set of no-drop classes for all ports with PFC, and priority {priority}", settings[key]
    for timer, word in zip(found.TIMERS, ("poll", "detect", "restore"), strict=True):
        if timer in settings:
            yield timer, f"watchdog {word} time, and it", units.duration(settings[timer])


def conflicts(device: Device, settings: Mapping[str, Settings]) -> list[Conflict]:
    ports: dict[Settings, list[str]] = {}
    for name, each in settings.items():
        ports.setdefault(each, []).append(name)
    first: dict[Key[Any], tuple[str, list[str]]] = {}
    clashes: dict[tuple[Settings, bool], Conflict] = {}
    # The most common settings go first, so that the odd ones out are blamed.
    for each in sorted(ports, key=lambda each: -len(ports[each])) if len(ports) > 1 else ():
        for key, subject, value in _switch_wide(each):
            usual, holders = first.setdefault(key, (value, ports[each]))
            if value != usual:
                asked = f"{value} on {summary(ports[each])} but {usual} on {summary(holders)}"
                message = f"an NX-OS switch has one {subject} is {asked}"
                limitation = Limitation("unsupported-setting", key, message, "give the switch's ports the same value")
                clashes.setdefault((each, key in keys.PFC), Conflict((*ports[each], *holders), limitation))
    servers = switch_wide.conflicts("an NX-OS switch", settings, keys.TELEMETRY)
    return [*clashes.values(), *dlb.conflicts(device, settings), *servers]
