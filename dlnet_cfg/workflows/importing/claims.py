"""Which of a port's settings the intent is to own.

A claim is a `Settings`: its values are to be owned, and its unknown keys are to be kept, each with the reason. Owning
one setting can imply another, so a claim is narrowed until all that it implies is what the device has.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Threshold, Trust
from dlnet_cfg.workflows.importing.survey import valid_name

Keys = Sequence[Key[Any]]

UNSAYABLE = "an intent cannot say it"
UNSET = ("buffers.", "telemetry.")  # by their keys' first words, the settings that are not set where they are False

_ECN = tuple(key for queue in keys.QUEUE for key in queue if ".ecn" in key)
_SCHEDULING = tuple(key for queue in keys.QUEUE for key in (queue.strict, queue.share))
# What makes a port lossless is owned even where it rests on a vendor's default that is unconfirmed.
_ESSENTIAL = frozenset((keys.MTU, keys.TRUST, keys.LINK_PAUSE, *keys.DSCP, *keys.PCP, *keys.PFC, *_ECN))
# These are never written, only implied by others.
IMPLIED = frozenset(
    (keys.RECLASSIFIED, keys.STRAY_DSCP, keys.DCBX_WILLING, keys.FORCED_TOS, *(queue.wred for queue in keys.QUEUE))
)
# The variables of the RDMA libraries. Any other may be a secret.
_VARIABLES = (f"{keys.JOB_ENV}NCCL_", f"{keys.JOB_ENV}UCX_")
# By their keys' first words, from what is missed least to what is missed most.
_LAST_RESORTS = (
    *("buffers.", "watchdog", "dcqcn.", keys.JOB_ENV, ("cnp.", keys.RDMA_CM_TOS), _SCHEDULING, "queues."),
    *(keys.LINK_PAUSE, ("dscp.", "pcp."), "pfc.", keys.TRUST, ""),
)


def _objection(key: Key[Any], held: Settings) -> str | None:
    value = held[key]
    if key in held.assumed and key not in _ESSENTIAL and key not in IMPLIED:
        return "it is a default that is only assumed"
    if value in (Duplex.RX, Duplex.TX) and isinstance(value, Duplex):
        return "it is on in one direction only, which an intent cannot say"
    if value is Trust.NONE:
        return "the port trusts no marking, which an intent cannot say"
    if isinstance(value, Threshold) and value.unit == "microseconds":
        return "it is a time, and an intent takes sizes"
    if key == keys.LOAD_BALANCING and value == "least-loaded":
        return UNSAYABLE
    if key == keys.C_STATES and value == "partly":
        return "only some of the deep states are on, which an intent cannot say"
    if key in keys.ARP and value not in keys.ARP[key]:
        return UNSAYABLE
    if key in keys.TELEMETRY and held.get(keys.GNMI_TLS) is False:
        return "the gNMI server has no TLS, which an intent cannot say"
    if key in keys.TELEMETRY and isinstance(value, str) and valid_name(value) != value:
        return "it is not a name that an intent can hold"
    if key in IMPLIED and value is True:
        return "it is on, which an intent cannot say"
    if key.startswith(keys.JOB_ENV) and not value:
        return "it is not set on the host; jobs may set it themselves"
    if key.startswith(keys.JOB_ENV) and not (key.startswith(_VARIABLES) and value.isprintable() and len(key) < 128):
        return "only the RDMA libraries' variables are imported, and only as plain text"
    return None


@lru_cache(maxsize=4096)
def first_claim(held: Settings) -> Settings:
    unknown = {key: f"it is unknown: {why}" for key, why in held.unknown.items() if not key.startswith(keys.FACT)}
    if held.get(keys.TRUST) is Trust.DSCP:
        unknown = {key: why for key, why in unknown.items() if key not in keys.PCP}
    objections = {key: why for key in held.owned() if (why := _objection(key, held))}
    # A buffer that is left to the platform has no value to own, nor has a server that no one has set up.
    values = {key: value for key, value in held.owned().items() if value is not False or not key.startswith(UNSET)}
    return Settings(values, unknown | objections)


def _in_lanes(claim: Settings, field: str, number: int) -> Keys:
    return [key for key in keys.DSCP if key in claim and getattr(claim[key], field) == number]


def _suspects(key: Key[Any], claim: Settings) -> Iterator[Keys]:
    """What may imply a setting that is not claimed, likeliest first."""
    if key in keys.PCP:
        priority = keys.PCP.index(key)
        yield _in_lanes(claim, "priority", priority)
        yield (*keys.QUEUE[priority], keys.CNP_PRIORITY)
    elif key == keys.FORCED_TOS:
        yield from ([keys.NCCL_TC], [keys.RDMA_CM_TOS])
    elif key in keys.DSCP:
        yield (keys.RDMA_CM_TOS, keys.CNP_DSCP)
    elif key == keys.RECLASSIFIED:
        yield from (keys.DSCP, keys.PCP)
    elif key in _SCHEDULING:
        yield from ([queue.share for queue in keys.QUEUE], _SCHEDULING)
    elif key in (keys.DCBX_WILLING, keys.UDP_PRIORITY):
        yield (*keys.PFC, *keys.DSCP, *keys.PCP, *_SCHEDULING)
    elif key == keys.LINK_PAUSE:
        yield keys.PFC
    # Its own kind: a queue's, the watchdog's, the buffers'.
    kin = key[: len("queues.0.")] if key.startswith("queues.") else key.partition(".")[0].partition("_")[0]
    for start in (kin, *_LAST_RESORTS):
        yield [each for each in claim.values if each.startswith(start)]


def narrowed(claim: Settings, faults: Mapping[Key[Any], str]) -> Settings:
    """Keeps the settings that did not hold. Where those are kept already, it keeps what implied the first of them."""
    kept = {key: why for key, why in faults.items() if key not in claim.unknown}
    for key, why in list(kept.items()):
        # A refusal names one DSCP of a class.
        if key in keys.DSCP and key in claim:
            kept |= {each: why for each in keys.DSCP if claim.get(each) == claim[key]}
    if not kept:
        key = min(faults)
        found = ([each for each in suspects if each in claim] for suspects in _suspects(key, claim))
        kept = dict.fromkeys(next(filter(None, found), ()), f"owning it would also set {key}")
    return Settings(claim.values, {**claim.unknown, **kept})
