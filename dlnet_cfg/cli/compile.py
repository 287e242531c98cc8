"""`dlnet-cfg compile`."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import compiled, findings
from dlnet_cfg.report.style import Style
from dlnet_cfg.workflows import output_folder
from dlnet_cfg.workflows.compile import compile_fabric

if TYPE_CHECKING:
    from dlnet_cfg.report.model import Report


def run(args: argparse.Namespace) -> Exit:
    result = compile_fabric(fabric := load_fabric(args.intent))
    stale = (output_folder.check if args.check else output_folder.write)(args.out, result.files)
    view = compiled.checked if args.check else compiled.written

    def report() -> "Report":
        from dlnet_cfg.report import linted

        outcome = view(result, stale, args.out, Style()).splitlines()[-1]
        faults = [compiled.stale_finding(stale, args.out)] if args.check and stale else []
        return linted.compilation(fabric.name, result, faults, outcome, args.intent)

    output.emit(
        args,
        lambda style: findings.listing(result.findings, style) + view(result, stale, args.out, style),
        lambda: findings.data(result.findings, result.not_checked) | {"stale": asdict(stale)},
        report=report,
    )
    return Exit.FOUND if args.check and stale else Exit.CLEAN
