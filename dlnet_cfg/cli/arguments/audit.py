"""The arguments of `dlnet-cfg audit`."""

import argparse
import contextlib
import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.source.mistakes import BadValueError
from dlnet_cfg.source.quantities import parse_duration

if TYPE_CHECKING:
    from dlnet_cfg.drift.shards import Shard


def _shard(text: str) -> "Shard":
    from dlnet_cfg.drift.shards import Shard

    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise argparse.ArgumentTypeError("write I/N, where I is from 0 to N-1, such as 0/3")
    return Shard(int(match[1]), int(match[2]))


def _age(text: str) -> timedelta:
    with contextlib.suppress(BadValueError, OverflowError):
        if age := timedelta(seconds=parse_duration(text) / SECOND):
            return age
    raise argparse.ArgumentTypeError("write a time such as 30m or 2h")


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    common.add_state(parser, "the history of findings is")
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning"),
        help="the mildest finding that exits 1; drift always does (default: error)",
    )
    parser.add_argument(
        "--webhook-file",
        type=Path,
        metavar="FILE",
        help="holds the URL to call when a finding is new or resolved (default: the URL in $DLNET_WEBHOOK)",
    )
    common.add_devices(parser)
    group = parser.add_argument_group("snapshots")
    group.add_argument("--save", type=Path, metavar="DIR", help="only collect, and save a snapshot there")
    group.add_argument("--shard", type=_shard, metavar="I/N", help="with --save: one of N shares, counted from 0")
    group.add_argument("--configs", type=Path, metavar="DIR", help="judge snapshots or saved configs, not live devices")
    group.add_argument("--max-age", type=_age, metavar="TIME", help="an older snapshot is unreachable (default: 1h)")
    output.add_options(parser, (*output.FINDING_FORMATS, "html", "prometheus"))
    parser.examples = (
        "audit pod.yaml --access access.yaml",
        "audit pod.yaml --access access.yaml --output prometheus=dlnet.prom",
    )
