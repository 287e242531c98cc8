"""Slurm's topology.conf, for topology/tree.

A fabric is not a tree, so each Slurm switch stands for all the real ones that give the same hosts the same distance.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural, spans, summary
from dlnet_cfg.fabric.topology import Device, Role
from dlnet_cfg.workflows.export.notes import Notes, comment
from dlnet_cfg.workflows.export.result import Export

_NOT_FOR_JOBS = ("storage", "management")
_TIERS = ((Role.LEAF, Role.SPINE), (Role.LEAF, Role.SPINE, Role.SUPERSPINE))
_NUMBERED = re.compile(r"(.*[^0-9])([0-9]{1,9})")


@dataclass(frozen=True)
class _Switch:
    name: str
    stands_for: frozenset[str]
    children: list[str]
    leaf: str  # a real one below it


def hostlist(names: Iterable[str]) -> str:
    """Only a name's last number is folded, and only at its end, which every release of Slurm reads."""
    stems: dict[str, list[str]] = {}
    for name in sorted(names, key=natural):
        match = _NUMBERED.fullmatch(name)
        stems.setdefault(match[1] if match else name, []).append(match[2] if match else "")
    parts = []
    for stem, numbers in stems.items():
        padded = {len(number) for number in numbers if len(number) > 1 and number.startswith("0")}
        by_width: dict[int, list[str]] = {}
        for number in filter(None, numbers):
            by_width.setdefault(len(number) if len(number) in padded else 0, []).append(number)
        parts += [stem] * ("" in numbers)
        for width, run in by_width.items():
            parts.append(f"{stem}[{spans(map(int, run), width)}]" if len(run) > 1 else stem + run[0])
    return ",".join(parts)


class _Islands:
    """Which switches are joined so far."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def of(self, name: str) -> str:
        while (parent := self._parent.setdefault(name, name)) != name:
            self._parent[name] = name = self._parent[parent]
        return name

    def join(self, one: str, other: str) -> None:
        self._parent[self.of(other)] = self.of(one)

    def members(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name in list(self._parent):
            found.setdefault(self.of(name), set()).add(name)
        return found


class _Tree:
    """Built from the bottom. Every host is under one switch, and every switch under at most one other."""

    def __init__(self, hosts: dict[frozenset[str], list[str]]) -> None:
        self._names: dict[str, int] = {}
        self._islands = _Islands()
        self.levels = [[self._switch(leaves, names, min(leaves)) for leaves, names in hosts.items()]]
        self._below = {leaf for leaves in hosts for leaf in leaves}
        self.rise((min(leaves), leaf) for leaves in hosts for leaf in leaves)

    def _switch(self, real: frozenset[str], children: list[str], leaf: str) -> _Switch:
        first = min(real, key=lambda name: (natural(name), name))
        self._names[first] = count = self._names.get(first, 0) + 1
        # No device's name has two dots in a row.
        return _Switch(first if count == 1 else f"{first}..{count}", real, children, leaf)

    def rise(self, links: Iterable[tuple[str, str]]) -> None:
        """Adds a level, if these links join any two of the top switches."""
        for link in links:
            self._islands.join(*link)
        groups: dict[str, list[_Switch]] = {}
        for switch in self.levels[-1]:
            groups.setdefault(self._islands.of(switch.leaf), []).append(switch)
        members = self._islands.members()
        if len(groups) < len(self.levels[-1]):
            level = []
            for island, group in groups.items():
                real = frozenset(members[island] - self._below or members[island])
                level.append(self._switch(real, [switch.name for switch in group], group[0].leaf))
            self.levels.append(level)
        self._below.update(*(members[island] for island in groups))


def _attached(fabric: Fabric, notes: Notes) -> tuple[dict[frozenset[str], list[str]], set[str]]:
    """The hosts by the switches that their jobs reach first, and the networks of those links."""
    groups: dict[frozenset[str], list[str]] = {}
    networks = {"compute"}
    for host in sorted((each for each in fabric.devices.values() if each.is_host), key=lambda each: natural(each.name)):
        leaves = set()
        for port in host.ports.values():
            network = port.cable.network
            if network in _NOT_FOR_JOBS or not port.carries_jobs:
                notes.add(f"ports that carry no jobs are left out (network {network})", [host.name])
            elif port.peer and not port.peer.device.is_host:
                leaves.add(port.peer.device.name)
                networks.add(network)
        if leaves:
            groups.setdefault(frozenset(leaves), []).append(host.name)
        else:
            notes.add("left out, with no link for jobs to a switch; add by hand any that is a Slurm node", [host.name])
    return groups, networks


def _links(switches: list[Device], roles: tuple[Role, ...], networks: set[str]) -> Iterator[tuple[str, str]]:
    for switch in switches:
        if switch.role in roles:
            ports = (port for port in switch.ports.values() if port.cable.network in networks)
            peers = {port.peer.device for port in ports if port.peer}
            yield from ((switch.name, peer.name) for peer in peers if peer.role in roles)


def _line(switch: _Switch, key: str) -> str:
    remark = f"  # {summary(switch.stands_for)}" if switch.stands_for != {switch.name} else ""
    return f"SwitchName={switch.name} {key}={hostlist(switch.children)}{remark}\n"


def export(fabric: Fabric) -> Export:
    notes = Notes()
    hosts, networks = _attached(fabric, notes)
    if not hosts:
        raise notes.nothing_for("Slurm", "hosts that are cabled to a switch, on a network other than storage")
    tree = _Tree(hosts)
    switches = [device for device in fabric.devices.values() if not device.is_host]
    for roles in _TIERS:
        tree.rise(_links(switches, roles, networks))
    if len(tops := tree.levels[-1]) > 1:
        notes.add("no link joins these trees, so Slurm runs no job across them", (top.name for top in tops))
    text = notes.heading(
        "For TopologyPlugin=topology/tree. Real switches that serve the same hosts are one here, named after the first."
    )
    for depth, level in enumerate(tree.levels):
        text += "\n" + comment(f"Level {depth}")
        text += "".join(_line(switch, "Switches" if depth else "Nodes") for switch in level)
    return Export(text, notes)
