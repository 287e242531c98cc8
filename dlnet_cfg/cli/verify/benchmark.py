"""`dlnet-cfg verify benchmark`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.verify import common
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import benchmark as view
from dlnet_cfg.verify import stored
from dlnet_cfg.verify.benchmark import baseline, files
from dlnet_cfg.verify.benchmark.check import Terms, check
from dlnet_cfg.verify.benchmark.standing import Standing
from dlnet_cfg.verify.result import Verification


def _save_baseline(path: Path, found: Verification, standings: Sequence[Standing]) -> bool:
    records = [each.record for each in standings if each.counts]
    if not records or any(finding.severity is Severity.ERROR for finding in found.findings):
        output.say(f"{path} was not written: a baseline needs sound runs across the fabric")
        return False
    baseline.save(records, path)
    output.say(f"wrote {units.count(len(records), 'run')} to {path}")
    return True


def run(args: argparse.Namespace) -> Exit:
    fabric, runs = load_fabric(args.intent), files.read(args.files)
    target = args.save_baseline
    if target:
        stored.check_room(baseline.Baseline, target)
    before = baseline.load(args.baseline) if args.baseline else None
    found, standings = check(fabric, runs, Terms(args.min_efficiency, args.tolerance, before))
    saved = bool(target) and _save_baseline(target, found, standings)
    found = replace(found, details=view.data(standings), conclusive=found.conclusive or saved)
    return common.finish(args, fabric, found, view.table(standings))
