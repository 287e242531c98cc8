"""How fast each counter of a port runs. The figures are steady and plausible; they model no real congestion."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.lab.forwarding import Forwarding, Job

Rates = dict[tuple[str, int | None], float]
"""By the name of a field of Counters, and the queue or priority if it has one."""

# Each is per second.
PACKETS = 2_000_000
PAUSES = 200
MARKS = 5_000
HOLE_DROPS = 2_000
RETRANSMITS = 1_000
FAULT_DROPS = 100_000
STORM_PAUSES = 1_000_000
STORMS = 50
STUCK_PAUSES = 400_000
CORRECTED = 1_000  # every healthy link at these speeds leans on its FEC
MARGINAL = {"fec_corrected": 5_000_000, "fec_uncorrectable": 60, "symbol_errors": 900, "fcs_errors": 40}


@dataclass(frozen=True)
class Side:
    """One end of a link, with the faults that act on it."""

    forwarding: Forwarding
    dropping: bool
    storming: bool


class Stall(NamedTuple):
    """The share of the time for which a stuck NIC, near or far, keeps each direction of a link paused."""

    pausing: float = 0.0
    paused: float = 0.0


@dataclass(frozen=True)
class Load:
    """What one end of a live link is put through."""

    jobs: Collection[Job]
    own_job: Job | None  # only a NIC has one
    path_is_lossy: bool
    stall: Stall
    marginal: bool


def is_lossless(near: Forwarding, far: Forwarding, job: Job) -> bool:
    priority = near.lane(job).priority
    return (
        priority == far.lane(job).priority
        and priority in near.pfc & far.pfc
        and job.ip_size <= min(near.ip_mtu, far.ip_mtu)
    )


def port_rates(near: Side, far: Side, load: Load) -> Rates:
    """The rates at the `near` end of a live link."""
    rates: Rates = defaultdict(float, {("fec_corrected", None): CORRECTED})
    for job in load.jobs:
        _carry(rates, near.forwarding, far.forwarding, job, load)
    _misbehave(rates, near, far, load.jobs)
    if load.marginal:
        rates.update({(counter, None): rate for counter, rate in MARGINAL.items()})
    if load.own_job is not None:
        lost = RETRANSMITS * load.path_is_lossy + FAULT_DROPS * (near.dropping or far.dropping)
        rates["retransmits", None] = rates["sequence_errors", None] = lost
        rates["cnps", None] = sum(rates["ecn_marks", queue] for queue in near.forwarding.ecn)
    return rates


def _carry(rates: Rates, near: Forwarding, far: Forwarding, job: Job, load: Load) -> None:
    priority, queue = near.lane(job)
    share, lossless, is_nic = 1 / len(load.jobs), is_lossless(near, far, job), load.own_job is not None
    pausing, paused = load.stall if lossless else Stall()
    sent, received = share * (1 - paused), share * (1 - pausing)
    rates["tx_packets", queue] += PACKETS * sent
    rates["tx_bytes", queue] += PACKETS * sent * job.ip_size
    rates["rx_packets", priority] += PACKETS * received
    rates["rx_bytes", priority] += PACKETS * received * job.ip_size
    marker, marked = (far, received) if is_nic else (near, sent)
    if marker.lane(job).queue in marker.ecn:
        rates["ecn_marks", queue] += MARKS * marked
    if lossless:
        rates["pause_tx", priority] += (PAUSES + STUCK_PAUSES * pausing) * share
        rates["pause_rx", priority] += (PAUSES + STUCK_PAUSES * paused) * share
        rates["storms", queue] += 0 if is_nic else STORMS * paused * share
    else:
        rates["drops", queue] += HOLE_DROPS * share
    if job.ip_size > near.ip_mtu:
        rates["oversize", None] += HOLE_DROPS * share


def _misbehave(rates: Rates, near: Side, far: Side, jobs: Collection[Job]) -> None:
    if not (near.dropping or near.storming or far.storming):
        return
    lanes = near.forwarding.lossless_lanes() | {near.forwarding.lane(job) for job in jobs}
    for queue in {lane.queue for lane in lanes}:
        rates["drops", queue] += FAULT_DROPS * near.dropping
        rates["storms", queue] += STORMS * near.storming
    if near.storming or far.storming:
        for priority in {lane.priority for lane in lanes}:
            rates["pause_tx", priority] += STORM_PAUSES
            rates["pause_rx", priority] += STORM_PAUSES
