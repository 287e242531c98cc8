"""The limits on what an intent adds up to. They are checked by arithmetic, before any range is expanded."""

from collections.abc import Iterable, Iterator

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import MOST_NAMES, MOST_WILDCARDS, size
from dlnet_cfg.intent import schema
from dlnet_cfg.intent.inventory import MOST_DEVICES
from dlnet_cfg.intent.mistakes import RULE
from dlnet_cfg.intent.ranges import MOST_EXPANDED, MOST_PORTS, split_end
from dlnet_cfg.source.node import Node

MOST_LISTED = 1_000_000
MOST_STARRED = 50_000

_Counts = Iterable[tuple[int, tuple[str | int, ...]]]  # each with the keys that lead to what it counts


def check(document: schema.Document, root: Node) -> None:
    """Raises InputError at the entry with which a sum passes its limit."""
    selected = list(_selected(document))
    sums: tuple[tuple[_Counts, int, str], ...] = (
        (_devices(document), MOST_DEVICES, "an intent may hold {:,} devices"),
        (_cabled(document), MOST_NAMES, "an intent may hold {:,} ports"),
        (_listed(document), MOST_LISTED, "`rails`, `ports` and `bundles` may list {:,} ports in all"),
        (
            ((_names(pattern), place) for pattern, place in selected),
            MOST_NAMES,
            "overrides and waivers may hold {:,} names in all",
        ),
        (
            ((_names(pattern, MOST_WILDCARDS), place) for pattern, place in selected if "*" in pattern),
            MOST_STARRED,
            "overrides and waivers may hold {:,} patterns with a star in all",
        ),
    )
    for counts, most, message in sums:
        total = 0
        for count, place in counts:
            if (total := total + count) > most:
                raise InputError.of(RULE, message.format(most), root.at(*place), "Check the ranges' ends.")


def _names(pattern: str, most: int = MOST_EXPANDED) -> int:
    """A range that is too large by itself is never expanded, and is refused in words of its own."""
    count = size(pattern)
    return count if count <= most else 0


def _ports(patterns: Iterable[str]) -> int:
    return sum(_names(pattern, MOST_PORTS) for pattern in patterns)


def _devices(document: schema.Document) -> _Counts:
    for section, patterns in (("switches", document.switches), ("hosts", document.hosts)):
        yield from ((_names(pattern, MOST_DEVICES), (section, pattern)) for pattern in patterns)


def _cabled(document: schema.Document) -> _Counts:
    for index, link in enumerate(document.links):
        for key, end in (("a", link.a), ("b", link.b)):
            if end:
                yield _names(end[0]) * _names(end[1], MOST_PORTS), ("links", index, key)


def _of_host(host: schema.Host) -> int:
    return _ports(host.ports) + sum(_ports([rail] if isinstance(rail, str) else rail) for rail in host.rails)


def _of_pod(pod: schema.Pod) -> int:
    return sum(map(_of_host, pod.hosts)) + sum(_ports(tier.ports) for tier in (pod.leaf, pod.spine) if tier)


def _listed(document: schema.Document) -> _Counts:
    for name, switch in document.switches.items():
        yield sum(map(_ports, switch.bundles.values())), ("switches", name)
    for name, host in document.hosts.items():
        yield _of_host(host), ("hosts", name)
    if topology := document.topology:
        shared = _of_pod(topology)
        yield shared + _ports(topology.superspine.ports if topology.superspine else ()), ("topology",)
        for name, pod in topology.pods.items():
            yield shared + _of_pod(pod), ("topology", "pods", name)


def _selected(document: schema.Document) -> Iterator[tuple[str, tuple[str | int, ...]]]:
    """The patterns that will be expanded. Entries that name the same devices share that work."""
    seen: set[tuple[str, ...]] = set()

    def once(patterns: tuple[str, ...] | None) -> tuple[str, ...]:
        if patterns is None or patterns in seen:
            return ()
        seen.add(patterns)
        return patterns

    for index, override in enumerate(document.overrides):
        patterns = list(once(override.match.devices))
        for devices, ports in map(split_end, override.match.ports or ()):
            patterns += (*once((devices,)), ports)
        yield from ((pattern, ("overrides", index)) for pattern in patterns)
    for index, waiver in enumerate(document.waivers):
        yield from ((pattern, ("waivers", index)) for pattern in (*once(waiver.devices), *(waiver.ports or ())))
