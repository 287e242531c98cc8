"""`dlnet-cfg diff`."""

import argparse

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.drift.compare import Status, compare
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import drift
from dlnet_cfg.report.model import Report
from dlnet_cfg.workflows.scope import managed, observe

_EXITS = {
    Status.IN_SYNC: Exit.CLEAN,
    Status.DRIFTED: Exit.FOUND,
    Status.INCOMPLETE: Exit.UNREAD,
    Status.UNREACHABLE: Exit.UNREAD,
}


def run(args: argparse.Namespace) -> Exit:
    fabric, source = load_fabric(args.intent), options.source(args)
    devices = managed(fabric, args.limit)
    observation = observe(fabric, devices, source)
    result = compare(fabric, devices, observation)

    def report() -> Report:
        from dlnet_cfg.report.audit import of_diff
        from dlnet_cfg.workflows.audit.findings import costed

        return of_diff(fabric.name, result, costed(fabric, result, observation), args.intent)

    output.emit(args, lambda style: drift.text(result, style), lambda: drift.data(result), report=report)
    return max(_EXITS[device.status] for device in result.values())
