"""A changed setting in words: "ECN min 256 to 300 KiB on 32 leaves, 2,048 ports"."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.document import Json
from dlnet_cfg.fabric.names import spans, summary
from dlnet_cfg.fabric.topology import Device, Port, Role
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.fabric.wording import pair, words
from dlnet_cfg.workflows.review.settings import SettingChange

_MOST_NAMED = 512  # ports; folding more into ranges takes long and says little
_NUMBERED = re.compile(r"(dscp|pcp|pfc|dcqcn\.enabled|queues)\.([0-9]+)(.*)")
_QUANTITY = re.compile(r"([0-9.]+) ?([A-Za-z]+)")
_TABLES = {
    "dscp": "DSCP {} from",
    "pcp": "PCP {} from",
    "pfc": "PFC for priority {}",
    "dcqcn.enabled": "DCQCN for priority {}",
}
_NAMES: dict[str, str] = {
    keys.MTU: "MTU",
    keys.HEADROOM: "headroom",
    keys.HEADROOM_POOL: "headroom pool",
    ".strict": "strict priority",
    keys.RDMA_CM_TOS: "RDMA-CM ToS",
    keys.FORCED_TOS: "forced ToS",
    keys.CLASSES: "classes from",
    keys.MTU_IS_FLOOR: "MTU as a minimum",
    keys.IP_VERSION: "IP version",
    keys.INTERRUPT_MODERATION: "interrupt moderation",
    keys.C_STATES: "deep C-states",
    **{key: key.rpartition(".")[2] for key in keys.ARP},
}
_ACRONYMS = re.compile(r"\b(ecn|wred|dcqcn|cnp|dscp|dcbx|mtu|arp|mac)\b")


def tally(devices: Iterable[Device]) -> str:
    counts = Counter(device.role for device in devices)
    order = (Role.LEAF, Role.SPINE, Role.SUPERSPINE, Role.HOST)
    parts = [units.count(counts[role], role, "leaves" if role is Role.LEAF else "") for role in order if counts[role]]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def named(devices: Collection[Device]) -> str:
    return f"{tally(devices)} ({summary(device.name for device in devices)})"


def where(ports: Sequence[Port]) -> str:
    """Names the ports, unless they are all that their devices have, or very many."""
    devices = {port.device for port in ports}
    if len(ports) <= _MOST_NAMED and len(ports) < sum(len(device.ports) for device in devices):
        names = summary(map(str, ports))
    else:
        names = summary(device.name for device in devices)
    return f"{tally(devices)}, {units.count(len(ports), 'port')} ({names})"


def _spelt(setting: str) -> str:
    for prefix in (keys.JOB_ENV, keys.DCQCN_RAW):
        if setting.startswith(prefix):  # the name is the user's, or the vendor's
            return setting.removeprefix(prefix)
    plain = re.sub(r"[._]", " ", setting.removeprefix(keys.FACT)).strip()
    return _NAMES.get(setting) or _ACRONYMS.sub(lambda match: match[0].upper(), plain)


def _subject(changes: Sequence[SettingChange]) -> str:
    """Of changes that differ only in the number of their DSCP, priority or queue."""
    first = changes[0]
    found = [match for change in changes if (match := _NUMBERED.fullmatch(change.setting))]
    if not found:
        return _spelt(first.setting)
    table, numbers, rest = found[0][1], spans(int(match[2]) for match in found), _spelt(found[0][3])
    if table in _TABLES:
        return _TABLES[table].format(numbers)
    return rest if first.classes else f"queue {numbers} {rest}"


def _value(setting: str, value: Json) -> str:
    if isinstance(value, dict) and "amount" in value:
        return units.depth(Threshold(**value))
    if setting in (keys.ARP_TIMEOUT, keys.MAC_TIMEOUT) and value is not None:
        return units.duration(value)
    return words(setting, value)


def _spaced(value: str) -> str:
    return " ".join(match.groups()) if (match := _QUANTITY.fullmatch(value)) else value


def span(before: str, after: str) -> str:
    """A unit that both have is said once."""
    old, new = _QUANTITY.fullmatch(before), _QUANTITY.fullmatch(after)
    return f"{old[1] if old and new and old[2] == new[2] else _spaced(before)} to {_spaced(after)}"


def _movement(subject: str, change: SettingChange) -> str:
    before, after = _value(change.setting, change.before), _value(change.setting, change.after)
    bare = subject.removesuffix(" from")
    if change.after is None:
        return f"{bare} no longer {'declared' if change.is_fact else f'managed (it stays {_spaced(before)})'}"
    if isinstance(change.after, bool) and (change.before is None or isinstance(change.before, bool)):
        return f"{bare} {'enabled' if change.after else 'disabled'}"
    if change.before is None:
        return f"{bare} set to {_spaced(after)}"
    if isinstance(change.after, dict) and "queue" in change.after:
        before, after = pair(change.setting, change.before, change.after, None)
    return f"{subject} {span(before, after)}"


def sentences(changes: Iterable[SettingChange]) -> Iterator[str]:
    groups: dict[object, list[SettingChange]] = {}
    for change in changes:
        if change.setting != keys.MODE:  # that is among the safeguards
            family = _NUMBERED.sub(r"\1\3", change.setting)
            alike = family, repr((change.before, change.after)), change.classes, tuple(change.ports)
            groups.setdefault(alike, []).append(change)
    for group in groups.values():
        first = group[0]
        label = "for the linter only" if first.is_fact and first.setting != keys.MTU_IS_FLOOR else ""
        label = label or ", ".join(first.classes)
        yield f"{label and label + ': '}{_movement(_subject(group), first)} on {where(first.ports)}"
