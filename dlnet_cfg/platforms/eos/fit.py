"""Desired settings as EOS will hold them."""

from functools import lru_cache

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.fabric.units import MILLISECOND, SECOND
from dlnet_cfg.fabric.values import ClassRole, Duplex, Threshold, Trust
from dlnet_cfg.platforms.base import Fit
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.eos import gnmi, models, vocabulary
from dlnet_cfg.platforms.eos.scheduling import effective_shares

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
    draft.refuse_all_but(_SUPPORTED, _NO_COMMAND)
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
    draft.bound_mtu(_MIN_MTU, hardware.chip.max_mtu or models.MAX_MTU)
    if draft.values.get(keys.TRUST) is Trust.BOTH:
        draft.refuse(keys.TRUST, "an EOS port trusts DSCP or 802.1p, not both", "write trust: dscp")
    for key in keys.PFC:
        if draft.values.get(key) in (Duplex.RX, Duplex.TX):
            draft.refuse(key, "EOS cannot run PFC in one direction only", "switch it on or off")


def _lanes(draft: Draft, hardware: Hardware) -> None:
    values = draft.values
    if values.get(keys.TRUST) is Trust.DSCP:
        draft.drop(*keys.PCP)
    model = models.find(hardware.model)
    for lane, key in draft.one_queue_each():
        values[keys.RECLASSIFIED] = False
        if model and model.reserves_class_7 and 7 in lane and lane.priority != lane.queue:
            message = f"a {model.name} keeps priority 7 and queue 7 together, for control traffic"
            draft.refuse(key, message, "leave out the class's queue")


def _scheduling(draft: Draft) -> None:
    values = draft.values
    shares = draft.round_shares()
    for number, percent in shares.items():
        if not percent and sum(shares.values()) < 100:
            message = "EOS has no share of 0%: a queue without one gets a part of what the others leave"
            draft.refuse(keys.QUEUE[number].share, message, "give it 1%, or give the others 100%")
    strict = {number: values[queue.strict] for number, queue in enumerate(keys.QUEUE) if queue.strict in values}
    top = max((number for number in strict if not strict[number]), default=-1)
    for number in strict:
        if strict[number] and number < top:
            message = f"on EOS, strict queue {number} cannot be below round-robin queue {top}"
            draft.refuse(keys.QUEUE[number].strict, message, "give the strict classes the highest queues")
    if shares:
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
    draft.refuse_wred(queue)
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
    draft.round_probability(queue, takes_zero=False)


def _watchdog(draft: Draft) -> None:
    values = draft.values
    draft.drop_idle_watchdog()
    for key, limits in _TIMERS.items():
        draft.round_time(key, *limits)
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
            draft.round_alpha(vocabulary.ALPHAS)
        elif value < 1:
            draft.refuse(key, f"EOS has no {word} of {units.size(value)}", "leave it out, or write keep")


def _balancing(draft: Draft, hardware: Hardware) -> None:
    mode = draft.values.get(keys.LOAD_BALANCING, "ecmp")
    if mode != "ecmp" and not vocabulary.has_mmu_profiles(hardware.model):
        message = f"a {hardware.model} has deep buffers, and is not known to have dynamic load balancing"
        draft.refuse(keys.LOAD_BALANCING, message, "write ecmp for these switches")
    elif mode == "per-packet":
        message = "no source confirms the EOS command that balances each packet"
        draft.refuse(keys.LOAD_BALANCING, message, "write flowlet; or write keep, and set it by hand")
