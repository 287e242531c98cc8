"""Saved configs, checked with no intent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.backups import Backups, read_backups
from dlnet_cfg.drift.design import Group, groups_of
from dlnet_cfg.drift.inferred import inferred_fabric, unknown_settings
from dlnet_cfg.drift.saved import RULE
from dlnet_cfg.fabric.finding import Finding, InputError, NotChecked
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import Selector, summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.lint.unlinked import lint_unlinked
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.source.mistakes import suggestion
from dlnet_cfg.workflows.scope import USAGE


@dataclass(frozen=True)
class ConfigsResult:
    findings: Sequence[Finding]  # worst first
    not_checked: Sequence[NotChecked]
    groups: Sequence[Group]  # with only the devices that were checked
    without_roce: Sequence[str]
    skipped: Sequence[Path]
    incomplete: bool  # a file or a setting could not be read
    fabric: Fabric  # the ports that carry RoCE, with no links


def _chosen(backups: Backups, limit: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The devices, and the failed files, that the limit names. A failed file is known only by its own name."""
    if not limit:
        return list(backups.readings), list(backups.failures.values())
    failed = {path: (path.name, path.stem, *finding.devices) for path, finding in backups.failures.items()}
    known = [*backups.readings, *(name for names in failed.values() for name in names)]
    for pattern in limit:
        try:
            matches = Selector([pattern]).matches
        except ValueError as error:
            raise InputError.of(USAGE, f"--limit: {error}") from None
        if not any(map(matches, known)):
            raise InputError.of(USAGE, f"--limit {pattern} matches no device's name", fix=suggestion(pattern, known))
    matches = Selector(limit).matches
    failures = [backups.failures[path] for path, names in failed.items() if any(map(matches, names))]
    return list(filter(matches, backups.readings)), failures


def _require_configs(folder: Path, backups: Backups) -> None:
    if backups.readings or backups.failures:
        return
    skipped = summary(str(path.relative_to(folder)) for path in backups.skipped)
    message = f"{folder} holds no config that we know" + (f"; skipped: {skipped}" if skipped else "")
    fix = f"Name a folder of running configs, or of hosts' outputs, from: {', '.join(platforms.NAMES)}."
    raise InputError.of(RULE, message, Origin(str(folder)), fix)


def _in_use(reading: Reading[Any], unused: frozenset[str]) -> Reading[Any]:
    """A wildcard gives QoS to ports that forward nothing, too. They neither vote nor raise an alarm."""
    return replace(reading, settings={port: held for port, held in reading.settings.items() if port not in unused})


def lint_configs(folder: Path, limit: Sequence[str] = ()) -> ConfigsResult:
    """With a limit every device is still read, since it takes them all to say what is usual."""
    backups = read_backups(folder)
    _require_configs(folder, backups)
    names, failures = _chosen(backups, limit)
    readings = {name: _in_use(reading, backups.unused[name]) for name, reading in backups.readings.items()}
    unknown = [each for name in names for each in unknown_settings(name, readings[name], backups.paths[name])]
    groups, chosen = groups_of(readings), set(names)
    fabric = inferred_fabric(groups, backups)
    result = lint_unlinked(fabric, chosen)
    narrowed = (group._replace(members=[each for each in group.members if each.name in chosen]) for group in groups)
    accounted = {*fabric.devices, *(name for finding in unknown for name in finding.devices)}
    return ConfigsResult(
        findings=sorted((*failures, *unknown, *result.findings), key=lambda finding: finding.severity.order),
        not_checked=result.not_checked,
        groups=[group for group in narrowed if group.members],
        without_roce=[name for name in names if name not in accounted],
        skipped=backups.skipped,
        incomplete=bool(failures or unknown),
        fabric=fabric,
    )
