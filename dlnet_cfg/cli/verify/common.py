"""The options and the ending that every check has."""

import argparse
from collections.abc import Sequence

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.report import verification as view
from dlnet_cfg.report.model import Report
from dlnet_cfg.verify.result import Verification


def finish(args: argparse.Namespace, fabric: Fabric, found: Verification, table: Sequence[str] = ()) -> Exit:
    """`table` is rows of text to print above the findings."""
    report = Report(
        f"verify {args.check} {fabric.name}",
        view.summary(found),
        found.findings,
        found.not_checked,
        found.checked,
        found.devices,
        str(args.intent),
        Severity(args.fail_on) if found.conclusive else Severity.WARNING,  # so that no format shows a pass
    )

    def page() -> str:
        from dlnet_cfg.report import html

        return html.page(report, fabric)

    output.emit(
        args,
        lambda style: view.text(found, table, style),
        lambda: view.data(found),
        report=lambda: report,
        own={"html": page},
    )
    if found.unread or not found.conclusive:
        return Exit.UNREAD
    fails = any(finding.severity.order <= report.fail_on.order for finding in found.findings)
    return Exit.FOUND if fails else Exit.CLEAN
