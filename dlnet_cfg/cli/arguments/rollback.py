"""The arguments of `dlnet-cfg rollback`."""

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="its name or number, from `runs` (default: the last)")
    common.add_consents(parser)
    common.add_state(parser, "the journals of pushes are")
    common.add_devices(parser, limit=False, access="$DLNET_ACCESS, else the run's own")
    output.add_options(parser)
    parser.examples = (
        "rollback",
        "rollback 7 --yes",
    )
