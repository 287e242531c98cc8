"""From snapshots to findings. This is pure, so shards and a single run give one answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from dlnet_cfg.drift.compare import DeviceDrift, Drift, Status, Unread, compare
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.drift.snapshot import Snapshot, Snapshots, observation
from dlnet_cfg.fabric.finding import Finding, NotChecked
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.lint.audited import LOST_AT_REBOOT, PUSHING
from dlnet_cfg.workflows.audit.blocks import blocks
from dlnet_cfg.workflows.audit.costs import Costs
from dlnet_cfg.workflows.audit.entry import Entry, Kind, ranked
from dlnet_cfg.workflows.audit.findings import drift_entries, fault_entries, unread_entries
from dlnet_cfg.workflows.audit.reboot import Reboot


@dataclass(frozen=True)
class Verdict:
    drift: Drift  # of the devices that were to be read
    entries: tuple[Entry, ...]  # the costliest first
    not_checked: tuple[NotChecked, ...]
    observation: Observation
    blind: Mapping[str, Collection[str]]  # by rule, the devices on which it lacked an input, read or not

    @property
    def findings(self) -> list[Finding]:
        return [entry.finding for entry in self.entries]

    def _was_read(self, device: str) -> bool:
        return device in self.drift and self.drift[device].status in (Status.IN_SYNC, Status.DRIFTED)

    def would_show(self, kind: Kind, topic: str, device: str) -> bool:
        """Whether this run would have found it, had it been there."""
        if kind is Kind.UNREACHABLE:
            return device in self.drift
        if not self._was_read(device):
            return False
        if kind is Kind.REBOOT:
            return not self.drift[device].changes and device not in self.blind.get(LOST_AT_REBOOT.name, ())
        if kind is Kind.FAULT:
            # A fault may lie between this device and one that was not read.
            blind = self.blind.get(topic, ())
            return device not in blind and all(map(self._was_read, blind))
        return True


def _in_flux(taken: Mapping[str, Snapshot], drift: Drift, unsaved: Iterable[Entry]) -> list[str]:
    """While a push is at work anywhere, what differs from the intent may only be waiting for its wave or its save."""
    if not any(snapshot.pushes for snapshot in taken.values()):
        return []
    waiting = {name for entry in unsaved for name in entry.finding.devices}
    return [name for name, snapshot in taken.items() if snapshot.pushes or drift[name].changes or name in waiting]


def _push_entry(fabric: Fabric, taken: Mapping[str, Snapshot], names: Sequence[str]) -> Entry:
    pushes = sorted({push for name in names for push in taken[name].pushes})
    message = f"a push is in progress ({summary(pushes, 2)}), so nothing is concluded about {summary(names)}"
    rule, origin = PUSHING, fabric.devices[names[0]].origin
    finding = Finding(rule.name, rule.severity, message, origin, rule.remedy, rule.why, devices=tuple(names))
    return Entry(finding, Kind.PUSH)


def _incomplete(device: Device, drift: DeviceDrift, reason: str) -> DeviceDrift:
    return replace(drift, unknown=(*drift.unknown, Unread(tuple(device.ports), (), reason)))


def _gaps(rule: str, reasons: Iterable[tuple[str, str]]) -> Iterator[NotChecked]:
    devices: dict[str, list[str]] = defaultdict(list)
    for name, reason in reasons:
        devices[reason].append(name)
    return (NotChecked(rule, tuple(names), reason) for reason, names in devices.items())


def judge(fabric: Fabric, devices: Sequence[Device], snapshots: Snapshots, today: date) -> Verdict:
    observed = observation(devices, snapshots)
    drift = compare(fabric, devices, observed)
    taken = {name: each for name in drift if isinstance(each := snapshots[name], Snapshot)}
    reboot, entries = Reboot(fabric, taken, drift, today), []
    if in_flux := _in_flux(taken, drift, reboot.entries()):
        entries.append(_push_entry(fabric, taken, in_flux))
        for name in in_flux:
            del taken[name]
        reboot = Reboot(fabric, taken, drift, today)
    undecided = {name: _incomplete(fabric.devices[name], drift[name], "a push is in progress") for name in in_flux}
    drift = dict(drift)
    for name, why in reboot.unread.items():
        drift[name] = _incomplete(fabric.devices[name], drift[name], f"what a reboot would bring is not known: {why}")
    settled = {name: each for name, each in drift.items() if name not in undecided}

    found = blocks(fabric, settled)
    costs = Costs(fabric, Observation({name: observed.readings[name] for name in taken}, {}), found)
    entries += (*drift_entries(fabric, found, costs), *reboot.entries(), *unread_entries(fabric, settled))
    entries += fault_entries(costs)

    gaps = [
        *costs.result.not_checked,
        *_gaps(LOST_AT_REBOOT.name, ((name, why) for name, reasons in reboot.gaps.items() for why in reasons)),
        *_gaps(PUSHING.name, ((name, each.pushes_unread) for name, each in taken.items() if each.pushes_unread)),
    ]
    blind: dict[str, set[str]] = defaultdict(set)
    for gap in gaps:
        blind[gap.rule].update(name for name in gap.devices if fabric.devices[name].managed)
    ours = (replace(gap, devices=tuple(name for name in gap.devices if name in taken)) for gap in gaps)
    return Verdict({**drift, **undecided}, ranked(entries), tuple(gap for gap in ours if gap.devices), observed, blind)
