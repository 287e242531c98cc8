"""Fabrics to draw, and ways to read their pages."""

import shutil
from contextlib import contextmanager
from html.parser import HTMLParser

from dlnet_cfg.fabric.finding import Finding, NotChecked, Related, Severity
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report.model import Report
from tests.support import ROOT, cli, intent

EIGHT, MIXED, THOUSAND, LARGE = (
    ROOT / f"intent/{name}.yaml" for name in ("8-gpus", "mixed", "1024-gpus", "16384-gpus")
)

FAULTS = """
policy: {buffers: {alpha: 1/128}}
overrides:
  - match: {devices: leaf2, ports: Ethernet33/1}
    policy: {classes: {roce: {pfc: false}}}
  - match: {devices: spine1, ports: Ethernet1/1}
    policy: {classes: {roce: {ecn: {min: 1MiB}}}}
"""

ODD = """
switches:
  border1: {role: spine, managed: false}
  stor[1-2]: {role: leaf, platform: eos, model: 7060DX5-64S}
hosts:
  nas[1-2]: {nic: connectx-7, ports: {"s[0-1]": {}}}
links:
  - {a: "leaf[1-2]:Ethernet40/1", b: "border1:p[1-2]", speed: 400G}
  - {a: "leaf1:Ethernet41/1", b: "leaf2:Ethernet41/1", speed: 400G}
  - {a: "leaf2:Ethernet[9-16]/1"}
  - {a: "stor1:Ethernet[1-2]/1", b: "nas[1-2]:s0", speed: 400G, network: storage}
  - {a: "stor2:Ethernet[1-2]/1", b: "nas[1-2]:s1", speed: 400G, network: storage}
overrides: [{match: {devices: stor2}, policy: {classes: {roce: {ecn: off}}}}]
"""

TOP_OF_RACK = 'topology: {layout: top-of-rack, hosts: {names: "gpu[001-096]"}}'
PLANES = """
topology:
  hosts: {names: "hall2-row7-gpu[001-064]", rails: [[a0, a1], [b0, b1], [c0, c1], [d0, d1]]}
"""

MARKUP = """=1+1 </script><!-- <img src=x> </style></title> "q" 'q' &amp; 100% %0A {{ 7*7 }}"""


def fabric_of(folder, text="", base=EIGHT):
    return load_fabric(intent(folder, text, base))


def linted(folder, text="", base=EIGHT, *more):
    done = cli("lint", intent(folder, text, base), "--format", "html", *more)
    assert done.code != 2, done.err or Parsed(done.out).text
    return done.out


def marked_up(folder):
    """A report and a fabric with markup in every name and reason."""
    fabric = fabric_of(folder)
    name, port = MARKUP, fabric.devices["leaf1"].ports.pop("Ethernet1/1")
    device = fabric.devices[name] = fabric.devices.pop("leaf1")
    device.name = port.name = name
    device.ports[name] = port
    origin = Origin(MARKUP, 3, 2, MARKUP, 12)
    finding = Finding(
        *(MARKUP, Severity.ERROR, f"{MARKUP}\nnext\x00\udc80", origin, MARKUP, MARKUP, (Related(origin, MARKUP),)),
        devices=(name,),
        ports=(f"{name}:{name}", f"elsewhere:{name}"),
    )
    gap = NotChecked(MARKUP, (name,), MARKUP)
    return Report(MARKUP, MARKUP, [finding], [gap], [f"{MARKUP}!"], {name: MARKUP}, MARKUP), fabric


class Parsed(HTMLParser):
    """A page's tags, the text that a reader sees, and its scripts and style."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.code, self._parts = [], [], []
        self.feed(page)
        self.text = " ".join("".join(self._parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        (self.code if self.cdata_elem in ("script", "style") else self._parts).append(data)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
