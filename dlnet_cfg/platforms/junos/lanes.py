"""Trust, lanes, PFC and its watchdog, which one chain of classifier, class and profile decides."""

from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.junos import classes
from dlnet_cfg.platforms.junos.found import PAUSING, Found
from dlnet_cfg.platforms.junos.grammar import DSCP, PCP, PROFILE, is_number
from dlnet_cfg.platforms.junos.ports import Port
from dlnet_cfg.platforms.junos.tree import ABSENT, Node
from dlnet_cfg.platforms.keysets import WATCHDOG

FIELDS = {DSCP: keys.DSCP, PCP: keys.PCP}
DEFAULT_POLL, DEFAULT_POLLS, DEFAULT_RECOVERY = 100, 2, 200
DEFAULT_CABLE = 100
_SPARE_PRIORITIES = (6, 5, 2, 1, 7, 4, 3, 0)


class Bound(NamedTuple):
    """All that the settings here depend on, so that ports which share it are read once."""

    dscp: Node
    pcp: Node
    exp: Node
    profile: Node
    bridged: bool
    tagged: bool

    @classmethod
    def of(cls, port: Port) -> "Bound":
        classifiers = (port.binding("classifiers", kind) for kind in (DSCP, PCP, "exp"))
        return cls._make((*classifiers, port.binding(PROFILE), port.bridged, port.tagged))

    @property
    def trust(self) -> Trust:
        if self.dscp:
            return Trust.BOTH if self.pcp else Trust.DSCP
        return Trust.PCP if self.pcp or self.bridged else Trust.NONE if self.exp else Trust.DSCP


def code_points(cos: Node, profile: Node, side: str, kind: str) -> dict[int | None, Node]:
    return {
        classes.code_point(cos, kind, word): node for word, node in profile(side, kind, "code-point").children.items()
    }


class Chain:
    def __init__(self, cos: Node, bound: Bound) -> None:
        self._cos, self._bound = cos, bound
        self.classes = classes.forwarding_classes(cos)
        self._bindings = {DSCP: bound.dscp, PCP: bound.pcp}
        self.classifiers = {kind: classes.classifier(cos, kind, node.value) for kind, node in self._bindings.items()}
        self._kind = PCP if bound.trust is Trust.PCP else DSCP
        self._profile = cos(PROFILE, bound.profile.value)
        self._inputs = {kind: code_points(cos, self._profile, "input", kind) for kind in FIELDS}
        self._outputs = code_points(cos, self._profile, "output", PCP)
        pausing = ((point, self._pause(point)) for point in self.classifiers[self._kind].entries)
        self._paused = {point: pause for point, pause in pausing if pause}

    def _class(self, kind: str, point: int) -> classes.ForwardingClass | None:
        return self.classes.get(self.classifiers[kind].entries[point].forwarding_class)

    def _pause(self, point: int) -> tuple[int, Node] | None:
        """The priority in which a trusted code point's sender is paused, and the statement that asks for it."""
        each = self._class(self._kind, point)
        if each is None or not each.lossless:
            return None
        asked = self._inputs[self._kind].get(point, ABSENT)("pfc")
        priority = point if self._kind == PCP else each.priority
        if self._kind == DSCP and not asked and self._bound.tagged:
            priority = each.queue if priority is None else priority
            asked = self._inputs[PCP].get(priority, ABSENT)("pfc")
        return (priority, asked) if asked and priority is not None else None

    def obeying(self, priority: int) -> set[int]:
        """The queues that stop for a priority's pauses."""
        named = self._outputs.get(priority, ABSENT)("flow-control-queue").values
        queues = {
            each.queue
            for point, pause in self._paused.items()
            if pause[0] == priority and (each := self._class(self._kind, point))
        }
        return queues or {int(queue) for queue in named if queue.isdecimal() and is_number(queue)}

    def loss_priorities(self) -> set[tuple[int, str]]:
        """Those that paused traffic is given, each with its queue."""
        entries = self.classifiers[self._kind].entries
        queues = ((self._class(self._kind, point), entries[point].loss_priority) for point in self._paused)
        return {(each.queue, loss) for each, loss in queues if each}

    def read(self) -> Found:
        found = Found()
        bound = self._bound
        found.put(keys.TRUST, bound.trust, bound.dscp or bound.pcp or bound.exp, assumed=not (bound.dscp or bound.pcp))
        states = [self._pfc(found, priority) for priority in keys.PRIORITIES]
        paused = {priority for priority, state in enumerate(states) if state in (Duplex.ON, Duplex.TX)}
        for kind in FIELDS if bound.trust in (Trust.PCP, Trust.BOTH) else (DSCP,):
            self._lanes(found, kind, paused)
        self._watchdog(found, paused)
        length = self._profile("input", "cable-length")
        found.put(keys.CABLE_LENGTH, float(length.whole(DEFAULT_CABLE)), length or bound.profile, assumed=not length)
        self._doubts(found)
        return found

    def _pfc(self, found: Found, priority: int) -> Duplex:
        senders = {point: node for point, (number, node) in self._paused.items() if number == priority}
        output = self._outputs.get(priority, ABSENT)("flow-control-queue")
        place = next(iter(senders.values()), ABSENT)
        assumed = False
        if senders:
            queues = {str(each.queue) for point in senders if (each := self._class(self._kind, point))}
            # With no output side at all, the switch is taken to obey pauses as well.
            obeys = queues <= set(output.values) or not self._outputs
            state, place = (Duplex.ON, place) if obeys else (Duplex.TX, output or self._profile("output"))
            assumed = not (self._inputs[self._kind] and self._outputs)
        elif output:
            state, place = Duplex.ON if self._is_ready(priority) else Duplex.RX, output
        else:
            state, place = Duplex.OFF, self._bound.profile
        found.put(keys.PFC[priority], state, place, assumed=assumed)
        return state

    def _is_ready(self, priority: int) -> bool:
        """Whether the priority has a lossless class and no traffic yet, so that nothing goes without its pause."""
        names = {name for name, each in self.classes.items() if each.lossless and each.priority == priority}
        used = {entry.forwarding_class for entry in self.classifiers[self._kind].entries.values()}
        stranded = any(node("pfc") and point not in self._paused for point, node in self._inputs[self._kind].items())
        return bool(names) and names.isdisjoint(used) and not stranded

    def _nominal(self, each: classes.ForwardingClass, paused: set[int]) -> int:
        """A class that is not paused has no priority on Junos. It is shown with one that is no other queue's."""
        own = each.queue if each.priority is None else each.priority
        taken = paused | {other.priority for other in self.classes.values() if other.queue != each.queue}
        taken |= {
            priority for priority in self._outputs if priority is not None and each.queue not in self.obeying(priority)
        }
        taken -= {each.priority} - paused
        return next((priority for priority in (own, *_SPARE_PRIORITIES) if priority not in taken), own)

    def _lanes(self, found: Found, kind: str, paused: set[int]) -> None:
        classifier, binding = self.classifiers[kind], self._bindings[kind]
        nominal = {name: self._nominal(each, paused) for name, each in self.classes.items()}
        for point, entry in classifier.entries.items():
            key, each = FIELDS[kind][point], self._class(kind, point)
            if each is None or each.queue not in keys.QUEUES or (each.priority or 0) not in keys.PRIORITIES:
                reason = f"its class, {entry.forwarding_class}, has no unicast queue and priority that we know"
                found.doubt((key,), reason, entry.origin)
                continue
            if kind == self._kind and point in self._paused:
                priority = self._paused[point][0]
            elif kind != self._kind and each.lossless and each.priority is not None:
                priority = each.priority
            else:
                priority = nominal[entry.forwarding_class]
            found.put(key, Lane(priority, each.queue), entry.origin or binding, assumed=not entry.listed)
            found.doubt_strays(each.node, (key, *keys.PFC))
        for node in classifier.unreadable:
            found.doubt_line((*FIELDS[kind], *(keys.PFC if self._profile else ())), node.origin)

    def _watchdog(self, found: Found, paused: set[int]) -> None:
        """It watches only the queues that the output side names."""
        node = self._profile("pfc-watchdog")
        watched = all(self._outputs.get(priority, ABSENT)("flow-control-queue") for priority in paused)
        found.put(keys.WATCHDOG, bool(node) and watched, node or self._bound.profile)
        if not (node and watched):
            return
        poll, polls, recovery = node("poll-interval"), node("detection"), node("recovery")
        interval = poll.whole(DEFAULT_POLL) * MILLISECOND
        found.put(keys.WATCHDOG_POLL, interval, poll or node)
        found.put(keys.WATCHDOG_DETECT, interval * polls.whole(DEFAULT_POLLS), polls or poll or node)
        found.put(keys.WATCHDOG_RESTORE, recovery.whole(DEFAULT_RECOVERY) * MILLISECOND, recovery or node)
        action = node("watchdog-action")
        found.put(keys.WATCHDOG_ACTION, action.value or "drop", action or node)
        if action.value not in ("", "drop", "forward"):
            found.doubt_line((keys.WATCHDOG_ACTION,), action.origin)

    def _doubts(self, found: Found) -> None:
        for word, node in self._profile.children.items():
            found.doubt_strays(node, {"pfc-watchdog": WATCHDOG, "output": keys.PFC}.get(word, PAUSING))
        for points in (*self._inputs.values(), self._outputs):
            if None in points:
                found.doubt(keys.PFC, "a code point of the PFC profile is not understood", points[None].origin)
