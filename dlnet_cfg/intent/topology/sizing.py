"""How many switches and links a topology needs.

A group is the hosts that share their leaves, and a block is the groups that share their spines. The superspines stand
in stripes, each over the same run of spines in every block. A plane is a copy of the whole, so none appears here.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from dlnet_cfg.intent.topology.panel import Panel, spare_uplinks

_FEWEST_PARENTS = 2  # so that no one switch above the leaves can cut the fabric
_MOST_PARENTS = 256
_NON_BLOCKING = Fraction(1)


class Ratios(NamedTuple):
    """The most downlink to uplink capacity."""

    healthy: Fraction = _NON_BLOCKING
    degraded: Fraction | None = None  # with one switch of the tier above lost


@dataclass(frozen=True, slots=True)
class Demand:
    """What a pod must hold, and what it is built of."""

    hosts: int
    rails: int
    leaf_per_rail: bool
    leaf: Panel
    spine: Panel | None

    @property
    def width(self) -> int:
        """The leaves of a group."""
        return self.rails if self.leaf_per_rail else 1


class Request(NamedTuple):
    pods: tuple[Demand, ...]
    superspine: Panel | None = None
    ratios: Ratios = Ratios()


class Stage(NamedTuple):
    """A tier's switch: the hosts or groups below it, the switches above it, and its links to each of those."""

    holds: int
    parents: int = 0
    bundle: int = 0


class Size(NamedTuple):
    """Of a pod."""

    width: int  # the leaves of a group
    groups: int
    leaf: Stage
    spine: Stage
    run: int = 1  # the spines of a block under one stripe

    @property
    def stripes(self) -> int:
        return self.leaf.parents // self.run

    @property
    def blocks(self) -> int:
        return _ceiling(self.groups, self.spine.holds)

    @property
    def tiers(self) -> int:
        return 1 + bool(self.leaf.parents) + bool(self.spine.parents)


def size(request: Request) -> Sequence[Size] | None:
    """Each pod's size in the fewest tiers, or None if the pods do not fit."""
    if len(request.pods) == 1 and (alone := _one_switch(request.pods[0]) or _two_tiers(request)):
        return [alone]
    return _three_tiers(request)


def _ceiling(amount: int, each: int) -> int:
    return -(-amount // each)


def _one_switch(pod: Demand) -> Size | None:
    """Rails share a switch only where there is no spine to join their leaves."""
    if (pod.spine is None or pod.width == 1) and pod.hosts * pod.rails <= len(pod.leaf.downlinks()):
        return Size(1, 1, Stage(pod.hosts), Stage(1))
    return None


def _two_tiers(request: Request) -> Size | None:
    """The fullest leaves, under the fewest spines."""
    (pod,) = request.pods
    ports = len(pod.spine.downlinks()) if pod.spine else 0
    for level in _leaf_choices(request):
        for (leaf,) in level:
            groups = _ceiling(pod.hosts, leaf.holds)
            if groups * pod.width * leaf.bundle <= ports:
                return Size(pod.width, groups, leaf, Stage(groups))
    return None


def _three_tiers(request: Request) -> Sequence[Size] | None:
    """The fullest leaves, then the largest blocks, then the fewest switches."""
    # Each pod takes a port of every superspine, so with too many there is nothing to search.
    if request.superspine is None or len(request.pods) >= len(
        spare_uplinks(request.superspine, request.superspine.speed)
    ):
        return None
    for level in _leaf_choices(request):
        fitting = [sizes for leaves in level for sizes in _block_choices(request, leaves, request.superspine)]
        if fitting:
            return min(fitting, key=lambda sizes: (-sum(each.spine.holds for each in sizes), _upper_switches(sizes)))
    return None


def _upper_switches(sizes: Sequence[Size]) -> int:
    return sum(each.blocks * each.leaf.parents for each in sizes) + sizes[0].stripes * sizes[0].spine.parents


def _leaf_choices(request: Request) -> Iterator[Iterator[Sequence[Stage]]]:
    """Every pod's leaf for each number of spines, in levels of equally full leaves, the fullest first."""
    by_pod = [
        _stages(pod.leaf, pod.spine.speed, pod.rails // pod.width, pod.hosts, request.ratios) if pod.spine else {}
        for pod in request.pods
    ]

    def emptiness(leaves: Sequence[Stage]) -> int:
        return -sum(leaf.holds for leaf in leaves)

    return (level for _, level in groupby(sorted(_with_equal_parents(by_pod), key=emptiness), key=emptiness))


def _block_choices(request: Request, leaves: Sequence[Stage], superspine: Panel) -> Iterator[Sequence[Size]]:
    """The pods' sizes for each number of superspines in a stripe, with the longest run that it has ports for."""
    ports = len(spare_uplinks(superspine, superspine.speed)) - 1
    groups = [_ceiling(pod.hosts, leaf.holds) for pod, leaf in zip(request.pods, leaves, strict=True)]
    by_pod = [
        _stages(pod.spine, superspine.speed, pod.width * leaf.bundle, count, _above(pod, leaf, request.ratios))
        for pod, leaf, count in zip(request.pods, leaves, groups, strict=True)
        if pod.spine
    ]
    for spines in _with_equal_parents(by_pod):
        sizes = list(map(Size, (pod.width for pod in request.pods), groups, leaves, spines))
        if room := ports // sum(each.blocks * each.spine.bundle for each in sizes):
            run = next(run for run in range(room, 0, -1) if leaves[0].parents % run == 0)
            yield [each._replace(run=run) for each in sizes]


def _above(pod: Demand, leaf: Stage, ratios: Ratios) -> Ratios:
    """What the leaves leave to the spines: ratios multiply across tiers."""
    assert pod.spine
    down = leaf.holds * (pod.rails // pod.width) * pod.leaf.speed
    taken = max(Fraction(down, leaf.parents * leaf.bundle * pod.spine.speed), _NON_BLOCKING)
    return Ratios(min(ratios.healthy, _NON_BLOCKING), ratios.degraded and ratios.degraded / taken)


def _with_equal_parents(by_pod: Sequence[dict[int, Stage]]) -> list[Sequence[Stage]]:
    return [[pod[count] for pod in by_pod] for count in by_pod[0] if all(count in pod for pod in by_pod)]


@lru_cache(maxsize=1024)
def _stages(panel: Panel, up_speed: int, ports_each: int, wanted: int, ratios: Ratios) -> dict[int, Stage]:
    """By the number of its parents, the fullest switch: it holds up to `wanted` things that take `ports_each` ports."""
    spare = spare_uplinks(panel, up_speed)
    counts = range(1, min(wanted, (len(spare) - 1) // ports_each) + 1)
    load = Fraction(ports_each * panel.speed, up_speed)
    # The uplinks that one thing needs, and how many parents may be lost.
    needs = [(*(load / ratio).as_integer_ratio(), lost) for lost, ratio in enumerate(ratios) if ratio]

    def fullest(parents: int) -> Stage:
        def bundle(count: int) -> int:
            return max(_ceiling(count * links, per * (parents - lost)) for links, per, lost in needs)

        holds = bisect_left(counts, True, key=lambda count: parents * bundle(count) > spare[count * ports_each])
        return Stage(holds, parents, bundle(holds))

    stages = map(fullest, range(_FEWEST_PARENTS, min(spare[0], _MOST_PARENTS) + 1))
    return {stage.parents: stage for stage in stages if stage.holds}
