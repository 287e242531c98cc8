"""The arguments of `dlnet-cfg schema`."""

from pathlib import Path

from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE", help="the file to write (default: standard output)")
    parser.examples = ("schema --out dlnet-cfg.schema.json",)
