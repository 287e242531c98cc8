"""The arguments of `dlnet-cfg init`."""

import argparse
from pathlib import Path

from dlnet_cfg import platforms
from dlnet_cfg.cli.arguments.parser import Parser


def _gpus(text: str) -> int:
    from dlnet_cfg.workflows.init import MOST_GPUS

    digits = text.replace(",", "")
    if not (digits.isdecimal() and 1 <= int(digits) <= MOST_GPUS):
        raise argparse.ArgumentTypeError(f"use a number from 1 to {MOST_GPUS:,}")
    return int(digits)


def configure(parser: Parser) -> None:
    nics = list(platforms.NICS)
    parser.add_argument(
        "--gpus", type=_gpus, default=64, metavar="N", help="how many GPUs, eight to a host (default: %(default)s)"
    )
    parser.add_argument(
        "--platform",
        choices=platforms.SWITCHES,
        default=platforms.SWITCHES[0],
        help="of the switches (default: %(default)s)",
    )
    parser.add_argument("--nic", choices=nics, default=platforms.USUAL_NIC, help="of the hosts (default: %(default)s)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    parser.examples = (
        "init --gpus 1024 --out pod.yaml",
        "init --gpus 16 --platform sonic --nic thor2 --out small.yaml",
    )
