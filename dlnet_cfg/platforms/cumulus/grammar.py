"""The statements that we understand, and what one that we do not may touch."""

import re
from collections.abc import Mapping
from functools import cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.cumulus import vocabulary
from dlnet_cfg.platforms.cumulus.tree import Path
from dlnet_cfg.platforms.keysets import Keys

_WORDS = {
    "NAME": r"\S+",
    "EIGHT": "[0-7]",
    "DSCP": "[1-5]?[0-9]|6[0-3]",
    "NUMBER": "[0-9]{1,10}",
    "PERCENT": "[1-9]?[0-9]|100",
    "ENABLE": "enabled?|disabled?",
    "ALPHA": "|".join(("alpha_0", "alpha_infinity", *vocabulary.ALPHAS)),
}
# The last word of each is its value.
_SETTINGS = """
qos roce enable on|off|true|false
qos roce state enabled|disabled
qos roce mode NAME
qos roce cable-length NUMBER
qos mapping NAME trust l2|l3|both|port
qos mapping NAME port-default-sp EIGHT
qos mapping NAME dscp DSCP switch-priority EIGHT
qos mapping NAME pcp EIGHT switch-priority EIGHT
qos egress-queue-mapping default-global switch-priority EIGHT traffic-class EIGHT
qos egress-scheduler NAME traffic-class EIGHT mode dwrr|strict
qos egress-scheduler NAME traffic-class EIGHT bw-percent PERCENT
qos egress-shaper NAME mode|port-max-rate NAME
qos egress-shaper NAME traffic-class EIGHT min-rate|max-rate NUMBER
qos pfc|link-pause NAME rx|tx ENABLE
qos pfc|link-pause NAME cable-length|port-buffer|xoff-threshold|xon-threshold|small-packet-probability NUMBER
qos congestion-control NAME traffic-class EIGHT ecn|red ENABLE
qos congestion-control NAME traffic-class EIGHT min-threshold|max-threshold NUMBER
qos congestion-control NAME traffic-class EIGHT probability|min-threshold-percent|max-threshold-percent PERCENT
qos congestion-control NAME traffic-class EIGHT mode absolute|relative
qos traffic-pool NAME memory-percent PERCENT
qos pfc-watchdog polling-interval|robustness NUMBER
qos remark NAME rewrite l2|l3|both
qos remark NAME switch-priority EIGHT dscp|pcp DSCP
qos advance-buffer-config default-global ingress-lossless-buffer|egress-lossless-buffer shared-alpha ALPHA
interface NAME qos mapping|pfc|congestion-control|egress-scheduler|egress-shaper|link-pause|remark profile NAME
interface NAME qos pfc-watchdog state ENABLE
interface NAME link mtu NUMBER
interface NAME bridge domain NAME access NUMBER
interface NAME link speed NAME
interface NAME router adaptive-routing enable|state NAME
router adaptive-routing|bgp enable|state NAME
system gnmi-server state|certificate NAME
system gnmi-server port NUMBER
system gnmi-server mtls ca-certificate NAME
"""
_MEMBERS = """
qos pfc|traffic-pool NAME switch-priority EIGHT
interface NAME bond member NAME
interface NAME link breakout NAME
interface NAME acl NAME inbound
acl NAME rule NAME action set|police
system gnmi-server listening-address NAME
"""
# Understood, and of no consequence for what we read.
_ASIDE = re.compile(r"interface \S+ qos (headroom lossy|shared-headroom-pool)( .*)?")

_TOUCHES: Mapping[str, Keys] = {
    **vocabulary.PROFILES,
    "egress-queue-mapping": keysets.LANES,
    "pfc-watchdog": keysets.WATCHDOG,
    "traffic-pool": keysets.POOLS,
    "egress-shaper": (keys.SHAPED,),
    "remark": (keys.REWRITES_DSCP,),
}
_PROFILED = (*vocabulary.PROFILES, "egress-shaper", "remark")


@cache
def _rows(table: str) -> list[list[re.Pattern[str]]]:
    return [[re.compile(_WORDS.get(word, word)) for word in line.split()] for line in table.strip().splitlines()]


def _agree(row: list[re.Pattern[str]], words: Path) -> int:
    """How many words the two have in common from the start."""
    pairs = enumerate(zip(row, words, strict=False))
    return next((at for at, (pattern, word) in pairs if not pattern.fullmatch(word)), min(len(row), len(words)))


def understood(words: Path) -> tuple[Path, str | None] | None:
    """What to keep of a statement: a path, and its value if it has one. None for QoS that we do not understand."""
    if any(len(row) == len(words) == _agree(row, words) for row in _rows(_SETTINGS)):
        return words[:-1], words[-1]
    depth = max(
        *(min(_agree(row, words), len(row) - 2) for row in _rows(_SETTINGS)),
        *(_agree(row, words) for row in _rows(_MEMBERS)),
    )
    strict = words[0] == "qos" or (
        words[0] == "interface" and (words[2:3] == ("qos",) or words[2:4] == ("link", "mtu"))
    )
    if strict and depth < len(words) and not _ASIDE.fullmatch(" ".join(words)):
        return None
    return words[:depth], None


def touched(words: Path) -> tuple[Path, Keys]:
    """Where a statement that is not understood has its effect, and on what."""
    if words[0] == "interface":
        return words[:2], (keys.MTU,) if words[2] == "link" else _TOUCHES.get(words[3], vocabulary.QOS)
    if words[1] == "advance-buffer-config":
        place = " ".join(words[3:4])
        if place.endswith("lossy-buffer"):
            return (), ()
        return (), keysets.POOLS if place.endswith("pool") else (keys.BUFFER_ALPHA, keys.EGRESS_ALPHA)
    return words[:3] if words[1] in _PROFILED else (), _TOUCHES.get(words[1], vocabulary.QOS)
