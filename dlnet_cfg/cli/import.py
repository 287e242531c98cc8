"""`dlnet-cfg import`."""

# ruff: noqa: N999 (it is loaded by its command's name)

import argparse
import os
import shlex
import sys

from dlnet_cfg import platforms
from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.source.files import in_the_way, save_new
from dlnet_cfg.workflows.importing import import_fabric
from dlnet_cfg.workflows.importing.document import KEPT
from dlnet_cfg.workflows.importing.saved import survey_folder
from dlnet_cfg.workflows.importing.spelling import printable
from dlnet_cfg.workflows.importing.survey import Survey
from dlnet_cfg.workflows.scope import USAGE


def _survey(args: argparse.Namespace) -> Survey:
    if args.configs:
        options.forbid(args, ("access", "workers", "limit", "platform"), "with --configs")
        return survey_folder(args.configs)
    from dlnet_cfg.workflows.importing.live import survey_devices

    candidates = [name for name in platforms.NAMES if name in args.platform or not args.platform]
    return survey_devices(options.live(args), args.limit, candidates)


def _say(*lines: str) -> None:
    for line in lines:
        output.say(printable(line))


def run(args: argparse.Namespace) -> Exit:
    if args.out and os.path.lexists(args.out):
        raise in_the_way(args.out)
    survey = _survey(args)
    _say(*(f"skipped {path}: not a config that we know" for path in survey.skipped))
    _say(*(f"not read: {failure}" for failure in survey.failures))
    if not survey.devices and not survey.failures:
        raise InputError.of(USAGE, f"{args.configs} holds no device's config", fix="Check the folder.")
    if not survey.devices:
        _say("No device could be read, so no intent was written.")
        return Exit.UNREAD
    imported = import_fabric(survey, args.cabling)
    if args.out:
        save_new(args.out, imported.text)
    else:
        output.put(imported.text, sys.stdout)
    _say(*(f"note: {note}" for note in imported.notes))
    _say(*([KEPT] if imported.kept else []), *(f"  {line}" for line in imported.kept))
    done = f"Imported {units.count(imported.ports, 'port')} of {units.count(imported.devices, 'device')}"
    _say(f"{done} to {args.out}. Next: dlnet-cfg lint {shlex.quote(str(args.out))}" if args.out else f"{done}.")
    return Exit.UNREAD if survey.failures else Exit.CLEAN
