"""Faults of configuration as the counters show them, and the table in the docs that accounts for each."""

import re

import pytest

from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lint import RULES
from dlnet_cfg.report import rules
from dlnet_cfg.verify.links import baseline
from tests.support import ROOT, intent
from tests.verify.links.scene import GB, Scene, gaps

NIC, PORT, UPLINK = "gpu1:eth0", "leaf1:Ethernet1/1", "leaf1:Ethernet33/1"
UNANSWERED = {"marks_received": 0, "cnps_sent": 0, "cnps_handled": 0}
VXLAN = "policy: {encapsulation: vxlan}"

# The finding, what the intent adds to the usual one, and what the counters show.
SIGNATURES = {
    "egress drops": ("lossless-drops", "", lambda s: s.count(PORT, drops={3: 5})),
    "drops despite pauses": ("lossless-drops", "", lambda s: s.count(PORT, ingress_drops={-1: 5})),
    "drops without pauses": ("lossless-drops", "", lambda s: s.count(NIC, drops={3: 5}, pauses_sent={3: 0})),
    "pauses unheard": (
        "lossless-drops",
        "",
        lambda s: s.count(PORT, ingress_drops={3: 5}).count(NIC, pauses_received={3: 0}),
    ),
    "NIC misplaces": ("rdma-in-wrong-priority", "", lambda s: s.count(NIC, tx_bytes={0: 20 * GB, 3: 0})),
    "switch misplaces": ("rdma-in-wrong-priority", "", lambda s: s.count(*s.on("leaf1"), tx_bytes={1: 20 * GB, 3: 0})),
    "no marks": ("pauses-without-marks", "", lambda s: s.count(*s.on("spine1"), marks={3: 0})),
    "no CNPs": ("nic-cc-disabled", "", lambda s: s.count(NIC, **UNANSWERED)),
    "CNPs ignored": ("nic-cc-disabled", "", lambda s: s.count(*s.on("gpu"), cnps_handled=0)),
    "marks lost": (
        "ecn-lost-at-decap",
        VXLAN,
        lambda s: s.count(*s.on("gpu"), **UNANSWERED).count(
            *(str(s.ports[nic].peer) for nic in s.on("gpu")), marks={3: 0}
        ),
    ),
    "stray pauses": ("pfc-priority-mismatch", "", lambda s: s.count(NIC, pauses_sent={3: 300, 4: 50})),
    "oversize": ("path-mtu-too-small", "", lambda s: s.count(UPLINK, oversize=900).count(NIC, retransmits=900)),
    "false trip": ("watchdog-timers-wrong", "", lambda s: s.pause(NIC, 5, flowing=20 * GB, watchdog=0.1)),
    "slow receiver": ("slow-receiver", "", lambda s: s.pause(NIC, 40_000, flowing=9 * GB)),
    "retransmits": ("rdma-retransmits", "", lambda s: s.count(NIC, retransmits=900)),
    "spraying": (
        "spraying-without-reordering",
        "policy: {load_balancing: flowlet}",
        lambda s: s.count(NIC, sequence_errors=900),
    ),
    "hot uplink": (
        "ecmp-low-entropy",
        "",
        lambda s: s.count(UPLINK, tx_bytes={3: 48 * GB}).count("leaf1:Ethernet35/1", tx_bytes={3: GB}),
    ),
    "slow uplink": ("link-slow", "", lambda s: s.show(UPLINK, speed=100 * GB)),
    "lost uplink": ("link-missing", "", lambda s: s.show(UPLINK, up=False)),
    "more pauses": ("link-below-baseline", "", lambda s: s.pause(PORT, 8000, flowing=20 * GB)),
}


def scene_of(folder, text):
    return Scene(load_fabric(intent(folder, text))) if text else Scene()


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signatures")
    baseline.save(Scene().health().inquiry, folder / "usual.json")
    usual = baseline.load(folder / "usual.json", Scene().fabric)
    return {name: fault(scene_of(folder, text)).verify(usual).findings for name, (_, text, fault) in SIGNATURES.items()}


def table():
    text = (ROOT / "docs/verify/links.md").read_text().partition("## Faults that show in live state")[2]
    rows = [line.split(" | ") for line in text.splitlines() if line.startswith("| `")]
    return {fault: re.findall("`(.*?)`", row[1]) for row in rows for fault in re.findall("`(.*?)`", row[0])}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_signature_is_one_finding(found, name):
    assert [each.rule for each in found[name]] == [SIGNATURES[name][0]]


def test_every_candidate_is_a_rule_of_the_linter(found):
    lists = [re.search(r"fit any of (.*?)\.", each.fix) for findings in found.values() for each in findings]
    assert {name for listed in filter(None, lists) for name in listed[1].split(", ")} <= RULES.keys()


def test_the_docs_account_for_every_fault_that_shows_in_live_state(shared):
    rows = [line.split(" | ") for line in (shared / "reference/faults.md").read_text().splitlines()]
    assert table().keys() == {row[0][2:] for row in rows if len(row) > 4 and "L" in row[4].split()}


@pytest.mark.parametrize(("fault", "ways"), table().items())
def test_each_way_in_the_docs_finds_its_fault(found, fault, ways):
    findings = [each for findings in found.values() for each in findings]
    assert ways
    for way in ways:
        if way == "lint --live":
            assert RULES[fault].checks
        elif way.startswith("verify ") or way == "audit":
            package = {"audit": "lint/audited.py"}.get(way, f"{way.replace(' ', '/')}/*.py")
            assert any(f'"{fault}"' in path.read_text() for path in (ROOT / "dlnet_cfg").glob(package))
        else:
            # A lost or slow uplink is the fault itself, under its plainer name.
            named = way in (fault, "link-slow", "link-missing")
            assert any(each.rule == way and (named or fault in each.fix) for each in findings), way
    assert fault in rules.names()


@pytest.mark.parametrize(
    ("mode", "names"),
    [
        ("{mode: pfc-only}", ["no marks", "no CNPs", "CNPs ignored"]),
        ("{dcqcn: {enabled: false}}", ["no CNPs", "CNPs ignored"]),
        ("{mode: lossy}", ["egress drops", "drops despite pauses", "retransmits", "no marks"]),
    ],
)
def test_what_the_mode_does_not_promise_is_no_fault(tmp_path, mode, names):
    scene = scene_of(tmp_path, f"policy: {mode}")
    for name in names:
        SIGNATURES[name][2](scene)
    assert scene.verify().findings == []


def test_the_wrong_priority_is_a_warning_in_lossy_mode(tmp_path):
    found = SIGNATURES["NIC misplaces"][2](scene_of(tmp_path, "policy: {mode: lossy}")).only("rdma-in-wrong-priority")
    assert (found.severity, found.message) == ("warning", f"{NIC} sends 152.0 Gb/s of RDMA in priority 0 and not 3")


def test_a_switch_is_not_blamed_alone_for_nics_that_hide_their_priority():
    scene = Scene().without("spine1", "spine2")
    scene.count(*scene.on("leaf1"), tx_bytes={0: 20 * GB, 3: 0}).count(*scene.on("gpu"), tx_bytes=None)
    found = scene.only("rdma-in-wrong-priority")
    assert found.devices == ("leaf1", "gpu1", "gpu2", "gpu3", "gpu4")
    assert "app-traffic-class-unset" in found.fix


@pytest.mark.parametrize(
    "innocent",
    [
        lambda s: s.count(NIC, tx_bytes={0: 25 * GB, 3: 20 * GB}),  # TCP beside RDMA
        lambda s: s.count(NIC, tx_bytes={0: 0, 3: GB}),  # RDMA in loopback
        lambda s: s.count(PORT, marks={3: 0}).count(NIC, **UNANSWERED),  # one port without congestion
        lambda s: s.count(UPLINK, oversize=5_000_000),  # a chip that calls every jumbo frame oversize
        lambda s: s.count(UPLINK, oversize=5_000_000).count(NIC, retransmits=0.3),
        lambda s: s.count(NIC, retransmits=0.3),
        lambda s: s.count(*s.on("spine1"), marks={3: 0}, pauses_sent={3: 2}),
    ],
)
def test_what_only_looks_like_a_fault(innocent):
    assert innocent(Scene()).verify().findings == []


def test_marks_that_no_switch_counts_are_not_taken_for_none():
    scene = Scene()
    found = scene.count(*scene.on("leaf"), *scene.on("spine"), marks={3: 0}).verify()
    assert found.findings == []
    (reason,) = gaps(found, "pauses-without-marks")
    assert "turn on the ECN counters; to count marks on eos, add `random-detect ecn count`" in reason


def test_an_idle_fabric_says_that_it_proves_nothing():
    scene = Scene()
    quiet = {"tx_bytes": {0: 900, 3: 0}, "packets": 5, "pauses_sent": {3: 0}, "pauses_received": {3: 0}}
    found = scene.count(*scene.ports, marks={3: 0}, rdma_tx_bytes=0, **quiet, **UNANSWERED).verify()
    assert (found.findings, found.details["idle"], found.covered) == ([], True, "16 links, idle, over 10s")
    ((reason, devices),) = gaps(found, "lossless-drops").items()
    assert ("proves nothing about congestion" in reason, len(devices)) == (True, 8)


def test_a_load_that_is_not_shown_is_not_called_idle():
    scene = Scene()
    found = scene.count(*scene.ports, tx_bytes=None, packets=None, rdma_tx_bytes=None).verify()
    assert (found.details["idle"], found.covered) == (None, "16 links over 10s")
    assert "no counter shows that it carried load" in next(iter(gaps(found, "lossless-drops")))


def test_drops_in_queues_that_are_counted_together_are_no_pass():
    found = Scene().count(UPLINK, drops={3: 0, -1: 50}).verify()
    assert [(each.rule, each.devices) for each in found.not_checked] == [("lossless-drops", (UPLINK.split(":")[0],))]


def test_a_switchs_own_detection_time_counts_where_the_intent_gives_none(tmp_path):
    def rules(**state):
        scene = scene_of(tmp_path, "policy: {watchdog: {detect: keep, restore: keep}}")
        scene.pause(NIC, 20, flowing=20 * GB, watchdog=0.1).show(str(scene.ports[NIC].peer), **state)
        return [finding.rule for finding in scene.verify().findings]

    assert rules(watchdog_detect=600 * 10**6) == ["watchdog-timers-wrong"]
    assert rules() == ["pause-storm"]
