"""Finds the configuration in what a switch, a backup tool or a pasted terminal left."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.breaks import refuse_broken
from dlnet_cfg.platforms.terminal import screen_lines

_HEADER = re.compile(r"! Command: show (?:running|startup)-config(?P<options>(?: all| detail| sanitized)*)")
_MODEL = re.compile(r"! device: \S+ \(([^,()]+), EOS-?([0-9][\w.]*)?")
_TOP_LEVEL = re.compile(
    r" *(?:interface |qos profile |qos map |end$|hostname |(?:policy|class)-map |platform trident mmu "
    r"|priority-flow-control pause watchdog (?:default|action) )"
)
_PROMPT = re.compile(r"[\w.@:/-]+(?P<configuring>\(config[^ ]*\))?[#>] ?")
# What an undo may leave: it takes our transport away, and never the section, where others may have put theirs.
_EMPTY_GNMI = re.compile(r"\nmanagement api gnmi(?=\n\S)")
_BANNER = re.compile(r"banner (?:login|motd|exec)|comment")

_OURS = re.compile(
    r"^! (?:Command: show (?:running|startup)-config|device: .*EOS|Arista EOS )|^!RANCID-CONTENT-TYPE: arista", re.M
)
_FOREIGN = re.compile(
    r"^(?:!Command: show|!RANCID-CONTENT-TYPE|! Version [0-9]|version [0-9]|feature \w|system qos|set \w"
    r"|policy-map type (?:network-qos|queuing) )",
    re.M,
)
_IDIOMS = re.compile(
    r"^[ \t]*(?:qos profile \S|service-profile \S+\s*$|(?:[um]c-)?tx-queue [0-7]\s*$|platform (?:trident|sand) "
    r"|qos map (?:dscp|cos|traffic-class) [0-9][0-9 ]* to (?:traffic-class|(?:uc-)?tx-queue) "
    r"|priority-flow-control (?:priority [0-7] no-drop|pause watchdog)|management api http-commands"
    r"|service routing protocols model |transceiver qsfp default-mode |interface Management[01](?:/1)?\s*$)"
    r"|^interface (?:Ethernet|Port-Channel)[0-9/]+\r?\n {3}\S",
    re.M,
)


class Row(NamedTuple):
    """A line of configuration, its words separated by single spaces."""

    indent: int
    text: str
    origin: Origin


class Document(NamedTuple):
    rows: list[Row]
    model: str | None
    release: str | None
    printed: bool  # a switch printed it, under a header that promises the whole configuration
    with_defaults: bool
    ended: bool


def recognises(text: str) -> bool:
    return bool(_OURS.search(text) or (_IDIOMS.search(text) and not _FOREIGN.search(text)))


def invalid(message: str, origin: Origin) -> InputError:
    return InputError.of("invalid-config", message, origin, "save the whole output of `show running-config` again")


def digest(text: str) -> str:
    """Leaves out the `!` lines, which hold timestamps, unless they are part of a banner."""
    kept, in_banner = [], False
    for line in screen_lines(text, _TOP_LEVEL):
        in_banner = line != "EOF" if in_banner else bool(_BANNER.fullmatch(line))
        if in_banner or line.lstrip().startswith("!!") or line.lstrip()[:1] not in ("", "!"):
            kept.append(line)
    return hashlib.sha256(_EMPTY_GNMI.sub("", "\n".join(kept)).encode(errors="replace")).hexdigest()


def _rows(file: str, lines: list[str], start: int) -> Iterator[Row]:
    banner = None
    for number, line in enumerate(lines[start:], start + 1):
        if banner:
            banner = None if line.strip() == "EOF" else banner
            continue
        prompt = _PROMPT.match(line)
        body = line[prompt.end() :] if prompt else line
        text = " ".join(body.split())
        if not text or (text.startswith("!") and not text.startswith("!!")) or (prompt and not prompt["configuring"]):
            continue
        words = body.lstrip()
        origin = Origin(file, number, len(line) - len(words) + 1, line, len(words))
        if _BANNER.fullmatch(text):
            banner = origin
        elif line.startswith("% "):
            raise invalid(f"this is the switch's error message, not its configuration: {text[:120]}", origin)
        else:
            yield Row(len(body[: len(body) - len(words)].expandtabs(4)), text, origin)
    if banner:
        raise invalid("the configuration is cut short: this text has no closing EOF", banner)


def read(file: str, text: str) -> Document:
    if _FOREIGN.search(text) and not _OURS.search(text):
        raise InputError.of("invalid-config", "this is not an EOS configuration", Origin(file), "check the platform")
    lines = list(screen_lines(text, _TOP_LEVEL))
    headers = ((at, match) for at, line in enumerate(lines) if (match := _HEADER.fullmatch(line.strip())))
    start, header = next(headers, (0, None))
    rows: list[Row] = []
    for row in _rows(file, lines, start):
        rows.append(row)
        if header and row.text == "end" and row.indent <= rows[0].indent:
            break  # what follows is the output of other commands
    margin = min((row.indent for row in rows), default=0)
    refuse_broken([(row.indent == margin, row.text, row.origin) for row in rows])
    model = _MODEL.search(text)
    return Document(
        [row._replace(indent=row.indent - margin) for row in rows] if margin else rows,
        model[1] if model else None,
        model[2] if model else None,
        printed=bool(header),
        with_defaults=bool(header and "all" in header["options"]),
        ended=bool(rows) and rows[-1].text == "end",
    )
