"""Changes to what the linter holds a fabric to. They touch no device, and can make a fault look mended."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.model import Fabric, Requirements, Waiver
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.workflows.review.settings import SettingChange


class SafeguardKind(StrEnum):
    MODE = "mode"
    REQUIREMENT = "requirement"
    WAIVER = "waiver"


class Safeguard(NamedTuple):
    kind: SafeguardKind
    subject: str
    before: str | None  # None where there was none
    after: str | None
    loosens: bool


def _modes(changes: Iterable[SettingChange]) -> Iterator[Safeguard]:
    strictest_first = list(Mode)
    for change in changes:
        if change.setting == keys.MODE:
            loosens = strictest_first.index(Mode(change.after)) > strictest_first.index(Mode(change.before))
            subject = f"mode on {units.count(len(change.ports), 'port')}"
            yield Safeguard(SafeguardKind.MODE, subject, change.before, change.after, loosens)


def _demand(name: str, value: float | bool | None) -> float:
    """The higher, the harder to meet. A flag is an assurance, which excuses."""
    if value is None:
        return float("-inf")
    return value if name == "incast" else -value


def _requirement(name: str, value: float | bool | None) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else f"{value:g}" + ("" if name == "incast" else ":1")


def _requirements(base: Requirements, head: Requirements) -> Iterator[Safeguard]:
    for name in (field.name for field in fields(Requirements) if field.name != "origins"):
        old, new = getattr(base, name), getattr(head, name)
        if old != new:
            words = _requirement(name, old), _requirement(name, new)
            loosens = _demand(name, new) < _demand(name, old)
            yield Safeguard(SafeguardKind.REQUIREMENT, f"requirement {name}", *words, loosens)


def _by_scope(waivers: Iterable[Waiver]) -> dict[str, Waiver]:
    """Of two waivers with one scope, the longer counts."""
    return {
        f"waiver of {waiver.rule} on {waiver.devices or 'every device'}"
        + (f", ports {waiver.ports}" if waiver.ports else ""): waiver
        for waiver in sorted(waivers, key=_last_day)
    }


def _last_day(waiver: Waiver | None) -> date:
    return (waiver.until or date.max) if waiver else date.min


def _terms(waiver: Waiver | None) -> str | None:
    return f"{waiver.reason} ({f'until {waiver.until}' if waiver.until else 'no end date'})" if waiver else None


def _waivers(base: Iterable[Waiver], head: Iterable[Waiver]) -> Iterator[Safeguard]:
    before, after = _by_scope(base), _by_scope(head)
    for scope in after | before:
        old, new = before.get(scope), after.get(scope)
        if _terms(old) != _terms(new):
            yield Safeguard(SafeguardKind.WAIVER, scope, _terms(old), _terms(new), _last_day(new) > _last_day(old))


def compare(base: Fabric, head: Fabric, changes: Iterable[SettingChange]) -> list[Safeguard]:
    """Those that loosen come first."""
    found = (*_modes(changes), *_requirements(base.requirements, head.requirements))
    return sorted((*found, *_waivers(base.waivers, head.waivers)), key=lambda each: not each.loosens)
