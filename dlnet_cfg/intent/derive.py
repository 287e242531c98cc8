"""From a merged policy to a port's neutral settings, each with the last line that gave it its value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import dscp_of
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.values import ClassRole, Duplex, Mode, Trust
from dlnet_cfg.intent.classes import Class, grouped, speaker
from dlnet_cfg.intent.layers import Layers, Written, latest
from dlnet_cfg.intent.values import KEEP

_ECT = 2  # the low bits of a traffic-class byte that make a packet ECN-capable
_ADDRESS_FAMILY = "NCCL_IB_ADDR_FAMILY"  # NCCL takes an IPv4 address unless it is told
_WATCHDOG: dict[str, Key[Any]] = {
    "detect": keys.WATCHDOG_DETECT,
    "poll": keys.WATCHDOG_POLL,
    "restore": keys.WATCHDOG_RESTORE,
    "action": keys.WATCHDOG_ACTION,
}
_DCQCN: dict[str, Key[Any]] = {
    "g": keys.DCQCN_G,
    "additive_increase": keys.DCQCN_ADDITIVE_INCREASE,
    "hyper_increase": keys.DCQCN_HYPER_INCREASE,
    "increase_timer": keys.DCQCN_INCREASE_TIMER,
    "alpha_timer": keys.DCQCN_ALPHA_TIMER,
    "cnp_interval": keys.DCQCN_CNP_INTERVAL,
}
_BUFFERS: dict[str, Key[Any]] = {
    "alpha": keys.BUFFER_ALPHA,
    "headroom": keys.HEADROOM,
    "headroom_pool": keys.HEADROOM_POOL,
    "cable_length": keys.CABLE_LENGTH,
}
# Facts for the linter, each of which has the name of its place in the policy.
_SWITCH_FACTS: tuple[Key[Any], ...] = (
    *(keys.TUNNEL_DSCP, keys.TUNNEL_ECN, keys.ARP_TIMEOUT, keys.MAC_TIMEOUT),
    keys.MACSEC,
)
_NIC_FACTS: tuple[Key[Any], ...] = (
    *(keys.SELECTIVE_REPEAT, keys.OUT_OF_ORDER, keys.SUBNETS, keys.SOURCE_ROUTING),
    keys.MACSEC,
)


@dataclass(slots=True)
class _Sheet:
    values: dict[Key[Any], Any] = field(default_factory=dict)
    origins: dict[Key[Any], Origin] = field(default_factory=dict)

    def put(self, key: Key[Any], value: Any, origin: Origin) -> None:
        """A key that is kept has an origin and no value."""
        self.origins[key] = origin
        if value is not None and value is not KEEP:
            self.values[key] = value

    def copy(self, key: Key[Any], written: Written, place: Origin | None = None) -> None:
        self.put(key, written.value, latest(written.origin, place))


def derive(
    layers: Layers, classes: Sequence[Class], *, is_nic: bool, family: str | None, carries_jobs: bool
) -> tuple[Settings, Origins]:
    sheet, policy = _Sheet(), layers.policy
    _facts(sheet, policy, classes)
    _declared(sheet, policy, _NIC_FACTS if is_nic else _SWITCH_FACTS)
    _port(sheet, policy)
    _dscps(sheet, layers, classes)
    _priorities(sheet, layers, classes)
    _queues(sheet, layers, classes, is_nic)
    if is_nic:
        _dcqcn(sheet, policy["dcqcn"], classes, family)
        _cnp(sheet, layers, classes)
        _jobs(sheet, layers, classes, carries_jobs)
        _declared(sheet, policy, keys.HOST)
    else:
        _watchdog(sheet, policy["watchdog"])
        _buffers(sheet, policy["buffers"])
        sheet.copy(keys.LOAD_BALANCING, policy["load_balancing"])
        _telemetry(sheet, policy["telemetry"])
    return Settings(sheet.values), sheet.origins


def _is_on(written: Written) -> Any:
    return True if isinstance(written.value, dict) else written.value


def _duplex(written: Written) -> Duplex | None:
    """Off when omitted."""
    return None if written.value is KEEP else Duplex.ON if written.value else Duplex.OFF


def _first(classes: Iterable[Class], role: ClassRole) -> Class | None:
    return next((each for each in classes if each.role is role), None)


def _facts(sheet: _Sheet, policy: Written, classes: Sequence[Class]) -> None:
    sheet.put(keys.MODE, Mode(policy["mode"].value or Mode.PFC_ECN), policy["mode"].origin)
    sheet.put(keys.CLASSES, tuple(each.fact() for each in classes), policy["classes"].origin)
    unlisted = policy["classes"] if policy["classes"].value is KEEP else policy["unlisted"]
    sheet.put(keys.UNLISTED, "keep" if unlisted.value in (KEEP, "keep") else "default", unlisted.origin)
    sheet.put(keys.ENCAPSULATION, policy["encapsulation"].value or "none", policy["encapsulation"].origin)
    sheet.put(keys.IP_VERSION, 6 if policy["ip"].value == "v6" else 4, policy["ip"].origin)


def _declared(sheet: _Sheet, policy: Written, named: Iterable[Key[Any]]) -> None:
    """For keys that have the name of their place in the policy."""
    for key in named:
        written = reduce(Written.__getitem__, key.removeprefix(keys.FACT).split("."), policy)
        if written.is_set:
            sheet.copy(key, written)


def _port(sheet: _Sheet, policy: Written) -> None:
    sheet.put(keys.INTENDED, True, policy.origin)
    mtu, trust = policy["mtu"], policy["trust"]
    sheet.copy(keys.MTU, mtu["min"] if mtu.entries() else mtu)
    sheet.put(keys.MTU_IS_FLOOR, bool(mtu.entries()), mtu.origin)
    sheet.put(keys.TRUST, Trust(trust.value) if trust.is_set else None, trust.origin)
    sheet.put(keys.LINK_PAUSE, _duplex(policy["link_pause"]), policy["link_pause"].origin)


def _unlisted(layers: Layers, classes: Sequence[Class], key: str) -> Written:
    """Whether the DSCPs or priorities that no class names are ours. A class that keeps its own may be on any."""
    policy = layers.policy
    kept = [each.origin for each in (policy["classes"], *(each[key] for each in classes)) if each.value is KEEP]
    if policy["unlisted"].value == "keep":
        kept.append(policy["unlisted"].origin)
    return Written(False, latest(*kept)) if kept else Written(True, policy["unlisted"].origin)


def _default_lane(layers: Layers, classes: Sequence[Class], unlisted: Written) -> Written:
    default = _first(classes, ClassRole.DEFAULT)
    if not unlisted.value:
        return Written(None, unlisted.origin)
    if default is None:
        return Written(None, latest(layers.vacated.get(("role", ClassRole.DEFAULT)), unlisted.origin))
    return Written(default.lane, latest(default.lane_origin, default["role"].origin, unlisted.origin))


def _dscps(sheet: _Sheet, layers: Layers, classes: Sequence[Class]) -> None:
    named = {dscp: each for each in classes for dscp in each.dscps}
    rest = _default_lane(layers, classes, _unlisted(layers, classes, "dscp"))
    for dscp, key in enumerate(keys.DSCP):
        if each := named.get(dscp):
            sheet.put(key, each.lane, latest(each["dscp"].origin, each.lane_origin))
        else:
            vacated = layers.vacated.get(("dscp", dscp))
            sheet.put(key, rest.value, latest(vacated, rest.origin) if vacated else rest.origin)


def _priorities(sheet: _Sheet, layers: Layers, classes: Sequence[Class]) -> None:
    groups = grouped(classes, lambda each: each.priority)
    unlisted = _unlisted(layers, classes, "priority")
    rest = _default_lane(layers, classes, unlisted)
    for priority in keys.PRIORITIES:
        if group := groups.get(priority):
            sheet.put(keys.PCP[priority], group[0].lane, group[0].lane_origin)
            each = speaker(group, "pfc")
            sheet.put(keys.PFC[priority], _duplex(each["pfc"]), latest(each["pfc"].origin, each["priority"].origin))
        else:
            vacated = layers.vacated.get(("priority", priority))
            sheet.put(keys.PCP[priority], rest.value, latest(vacated, rest.origin))
            sheet.put(keys.PFC[priority], Duplex.OFF if unlisted.value else None, latest(vacated, unlisted.origin))


def _queues(sheet: _Sheet, layers: Layers, classes: Sequence[Class], is_nic: bool) -> None:
    groups = grouped(classes, lambda each: each.queue)
    weights = [weight for group in groups.values() if (weight := speaker(group, "weight")["weight"]).is_set]
    for queue, queue_keys in enumerate(keys.QUEUE):
        if group := groups.get(queue):
            _scheduling(sheet, queue_keys, group, weights)
            if not is_nic:
                _marking(sheet, queue_keys, group)
        else:
            vacated = (layers.vacated.get((place, queue)) for place in ("queue", "priority"))
            origin = latest(*vacated, layers.policy["classes"].origin)
            sheet.origins.update(dict.fromkeys(queue_keys[:2] if is_nic else queue_keys, origin))


def _scheduling(sheet: _Sheet, queue: keys.QueueKeys, group: Sequence[Class], weights: Sequence[Written]) -> None:
    each = speaker(group, "strict")
    sheet.put(queue.strict, each["strict"].value or False, latest(each["strict"].origin, each.queue_origin))
    each = speaker(group, "weight")
    if each["weight"].is_set:
        share = 100 * each["weight"].value / (sum(weight.value for weight in weights) or 1)
        origin = latest(each["weight"].origin, each.queue_origin, *(weight.origin for weight in weights))
        sheet.put(queue.share, int(share) if share.is_integer() else share, origin)
    else:
        each = speaker(group, "share")
        sheet.copy(queue.share, each["share"], latest(each.queue_origin, each["weight"].origin))


def _marking(sheet: _Sheet, queue: keys.QueueKeys, group: Sequence[Class]) -> None:
    each = speaker(group, "ecn")
    ecn, place = each["ecn"], each.queue_origin
    sheet.put(queue.ecn, _is_on(ecn) or False, latest(ecn.origin, place))
    sheet.copy(queue.ecn_min, ecn["min"], place)
    sheet.copy(queue.ecn_max, ecn["max"], place)
    sheet.copy(queue.ecn_probability, ecn["probability"], place)
    # Dropping early would undo what either of these promises.
    promises = [written.origin for written in (ecn, *(each["pfc"] for each in group)) if _is_on(written) is True]
    sheet.put(queue.wred, False if promises else None, latest(*promises or [ecn.origin], place))


def _watchdog(sheet: _Sheet, watchdog: Written) -> None:
    sheet.put(keys.WATCHDOG, _is_on(watchdog), watchdog.origin)
    for name, key in _WATCHDOG.items():
        sheet.copy(key, watchdog[name])


def _buffers(sheet: _Sheet, buffers: Written) -> None:
    for name, key in _BUFFERS.items():
        sheet.copy(key, buffers[name])
    sheet.copy(keys.LOSSLESS_POOL, buffers["pools"]["lossless"])
    sheet.copy(keys.LOSSY_POOL, buffers["pools"]["lossy"])


def _telemetry(sheet: _Sheet, telemetry: Written) -> None:
    for key in keys.TELEMETRY:
        sheet.copy(key, telemetry[key.removeprefix("telemetry.")])
    sheet.put(keys.GNMI_TLS, telemetry["gnmi"].value is True or None, telemetry["gnmi"].origin)


def _dcqcn(sheet: _Sheet, dcqcn: Written, classes: Sequence[Class], family: str | None) -> None:
    enabled = dcqcn if isinstance(dcqcn.value, bool) else dcqcn["enabled"]
    value = _duplex(enabled) if enabled.is_set else None
    senders = [each for each in classes if each.role in (ClassRole.RDMA, ClassRole.STORAGE)]
    senders = senders or [each for each in classes if each["pfc"].value is True]
    places = {each.priority: each["priority"].origin for each in senders}
    # Where it is not known which priority carries RDMA, any may.
    is_placed = bool(places) and None not in places
    for priority, key in enumerate(keys.DCQCN):
        is_ours = priority in places or not is_placed
        sheet.put(key, value if is_ours else None, latest(enabled.origin, places.get(priority)))
    for name, parameter in _DCQCN.items():
        sheet.copy(parameter, dcqcn[name])
    for name, written in dcqcn["raw"][family or ""].entries().items():
        sheet.copy(keys.dcqcn_raw(name), written)


def _first_dscp(layers: Layers, each: Class | None, role: ClassRole) -> Written:
    if each is None:
        return Written(None, latest(layers.vacated.get(("role", role)), layers.policy["classes"].origin))
    return Written(next(iter(each.dscps), None), latest(each["dscp"].origin, each["role"].origin))


def _cnp(sheet: _Sheet, layers: Layers, classes: Sequence[Class]) -> None:
    cnp = _first(classes, ClassRole.CNP)
    dscp = _first_dscp(layers, cnp, ClassRole.CNP)
    sheet.copy(keys.CNP_DSCP, dscp)
    if cnp:
        sheet.copy(keys.CNP_PRIORITY, cnp["priority"], cnp["role"].origin)
    else:
        sheet.put(keys.CNP_PRIORITY, None, dscp.origin)


def _jobs(sheet: _Sheet, layers: Layers, classes: Sequence[Class], carries_jobs: bool) -> None:
    dscp = _first_dscp(layers, _first(classes, ClassRole.RDMA), ClassRole.RDMA)
    tos = dscp.value * 4 + _ECT if dscp.is_set else None
    sheet.put(keys.RDMA_CM_TOS, tos, dscp.origin)
    if not carries_jobs:
        sheet.put(keys.FORCED_TOS, tos, dscp.origin)
        return
    job_env = layers.policy["job_env"]
    for name, written in job_env.entries().items():
        sheet.copy(keys.job_env(name), written)
    if layers.policy["ip"].value == "v6" and job_env[_ADDRESS_FAMILY].value is None:
        sheet.put(keys.job_env(_ADDRESS_FAMILY), "AF_INET6", layers.policy["ip"].origin)
    for key in (keys.NCCL_TC, keys.UCX_TC):
        name = key.removeprefix(keys.JOB_ENV)
        if job_env[name].value is not None:
            sheet.copy(key, job_env[name])
        else:
            removal = job_env[name].origin if name in job_env.entries() or not job_env.entries() else None
            sheet.put(key, None if tos is None else str(tos), latest(dscp.origin, removal))
    sent = sheet.values.get(keys.NCCL_TC, "")
    byte = None if dscp_of(sent) is None else int(sent, 16 if sent.lower().startswith("0x") else 10)
    sheet.put(keys.FORCED_TOS, byte, sheet.origins[keys.NCCL_TC])
