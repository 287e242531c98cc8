"""The arguments of `dlnet-cfg compile`."""

from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the output folder")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if the folder is stale")
    output.add_options(parser, output.FINDING_FORMATS)
    parser.examples = (
        "compile pod.yaml --out build",
        "compile pod.yaml --out build --check",
    )
