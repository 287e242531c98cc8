"""Desired settings as Cumulus Linux will hold them."""

import math
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Threshold, Trust
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import Fit
from dlnet_cfg.platforms.cumulus import adaptive, gnmi, models, vocabulary
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.shares import whole_percents

_MIN_MTU = 552
_LONGEST_CABLE = 100_000
_SUPPORTED = frozenset((*vocabulary.QOS, keys.MTU, keys.RECLASSIFIED, keys.LOAD_BALANCING, *keys.TELEMETRY))
_SUPPORTED -= {keys.HEADROOM}
# The first release in which NVUE can set each.
_SINCE: dict[Key[Any], tuple[int, int]] = {
    **dict.fromkeys(vocabulary.QOS, (5, 3)),
    keys.LINK_PAUSE: (5, 4),
    keys.BUFFER_ALPHA: (5, 4),
    **dict.fromkeys(keysets.WATCHDOG, (5, 6)),
}
_PERCENT_ECN = (5, 17)


@lru_cache(maxsize=1024)
def fit(hardware: Hardware, settings: Settings) -> Fit:
    draft = Draft("Cumulus Linux", settings)
    release = models.release(hardware)
    _port(draft, hardware, release)
    _lanes(draft)
    _scheduling(draft)
    for queue in keys.QUEUE:
        _marking(draft, queue, hardware.chip.cell, in_percent=release is not None and release >= _PERCENT_ECN)
    _watchdog(draft)
    _buffers(draft)
    adaptive.fit(draft, hardware)
    gnmi.fit(draft, hardware)
    return draft.finished()


def _port(draft: Draft, hardware: Hardware, release: tuple[int, int] | None) -> None:
    values = draft.values
    for key, value in values.items():
        if key in (keys.HEADROOM, keys.HEADROOM_POOL) and value is not False:
            draft.refuse(key, "Cumulus Linux works out its own headroom from a cable length", "give cable_length")
        elif key not in _SUPPORTED and key != keys.HEADROOM and not key.startswith(keys.FACT):
            draft.refuse(key, f"{key} cannot be set on Cumulus Linux", "leave it out, or write keep")
    late = [key for key in _SINCE if release and release < _SINCE[key] and values.get(key) not in (None, False, "off")]
    for key in late[:1]:
        message = f"NVUE sets {key} from release {'.'.join(map(str, _SINCE[key]))} on, not in {hardware.release}"
        draft.refuse(key, message, "upgrade the switch, or write keep")
    draft.bound_mtu(_MIN_MTU, hardware.chip.max_mtu or models.MAX_MTU)


def _lanes(draft: Draft) -> None:
    values = draft.values
    if values.get(keys.TRUST) is Trust.DSCP:
        draft.drop(*keys.PCP)
    if draft.one_queue_each():
        values[keys.RECLASSIFIED] = False


def _scheduling(draft: Draft) -> None:
    values = draft.values
    whole = draft.round_shares()
    has_kept = any(queue.strict not in values for queue in keys.QUEUE)
    if whole and has_kept and values.get(keys.UNLISTED) == "keep":
        left = max(0, 100 - sum(whole.values()))
        message = f"shares add up to 100% at most on Cumulus Linux, so the queues that are kept have at most {left}%"
        draft.note(keys.QUEUE[min(whole)].share, message, "give every queue that carries traffic a class and a share")


def _marking(draft: Draft, queue: QueueKeys, cell: int | None, *, in_percent: bool) -> None:
    values = draft.values
    ramp = {key: values[key] for key in (queue.ecn_min, queue.ecn_max) if key in values}
    for key, depth in ramp.items():
        size = in_bytes(depth, cell)
        if depth.unit == "percent" and not in_percent:
            message = "Cumulus Linux takes ECN thresholds in percent only from release 5.17"
            draft.refuse(key, message, "write them in KiB, or give the switch's `release`")
            break
        if depth.unit != "percent" and size is None:
            message = f"Cumulus Linux takes ECN thresholds in bytes, and {units.depth(depth)} cannot be converted"
            draft.refuse(key, message, "write them in KiB, or give the switch's `model`")
            break
        held = Threshold(round(depth.amount), "percent") if size is None else Threshold(max(1, round(size)), "bytes")
        draft.round(key, held, "an ECN threshold", units.depth(depth), units.depth(held))
    draft.round_probability(queue, takes_zero=True)


def _watchdog(draft: Draft) -> None:
    values = draft.values
    draft.drop_idle_watchdog()
    if values.get(keys.WATCHDOG) and all(values.get(key) is Duplex.OFF for key in (*keys.PFC, keys.LINK_PAUSE)):
        message = "the Cumulus Linux watchdog runs only on a port that pauses, so it is not switched on here"
        draft.note(keys.WATCHDOG, message, "write watchdog: off")
        draft.drop(*keysets.WATCHDOG)
    if restore := values.get(keys.WATCHDOG_RESTORE):
        message = (
            f"the Cumulus Linux watchdog has no restore time: a queue is back in service not after "
            f"{units.duration(restore)}, but at the first poll that sees no storm"
        )
        draft.note(keys.WATCHDOG_RESTORE, message, "leave restore out for these switches")
    if restore or values.get(keys.WATCHDOG):
        values[keys.WATCHDOG_RESTORE] = 0
    if (action := values.get(keys.WATCHDOG_ACTION, "drop")) != "drop":
        message = f"the Cumulus Linux watchdog always drops, and cannot {action}"
        draft.refuse(keys.WATCHDOG_ACTION, message, "write action: drop")
    _timers(draft)


def _timers(draft: Draft) -> None:
    """The detection time is a whole number of polls."""
    poll, detect = draft.values.get(keys.WATCHDOG_POLL), draft.values.get(keys.WATCHDOG_DETECT)
    if poll is not None:
        _time(draft, keys.WATCHDOG_POLL, 1, vocabulary.POLLS)
        if detect is not None and detect >= poll:
            step = max(1, round(poll / MILLISECOND))
            _time(draft, keys.WATCHDOG_DETECT, step, vocabulary.ROBUSTNESSES)
    elif detect is not None and not (detect % MILLISECOND == 0 and vocabulary.poll_for(detect // MILLISECOND)):
        _time(draft, keys.WATCHDOG_DETECT, vocabulary.DEFAULT_POLL, vocabulary.ROBUSTNESSES)


def _time(draft: Draft, key: Key[int], milliseconds: int, counts: range) -> None:
    step = milliseconds * MILLISECOND
    draft.round_time(key, step, counts[0] * step, counts[-1] * step)


def _buffers(draft: Draft) -> None:
    values = draft.values
    if all(values.get(key) is Duplex.OFF for key in keys.PFC):
        draft.drop(keys.CABLE_LENGTH)
    if (length := values.get(keys.CABLE_LENGTH)) is not None:
        if length > _LONGEST_CABLE:
            message = f"Cumulus Linux takes a cable length of at most {_LONGEST_CABLE}m, not {length:g}m"
            draft.refuse(keys.CABLE_LENGTH, message, "use a shorter one")
        metres = max(1, math.ceil(length))
        draft.round(keys.CABLE_LENGTH, float(metres), "a cable length", f"{length:g}m", f"{metres}m")
    asked = {at: values[key] for at, key in enumerate(keysets.POOLS) if values.get(key, False) is not False}
    for at, percent in whole_percents(asked).items():
        draft.round(keysets.POOLS[at], float(percent), "a pool", f"{asked[at]:g}%", f"{percent}%")
    for key, extreme in ((keys.LOSSY_POOL, 0), (keys.LOSSLESS_POOL, 100)):
        if values.get(key) == extreme:
            draft.refuse(key, "Cumulus Linux keeps at least 1% for its lossy pool", "leave the lossy pool 1% or more")
            break
    if values.get(keys.BUFFER_ALPHA, False) is not False:
        draft.round_alpha(list(vocabulary.ALPHAS.values()))
