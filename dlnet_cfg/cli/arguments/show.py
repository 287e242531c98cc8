"""The arguments of `dlnet-cfg show`."""

from pathlib import Path

from dlnet_cfg import platforms
from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an intent, a config, or a host's output or folder")
    parser.add_argument("--platform", choices=platforms.NAMES, help="read it as this platform's (default: detect)")
    parser.add_argument("--port", metavar="NAME", help="only these ports: a name, DEVICE:PORT, a range or a * pattern")
    output.add_options(parser)
    parser.examples = (
        "show pod.yaml --port leaf01:Ethernet1/1",
        "show backups/leaf01.cfg",
    )
