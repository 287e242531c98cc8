"""`dlnet-cfg trace`."""

import argparse

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import trace
from dlnet_cfg.workflows.trace import Verdict, trace_between


def run(args: argparse.Namespace) -> Exit:
    if args.configs or args.live:
        source, basis = options.source(args), "live" if args.live else "configs"
    else:
        options.forbid(args, ("access", "workers"), "without --live")
        source, basis = None, "intent"
    result = trace_between(load_fabric(args.intent), args.sender, args.receiver, source)
    output.emit(args, lambda style: trace.text(result, basis, style), lambda: trace.data(result, basis))
    if result.unread:
        return Exit.UNREAD
    failing = (Verdict.BAD, Verdict.NO_PATH, *([Verdict.WARNING] if args.fail_on == "warning" else []))
    return Exit.FOUND if result.verdict in failing else Exit.CLEAN
