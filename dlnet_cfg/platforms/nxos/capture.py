"""Finds the configuration in what a switch, a backup tool or a pasted terminal left."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.breaks import refuse_broken
from dlnet_cfg.platforms.terminal import screen_lines

_HEADER = re.compile(r"!Command: show (?:running|startup)-config(?P<scope>.*?)(?: all)?")
_TIMESTAMP = re.compile(
    r"!(?:$|Command: |Time: |Running configuration last done|Startup config saved|No configuration)"
)
_PRINTED = re.compile(r"version \S+ Bios:version.*|!Running configuration last done at.*")
# NX-OS prints no `end`, but these come after the last data port.
_TAIL = re.compile(r"interface mgmt ?0|line (?:console|vty)|boot nxos .*")
_TOP_LEVEL = re.compile(
    r" *(?:int(?:erface)? |class-map |policy-map |system |port-profile |hostname |line |router |hardware profile dlb"
    r"|feature |username |snmp-server |(?:tacacs|radius)-server |aaa |copp |ntp server |vrf context )"
)
_PROMPT = re.compile(r"[\w.@:/-]+(?P<mode>\(config[^ ]*\))?# ?")
_BANNER = re.compile(r"banner \w+ (\^C|\S)(.*)")
_ERROR = re.compile(r"% ?[A-Z]|ERROR: |Syntax error while parsing|Permission denied")
_OURS = re.compile(
    r"^(?:!Command: show (?:running|startup)-config|!RANCID-CONTENT-TYPE: cisco-nx|! Cisco NX-OS |version \S+ Bios:"
    r"|feature (?:nxapi|lacp|lldp|bgp|vpc|interface-vlan)\s*$|boot nxos |vdc \S+ id 1)"
    r"|class type (?:network-qos c-(?:8q-)?nq|queuing c-out-)|^ *priority-flow-control watch-dog-interval on",
    re.M,
)
# `show policy-map` and its kin print a configuration's own words, under these headings.
_POLICY_REPORT = re.compile(r"^ *(?:Type [\w-]+ (?:policy|class)-maps\s+===|Service-policy \([\w-]+\) \w+:)", re.M)
PENDING = "show system config reload-pending"
_PENDING_DLB = re.compile(r"^[0-9]+\s+hardware profile dlb ; dlb-interface ", re.M)


class Row(NamedTuple):
    """A line of configuration, its words separated by single spaces."""

    is_top: bool
    text: str
    origin: Origin


class Document(NamedTuple):
    rows: list[Row]
    scope: str  # what the switch was asked for, such as `interface`; empty for everything
    printed: bool  # a switch printed it


def recognises(text: str) -> bool:
    if _POLICY_REPORT.search(text) and not _HEADER.search(text):
        return False
    return bool(_OURS.search(text))


def dlb_waits(texts: Capture) -> bool:
    """Whether an output of PENDING is among them, and shows a new list of DLB ports."""
    return any(map(_PENDING_DLB.search, texts.values()))


def invalid(message: str, origin: Origin) -> InputError:
    return InputError.of("invalid-config", message, origin, "save the whole output of `show running-config` again")


def digest(text: str) -> str:
    kept = [line for line in screen_lines(text.strip(), _TOP_LEVEL) if line and not _TIMESTAMP.match(line)]
    return hashlib.sha256("\n".join(kept).encode(errors="replace")).hexdigest()


def read(file: str, text: str) -> Document:
    """Raises InputError on an error message, and on a configuration that is cut short."""
    lines = list(screen_lines(text, _TOP_LEVEL))
    headers = ((at, match) for at, line in enumerate(lines) if (match := _HEADER.fullmatch(line.strip())))
    start, header = next(headers, (0, None))
    found = list(_indented(file, lines, start, stops_at_prompt=bool(header)))
    margin = min((indent for indent, _, _ in found), default=0)
    if all(indent == margin for indent, _, _ in found):
        rows = list(_as_typed(found))
    else:
        rows = [Row(indent == margin, words, origin) for indent, words, origin in found]
        refuse_broken(rows)
    scope = header["scope"].strip() if header else ""
    printed = bool(header) or any(map(_PRINTED.fullmatch, lines))
    if printed and not scope and not any(row.is_top and _TAIL.fullmatch(row.text) for row in rows):
        last = rows[-1].origin if rows else Origin(file)
        raise invalid("the configuration is cut short: it ends before `interface mgmt0` and `line vty`", last)
    return Document(rows, scope, printed)


def _as_typed(found: list[tuple[int, str, Origin]]) -> Iterator[Row]:
    """With no indentation, a line belongs to the block before it."""
    inside = False
    for _, words, origin in found:
        opens = bool(_TOP_LEVEL.match(words))
        yield Row(opens or not inside or "(config)#" in origin.text, words, origin)
        inside = (inside or opens) and words != "end" and not words.startswith(("hostname ", "system jumbomtu "))


def _indented(file: str, lines: list[str], start: int, *, stops_at_prompt: bool) -> Iterator[tuple[int, str, Origin]]:
    banner: tuple[str, Origin] | None = None
    for number, line in enumerate(lines[start:], start + 1):
        if banner:
            banner = None if banner[0] in line else banner
            continue
        prompt = _PROMPT.match(line)
        if prompt and stops_at_prompt:
            return  # what follows is the output of other commands
        body = line[prompt.end() :] if prompt else line
        text, words = " ".join(body.split()), body.lstrip()
        if not text or text.startswith(("!", "#")) or (prompt and not prompt["mode"]):
            continue
        origin = Origin(file, number, len(line) - len(words) + 1, line, len(words))
        if opening := _BANNER.fullmatch(text):
            banner = None if opening[1] in opening[2] else (opening[1], origin)
        elif _ERROR.match(line):
            raise invalid(f"this is the switch's error message, not its configuration: {text[:120]}", origin)
        else:
            yield len(body) - len(words), text, origin
    if banner:
        raise invalid("the configuration is cut short: this banner is never closed", banner[1])
