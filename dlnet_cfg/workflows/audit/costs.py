"""What each drift costs, and which faults no drift explains.

The fabric is linted as it is, and as it would be with every drift put right. What only the first has is a drift's
cost. What both have is a fault of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from dlnet_cfg.drift.compare import cell_of
from dlnet_cfg.drift.differences import judge
from dlnet_cfg.drift.observe import Observation, port_settings, with_facts
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.lint import Hole, HoleKind, LintResult, flows, holes, lint
from dlnet_cfg.lint.graph import Graph
from dlnet_cfg.lint.pairs import PairCounter
from dlnet_cfg.workflows.audit.blocks import Block, order, topic
from dlnet_cfg.workflows.audit.entry import device_names

_LATEST = 1 << 30  # of settings that disagree, the linter blames the last written, and a drift is later than any line
_FOLLOW_FROM_SETTINGS = (keys.POLICY_MISSING, keys.HEADROOM_SOURCE)

_Worst = dict[tuple[str, str], int]  # by rule and port or device, the order of its gravest finding


@lru_cache(maxsize=4096)
def _mended(held: Settings, wanted: Settings, differing: frozenset[Key[Any]]) -> Settings:
    return held.updated({key: wanted[key] for key in differing}).without(_FOLLOW_FROM_SETTINGS)


def _places(finding: Finding) -> tuple[str, ...]:
    return finding.ports or finding.devices


def _loud(result: LintResult) -> list[Finding]:
    return [each for each in result.findings if each.devices and each.severity is not Severity.INFO]


def _worst(findings: Iterable[Finding]) -> _Worst:
    ordered = sorted(findings, key=lambda each: -each.severity.order)
    return {(each.rule, place): each.severity.order for each in ordered for place in _places(each)}


def _beyond(finding: Finding, known: _Worst) -> list[str]:
    """The places where it is new, or graver."""
    grade = finding.severity.order
    return [place for place in _places(finding) if grade < known.get((finding.rule, place), len(Severity))]


def _opens(hole: Hole, differing: Collection[Key[Any]], usual_dscps: Collection[int]) -> bool:
    """Whether these settings of the hole's own port can be its cause."""
    if hole.flow.dscp not in usual_dscps:
        return any(topic(key) == "marking" for key in differing)
    if hole.kind in (HoleKind.MTU, HoleKind.HOST_MTU):
        return keys.MTU in differing
    if hole.kind is HoleKind.LINK_PAUSE:
        return keys.LINK_PAUSE in differing
    return any(key in differing for key in (keys.TRUST, keys.DSCP[hole.flow.dscp], *keys.PFC, *keys.PCP))


class Costs:
    """A device that was not read is taken to hold the intent, so that its neighbours' drift still has its cost."""

    def __init__(self, intent: Fabric, observation: Observation, blocks: Sequence[Block]) -> None:
        self._intent, self._blocks, self._read = intent, blocks, observation.readings.keys()
        self._differing: dict[Port, frozenset[Key[Any]]] = {}
        held, mended = list(intent.settings), list(intent.settings)
        for name, reading in observation.readings.items():
            for port in intent.devices[name].ports.values():
                wanted = intent.settings[port.index]
                read = port_settings(reading, port.name, wanted)
                held[port.index] = mended[port.index] = with_facts(read, wanted)
                if differing := judge(wanted, read, cell_of(port.device)).differing:
                    self._differing[port] = differing
                    mended[port.index] = _mended(held[port.index], wanted, differing)
        self._marks = {Origin("", number, 1, rank=_LATEST): block for number, block in enumerate(blocks, 1)}
        self._mended = replace(intent, settings=mended, limitations=())
        self._held = replace(self._mended, settings=held, origins=self._marked_origins())
        self._if_mended = lint(self._mended)
        self.result = lint(self._held) if blocks else self._if_mended
        self._pairs = PairCounter(intent, Graph(intent.devices.values()))

    def _marked_origins(self) -> list[Origins]:
        """Each drifted setting is given a line that stands for its block, so that findings say whom they blame."""
        origins = list(self._intent.origins)
        for mark, block in self._marks.items():
            # Holding the old table too keeps its id from being used again.
            shared: dict[tuple[int, frozenset[Key[Any]]], tuple[Origins, Origins]] = {}
            for port in block.ports:
                old, differing = origins[port.index], self._differing[port]
                if (id(old), differing) not in shared:
                    shared[id(old), differing] = old, {**old, **dict.fromkeys(block.keys(differing), mark)}
                origins[port.index] = shared[id(old), differing][1]
        return origins

    @cached_property
    def _ports(self) -> Mapping[str, Port]:
        return {str(port): port for port in self._intent.ports}

    def _with_peers(self, places: Iterable[str]) -> Iterator[str]:
        for place in places:
            yield place
            if (port := self._ports.get(place)) and port.peer:
                yield str(port.peer)

    def differing(self, block: Block) -> set[Key[Any]]:
        return set().union(*{self._differing[port] for port in block.ports})

    def pairs(self, ports: Iterable[Port]) -> int:
        return self._pairs.count(port.index for port in ports)

    @cached_property
    def caused(self) -> Mapping[Block, Sequence[Finding]]:
        """What fails because of each block, the worst first."""
        known, found = _worst(_loud(self._if_mended)), defaultdict(list)
        at: dict[str, list[Block]] = defaultdict(list)
        for block in self._blocks:
            for port in block.ports:
                at[str(port)].append(block)
        for finding in _loud(self.result):
            if places := _beyond(finding, known):
                cited = [finding.origin] if finding.origin in self._marks else [each.origin for each in finding.related]
                blamed = {self._marks[origin] for origin in cited if origin in self._marks}
                for block in blamed or {block for place in self._with_peers(places) for block in at.get(place, ())}:
                    found[block].append(finding)
        for findings in found.values():
            findings.sort(key=lambda each: (each.severity.order, each.origin not in self._marks, order(each.subject)))
        return found

    @cached_property
    def lossy(self) -> Mapping[Block, Sequence[Port]]:
        """The ports of each block on which it has made RoCE lossy."""
        opened: dict[int, list[Hole]] = defaultdict(list)
        for hole in holes(self._held) - holes(self._mended):
            opened[hole.port].append(hole)
        usual = {flow.dscp for flow in flows(self._mended)}

        def is_lossy(block: Block, port: Port) -> bool:
            return any(_opens(hole, block.keys(self._differing[port]), usual) for hole in opened.get(port.index, ()))

        return {block: [port for port in block.ports if is_lossy(block, port)] for block in self._blocks}

    def faults(self) -> Iterator[Finding]:
        """On the devices that were read. A warning that the intent has too is the linter's to give, and is left out."""
        if not (candidates := _loud(self._if_mended)):
            return
        accepted = _worst(each for each in _loud(lint(self._intent)) if each.severity is not Severity.ERROR)
        present = {(each.rule, place) for each in _loud(self.result) for place in self._with_peers(_places(each))}
        for finding in candidates:
            places = [place for place in _beyond(finding, accepted) if (finding.rule, place) in present]
            if not finding.ports:
                if devices := tuple(name for name in places if name in self._read):
                    yield replace(finding, devices=devices)
            elif ports := [port for port in map(self._ports.__getitem__, places) if port.device.name in self._read]:
                pairs = None if finding.affected_pairs is None else self.pairs(ports)
                yield replace(finding, devices=device_names(ports), ports=tuple(map(str, ports)), affected_pairs=pairs)
