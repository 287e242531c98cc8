"""`dlnet-cfg export`. Each kind has a function that does it, which imports what it needs."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.intent import load, resolve
from dlnet_cfg.report import findings
from dlnet_cfg.report.style import lines, wrapped
from dlnet_cfg.workflows.export import table
from dlnet_cfg.workflows.export.cabling import cable_list
from dlnet_cfg.workflows.scope import USAGE

if TYPE_CHECKING:
    from dlnet_cfg.workflows.export.result import Export


def run(args: argparse.Namespace) -> Exit:
    intent = load(args.intent)
    _spare(args.out, intent.files, "is read by the intent")
    _KINDS[args.kind](resolve(intent), args)
    return Exit.CLEAN


def _spare(out: Path | None, inputs: Iterable[Path], what: str) -> None:
    if out and os.path.exists(out) and any(map(out.samefile, inputs)):  # noqa: PTH110 (Path.exists may raise)
        message = f"{out} {what}, and whatever else it holds would be lost"
        raise InputError.of(USAGE, message, fix="Give --out another name.")


def _deliver(export: "Export", args: argparse.Namespace) -> None:
    if args.out is None:
        output.put(export.text, sys.stdout)
    else:
        export.write(args.out, args.kind)
    output.show(args, lambda style: findings.listing(export.findings, style), sys.stderr)
    notes = export.notes.lines()
    output.show(args, lambda _: lines([row for note in notes for row in wrapped(note, "note: ")]), sys.stderr)
    if args.out:
        output.say(f"wrote {args.out}")


def _cabling(fabric: Fabric, args: argparse.Namespace) -> None:
    rows = cable_list(fabric)
    if args.out is None:
        output.put(table.as_csv(rows), sys.stdout)
    else:
        table.write(args.out, rows, "Cabling")
        output.say(f"wrote {args.out}")


def _avd(fabric: Fabric, args: argparse.Namespace) -> None:
    from dlnet_cfg.workflows.export import avd

    _deliver(avd.export(fabric), args)


def _nic_operator(fabric: Fabric, args: argparse.Namespace) -> None:
    from dlnet_cfg.workflows.export import nic_operator

    _deliver(nic_operator.export(fabric, args.namespace, args.vfs), args)


def _ansible(fabric: Fabric, args: argparse.Namespace) -> None:
    from dlnet_cfg.workflows.export import ansible

    _deliver(ansible.export(fabric), args)


def _slurm(fabric: Fabric, args: argparse.Namespace) -> None:
    from dlnet_cfg.workflows.export import slurm

    _deliver(slurm.export(fabric), args)


def _gnmic(fabric: Fabric, args: argparse.Namespace) -> None:
    from dlnet_cfg.transport.access import load_access
    from dlnet_cfg.workflows.export import gnmic

    access = load_access(args.access) if args.access else None
    _spare(args.out, [access.path] if access else [], "is the access file")
    _deliver(gnmic.export(fabric, access), args)


_KINDS = {
    "cabling": _cabling,
    "avd": _avd,
    "nic-operator": _nic_operator,
    "ansible": _ansible,
    "slurm": _slurm,
    "gnmic": _gnmic,
}
