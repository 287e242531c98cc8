"""`dlnet-cfg lab`."""

import argparse
import sys
from collections.abc import Callable

from dlnet_cfg import lab
from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.style import as_json


def _up(args: argparse.Namespace) -> str:
    from dlnet_cfg.intent import load_fabric
    from dlnet_cfg.workflows.lab import blueprint

    plan = blueprint(load_fabric(args.intent))
    lab.up(plan, args.dir)
    return f"{count(len(plan.devices), 'device')} up; reach them with --access {args.dir / 'access.yaml'}\n"


def _execute(args: argparse.Namespace) -> str | None:
    if sys.stdin.isatty():
        output.say(f"Type commands for {args.device}, then Ctrl-D.")
    return lab.execute(args.dir, args.device, sys.stdin.read())


_ACTIONS: dict[str, Callable[[argparse.Namespace], str | None]] = {
    "up": _up,
    "down": lambda args: lab.down(args.dir),
    "show": lambda args: lab.show(args.dir, args.device, startup=args.startup),
    "exec": _execute,
    "fault": lambda args: lab.fault(args.dir, args.device, args.kind, args.port),
    "swap": lambda args: lab.swap(args.dir, *args.ends),
    "reboot": lambda args: lab.reboot(args.dir, args.device),
    "restart-jobs": lambda args: lab.restart_jobs(args.dir),
    "traffic": lambda args: as_json({"devices": lab.traffic(args.dir)}),
}


def run(args: argparse.Namespace) -> Exit:
    try:
        printed = _ACTIONS[args.action](args)
    except (lab.LabError, UnicodeDecodeError) as error:
        raise InputError.of("lab", str(error)) from None
    output.put(printed or "", sys.stdout)
    return Exit.CLEAN
