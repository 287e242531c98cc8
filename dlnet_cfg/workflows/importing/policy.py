"""The policy that gives one port what is claimed of it. It spells out even what could be omitted."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import spans
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import ClassRole, Duplex, Threshold
from dlnet_cfg.fabric.wording import words
from dlnet_cfg.workflows.importing.classes import OTHER, ROCE, Class, Norm, classes_of, keeps_unlisted
from dlnet_cfg.workflows.importing.spelling import KEEP, Tree, number, scalar

Fields = Mapping[str, tuple[Key[Any], Callable[[Any], str]]]

_TABLES = ("dscp.", "pcp.", "pfc.", "queues.")
_FINEST_WEIGHT = 2048  # the largest sum of weights that shares are taken for


def _percent(value: float) -> str:
    return f"{number(value)}%"


def _flag(value: object) -> str:
    return "true" if value in (True, Duplex.ON) else "false"


def _depth(threshold: Threshold) -> str:
    return _percent(threshold.amount) if threshold.unit == "percent" else units.depth(threshold)


PORT: Fields = {"mtu": (keys.MTU, str), "trust": (keys.TRUST, str), "link_pause": (keys.LINK_PAUSE, _flag)}
SECTIONS: Mapping[str, Fields] = {
    "watchdog": {
        "detect": (keys.WATCHDOG_DETECT, units.duration),
        "poll": (keys.WATCHDOG_POLL, units.duration),
        "restore": (keys.WATCHDOG_RESTORE, lambda time: units.duration(time) if time else "0s"),
        "action": (keys.WATCHDOG_ACTION, str),
    },
    "buffers": {
        "alpha": (keys.BUFFER_ALPHA, str),
        "headroom": (keys.HEADROOM, units.size),
        "headroom_pool": (keys.HEADROOM_POOL, units.size),
        "cable_length": (keys.CABLE_LENGTH, lambda metres: f"{number(metres)}m"),
    },
    "telemetry": {
        "gnmi": (keys.GNMI, _flag),
        "certificate": (keys.GNMI_CERTIFICATE, scalar),
        "client_ca": (keys.GNMI_CLIENT_CA, scalar),
        "port": (keys.GNMI_PORT, str),
        "vrf": (keys.GNMI_VRF, scalar),
    },
    "host": {
        "interrupt_moderation": (keys.INTERRUPT_MODERATION, partial(words, keys.INTERRUPT_MODERATION)),
        "c_states": (keys.C_STATES, partial(words, keys.C_STATES)),
    },
    "arp": {key.rpartition(".")[2]: (key, str) for key in keys.ARP},
    "pools": {"lossless": (keys.LOSSLESS_POOL, _percent), "lossy": (keys.LOSSY_POOL, _percent)},
    "dcqcn": {
        "g": (keys.DCQCN_G, str),
        "additive_increase": (keys.DCQCN_ADDITIVE_INCREASE, units.rate),
        "hyper_increase": (keys.DCQCN_HYPER_INCREASE, units.rate),
        "increase_timer": (keys.DCQCN_INCREASE_TIMER, units.duration),
        "alpha_timer": (keys.DCQCN_ALPHA_TIMER, units.duration),
        "cnp_interval": (keys.DCQCN_CNP_INTERVAL, units.duration),
    },
}


def _given(claim: Settings, fields: Fields) -> Tree:
    return {name: spell(claim[key]) for name, (key, spell) in fields.items() if key in claim}


def _or_keep(claim: Settings, key: Key[Any], spell: Callable[[Any], str]) -> str:
    return spell(claim[key]) if key in claim else KEEP


def policy_of(claim: Settings, norm: Norm, family: str | None) -> Tree:
    """`family` is a NIC's, and None for a switch."""
    has_tables = any(key.startswith(_TABLES) for key in claim.values)
    classes = classes_of(claim, norm, is_nic=family is not None) if has_tables else []
    policy: Tree = {"mode": str(norm.design.mode)}
    policy |= {name: _or_keep(claim, key, spell) for name, (key, spell) in PORT.items()}
    policy["classes"] = _classes(claim, classes, is_nic=family is not None) or KEEP
    policy["unlisted"] = KEEP if keeps_unlisted(claim) else "default"
    if family:
        return policy | {
            "dcqcn": _dcqcn(claim, classes, family),
            "job_env": _job_env(claim, classes),
            "host": _host(claim),
        }
    policy |= {"watchdog": _watchdog(claim), "buffers": _buffers(claim)}
    telemetry = _given(claim, SECTIONS["telemetry"]) if keys.GNMI in claim else KEEP
    return policy | {"load_balancing": _or_keep(claim, keys.LOAD_BALANCING, str), "telemetry": telemetry}


def _dscps(dscps: Sequence[int]) -> str:
    """The first stays first, and may come again in a range."""
    runs = spans(dscps).split(",")
    if dscps[0] != min(dscps):
        runs = [str(dscps[0]), *(run for run in runs if run != str(dscps[0]))]
    return runs[0] if len(runs) == 1 else f"[{', '.join(runs)}]"


def _classes(claim: Settings, classes: Sequence[Class], *, is_nic: bool) -> Tree:
    """Of the classes that share a priority or a queue, one speaks for all."""
    entries: dict[str, Tree] = {}
    for each in classes:
        entry = entries[each.name] = {"role": str(each.role)} if each.role else {}
        entry |= {"dscp": _dscps(each.dscps)} if each.dscps else {}
        entry["priority"] = str(each.priority)
        entry |= {"queue": KEEP if each.queue is None else str(each.queue)} if each.queue != each.priority else {}
    speakers = sorted(classes, key=lambda each: (each.name != ROCE, each.name != OTHER))[::-1]
    for priority, each in {each.priority: each for each in speakers}.items():
        pfc = _or_keep(claim, keys.PFC[priority], _flag)
        queues = (other.queue for other in classes if other.priority == priority and other.queue is not None)
        if pfc == "true" and any(keys.QUEUE[queue].wred in claim.unknown for queue in queues):
            # PFC turns early drops off in its class's queue, so it goes in a class that has none.
            entries[f"pause{priority}"] = {"priority": str(priority), "queue": KEEP, "pfc": pfc}
        else:
            entries[each.name]["pfc"] = pfc
    by_queue = {each.queue: each for each in speakers if each.queue is not None}
    shares = _shares(claim, list(by_queue))
    for queue, each in by_queue.items():
        entries[each.name] |= shares.get(queue, {}) | {"strict": _or_keep(claim, keys.QUEUE[queue].strict, _flag)}
        if not is_nic:
            entries[each.name]["ecn"] = _ecn(claim, keys.QUEUE[queue])
    return dict(entries)


def _shares(claim: Settings, queues: Sequence[int]) -> dict[int, Tree]:
    """As weights where they are thirds or the like, which no percentage gives."""
    shares = {queue: claim[keys.QUEUE[queue].share] for queue in queues if keys.QUEUE[queue].share in claim}
    parts = {queue: Fraction(share / 100).limit_denominator(_FINEST_WEIGHT) for queue, share in shares.items()}
    if sum(parts.values()) == 1 and any(share != round(share) for share in shares.values()):
        total = math.lcm(*(part.denominator for part in parts.values()))
        return {queue: {"weight": str(part * total)} for queue, part in parts.items()}
    return {queue: {"share": _percent(round(share, 12))} for queue, share in shares.items()}


def _ecn(claim: Settings, queue: keys.QueueKeys) -> str | Tree:
    if claim.get(queue.ecn) is False:
        return "off"
    if queue.ecn not in claim or queue.wred in claim.unknown:
        return KEEP
    ramp: Fields = {
        "min": (queue.ecn_min, _depth),
        "max": (queue.ecn_max, _depth),
        "probability": (queue.ecn_probability, _percent),
    }
    return _given(claim, ramp) or "on"


def _watchdog(claim: Settings) -> str | Tree:
    if not claim.get(keys.WATCHDOG):
        return _or_keep(claim, keys.WATCHDOG, lambda _: "off")
    return _given(claim, SECTIONS["watchdog"]) or "on"


def _buffers(claim: Settings) -> str | Tree:
    pools = _given(claim, SECTIONS["pools"])
    tree = _given(claim, SECTIONS["buffers"]) | ({"pools": pools} if pools else {})
    # Omitted, it may follow from a link's length.
    return tree | ({"cable_length": KEEP} if keys.CABLE_LENGTH in claim.unknown else {}) if tree else KEEP


def _dcqcn(claim: Settings, classes: Sequence[Class], family: str) -> Tree:
    senders = [each.priority for each in classes if each.role is ClassRole.RDMA]
    senders = senders or [priority for priority, key in enumerate(keys.PFC) if claim.get(key) is Duplex.ON]
    states = {claim.get(keys.DCQCN[priority]) for priority in senders or keys.PRIORITIES}
    tree: Tree = {"enabled": _flag(states.pop()) if len(states) == 1 and None not in states else KEEP}
    raw: Tree = {name: str(int(value)) for name, value in claim.under(keys.DCQCN_RAW).items()}
    return tree | _given(claim, SECTIONS["dcqcn"]) | ({"raw": {family: raw}} if raw else {})


def _host(claim: Settings) -> str | Tree:
    arp = _given(claim, SECTIONS["arp"])
    return _given(claim, SECTIONS["host"]) | ({"arp": arp} if arp else {}) or KEEP


def _job_env(claim: Settings, classes: Sequence[Class]) -> Tree:
    """The traffic classes are left out where they follow from the rdma class."""
    variables: Tree = {name: scalar(value) for name, value in claim.under(keys.JOB_ENV).items()}
    sent = next((each.dscps[0] for each in classes if each.role is ClassRole.RDMA and each.dscps), None)
    for key in (keys.NCCL_TC, keys.UCX_TC):
        name = key.removeprefix(keys.JOB_ENV)
        if sent is not None and variables.setdefault(name, KEEP) == str(sent * 4 + 2):
            del variables[name]
    return variables
