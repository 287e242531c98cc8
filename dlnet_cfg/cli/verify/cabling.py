"""`dlnet-cfg verify cabling`."""

import argparse

from dlnet_cfg.cli import options
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.verify import common
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify import outputs
from dlnet_cfg.verify.cabling import view
from dlnet_cfg.verify.cabling.check import check
from dlnet_cfg.workflows.scope import Saved, managed


def run(args: argparse.Namespace) -> Exit:
    source, fabric = options.source(args), load_fabric(args.intent)
    devices = managed(fabric, args.limit)
    if isinstance(source, Saved):
        captures, read = outputs.saved(fabric, devices, source.folder)
        views = outputs.Gathered({name: view.of_saved(fabric.devices[name], captures[name]) for name in captures}, read)
    else:
        views = outputs.live(devices, load_access(source.access), source.workers, view.of_live)
    return common.finish(args, fabric, check(fabric, views))
