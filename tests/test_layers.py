"""Vendors' words stay in the platforms, their templates, the lab and the exporters."""

import re

from dlnet_cfg import platforms
from tests.support import ROOT

OTHERS = "arista|cisco|nexus|nx-os|juniper|nvidia|mellanox|mlnx|nvue|broadcom|amd|pensando"
VENDOR = re.compile(rf"(?<![a-z])(?:{'|'.join((*platforms.NAMES, *platforms.NICS, OTHERS))})(?![a-z])", re.I)
EXEMPT = ("platforms/", "lab/", "workflows/export/", "cli/export", "cli/arguments/export")
# The examples of a rule or of a command's help name what they run on.
IN_EXAMPLES = re.compile(r"(?:\b(?:nic|platform):|--nic|--platform) [\w-]+")


def test_no_vendor_is_named_anywhere_else():
    package, found = ROOT / "dlnet_cfg", []
    for path in package.rglob("*.py"):
        name = path.relative_to(package).as_posix()
        if not name.startswith(EXEMPT):
            text = path.read_text()
            text = IN_EXAMPLES.sub("", text) if name.startswith(("lint/", "cli/arguments/")) else text
            found += [f"{name}: {word}" for word in VENDOR.findall(text)]
    assert found == []
