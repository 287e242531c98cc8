"""`dlnet-cfg lab`."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from dlnet_cfg import lab
from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.style import as_json

Action = Callable[[argparse.Namespace], str | None]


def _up(args: argparse.Namespace) -> str:
    from dlnet_cfg.intent import load_fabric
    from dlnet_cfg.workflows.lab import blueprint

    plan = blueprint(load_fabric(args.intent))
    lab.up(plan, args.dir)
    return f"{count(len(plan.devices), 'device')} up; reach them with --access {args.dir / 'access.yaml'}\n"


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, summary: str, action: Action, *, device: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if device:
            command.add_argument("device", metavar="DEVICE")
        command.add_argument("--dir", type=Path, required=True, help="the lab's folder")
        command.set_defaults(action=action)
        return command

    options.add_intent(add("up", "start an intent's devices in the background", _up))
    add("down", "stop the lab", lambda args: lab.down(args.dir))
    show = add(
        "show",
        "print a device's running configuration",
        lambda args: lab.show(args.dir, args.device, startup=args.startup),
        device=True,
    )
    show.add_argument("--startup", action="store_true", help="print the saved one")
    add(
        "exec",
        "apply native commands from standard input and save, as an operator would",
        lambda args: lab.execute(args.dir, args.device, sys.stdin.read()),
        device=True,
    )
    fault = add(
        "fault",
        "make a device or one of its ports misbehave",
        lambda args: lab.fault(args.dir, args.device, args.kind, args.port),
        device=True,
    )
    fault.add_argument("kind", choices=lab.FAULTS, metavar="KIND", help=", ".join(lab.FAULTS))
    fault.add_argument("--port", help="the port that has the marginal optic, the stuck NIC, or the slow or pulled link")
    swap = add("swap", "swap the cables in two ports", lambda args: lab.swap(args.dir, *args.ends))
    swap.add_argument("ends", nargs=2, metavar="DEVICE:PORT")
    add(
        "reboot", "restart a device from what it has saved", lambda args: lab.reboot(args.dir, args.device), device=True
    )
    add("restart-jobs", "make every host's jobs take up its present settings", lambda args: lab.restart_jobs(args.dir))
    add("traffic", "print every port's counters as JSON", lambda args: as_json({"devices": lab.traffic(args.dir)}))


def run(args: argparse.Namespace) -> Exit:
    try:
        printed = args.action(args)
    except (lab.LabError, UnicodeDecodeError) as error:
        raise InputError.of("lab", str(error)) from None
    output.put(printed or "", sys.stdout)
    return Exit.CLEAN
