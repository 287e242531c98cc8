"""The cables that LLDP or a sheet tells of, between ports by their full names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.intent.sheets import Details, read_rows
from dlnet_cfg.workflows.importing.folding import End, ends_summary
from dlnet_cfg.workflows.importing.survey import Survey, valid_name

# Not a MAC address, an index or a description.
_LIKE_A_PORT = re.compile(
    r"(?!(?:[0-9a-f]{2,4}[:.-]){2,5}[0-9a-f]{2,4}$)(?!.*\.\.)[a-z][\w./:-]{0,38}[0-9]", re.I | re.A
)
_NOT_A_NAME = re.compile(r"localhost(?:\..*)?|(?:[0-9a-f]{2,4}[:.-]){2,5}[0-9a-f]{2,4}", re.I)


class Link(NamedTuple):
    a: End
    b: End | None = None
    details: Details = Details()


@dataclass
class Cables:
    links: list[Link] = field(default_factory=list)  # no port is in two
    notes: list[str] = field(default_factory=list)

    def note(self, problem: str, ends: Iterable[End]) -> None:
        if listed := ends_summary(ends):
            self.notes.append(f"{listed}: {problem}")

    def add(self, links: Sequence[Link], source: str) -> None:
        """A cable may be told of twice. Where two accounts of a port differ, neither is believed."""
        peers: dict[End, set[End]] = {}
        told: dict[frozenset[End | None], Link] = {}
        for link in links:
            if link.b:
                peers.setdefault(link.a, set()).add(link.b)
                peers.setdefault(link.b, set()).add(link.a)
            first = told.setdefault(ends := frozenset(link[:2]), link)
            said = (one if one is not None else other for one, other in zip(first.details, link.details, strict=True))
            told[ends] = first._replace(details=Details._make(said))
        doubtful = {end for end, others in peers.items() if len(others) > 1 or end in others}
        self.note(f"{source} gives more than one peer, so none is written", doubtful)
        self.links += [
            link for link in told.values() if (doubtful.isdisjoint(link[:2]) if link.b else link.a not in peers)
        ]


class _Ends:
    """Finds the devices that were read, and names the others."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._read, self._others = survey, survey.names(), Names(())
        self._taken = {name.casefold() for name in survey.devices}

    def device(self, spelling: str) -> str | None:
        if found := self._read.find(spelling) or self._others.find(spelling):
            return found
        name = valid_name(spelling)
        if _NOT_A_NAME.fullmatch(spelling) or name.casefold() in self._taken:
            return None
        self._taken.add(name.casefold())
        self._others.add(spelling, name)
        return name

    def end(self, device: str | None, labels: Iterable[str]) -> End | None:
        if device is None:
            return None
        seen = self._survey.devices.get(device)
        ports = map(seen.port, labels) if seen else filter(_LIKE_A_PORT.fullmatch, labels)
        return next(((device, port) for port in ports if port), None)


def from_lldp(survey: Survey) -> Cables:
    ends, cables = _Ends(survey), Cables()
    links: list[Link] = []
    vague: dict[tuple[str, str | None], list[End]] = {}
    for name, seen in survey.devices.items():
        for neighbour in seen.neighbours:
            if near := ends.end(name, [neighbour.port]):
                device = ends.device(neighbour.device)
                if far := ends.end(device, neighbour.labels):
                    links.append(Link(near, far))
                else:
                    vague.setdefault((name, device), []).append(near)
    linked = {end for link in links for end in link[:2]}
    left = {pair: sorted(set(ports) - linked) for pair, ports in vague.items()}
    # Two devices that each see the other on one port have told where the cable goes, whatever they call the ports.
    for (name, device), ports in left.items():
        if device and device != name and len(ports) == 1 and len(back := left.get((device, name), [])) == 1:
            links.append(Link(ports[0], back[0]))
            linked.add(ports[0])
    unnamed = (end for ports in left.values() for end in ports if end not in linked)
    cables.note("LLDP does not name a port at the far end, so no peer is written", unnamed)
    cables.add(links, "LLDP")
    return cables


def from_sheet(survey: Survey, path: Path) -> Cables:
    rows, left_out = read_rows(path)
    ends, cables = _Ends(survey), Cables()
    links, absent = [], []
    for row in rows:
        found = []
        for device, port in filter(None, (row.a, row.z)):
            name = ends.device(device)
            # A sheet's names have been checked, so those of a device that was not read are taken as they are.
            if end := ends.end(name, [port]) if name is None or name in survey.devices else (name, port):
                found.append(end)
            else:
                absent.append((device, port))
        if found:
            links.append(Link(found[0], found[1] if found[1:] else None, row.details))
    cables.note(f"{path} names it, but the device shows no such port", absent)
    cables.notes += [
        f"{path}: {units.count(each.count, 'cable')} left out as {kind}" for kind, each in left_out.items()
    ]
    cables.add(links, str(path))
    return cables
