"""What one port's class of service should be: its forwarding classes, and the body of each object that it binds."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.junos import bodies, classes, queues
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.classes import ForwardingClass
from dlnet_cfg.platforms.junos.found import PAUSING
from dlnet_cfg.platforms.junos.grammar import DSCP, PCP, PROFILE
from dlnet_cfg.platforms.junos.lanes import FIELDS, Bound, Chain
from dlnet_cfg.platforms.junos.tree import Leaves, Node
from dlnet_cfg.platforms.keysets import QUEUES

PREFIX = "DLNET"
LOSSLESS_NAME = re.compile(f"{PREFIX}-Q([0-7])-P([0-7])")
SCHEDULER_MAP = ("scheduler-map",)


def is_ours(name: str) -> bool:
    return name.startswith(PREFIX)


class ClassTable:
    """The switch's forwarding classes. Another's is used where it fits; ours are named for what they are."""

    def __init__(self, cos: Node, staying: Iterable[str] = ()) -> None:
        """`staying` are lossless classes of ours that other ports go on using; each is what its name says."""
        self.held = classes.forwarding_classes(cos)
        self._theirs = {name: each for name, each in self.held.items() if each.node and not is_ours(name)}
        named = filter(None, map(LOSSLESS_NAME.fullmatch, staying))
        self.ours = {name[0]: ForwardingClass(int(name[1]), True, int(name[2])) for name in named}

    def lossless(self, lane: Lane, current: str = "") -> str:
        fitting = [name for name, each in self._theirs.items() if each[:3] == (lane.queue, True, lane.priority)]
        if fitting:
            return current if current in fitting else fitting[0]
        name = f"{PREFIX}-Q{lane.queue}-P{lane.priority}"
        self.ours[name] = ForwardingClass(lane.queue, True, lane.priority)
        return name

    def lossy(self, queue: int, current: str = "") -> str:
        """A queue is lossless or lossy on the whole switch, so this comes after every call of `lossless`."""
        if fitting := [name for name, each in (self._theirs | self.ours).items() if each.queue == queue]:
            return current if current in fitting else fitting[0]
        for name in (classes.BEST_EFFORT, classes.NETWORK_CONTROL):
            if self.held[name].queue == queue:
                return name
        self.ours[f"{PREFIX}-Q{queue}"] = ForwardingClass(queue)
        return f"{PREFIX}-Q{queue}"

    def queue(self, name: str) -> int | None:
        each = self.ours.get(name) or self.held.get(name)
        return each.queue if each else None


class Design:
    def __init__(
        self, cos: Node, bound: Bound, scheduler_map: str, held: Settings, wanted: Settings, intended: Settings
    ) -> None:
        self._cos, self._bound, self._map = cos, bound, scheduler_map
        self._held, self._wanted = held, wanted
        self._chain = Chain(cos, bound)
        self._final = held.updated(wanted.owned())
        self._trust = self._final.get(keys.TRUST) or bound.trust
        self._kind = PCP if self._trust is Trust.PCP else DSCP
        self._kinds = (DSCP, PCP) if self._trust is Trust.BOTH else (self._kind,)
        on = {priority for priority, key in enumerate(keys.PFC) if self._final.get(key) in (Duplex.ON, Duplex.TX)}
        self._paused = {kind: self._paused_lanes(kind, on) for kind in self._kinds}
        self._obeying: dict[int, set[int]] = {priority: set() for priority in on}
        for lane in self._paused[self._kind].values():
            self._obeying[lane.priority].add(lane.queue)
        for priority, numbers in self._obeying.items():
            # PFC is made ready before traffic moves into its priority, and stays until after it has left.
            coming = {
                each.queue for each in map(intended.get, FIELDS[self._kind]) if each and each.priority == priority
            }
            numbers.update(() if numbers else coming or self._chain.obeying(priority) or {priority})

    def _paused_lanes(self, kind: str, on: set[int]) -> dict[int, Lane]:
        """A lossy lane that is kept stays lossy, whatever priority it is shown with."""
        found = {}
        for point, key in enumerate(FIELDS[kind]):
            lane = self._final.get(key)
            if lane and lane.priority in on:
                each = self._chain.classes.get(self._chain.classifiers[kind].entries[point].forwarding_class)
                if key in self._wanted or (each and each.lossless and each.node):
                    found[point] = lane
        return found

    def lossless_lanes(self) -> list[Lane]:
        return [
            Lane(priority, queue) for priority, numbers in sorted(self._obeying.items()) for queue in sorted(numbers)
        ]

    def _entries(self, kind: str, table: ClassTable) -> dict[int, classes.Entry]:
        found = {}
        for point, entry in self._chain.classifiers[kind].entries.items():
            key, name = FIELDS[kind][point], entry.forwarding_class
            if point in self._paused[kind]:
                name = table.lossless(self._paused[kind][point], name)
            elif key in self._final and (key in self._wanted or is_ours(name)):
                name = table.lossy(self._final[key].queue, name)
            elif name == classes.BEST_EFFORT and not entry.listed:
                continue
            found[point] = entry._replace(forwarding_class=name)
        return found

    def _differs(self, group: Iterable[Key[Any]]) -> bool:
        return any(key in self._wanted and self._wanted[key] != self._held.get(key) for key in group)

    def objects(self, table: ClassTable, *, everything: bool) -> dict[Path, Leaves]:
        """By binding. An empty body is to be unbound; another's object that does as we want is left out."""
        found: dict[Path, Leaves] = {}
        entries = {kind: self._entries(kind, table) for kind in self._kinds}
        retrusted = keys.TRUST in self._wanted and (everything or self._differs((keys.TRUST,)))
        for kind, binding in ((DSCP, self._bound.dscp), (PCP, self._bound.pcp)):
            if kind in entries and (self._moves(kind, entries[kind]) or (retrusted and not binding)):
                default = {0: classes.Entry(classes.BEST_EFFORT)}
                found["classifiers", kind] = bodies.classifier(kind, entries[kind] or default)
            elif kind not in entries and retrusted and binding:
                found["classifiers", kind] = {}
        if everything or self._repauses() or is_ours(self._bound.profile.value):
            held = self._cos(PROFILE, self._bound.profile.value)
            points = self._paused[self._kind] if self._kind == DSCP else self._obeying
            found[PROFILE,] = bodies.profile(self._cos, held, self._kind, points, self._obeying, self._wanted)
        if everything or self._differs(QUEUES) or is_ours(self._map):
            found[SCHEDULER_MAP] = self._scheduler_map(table, entries)
        return found

    def _moves(self, kind: str, entries: Mapping[int, classes.Entry]) -> bool:
        held = self._chain.classifiers[kind].entries
        return any(entry.forwarding_class != held[point].forwarding_class for point, entry in entries.items())

    def _repauses(self) -> bool:
        """Whether the profile must change. It names each lossless DSCP, so a new one of those changes it too."""
        field = FIELDS[self._kind]
        before = {point: lane for point, key in enumerate(field) if (lane := self._held.get(key))}
        paused = {point: lane for point, lane in before.items() if self._held.get(keys.PFC[lane.priority]) is Duplex.ON}
        rekeyed = bool(self._obeying) and self._differs((keys.TRUST,))
        return self._differs(PAUSING) or rekeyed or (self._differs(field) and paused != self._paused[self._kind])

    def _scheduler_map(self, table: ClassTable, entries: Mapping[str, Mapping[int, classes.Entry]]) -> Leaves:
        numbers, body = bodies.schedulers(self._cos, self._map, self._wanted)
        used = {entry.forwarding_class for each in entries.values() for entry in each.values()}
        used |= {
            table.lossless(lane) for lane in self.lossless_lanes() if lane not in self._paused[self._kind].values()
        }
        mapped = queues.mapped(self._cos, self._map)
        names = {}
        for number in numbers:
            theirs = [name for name in mapped.get(number, ()) if not is_ours(name)]
            # One class stands for its queue.
            names[number] = (
                theirs or sorted(name for name in used if table.queue(name) == number)[:1] or [table.lossy(number)]
            )
        return bodies.scheduler_map(names) | body
