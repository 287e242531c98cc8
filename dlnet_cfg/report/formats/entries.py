"""A report as a flat list, in which what was not read or not checked stands beside what was found."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.formats.escape import one_line
from dlnet_cfg.report.formats.places import Place, Places
from dlnet_cfg.report.model import Report

UNREAD = "device-unread"
NOT_CHECKED = "not-checked"

_MOST_NAMES = 8


@dataclass(frozen=True)
class Entry:
    finding: Finding
    place: Place
    related: Sequence[tuple[Place, str]]  # those that are in files
    notes: Sequence[tuple[str, str]]  # labelled: where, effect, fix, and places that are in no file
    fingerprint: str  # no other entry of the report has it

    @property
    def words(self) -> str:
        """The message, and a line for each note."""
        return "\n".join([self.finding.message, *(f"{label}: {note}" for label, note in self.notes)])

    @property
    def all_words(self) -> str:
        """For a format that has no other room for related places."""
        return "\n".join([self.words, *(f"see: {place}: {label}" for place, label in self.related)])


def legible(text: str) -> str:
    return "\n".join(map(one_line, text.split("\n")))


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def by_rule(entries: Iterable[Entry]) -> str:
    counts = Counter(entry.finding.rule for entry in entries)
    return ", ".join(f"{rule} ({number:,})" for rule, number in counts.items())


@lru_cache(maxsize=1024)
def _folded(names: tuple[str, ...]) -> str:
    """A large fabric's ports take seconds to fold, and each format of a run asks for the same ones."""
    return summary(names, _MOST_NAMES)


def gap(entry: NotChecked) -> str:
    return f"on {_folded(tuple(entry.devices))}: {entry.reason}" if entry.devices else entry.reason


def _quoted(origin: Origin) -> str:
    return f"{origin}: {clipped(origin.text.strip(), 160)}" if origin.text.strip() else str(origin)


class Entries:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.places = Places(report.file)

    def _notes(self, finding: Finding) -> Iterator[tuple[str, str]]:
        if finding.origin and not self.places.of(finding.origin) and finding.origin.file != self._report.file:
            yield "at", _quoted(finding.origin)
        if where := _folded(tuple(finding.ports or finding.devices)):
            pairs = finding.affected_pairs
            yield "where", where if pairs is None else f"{where}; {count(pairs, 'NIC pair')}"
        yield from ((label, text) for label, text in (("effect", finding.effect), ("fix", finding.fix)) if text)
        yield from (("see", f"{origin}: {label}") for origin, label in finding.related if not self.places.of(origin))

    def _entry(self, finding: Finding) -> Entry:
        place = self.places.of(finding.origin) or self.places.home
        related = [(other, label) for origin, label in finding.related if (other := self.places.of(origin))]
        return Entry(finding, place, related, list(self._notes(finding)), finding.fingerprint)

    @cached_property
    def found(self) -> list[Entry]:
        """Worst first. A mistake that is made twice has one fingerprint, so the later ones are numbered."""
        seen: Counter[str] = Counter()
        entries = []
        for entry in map(self._entry, sorted(self._report.findings, key=lambda finding: finding.severity.order)):
            seen[entry.fingerprint] += 1
            again = f"{entry.fingerprint}\n{seen[entry.fingerprint]}"
            entries.append(replace(entry, fingerprint=digest(again)) if seen[entry.fingerprint] > 1 else entry)
        return entries

    def _plain(self, finding: Finding) -> Entry:
        return Entry(finding, self.places.home, (), (), finding.fingerprint)

    @cached_property
    def unread(self) -> list[Entry]:
        """One for each device."""
        return [
            self._plain(Finding(UNREAD, Severity.ERROR, f"{name} could not be read: {why}", devices=(name,)))
            for name, why in self._report.devices.items()
            if why is not None
        ]

    @cached_property
    def all_unread(self) -> list[Entry]:
        """At most one, for a format with little room."""
        if len(self.unread) < 2:
            return self.unread
        names = [entry.finding.devices[0] for entry in self.unread]
        reasons: dict[str, list[str]] = defaultdict(list)
        for name in names:
            reasons[self._report.devices[name] or ""].append(name)
        message = f"{count(len(names), 'device')} could not be read: {summary(names, 20)}"
        notes = [("why", f"{summary(group)}: {why}") for why, group in list(reasons.items())[:_MOST_NAMES]]
        return [replace(self._plain(Finding(UNREAD, Severity.ERROR, message)), notes=notes)]

    @cached_property
    def not_checked(self) -> list[Entry]:
        """At most one."""
        rules = dict.fromkeys(entry.rule for entry in self._report.not_checked)
        message = f"{count(len(rules), 'rule')} not checked on some or all devices: {', '.join(rules)}"
        return [self._plain(Finding(NOT_CHECKED, Severity.INFO, message))] if rules else []


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
