"""`dlnet-cfg rollback`."""

import argparse

from dlnet_cfg.cli import options
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.operator import Terminal
from dlnet_cfg.rollout.store import Store
from dlnet_cfg.workflows.rollback import find_run, roll_back


def _roll_back(args: argparse.Namespace, terminal: Terminal) -> Exit:
    store = Store(args.state)
    found = find_run(store, args.run)
    if found and found.header:
        result = roll_back(store, found, options.live(args, found.header.access), terminal, args.allow)
        if result:
            return terminal.ended(result, Exit.CLEAN)
    said = f"run {found.name} has left no change" if found else f"{store.folder} holds no runs"
    hint = "" if found else "If the push was given --state, give the same here.\n"
    data: dict[str, object] = {"result": "unchanged", "run": found and found.name}
    return terminal.conclude(lambda style: f"{style(said)}; nothing to undo\n{hint}", data, Exit.CLEAN)


def run(args: argparse.Namespace) -> Exit:
    terminal = Terminal(args)
    return terminal.run(lambda: _roll_back(args, terminal))
