"""`dlnet-cfg explain`."""

import argparse

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.report import rules
from dlnet_cfg.source.mistakes import nearest
from dlnet_cfg.workflows.scope import USAGE


def _unknown(name: str) -> InputError:
    known = rules.names()
    near = [each for each in known if name and name.lower() in each] or list(filter(None, [nearest(name, known)]))
    guess = f"Did you mean {' or '.join(f'`{each}`' for each in near)}? " if near else ""
    return InputError.of(USAGE, f"there is no rule `{name}`", fix=f"{guess}`dlnet-cfg explain` lists them all.")


def run(args: argparse.Namespace) -> Exit:
    if args.rule is None:
        output.emit(args, rules.listing, rules.listing_data)
    elif args.rule in rules.names():
        output.emit(args, lambda style: rules.page(args.rule, style), lambda: rules.page_data(args.rule))
    else:
        raise _unknown(args.rule)
    return Exit.CLEAN
