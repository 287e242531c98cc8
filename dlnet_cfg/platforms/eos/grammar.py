"""The EOS statements that we read: the slot that each fills, its value, and the command that takes it away."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.fabric.values import Threshold, Trust
from dlnet_cfg.platforms.eos.vocabulary import ACTION_WORDS, ALPHAS, TRUST_WORDS

PFC = "priority-flow-control"
WATCHDOG = f"{PFC} pause watchdog"
MMU = "platform trident mmu"
DLB = "ip hardware fib load-balance distribution dynamic"
GNMI = "management api gnmi"


class Line(NamedTuple):
    text: str
    value: Any  # None where the line only restates the default
    removal: str
    mode: str = ""  # the queue sub-mode that it stands in
    origin: Origin | None = None


# Lines by slot. A later line for a slot replaces an earlier one, as it does on the switch.
Block = dict[str, Line]


class Ramp(NamedTuple):
    low: Threshold
    high: Threshold
    probability: int | None
    weight: int | None


_UNITS = {
    "segments": Threshold(1, "cells"),
    "bytes": Threshold(1, "bytes"),
    "kbytes": Threshold(1 << 10, "bytes"),
    "mbytes": Threshold(1 << 20, "bytes"),
    "microseconds": Threshold(1, "microseconds"),
    "milliseconds": Threshold(1000, "microseconds"),
}
_INT = r"[0-9]{1,12}"
_TIME = r"[0-9]{1,6}(?:\.[0-9]{1,9})?"
_DEPTH = rf"({_INT}) ({'|'.join(_UNITS)})"
_ACTION = "|".join(ACTION_WORDS.values())
_ALPHA = f" (?P<v>{'|'.join(map(str, ALPHAS))})"
_SIZE = f"(?: (?P<unit>bytes|cells))? (?P<v>{_INT})"
_UNSET = "(?:no|default)"

Reader = Callable[[re.Match[str]], Any]


def _number(match: re.Match[str]) -> int:
    return int(match["v"])


def _word(match: re.Match[str]) -> str:
    return match["v"]


def _present(_: re.Match[str]) -> bool:
    return True


def _alpha(match: re.Match[str]) -> Fraction:
    return Fraction(match["v"])


def _size(match: re.Match[str]) -> Threshold:
    return Threshold(int(match["v"]), "cells" if match["unit"] == "cells" else "bytes")


def _storm_limit(match: re.Match[str]) -> bool | None:
    return None if not match["pps"] and Decimal(match["v"]) >= 100 else True


def _pause(match: re.Match[str]) -> str | None:
    return None if match["v"] == "off" else match["v"]


def _meaning(words: dict[Any, str]) -> Reader:
    return lambda match: next(value for value, word in words.items() if word == match["v"])


def _time(seconds: str | None) -> int | None:
    return (int(Decimal(seconds) * SECOND) or None) if seconds else None


def _ramp(match: re.Match[str]) -> Ramp:
    low, high = (_UNITS[match[at + 1]]._replace(amount=int(match[at]) * _UNITS[match[at + 1]].amount) for at in (1, 3))
    return Ramp(low, high, int(match[5]) if match[5] else None, int(match[6]) if match[6] else None)


def _port_timers(match: re.Match[str]) -> dict[str, int | None]:
    return {"timeout": _time(match[1]), "polling-interval": _time(match[2]), "recovery-time": _time(match[3])}


class _Form(NamedTuple):
    """`slot` and `removal` may name the groups of `sets`."""

    slot: str
    sets: str
    resets: str
    removal: str
    read: Reader = _present


def _plain(slot: str, stem: str, arguments: str, read: Reader = _present) -> _Form:
    """A statement that `no` takes away."""
    removal = "no " + re.sub(r"\(\?P<n>.*?\)", "{n}", stem)
    return _Form(slot, f"{stem}{arguments}", f"{_UNSET} {stem}(?:{arguments})?", removal, read)


def _named(slot: str, stem: str) -> _Form:
    return _Form(slot, rf"{stem} (?P<v>\S+)", rf"{_UNSET} {stem}(?: \S+)?", f"no {stem} {{v}}", _word)


_MTU = _plain("mtu", "mtu", f" (?P<v>{_INT})", _number)
_SHAPER = _plain("shaper", "shape rate", " .+")

_PROFILE = (
    _Form("trust", "no qos trust(?: dscp| cos)?", "default qos trust", "default qos trust", lambda _: Trust.NONE),
    _Form("trust", "qos trust (?P<v>dscp|cos)", "default qos trust .+", "default qos trust", _meaning(TRUST_WORDS)),
    _Form("pfc", f"{PFC}(?: mode)? on", f"{_UNSET} {PFC}(?: mode)?(?: on)?", f"no {PFC}"),
    _plain("pfc {n}", f"{PFC} priority (?P<n>[0-7])", " (?P<v>no-drop|drop)", lambda match: match["v"] == "no-drop"),
    _Form("unwatched", f"no {WATCHDOG}", f"(?:default )?{WATCHDOG}", WATCHDOG),
    _plain("port action", f"{WATCHDOG} port action", f" (?P<v>{_ACTION})", _meaning(ACTION_WORDS)),
    _plain(
        "port timer",
        f"{WATCHDOG} port timer",
        f" timeout ({_TIME}) polling-interval (?:auto|({_TIME})) recovery-time ({_TIME})(?: forced)?",
        _port_timers,
    ),
    _named("policy", "service-policy type qos input"),
    _named("policy", "service-policy input"),
    _named("output policy", "service-policy type qos output"),
    _plain("untrusted {n}", "qos (?P<n>cos|dscp)", f" {_INT}"),
    _SHAPER,
)
_INTERFACE = (
    *_PROFILE,
    _MTU,
    _plain("l2 {n}", "l2 (?P<n>mtu|mru)", f" (?P<v>{_INT})", _number),
    _plain("pause {n}", "flowcontrol (?P<n>send|receive)", " (?P<v>on|desired|off)", _pause),
    _named("profile", "service-profile"),
    _named("stored commands", "profile"),
    _named("traffic policy", "traffic-policy input"),
    _plain("storm control", "storm-control all", rf" level (?P<pps>pps )?(?P<v>{_INT}(?:\.[0-9]+)?)", _storm_limit),
)
_QUEUE = (
    _Form("round robin", "no priority", "priority strict|default priority", "priority strict"),
    _plain("percent", "bandwidth percent", f" (?P<v>{_INT})", _number),
    _plain("guarantee", "bandwidth guaranteed", " .+"),
    _SHAPER,
    _plain("count", "random-detect ecn count", ""),
    _Form(
        "ecn",
        f"random-detect ecn minimum-threshold {_DEPTH} maximum-threshold {_DEPTH}"
        f"(?: max-mark-probability ({_INT}))?(?: weight ({_INT}))?",
        f"{_UNSET} random-detect ecn(?: minimum-threshold.*)?",
        "no random-detect ecn minimum-threshold",
        _ramp,
    ),
    _plain("wred", "random-detect drop", " minimum-threshold .+"),
    _plain("wred {n}", "random-detect drop drop-precedence (?P<n>[0-2])", " minimum-threshold .+"),
)
_SWITCH = (
    _plain("pfc off", f"{PFC} all off", ""),
    _plain(
        "{n}",
        f"{WATCHDOG} default (?P<n>timeout|recovery-time|polling-interval)",
        f" (?P<v>{_TIME})",
        lambda match: _time(match["v"]),
    ),
    _plain("action", f"{WATCHDOG} action", f" (?P<v>{_ACTION})", _meaning(ACTION_WORDS)),
    _plain(
        "dscp {n}",
        "qos map dscp (?P<n>[1-5]?[0-9]|6[0-3])",
        f" to traffic-class (?P<v>{_INT})(?: drop-precedence [0-2])?",
        _number,
    ),
    _plain("cos {n}", "qos map cos (?P<n>[0-7])", f" to traffic-class (?P<v>{_INT})", _number),
    _Form(
        "class {n}",
        f"qos map traffic-class (?P<n>{_INT}) to (?P<word>(?:uc-)?tx-queue) (?P<v>{_INT})",
        f"{_UNSET} qos map traffic-class (?P<n>{_INT}) to (?:uc-)?tx-queue(?: {_INT})?",
        "no qos map traffic-class {n} to {word}",
        _number,
    ),
    _plain("dlb", DLB, ""),
    _plain("dlb groups", f"{DLB} flow-set-size", f" {_INT}"),
    _Form("dlb tuning", f"{DLB} (?P<v>.+)", "(?!)", f"no {DLB} {{v}}"),
    _plain("rewrite", "qos rewrite dscp", ""),
    _plain("rewrite {n}", "qos map traffic-class (?P<n>[0-7]) to dscp", f" (?P<v>{_INT})", _number),
    _plain("headroom pool", f"{MMU} headroom-pool limit", _SIZE, _size),
    _Form(
        "mmu profile",
        rf"{MMU} queue profile (?P<v>\S+) apply",
        rf"{_UNSET} {MMU} queue profile \S+ apply",
        f"no {MMU} queue profile {{v}} apply",
        _word,
    ),
)
_MMU_PROFILE = (
    _plain("alpha", "ingress threshold", _ALPHA, _alpha),
    _plain("alpha {n}", "ingress priority-group (?P<n>[0-7]) threshold", _ALPHA, _alpha),
    _plain("headroom", "ingress headroom", _SIZE, _size),
    _plain("egress alpha {n}", "egress unicast queue (?P<n>[0-7]) threshold", _ALPHA, _alpha),
)
_TRANSPORT = (
    _plain("ssl profile", "ssl profile", r" (?P<v>\S+)", _word),
    _plain("port", "port", f" (?P<v>{_INT})", _number),
    _plain("vrf", "vrf", r" (?P<v>\S+)", _word),
    _plain("shutdown", "shutdown", ""),
)
_FORMS = {
    "transport": _TRANSPORT,
    "switch": _SWITCH,
    "profile": _PROFILE,
    "interface": _INTERFACE,
    "queue": _QUEUE,
    "defaults": (_MTU,),
    "mmu": _MMU_PROFILE,
}

WRED_SLOTS = ("wred", "wred 0", "wred 1", "wred 2")
QUEUE_MODE = re.compile(r"((?:[um]c-)?tx-queue) ([0-9]{1,2})")
_MAP = re.compile(r"((?:no |default )?qos map (?:dscp|cos|traffic-class)) ([0-9][-0-9, ]*?)( to .+)?")


def queue_slot(queue: int | str, name: str) -> str:
    return f"queue {queue} {name}"


def slot_in(mode: str, name: str) -> str:
    """Unicast queues have the same slots under either keyword."""
    keyword, number = mode.split()
    return queue_slot(f"mc{number}" if keyword == "mc-tx-queue" else number, name)


@lru_cache(maxsize=8192)
def statement(place: str, text: str, mode: str = "") -> tuple[str, Line] | None:
    """The slot and the line, or None if `text` is no statement that we know in that place."""
    for form in _FORMS["queue" if mode else place]:
        sets = re.fullmatch(form.sets, text)
        if match := sets or re.fullmatch(form.resets, text):
            slot = form.slot.format(**match.groupdict())
            value = form.read(match) if sets else None
            removal = text if value is None else form.removal.format(**match.groupdict())
            return slot_in(mode, slot) if mode else slot, Line(text, value, removal, mode)
    return None


def in_force(block: Block) -> Block:
    return {slot: line for slot, line in block.items() if line.value is not None}


def numbers(text: str) -> list[int] | None:
    """The numbers of a list such as `1 2` or `1-3,7`; None if it is no such list."""
    found: list[int] = []
    for item in text.replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", item)
        if not match or int(match[2] or item) < int(match[1]):
            return None
        found += range(int(match[1]), int(match[2] or item) + 1)
    return found


def split_map(text: str) -> list[str]:
    """A map line as one line for each value that it lists; any other line as it is."""
    match = _MAP.fullmatch(text)
    values = numbers(match[2]) if match else None
    return [f"{match[1]} {value}{match[3] or ''}" for value in values] if match and values else [text]


def join_maps(texts: Iterable[str]) -> list[str]:
    """The inverse of `split_map`."""
    groups: dict[tuple[str, str], list[str]] = {}
    for text in texts:
        if match := _MAP.fullmatch(text):
            groups.setdefault((match[1], match[3] or ""), []).append(match[2])
        else:
            groups[text, ""] = []
    return [" ".join([stem, *values]) + target for (stem, target), values in groups.items()]


def by_mode(lines: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Texts grouped by their queue sub-mode, those that have none first."""
    groups: dict[str, list[str]] = {}
    for mode, text in sorted(lines, key=lambda line: (bool(line[0]), line[0].startswith("mc"), line[0])):
        groups.setdefault(mode, []).append(text)
    return groups
