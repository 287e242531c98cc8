"""The arguments of `dlnet-cfg trace`."""

from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("sender", metavar="HOST:PORT", help="the sender; a bare HOST is its first rail")
    parser.add_argument("receiver", metavar="HOST:PORT", help="the receiver")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--configs", type=Path, metavar="DIR", help="use saved configs over the intent's links")
    source.add_argument("--live", action="store_true", help="read the devices on the paths")
    common.add_fail_on(parser)
    common.add_devices(parser, limit=False)
    output.add_options(parser)
    parser.examples = (
        "trace pod.yaml gpu01:eth0 gpu02:eth1",
        "trace pod.yaml gpu01 gpu02 --live --access access.yaml",
    )
