"""What `nv show` prints, as the leaves that its JSON would have."""

import re
from collections.abc import Iterator

from dlnet_cfg.platforms.shown import columns

Path = tuple[str, ...]
Leaf = tuple[Path, str]

LIMITS = ("low-alarm-threshold", "low-warning-threshold", "high-warning-threshold", "high-alarm-threshold")

_CELLS = re.compile(r" {2,}")
_FIELD = re.compile(r"( {0,24})([A-Za-z][\w-]*(?: Errors)?)(?: *: *| {2,}|$)(.*)")
_LEVEL = r" +(\S+ dBm)"
_THRESHOLDS = re.compile(rf"([rt]x-power)? +([0-9]+){_LEVEL * 5}")


def leaves(text: str) -> list[Leaf]:
    lines = text.split("\n")
    return [*_fields(lines), *_numbered_rows(lines), *_thresholds(lines), *_listing(lines)]


def _fields(lines: list[str]) -> Iterator[Leaf]:
    """Names nest by their indents. The first column after them is the operational one, or what was received."""
    above: list[tuple[int, str]] = []
    for match in filter(None, map(_FIELD.fullmatch, lines)):
        above = [*(each for each in above if each[0] < len(match[1])), (len(match[1]), match[2])]
        if match[3] and not match[2].startswith("swp"):
            yield tuple(name for _, name in above), _CELLS.split(match[3])[0]


def _numbered_rows(lines: list[str]) -> Iterator[Leaf]:
    headings: list[str] = []
    for cells in (_CELLS.split(line.strip()) for line in lines if line.strip(" -")):
        if not cells[0].isdecimal():
            headings = cells
        elif len(cells) == len(headings):
            yield from (((cells[0], name), cell) for name, cell in zip(headings[1:], cells[1:], strict=True))


def _thresholds(lines: list[str]) -> Iterator[Leaf]:
    """`transceiver thresholds` names a direction on its first lane only."""
    direction = ""
    for match in filter(None, map(_THRESHOLDS.match, lines)):
        direction = match[1] or direction
        for name, value in zip(("power", *reversed(LIMITS)), match.groups()[2:], strict=True):
            yield (match[2], direction, name), value


def _listing(lines: list[str]) -> Iterator[Leaf]:
    for row in columns(lines, "Interface"):
        if status := row.get("Oper Status") or row.get("State"):
            yield (row["Interface"], "link", "oper-status"), status
            yield (row["Interface"], "link", "speed"), row.get("Speed", "")
