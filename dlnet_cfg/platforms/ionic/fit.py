"""Desired settings as a Pollara will hold them."""

import difflib
import math
from collections.abc import Iterator
from functools import lru_cache, partial

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.ionic.card import CNP_DSCP, MAX_NO_DROP, MAX_QUEUES, PARAMETER_KEYS, STRICT_RATE
from dlnet_cfg.platforms.linux import steps
from dlnet_cfg.platforms.linux.fit import Draft, refuse, whole_percents

MAX_MTU = 9194  # the port's 9216, less the Ethernet header, a tag and the checksum

_MAX_PARAMETER = 2**32 - 1
# In microseconds, what ethtool can ask for. The card's own limit is not known, and it refuses more.
_LONGEST_MODERATION = 2**32 - 1
_SUPPORTED = steps.SUPPORTED | {keys.CNP_PRIORITY, *PARAMETER_KEYS.values()}
_RAW_NAMES = [name for name in PARAMETER_KEYS if name != CNP_DSCP]
# By name alone: no source gives the units of these options.
_NAMESAKES: dict[str, str] = {
    keys.DCQCN_G: "alpha-update-g",
    keys.DCQCN_ADDITIVE_INCREASE: "ai-rate",
    keys.DCQCN_HYPER_INCREASE: "hai-rate",
    keys.DCQCN_INCREASE_TIMER: "rate-increase-interval",
    keys.DCQCN_ALPHA_TIMER: "alpha-update-interval",
}


@lru_cache(maxsize=1024)
def fit(settings: Settings, max_mtu: int) -> Fit:
    mtu = partial(steps.mtu, "ionic", max_mtu)
    own = (_raw, _unsupported, mtu, _trust, _lanes, _queues, _pause, _shares, _dcqcn, _cnp, _dcbx)
    return steps.fit("ionic", settings, own, _LONGEST_MODERATION)


def _raw(values: Draft) -> Iterator[Limitation]:
    for key in [key for key in values if key.startswith(keys.DCQCN_RAW)]:
        name = key.removeprefix(keys.DCQCN_RAW)
        if name == CNP_DSCP:
            yield refuse(values, key, f"{name} comes from the cnp class", "Give the DSCP to a class with `role: cnp`.")
        elif name not in _RAW_NAMES:
            nearest = difflib.get_close_matches(name, _RAW_NAMES, 1, 0)[0]
            yield refuse(values, key, f"ionic has no DCQCN parameter {name}", f"The nearest name is {nearest}.")
        elif not 0 <= values[key] <= _MAX_PARAMETER:
            fix = f"Give a value from 0 to {_MAX_PARAMETER}."
            yield refuse(values, key, f"ionic cannot set {name} to {values[key]}", fix)


def _unsupported(values: Draft) -> Iterator[Limitation]:
    for key in steps.unsupported(values, _SUPPORTED):
        if name := _NAMESAKES.get(key):
            fix = f"Leave it out for these hosts, and give nicctl's own number as dcqcn.raw.ionic.{name}."
            yield refuse(values, key, f"{key} cannot be set on ionic, where its unit is unconfirmed", fix)
        else:
            yield steps.cannot_set("ionic", values, key)


def _trust(values: Draft) -> Iterator[Limitation]:
    """The card has only the map of the marking that it trusts."""
    yield from steps.one_marking("ionic", values)
    for key in keys.DSCP if values.get(keys.TRUST) is Trust.PCP else keys.PCP:
        values.pop(key, None)


def _map(values: Draft) -> dict[keys.Key[Lane], Lane]:
    return {key: values[key] for key in (*keys.DSCP, *keys.PCP) if key in values}


def _firsts(values: Draft) -> dict[Lane, keys.Key[Lane]]:
    """Each lane, with the first code point that leads to it."""
    return {lane: key for key, lane in reversed(_map(values).items())}


def _lanes(values: Draft) -> Iterator[Limitation]:
    """A queue has the number of its priority, so one that has another is renumbered."""
    firsts, fix = _firsts(values), "Leave `queue` out for these hosts."
    renumbered: Draft = {}
    for priority, queue in sorted(lane for lane in firsts if lane.queue != lane.priority):
        key = firsts[Lane(priority, queue)]
        if sum(other.priority == priority or other.queue == queue for other in firsts) > 1:
            message = f"ionic gives each priority a queue of its own, so priority {priority} cannot use queue {queue}"
            yield Limitation("unsupported-setting", key, message, fix)
            continue
        old, new = keys.QUEUE[queue], keys.QUEUE[priority]
        names: Draft = {old.strict: new.strict, old.share: new.share}
        renumbered |= {names[each]: values.pop(each) for each in names if each in values}
        message = f"ionic numbers a queue by its priority, so queue {queue} becomes {priority}"
        yield Limitation("setting-approximated", key, message, fix)
    values.update(renumbered)
    values.update({key: Lane(lane.priority, lane.priority) for key, lane in _map(values).items()})


def _is_whole(values: Draft) -> bool:
    return any(all(key in values for key in table) for table in (keys.DSCP, keys.PCP))


def _queues(values: Draft) -> Iterator[Limitation]:
    firsts = {lane.priority: key for lane, key in _firsts(values).items()}
    if len(needed := sorted({0, *firsts})) > MAX_QUEUES:
        message = f"ionic has {MAX_QUEUES} queues, and priorities {', '.join(map(str, needed))} need one each"
        fix = "Merge classes, or leave some out for these hosts. Priority 0 always has a queue."
        yield Limitation("unsupported-setting", firsts[needed[MAX_QUEUES]], message, fix)
    for number, queue in enumerate(keys.QUEUE):
        if _is_whole(values) and number not in firsts:
            if values.get(queue.strict) or values.get(queue.share):
                message = f"ionic cannot schedule priority {number}, since nothing maps to it"
                key = queue.strict if values.get(queue.strict) else queue.share
                yield Limitation("unsupported-setting", key, message, "Give its class a DSCP, or no share.")
            values.pop(queue.strict, None)
            values.pop(queue.share, None)
        elif values.get(queue.strict):
            message = f"a strict queue on ionic needs a rate, so no limit becomes {STRICT_RATE} Gb/s"
            fix = "Keep strict priority for small classes, such as CNPs."
            yield Limitation("setting-approximated", queue.strict, message, fix)


def _pause(values: Draft) -> Iterator[Limitation]:
    yield from steps.two_way_pfc("ionic", values)
    lossless = [key for key in keys.PFC if values.get(key) is Duplex.ON]
    if len(lossless) > MAX_NO_DROP:
        message = f"ionic has {MAX_NO_DROP} no-drop classes, and {len(lossless)} priorities have PFC"
        yield Limitation("unsupported-setting", lossless[-1], message, f"Keep PFC on at most {MAX_NO_DROP}.")
    if lossless:
        values.setdefault(keys.LINK_PAUSE, Duplex.OFF)  # the port has one pause type


def _shares(values: Draft) -> Iterator[Limitation]:
    """The card refuses a queue with no share, so each of ours gets at least 1%."""
    mapped = {lane.priority for lane in _map(values).values()}
    ours = [n for n, queue in enumerate(keys.QUEUE) if n in mapped or queue.strict in values or queue.share in values]
    shared = [n for n in ours if not values.get(keys.QUEUE[n].strict)]
    asked = {n: values[keys.QUEUE[n].share] for n in shared if keys.QUEUE[n].share in values}
    total = sum(asked.values())
    if not asked or total > 100 + 1e-6:
        return
    takers = [n for n in shared if n not in asked]
    weights = {n: max(asked[n] if n in asked else (100 - total) / len(takers), 1e-6) for n in shared}
    # With part of the map kept, queues that are not ours may have the rest.
    whole = 100 if takers or _is_whole(values) else max(round(total), len(shared))
    for n, share in whole_percents(weights, whole).items():
        values[keys.QUEUE[n].strict], values[keys.QUEUE[n].share] = False, share
        if n in asked and not math.isclose(share, asked[n]):
            message = f"ionic takes whole percents from 1 that total 100, so {asked[n]:.4g}% becomes {share}%"
            fix = "Give every class that is not strict a share, in whole percents that total 100."
            yield Limitation("setting-approximated", keys.QUEUE[n].share, message, fix)


def _dcqcn(values: Draft) -> Iterator[Limitation]:
    switches = {key: values[key] for key in keys.DCQCN if key in values}
    if set(switches.values()) - {Duplex.ON} and set(switches.values()) - {Duplex.OFF}:
        key = next(key for key, way in switches.items() if way is not Duplex.ON)
        yield refuse(values, key, "ionic has one DCQCN switch for the whole card", "Turn DCQCN on or off.")


def _cnp(values: Draft) -> Iterator[Limitation]:
    """There is no setting for a CNP's priority. It follows from the CNP's DSCP."""
    if (priority := values.get(keys.CNP_PRIORITY)) is None:
        return
    lane = values.get(keys.DSCP[values[keys.CNP_DSCP]]) if keys.CNP_DSCP in values else None
    if lane is None or lane.priority != priority:
        del values[keys.CNP_PRIORITY]
        instead = "the card's choice" if lane is None else lane.priority
        message = f"ionic takes a CNP's priority from its DSCP map, so {priority} becomes {instead}"
        yield Limitation("setting-approximated", keys.CNP_PRIORITY, message, "Trust DSCP, and give CNPs their own.")


def _dcbx(values: Draft) -> Iterator[Limitation]:
    if values.get(keys.DCBX_WILLING):
        yield refuse(values, keys.DCBX_WILLING, "ionic has no LLDP, and so no DCBX", "Leave it out for these hosts.")
    elif any(key in values for key in keys.PFC):
        values[keys.DCBX_WILLING] = False
