"""`dlnet-cfg show`."""

import argparse

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.report import settings
from dlnet_cfg.workflows.show import show


def run(args: argparse.Namespace) -> Exit:
    devices = show(args.file, args.platform, args.port)
    output.emit(args, lambda style: settings.text(devices, style), lambda: settings.data(devices))
    return Exit.CLEAN
