"""What each leaf, and each pod's spines, can send upwards against what the hosts below can offer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from dlnet_cfg.fabric.topology import Device, Role
from dlnet_cfg.lint.layout import Bundles, Layout, connected
from dlnet_cfg.physics import capacity

_SPEED = attrgetter("cable.speed")


class Stage(NamedTuple):
    """A leaf, or the spines of a pod."""

    switches: Sequence[Device]
    offered: int  # by the hosts below
    down: int  # of its own downlinks
    exits: Mapping[Device, int]  # the rate to each switch that it sends to
    up: int
    degraded: int  # `up`, with the one switch lost that costs most

    @property
    def ratio(self) -> float:
        return capacity.oversubscription(self.offered, self.up)

    @property
    def degraded_ratio(self) -> float:
        return capacity.oversubscription(self.offered, self.degraded)


class Pod(NamedTuple):
    leaves: list[Stage]
    spines: Stage | None  # None where nothing needs to go above them


@dataclass
class Tiers:
    """Only what must be crossed is a stage: nothing leaves a switch, or a pod, that has all of the hosts."""

    layout: Layout
    island: Sequence[Device]

    @cached_property
    def _hosted(self) -> list[Device]:
        return [switch for switch in self.island if switch in self.layout.nics]

    @cached_property
    def _dead_ends(self) -> set[Device]:
        layout = self.layout
        tops = (s for s in self.island if not (s in layout.nics or s in layout.loose or layout.up[s]))
        return {switch for switch in tops if len(layout.down[switch]) + len(layout.across[switch]) < 2}

    @cached_property
    def _offered(self) -> dict[Device, int]:
        """0 where a speed is not given."""
        speeds = {switch: list(map(_SPEED, self.layout.nics[switch])) for switch in self._hosted}
        return {switch: sum(each) if all(each) else 0 for switch, each in speeds.items()}

    @cached_property
    def loose(self) -> list[Device]:
        """The switches with a port that may be an uplink or a downlink."""
        return [switch for switch in self.island if switch in self.layout.loose]

    @cached_property
    def unrated(self) -> set[Device]:
        """The switches with a link whose speed is not given."""
        if self.layout.is_rated:
            return set()
        found = {switch for switch in self.island if not all(map(all, self._exits(switch).values()))}
        return found | {switch for switch, rate in self._offered.items() if not rate}

    def _exits(self, switch: Device) -> Bundles:
        layout = self.layout
        if layout.up[switch] or self.island[-1].role is not Role.LEAF:
            up, dead = layout.up[switch], self._dead_ends
            return {other: bundle for other, bundle in up.items() if other not in dead} if dead else up
        # With no spines, leaves send to each other; but not those of a pair, or of rails, that have the same hosts.
        hosts = {port.device for port in layout.nics.get(switch, ())}
        across = layout.across[switch]
        return {} if all({p.device for p in layout.nics.get(o, ())} == hosts for o in across) else across

    def _is_known(self, switches: Iterable[Device]) -> bool:
        return not any(switch in self.unrated or switch in self.layout.loose for switch in switches)

    def _leaf(self, leaf: Device) -> Stage | None:
        bundles = self._exits(leaf)
        if not bundles or not self._is_known([leaf]):
            return None
        exits, offered = dict(zip(bundles, map(sum, bundles.values()), strict=True)), self._offered[leaf]
        return Stage([leaf], offered, offered, exits, sum(exits.values()), capacity.after_worst_loss(exits.values()))

    def _spines(self, pod: Sequence[Device]) -> Stage | None:
        hosted = [switch for switch in pod if switch in self._offered]
        spines = [switch for switch in pod if switch.role is Role.SPINE]
        if not hosted or len(hosted) == len(self._hosted) or not self._is_known(pod):
            return None
        exits: Counter[Device] = Counter()
        ups = []
        for bundles in map(self._exits, spines):
            ups.append(sum(map(sum, bundles.values())))
            for core, bundle in bundles.items():
                exits[core] = exits.get(core, 0) + sum(bundle)
        if not exits:
            return None
        down = sum(sum(map(sum, self.layout.down[s].values())) + self._offered.get(s, 0) for s in spines)
        degraded = min(capacity.after_worst_loss(ups), capacity.after_worst_loss(exits.values()))
        return Stage(spines, sum(map(self._offered.__getitem__, hosted)), down, exits, sum(ups), degraded)

    def _pods(self) -> Iterator[Pod]:
        if len(self._hosted) + len(self.loose) < 2:
            return
        lower = (switch for switch in self.island if switch.role is not Role.SUPERSPINE)
        for pod in connected(lower, self.layout.bundles):
            leaves = (self._leaf(switch) for switch in pod if switch.role is Role.LEAF and switch in self._offered)
            yield Pod([leaf for leaf in leaves if leaf], self._spines(pod))

    @cached_property
    def pods(self) -> list[Pod]:
        return list(self._pods())
