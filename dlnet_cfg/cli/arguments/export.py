"""The arguments of `dlnet-cfg export`."""

import argparse
import os
import re
from pathlib import Path

from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser

_MOST_VFS = 1024


def configure(parser: Parser) -> None:
    kinds = parser.add_commands("kind")

    def add(name: str, summary: str, more: str, example: str) -> Parser:
        kind = kinds.add_parser(name, help=summary, description=f"Print {summary}. {more}")
        common.add_intent(kind)
        kind.examples = (f"export {name} pod.yaml {example}",)
        return kind

    kind = add(
        "cabling", "the installers' cable list", "It is CSV, which an intent can read back.", "--out cables.xlsx"
    )
    kind.add_argument("--out", type=_table_file, metavar="FILE", help="write this .csv or .xlsx file instead")

    kind = add(
        "avd", "Arista AVD structured config", "There is a YAML document for each EOS switch.", "--out structured/"
    )
    kind.add_argument("--out", type=Path, metavar="DIR", help="write NAME.yml for each switch instead")

    more = "They are for NVIDIA's NIC Configuration Operator, and select nodes by a label."
    kind = add("nic-operator", "Kubernetes NicConfigurationTemplates", more, "--out nics/")
    kind.add_argument("--out", type=Path, metavar="DIR", help="write templates.yaml and label-nodes.sh instead")
    kind.add_argument(
        "--namespace",
        type=_namespace,
        default="nvidia-network-operator",
        metavar="NAME",
        help="the operator's (default: %(default)s)",
    )
    kind.add_argument("--vfs", type=_vfs, metavar="N", help="SR-IOV functions (default: 0, which switches it off)")

    kind = add(
        "ansible", "an Ansible inventory", "--out adds a playbook that installs the host bundles.", "--out ansible/"
    )
    kind.add_argument("--out", type=Path, metavar="DIR", help="write the inventory, playbook and role instead")

    kind = add("slurm", "Slurm's topology.conf", "It is for the topology/tree plugin.", "--out topology.conf")
    kind.add_argument("--out", type=Path, metavar="FILE", help="write this file instead")

    kind = add(
        "gnmic",
        "a gnmic configuration",
        "It streams the switches' PFC, ECN and queue counters.",
        "--access access.yaml --out gnmic.yaml",
    )
    kind.add_argument("--out", type=Path, metavar="FILE", help="write this file instead")
    kind.add_argument(
        "--access",
        type=Path,
        default=os.environ.get("DLNET_ACCESS") or None,
        metavar="FILE",
        help="addresses, users and CAs (default: $DLNET_ACCESS, else the switches' names)",
    )


def _table_file(text: str) -> Path:
    from dlnet_cfg.workflows.export import table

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
