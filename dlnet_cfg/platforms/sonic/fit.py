"""Desired settings as SONiC will hold them."""

import math
from collections.abc import Mapping
from functools import lru_cache

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Hardware
from dlnet_cfg.fabric.units import MILLISECOND, SECOND
from dlnet_cfg.fabric.values import ClassRole, Duplex, Threshold, Trust
from dlnet_cfg.platforms import switch_wide
from dlnet_cfg.platforms.base import Conflict, Fit, Limitation
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.sonic import gnmi, models, vocabulary

_MIN_MTU = 68
_USUAL_LENGTHS = (5, 40, 300)
_TIMERS = {keys.WATCHDOG_DETECT: 5 * SECOND, keys.WATCHDOG_RESTORE: 60 * SECOND, keys.WATCHDOG_POLL: SECOND}
_SHORTEST_TIMER = 100 * MILLISECOND


@lru_cache(maxsize=1024)
def fit(hardware: Hardware, settings: Settings) -> Fit:
    draft = Draft("SONiC", settings)
    _port(draft, hardware)
    _lanes(draft)
    _pauses(draft)
    _scheduling(draft)
    for queue in keys.QUEUE:
        _marking(draft, queue, hardware.chip.cell)
    _watchdog(draft)
    _cable(draft, hardware)
    gnmi.fit(draft, hardware)
    return draft.finished()


def _port(draft: Draft, hardware: Hardware) -> None:
    for key in draft.values:
        if key.startswith("buffers.") and key not in vocabulary.WRITABLE:
            message = f"{key} cannot be set on SONiC, which sizes its buffers from the HwSKU and the cable's length"
            draft.refuse(key, message, "write keep for these switches, and give each link its length")
        elif key == keys.LOAD_BALANCING:
            if draft.values[key] != "ecmp":
                draft.refuse(key, "community SONiC has no dynamic load balancing", "write ecmp for these switches")
        elif key not in vocabulary.WRITABLE and key not in keys.TELEMETRY and not key.startswith(keys.FACT):
            draft.refuse(key, f"{key} cannot be set on SONiC", "leave it out, or write keep")
    draft.bound_mtu(_MIN_MTU, hardware.chip.max_mtu or models.MAX_MTU)
    if draft.values.get(keys.LINK_PAUSE, Duplex.OFF) is not Duplex.OFF:
        draft.refuse(keys.LINK_PAUSE, "SONiC has no setting for link-level pause", "use PFC")


def _lanes(draft: Draft) -> None:
    """A port trusts whatever it has a map for."""
    values = draft.values
    trust = values.get(keys.TRUST, Trust.DSCP)
    draft.drop(*{Trust.DSCP: keys.PCP, Trust.PCP: keys.DSCP}.get(trust, ()))
    for lane, key in draft.one_queue_each():
        if lane.priority != lane.queue and values.get(keys.PFC[lane.priority]) is Duplex.ON:
            message = f"SONiC buffers and watches lossless priority {lane.priority} in its own queue, not {lane.queue}"
            draft.refuse(key, message, "leave out the class's queue")
    named = [key for key in keys.DSCP if key in values]
    if 0 < len(named) < len(keys.DSCP):
        message = "SONiC binds a whole DSCP map: push carries the kept DSCPs over, compile leaves them in class 0"
        draft.note(keys.UNLISTED, message, "add a default class, or use push")


def _pauses(draft: Draft) -> None:
    for priority, key in enumerate(keys.PFC):
        state = draft.values.get(key, Duplex.OFF)
        if state in (Duplex.RX, Duplex.TX):
            draft.refuse(key, "SONiC cannot run one priority's PFC in one direction only", "switch it on or off")
        elif state is Duplex.ON and priority == vocabulary.LOSSY_GROUP:
            draft.refuse(key, "SONiC holds all lossy traffic in priority group 0", "use priority 3 or 4")
        elif state is Duplex.ON and priority not in vocabulary.STOCK_LOSSLESS:
            message = f"SONiC's stock egress buffers are lossless in queues 3 and 4; queue {priority} keeps its own"
            draft.note(key, message, "use priority 3 or 4, or bind a lossless profile in BUFFER_QUEUE")


def _scheduling(draft: Draft) -> None:
    values = draft.values
    shares = draft.round_shares()
    classes = values.get(keys.CLASSES, ())
    has_default = values.get(keys.UNLISTED) != "keep" and any(each.role is ClassRole.DEFAULT for each in classes)
    if has_default and sum(shares.values()) == 100:
        # Weights are a ratio, so one that is left on an idle queue would dilute ours.
        for queue in keys.QUEUE:
            if not values.setdefault(queue.strict, False):
                values.setdefault(queue.share, 0.0)


def _marking(draft: Draft, queue: QueueKeys, cell: int | None) -> None:
    values = draft.values
    draft.refuse_wred(queue)
    ramp = {key: values[key] for key in (queue.ecn_min, queue.ecn_max) if key in values}
    for key, depth in ramp.items():
        if (size := in_bytes(depth, cell)) is None:
            cause = ", and this model's cell size is not known" if depth.unit == "cells" else f", not in {depth.unit}"
            draft.refuse(key, f"SONiC takes ECN thresholds in bytes{cause}", "write them in KiB for the SONiC switches")
            break
        values[key] = Threshold(size, "bytes")
        draft.round(key, Threshold(round(size), "bytes"), "a threshold", units.size(size), units.size(round(size)))
    if values.get(queue.ecn) and len(ramp) < 2:
        stock = " to ".join(map(units.size, vocabulary.STOCK_RAMP))
        message = f"SONiC has no ECN thresholds of its own; a queue that has none set gets {stock}"
        draft.note(queue.ecn, message, "give both min and max")
    draft.round_probability(queue, takes_zero=True)


def _watchdog(draft: Draft) -> None:
    values = draft.values
    draft.drop_idle_watchdog()
    for key, most in _TIMERS.items():
        if _SHORTEST_TIMER <= values.get(key, 0) < values.get(keys.WATCHDOG_POLL, 0):
            draft.refuse(key, "SONiC takes no watchdog time below the poll interval", "lower poll")
        else:
            draft.round_time(key, MILLISECOND, _SHORTEST_TIMER, most)
    if values.get(keys.WATCHDOG_ACTION) == "shutdown":
        draft.refuse(keys.WATCHDOG_ACTION, "the SONiC watchdog cannot shut a port", "write action: drop")


def _cable(draft: Draft, hardware: Hardware) -> None:
    """The traditional buffer model makes headroom only for a length that is exactly in the HwSKU's table."""
    values, model = draft.values, models.find(hardware.model)
    speed, real = values.pop(keys.LINK_SPEED, None), values.pop(keys.LINK_LENGTH, None)
    is_lossless = any(values.get(key) is Duplex.ON for key in keys.PFC)
    asked = values.get(keys.CABLE_LENGTH, real if is_lossless else None)
    if asked is None:
        return
    listed = () if models.is_dynamic(hardware) else model.lengths if model else _USUAL_LENGTHS
    held = float(next((each for each in listed if each >= asked), max(1, math.ceil(asked))))
    if keys.CABLE_LENGTH in values:
        draft.round(keys.CABLE_LENGTH, held if asked else 0.0, "a cable length", f"{asked:g}m", f"{held:g}m")
    values.setdefault(keys.CABLE_LENGTH, held)
    if not listed or not is_lossless:
        return
    if model is None:
        message = (
            f"the HwSKU's headroom table is not known; a cable of {asked:g}m is set as {held:g}m, which it may lack"
        )
        draft.note(keys.CABLE_LENGTH, message, "check pg_profile_lookup.ini on the switch, or give a known model")
    elif held not in listed or model.lacks_headroom(speed, held):
        values[keys.HEADROOM_SOURCE] = "unlisted"


def conflicts(device: Device, settings: Mapping[str, Settings]) -> list[Conflict]:
    return [*_polls(settings), *switch_wide.conflicts("a SONiC switch", settings, keys.TELEMETRY)]


def _polls(settings: Mapping[str, Settings]) -> list[Conflict]:
    polls = {name: each[keys.WATCHDOG_POLL] for name, each in settings.items() if keys.WATCHDOG_POLL in each}
    if len(set(polls.values())) < 2:
        return []
    asked = " and ".join(
        f"{units.duration(poll)} on {summary(name for name in polls if polls[name] == poll)}"
        for poll in sorted(set(polls.values()))
    )
    message = f"a SONiC switch has one watchdog poll interval, but it is {asked}"
    fix = "give all of the switch's ports the same value"
    return [Conflict(tuple(polls), Limitation("unsupported-setting", keys.WATCHDOG_POLL, message, fix))]
