"""The page in headless Chromium. Any error in its console, or any request that it makes, fails the test."""

import shutil

import pytest
from playwright.sync_api import expect

from dlnet_cfg.report.html import page as page_of
from tests.report.html import pages
from tests.report.html.pages import EIGHT, FAULTS, LARGE, MARKUP, MIXED, ODD, PLANES, THOUSAND, TOP_OF_RACK, linted
from tests.support import Site, cli

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")]

# The labels that overlap another, or leave their picture.
CLASHES = """() => [...document.querySelectorAll("#canvas > svg, .ramp > svg")].flatMap((picture) => {
  const frame = picture.getBoundingClientRect();
  const labels = [...picture.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const strays = (box) => box.left < frame.left - 2 || box.right > frame.right + 2;
  return labels
    .filter(([text, box]) => text && (strays(box) || labels.some(([, other]) => other !== box && meet(box, other))))
    .map(([text]) => text);
})"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with pages.chromium() as started:
        yield started


@pytest.fixture
def opened(browser, tmp_path):
    path, complaints, requests = tmp_path / "page.html", [], []
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(text):
        path.write_text(text)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert (complaints, requests) == ([], [path.as_uri()])


def names(page, selector):
    return page.locator(f"#canvas {selector} > title").all_text_contents()


def rules(page):
    return page.locator(".finding:not([hidden])").evaluate_all("all => all.map((each) => each.dataset.rule)")


def chip(page, name):
    return page.locator(f"#canvas .chip[aria-label^='{name}']")


def select(page, rule):
    page.click(f".finding[data-rule='{rule}'] summary")
    expect(page.locator(".finding[open] .port-list")).to_be_visible()


def test_only_the_faulty_links_are_marked(opened, tmp_path):
    page = opened(linted(tmp_path, FAULTS))
    assert names(page, ".edge.error") == ["2 links from spine1 to leaf2"]
    assert names(page, ".edge.warning") == ["2 links from spine1 to leaf1"]
    assert len(names(page, ".edge")) == 12
    assert names(page, ".chip.error") == ["leaf2, rail 1, with errors"]
    heights = [chip(page, name).bounding_box()["y"] for name in ("spine2", "leaf1", "gpu1")]
    assert heights == sorted(set(heights))


def test_a_finding_shows_its_ports_line_effect_and_fix(opened, tmp_path):
    page = opened(linted(tmp_path, FAULTS))
    select(page, "pfc-missing-on-hop")
    assert names(page, ".edge.picked") == ["2 links from spine1 to leaf2"]
    detail = page.locator(".finding[open]")
    assert detail.locator("mark").first.inner_text() == "false"
    for text in ("leaf2:Ethernet33/1 to spine1:Ethernet3/1", "drops RoCE", "Set pfc: true"):
        assert text in detail.inner_text()
    page.keyboard.press("Escape")
    assert (names(page, ".picked"), detail.count()) == ([], 0)


def test_filters_narrow_the_list_and_the_marks(opened, tmp_path):
    page = opened(linted(tmp_path, FAULTS))
    every = rules(page)
    page.click("#filters [data-severity=error]")
    assert (rules(page), names(page, ".edge.error")) == (every[1:], [])
    page.click("#filters [data-severity=error]")
    page.select_option("#rule", "pfc-missing-on-hop")
    assert (rules(page), names(page, ".edge.warning")) == (["pfc-missing-on-hop"], [])
    page.select_option("#rule", "")
    page.fill("#search", "LEAF1 bisection")  # the page itself says leaf[1-2]
    assert rules(page) == ["bisection-bandwidth"]
    page.fill("#search", "no such thing")
    assert page.inner_text("#list") == "No finding matches."


def test_a_device_or_a_link_shows_its_findings(opened, tmp_path):
    page = opened(linted(tmp_path, FAULTS))
    every = rules(page)
    chip(page, "spine1").click()
    assert "pfc-before-ecn" in rules(page)
    assert "pfc-missing-on-hop" not in rules(page)
    assert "Not checked: headroom-too-small" in page.inner_text("#inspector")
    page.locator("#canvas .edge.error").click()
    assert rules(page)[0] == "pfc-missing-on-hop"
    assert page.locator(".finding.warning:not([hidden])").count() == 0
    assert page.locator("#inspector li").count() == 2
    page.click("#narrowed button")
    assert page.evaluate("document.activeElement.textContent") == "Whole fabric"
    assert rules(page) == every


def test_a_ramp_selects_its_ports(opened, tmp_path):
    page = opened(linted(tmp_path, FAULTS))
    late = page.locator(".ramp").first
    assert late.locator(".pause").first.bounding_box()["x"] < late.get_by_text("1MiB", exact=True).bounding_box()["x"]
    late.get_by_role("button").click()
    assert page.locator("#inspector li b").all_text_contents() == ["spine1:Ethernet1/1"]


def test_the_keyboard_opens_a_group_and_selects_a_device(opened, tmp_path):
    page = opened(linted(tmp_path, "", THOUSAND))

    def tab_to(label):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.ariaLabel") == label:
                return page.keyboard.press("Enter")
        pytest.fail(f"{label} is not in the tab order")

    tab_to("Open Group 2")
    tab_to("leaf09, rail 0")
    assert page.inner_text("#inspector h3") == "leaf09"
    assert page.evaluate("document.activeElement.ariaLabel") == "leaf09, rail 0"
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    assert page.locator("#canvas .column").count() == 4


def test_a_large_fabric_is_folded_and_a_finding_opens_its_group(opened, tmp_path):
    text = linted(tmp_path, "overrides: [{match: {devices: gpu1500, ports: eth5}, policy: {mtu: 1500}}]", LARGE)
    page = opened(text)
    assert len(text) < 200_000
    assert page.locator("#canvas *").count() < 1000
    assert names(page, ".column") == ["Pod 1", "Pod 2", "Pod 3, 1 with errors", "Pod 4"]
    page.get_by_text("Pod 2 \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}").click()
    assert (len(names(page, ".column")), page.evaluate(CLASHES)) == (8, [])
    page.get_by_role("button", name="Open 128 superspines").click()
    assert len(names(page, ".chip")) == 128
    select(page, "host-mtu-mismatch")
    assert page.locator("#trail button").all_text_contents() == ["Whole fabric", "Pod 3", "Group 8"]
    assert names(page, ".chip.picked") == ["gpu1500, with errors"]
    assert names(page, ".edge.error") == ["leaf190:Ethernet14/5 to gpu1500:eth5"]


def test_a_long_list_of_ports_comes_in_pages(opened, tmp_path):
    page = opened(linted(tmp_path, "policy: {classes: {roce: {pfc: false}}}", THOUSAND))
    select(page, "pfc-missing-on-hop")
    assert page.inner_text(".finding[open] .where").startswith("4,096 ports on gpu[001-128], leaf[01-32]")
    page.click(".finding[open] .more")
    assert page.locator(".finding[open] .port-list li").count() == 208


def test_storage_loose_ports_and_unmanaged_switches(opened, tmp_path):
    page = opened(linted(tmp_path, ODD))
    assert names(page, ".chip.unmanaged") == ["border1, not managed"]
    assert names(page, ".stub") == ["8 ports with no known peer"]
    assert "leaf1:Ethernet41/1 to leaf2:Ethernet41/1" in names(page, ".edge")
    assert page.locator("#networks button:has(.error)").all_text_contents() == ["storage"]
    select(page, "ecn-missing-on-hop")
    assert names(page, ".chip.picked") == ["stor2, with errors"]


@pytest.mark.parametrize(
    ("text", "base"),
    [(FAULTS, EIGHT), ("", MIXED), (TOP_OF_RACK, THOUSAND), (PLANES, THOUSAND)],
    ids=["faults", "mixed", "top-of-rack", "planes"],
)
def test_labels_stay_apart_at_any_width(opened, tmp_path, text, base):
    page = opened(linted(tmp_path, text, base))
    for width in (1920, 1100, 360):
        page.set_viewport_size({"width": width, "height": 768})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert page.evaluate(CLASHES) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("drawn", [True, False])
def test_markup_stays_text_when_the_script_shows_it(opened, tmp_path, drawn):
    report, fabric = pages.marked_up(tmp_path)
    page = opened(page_of(report, fabric if drawn else None))
    if drawn:
        page.click(".finding summary")
    expect(page.locator(".finding .port-list b")).to_have_text([f"{MARKUP}:{MARKUP}", f"elsewhere:{MARKUP}"])
    if drawn:
        page.click("#canvas .chip.unreachable")
        assert page.inner_text("#inspector h3") == MARKUP
        assert f"Unreachable: {MARKUP}" in page.inner_text("#inspector")
    assert page.title().startswith(MARKUP)
    assert page.locator("img").count() == 0


def test_a_live_fabric_shows_what_is_dead_and_what_was_left_out(opened, tmp_path):
    with Site(tmp_path, EIGHT) as site:
        site.fault("spine2", "unreachable")
        done = cli("lint", site.intent, "--live", "--access", site.access, "--limit", "spine*", "--format", "html")
    page = opened(done.out)
    assert done.code == 3
    assert names(page, ".chip.unreachable") == ["spine2, unreachable"]
    assert len(names(page, ".chip.unread")) == 6
    assert names(page, ".chip.error") == ["spine1, with errors"]
