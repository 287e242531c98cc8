"""The arguments of `dlnet-cfg verify`."""

import argparse
import re
from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser, sentence
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.source.quantities import parse_duration

INTERVAL = 30  # seconds; some switches poll their queues' counters only every ten
_LONGEST = 30 * 24 * 3600


def _add_verdict(parser: Parser) -> None:
    common.add_fail_on(parser)
    output.add_options(parser, (*output.FINDING_FORMATS, "html"))


def _cabling(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("--configs", type=Path, metavar="DIR", help="read saved LLDP and interface outputs instead")
    common.add_devices(parser)
    _add_verdict(parser)
    parser.examples = ("verify cabling pod.yaml --access access.yaml",)


def _interval(text: str) -> float:
    try:
        seconds = parse_duration(text) / SECOND
    except ValueError:
        raise argparse.ArgumentTypeError("write a time with its unit, such as 30s or 2m") from None
    if not 0 < seconds <= _LONGEST:
        raise argparse.ArgumentTypeError(f"use a time above zero, and up to {_LONGEST // 3600}h")
    return seconds


def _links(parser: Parser) -> None:
    common.add_intent(parser)
    add = parser.add_argument
    add("--interval", type=_interval, metavar="TIME", help=f"between the two samples (default: {INTERVAL}s)")
    add(
        "--configs",
        type=Path,
        nargs="+",
        action="extend",
        metavar="DIR",
        help="read saved outputs instead: a folder of --save, or one or two of your own, the earlier first",
    )
    add("--save", type=Path, metavar="DIR", help="keep the raw samples in this new folder")
    add("--baseline", type=Path, metavar="FILE", help="also compare with a healthy run")
    add("--save-baseline", type=Path, metavar="FILE", help="record this run, if it is healthy")
    common.add_devices(parser)
    _add_verdict(parser)
    parser.examples = (
        "verify links pod.yaml --access access.yaml",
        "verify links pod.yaml --access access.yaml --interval 2m --save today/",
    )


def _hosts(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("--configs", type=Path, metavar="DIR", help="read saved outputs instead, a folder a host")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep what the hosts printed, for --configs")
    common.add_devices(parser)
    _add_verdict(parser)
    parser.examples = ("verify hosts pod.yaml --access access.yaml",)


def _share(text: str) -> float:
    if not re.fullmatch(r"(?:100|[0-9]{1,2}(?:\.[0-9]+)?) ?%", text):
        raise argparse.ArgumentTypeError("write a percentage from 0% to 100%, with its sign")
    return float(text.rstrip(" %")) / 100


def _benchmark(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="nccl-tests, OSU or ib_write_bw output; - is standard input"
    )
    parser.add_argument(
        "--min-efficiency", type=_share, default=0.8, metavar="N%", help="of what the fabric allows (default: 80%%)"
    )
    parser.add_argument(
        "--tolerance", type=_share, default=0.1, metavar="N%", help="below peers or the baseline (default: 10%%)"
    )
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="compare with these earlier runs")
    parser.add_argument("--save-baseline", type=Path, metavar="FILE", help="record the runs, if none has an error")
    _add_verdict(parser)
    parser.examples = ("verify benchmark pod.yaml nccl.log",)


_CHECKS = {
    "cabling": ("compare LLDP and link speeds with the intent's links", _cabling),
    "links": ("find marginal links, pause storms and drops, from two samples of every port's counters", _links),
    "hosts": ("check GPU-to-NIC locality, PCIe, RoCE MTU and GIDs, DCBX, ARP and firmware", _hosts),
    "benchmark": ("judge nccl-tests, OSU or ib_write_bw output against what the fabric should give", _benchmark),
}


def configure(parser: Parser) -> None:
    checks = parser.add_commands("check")
    for name, (summary, add_arguments) in _CHECKS.items():
        add_arguments(checks.add_parser(name, help=summary, description=sentence(summary)))
