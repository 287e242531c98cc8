"""The arguments of `dlnet-cfg explain`."""

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="its name, as a finding gives it (default: list all)")
    output.add_options(parser)
    parser.examples = (
        "explain",
        "explain pfc-missing-on-hop",
    )
