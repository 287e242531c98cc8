"""What the work tree changes against a commit, in a reviewer's terms. No device is contacted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.intent import load
from dlnet_cfg.intent.rollout import Rollout
from dlnet_cfg.lint import affected_pairs
from dlnet_cfg.lint.graph import Graph
from dlnet_cfg.lint.pairs import PairCounter
from dlnet_cfg.workflows.review import configs, findings, kinds, safeguards, settings, wiring
from dlnet_cfg.workflows.review.base import Base, Version, find_base
from dlnet_cfg.workflows.review.forecast import Forecast, forecast


class Reach(NamedTuple):
    """Pairs of NIC ports."""

    reached: int  # with a shortest path over a port or link that changes
    total: int
    cut: int  # of the base, with a shortest path over a link that is removed


class Edit(NamedTuple):
    """A change to the intent as a whole."""

    subject: str
    before: str
    after: str


@dataclass(frozen=True)
class Review:
    path: Path
    fabric: Fabric
    base: Base
    findings: findings.Findings
    settings: Sequence[settings.SettingChange]
    wiring: wiring.Wiring
    safeguards: Sequence[safeguards.Safeguard]
    edits: Sequence[Edit]
    configs: Sequence[configs.ConfigDiff]
    reach: Reach | None  # these two are None where the base does not load
    push: Forecast | None

    @property
    def changes_nothing(self) -> bool:
        found = self.findings
        changes = (self.settings, self.wiring, self.safeguards, self.edits, self.configs)
        return self.base.version is not None and not any((*changes, found.new, found.fixed, found.silenced))


def _pace(rollout: Rollout) -> dict[str, str]:
    gates = {name: units.duration(value) if name == "settle" else f"{value:g}" for name, value in rollout.gates}
    return {
        "rollout canary": str(rollout.canary),
        "rollout waves": ", ".join(f"{wave.amount:g}{'%' if wave.is_percent else ''}" for wave in rollout.waves),
        "rollout soak": "the default" if rollout.soak is None else units.duration(rollout.soak),
        **{f"rollout gate {name}": value for name, value in gates.items()},
    }


def _edits(base: Version, head: Version) -> list[Edit]:
    before, after = ({"the fabric's name": each.fabric.name, **_pace(each.intent.rollout)} for each in (base, head))
    return [Edit(subject, before[subject], value) for subject, value in after.items() if value != before[subject]]


def _touched(changes: Sequence[settings.SettingChange], wired: wiring.Wiring) -> Iterator[Port]:
    for change in changes:
        yield from () if change.is_fact else change.ports
    yield from wired.added_links
    yield from (each.port for each in wired.recabled)
    yield from (port for each in (*wired.altered_links, *wired.altered_ports) for port in each.members)
    yield from (port for each in wired.altered_devices for device in each.members for port in device.ports.values())


def _reach(base: Fabric, head: Fabric, changes: Sequence[settings.SettingChange], wired: wiring.Wiring) -> Reach:
    counter, cut = PairCounter(head, Graph(head.devices.values())), [link.index for link in wired.removed_links]
    return Reach(
        counter.count(port.index for port in _touched(changes, wired)),
        counter.count(port.index for port in head.ports if port.device.is_host),
        affected_pairs(base, cut) if cut else 0,
    )


def review(path: Path, ref: str) -> Review:
    """Raises InputError if the work tree's intent does not load, or git cannot give the base."""
    head = Version.of(load(path))
    base, new = find_base(path, ref), head.fabric
    if base.mistakes:
        return Review(path, new, base, findings.all_new(new), (), wiring.Wiring(), (), (), (), None, None)
    old = base.version.fabric if base.version else Fabric(new.name, {}, (), (), (), new.requirements)
    changed, wired = kinds.changed(old, new), wiring.compare(old, new)
    changes = settings.compare(old, new, changed)
    guards = safeguards.compare(old, new, changes)
    return Review(
        path,
        new,
        base,
        findings.compare(old, new, guards) if base.version else findings.all_new(new),
        changes,
        wired,
        guards,
        _edits(base.version, head) if base.version else (),
        configs.compare(old, new, changed),
        _reach(old, new, changes, wired),
        forecast(old, new, changed, head.intent.rollout),
    )
