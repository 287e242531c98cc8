"""What `compile` did to its output folder, or would do."""

from pathlib import Path

from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.workflows.compile import Compiled
from dlnet_cfg.workflows.output_folder import Staleness


def _contents(result: Compiled) -> str:
    switches = count(result.switches, "switch", "switches")
    return (
        f"{switches} and {count(result.hosts, 'host')} in {count(result.bundles, 'bundle')}"
        if result.hosts
        else switches
    )


def _kinds(stale: Staleness) -> list[tuple[str, str]]:
    kinds = (("missing", stale.missing), ("changed", stale.changed), ("left over", stale.left_over))
    return [(label, summary(names, 12)) for label, names in kinds if names]


def written(result: Compiled, stale: Staleness, folder: Path, style: Style) -> str:
    done = f"{count(len(stale.missing) + len(stale.changed), 'file')} written"
    if stale.left_over:
        done += f", {len(stale.left_over):,} removed"
    return lines([style(f"{folder}: {_contents(result)}; {done if stale else 'already up to date'}")])


def checked(result: Compiled, stale: Staleness, folder: Path, style: Style) -> str:
    if not stale:
        return lines([style(f"{folder} is up to date: {_contents(result)}")])
    rows = [row for label, names in _kinds(stale) for row in wrapped(names, f"{label}: ")]
    return lines([*rows, style(f"{folder} is stale; compile again without --check", "red")])


def stale_finding(stale: Staleness, folder: Path) -> Finding:
    message = "; ".join([f"{folder} is stale", *(f"{label}: {names}" for label, names in _kinds(stale))])
    return Finding("stale-output", Severity.ERROR, message, fix="Compile again without --check.")
