"""`dlnet-cfg verify`. Each check is a module with `configure` and `run`."""

import argparse
from importlib import import_module

from dlnet_cfg.cli.exits import Exit

CHECKS = {
    "cabling": "compare LLDP and link speeds with the intent's links",
    "links": "find marginal links, pause storms and drops, from two samples of every port's counters",
    "benchmark": "judge nccl-tests, OSU or ib_write_bw output against what the fabric should give",
    "hosts": "check GPU-to-NIC locality, PCIe, RoCE MTU and GIDs, DCBX, ARP and firmware",
}


def configure(parser: argparse.ArgumentParser) -> None:
    checks = parser.add_subparsers(dest="check", metavar="CHECK", required=True)
    for name, summary in CHECKS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        check = checks.add_parser(name, help=summary, description=description, allow_abbrev=False)
        import_module(f"{__name__}.{name}").configure(check)


def run(args: argparse.Namespace) -> Exit:
    return Exit(import_module(f"{__name__}.{args.check}").run(args))
