"""From YAML text to nodes. They are built from parser events, because the library's loaders can crash or hang."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from dlnet_cfg.fabric.finding import Finding, InputError, Related
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.mistakes import MOST_MISTAKES, in_order, mistake, shown
from dlnet_cfg.source.node import Node, Source
from dlnet_cfg.source.syntax import CURLY_QUOTES, as_meant, explain, forbidden_character

MOST_BYTES = 16 << 20
MOST_DEPTH = 40
MOST_VALUES = 1_000_000  # with aliases expanded
LONGEST_VALUE = 256 << 10

_VALUE_LENGTH = 64  # a longer value counts as several, since each alias of it is checked anew
_TOO_MANY = f"the file holds more than {MOST_VALUES:,} values, counting what its aliases stand for"
_FEWER = "Use ranges and fewer aliases, and keep long lists of cables in a sheet."
# The Python parser needs seconds for more.
_MOST_RETRIED = 200_000  # characters
_MOST_RETRIED_VALUES = 5000
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TAGS = {f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "null", "timestamp", "map", "seq")}
_OTHER_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
# The C parser refuses the colon in `{a: leaf1:Ethernet1}`, and the Python one is 20 times slower, so it is hidden.
_INNER_COLON = re.compile(r":(?<=[\w\]]:)(?=[\w\[])")
_HIDDEN_COLON = "\ue000"


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    node: Node
    anchor: str | None
    values_before: int
    height: int = 0
    key: Node | None = None


class _Builder:
    def __init__(self, source: Source, rule: str) -> None:
        self.source, self.rule = source, rule
        self.root: Node | None = None
        self.mistakes: list[Finding] = []
        self.open: list[_Open] = []
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with its number of values and its height
        self.values = 0

    def feed(self, event: Any) -> None:
        if isinstance(event, events.ScalarEvent):
            self._scalar(event)
        elif isinstance(event, events.CollectionStartEvent):
            node = self._node(event, {} if isinstance(event, events.MappingStartEvent) else [])
            self._limit(node, 1, 1)
            self.open.append(_Open(node, event.anchor, self.values - 1))
        elif isinstance(event, events.CollectionEndEvent):
            self._close(event)
        elif isinstance(event, events.AliasEvent):
            self._alias(event)

    def _refusal(self, node: Node, message: str, fix: str) -> InputError:
        return InputError([*self.mistakes, mistake(self.rule, message, node.origin, fix)])

    def _node(self, event: Any, value: Any) -> Node:
        start, end = event.start_mark, event.end_mark
        width = end.column - start.column if end.line == start.line else 0
        node = Node(value, self.source, start.line, start.column, width)
        tag = getattr(event, "tag", None)
        if tag and str(tag) not in _TAGS:
            raise self._refusal(node, "YAML tags are not supported", "Put quotes round a value that starts with `!`.")
        return node

    def _limit(self, node: Node, values: int, height: int) -> None:
        self.values += values
        if self.values > MOST_VALUES:
            raise self._refusal(node, _TOO_MANY, _FEWER)
        if len(self.open) + height > MOST_DEPTH:
            raise self._refusal(node, f"values are nested more than {MOST_DEPTH} deep", "Check the brackets.")

    def _scalar(self, event: Any) -> None:
        text = event.value.replace(_HIDDEN_COLON, ":")
        if event.style and not text.isascii():  # escapes can spell surrogates, which nothing else accepts
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        node = self._node(event, None if text in _NULLS and not event.style else text)
        if not event.style and text.startswith(CURLY_QUOTES):
            raise self._refusal(node, "YAML does not take curly quotes for quotes", 'Retype them as straight ones: ".')
        if len(text) > LONGEST_VALUE:
            raise self._refusal(node, f"a value is longer than {LONGEST_VALUE:,} characters", "Check its quotes.")
        values = 1 + len(text) // _VALUE_LENGTH
        self._limit(node, values, 0)
        if event.anchor:
            self.anchors[event.anchor] = (node, values, 0)
        self._add(node, 0)

    def _alias(self, event: Any) -> None:
        here = self._node(event, None)
        if event.anchor not in self.anchors:
            fix = 'Put quotes round a pattern that starts with a star, like "*-a"; or define the anchor above.'
            raise self._refusal(here, "this is an alias, and no finished anchor has its name", fix)
        node, values, height = self.anchors[event.anchor]
        self._limit(here, values, height)
        self._add(replace(here, value=node.value), height)

    def _close(self, event: Any) -> None:
        closed = self.open.pop()
        node, end = closed.node, event.end_mark
        is_flow = end.index > event.start_mark.index
        node.width = end.column - node.column if is_flow and end.line == node.line else 0
        if "<<" in node.entries():
            self._merge(node)
        if closed.anchor:
            self.anchors[closed.anchor] = (node, self.values - closed.values_before, closed.height + 1)
        self._add(node, closed.height + 1)

    def _merge(self, node: Node) -> None:
        entries = node.entries()
        merged: dict[str, Node] = {}
        for other in entries.pop("<<").items():
            if not isinstance(other.value, dict):
                raise self._refusal(other, "`<<` merges mappings, and this is not one", "Write it like `<<: *name`.")
            merged |= {key: child for key, child in other.value.items() if key not in merged}
        node.value = merged | entries

    def _add(self, node: Node, height: int) -> None:
        if not self.open:
            if self.root and self.root.value is not None and node.value is not None:
                raise self._refusal(node, "a second YAML document starts here", "Remove the `---` above it.")
            self.root = node if node.value is not None else self.root
            return
        parent = self.open[-1]
        parent.height = max(parent.height, height)
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.key is None:
            parent.key = node
        else:
            self._put(parent.node.entries(), parent.key, node)
            parent.key = None

    def _put(self, entries: dict[str, Node], key: Node, node: Node) -> None:
        if not isinstance(key.value, str):
            fix = "Put quotes round it. If it is a template's `{{ }}`, fill the template in first."
            raise self._refusal(key, "a key must be a name", fix)
        node.key = key
        if not node.width:
            node.line, node.column, node.width = key.line, key.column, key.width
        first = entries.setdefault(key.value, node)
        if first is not node:
            name = f"the key {shown(key.value)}" if self.source.quoted else "this key"
            message = f"{name} is a duplicate: it is already on line {first.key_origin.line}"
            found = mistake(self.rule, message, key.origin, "Merge the two, or remove one.")
            self.mistakes.append(replace(found, related=(Related(first.key_origin, "first written here"),)))
            if len(self.mistakes) > MOST_MISTAKES:
                raise InputError(in_order(self.mistakes))


def _build(text: str, source: Source, rule: str, *, pure: bool) -> tuple[Node, list[Finding]]:
    builder = _Builder(source, rule)
    for event in YAML(typ="safe", pure=pure).parse(text):
        builder.feed(event)
    source.values = builder.values
    return builder.root or Node(None, source, 0, 0), builder.mistakes


def _marked_values(text: str) -> int:
    """How many values the punctuation calls for. It tells in milliseconds what parsing takes seconds to find."""
    pairs = text.count(": ") + text.count(":\n") + text.count('":"')
    return pairs + max(pairs, text.count(",")) + text.count("- ") + text.count("-\n") + text.count("? ")


def _is_worth_retrying(error: YAMLError, text: str, values: int) -> bool:
    """The C parser's own failings are over a colon, a question mark, a tab or an escape."""
    if len(text) > _MOST_RETRIED:
        return False
    at = getattr(getattr(error, "problem_mark", None), "index", 0)
    return values <= _MOST_RETRIED_VALUES or any(mark in text[max(at - 2, 0) : at + 1] for mark in ":?\t\\")


def parse(text: str, file: str, rule: str, *, quote_source: bool = True) -> tuple[Node, list[Finding]]:
    """The root, and the mistakes that did not stop the reading. Raises InputError on those that did."""
    text = as_meant(text)
    lines = text if text.isascii() else _OTHER_LINE_BREAK.sub("\n", text)
    if found := forbidden_character(lines, file, rule):
        raise InputError([found])
    if (values := _marked_values(text)) > MOST_VALUES:
        raise InputError.of(rule, _TOO_MANY, Origin(file), _FEWER)
    source = Source(file, lines.split("\n"), quote_source)
    try:
        return _build(_INNER_COLON.sub(_HIDDEN_COLON, text), source, rule, pure=False)
    except YAMLError as error:
        if not _is_worth_retrying(error, text, values):
            raise InputError([explain(error, source, rule)]) from None
    # The Python parser takes valid YAML that the C one refuses.
    try:
        return _build(text, source, rule, pure=True)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # bad escapes and directives raise these
        raise InputError([explain(error, source, rule)]) from None
