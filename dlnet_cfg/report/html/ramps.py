"""Each distinct ECN ramp, and the depths at which its queue's feeders are paused, as pfc-before-ecn sees them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import QueueKeys
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.lint.hop import Hop
from dlnet_cfg.lint.limits import doubt, is_deep_buffered, is_intended, pinned, shared_pool
from dlnet_cfg.lint.rule import HOP
from dlnet_cfg.lint.rules.ecn import marking_queue
from dlnet_cfg.lint.rules.thresholds import depth_of
from dlnet_cfg.lint.side import CannotCheckError
from dlnet_cfg.lint.survey import survey
from dlnet_cfg.physics.buffer import depth_at_limit


class Pause(NamedTuple):
    """The queue's depth in bytes when the one port that feeds it is paused, and when two are."""

    one: float
    two: float
    basis: str


class Shape(NamedTuple):
    low: Threshold
    high: Threshold
    probability: float
    start: float  # these two are bytes wherever there is a pause, and else in the thresholds' own unit
    end: float
    pause: Pause | str  # or why there is none to draw
    assumed: bool
    intended: bool

    @property
    def starts_late(self) -> bool:
        return isinstance(self.pause, Pause) and self.start >= self.pause.one

    @property
    def ends_late(self) -> bool:
        return isinstance(self.pause, Pause) and self.end > self.pause.two


class Ramp(NamedTuple):
    shape: Shape
    ports: Sequence[int]
    devices: set[str]


def _pause(hop: Hop) -> Pause | str:
    side = hop.side
    if not hop.lossless:
        return "these ports are declared lossy"
    if hop.home and hop.home.priority not in side.paused:
        key = keys.PFC[hop.home.priority]
        return f"PFC is off for priority {hop.home.priority}" if key in side.settings else side.lacks(key).reason
    if is_deep_buffered(side):
        return "a deep buffer has no shared pool to work it out from"
    try:
        pool, alpha = shared_pool(side), pinned(side, keys.BUFFER_ALPHA)
    except CannotCheckError as gap:
        return gap.reason
    basis = f"alpha {alpha} of a pool of {pool:,.0f} bytes{doubt(side, 'buffer')}"
    return Pause(depth_at_limit(pool, alpha), depth_at_limit(pool, alpha, 2), basis)


def _shape(hop: Hop, queue: QueueKeys) -> Shape | str:
    """Or why there is no ramp."""
    side = hop.side
    if not side[queue.ecn]:
        return "ECN is off in a queue that carries RoCE"
    low, high, pause = side[queue.ecn_min], side[queue.ecn_max], _pause(hop)
    try:
        start, end = depth_of(side, queue.ecn_min), depth_of(side, queue.ecn_max)
    except CannotCheckError:
        if low.unit != high.unit:
            return f"ECN min is in {low.unit} and max in {high.unit}, which cannot be compared"
        start, end, pause = low.amount, high.amount, f"the size of an ECN threshold in {low.unit} is not known"
    used = (queue.ecn_min, queue.ecn_max, queue.ecn_probability, keys.BUFFER_ALPHA)
    assumed = not side.settings.assumed.isdisjoint(used)
    return Shape(low, high, side[queue.ecn_probability], start, end, pause, assumed, is_intended(side))


def _devices(fabric: Fabric, ports: Iterable[int]) -> set[str]:
    return {fabric.ports[index].device.name for index in ports}


def ramps(fabric: Fabric) -> tuple[list[Ramp], dict[str, set[str]]]:
    """The ramps, late ones first; and by the reason, the switches that should mark and have no ramp to draw."""
    found: dict[Shape | str, set[int]] = defaultdict(set)
    for hop in HOP.subjects(survey(fabric, ranked=False)):
        try:
            if queue := marking_queue(hop):
                found[_shape(hop, queue)].update(hop.side.ports)
        except CannotCheckError as gap:
            found[gap.reason].update(hop.side.ports)
    drawn = [
        Ramp(key, sorted(ports), _devices(fabric, ports)) for key, ports in found.items() if isinstance(key, Shape)
    ]
    drawn.sort(key=lambda ramp: (not ramp.shape.starts_late, -len(ramp.ports), ramp.ports[0]))
    return drawn, {key: _devices(fabric, ports) for key, ports in found.items() if isinstance(key, str)}
