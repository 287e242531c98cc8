"""The fewest words that put tangled cables right."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Role
from dlnet_cfg.verify.cabling.sightings import End, Plan

_MOST_MOVES = 8


class Move(NamedTuple):
    """A cable, whose end in `source` belongs in `target`."""

    anchor: End
    source: End
    target: End


class Tangle(NamedTuple):
    """Cables that have to be put right together, since each takes another's place."""

    moves: list[Move]
    ends: list[End]  # all that it touches, those to unplug first

    @property
    def is_swap(self) -> bool:
        return len(self.moves) == 2 and {move.source for move in self.moves} == {move.target for move in self.moves}


def _order(end: End) -> list[str | int]:
    return natural(str(end))


def _wrong(plan: Plan, seen: Mapping[End, End]) -> dict[End, End]:
    """The cables that are in a planned port and go elsewhere, from both of their ends."""
    wrong = {near: far for near, far in seen.items() if plan.peer(near) and not plan.allows(near, far)}
    cables = {}
    for near, far in wrong.items():
        if not far.port and (device := plan.devices.get(far.device)):
            # The one port of that device whose own cable is astray must be the one.
            astray = [End.of(port) for port in device.ports.values() if port.peer and End.of(port.peer) in wrong]
            far = astray[0] if len(astray) == 1 and astray[0] not in seen else far
        cables[near] = far
    return {far: near for near, far in cables.items() if far.port} | cables


def _sides(plan: Plan, cables: Mapping[End, End], start: End) -> dict[End, bool]:
    """The ends that cables and planned links chain to `start`, each with the side of its link that it is on."""
    sides, frontier = {start: False}, [start]
    while frontier:
        end = frontier.pop()
        for other in (cables.get(end), plan.peer(end)):
            if other and other.port and other not in sides:
                sides[other] = not sides[end]
                frontier.append(other)
    return sides


def _moves(plan: Plan, cables: Mapping[End, End], anchors: list[End]) -> list[Move]:
    moves = []
    for anchor in anchors:
        ends = (anchor, cables[anchor]) if plan.peer(anchor) else (cables[anchor], anchor)
        if target := plan.peer(ends[0]):
            moves.append(Move(*ends, target))
    return sorted(moves, key=lambda move: _order(move.source))


def _effort(plan: Plan, moves: list[Move]) -> tuple[int, ...]:
    """Work is easiest at one switch, and then at the leaves, which have labelled ports and stand near the hosts."""
    names = {end.device for move in moves for end in (move.source, move.target)}
    roles = {plan.devices[name].role if name in plan.devices else None for name in names}
    return Role.HOST in roles, len(names), roles != {Role.LEAF}


def tangles(plan: Plan, seen: Mapping[End, End]) -> Iterator[Tangle]:
    cables = _wrong(plan, seen)
    done: set[End] = set()
    for start in sorted(cables, key=_order):
        if start in done:
            continue
        sides = _sides(plan, cables, start)
        done.update(sides)
        # A cable whose far port is unknown can be told only from its near end.
        plugged = [end for end in sides if end in cables]
        ways = (
            _moves(plan, cables, [end for end in plugged if sides[end] is side or not cables[end].port])
            for side in (False, True)
        )
        moves = min(ways, key=lambda way: _effort(plan, way))
        yield Tangle(moves, list(dict.fromkeys([*(move.source for move in moves), *sorted(sides, key=_order)])))


def _some(parts: list[str], most: int) -> str:
    return "; ".join(parts[:most]) + (f"; and {len(parts) - most:,} more" if parts[most:] else "")


def account(plan: Plan, tangle: Tangle) -> str:
    """What is wrong."""
    told = [
        (move.source, move.anchor) if plan.peer(move.source) else (move.anchor, move.source) for move in tangle.moves
    ]
    if tangle.is_swap:
        (first, goes), (second, _) = told
        return f"the cables in {first} and {second} are swapped: {first} goes to {goes}, not to {plan.peer(first)}"
    return _some([f"{near} goes to {far}, not to {plan.peer(near)}" for near, far in told], 3)


def advice(tangle: Tangle) -> str:
    if tangle.is_swap:
        one, other = tangle.moves
        return (
            f"Swap the cables in {one.source} and {other.source}; "
            f"or else their other ends, in {one.anchor} and {other.anchor}."
        )
    steps = [
        f"the cable in {source} to {target}" if source.port else f"the far end of {anchor}'s cable to {target}"
        for anchor, source, target in tangle.moves
    ]
    return f"Move {_some(steps, _MOST_MOVES)}."
