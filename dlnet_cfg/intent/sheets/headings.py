"""Which column holds what."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.intent.sheets.grid import column_name
from dlnet_cfg.source.mistakes import shown

_A = "a|source|src|from|local|near|origin|1"
_Z = "z|b|destination|dest|dst|to|remote|far|peer|neighbou?r|target|2"
_DEVICE = "device|dev|host|switch|node|system|equipment|server|chassis"
_PORT = "port|interface|intf|iface|int|if|termination"
_END = "(?:endpoint|end|side)?"
# Matched with spaces and marks taken out, so that A-End Device, a_device and DeviceA are one spelling.
_OF_END = re.compile(
    rf"{_END}(?P<before>{_A}|{_Z})?{_END}(?P<device>(?:{_DEVICE}){{1,2}})?(?P<name>name)?(?:and)?"
    rf"(?P<port>{_PORT})?(?P<nic>nic)?(?:name|number|no|(?<=port)id)?{_END}(?P<after>{_A}|{_Z})?{_END}"
)
_WORD = re.compile(r"[^\W\d_]+(?:/s\b)?")
_DETAILS = {
    "speed": {"speed", "bandwidth", "bw", "rate", "linkspeed", "portspeed", "gbps", "gb/s", "gbit/s"},
    "length": {"length", "len", "distance", "cablelength", "meters", "metres", "feet", "länge", "longueur"},
    "status": {"status", "state"},
    "network": {"network", "net"},
    "type": {"type", "media", "medium", "kind", "category", "cabletype"},
}
_PLAIN_WORDS = {"cable", "link", "port", "line", "data", "connection", "name", "type", "role", "cf", "in"}
_UNITS = {
    "speed": re.compile(r"[kmgt](?:b|be|bps|b/s|bits?|bit/s)?"),
    "length": re.compile(r"[ck]?m|met(?:er|re)s?|ft|feet|inch(?:es)?|mi|miles"),
}


class EndColumns(NamedTuple):
    device: int
    port: int  # the same column, where one cell holds both


class Column(NamedTuple):
    at: int
    unit: str = ""  # the one that its heading gives


@dataclass(frozen=True, slots=True)
class Layout:
    a: EndColumns
    z: EndColumns
    details: dict[str, Column]  # speed, length, their units, network and status
    types: tuple[int, ...]  # of the cable or of an end


class UnclearHeadingsError(ValueError):
    """Two columns claim to hold one thing."""


class _OfEnd(NamedTuple):
    side: str  # A, Z, or empty where the heading does not say
    part: str


def _of_end(heading: str) -> _OfEnd | None:
    text = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:80])).lower()
    match = _OF_END.fullmatch(text)
    if not match or (match["before"] and match["after"]) or text.isdigit():
        return None
    word = match["before"] or match["after"]
    part = next((part for part in ("port", "nic", "device", "name") if match[part]), "")
    if not word:
        return _OfEnd("", part) if part in ("device", "port", "nic") else None
    if not part and text.endswith(("number", "no")):
        return None
    return _OfEnd("A" if re.fullmatch(_A, word) else "Z", part or "end")


def joined(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
    """Two rows as one, if the upper names the ends across several columns and the lower their parts."""
    sides = {found.side for found in map(_of_end, upper) if found and found.part == "end"}
    parts = {found.part for cell in lower if not re.search("[0-9]", cell) and (found := _of_end(cell))}
    if sides != {"A", "Z"} or parts.isdisjoint(("device", "port")):
        return None
    headings, group = [], ""
    for at in range(max(len(upper), len(lower))):
        above, below = (row[at].strip() if at < len(row) else "" for row in (upper, lower))
        group = above or group
        if below and _of_end(f"{group} {below}"):
            headings.append(f"{group} {below}")
        elif _detail(below):
            headings.append(below)
        else:
            headings.append(f"{above} {below}" if below != above else above)
    return headings


def layout_of(headings: Sequence[str]) -> Layout | None:
    """None unless these headings name both ends of a cable."""
    ends = _ends(headings)
    if ends is None:
        return None
    claims: dict[str, list[tuple[int, Column]]] = defaultdict(list)
    for at, heading in enumerate(headings):
        if at not in (*ends[0], *ends[1]) and (found := _detail(heading)):
            name, unit, other_words = found
            claims[name].append((other_words, Column(at, unit)))
    types = tuple(column.at for _, column in claims.pop("type", ()))
    details = {}
    for name, columns in claims.items():
        # `Length` wins over `Slack length`.
        plainest = [column for words, column in columns if bool(words) == all(words for words, _ in columns)]
        _only(name, [column.at for column in plainest], headings)
        details[name] = plainest[0]
    _check_spelling(headings, [name for name in _UNITS if name not in details])
    return Layout(*ends, details, types)


def _check_spelling(headings: Sequence[str], absent: Sequence[str]) -> None:
    """A column that we do not know is passed over, and so would `Lenght` be."""
    for at, heading in enumerate(headings):
        for word in _WORD.findall(heading[:80].lower())[:2]:
            if near := difflib.get_close_matches(word, absent, n=1, cutoff=0.82):
                raise UnclearHeadingsError(f"column {column_name(at)} ({shown(heading.strip())}) may be the {near[0]}")


def _only(what: str, columns: Sequence[int], headings: Sequence[str]) -> int | None:
    if len(columns) > 1:
        first, second = (f"{column_name(at)} ({shown(headings[at].strip())})" for at in columns[:2])
        raise UnclearHeadingsError(f"columns {first} and {second} may each be the {what}")
    return next(iter(columns), None)


def _ends(headings: Sequence[str]) -> tuple[EndColumns, EndColumns] | None:
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, heading in enumerate(headings):
        if meaning := _of_end(heading):
            found[meaning].append(at)
    # Device, Port, Peer Device, Peer Port: what names no end belongs to the end that has no heading.
    unnamed = [side for side in "AZ" if not any(key[0] == side for key in found)]
    devices = found.pop(("", "device"), [])
    if unnamed and len(devices) != len(unnamed):
        return None
    found.update({(side, "device"): [at] for side, at in zip(unnamed, devices, strict=False)})
    starts = sorted((columns[0], side) for (side, part), columns in found.items() if part in ("device", "end"))
    named = set(found)
    for part in ("port", "nic"):
        for at in found.pop(("", part), ()):
            side = next((side for start, side in reversed(starts) if start < at), None)
            if side and (side, "port") not in named:
                found[side, part].append(at)
    a, z = (_end(side, found, headings) for side in "AZ")
    return (a, z) if a and z else None


def _end(side: str, found: dict[tuple[str, str], list[int]], headings: Sequence[str]) -> EndColumns | None:
    def first(what: str, *parts: str) -> int | None:
        columns = next((found[side, part] for part in parts if found.get((side, part))), [])
        return _only(f"{side} end's {what}", columns, headings)

    device = first("device", "device", "end", "name")
    # Beside a device's column, NetBox calls the port `side_a_name`.
    port = first("port", "port", "nic", *(("name", "end") if found.get((side, "device")) else ()))
    columns = [at for at in (device, port) if at is not None]
    return EndColumns(columns[0], columns[-1]) if columns else None


def _detail(heading: str) -> tuple[str, str, int] | None:
    """What a heading names, the unit that it gives, and how many other words it has."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading[:80]))
    words = _WORD.findall(text.lower())
    name = next((name for name, known in _DETAILS.items() if known.intersection(words)), None)
    if name is None:
        return ("length unit", "", 0) if words in (["unit"], ["units"], ["uom"]) else None
    if name not in _UNITS:
        others = set(words) - _DETAILS[name] - _PLAIN_WORDS
        # `Network card` and `Ticket status` are about something else.
        return (name, "", 0) if name == "type" or not others else None
    if {"unit", "units", "uom"}.intersection(words):
        return f"{name} unit", "", 0
    unit = next((word for word in reversed(words) if _UNITS[name].fullmatch(word)), "")
    if name == "length" and words[-1] == "in":
        unit = "in"
    if in_bytes := re.search(r"[MG]B(?:/s|ps)", text):
        unit = in_bytes[0]
    return name, unit, len(set(words) - _DETAILS[name] - _PLAIN_WORDS - {unit.lower()})
