"""Which ports carry RoCE, or are meant to, judged by what their device holds."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms import hints
from dlnet_cfg.platforms.base import Reading

USUAL_DSCPS = (26, 24)
_STRAGGLERS = 8  # of this many lossless ports, one may have lost its binding; more bare ports are bare on purpose


@lru_cache(maxsize=4096)
def paused(held: Settings) -> tuple[int, ...]:
    """The priorities that are known to have PFC, in either direction."""
    return tuple(priority for priority, key in enumerate(keys.PFC) if held.get(key) not in (None, Duplex.OFF))


def reads_dscp(held: Settings) -> bool:
    return held.get(keys.TRUST) in (Trust.DSCP, Trust.BOTH)


def marks(held: Settings, lane: Lane | None) -> bool:
    return lane is not None and bool(held.get(keys.QUEUE[lane.queue].ecn))


def _lanes(held: Settings) -> dict[str, Lane]:
    """Where the marks that the port trusts go, but for those that go with unmarked traffic."""
    trusted = keys.DSCP if reads_dscp(held) else keys.PCP if held.get(keys.TRUST) is Trust.PCP else ()
    return {key: lane for key in trusted if (lane := held.get(key)) and lane != held.get(trusted[0])}


def _is_like(held: Settings, lossless: Settings) -> bool:
    """Whether a port without PFC keeps the classification of one that has it, or an ECN ramp of its own."""
    own = _lanes(held)
    for key, lane in _lanes(lossless).items():
        if lane.priority not in paused(lossless) or key not in own or own[key].queue != lane.queue:
            continue
        if marks(held, lane) or (not marks(lossless, lane) and keys.TRUST not in held.assumed):
            return True
    return False


def _is_set_up_for_roce(held: Settings) -> bool:
    """A switch that marks in its default queue too marks for TCP, unless something else says otherwise."""
    for_tcp = held.get(keys.QUEUE[0].ecn) and not (held.get(keys.WATCHDOG) or held.get(hints.SPEAKS_OF_ROCE))
    lanes = _lanes(held)
    if not held.get(hints.SPEAKS_OF_ROCE) and not held.get(hints.SPEAKS_OF_PFC):
        lanes = {key: lanes[key] for dscp in USUAL_DSCPS if (key := keys.DSCP[dscp]) in lanes}
    return not for_tcp and any(marks(held, lane) for lane in lanes.values())


def _may_carry(held: Settings) -> bool:
    return not held.get(hints.SHUT) and bool(paused(held) or not held.get(hints.OUTSIDE))


def _unbound(ports: Mapping[str, Settings], lossless: set[Settings]) -> list[str]:
    """The few ports that lack the device's lossless binding, and are otherwise set up like those that have it."""
    shapes = {(held.get(keys.MTU), held.get(keys.BRIDGED)) for held in lossless}
    bare = [
        port
        for port, held in ports.items()
        if held.get(keys.POLICY_MISSING) and (held.get(keys.MTU), held.get(keys.BRIDGED)) in shapes
    ]
    bound = sum(held in lossless for held in ports.values())
    return bare if len(bare) <= max(1, bound // _STRAGGLERS) else []


def roce_ports(reading: Reading[Any]) -> list[str]:
    """The ports that carry RoCE or are meant to, in natural order. A port that is shut never does.

    A port does if it has PFC. Failing that, and unless its description names another use or it has no VLAN:

    - on a host, if it trusts DSCP;
    - on a switch with PFC elsewhere, if it classifies and marks as those ports do, names a profile that does not
      exist, or is one of a few that differ from them only in lacking their binding;
    - on a switch with no PFC at all, if it sorts traffic into a queue of its own that marks with ECN; or, where no
      port does, if it has the PFC watchdog.
    """
    ports = {port: held for port, held in reading.settings.items() if _may_carry(held)}
    kinds = set(ports.values())
    lossless = {held for held in kinds if paused(held)}
    unbound: list[str] = []
    if platforms.get(reading.platform).is_nic:
        meant = set(filter(reads_dscp, kinds))
    elif lossless:
        meant = {held for held in kinds if any(_is_like(held, other) for other in lossless)}
        unbound = _unbound(
            {port: held for port, held in ports.items() if held in lossless or held not in meant}, lossless
        )
    else:
        meant = set(filter(_is_set_up_for_roce, kinds)) or {held for held in kinds if held.get(keys.WATCHDOG)}
    dangling = {held for held in kinds if held.get(keys.POLICY_MISSING) and keys.POLICY_MISSING not in held.assumed}
    chosen = lossless | meant | dangling
    return sorted({*unbound, *(port for port, held in ports.items() if held in chosen)}, key=natural)
