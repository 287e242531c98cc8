"""The reports of the commands that lint an intent."""

from collections.abc import Sequence
from pathlib import Path

from dlnet_cfg.drift.compare import DeviceDrift, Drift
from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.units import count
from dlnet_cfg.lint import RULES, LintResult
from dlnet_cfg.report.findings import ending
from dlnet_cfg.report.model import Report
from dlnet_cfg.workflows.compile import Compiled


def _why_unread(device: DeviceDrift) -> str | None:
    reasons = (f"{summary(each.settings)} on {summary(each.ports)}: {each.reason}" for each in device.unknown)
    return device.failure or "; ".join(reasons) or None


def report(name: str, result: LintResult, compared: Drift, intent: Path, fail_on: Severity) -> Report:
    devices = {device: _why_unread(drift) for device, drift in compared.items()}
    said = ending(result.findings, result.not_checked, result.waived)
    if unread := sum(why is not None for why in devices.values()):
        said += f"; {count(unread, 'device')} could not be read"
    return Report(f"lint {name}", said, result.findings, result.not_checked, list(RULES), devices, str(intent), fail_on)


def compilation(name: str, result: Compiled, faults: Sequence[Finding], outcome: str, intent: Path) -> Report:
    found = [*faults, *result.findings]
    said = f"{ending(found, result.not_checked)}; {outcome}"
    return Report(f"compile {name}", said, found, result.not_checked, list(RULES), file=str(intent))
