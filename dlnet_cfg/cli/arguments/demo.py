"""The arguments of `dlnet-cfg demo`."""

from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.epilog = "It uses only loopback and a scratch folder, and leaves nothing running."
    parser.examples = ("demo",)
