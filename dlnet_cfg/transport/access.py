"""The access file: how to reach each device. It names secrets and holds none."""

import getpass
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import MOST_NAMES, MOST_WILDCARDS, Selector, SelectorIndex, size
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.source.document import load_document
from dlnet_cfg.source.mistakes import BadValueError
from dlnet_cfg.source.node import Node
from dlnet_cfg.source.quantities import parse_duration
from dlnet_cfg.source.scalars import Flag, OneOrMany, Scalar, Section, choice, quantity, whole
from dlnet_cfg.transport.login import Jump, Login

RULE = "invalid-access"
MOST_STARRED = 50_000

_JUMP = re.compile(r"(?:(?P<user>[^\s@]+)@)?(?:\[(?P<v6>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?")
_PATHS = ("password_file", "key_file", "ca", "known_hosts")


def _seconds(text: str) -> float:
    seconds = float(text) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) else parse_duration(text) / SECOND
    if seconds <= 0:
        raise BadValueError(text, "leaves no time", "Use a time such as 30s.")
    return seconds


def _shaped(pattern: str, problem: str, fix: str) -> Scalar:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise BadValueError(text, problem, fix)
        return text

    return Scalar(parse, {"type": "string"})


def _jump(text: str) -> tuple[str, int, str | None]:
    match = _JUMP.fullmatch(text)
    if not match or not 0 < int(match["port"] or 22) < 65536:
        raise BadValueError(text, "is not a jump host", "Write [USER@]HOST[:PORT].")
    return match["v6"] or match["host"], int(match["port"] or 22), match["user"]


_Address = Annotated[
    str,
    _shaped(
        r"(?![^:]*:[^:]*$)([\w.:%-]|\{name\})+",
        "is not an address",
        "Write a host name or an IP address, and give a port under `port`.",
    ),
]
_User = Annotated[
    str, _shaped(r"[^\s$#{}]*\$?", "is not a user's name", "Write one word. Variables are not expanded here.")
]
_Path = Annotated[
    str,
    _shaped(r"[^\x00-\x1f]*", "holds a control character", "Use / in a path: in double quotes, \\ starts an escape."),
]
_Pattern = Annotated[
    str, _shaped(r"(?:[^\s,\[]|\[[^\]]*+\]?)++", "is not one name or pattern", "List several like [leaf1, leaf2].")
]
_Variable = Annotated[str, _shaped(r"[A-Za-z_]\w*", "is not a variable's name", "Name the variable, without a `$`.")]


class _Settings(Section):
    address: _Address | None = None
    port: Annotated[int, whole(1, 65535)] | None = None
    user: _User | None = None
    password_env: _Variable | None = None
    password_file: _Path | None = None
    enable_env: _Variable | None = None
    key_file: _Path | None = None
    ca: _Path | None = None
    known_hosts: _Path | None = None
    verify: Flag | None = None
    jump: Annotated[tuple[str, int, str | None], quantity(_jump, "ops@bastion.example.net")] | None = None
    timeout: Annotated[float, quantity(_seconds, "30s")] | None = None


class _Entry(_Settings):
    match: OneOrMany[_Pattern]


class _File(Section):
    version: Annotated[str, choice(["1"])]
    defaults: _Settings = _Settings()
    devices: tuple[_Entry, ...] = ()


def _in_lower_case(selector: Selector) -> Selector:
    """No two devices of an intent differ only in letter case."""
    patterns = tuple(map(str.lower, selector.patterns))
    return selector if patterns == selector.patterns else Selector(patterns)


@dataclass(frozen=True)
class Access:
    path: Path
    _layers: tuple[tuple[Selector, dict[str, Any]], ...]

    def names(self) -> set[str]:
        """The devices that its entries name outright, or by a range."""
        return {name for selector, _ in self._layers for name in selector.names}

    @cached_property
    def _index(self) -> SelectorIndex:
        return SelectorIndex(_in_lower_case(selector) for selector, _ in self._layers)

    def login(self, name: str) -> Login:
        merged: dict[str, Any] = {"address": "{name}"}
        for place in self._index.matching(name.lower()):
            given = self._layers[place][1]
            # Either source of the password replaces the other.
            if given.keys() & {"password_env", "password_file"}:
                merged |= {"password_env": None, "password_file": None}
            merged |= given
        merged["address"] = merged["address"].replace("{name}", name)
        merged["user"] = merged.get("user") or getpass.getuser()
        for key in _PATHS:
            if merged.get(key):
                merged[key] = self.path.parent / Path(merged[key].replace("{name}", name)).expanduser()
        if "jump" in merged:
            address, port, user = merged["jump"]
            merged["jump"] = Jump(address, port, user or merged["user"])
        return Login(**merged)


def _given(settings: _Settings) -> dict[str, Any]:
    return {key: getattr(settings, key) for key in settings.model_fields_set - {"match"}}


def _check_sizes(file: _File, root: Node) -> None:
    names = starred = 0
    for index, entry in enumerate(file.devices):
        stars = [size(pattern) for pattern in entry.match if "*" in pattern]
        names, starred = names + sum(map(size, entry.match)), starred + sum(stars)
        if names > MOST_NAMES or starred > MOST_STARRED or max(stars, default=0) > MOST_WILDCARDS:
            message = (
                f"match: the entries may stand for {MOST_NAMES:,} names, and for {MOST_STARRED:,} patterns with a "
                f"star, {MOST_WILDCARDS:,} in one range"
            )
            raise InputError.of(RULE, message, root.at("devices", index, "match"), "Check the ranges' ends.")


def _selector(entry: _Entry, node: Node) -> Selector:
    try:
        return Selector(entry.match)
    except ValueError:
        message = "devices.match: the value holds a malformed range"
        raise InputError.of(RULE, message, node.at("match"), "Write it like gpu[1-4] or gpu*.") from None


def load_access(path: str | Path) -> Access:
    """Raises InputError, whose findings quote nothing: someone may have typed a password in the file."""
    file, root = load_document(path, _File, RULE, quote_source=False)
    _check_sizes(file, root)
    entries = ((_selector(entry, root.find("devices", at)), _given(entry)) for at, entry in enumerate(file.devices))
    return Access(Path(path).absolute(), ((Selector(["*"]), _given(file.defaults)), *entries))
