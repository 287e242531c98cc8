"""The lines that we understand in each kind of block: a slot, and what may follow it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dlnet_cfg.platforms.nxos import tree

_NUMBER = "[0-9]{1,9}"
_ANY = ".*"
_POLICY = r"\S+(?: no-stats)?"
_SIZE = rf"({_NUMBER}) (packets|bytes|kbytes|mbytes)"
RAMP = re.compile(
    rf"minimum-threshold {_SIZE} maximum-threshold {_SIZE} drop-probability ({_NUMBER}) weight ({_NUMBER})( ecn)?"
)
BUFFER = re.compile(rf"buffer-size ({_NUMBER}) pause-threshold ({_NUMBER}) resume-threshold {_NUMBER}")
_DSCP_NAMES = {"default": 0, "ef": 46, **{f"cs{n}": 8 * n for n in range(1, 8)}}
_DSCP_NAMES |= {f"af{n}{drop}": 8 * n + 2 * drop for n in range(1, 5) for drop in range(1, 4)}
_DSCP = f"(?:6[0-3]|[1-5]?[0-9]|{'|'.join(_DSCP_NAMES)})"
_EIGHT = "[0-7](?:(?:[ ,-]|, )[0-7])*"
_ATTACHMENTS = dict.fromkeys(tree.KINDS, _POLICY)


class Mode(NamedTuple):
    slots: Mapping[str, str]  # of two that start alike, the longer comes first
    matters: str = "(?!description )"  # the other lines that may be about QoS


SWITCH = Mode(
    {
        "hostname": r"\S+",
        "switchname": r"\S+",
        "system default switchport": "",
        tree.JUMBO: _NUMBER,
        tree.PFC_OVERRIDE: "off",
        tree.WATCHDOG: "on|off",
        **dict.fromkeys((tree.INTERVAL, tree.SHUTDOWN, tree.AUTO_RESTORE, tree.FIXED_RESTORE), _NUMBER),
        "priority-flow-control watch-dog internal-interface-multiplier": _NUMBER,
    },
    "priority-flow-control|system jumbomtu|service-policy",
)
DLB = Mode({tree.DLB_PORTS: ".+", tree.DLB_MODE: ".+", tree.DLB_AGING: _NUMBER}, tree.DLB_AGING)
GRPC = Mode({tree.GRPC: "", tree.GRPC_CERTIFICATE: r"\S+", tree.GRPC_PORT: _NUMBER, tree.GRPC_VRF: r"\S+"}, "(?!)")
SYSTEM = Mode(_ATTACHMENTS)
VLANS = Mode(_ATTACHMENTS, "service-policy")
INTERFACE = Mode(
    {
        tree.PFC_MODE: "auto|off|on(?: send-tlv)?",
        tree.WATCHDOG: f"off|on(?: disable-action| interface-multiplier {_NUMBER})*",
        tree.RECEIVE: "on|off",
        tree.SEND: "on|off",
        tree.MTU: _NUMBER,
        **_ATTACHMENTS,
        "channel-group": f"{_NUMBER}(?: .*)?",
        tree.INHERIT: r"\S+",
        tree.ENABLED: "",
        "switchport mode": _ANY,
        "switchport access vlan": _NUMBER,
        "switchport trunk native vlan": _NUMBER,
        "switchport": "",
        "encapsulation dot1q": _NUMBER,
        "ip address": _ANY,
        "ipv6 address": _ANY,
        "vpc": _ANY,
        "shutdown": "",
    },
    "priority-flow-control|service-policy|flowcontrol|mtu|qos ",
)
CLASS_MAP = Mode(
    {"match dscp": f"{_DSCP}(?:(?:[ ,-]|, ){_DSCP})*", "match cos": _EIGHT, "match precedence": _EIGHT, "match": _ANY}
)
POLICY = Mode({})
# By the policy's type: the names that its classes may have, and their lines.
CLASSES = {
    "qos": (
        r"\S+",
        Mode({tree.GROUP: "[0-7]", "set dscp": _DSCP, "set cos": "[0-7]", "set dlb": _ANY, "police": _ANY}),
    ),
    "queuing": (
        "c-(?:out|in)-(?:8q-)?q(?:[1-7]|-default)",
        Mode(
            {
                tree.PRIORITY: "(?:level [1-8])?",
                tree.PERCENT: _NUMBER,
                tree.REMAINING: _NUMBER,
                tree.WRED: f"{RAMP.pattern}|(?:threshold (?:burst|mesh)-optimized ?)?(?:ecn)?",
                tree.PAUSE: BUFFER.pattern,
                **dict.fromkeys(("afd", "shape", "queue-limit"), _ANY),
                "congestion-control random-detect forward-nonecn": "",
            }
        ),
    ),
    "network-qos": (
        "c-(?:8q-)?nq(?:[1-7]|-default)|class-default",
        Mode(
            {
                tree.MTU: _NUMBER,
                tree.PAUSE: f"(?:{BUFFER.pattern} )?pfc-cos {_EIGHT}",
                "congestion-control tail-drop": _ANY,
            },
            "(?!description |match qos-group )",
        ),
    ),
}


def numbers(text: str) -> frozenset[int]:
    """A list such as `24-26,cs6`."""
    found: set[int] = set()
    for part in text.replace(",", " ").split():
        ends = [_DSCP_NAMES[end] if end in _DSCP_NAMES else int(end) for end in part.split("-")]
        found.update(range(min(ends), max(ends) + 1))
    return frozenset(found)
