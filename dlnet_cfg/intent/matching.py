"""Which overrides reach which ports, found without trying every override on every port."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import Selector
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Hardware, Port
from dlnet_cfg.intent.inventory import Inventory, full_name
from dlnet_cfg.intent.mistakes import RULE, Mistakes
from dlnet_cfg.intent.ranges import Ranges, split_end
from dlnet_cfg.intent.schema import Match
from dlnet_cfg.source.mistakes import nearest, shown
from dlnet_cfg.source.node import Node

MOST_REACHED = 2_000_000


def spellings(names: Iterable[str], hardware: Hardware | None) -> list[str]:
    """Port names and patterns, and beside them the full names that they are short for on this hardware."""
    found = dict.fromkeys(names)
    for name in [name for name in found if "*" not in name]:
        with suppress(ValueError):
            found[full_name(hardware, name)] = None
    return list(found)


@dataclass(slots=True, eq=False)
class _Clause:
    """An override, or that part of it which one entry of its `ports` reaches."""

    override: int
    match: Match
    ports: Sequence[str] | None
    origin: Origin
    has_matched: bool = False
    _selectors: dict[int, Selector] = field(default_factory=dict)  # by the identity of the hardware

    def holds(self, port: Port) -> bool:
        match, hardware = self.match, port.hardware
        conditions = (
            (match.role, port.device.role),
            (match.platform, hardware and hardware.platform),
            (match.nic, hardware and port.device.is_host and hardware.model),
            (match.speed, port.cable.speed),
            (match.network, port.cable.network),
        )
        if any(wanted is not None and held not in wanted for wanted, held in conditions):
            return False
        if self.ports is not None and id(hardware) not in self._selectors:
            self._selectors[id(hardware)] = Selector(spellings(self.ports, hardware))
        return self.ports is None or self._selectors[id(hardware)].matches(port.name)


@dataclass(slots=True, eq=False)
class Scope:
    """The clauses that name the same devices."""

    clauses: list[_Clause] = field(default_factory=list)
    names_ports: bool = False
    _answers: dict[Hashable, frozenset[int]] = field(default_factory=dict)

    def overrides(self, port: Port) -> frozenset[int]:
        question = (
            self.names_ports and port.name,
            port.device.role,
            id(port.hardware),
            port.cable.speed,
            port.cable.network,
        )
        if question not in self._answers:
            holding = [clause for clause in self.clauses if clause.holds(port)]
            for clause in holding:
                clause.has_matched = True
            self._answers[question] = frozenset(clause.override for clause in holding)
        return self._answers[question]


class Matcher:
    def __init__(self, inventory: Inventory, ranges: Ranges, mistakes: Mistakes) -> None:
        self._inventory, self._ranges, self._mistakes = inventory, ranges, mistakes
        self._everywhere = Scope()
        self._scopes: dict[tuple[tuple[str, ...] | None, str], Scope] = {(None, ""): self._everywhere}
        self._by_device: dict[str, list[Scope]] = {}
        self._found: dict[str, list[str]] = {}
        self._overrides: list[tuple[Node, list[_Clause]]] = []
        self._stacks: dict[tuple[frozenset[int], ...], tuple[int, ...]] = {}
        self._reached = 0

    def add(self, override: int, match: Match, node: Node) -> None:
        before = len(self._mistakes)
        for index, pattern in enumerate(match.devices or ()):
            self._check_devices(pattern, node.at("devices", index))
        if len(self._mistakes) > before:
            return
        clauses = []
        for index, pattern in enumerate(("",) if match.ports is None else match.ports):
            origin = node.at("ports", index)
            devices, ports = split_end(pattern)
            # A port's own name may hold a colon.
            if devices and not self._devices(devices, origin):
                devices, ports = "", pattern
            clause = _Clause(override, match, self._ranges.ports(ports, origin) if pattern else None, origin)
            scope = self._scope(match.devices, devices, origin)
            scope.clauses.append(clause)
            scope.names_ports |= bool(pattern)
            clauses.append(clause)
        if len(self._mistakes) == before:
            self._overrides.append((node, clauses))

    def scopes(self, device: str) -> tuple[Scope, ...]:
        return (self._everywhere, *self._by_device.get(device, ()))

    def stack(self, port: Port, scopes: Sequence[Scope]) -> tuple[int, ...]:
        """The overrides that reach a port, in order."""
        answers = tuple(answer for scope in scopes if (answer := scope.overrides(port)))
        if answers not in self._stacks:
            stack = self._stacks[answers] = tuple(sorted(frozenset().union(*answers)))
            self._reach(len(stack), port.device.origin)
        return self._stacks[answers]

    def _reach(self, count: int, origin: Origin) -> None:
        self._reached += count
        if self._reached > MOST_REACHED:
            message = f"the overrides apply more than {MOST_REACHED:,} times in all, to devices and to kinds of port"
            raise InputError.of(RULE, message, origin, "Merge the overrides that match the same ports.")

    def refuse_unmatched(self) -> None:
        """To be called once every port has been asked about."""
        for node, clauses in self._overrides:
            if not any(clause.has_matched for clause in clauses):
                said = " and ".join(f"{key} {_listed(child)}" for key, child in node.entries().items())
                hint = self._hint(clauses[0])
                fix = f"{hint}Every condition must hold on a port that `links` names. Mend the match, or remove it."
                self._mistakes.add(f"the override matches nothing: no port has {said}", node.origin, fix)
                continue
            for clause, pattern in zip(clauses, clauses[0].match.ports or (), strict=False):
                if not clause.has_matched:
                    fix = f"{self._hint(clause)}Name only ports that `links` names."
                    self._mistakes.add(
                        f"{shown(pattern)} matches no port that this override reaches", clause.origin, fix
                    )

    def _hint(self, clause: _Clause) -> str:
        ports = [port for device in islice(self._inventory.devices.values(), 50) for port in device.ports.values()]
        for written, known in (
            (clause.ports, [port.name for port in ports]),
            (clause.match.network, [port.cable.network for port in ports]),
        ):
            if written and written[0] not in known and len(self._mistakes) < 50:
                near = nearest(written[0], dict.fromkeys(known))
                return f"Did you mean `{near}`? " if near else ""
        return ""

    def _check_devices(self, pattern: str, origin: Origin) -> None:
        names = self._ranges.expand(pattern, origin)
        if not names or self._devices(pattern, origin):
            return
        if self._inventory.is_whole or not any("*" in name or self._inventory.is_excused(name) for name in names):
            message = f"the override names {shown(pattern)}, which matches no device"
            self._mistakes.add(message, origin, self._inventory.nearest_device(names[0]))

    def _scope(self, patterns: tuple[str, ...] | None, of_port: str, origin: Origin) -> Scope:
        if (patterns, of_port) not in self._scopes:
            scope = self._scopes[patterns, of_port] = Scope()
            lists = [each for each in (patterns, (of_port,) if of_port else None) if each is not None]
            sets = [{name for pattern in each for name in self._devices(pattern, origin)} for each in lists]
            self._reach(sum(map(len, sets)), origin)
            for name in set.intersection(*sets):
                self._by_device.setdefault(name, []).append(scope)
        return self._scopes[patterns, of_port]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._inventory.devices)

    def _devices(self, pattern: str, origin: Origin) -> list[str]:
        if pattern not in self._found:
            found = self._found[pattern] = []
            for name in self._ranges.expand(pattern, origin):
                if "*" in name:
                    prefix = name.partition("*")[0]
                    first, last = (bisect_left(self._sorted, prefix + end) for end in ("", "\x7f"))
                    text = max(name.split("*"), key=len)  # far cheaper to look for than the pattern
                    near = [device for device in self._sorted[first:last] if text in device]
                    self._reach(len(near), origin)
                    found += filter(Selector([name]).matches, near)
                elif name in self._inventory.devices:
                    found.append(name)
        return self._found[pattern]


def _listed(node: Node) -> str:
    return " or ".join(shown(item.value) for item in node.items())
