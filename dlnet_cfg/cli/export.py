"""`dlnet-cfg export`. Each kind has its own options, and a function that does it, which imports what it needs."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from dlnet_cfg.cli import options, output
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

_MOST_VFS = 1024


def configure(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", metavar="KIND", required=True)

    def add(
        name: str, summary: str, more: str, export: Callable[[Fabric, argparse.Namespace], None]
    ) -> argparse.ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=f"Print {summary}. {more}", allow_abbrev=False)
        options.add_intent(kind)
        kind.set_defaults(export=export)
        return kind

    kind = add("cabling", "the installers' cable list", "It is CSV, which an intent can read back.", _cabling)
    kind.add_argument("--out", type=_table_file, metavar="FILE", help="write this .csv or .xlsx file instead")

    kind = add("avd", "Arista AVD structured config", "There is a YAML document for each EOS switch.", _avd)
    kind.add_argument("--out", type=Path, metavar="DIR", help="write NAME.yml for each switch instead")

    more = "They are for NVIDIA's NIC Configuration Operator, and select nodes by a label."
    kind = add("nic-operator", "Kubernetes NicConfigurationTemplates", more, _nic_operator)
    kind.add_argument("--out", type=Path, metavar="DIR", help="write templates.yaml and label-nodes.sh instead")
    kind.add_argument(
        "--namespace",
        type=_namespace,
        default="nvidia-network-operator",
        metavar="NAME",
        help="the operator's (default: %(default)s)",
    )
    kind.add_argument("--vfs", type=_vfs, metavar="N", help="SR-IOV functions (default: 0, which switches it off)")

    kind = add("ansible", "an Ansible inventory", "--out adds a playbook that installs the host bundles.", _ansible)
    kind.add_argument("--out", type=Path, metavar="DIR", help="write the inventory, playbook and role instead")

    kind = add("slurm", "Slurm's topology.conf", "It is for the topology/tree plugin.", _slurm)
    kind.add_argument("--out", type=Path, metavar="FILE", help="write this file instead")

    kind = add("gnmic", "a gnmic configuration", "It streams the switches' PFC, ECN and queue counters.", _gnmic)
    kind.add_argument("--out", type=Path, metavar="FILE", help="write this file instead")
    kind.add_argument(
        "--access",
        type=Path,
        default=os.environ.get("DLNET_ACCESS") or None,
        metavar="FILE",
        help="addresses, users and CAs (default: $DLNET_ACCESS, else the switches' names)",
    )


def run(args: argparse.Namespace) -> Exit:
    intent = load(args.intent)
    _spare(args.out, intent.files, "is read by the intent")
    args.export(resolve(intent), args)
    return Exit.CLEAN


def _spare(out: Path | None, inputs: Iterable[Path], what: str) -> None:
    if out and os.path.exists(out) and any(map(out.samefile, inputs)):  # noqa: PTH110 (Path.exists may raise)
        message = f"{out} {what}, and whatever else it holds would be lost"
        raise InputError.of(USAGE, message, fix="Give --out another name.")


def _table_file(text: str) -> Path:
    if Path(text).suffix.lower() not in table.ENDINGS:
        raise argparse.ArgumentTypeError(f"name a file that ends in {' or '.join(table.ENDINGS)}")
    return Path(text)


def _namespace(text: str) -> str:
    if not re.fullmatch("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", text):
        raise argparse.ArgumentTypeError("use up to 63 small letters, digits and inner hyphens")
    return text


def _vfs(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _MOST_VFS):
        raise argparse.ArgumentTypeError(f"use a number from 0 to {_MOST_VFS}")
    return int(text)


def _deliver(export: "Export", args: argparse.Namespace) -> None:
    if args.out is None:
        output.put(export.text, sys.stdout)
    else:
        export.write(args.out, args.kind)
    output.put(findings.listing(export.findings, output.style_for(args, sys.stderr)), sys.stderr)
    output.put(lines([row for note in export.notes.lines() for row in wrapped(note, "note: ")]), sys.stderr)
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
