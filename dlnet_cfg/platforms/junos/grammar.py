"""Splits a statement into its leaves, each a path and its values."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from dlnet_cfg.platforms.junos.capture import Path

COS = "class-of-service"
PROFILE = "congestion-notification-profile"
ECN = "explicit-congestion-notification"
DSCP = "dscp"
PCP = "ieee-802.1"
GROUP_LISTS = ("apply-groups", "apply-groups-except")

# `<>` is a name, `=` a word, `#` a number, `[]` a list, and `...` anything, which has no bearing on what we read.
_BINDINGS = """classifiers dscp|ieee-802.1 =
classifiers exp|dscp-ipv6 =
rewrite-rules dscp|dscp-ipv6|exp|ieee-802.1|inet-precedence =
scheduler-map =
shaping-rate|input-shaping-rate ..."""
_COS = {
    "": """rewrite-rules|host-outbound-traffic|dedicated-buffer|dedicated-buffer-profile|multi-destination ...
        traceoptions|tri-color|routing-instances|system-defaults|forwarding-policy|decn-profile ...
        traffic-control-profiles|forwarding-class-sets ...
        classifiers exp|dscp-ipv6|inet-precedence|ieee-802.1ad ...
        code-point-aliases <> <> =
        drop-profiles <> interpolate fill-level|drop-probability []
        forwarding-classes queue <> =
        scheduler-maps <> forwarding-class <> scheduler =""",
    "classifiers dscp|ieee-802.1 <>": """import =
        forwarding-class <> loss-priority <> code-points []""",
    "forwarding-classes class <>": """queue-num|pfc-priority #
        no-loss
        priority =""",
    "shared-buffer": """percent #
        ingress|egress percent #
        ingress|egress buffer-partition <> percent|dynamic-threshold #""",
    f"{PROFILE} <>": """pfc-watchdog poll-interval|detection|recovery #
        pfc-watchdog watchdog-action =
        input cable-length #
        input dscp|ieee-802.1 code-point <> pfc
        input dscp|ieee-802.1 code-point <> mru|xon #
        output ieee-802.1 code-point <> flow-control-queue []""",
    "schedulers <>": f"""transmit-rate percent #
        transmit-rate remainder|exact|rate-limit
        excess-rate|shaping-rate|buffer-size|shared-buffer|queue-monitoring|ecn-rtlog-rate-limit ...
        priority|excess-priority =
        buffer-dynamic-threshold #
        drop-profile-map loss-priority <> protocol <> drop-profile =
        {ECN}""",
    "interfaces <>": f"""{_BINDINGS}
        {PROFILE}|dedicated-buffer-profile =
        multi-destination|exclude-queue-overhead-bytes|logical-interface-aggregate-statistics ...""",
    "interfaces <> unit <>": _BINDINGS,
}
_INTERFACE = """mtu|number-of-sub-ports #
ether-options|gigether-options 802.3ad =
ether-options|gigether-options|aggregated-ether-options flow-control|no-flow-control
ether-options|gigether-options|aggregated-ether-options configured-flow-control rx-buffers|tx-buffers =
unit <> vlan-id #
unit <> family <> mtu #
unit <> family <> filter input =
unit <> family <> filter input-list|input-chain []
unit <> family <> interface-mode|port-mode|storm-control =
unit <> family <> vlan members []"""
_ELSEWHERE = """system host-name =
system services extension-service request-response grpc routing-instance =
system services extension-service request-response grpc ssl|clear-text port #
system services extension-service request-response grpc ssl local-certificate []
forwarding-options enhanced-hash-key ecmp-dlb flowlet inactivity-interval|flowset-table-size #
vlans <> vlan-id|l3-interface =
vlans <> forwarding-options filter input =
routing-instances <> vlans <> vlan-id|l3-interface =
routing-instances <> vlans <> forwarding-options filter input ="""
_NUMBER = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?")

_Rules = dict[str, Any]


class Part(NamedTuple):
    path: Path
    values: Path = ()
    is_list: bool = False
    known: bool = True


@cache
def _rules() -> _Rules:
    sections = {f"{COS} {start}": lines for start, lines in _COS.items()}
    sections |= {"interfaces <>": _INTERFACE, "interfaces interface-range <>": _INTERFACE, "": _ELSEWHERE}
    root: _Rules = {}
    for start, lines in sections.items():
        for line in lines.splitlines():
            places = [root]
            for step in f"{start} {line}".split():
                places = [place.setdefault(word, {}) for place in places for word in step.split("|")]
    return root


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def split(words: Path) -> Iterator[Part]:
    """One line may hold several leaves of one container. What is not in the grammar is a path with no value."""
    skipped = 2 if words[0] == "groups" else 0
    path, rest, trail = words[:skipped], words[skipped:], [_rules()]
    while rest:
        rules, word = trail[-1], rest[0]
        if word in GROUP_LISTS:
            yield Part((*path, word), rest[1:], is_list=True)
            return
        if "[]" in rules:
            yield Part(path, rest, is_list=True)
            return
        if word in rules or "<>" in rules:
            path, rest = (*path, word), rest[1:]
            trail.append(rules[word if word in rules else "<>"])
            continue
        values = (word,) if "=" in rules or ("#" in rules and _NUMBER.fullmatch(word)) else ()
        following = rest[len(values) :]
        is_leaf = bool(values) or not rules
        if is_leaf and not following:
            yield Part(path, values)
            return
        if not is_leaf or following[0] not in trail[-2]:
            yield _unknown((*path, *rest), known="..." in rules or word == "apply-macro")
            return
        yield Part(path, values)
        path, rest = path[:-1], following
        trail.pop()
    yield Part(path, known=trail[-1].keys().isdisjoint(("=", "#", "[]")))


def _unknown(path: Path, known: bool) -> Part:
    at = next((at for at, word in enumerate(path) if word in GROUP_LISTS), None)
    return Part(path, known=known) if at is None else Part(path[: at + 1], path[at + 1 :], is_list=True)
