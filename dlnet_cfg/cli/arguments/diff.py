"""The arguments of `dlnet-cfg diff`."""

from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("--configs", type=Path, metavar="DIR", help="compare with saved configs, not live devices")
    common.add_devices(parser)
    output.add_options(parser, output.FINDING_FORMATS)
    parser.examples = (
        "diff pod.yaml --access access.yaml",
        "diff pod.yaml --configs backups/ --limit leaf",
    )
