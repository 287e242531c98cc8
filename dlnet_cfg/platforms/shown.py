"""Finds JSON, tables and figures in what a switch printed, whatever stands round them."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from dlnet_cfg.platforms.terminal import screen_lines

_JSON = re.compile(r"^[ \t]*(?=\{|\[\s*\{)", re.M)
_ENVELOPES = ("result", "ins_api", "outputs", "output", "body")  # of JSON-RPC and its like
_MOST_BROKEN = 100  # each costs a pass over the text
_MOST_COLUMNS = 20
_PROMPT = re.compile(r"\S+[#>$](?: |$)")
_INTERFACE = re.compile(r"[A-Za-z-]+[0-9][0-9/.]*")
_COUNT = re.compile(r"[0-9]{1,20}|[0-9]{1,3}(?:,[0-9]{3}){1,6}")
_SPEED = re.compile(r"([0-9]{1,9}(?:\.[0-9])?) ?([GM])(?:b/s|bps|b)?", re.I)
_UNINDENTED = re.compile(r"^\S", re.M)


class Reply(NamedTuple):
    label: str  # its command, or else the name of its file and the line above it
    data: dict[str, Any]


def screen(text: str) -> str:
    return "\n".join(screen_lines(text))


def replies(source: str, text: str) -> Iterator[Reply]:
    """Every whole JSON object that starts a line."""
    position = broken = 0
    while broken < _MOST_BROKEN and (start := _JSON.search(text, position)):
        above = text[position : start.start()].rstrip().rpartition("\n")[2]
        try:
            data, position = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError) as error:
            position, broken = max(getattr(error, "pos", 0), start.end() + 1), broken + 1
        else:
            yield from (Reply(f"{source} {above}", each) for each in _unwrapped(data))


def _unwrapped(data: object) -> Iterator[dict[str, Any]]:
    waiting = [data]
    while waiting:
        each = waiting.pop()
        if isinstance(each, list):
            waiting += reversed(each)
        elif isinstance(each, dict):
            yield each
            waiting += [each[key] for key in _ENVELOPES if key in each]


def at(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def under(data: Any, *path: str) -> dict[str, Any]:
    found = at(data, *path)
    return found if isinstance(found, dict) else {}


def listed(value: object) -> list[dict[str, Any]]:
    """Many replies hold a lone object bare, and several in a list."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def blocks(
    text: str, heading: re.Pattern[str], end: re.Pattern[str] = _UNINDENTED
) -> Iterator[tuple[re.Match[str], str]]:
    """Each heading, with what follows it up to the next one or to `end`."""
    headings = list(heading.finditer(text))
    for match, limit in zip(headings, [*(each.start() for each in headings[1:]), len(text)], strict=False):
        stop = end.search(text, match.end(), limit)
        yield match, text[match.end() : stop.start() if stop else limit]


def rows(text: str, heading: str) -> Iterator[dict[str, str]]:
    """From the tables of interfaces whose first heading is this word, and whose headings and cells are single words."""
    names: list[str] = []
    for cells in map(str.split, text.split("\n")):
        if not cells or cells[0].startswith("--"):
            continue
        if not _INTERFACE.fullmatch(cells[0]):
            names = cells if cells[0] == heading else []
        elif len(cells) == len(names):
            yield dict(zip(names, cells, strict=True))


def columns(lines: Sequence[str], heading: str) -> Iterator[dict[str, str]]:
    """From the tables whose first heading is this, and whose cells, which may be empty, lie under a rule of dashes."""
    spans: dict[str, slice] = {}
    for above, line in pairwise(lines):
        if line.startswith("--"):
            starts = [each.start() for each in islice(re.finditer(r"\S+", line), _MOST_COLUMNS)]
            spans = {above[start:end].strip(): slice(start, end) for start, end in pairwise([*starts, None])}
        elif not line or _PROMPT.match(line):
            spans = {}
        elif next(iter(spans), None) == heading and not line.startswith(" "):
            yield {name: line[span].strip() for name, span in spans.items()}


def find(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.M)
    return match[1] if match else None


def count(shown: object) -> int | None:
    """None for `N/A`, `--`, a scaled figure and all else that is no exact count."""
    if type(shown) is int:
        return shown if 0 <= shown < 2**64 else None
    text = shown.strip() if isinstance(shown, str) else ""
    return int(text.replace(",", "")) if _COUNT.fullmatch(text) else None


def total(shown: Iterable[object]) -> int | None:
    """Of those that are counts."""
    counts = [each for each in map(count, shown) if each is not None]
    return sum(counts) if counts else None


def by_number(shown: Mapping[Any, object] | Iterable[tuple[object, object]]) -> dict[int, int] | None:
    """The counts of queues or priorities 0 to 7. Any others are for multicast or the CPU."""
    pairs = ((count(key), count(value)) for key, value in (shown.items() if isinstance(shown, Mapping) else shown))
    return {key: value for key, value in pairs if key is not None and key < 8 and value is not None} or None


def as_sum(shown: object) -> dict[int, int] | None:
    """A count that is shown for all priorities together."""
    return None if (value := count(shown)) is None else {-1: value}


def decimal(shown: object) -> float | None:
    try:
        value = float(shown) if isinstance(shown, str | int | float) and not isinstance(shown, bool) else math.nan
    except (ValueError, OverflowError):
        return None
    return None if math.isnan(value) or value == math.inf else value


def speed(shown: object) -> int | None:
    """Bits a second, from 400G, 400 Gb/s or 1000mbps."""
    match = _SPEED.fullmatch(shown.strip()) if isinstance(shown, str) else None
    return (round(float(match[1]) * (10**9 if match[2] in "Gg" else 10**6)) or None) if match else None
