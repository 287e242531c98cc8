"""Reads a configuration into a tree."""

import hashlib
import re
from collections.abc import Iterable

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.cumulus import capture, grammar, ranges, vocabulary
from dlnet_cfg.platforms.cumulus.capture import Statement, invalid
from dlnet_cfg.platforms.cumulus.tree import Config, Doubt, Path, Tree, find, put, remove
from dlnet_cfg.platforms.spread import Spread

_READ = ("qos", "interface", "acl")
_SERVICES = (("router", "adaptive-routing"), vocabulary.GNMI)
_BGP_SWITCHES = (("router", "bgp", "enable"), ("router", "bgp", "state"))  # they show how the release spells `on`
# Files that a snippet adds to or an apply leaves alone, with what they decide.
_BYPASSED = (
    (
        re.compile(r"system config (snippet|apply ignore) .*qos_(features|infra)", re.DOTALL),
        "QoS files",
        vocabulary.QOS,
    ),
    (re.compile(r"system config apply ignore /etc/network/interfaces$"), "interfaces", (keys.MTU,)),
)


def parse(texts: Capture) -> Config:
    if len(texts) != 1:
        message = f"a Cumulus Linux switch has one configuration, not {len(texts)}"
        raise invalid(message, Origin(next(iter(texts), "")))
    ((file, text),) = texts.items()
    document = capture.read(file, text)
    builder = _Builder(file)
    for statement, paths in _spelt_out(document.statements):
        builder.take(statement, paths)
    return Config(
        builder.tree,
        builder.origins,
        tuple(builder.doubts.values()),
        builder.hostname or document.prompt,
        hashlib.sha256(repr(sorted(builder.said)).encode()).hexdigest(),
        fragment=builder.hostname is None,
        typed=document.typed,
    )


def _spelt_out(statements: Iterable[Statement]) -> list[tuple[Statement, list[Path]]]:
    found, spread = [], Spread()
    for statement in statements:
        origin = statement.origins[min(1, len(statement.words) - 1)]
        try:
            paths = ranges.spelt_out(statement.words)
        except ValueError as error:
            raise invalid(str(error), origin) from None
        spread.add(len(paths), 1, origin)
        found.append((statement, paths))
    return found


class _Builder:
    def __init__(self, file: str) -> None:
        self.tree: Tree = {}
        self.origins: dict[Path, Origin] = {(): Origin(file)}
        self.doubts: dict[Path, Doubt] = {}
        self.hostname: str | None = None
        self.said: set[tuple[Path, bool]] = set()

    def take(self, statement: Statement, paths: list[Path]) -> None:
        for words in paths:
            self.said.add((words, statement.removes))
            if statement.removes:
                self._unset(words)
            elif words[0] in _READ or words[:2] in _SERVICES or words[:3] in _BGP_SWITCHES:
                self._set(words, statement.origins)
            elif words[:-1] == ("system", "hostname"):
                self.hostname = words[-1]
            elif words[:2] == ("system", "config") and words[2:]:
                self._bypass(words, statement.origins[2])

    def _bypass(self, words: Path, origin: Origin) -> None:
        for pattern, files, decided in _BYPASSED:
            if pattern.match(" ".join(words)):
                self.doubts[words] = Doubt((), decided, f"the switch's {files} are not written by NVUE alone", origin)

    def _set(self, words: Path, origins: tuple[Origin, ...]) -> None:
        if (understood := grammar.understood(words)) is None:
            scope, touched = grammar.touched(words)
            reason = f"`{' '.join(words)}` on line {origins[-1].line} is not understood"
            self.doubts[words] = Doubt(scope, touched, reason, origins[-1])
            understood = scope, None
        path, value = understood
        for depth in range(1, len(path) + 1):
            self.origins.setdefault(path[:depth], origins[depth - 1])
        if path[0:1] == ("interface",) and path[2:4] == ("bond", "member") and path[4:]:
            self.origins.setdefault(("interface", path[4]), origins[4])
        if value is not None:
            put(self.tree, path, value)
            self.origins[path] = origins[-1]
        elif path and find(self.tree, *path) is None:
            put(self.tree, path, {})

    def _unset(self, words: Path) -> None:
        path = words[:-1] if isinstance(find(self.tree, *words[:-1]), str) else words
        if find(self.tree, *path) is not None:
            remove(self.tree, path, keep=len(path))
        self.doubts = {said: doubt for said, doubt in self.doubts.items() if said[: len(path)] != path}
