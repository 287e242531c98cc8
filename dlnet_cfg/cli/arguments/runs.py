"""The arguments of `dlnet-cfg runs`."""

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    common.add_state(parser, "the journals of pushes are")
    output.add_options(parser)
    parser.examples = ("runs",)
