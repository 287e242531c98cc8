"""Makes the README's picture: python -m tests.report.html.picture"""

import contextlib
import tempfile
from pathlib import Path

from tests.report.html.pages import THOUSAND, chromium
from tests.support import ROOT, cli, intent

FAULTS = """\
policy:
  buffers: {alpha: 1/8}
overrides:
  - match: {devices: leaf11, ports: Ethernet40/1}
    policy:
      classes: {roce: {pfc: false}}
  - match: {devices: gpu109, ports: eth5}
    policy: {mtu: 1500}
  - match: {devices: leaf21}
    policy:
      buffers: {alpha: 1/128}
      classes: {roce: {ecn: {min: 1MiB}}}
"""


def take(picture):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), chromium() as browser:
        done = cli("lint", intent(Path(), FAULTS, THOUSAND, "pod.yaml"), "--output", "html=page.html")
        assert done.code == 1, done.said
        page = browser.new_page(viewport={"width": 1280, "height": 730})
        page.goto(Path("page.html").resolve().as_uri())
        page.click(".finding summary")
        page.wait_for_selector(".finding[open] .port-list")
        page.get_by_role("button", name="Whole fabric").click()
        page.mouse.move(0, 0)
        ramps = page.locator("#ramps").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1280, "height": ramps["y"] + ramps["height"] + 20}
        page.screenshot(path=picture, full_page=True, clip=clip)


if __name__ == "__main__":
    take(ROOT / "docs/images/page.png")
