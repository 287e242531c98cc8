"""Desired settings as Junos will hold them."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Chip, Device, Hardware
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Threshold, Trust
from dlnet_cfg.platforms import switch_wide, telemetry
from dlnet_cfg.platforms.base import Conflict, Fit, Limitation
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.junos import models
from dlnet_cfg.platforms.junos.found import QOS
from dlnet_cfg.platforms.keysets import POOLS

POLLS = (100, 10, 1)  # milliseconds
FALLBACK_RAMP = (55, 90, 100)  # Juniper's own, for what an intent keeps and a switch does not have
_MIN_MTU = 256
_SERVICES = (keys.LOAD_BALANCING, *keys.TELEMETRY)
_SUPPORTED = frozenset((*QOS, *POOLS, *_SERVICES, keys.MTU, keys.LINK_PAUSE, keys.RECLASSIFIED))
_NO_COMMAND: dict[Key[Any], tuple[str, str]] = {
    keys.BUFFER_ALPHA: ("which alpha each step of Junos's dynamic-threshold stands for is not confirmed", "keep it"),
    keys.HEADROOM: ("Junos works out a port's headroom itself", "give buffers.cable_length instead"),
    keys.HEADROOM_POOL: ("Junos's headroom pool is what the other pools leave", "give buffers.pools instead"),
}


@lru_cache(maxsize=1024)
def fit(hardware: Hardware, settings: Settings) -> Fit:
    draft = Draft("Junos", settings)
    draft.refuse_all_but(_SUPPORTED, _NO_COMMAND)
    _port(draft, hardware.chip)
    _lanes(draft)
    draft.round_shares()
    _buffers(draft)
    for queue in keys.QUEUE:
        _marking(draft, queue, hardware.chip)
    _watchdog(draft)
    telemetry.fit(draft, lacks=(keys.GNMI_CLIENT_CA,), needs=(keys.GNMI_CERTIFICATE,))
    return draft.finished()


def _port(draft: Draft, chip: Chip) -> None:
    draft.bound_mtu(_MIN_MTU, chip.max_mtu or models.MAX_MTU, "we add the Ethernet header, which Junos counts")
    for key in keys.PFC:
        if draft.values.get(key) in (Duplex.RX, Duplex.TX):
            draft.refuse(key, "PFC in one direction only is not written for Junos", "switch it on or off")


def _lanes(draft: Draft) -> None:
    values = draft.values
    trust = values.get(keys.TRUST)
    draft.drop(*(keys.DSCP if trust is Trust.PCP else () if trust is Trust.BOTH else keys.PCP))
    lanes = draft.lanes()
    paused = {lane for lane, _ in lanes if values.get(keys.PFC[lane.priority]) is Duplex.ON}
    if lanes:
        values[keys.RECLASSIFIED] = False
    if trust is Trust.BOTH and paused:
        message = "a Junos port pauses by DSCP or by 802.1p: with both trusted, frames that are not IP are not paused"
        draft.note(keys.TRUST, message, "write trust: dscp")
    for lane, key in lanes:
        if values.get(keys.PFC[lane.priority]) is Duplex.OFF and any(each.queue == lane.queue for each in paused):
            message = f"a Junos queue is lossless or lossy as a whole, and queue {lane.queue} is asked to be both"
            draft.refuse(key, message, "give the class without PFC another queue")


def _buffers(draft: Draft) -> None:
    values = draft.values
    if (length := values.get(keys.CABLE_LENGTH)) is not None:
        metres = max(1, math.ceil(length))
        draft.round(keys.CABLE_LENGTH, float(metres), "a cable length", f"{length:g}m", f"{metres}m")
    pools = [key for key in POOLS if key in values]
    for key in pools:
        draft.percent(key, math.floor(values[key]), "a pool")
    if len(pools) == 1:
        draft.refuse(pools[0], "Junos divides its whole shared buffer at once", "give both lossless and lossy")
    elif sum(values[key] for key in pools) == 100 and any(values.get(key) is Duplex.ON for key in keys.PFC):
        message = "on Junos PFC headroom gets what the two pools leave, and they leave nothing"
        draft.refuse(pools[0], message, "leave it some, as Juniper does with lossless: 66% and lossy: 10%")


def _estimate(draft: Draft, sizes: Mapping[Key[Any], float], chip: Chip) -> None:
    """Takes a full queue for half of its pool, which is where one congested queue stops at an alpha of 1."""
    base = round((chip.buffer or 0) * (draft.values.get(keys.LOSSLESS_POOL) or 100) / 200)
    asked = [units.depth(draft.values[key]) for key in sizes]
    fills = [min(99, max(1, round(100 * size / base))) for size in sizes.values()]
    if len(sizes) == 2 and fills[0] == fills[1] and sorted(set(sizes.values())) == list(sizes.values()):
        fills = [min(fills[0], 98), min(fills[0], 98) + 1]
    draft.values |= {key: Threshold(fill, "percent") for key, fill in zip(sizes, fills, strict=True)}
    held = " and ".join(f"{fill}% (about {fill * base / 1e8:.2g}MB)" for fill in fills)
    message = (
        f"Junos marks by percent of a queue's fill, so {' and '.join(asked)} are held as {held}; "
        f"this is an estimate, which takes a full queue for {base / 1e6:.3g}MB"
    )
    draft.note(next(iter(sizes)), message, "give the Junos switches their thresholds in percent, in an override")


def _marking(draft: Draft, queue: QueueKeys, chip: Chip) -> None:
    values = draft.values
    draft.refuse_wred(queue)
    ramp = {key: values[key] for key in (queue.ecn_min, queue.ecn_max) if key in values}
    sized = {key: in_bytes(depth, chip.cell) for key, depth in ramp.items() if depth.unit != "percent"}
    if sized and (None in sized.values() or not chip.buffer):
        message = "Junos marks by percent of a queue's fill, and sizes cannot be converted without the model's buffer"
        draft.refuse(next(iter(sized)), message, "write the thresholds in percent, or give the switch's model")
    elif sized:
        _estimate(draft, {key: size or 0 for key, size in sized.items()}, chip)
    else:
        _fills(draft, ramp)
    if (probability := values.get(queue.ecn_probability)) is not None:
        draft.percent(queue.ecn_probability, max(math.ceil(min(probability, 1)), round(probability)), "a probability")
    if values.get(queue.ecn) and len(ramp) < 2:
        low, high, _ = FALLBACK_RAMP
        message = f"Junos has no ECN thresholds of its own; a queue that has none set gets {low}% and {high}%"
        draft.note(queue.ecn, message, "give both min and max")


def _fills(draft: Draft, ramp: Mapping[Key[Any], Threshold]) -> None:
    amounts = [depth.amount for depth in ramp.values()]
    fills = [round(amount) for amount in amounts]
    if len(fills) == 2 and fills[0] == fills[1] and amounts[0] <= amounts[1]:
        fills = [min(fills[0], 99), min(fills[0], 99) + 1]  # the two points must differ
    for (key, depth), fill in zip(ramp.items(), fills, strict=True):
        draft.round(key, Threshold(fill, "percent"), "an ECN threshold", units.depth(depth), f"{fill}%")


def _watchdog(draft: Draft) -> None:
    values = draft.values
    draft.drop_idle_watchdog()
    if (poll := values.get(keys.WATCHDOG_POLL)) is not None:
        held = min((each * MILLISECOND for each in POLLS), key=lambda each: max(each, poll) / max(1, min(each, poll)))
        draft.round(keys.WATCHDOG_POLL, held, "a polling interval", units.duration(poll), units.duration(held))
    steps = {keys.WATCHDOG_DETECT: values.get(keys.WATCHDOG_POLL, MILLISECOND), keys.WATCHDOG_RESTORE: MILLISECOND}
    for key, step in steps.items():
        if (time := values.get(key)) is not None:
            held = max(1, (time + step // 2) // step) * step
            draft.round(key, held, "a watchdog time", units.duration(time), units.duration(held))
    if (action := values.get(keys.WATCHDOG_ACTION)) not in (None, "drop", "forward"):
        draft.refuse(keys.WATCHDOG_ACTION, f"the Junos watchdog drops or forwards, and cannot {action}", "write drop")


def conflicts(device: Device, settings: Mapping[str, Settings]) -> Iterator[Conflict]:
    """All of QoS but the shared buffer is bound port by port."""
    yield from switch_wide.conflicts("a Junos switch", settings, _SERVICES)
    for key in POOLS:
        asking = {name: each[key] for name, each in settings.items() if key in each}
        if len(set(asking.values())) > 1:
            asked = " and ".join(
                f"{value:g}% on {summary([name for name in asking if asking[name] == value])}"
                for value in dict.fromkeys(asking.values())
            )
            message, fix = f"a Junos switch has one shared buffer, but {key} is {asked}", "give its ports one value"
            yield Conflict(tuple(asking), Limitation("unsupported-setting", key, message, fix))
        elif asking and (keeping := [name for name in settings if name not in asking]):
            message = f"a Junos switch has one shared buffer, so {key} also holds on {summary(keeping)}"
            fix = "set it on all of the switch's ports, so that it is checked on all of them"
            yield Conflict(tuple(settings), Limitation("setting-approximated", key, message, fix))
