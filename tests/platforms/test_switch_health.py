import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg import lab, platforms
from dlnet_cfg.fabric.counters import Light
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lab.forwarding import Optic
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.switch_health import level, light
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify.outputs import live
from tests.platforms.cumulus import test_counters as cumulus
from tests.platforms.eos import test_counters as eos
from tests.platforms.junos import test_counters as junos
from tests.platforms.nxos import test_counters as nxos
from tests.platforms.sonic import test_counters as sonic
from tests.support import MIXED, Site, cli, until

TEXTS = {
    "eos": eos.LINKS + eos.DETAIL,
    "nxos": nxos.TEXT + nxos.QUEUING,
    "junos": junos.TEXT + junos.OPTICS,
    "sonic": sonic.TEXT,
    "cumulus": cumulus.TEXT + cumulus.MODULES,
}
# In the mixed fabric: a port with a marginal optic, and one without a fault.
PORTS = {
    "eos": ("leaf1", "Ethernet1/1", "Ethernet2/1"),
    "nxos": ("spine1", "Ethernet1/2", "Ethernet1/3"),
    "junos": ("spine2", "et-0/0/1", "et-0/0/2"),
    "sonic": ("leaf2", "Ethernet0", "Ethernet8"),
    "cumulus": ("leaf3", "swp1", "swp2"),
}
ERRORS = ("fcs_errors", "symbol_errors", "fec_uncorrectable")
UNREAD = {"nxos": "fec_uncorrectable", "sonic": "symbol_errors", "cumulus": "fcs_errors"}


@pytest.mark.parametrize("text", ["N/A", "--", "-", "", "1.43 MB", "1,23", "-4", "9" * 5000, "٣", None, True, 1.5, -1])
def test_only_an_exact_count_is_one(text):
    assert shown.count(text) is None


def test_power_is_in_dbm_and_thresholds_that_are_all_alike_are_none():
    assert [level(text) for text in ("0.1 mW", "1.0 mW / 0.01 dBm", "0.0 mW / - Inf dBm", "3")] == [
        -10,
        0.01,
        -40,
        None,
    ]
    assert light("rx", "2", "-1.5", ["0.00"] * 4) == (Light("rx", 2, -1.5),)
    assert light("rx", 1, "nan") == ()


def test_a_reply_that_is_cut_short_hides_no_other():
    text = 'a#show one\n{\n "x": {\n  "y": 1\na#show two\n{"z": 2}\n' + "[{" * 5000
    assert [reply.data for reply in shown.replies("", text)] == [{"z": 2}]


@pytest.mark.parametrize("name", TEXTS)
def test_another_systems_outputs_show_no_errors(name):
    others = {other: text for other, text in TEXTS.items() if other != name}
    assert not [port for port, each in platforms.get(name).health(others).items() if each.fcs_errors or each.drops]


@settings(max_examples=60)
@given(st.sampled_from(list(TEXTS)), st.integers(0, 3000), st.integers(0, 200), st.text("\n -09:.{<|", max_size=4))
def test_a_damaged_output_gives_only_ports(name, start, length, noise):
    platform, text = platforms.get(name), TEXTS[name]
    found = platform.health({"saved": text[:start] + noise + text[start + length :]})
    assert all(port[:3] == PORTS[name][1][:3] or port.lower().startswith("po") for port in found)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("health"), MIXED) as site:
        site.pushed()
        site.edit("leaf1", "interface Ethernet2/1\nuc-tx-queue 3\nrandom-detect ecn count")
        lab.restart_jobs(site.lab)
        for device, marginal, _ in PORTS.values():
            lab.fault(site.lab, device, "marginal-optic", marginal)
        yield site


def ask(site, device, job):
    found = live([load_fabric(site.intent).devices[device]], load_access(site.access), 1, lambda _, driver: job(driver))
    assert found.devices == {device: None}
    return found.results[device]


def probe(site, name):
    """Also as one saved file, which must read the same."""
    platform = platforms.get(name)
    capture = ask(site, PORTS[name][0], lambda driver: driver.probe())
    found = platform.health(capture)
    assert platform.health({"saved": "".join(f"sw# {command}\n{text}\n" for command, text in capture.items())}) == found
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTS)
def test_a_driver_reads_what_the_lab_counted(site, name):
    device, marginal, healthy = PORTS[name]
    until(lambda: lab.traffic(site.lab)[device][marginal]["fcs_errors"])
    writes, before = site.writes(), lab.traffic(site.lab)[device]
    found = probe(site, name)
    after = lab.traffic(site.lab)[device]
    for field in ERRORS:
        count = getattr(found[marginal], field)
        if UNREAD.get(name) == field:
            assert count is None
        else:
            assert before[marginal][field] <= count <= after[marginal][field]
            assert getattr(found[healthy], field) == 0
    port, optic = found[healthy], Optic()
    assert (port.up, port.speed, port.link_downs) == (True, 400 * 10**9, after[healthy]["link_downs"])
    assert {lane[2:] for lane in port.light} == {(optic.rx, *optic[2:]), (optic.tx, *optic[2:])}
    assert {lane.direction for lane in found[marginal].light if lane.power < lane.low_warning} == {"rx"}
    counted = {
        "tx_bytes": port.tx_bytes,
        "drops": port.drops,
        "pause_tx": port.pauses_sent,
        "pause_rx": port.pauses_received,
    }
    for field, counts in (counted | {"ecn_marks": port.marks}).items():
        assert sum(before[healthy][field]) <= sum(counts.values()) <= sum(after[healthy][field])
    assert all((port.tx_bytes[3], port.marks[3], port.pause_frames))
    assert site.writes() == writes


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTS)
def test_speed_light_and_neighbours_follow_the_cable(site, name):
    device, one, other = PORTS[name]

    def neighbours():
        found = ask(site, device, lambda driver: driver.neighbours())
        return {each.port[-3:]: (each.device, each.labels[0]) for each in found}

    before = neighbours()
    lab.swap(site.lab, f"{device}:{one}", f"{device}:{other}")
    lab.fault(site.lab, device, "slow-link", one)
    until(lambda: all(lab.traffic(site.lab)[device][port]["up"] for port in (one, other)))
    assert neighbours()[one[-3:]] == before[other[-3:]]
    lab.fault(site.lab, device, "unplugged", other)
    found = probe(site, name)
    assert (found[one].speed, found[other].up, found[other].speed) == (200 * 10**9, False, None)
    assert all(lane.power < lane.low_alarm for lane in found[other].light if lane.direction == "rx")


@pytest.mark.slow
def test_eos_says_how_to_count_marks_and_doing_so_is_no_drift(site):
    assert site.diff("--limit", "leaf1").code == 0
    site.edit("leaf1", "interface Ethernet2/1\nuc-tx-queue 3\nno random-detect ecn count")
    done = cli("verify", "links", site.intent, "--access", site.access, "--limit", "leaf1", "--interval", "1s")
    site.edit("leaf1", "interface Ethernet2/1\nuc-tx-queue 3\nrandom-detect ecn count")
    assert "add `random-detect ecn count`" in done.said
