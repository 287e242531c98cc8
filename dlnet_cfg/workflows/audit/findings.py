"""Drift, faults, and devices that could not be read, as findings. `diff` shares the first with `audit`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dlnet_cfg.drift.compare import Drift
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding, Related, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.lint.audited import DRIFTED, LOST_AT_REBOOT
from dlnet_cfg.workflows.audit.blocks import Block, blocks
from dlnet_cfg.workflows.audit.costs import Costs
from dlnet_cfg.workflows.audit.entry import Entry, Kind, device_names, folded, ranked

_UNREAD = "device-unread"
_MOST_RELATED = 3


def also_wanted(origins: Sequence[Origin]) -> tuple[Related, ...]:
    return tuple(Related(origin, "wanted here too") for origin in origins[1 : 1 + _MOST_RELATED])


def _loss(pairs: int) -> str:
    if not pairs:
        return "RoCE is no longer lossless there"
    return f"{units.count(pairs, 'NIC pair')} {'is' if pairs == 1 else 'are'} no longer lossless"


def _drift_entry(fabric: Fabric, block: Block, costs: Costs) -> Entry:
    """It is named for the worst rule that it breaks, whose page says what happens to traffic."""
    caused, lossy = costs.caused.get(block, ()), costs.lossy[block]
    breaks = tuple(dict.fromkeys(each.rule for each in caused))
    lossy_pairs = costs.pairs(lossy) if lossy else None
    message = block.said("{setting} is {observed}, should be {desired}")
    effect = caused[0].effect if caused else DRIFTED.why if lossy else "No rule that was checked fails because of it."
    origins = block.origins(fabric, costs.differing(block))
    finding = Finding(
        rule=breaks[0] if breaks else DRIFTED.name,
        severity=Severity.ERROR,
        message=message if lossy_pairs is None else f"{message}: {_loss(lossy_pairs)}",
        origin=origins[0],
        fix=DRIFTED.remedy,
        effect=effect + (f" It also breaks {', '.join(breaks[1:])}." if breaks[1:] else ""),
        related=also_wanted(origins),
        devices=device_names(block.ports),
        ports=tuple(map(str, block.ports)),
        affected_pairs=lossy_pairs if lossy else costs.pairs(block.ports) if caused else 0,
        subject=f"drift in {', '.join(block.topics)}",
    )
    return Entry(finding, Kind.DRIFT, block.topics, lossy_pairs, breaks)


def drift_entries(fabric: Fabric, found: Sequence[Block], costs: Costs) -> list[Entry]:
    return [_drift_entry(fabric, block, costs) for block in found]


def fault_entries(costs: Costs) -> Iterator[Entry]:
    """A message names its place, since a webhook carries nothing else."""
    for finding in costs.faults():
        message = f"{summary(finding.ports or finding.devices, 2)}: {finding.message}"
        yield Entry(replace(finding, message=message), Kind.FAULT, (finding.rule,))


def unread_entries(fabric: Fabric, drift: Drift) -> Iterator[Entry]:
    failures = ((each.failure, name) for name, each in drift.items() if each.failure is not None)
    for reason, names in folded(failures):
        finding = Finding(
            _UNREAD,
            Severity.ERROR,
            f"{summary(names)} could not be read: {reason}",
            fabric.devices[names[0]].origin,
            effect="It may hold any drift.",
            devices=tuple(names),
        )
        yield Entry(finding, Kind.UNREACHABLE)
    gaps = (
        ((unread.settings, unread.reason), [fabric.devices[name].ports[port] for port in unread.ports])
        for name, each in drift.items()
        for unread in each.unknown
    )
    for (settings, reason), groups in folded(gaps):
        ports = [port for group in groups for port in group]
        if settings:
            what, remedy = (
                f"{summary(map(str, ports), 2)}: {summary(settings)} could not be read",
                "write `keep` for it",
            )
        else:
            what, remedy = summary(device_names(ports)), f"waive {LOST_AT_REBOOT.name}"
        finding = Finding(
            _UNREAD,
            Severity.ERROR,
            f"{what}: {reason}",
            ports[0].cable.origin,
            f"Mend what keeps it from being read, or {remedy}.",
            "It may have drifted.",
            devices=device_names(ports),
            ports=tuple(map(str, ports)),
            subject=f"{settings[0]} {len(settings)}" if settings else "startup",
        )
        yield Entry(finding, Kind.INCOMPLETE)


def costed(fabric: Fabric, drift: Drift, observation: Observation) -> tuple[Entry, ...]:
    """Drift alone, the costliest first."""
    found = blocks(fabric, drift)
    return ranked(drift_entries(fabric, found, Costs(fabric, observation, found))) if found else ()
