"""Vendors' words stay in the platforms, their templates, the lab and the exporters."""

import re

from dlnet_cfg import platforms
from tests.support import ROOT

OTHERS = "arista|cisco|nexus|nx-os|juniper|nvidia|mellanox|mlnx|nvue|broadcom|amd|pensando"
VENDOR = re.compile(rf"(?<![a-z])(?:{'|'.join((*platforms.NAMES, *platforms.NICS, OTHERS))})(?![a-z])", re.I)
EXEMPT = ("platforms/", "lab/", "workflows/export/", "cli/export")
# A rule's examples are intents, and those name what they run on.
IN_EXAMPLES = re.compile(r"\b(?:nic|platform): [\w-]+")


def test_no_vendor_is_named_anywhere_else():
    package, found = ROOT / "dlnet_cfg", []
    for path in package.rglob("*.py"):
        name = path.relative_to(package).as_posix()
        if not name.startswith(EXEMPT):
            text = IN_EXAMPLES.sub("", path.read_text()) if name.startswith("lint/") else path.read_text()
            found += [f"{name}: {word}" for word in VENDOR.findall(text)]
    assert found == []
