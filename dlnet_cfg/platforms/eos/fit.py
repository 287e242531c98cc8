"""Desired settings as EOS will hold them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.fabric.units import MILLISECOND, SECOND
from dlnet_cfg.fabric.values import ClassRole, Duplex, Threshold, Trust
from dlnet_cfg.platforms import keysets, switch_wide
from dlnet_cfg.platforms.base import Conflict, Fit, Limitation
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.eos import gnmi, models, vocabulary
from dlnet_cfg.platforms.eos.scheduling import effective_shares
from dlnet_cfg.platforms.shares import whole_percents

_MIN_MTU = 68
_NO_POOLS = ("EOS does not divide its buffer into pools by percent", "leave pools out; alpha bounds what a port takes")
_NO_COMMAND = {
    keys.LOSSLESS_POOL: _NO_POOLS,
    keys.LOSSY_POOL: _NO_POOLS,
    keys.CABLE_LENGTH: ("EOS does not work out headroom from a cable length", "give the headroom itself"),
}
_SUPPORTED = frozenset((*vocabulary.EVERYTHING, *vocabulary.SERVICES))
# Step, least and most.
_TIMERS = {
    keys.WATCHDOG_DETECT: (10 * MILLISECOND, 10 * MILLISECOND, 60 * SECOND),
    keys.WATCHDOG_RESTORE: (10 * MILLISECOND, 10 * MILLISECOND, 60 * SECOND),
    keys.WATCHDOG_POLL: (MILLISECOND, 5 * MILLISECOND, 30 * SECOND),
}


@lru_cache(maxsize=1024)
def fit(hardware: Hardware, settings: Settings) -> Fit:
    draft = Draft("EOS", settings)
    for key in draft.values:
        if key not in _SUPPORTED and not key.startswith(keys.FACT):
            draft.refuse(key, *_NO_COMMAND.get(key, (f"{key} cannot be set on EOS", "leave it out, or write keep")))
    _port(draft, hardware)
    _lanes(draft, hardware)
    _scheduling(draft)
    for queue in keys.QUEUE:
        _marking(draft, queue, hardware.chip.cell)
    _watchdog(draft)
    _buffers(draft, hardware)
    _balancing(draft, hardware)
    gnmi.fit(draft, hardware.release)
    return draft.finished()


def _port(draft: Draft, hardware: Hardware) -> None:
    most = hardware.chip.max_mtu or models.MAX_MTU
    mtu = draft.values.get(keys.MTU)
    if mtu is not None and not _MIN_MTU <= mtu <= most:
        message = f"EOS takes an IP MTU from {_MIN_MTU} to {most}, not {mtu}"
        draft.refuse(keys.MTU, message, f"use at most {most}; the switch adds the Ethernet header itself")
    if draft.values.get(keys.TRUST) is Trust.BOTH:
        draft.refuse(keys.TRUST, "an EOS port trusts DSCP or 802.1p, not both", "write trust: dscp")
    for key in keys.PFC:
        if draft.values.get(key) in (Duplex.RX, Duplex.TX):
            draft.refuse(key, "EOS cannot run PFC in one direction only", "switch it on or off")


def _lanes(draft: Draft, hardware: Hardware) -> None:
    values = draft.values
    if values.get(keys.TRUST) is Trust.DSCP:
        for key in keys.PCP:
            values.pop(key, None)
    lanes = {values[key]: key for key in reversed(keysets.LANES) if key in values}
    if lanes:
        values[keys.RECLASSIFIED] = False
    model = models.find(hardware.model)
    queues: dict[int, int] = {}
    for lane, key in sorted(lanes.items()):
        if (first := queues.setdefault(lane.priority, lane.queue)) != lane.queue:
            message = f"EOS gives a priority one queue, and priority {lane.priority} is in {first} and {lane.queue}"
            draft.refuse(key, message, "give these classes the same queue, or different priorities")
        elif model and model.reserves_class_7 and 7 in lane and lane.priority != lane.queue:
            message = f"a {model.name} keeps priority 7 and queue 7 together, for control traffic"
            draft.refuse(key, message, "leave out the class's queue")


def _scheduling(draft: Draft) -> None:
    values = draft.values
    asked = {number: values[queue.share] for number, queue in enumerate(keys.QUEUE) if queue.share in values}
    for number, percent in whole_percents(asked).items():
        draft.round(keys.QUEUE[number].share, float(percent), "a share", f"{asked[number]:.4g}%", f"{percent}%")
        values.setdefault(keys.QUEUE[number].strict, False)
        if not percent and sum(asked.values()) < 99.5:
            message = "EOS has no share of 0%: a queue without one gets a part of what the others leave"
            draft.refuse(keys.QUEUE[number].share, message, "give it 1%, or give the others 100%")
    strict = {number: values[queue.strict] for number, queue in enumerate(keys.QUEUE) if queue.strict in values}
    top = max((number for number in strict if not strict[number]), default=-1)
    for number in strict:
        if strict[number] and number < top:
            message = f"on EOS, strict queue {number} cannot be below round-robin queue {top}"
            draft.refuse(keys.QUEUE[number].strict, message, "give the strict classes the highest queues")
    if asked:
        _unnamed_queues(draft, top)


def _unnamed_queues(draft: Draft, top: int) -> None:
    """Owns the queues of no class, where a leftover share would dilute ours or demote a strict queue."""
    values = draft.values
    classes = values.get(keys.CLASSES, ())
    if values.get(keys.UNLISTED) == "keep" or all(each.role is not ClassRole.DEFAULT for each in classes):
        return
    named = {each.priority if each.queue is None else each.queue for each in classes}
    if None in named:
        return  # a class whose queue is kept may be in any of them
    unnamed = [number for number in keys.QUEUES if number not in named and keys.QUEUE[number].strict not in values]
    values.update({keys.QUEUE[number].strict: number > top for number in unnamed})
    percents = {number: values.get(keys.QUEUE[number].share) for number in range(top + 1)}
    if all(number in unnamed or percent is not None for number, percent in percents.items()):
        shares = effective_shares({number: percent or None for number, percent in percents.items()})
        values.update({keys.QUEUE[number].share: shares[number] for number in unnamed if number < top})


def _marking(draft: Draft, queue: QueueKeys, cell: int | None) -> None:
    values = draft.values
    if values.get(queue.wred):
        draft.refuse(queue.wred, "dropping early is not written for EOS", "mark with ecn instead")
    ramp = {key: values[key] for key in (queue.ecn_min, queue.ecn_max) if key in values}
    kinds = {depth.unit for depth in ramp.values()}
    if "percent" in kinds:
        message = "EOS takes ECN thresholds as sizes, not as a percentage of the queue"
        draft.refuse(next(iter(ramp)), message, "write them in KiB or cells for the EOS switches")
    elif len(kinds) > 1 and None in (in_bytes(depth, cell) for depth in ramp.values()):
        message = "EOS takes both ECN thresholds in one unit, and this model's cell size is not known"
        draft.refuse(queue.ecn_max, message, "write both in the same unit")
    else:
        for key, depth in ramp.items():
            values[key] = depth = Threshold(in_bytes(depth, cell) or 0, "bytes") if len(kinds) > 1 else depth
            whole = Threshold(max(1, round(depth.amount)), depth.unit)
            draft.round(key, whole, "an ECN threshold", units.depth(depth), units.depth(whole))
    if values.get(queue.ecn) and len(ramp) < 2:
        message = "EOS sets ECN in one line and a threshold is kept: push uses the switch's own, compile omits the line"
        draft.note(queue.ecn, message, "give both min and max")
    probability = values.get(queue.ecn_probability)
    if probability is not None and probability < 1:
        message = f"EOS cannot mark with a probability of {probability:g}%; the least is 1%"
        draft.refuse(queue.ecn_probability, message, "write 1%, and raise max to keep the slope")
    elif probability is not None:
        percent = float(round(probability))
        draft.round(queue.ecn_probability, percent, "a marking probability", f"{probability:g}%", f"{percent:g}%")


def _watchdog(draft: Draft) -> None:
    values = draft.values
    if values.get(keys.WATCHDOG) is False:
        for unused in set(keysets.WATCHDOG) - {keys.WATCHDOG}:
            values.pop(unused, None)
    for key, (step, least, most) in _TIMERS.items():
        if (time := values.get(key)) is None:
            continue
        if least <= time <= most:
            held = (time + step // 2) // step * step
            draft.round(key, held, "a watchdog time", units.duration(time), units.duration(held))
        else:
            limits = f"from {units.duration(least)} to {units.duration(most)}"
            draft.refuse(key, f"EOS takes this watchdog time {limits}, not {units.duration(time)}", "use one in range")
    if values.get(keys.WATCHDOG_ACTION) == "forward":
        draft.refuse(keys.WATCHDOG_ACTION, "the EOS watchdog cannot forward a stuck queue", "write action: drop")
    if values.get(keys.WATCHDOG):
        values.setdefault(keys.WATCHDOG_ACTION, "drop")  # left alone, it error-disables the port
        if keys.WATCHDOG_DETECT not in values:
            fallback = units.duration(vocabulary.FALLBACK_TIMEOUT)
            message = f"the EOS watchdog has no timeout of its own; a switch that has none set gets {fallback}"
            draft.note(keys.WATCHDOG, message, f"write watchdog: {{detect: {fallback}}}")


def _buffers(draft: Draft, hardware: Hardware) -> None:
    for key, word in vocabulary.BUFFER_WORDS.items():
        if (value := draft.values.get(key, False)) is False:
            continue
        if not vocabulary.has_mmu_profiles(hardware.model):
            message = f"a {hardware.model} has deep buffers, and no {word} to set"
            draft.refuse(key, message, "write buffers: keep for these switches")
        elif key == keys.BUFFER_ALPHA:
            _alpha(draft, value)
        elif value < 1:
            draft.refuse(key, f"EOS has no {word} of {units.size(value)}", "leave it out, or write keep")


def _alpha(draft: Draft, alpha: Fraction) -> None:
    least, *_, most = vocabulary.ALPHAS
    if least <= alpha <= most:
        nearest = min(vocabulary.ALPHAS, key=lambda each: max(each / alpha, alpha / each))
        draft.round(keys.BUFFER_ALPHA, nearest, "an alpha", str(alpha), str(nearest))
    else:
        message = f"EOS takes an alpha from {least} to {most}, not {alpha}"
        draft.refuse(keys.BUFFER_ALPHA, message, "use a power of two in that range")


def _balancing(draft: Draft, hardware: Hardware) -> None:
    mode = draft.values.get(keys.LOAD_BALANCING, "ecmp")
    if mode != "ecmp" and not vocabulary.has_mmu_profiles(hardware.model):
        message = f"a {hardware.model} has deep buffers, and is not known to have dynamic load balancing"
        draft.refuse(keys.LOAD_BALANCING, message, "write ecmp for these switches")
    elif mode == "per-packet":
        message = "no source confirms the EOS command that balances each packet"
        draft.refuse(keys.LOAD_BALANCING, message, "write flowlet; or write keep, and set it by hand")


def _amount(key: Key[Any], value: Any) -> str:
    if value is False:
        return "the platform's own"
    return str(value) if key == keys.BUFFER_ALPHA else units.size(value)


def _switch_wide(settings: Settings) -> Iterator[tuple[str, str, Key[Any]]]:
    """What a port asks of the whole switch: the subject, the value in words, and the key that asks."""
    for name, field in (("DSCP", keys.DSCP), ("802.1p value", keys.PCP)):
        for value, key in enumerate(field):
            if lane := settings.get(key):
                yield f"priority for {name} {value}", str(lane.priority), key
                yield f"queue for priority {lane.priority}", str(lane.queue), key
    for timer, word in vocabulary.WATCHDOG_TIMERS.items():
        if timer in settings:
            yield f"watchdog {word}", units.duration(settings[timer]), timer
    if keys.WATCHDOG_ACTION in settings:
        yield "watchdog action", settings[keys.WATCHDOG_ACTION], keys.WATCHDOG_ACTION
    for buffer, word in vocabulary.BUFFER_WORDS.items():
        if buffer in settings:
            yield word, _amount(buffer, settings[buffer]), buffer


@lru_cache(maxsize=256)
def _disagreements(distinct: tuple[Settings, ...]) -> list[tuple[Settings, Settings, str, str, str, Key[Any]]]:
    """The first disagreement of each kind between two ports' settings; the rest have the same cause."""
    first: dict[str, tuple[str, Settings]] = {}
    found = {}
    for settings in distinct:
        for subject, value, key in _switch_wide(settings):
            held, holder = first.setdefault(subject, (value, settings))
            if held != value and holder is not settings:
                kind = (settings, holder, key in keysets.LANES or key)
                if kind not in found:
                    found[kind] = (settings, holder, subject, value, held, key)
    return list(found.values())


def conflicts(settings: Mapping[str, Settings]) -> list[Conflict]:
    distinct = tuple(dict.fromkeys(settings.values()))
    if len(distinct) < 2:
        return []
    services = switch_wide.conflicts("an EOS switch", settings, vocabulary.SERVICES)
    return [*_refusals(settings, distinct), *_spills(settings, distinct), *services]


def _spills(settings: Mapping[str, Settings], distinct: tuple[Settings, ...]) -> Iterator[Conflict]:
    """A buffer setting that only some ports ask for reaches the others too."""
    for key, word in vocabulary.BUFFER_WORDS.items():
        asked = {_amount(key, each[key]) for each in distinct if key in each}
        if len(asked) == 1 and any(key not in each for each in distinct):
            keeping = [name for name in settings if key not in settings[name]]
            message = f"an EOS switch has one {word}, so {asked.pop()} also holds on {summary(keeping)}"
            fix = "set it on all of the switch's ports, so that it is checked on all of them"
            yield Conflict(tuple(settings), Limitation("setting-approximated", key, message, fix))


def _refusals(settings: Mapping[str, Settings], distinct: tuple[Settings, ...]) -> list[Conflict]:
    if not _disagreements(distinct):
        return []
    ports = {one: tuple(name for name in settings if settings[name] is one) for one in distinct}
    found = []
    # The most common settings go first, so that the odd ones out are blamed.
    for odd, usual, subject, value, held, key in _disagreements(tuple(sorted(ports, key=lambda s: -len(ports[s])))):
        asked = f"{value} on {summary(ports[odd])} and {held} on {summary(ports[usual])}"
        message = f"an EOS switch has one {subject}, but it is {asked}"
        limitation = Limitation("unsupported-setting", key, message, "give all of the switch's ports the same value")
        found.append(Conflict(ports[odd] + ports[usual], limitation))
    return found
