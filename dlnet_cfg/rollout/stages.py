"""Make before break: which of a device's settings change in which stage."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane
from dlnet_cfg.rollout.plan import Stage

# What a NIC sends, as against what it accepts.
_SENDING = (keys.JOB_ENV, keys.RDMA_CM_TOS, keys.FORCED_TOS, keys.CNP_DSCP, keys.CNP_PRIORITY)


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """What a port carries today and will not, or not in the same way."""

    dscps: frozenset[int]  # lossless no longer
    moved: frozenset[int]  # DSCPs that stay lossless, in another priority
    priorities: frozenset[int]
    queues: frozenset[int]  # lossless no longer
    mtu: tuple[int, int] | None  # from and to, if it falls


def lossless_lanes(settings: Settings, table: tuple[Key[Lane], ...] = keys.DSCP) -> dict[int, Lane]:
    lanes = {number: lane for number, key in enumerate(table) if (lane := settings.get(key))}
    paused = {priority for priority, key in enumerate(keys.PFC) if settings.get(key) is Duplex.ON}
    return {number: lane for number, lane in lanes.items() if lane.priority in paused}


@lru_cache(maxsize=4096)
def withdrawal(desired: Settings, observed: Settings, cell: int | None) -> Withdrawal:
    final = observed.updated(settle(desired, observed, cell).owned())
    old, new = lossless_lanes(observed), lossless_lanes(final)
    old_mtu, new_mtu = observed.get(keys.MTU), final.get(keys.MTU)
    return Withdrawal(
        dscps=frozenset(old.keys() - new.keys()),
        moved=frozenset(dscp for dscp in old.keys() & new.keys() if old[dscp].priority != new[dscp].priority),
        priorities=frozenset(
            priority for priority, key in enumerate(keys.PFC) if observed.get(key) is Duplex.ON is not final.get(key)
        ),
        queues=frozenset({lane.queue for lane in old.values()} - {lane.queue for lane in new.values()}),
        mtu=(old_mtu, new_mtu) if old_mtu and new_mtu and new_mtu < old_mtu else None,
    )


def _held_back(stage: Stage, withdrawals: set[Withdrawal]) -> set[Key[Any]]:
    """Taken over all of a device's ports, because its maps may be device-wide."""
    held: set[Key[Any]] = set()
    for each in withdrawals:
        held.update(keys.DSCP[dscp] for dscp in each.dscps)
        if each.dscps or each.moved:
            held.add(keys.STRAY_DSCP)  # the old DSCP stays beside the new for a while
        held.update(key for priority in each.priorities for key in (keys.PFC[priority], keys.DCQCN[priority]))
        for queue in (keys.QUEUE[number] for number in each.queues):
            held.update((queue.ecn, queue.ecn_min, queue.ecn_max, queue.ecn_probability))
        if stage is Stage.PREPARE:
            held.update(keys.DSCP[dscp] for dscp in each.moved)
    return held


@lru_cache(maxsize=4096)
def _without(desired: Settings, held: frozenset[Key[Any]], sending: bool) -> Settings:
    return desired.without(key for key in desired.values if key in held or (not sending and key.startswith(_SENDING)))


def target(
    stage: Stage, desired: Mapping[str, Settings], withdrawals: Mapping[str, Withdrawal]
) -> Mapping[str, Settings]:
    """The desired settings, less those whose turn has not come. What is left out stays as the device has it."""
    if stage is Stage.RETIRE:
        return desired
    shared = _held_back(stage, set(withdrawals.values()))
    targets = {}
    for port, settings in desired.items():
        held = set(shared)
        if withdrawals[port].mtu:
            held.add(keys.MTU)
        if withdrawals[port].priorities and settings.get(keys.LINK_PAUSE) is not Duplex.OFF:
            held.add(keys.LINK_PAUSE)  # it would put an end to PFC
        targets[port] = _without(settings, frozenset(held), stage is Stage.SWITCH_OVER)
    return targets
