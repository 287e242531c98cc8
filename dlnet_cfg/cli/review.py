"""`dlnet-cfg review`."""

import argparse

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.report.review import document, markdown, outline, text
from dlnet_cfg.workflows.review import review


def run(args: argparse.Namespace) -> Exit:
    result, fail_on = review(args.intent, args.base), Severity(args.fail_on)
    output.emit(
        args,
        lambda style: text.text(result, style),
        lambda: document.data(result),
        report=lambda: outline.report(result, fail_on),
        own={"markdown": lambda: markdown.markdown(result)},
    )
    fails = any(each.finding.severity.order <= fail_on.order for each in result.findings.new)
    return Exit.FOUND if fails else Exit.CLEAN
