"""The arguments of `dlnet-cfg import`."""

# ruff: noqa: N999 (it is loaded by its command's name)

from pathlib import Path

from dlnet_cfg import platforms
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--configs", type=Path, metavar="DIR", help="read saved configs, and any LLDP outputs there")
    source.add_argument("--live", action="store_true", help="read the devices that the access file or --limit names")
    parser.add_argument("--cabling", type=Path, metavar="FILE", help="take the links from this sheet, not from LLDP")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    parser.add_argument(
        "--platform",
        choices=platforms.NAMES,
        action="append",
        default=[],
        help="with --live, try only this one on each device; may be repeated (default: all)",
    )
    common.add_devices(parser)
    parser.examples = (
        "import --configs backups/ --out pod.yaml",
        "import --live --access access.yaml --out pod.yaml",
    )
