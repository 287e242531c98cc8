"""The arguments of `dlnet-cfg review`."""

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument(
        "--base",
        required=True,
        metavar="REF",
        help="the branch or commit that the change is for, such as origin/main; its merge base with HEAD is used",
    )
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning"),
        default="error",
        help="the mildest new finding that exits 1 (default: error)",
    )
    output.add_options(parser, output.FINDING_FORMATS)
    parser.examples = (
        "review pod.yaml --base HEAD",
        "review pod.yaml --base origin/main --format markdown",
    )
