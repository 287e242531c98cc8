"""What a config's words show of its purpose, and its effective settings do not. No setting is ever taken from here."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.terminal import screen_lines

SHUT = Key[bool](keys.FACT + "hint.shut")
OUTSIDE = Key[bool](keys.FACT + "hint.outside")  # the port is for another use, or is given no VLAN
SPEAKS_OF_PFC = Key[bool](keys.FACT + "hint.pfc")  # some line of the device asks for it, with or without effect
SPEAKS_OF_ROCE = Key[bool](keys.FACT + "hint.roce")
IDLE_ECN = Key[bool](keys.FACT + "hint.idle_ecn")  # some line of the device asks for ECN, and no port gets it

_ASKS_NOTHING = re.compile(r"^\s*(?:[!#]|/\*|no |default )|description|\b(?:off|auto|disabled?|drop)\W*$(?<!no-drop)")
_ROCE = re.compile(r"roce(?<!proce)|rdma", re.I)
_OTHER_USE = re.compile(
    r'"?description\b.*?(?<![a-z])(?:mgmt|management|oob|out.of.band|bmc|ipmi|telemetry|front.?end|border|wan|internet'
    r"|firewall|unused|spare)(?![a-z])",
    re.I,
)
_HEADING = re.compile(r'(?:interface )?"?([^\s"]+?)(?:":)?(?: \{)?')
_COMMAND = re.compile(r"\bset interfaces? (\S+) (.+)")


class Wording(NamedTuple):
    """A switch system's words, as patterns. The first two are sought in any line; the rest are a port's whole line."""

    pfc: str
    ecn: str
    shut: str
    no_vlan: str = "(?!)"


def _own_lines(lines: list[str], ports: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each port with a line that is directly under its heading, or with the rest of a command that names it."""
    headings: list[tuple[int, str]] = []
    for line in filter(str.strip, lines):
        indent, words = len(line) - len(line.lstrip()), line.strip()
        while headings and headings[-1][0] >= indent:
            headings.pop()
        if headings and headings[-1][1] in ports:
            yield headings[-1][1], words
        elif command := _COMMAND.search(words):
            yield command[1], command[2]
        heading = _HEADING.fullmatch(words)
        headings.append((indent, heading[1] if heading else ""))


def _marks_as_written(reading: Reading[Any], pattern: str) -> bool:
    """A queue may also mark by default. A line whose text is withheld is taken to ask for it."""
    ports = {held: port for port, held in reading.settings.items()}
    places = (reading.origins[port].get(q.ecn) for held, port in ports.items() for q in keys.QUEUE if held.get(q.ecn))
    return any(place and (not place.text or re.search(pattern, place.text)) for place in places)


def added(reading: Reading[Any], text: str, wording: Wording) -> Reading[Any]:
    """The reading, with the hints among its ports' facts."""
    lines = list(screen_lines(text))
    asking = "\n".join(line for line in lines if not _ASKS_NOTHING.search(line))
    spoken = {
        SPEAKS_OF_PFC: bool(re.search(rf"\bpfc\b|{wording.pfc}", asking)),
        SPEAKS_OF_ROCE: bool(_ROCE.search(asking)),
        IDLE_ECN: bool(re.search(wording.ecn, asking)) and not _marks_as_written(reading, wording.ecn),
    }
    own = list(_own_lines(lines, reading.settings))
    shut = {port for port, line in own if re.fullmatch(wording.shut, line)}
    outside = {port for port, line in own if _OTHER_USE.match(line) or re.fullmatch(wording.no_vlan, line)}

    @cache
    def hinted(held: Settings, is_shut: bool, is_outside: bool) -> Settings:
        return held.updated({**spoken, SHUT: is_shut, OUTSIDE: is_outside or bool(held.get(OUTSIDE))})

    settings = {port: hinted(held, port in shut, port in outside) for port, held in reading.settings.items()}
    return replace(reading, settings=settings)
