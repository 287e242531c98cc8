"""ECN thresholds against the buffer that they are in, and against the incast that they must hold."""

import math
from functools import partial
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.values import ClassRole, Threshold
from dlnet_cfg.lint.hop import Hop
from dlnet_cfg.lint.limits import (
    backed_by,
    buffer_of,
    doubt,
    for_each,
    is_deep_buffered,
    most_ports,
    pinned,
    shared_pool,
)
from dlnet_cfg.lint.rule import FABRIC, HOP, Fault, Results, policy, rule
from dlnet_cfg.lint.rules.ecn import marking_queue
from dlnet_cfg.lint.side import CannotCheckError, Cite, Side, latest
from dlnet_cfg.lint.survey import Survey
from dlnet_cfg.lint.traffic import runs_dcqcn
from dlnet_cfg.physics import dcqcn, mtu
from dlnet_cfg.physics.buffer import depth_at_limit, surely_marked_below

_DCQCN = {
    "additive_increase": keys.DCQCN_ADDITIVE_INCREASE,
    "increase_timer": keys.DCQCN_INCREASE_TIMER,
    "alpha_timer": keys.DCQCN_ALPHA_TIMER,
    "cnp_interval": keys.DCQCN_CNP_INTERVAL,
}


class _Ceiling(NamedTuple):
    """A depth that a queue cannot pass."""

    depth: float
    words: str
    cites: tuple[Cite, ...] = ()


def _marked(hop: Hop) -> QueueKeys | None:
    queue = marking_queue(hop)
    return queue if queue and hop.side[queue.ecn] else None


def _speed(side: Side) -> int:
    if not side.port.cable.speed:
        raise CannotCheckError(side, "the link's speed is not known")
    return side.port.cable.speed


def depth_of(side: Side, key: Key[Threshold]) -> float:
    threshold = side[key]
    if threshold.unit == "microseconds":
        return threshold.amount * _speed(side) / 8e6
    if (depth := in_bytes(threshold, side.chip.cell)) is None:
        raise CannotCheckError(side, f"the size of an ECN threshold in {threshold.unit} is not known")
    return depth


def _pool_cites(side: Side, *, lossless: bool = True) -> tuple[Cite, ...]:
    used = (keys.LOSSLESS_POOL if lossless else keys.LOSSY_POOL, keys.HEADROOM_POOL)
    return tuple(side.cite(key, "this sizes the pool") for key in used if key in side.settings)


def _alpha_cites(side: Side) -> tuple[Cite, ...]:
    return side.cite(keys.BUFFER_ALPHA, f"alpha is {side[keys.BUFFER_ALPHA]}"), *_pool_cites(side)


def _ceiling(survey: Survey, hop: Hop, start: float) -> _Ceiling | None:
    """The plainest limit that keeps the queue from the depth at which marking starts."""
    side, home = hop.side, hop.home
    if start >= (buffer := buffer_of(side)):
        return _Ceiling(buffer, f"the chip's whole buffer is {units.size(buffer)}")
    if is_deep_buffered(side) or home is None:
        return None
    paused = home.priority in side.paused
    pool, sizing = shared_pool(side, lossless=paused), _pool_cites(side, lossless=paused)
    if start >= pool:
        return _Ceiling(pool, f"the queue's whole pool is {pool:,.0f} bytes", sizing)
    egress = dict(side.get(keys.EGRESS_ALPHA) or ()).get(home.queue)
    if not paused and egress and start >= (limit := depth_at_limit(pool, egress)):
        cite = side.cite(keys.EGRESS_ALPHA, f"the egress alpha is {egress}")
        return _Ceiling(limit, f"the queue drops at {limit:,.0f} bytes", (cite, *sizing))
    if paused and (alpha := side.get(keys.BUFFER_ALPHA)) and start >= depth_at_limit(pool, alpha):
        feeders = max(1, most_ports(survey.fabric, side) - 1)
        if start >= (limit := depth_at_limit(pool, alpha, feeders)):
            words = f"with alpha {alpha}, the switch's {units.count(feeders, 'other port')} pause at {limit:,.0f} bytes"
            return _Ceiling(limit, words, _alpha_cites(side))
    return None


def _unreachable(survey: Survey, hop: Hop) -> Results:
    side, queue = hop.side, _marked(hop)
    if queue is None:
        return
    low, cite = side[queue.ecn_min], side.cite(queue.ecn_min, "marking starts here")
    if low.unit == "percent":
        if low.amount >= 100:
            yield Fault(f"ECN min {units.depth(low)} is a full queue", "Start marking well below 100%.", (cite,))
    elif ceiling := _ceiling(survey, hop, depth_of(side, queue.ecn_min)):
        yield Fault(
            f"ECN min {units.depth(low)} is never reached: {ceiling.words}{doubt(side, 'buffer')}",
            f"Check the unit, and start marking well below {ceiling.depth:,.0f} bytes.",
            latest((cite, *ceiling.cites)),
            severity=backed_by(side, "buffer"),
        )


@rule(
    FABRIC,
    Severity.ERROR,
    why="No packet is ever marked, so senders never slow down, and congestion turns into pauses or drops.",
    exceptions="Ports in pfc-only mode. "
    "On a device's own configuration, a buffer size that no source confirms gives a warning.",
    remedy="Check the threshold's unit, and keep it well inside the buffer.",
    failing=policy("classes: {roce: {ecn: {min: 256MiB, max: 900MiB}}}"),
    passing=policy("classes: {roce: {ecn: {min: 2MB, max: 10MB}}}"),
    explains=("ecn-threshold-implausible", "ecn-inconsistent-across-peers"),
)
def ecn_unreachable(survey: Survey) -> Results:
    """Marking starts deeper than the queue can get: past the buffer, its pool, or where all its feeders pause."""
    return for_each(HOP.subjects(survey), partial(_unreachable, survey))


def _late_marks(survey: Survey, hop: Hop) -> Results:
    side = hop.side
    if not hop.lossless or is_deep_buffered(side) or (queue := _marked(hop)) is None:
        return
    pool, start = shared_pool(side), depth_of(side, queue.ecn_min)
    if _ceiling(survey, hop, start):
        return
    alpha, low = pinned(side, keys.BUFFER_ALPHA), units.depth(side[queue.ecn_min])
    cites = latest((side.cite(queue.ecn_min, "marking starts here"), *_alpha_cites(side)))
    given = f"alpha {alpha} of a pool of {pool:,.0f} bytes{doubt(side, 'buffer')}"
    if start >= (one := depth_at_limit(pool, alpha)):
        message = f"ECN min {low} is past the {one:,.0f} bytes at which one port is paused, with {given}"
        yield Fault(message, f"Start marking below {one:,.0f} bytes, or raise alpha.", cites)
        return
    if depth_of(side, queue.ecn_max) > (two := depth_at_limit(pool, alpha, 2)):
        high = units.depth(side[queue.ecn_max])
        yield Fault(
            f"ECN max {high} is past the {two:,.0f} bytes at which two ports are paused, with {given}",
            f"To use the whole ramp, end it below {two:,.0f} bytes or raise alpha.",
            latest((side.cite(queue.ecn_max, "the ramp ends here"), *_alpha_cites(side))),
            "In a 2:1 incast, pauses start before the ramp ends. Shipped profiles do this too.",
            Severity.INFO,
        )
    ports = most_ports(survey.fabric, side)
    if start >= (bound := surely_marked_below(pool, alpha, ports)):
        yield Fault(
            f"ECN min {low} is past the {bound:,.0f} bytes that assure marks first on {ports} ports, with {given}",
            f"For that assurance, start marking below {bound:,.0f} bytes or raise alpha.",
            cites,
            "A port that feeds all the others at once is paused before any marks. Most shipped profiles allow this.",
            Severity.INFO,
        )


@rule(
    FABRIC,
    Severity.WARNING,
    why="Pauses spread to innocent flows before any sender has been told to slow down.",
    exceptions="Ports in pfc-only or lossy mode, and deep buffers. A ramp that ends after two ports have paused, "
    "or that starts too late for one port that feeds all others, is an info.",
    remedy="Start marking below alpha * pool / (1 + alpha).",
    failing=policy("buffers: {alpha: 1/64}", "classes: {roce: {ecn: {min: 2MiB}}}"),
    passing=policy("buffers: {alpha: 1/4}"),
    explains=("ecn-threshold-implausible",),
)
def pfc_before_ecn(survey: Survey) -> Results:
    """One port that feeds a slower or paused one is itself paused before the queue is deep enough to be marked."""
    return for_each(HOP.subjects(survey), partial(_late_marks, survey))


def _senders(hop: Hop) -> dict[tuple[int, dcqcn.Parameters], None]:
    """Each packet size and set of parameters. What a NIC is not known to set is the paper's."""
    found: dict[tuple[int, dcqcn.Parameters], None] = {}
    for side in filter(runs_dcqcn, hop.network.sources):
        known = {name: value for name, key in _DCQCN.items() if (value := side.get(key))}
        found[mtu.roce_mtu(side.get(keys.MTU) or hop.side[keys.MTU]), dcqcn.Parameters(**known)] = None
    return found


def _flat_ramp(flows: int, hop: Hop) -> Results:
    side = hop.side
    if hop.mark.role is not ClassRole.RDMA or not (queue := _marked(hop)) or side[queue.ecn_min] == side[queue.ecn_max]:
        return
    speed, most = _speed(side), side[queue.ecn_probability]
    needed = 100 * max((dcqcn.marking_probability(flows, speed, *sender) for sender in _senders(hop)), default=0)
    if needed > most:
        yield Fault(
            f"{flows:,} flows into {units.rate(speed)} settle where {needed:.3g}% of packets are marked, "
            f"and the ramp ends at {most:g}%",
            f"Raise the ECN probability to {math.ceil(needed)}% or more.",
            (side.cite(queue.ecn_probability),),
        )


@rule(
    FABRIC,
    Severity.INFO,
    why="No depth on the ramp holds these flows steady, so the queue swings through max, where every packet is marked.",
    exceptions="Step marking. The model is the DCQCN paper's, with its values for the parameters that are not set, "
    "and NICs differ from it.",
    remedy="Raise the probability, or lower the additive increase.",
    failing="requirements: {incast: 256}\n" + policy("classes: {roce: {ecn: {probability: 1%}}}"),
    passing="requirements: {incast: 256}\n",
)
def pmax_too_low_for_incast(survey: Survey) -> Results:
    """At `requirements.incast` flows, DCQCN's fixed point needs more marks than the ramp gives."""
    flows = survey.fabric.requirements.incast or 0
    return for_each(HOP.subjects(survey) if flows > 1 else (), partial(_flat_ramp, flows))
