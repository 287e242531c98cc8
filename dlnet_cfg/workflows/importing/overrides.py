"""One policy for the majority, and overrides for the rest: by platform, by role and network, then by port."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.workflows.importing import spelling
from dlnet_cfg.workflows.importing.folding import fold, fold_ends
from dlnet_cfg.workflows.importing.layout import UNUSED
from dlnet_cfg.workflows.importing.spelling import KEEP, Tree, one_or_many

Path = tuple[str, ...]

_FOR_SWITCHES = ("watchdog", "buffers", "load_balancing", "telemetry")
_FOR_NICS = ("dcqcn", "job_env", "host")
OMITTED = {"link_pause": "false", "unlisted": "default", "pfc": "false", "strict": "false", "ecn": "off"}
OMITTED |= dict.fromkeys((*_FOR_SWITCHES, *_FOR_NICS), KEEP)
_MOST_CANDIDATES = 16

_TRAITS: Mapping[str, Callable[[Port], str | None]] = {
    "role": lambda port: str(port.device.role),
    "platform": lambda port: port.hardware.platform if port.hardware and not port.device.is_host else None,
    "nic": lambda port: port.hardware.model if port.hardware and port.device.is_host else None,
    "network": lambda port: port.cable.network,
    "speed": lambda port: spelling.speed(port.cable.speed) if port.cable.speed else None,
}
_GROUPS: tuple[Callable[[Port], Hashable], ...] = (
    lambda port: port.hardware and port.hardware.platform,
    lambda port: (port.hardware and port.hardware.platform, port.device.role, port.cable.network),
)


@dataclass(frozen=True, eq=False)
class Policy:
    """Ports that are alike share one object."""

    tree: Tree
    family: str | None = None  # a NIC's


class Edit(NamedTuple):
    path: Path
    old: str | Tree | None
    new: str | Tree | None


@dataclass
class Override:
    ports: list[Port]
    edits: list[Edit]
    policy: Policy  # what the edits lead to, on the first of the ports


def shortened(tree: Tree) -> Tree:
    """Without what goes without saying."""
    kept = {key: value for key, value in tree.items() if OMITTED.get(key) != value and (value or key != "job_env")}
    return {key: shortened(value) if isinstance(value, dict) else value for key, value in kept.items()}


def _raw(tree: Tree) -> Tree:
    """The DCQCN parameters that go by a family's own names, by family."""
    raw = dcqcn.get("raw") if isinstance(dcqcn := tree.get("dcqcn"), dict) else None
    return raw if isinstance(raw, dict) else {}


def _over(policy: Policy, base: Tree) -> Tree:
    """The policy, with the base's values for all that does not apply to its kind of device."""
    tree = policy.tree | {key: base[key] for key in (_FOR_SWITCHES if policy.family else _FOR_NICS) if key in base}
    ours, theirs = tree["classes"], base["classes"]
    if policy.family:
        for family, raw in _raw(base).items():
            tree = tree if family == policy.family else _edited(tree, ("dcqcn", "raw", family), raw)
    if policy.family and isinstance(ours, dict) and isinstance(theirs, dict):
        classes = tree["classes"] = dict(ours)
        for name, entry in ours.items():
            # Only the class that speaks for a queue has `strict`, and only that one may have `ecn`.
            if isinstance(entry, dict) and "strict" in entry and isinstance(other := theirs.get(name), dict):
                classes[name] = entry | {key: other[key] for key in ("ecn",) if key in other}
    return tree


def _edits(old: Tree, new: Tree, path: Path = ()) -> Iterator[Edit]:
    for key in {**new, **old}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _edits(before, after, (*path, key))
        elif before != after and not (before is None and after in ({}, OMITTED.get(key))):
            yield Edit((*path, key), before, shortened(after) if isinstance(after, dict) else after)


def _edited(tree: Tree, path: Path, new: str | Tree | None) -> Tree:
    key, below = path[0], tree.get(path[0])
    if path[1:]:
        new = _edited(below if isinstance(below, dict) else {}, path[1:], new)
    return {name: value for name, value in {**tree, key: new}.items() if value is not None}


@cache
def _step(base: Policy, policy: Policy) -> tuple[Policy, list[Edit]]:
    """The base as it is written once it has been edited to mean the policy, and the edits."""
    tree = base.tree
    edits = list(_edits(tree, _over(policy, tree)))
    for edit in edits:
        tree = _edited(tree, edit.path, edit.new)
    return Policy(tree), edits


def _central(policies: Iterable[Policy]) -> Policy:
    """The one from which the others are fewest edits away: the majority's, where there is one."""
    votes = Counter(policies)
    usual = votes.most_common(_MOST_CANDIDATES)
    return min(usual, key=lambda one: sum(count * len(_step(one[0], other)[1]) for other, count in usual))[0]


def layered(policies: Mapping[Port, Policy]) -> tuple[Tree, list[Override]]:
    def votes(ports: Collection[Port]) -> list[Policy]:
        return [policies[port] for port in [port for port in ports if port.cable.network != UNUSED] or ports]

    switches, nics = (votes([port for port in policies if port.device.is_host == kind]) for kind in (False, True))
    tree = dict(_central(switches or nics).tree)
    if nics:
        tree |= {key: _central(nics).tree[key] for key in _FOR_NICS}
    shared = Policy(shortened(tree))
    held = dict.fromkeys(policies, shared)
    overrides: list[Override] = []
    for group_of in _GROUPS:
        groups: dict[Hashable, list[Port]] = {}
        for port in policies:
            groups.setdefault(group_of(port), []).append(port)
        central = {group: _central(votes(ports)) for group, ports in groups.items()}
        overrides += _reach(held, {port: central[group_of(port)] for port in policies})
    overrides += _reach(held, policies)
    _step.cache_clear()
    return shared.tree, overrides


def _reach(held: dict[Port, Policy], wanted: Mapping[Port, Policy]) -> list[Override]:
    """Moves each port on to its wanted policy. Edits that the same ports need make one override."""
    steps: dict[tuple[Policy, Policy], list[Port]] = {}
    for port, policy in wanted.items():
        steps.setdefault((held[port], policy), []).append(port)
    needed: dict[str, tuple[Edit, list[tuple[Policy, Policy]]]] = {}
    for step, ports in steps.items():
        reached, edits = _step(*step)
        held.update(dict.fromkeys(ports, reached))
        for edit in edits:
            needed.setdefault(repr(edit), (edit, []))[1].append(step)
    overrides: dict[tuple[tuple[Policy, Policy], ...], Override] = {}
    for edit, takers in needed.values():
        if tuple(takers) not in overrides:
            overrides[tuple(takers)] = Override([port for step in takers for port in steps[step]], [], takers[0][1])
        overrides[tuple(takers)].edits.append(edit)
    return list(overrides.values())


def patch(edits: Iterable[Edit]) -> Tree:
    tree: Tree = {}
    for edit in edits:
        tree = _edited(tree, edit.path, "null" if edit.new is None else edit.new)
    return tree


class Matches:
    """Finds the shortest `match` that reaches some ports and no others."""

    def __init__(self, ports: Iterable[Port]) -> None:
        self._kinds = Counter(map(self._traits, ports))

    @staticmethod
    def _traits(port: Port) -> tuple[str | None, ...]:
        return tuple(trait(port) for trait in _TRAITS.values())

    def of(self, ports: Sequence[Port]) -> Tree:
        devices = {port.device for port in ports}
        is_whole = sum(len(device.ports) for device in devices) == len(ports)
        # One device that stands out is an outlier, and says nothing of its kind.
        if len(devices) > 1 and (match := self._by_traits(ports)):
            return match
        if is_whole:
            return {"devices": one_or_many(fold(device.name for device in devices))}
        return {"ports": one_or_many(fold_ends((port.device.name, port.name) for port in ports))}

    def _by_traits(self, ports: Sequence[Port]) -> Tree | None:
        columns = [set(column) for column in zip(*set(map(self._traits, ports)), strict=True)]
        known = [at for at, values in enumerate(columns) if None not in values]
        for chosen in (*combinations(known, 1), *combinations(known, 2)):
            reached = (count for kind, count in self._kinds.items() if all(kind[at] in columns[at] for at in chosen))
            if sum(reached) == len(ports):
                return {list(_TRAITS)[at]: one_or_many(sorted(map(str, columns[at]))) for at in chosen}
        return None
