"""Forwarding classes, code points and classifiers."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.junos.grammar import DSCP, PCP, is_number
from dlnet_cfg.platforms.junos.tree import ABSENT, Node

BITS = {DSCP: 6, PCP: 3}
BEST_EFFORT = "best-effort"
NETWORK_CONTROL = "network-control"


class ForwardingClass(NamedTuple):
    queue: int
    lossless: bool = False
    priority: int | None = None
    node: Node = ABSENT  # absent on one that is built in


BUILT_IN = {
    BEST_EFFORT: ForwardingClass(0),
    "fcoe": ForwardingClass(3, lossless=True),
    "no-loss": ForwardingClass(4, lossless=True),
    NETWORK_CONTROL: ForwardingClass(7),
    "mcast": ForwardingClass(8),
}
_ALIASES = {
    DSCP: {"be": 0, "ef": 46, "nc1": 48, "nc2": 56}
    | {f"cs{rank}": 8 * rank for rank in range(1, 8)}
    | {f"af{rank}{drop}": 8 * rank + 2 * drop for rank in range(1, 5) for drop in range(1, 4)},
    PCP: {"be": 0, "be1": 1, "ef": 2, "ef1": 3, "af11": 4, "af12": 5, "nc1": 6, "cs6": 6, "nc2": 7, "cs7": 7},
}
_DEFAULT_CLASSIFIER = {
    DSCP: {48: NETWORK_CONTROL, 56: NETWORK_CONTROL},
    PCP: {3: "fcoe", 4: "no-loss", 6: NETWORK_CONTROL, 7: NETWORK_CONTROL},
}


class Entry(NamedTuple):
    """Where a classifier sends one code point."""

    forwarding_class: str
    loss_priority: str = "low"
    origin: Origin | None = None
    listed: bool = False  # else it is a default


class Classifier(NamedTuple):
    entries: Mapping[int, Entry]
    unreadable: tuple[Node, ...] = ()


def forwarding_classes(cos: Node) -> dict[str, ForwardingClass]:
    found = dict(BUILT_IN)
    for queue, node in cos("forwarding-classes", "queue").children.items():
        if queue.isdecimal() and is_number(queue):
            found[node.value] = ForwardingClass(int(queue), node=node)
    for name, node in cos("forwarding-classes", "class").children.items():
        if (number := node("queue-num").number) is not None:
            priority = node("pfc-priority").whole(0) if node("pfc-priority").values else None
            found[name] = ForwardingClass(int(number), bool(node("no-loss")), priority, node)
    return found


def bits(kind: str, point: int) -> str:
    return f"{point:0{BITS[kind]}b}"


def code_point(cos: Node, kind: str, word: str) -> int | None:
    word = cos("code-point-aliases", kind, word).value or word
    return int(word, 2) if re.fullmatch(f"[01]{{{BITS[kind]}}}", word) else _ALIASES[kind].get(word)


def classifier(cos: Node, kind: str, name: str, importers: tuple[str, ...] = ()) -> Classifier:
    """Every code point's entry. With no name, or `default`, it is the built-in classifier."""
    entries = dict.fromkeys(range(1 << BITS[kind]), Entry(BEST_EFFORT))
    if name in ("", "default"):
        return Classifier(entries | {point: Entry(each) for point, each in _DEFAULT_CLASSIFIER[kind].items()})
    node = cos("classifiers", kind, name)
    unreadable = [node(*path) for path, leaf in node.leaves() if not leaf.known]
    if (imported := node("import").value) and imported not in (*importers, name):
        base = classifier(cos, kind, imported, (*importers, name))
        entries, unreadable = dict(base.entries), [*unreadable, *base.unreadable]
    for path, leaf in node.leaves():
        if path[-1:] == ("code-points",):
            for at, word in enumerate(leaf.values):
                if (point := code_point(cos, kind, word)) is None:
                    unreadable.append(node(*path))
                else:
                    entries[point] = Entry(path[1], path[3], leaf.origins[at] if leaf.origins else None, listed=True)
    return Classifier(entries, tuple(unreadable))
