"""The design that devices hold, worked out by majority where no intent declares one."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dlnet_cfg import platforms
from dlnet_cfg.drift.roce import USUAL_DSCPS, marks, paused, reads_dscp, roce_ports
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.meaning import dscp_of
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Lane, Mode
from dlnet_cfg.platforms import hints
from dlnet_cfg.platforms.base import Reading

V = TypeVar("V", bound=Hashable)

_VOTE = 1000  # a device's, in parts
_USUAL_PRIORITY = 3
_USUAL_CNP = 48
_CONTROL = (48, 56)  # of CNPs and routing, and so never taken for RoCE


class Design(NamedTuple):
    mode: Mode
    dscp: int | None  # None where RoCE is told by its 802.1p bits
    priority: int
    cnp_dscp: int | None
    cnp_priority: int | None


@dataclass(frozen=True, eq=False)
class Member:
    """A device, with its ports that carry RoCE."""

    name: str
    reading: Reading[Any]
    ports: Sequence[str]

    @cached_property
    def kinds(self) -> Counter[Settings]:
        return Counter(self.reading.settings[port] for port in self.ports)

    @property
    def is_host(self) -> bool:
        return platforms.get(self.reading.platform).is_nic

    @property
    def means_pfc(self) -> bool:
        """Whether it has PFC, may have, or has what is left of it."""
        traces = (keys.WATCHDOG, hints.SPEAKS_OF_PFC)
        return any(paused(held) or keys.PFC[0] in held.unknown or any(map(held.get, traces)) for held in self.kinds)

    def writes(self, dscp: int) -> bool:
        """Whether a line names this DSCP, and it does not just fall where the platform puts it."""
        key = keys.DSCP[dscp]
        origin = self.reading.origins[self.ports[0]].get(key)
        return bool(origin and re.search(rf"(?<![\w/:]){dscp}(?![\w/])", origin.text)) and not self.is_host


class Group(NamedTuple):
    """Devices that are evidently one fabric."""

    design: Design
    members: Sequence[Member]


def _votes(members: Iterable[Member], values: Callable[[Settings], Iterable[V]]) -> Counter[V]:
    """A device has one vote for each value, which its ports share."""
    votes: dict[V, float] = {}
    for member in members:
        for held, count in member.kinds.items():
            for value in values(held):
                votes[value] = votes.get(value, 0) + count / len(member.ports)
    return Counter({value: round(share * _VOTE) for value, share in votes.items()})


def _leading(votes: Counter[V]) -> list[V]:
    """The values with at least half the votes of the first, which a fault on a minority cannot unseat."""
    return [value for value, count in votes.items() if 2 * count >= max(votes.values())]


def _roce_lanes(held: Settings) -> dict[int | None, Lane]:
    """The lanes that are lossless or, on a port that has none, that mark; by DSCP, or under None by 802.1p."""
    lossless, unmarked = paused(held), held.get(keys.DSCP[0])
    if not reads_dscp(held):
        by_tag = (lane for key in keys.PCP[1:] if (lane := held.get(key)))
        found = next((lane for lane in by_tag if (lane.priority in lossless if lossless else marks(held, lane))), None)
        return {None: found} if found else {}
    lanes = {dscp: lane for dscp, key in enumerate(keys.DSCP) if (lane := held.get(key)) and dscp not in _CONTROL}
    if lossless:
        return {dscp: lane for dscp, lane in lanes.items() if lane.priority in lossless}
    return {dscp: lane for dscp, lane in lanes.items() if lane != unmarked and marks(held, lane)}


def _sent(held: Settings) -> set[int]:
    asked = (held.get(keys.FORCED_TOS), held.get(keys.NCCL_TC), held.get(keys.RDMA_CM_TOS))
    return {dscp for tos in asked if tos and (dscp := dscp_of(tos))}


def _dscp(members: Sequence[Member], voters: Sequence[Member]) -> int | None:
    """Of the DSCPs that most ports treat as RoCE: what hosts send, else one that is written out, else a usual one."""
    votes, sent = _votes(voters, _roce_lanes), _votes(members, _sent)
    if not votes:
        by_dscp = any(reads_dscp(held) for member in members for held in member.kinds)
        return max(sent, key=sent.__getitem__, default=USUAL_DSCPS[0]) if by_dscp else None

    def merit(dscp: int | None) -> tuple[object, ...]:
        if dscp is None:
            return (0, False, False, False, votes[dscp], -len(keys.DSCPS))
        written = 2 * sum(member.writes(dscp) for member in voters) >= len(voters)
        return (sent[dscp], written, *(dscp == usual for usual in USUAL_DSCPS), votes[dscp], -dscp)

    widespread = [dscp for dscp in votes if 2 * votes[dscp] >= _VOTE * len(voters)]
    return max(widespread or _leading(votes), key=merit)


def _priority(members: Sequence[Member], dscp: int | None) -> int:
    votes = _votes(members, lambda held: [lane.priority] if (lane := _roce_lanes(held).get(dscp)) else [])
    votes = votes or _votes(members, paused) or _placed(members, dscp)
    return max(votes, key=lambda each: (votes[each], each == _USUAL_PRIORITY, -each), default=_USUAL_PRIORITY)


def _placed(members: Sequence[Member], dscp: int | None) -> Counter[int]:
    """The priorities that a DSCP is given."""
    if dscp is None:
        return Counter()
    return _votes(members, lambda held: [lane.priority] if (lane := held.get(keys.DSCP[dscp])) else [])


def _mode(voters: Sequence[Member], dscp: int | None) -> Mode:
    """At a tie the stricter promise holds."""
    if 2 * sum(member.means_pfc for member in voters) < len(voters):
        return Mode.LOSSY

    def may_mark(held: Settings) -> bool:
        lanes = _roce_lanes(held)
        lane = lanes.get(dscp) or next(iter(lanes.values()), None)
        queues = [keys.QUEUE[lane.queue]] if lane else keys.QUEUE
        marking = any(held.get(queue.ecn) is not False or held.get(queue.wred) for queue in queues)
        return marking or bool(held.get(hints.IDLE_ECN))

    marking = sum(any(map(may_mark, member.kinds)) for member in voters)
    return Mode.PFC_ECN if 2 * marking >= len(voters) else Mode.PFC_ONLY


def _cnp_dscp(members: Sequence[Member], voters: Sequence[Member], priority: int) -> int:
    """What the NICs give CNPs; else the usual DSCP, unless only another is written into a strict queue."""
    if sent := _votes(members, lambda held: [held[keys.CNP_DSCP]] if keys.CNP_DSCP in held else []):
        return sent.most_common(1)[0][0]

    def strict(held: Settings) -> Iterator[int]:
        for dscp, key in enumerate(keys.DSCP):
            if (
                (lane := held.get(key))
                and lane.priority not in (0, priority)
                and held.get(keys.QUEUE[lane.queue].strict)
            ):
                yield dscp

    apart = _leading(_votes(voters, strict))
    written = [dscp for dscp in apart if any(member.writes(dscp) for member in voters)]
    return written[0] if len(written) == 1 and _USUAL_CNP not in apart else _USUAL_CNP


def design_of(members: Sequence[Member]) -> Design:
    """Switches decide, where there are any: a thousand hosts do not outvote the fabric that they are cabled to."""
    voters = [member for member in members if not member.is_host] or members
    dscp = _dscp(members, voters)
    priority, mode = _priority(voters, dscp), _mode(voters, dscp)
    if dscp is None or mode is Mode.PFC_ONLY:
        return Design(mode, dscp, priority, None, None)
    cnp = _cnp_dscp(members, voters, priority)
    placed = _placed(voters, cnp)
    return Design(mode, dscp, priority, cnp, max(placed, key=placed.__getitem__, default=None))


def _ties(member: Member) -> Iterator[Hashable]:
    """What makes two switches evidently one fabric, if they share any of it."""
    design = design_of([member])
    yield "name", re.sub("[0-9]+", "0", member.name.casefold())
    yield "design", design.mode, design.dscp, design.priority
    yield "platform", member.reading.platform, member.means_pfc
    # A switch that has lost all its PFC still has its siblings' ramp, which a lossy front end has not.
    for held in member.kinds:
        if (lane := _roce_lanes(held).get(design.dscp)) and marks(held, lane):
            queue = keys.QUEUE[lane.queue]
            yield "ramp", member.reading.platform, lane, held.get(queue.ecn_min), held.get(queue.ecn_max)


def _joined(switches: Iterable[Member]) -> list[list[Member]]:
    groups: list[tuple[set[Hashable], list[Member]]] = []
    for switch in switches:
        ties = set(_ties(switch))
        near = [group for group in groups if not ties.isdisjoint(group[0])]
        groups = [group for group in groups if ties.isdisjoint(group[0])]
        groups.append((ties.union(*(group[0] for group in near)), [*(m for group in near for m in group[1]), switch]))
    return sorted((members for _, members in groups), key=len, reverse=True)


def groups_of(readings: Mapping[str, Reading[Any]]) -> list[Group]:
    """The fabrics among these devices, the largest first. A host joins the first that has its priority."""
    members = [Member(name, reading, ports) for name, reading in readings.items() if (ports := roce_ports(reading))]
    groups = _joined(member for member in members if not member.is_host) or [[]]
    designs = [design_of(group) for group in groups if group]
    for host in (member for member in members if member.is_host):
        lossless = {priority for held in host.kinds for priority in paused(held)}
        fitting = (at for at, each in enumerate(designs) if each.mode is not Mode.LOSSY and each.priority in lossless)
        groups[next(fitting, 0)].append(host)
    return [Group(design_of(group), sorted(group, key=lambda each: natural(each.name))) for group in groups if group]
