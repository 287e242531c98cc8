"""Scheduling and marking, from a port's scheduler map."""

from collections import defaultdict
from collections.abc import Iterable

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import QueueKeys
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.platforms.junos import classes
from dlnet_cfg.platforms.junos.found import Found
from dlnet_cfg.platforms.junos.grammar import ECN, is_number
from dlnet_cfg.platforms.junos.tree import ABSENT, Node
from dlnet_cfg.platforms.keysets import QUEUES, SCHEDULING

STRICT = ("strict-high", "high")
_PRIORITIES = (*STRICT, "medium-high", "medium-low", "low", "")
_DEFAULT_SHARES = {0: 5.0, 3: 35.0, 4: 35.0, 7: 5.0}


def mapped(cos: Node, map_name: str) -> dict[int, dict[str, Node]]:
    """By queue, each class's `scheduler` statement."""
    known = classes.forwarding_classes(cos)
    found: dict[int, dict[str, Node]] = defaultdict(dict)
    for name, entry in cos("scheduler-maps", map_name, "forwarding-class").children.items():
        if name in known and entry("scheduler"):
            found[known[name].queue][name] = entry("scheduler")
    return dict(found)


def schedulers(cos: Node, map_name: str) -> dict[int, Node]:
    return {queue: cos("schedulers", next(iter(each.values())).value) for queue, each in mapped(cos, map_name).items()}


def drop_profile(scheduler: Node, loss_priority: str = "low") -> Node:
    """The statement that names the drop profile for traffic of that loss priority."""
    maps, losses = scheduler("drop-profile-map", "loss-priority"), (loss_priority, "any")
    places = ((loss, "protocol", protocol, "drop-profile") for loss in losses for protocol in ("non-tcp", "any"))
    return next((node for place in places if (node := maps(*place))), ABSENT)


def is_strict(scheduler: Node) -> bool:
    return scheduler("priority").value in STRICT


def read(cos: Node, binding: Node, losses: Iterable[tuple[int, str]]) -> Found:
    """`losses` are the loss priorities of paused traffic, each with its queue."""
    found = Found()
    by_queue = schedulers(cos, binding.value)
    for number, queue in enumerate(keys.QUEUE):
        scheduler = by_queue.get(number, ABSENT)
        found.put(queue.strict, is_strict(scheduler), scheduler("priority") or scheduler or binding)
        if scheduler("priority").value not in _PRIORITIES:
            found.doubt_line((queue.strict, queue.share), scheduler("priority").origin)
        if not is_strict(scheduler):
            _share(found, number, by_queue, binding)
        _marking(found, queue, cos, scheduler, binding)
        for word, node in scheduler.children.items():
            found.doubt_strays(node, (queue.share,) if word == "transmit-rate" else queue)
    for number, statements in mapped(cos, binding.value).items():
        if number in keys.QUEUES and len({each.value for each in statements.values()}) > 1:
            reason = f"{' and '.join(statements)} share queue {number}, and have different schedulers"
            found.doubt(keys.QUEUE[number], reason, next(iter(statements.values())).origin)
    for number, loss in losses:
        scheduler = by_queue.get(number, ABSENT)
        if number in keys.QUEUES and (usual := drop_profile(scheduler)).value != drop_profile(scheduler, loss).value:
            reason = f"lossless traffic has loss priority {loss}, and with it another drop profile than low has"
            marking = (key for key in keys.QUEUE[number] if key not in SCHEDULING)
            found.doubt(marking, reason, (usual or scheduler).origin)
    found.doubt_strays(cos("scheduler-maps", binding.value), QUEUES)
    shapers = {number: node for number, each in by_queue.items() if number in keys.QUEUES and (node := _shaper(each))}
    found.put(keys.SHAPED, frozenset(shapers), next(iter(shapers.values()), ABSENT))
    return found


def _shaper(scheduler: Node) -> Node:
    """A strict queue's transmit rate bounds what it may take ahead of the others."""
    rate = scheduler("transmit-rate")
    if scheduler("shaping-rate") and not scheduler("shaping-rate", "percent", "100"):
        return scheduler("shaping-rate")
    return rate if is_strict(scheduler) else rate("exact") or rate("rate-limit")


def _share(found: Found, number: int, by_queue: dict[int, Node], binding: Node) -> None:
    """Schedulers with no rate split what the others leave."""
    key, rates = keys.QUEUE[number].share, {queue: each("transmit-rate", "percent") for queue, each in by_queue.items()}
    if number not in by_queue:
        found.put(key, 0.0 if binding else _DEFAULT_SHARES.get(number, 0.0), binding, assumed=True)
    elif rates[number]:
        found.put(key, rates[number].number, rates[number])
    else:
        left = max(0.0, 100 - sum(rate.number or 0 for rate in rates.values()))
        takers = sum(not rates[queue] and not is_strict(each) for queue, each in by_queue.items())
        found.put(key, round(left / takers, 2), by_queue[number], assumed=True)


def _marking(found: Found, queue: QueueKeys, cos: Node, scheduler: Node, binding: Node) -> None:
    reference = drop_profile(scheduler)
    profile, marks = cos("drop-profiles", reference.value), scheduler(ECN)
    found.put(queue.wred, bool(profile and not marks), reference or scheduler or binding)
    found.put(queue.ecn, bool(profile and marks), marks or scheduler or binding)
    if not (profile and marks):
        return
    ramp = (queue.ecn_min, queue.ecn_max, queue.ecn_probability)
    fills, chances = profile("interpolate", "fill-level"), profile("interpolate", "drop-probability")
    points = [float(word) for word in (*fills.values, *chances.values) if is_number(word)]
    if len(fills.values) != 2 or len(chances.values) != 2 or len(points) != 4 or points[2]:
        found.doubt(ramp, f"the drop profile {reference.value} is not one straight ramp from 0%", profile.origin)
        return
    found.put(queue.ecn_min, Threshold(points[0], "percent"), fills)
    found.put(queue.ecn_max, Threshold(points[1], "percent"), fills)
    found.put(queue.ecn_probability, points[3], chances)
    found.doubt_strays(profile, ramp)
