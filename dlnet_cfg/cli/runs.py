"""`dlnet-cfg runs`."""

import argparse

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.report import runs
from dlnet_cfg.rollout.store import Store


def run(args: argparse.Namespace) -> Exit:
    store = Store(args.state)
    in_progress, found = store.in_progress(), store.runs()
    output.emit(args, lambda style: runs.text(found, in_progress, style), lambda: runs.data(found, in_progress))
    return Exit.CLEAN
