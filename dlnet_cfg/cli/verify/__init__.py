"""`dlnet-cfg verify`. Each check is a module with `run`."""

import argparse
from importlib import import_module

from dlnet_cfg.cli.exits import Exit


def run(args: argparse.Namespace) -> Exit:
    return Exit(import_module(f"{__name__}.{args.check}").run(args))
