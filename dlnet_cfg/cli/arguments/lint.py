"""The arguments of `dlnet-cfg lint`."""

from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("intent", type=Path, nargs="?", metavar="INTENT", help="the intent file; --configs needs none")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--configs", type=Path, metavar="DIR", help="check saved configs, over the intent's links if there is one"
    )
    source.add_argument("--live", action="store_true", help="check the devices over the intent's links")
    common.add_fail_on(parser)
    common.add_devices(parser)
    output.add_options(parser, (*output.FINDING_FORMATS, "html"))
    parser.examples = (
        "lint pod.yaml",
        "lint --configs backups/",
        "lint pod.yaml --live --access access.yaml",
        "lint pod.yaml --output html=lint.html",
    )
