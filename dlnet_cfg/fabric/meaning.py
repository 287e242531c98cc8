"""When a device's value means what the intent asks for, although it is not spelt the same."""

from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold

_TOS_KEYS = (keys.RDMA_CM_TOS, keys.FORCED_TOS, keys.NCCL_TC, keys.UCX_TC)


def same(one: object, other: object) -> bool:
    """Equality that tells off from zero."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def in_bytes(threshold: Threshold, cell: int | None) -> float | None:
    if threshold.unit == "cells" and cell:
        return threshold.amount * cell
    return threshold.amount if threshold.unit == "bytes" else None


def dscp_of(tos: int | str) -> int | None:
    """The DSCP in a traffic-class byte, which a variable may spell in hexadecimal; None if it is no byte."""
    try:
        byte = tos if isinstance(tos, int) else int(tos, 16 if tos.lower().startswith("0x") else 10)
    except ValueError:
        return None
    return byte >> 2 if 0 <= byte <= 255 else None


def _same_depth(desired: Threshold, observed: Threshold, cell: int | None) -> bool:
    if desired.unit == observed.unit or not cell:
        return desired == observed
    wanted, held = in_bytes(desired, cell), in_bytes(observed, cell)
    # Hardware counts whole cells, and which way it rounds is not documented.
    return wanted is not None and held is not None and abs(wanted - held) < cell


def _same_lossy_queue(wanted: Lane, held: Lane, desired: Settings, observed: Settings) -> bool:
    pauses = (keys.PFC[wanted.priority], keys.PFC[held.priority])
    states = {observed.get(pauses[1]), *(desired.get(key) or observed.get(key) for key in pauses)}
    return wanted.queue == held.queue and states <= {Duplex.OFF, Duplex.RX}


def _has_one_path(observed: Settings) -> bool:
    return bool(observed.get(keys.ONE_PATH)) and observed.get(keys.LOAD_BALANCING) == "ecmp"


def applicable(desired: Settings, observed: Settings) -> Settings:
    """Without what holds only for the port's peer, which a stored plan does not know."""
    return desired.without((keys.LOAD_BALANCING,)) if _has_one_path(observed) else desired


def _holds(key: Key[Any], desired: Settings, observed: Settings, cell: int | None) -> bool:
    wanted, held = desired[key], observed[key]
    if key == keys.MTU and (desired.get(keys.MTU_IS_FLOOR) or observed.get(keys.BRIDGED)):
        return bool(held >= wanted)
    if key == keys.LOAD_BALANCING and _has_one_path(observed):
        return True
    if key == keys.FORCED_TOS and held is False:
        return True  # the jobs' own class goes out
    if key in _TOS_KEYS and wanted is not False and dscp_of(wanted) is not None:
        return dscp_of(wanted) == dscp_of(held)  # the NIC sets the ECN bits itself
    if key in (keys.HEADROOM, keys.HEADROOM_POOL) and cell and wanted is not False and held is not False:
        return bool(abs(wanted - held) < cell)
    if isinstance(wanted, Lane) and wanted != held and observed.get(keys.LOSSY_UNNUMBERED):
        return _same_lossy_queue(wanted, held, desired, observed)
    if isinstance(wanted, Threshold):
        return _same_depth(wanted, held, cell)
    return same(wanted, held)


@lru_cache(maxsize=4096)
def settle(desired: Settings, observed: Settings, cell: int | None) -> Settings:
    """`desired`, with the device's own spelling of every value that already holds. What still differs is drift."""
    shared = (key for key in desired.owned() if key in observed)
    return desired.updated({key: observed[key] for key in shared if _holds(key, desired, observed, cell)})
