"""`dlnet-cfg completion`. The script holds every word, so pressing Tab starts no Python."""

import argparse
import sys
from pathlib import Path

import shtab

from dlnet_cfg.cli import arguments, output
from dlnet_cfg.cli.arguments.common import RISKS
from dlnet_cfg.cli.arguments.parser import Parser
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.report import rules


def _offer_values(parser: Parser) -> None:
    for argument in parser.arguments:
        if argument.metavar == "RULE":
            argument.choices = sorted(rules.names())
        elif argument.dest == "allow":
            argument.choices = list(RISKS)
        elif argument.metavar == "DIR":
            vars(argument)["complete"] = shtab.DIRECTORY
        elif argument.metavar == "FILE" or argument.type is Path:
            vars(argument)["complete"] = shtab.FILE
    for command in parser.commands.values():
        _offer_values(command)


def run(args: argparse.Namespace) -> Exit:
    parser = arguments.build()
    _offer_values(parser)
    output.put(f"{shtab.complete(parser, args.shell)}\n", sys.stdout)
    return Exit.CLEAN
