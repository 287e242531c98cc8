"""People cable from these names and ports: an expectation here is never to be changed."""

import hashlib
import re

import pytest
from ruamel.yaml import YAML

from dlnet_cfg.intent import load_fabric
from tests.intent.topology.support import build, cables, census, complaints, hosts, lint, ratio, small, tier
from tests.support import ROOT

X6 = "7060X6-64PE"
TWO_TIERS = {"leaf": tier(), "spine": tier()}
PODS = {
    "hosts": {"nic": "connectx-7", "rails": "eth[0-7]"},
    **TWO_TIERS,
    "superspine": tier(X6),
    "pods": {
        "a": {"hosts": {"names": "a[1-32]"}},
        "b": {"hosts": {"names": "b[1-64]"}, "leaf": {"model": X6}},
    },
}
LAYOUTS = {
    "one switch": {"hosts": hosts(8), "leaf": tier()},
    "one rail": {"hosts": hosts(64, 1), **TWO_TIERS},
    "rails": {"hosts": hosts(128), **TWO_TIERS, "superspine": tier()},
    "small": {"hosts": hosts(3, 2), **TWO_TIERS},
    "racks": {"layout": "top-of-rack", "hosts": hosts(18), **TWO_TIERS},
    "planes": {"speed": "200G", "hosts": hosts(16, 4, 2), **TWO_TIERS},
    "fast uplinks": {"hosts": hosts(64), "leaf": tier(X6), "spine": tier(X6, speed="800G")},
    "chassis": {"speed": "200G", "hosts": hosts(64, 2), "leaf": tier("7388X5"), "spine": tier("7388X5")},
    "growing": {"hosts": hosts(40), "grow_to": 256, **TWO_TIERS},
    "three tiers": {"hosts": hosts(20, 2), "leaf": small(), "spine": small(), "superspine": small()},
    "pods": PODS,
}


def digest(fabric):
    lines = sorted(f"{port} {port.peer} {port.cable.speed}" for port in fabric.ports)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("layout", "devices", "pinned"),
    [
        ("one switch", (8, 1, 0, 0), "c6abc6de607adf4f"),
        ("one rail", (64, 1, 0, 0), "5fc679633f1e35f0"),
        ("rails", (128, 32, 16, 0), "d4f1d697f239697a"),
        ("small", (3, 2, 2, 0), "20c1ed45b77042cf"),
        ("racks", (18, 5, 4, 0), "602f853da51223e3"),
        ("planes", (16, 8, 4, 0), "9ea69cf145dc432a"),
        ("fast uplinks", (64, 8, 4, 0), "b141d35b1927aef6"),
        ("chassis", (64, 2, 2, 0), "19df274518475f56"),
        ("growing", (40, 16, 32, 0), "ed7761a8876ad301"),
        ("three tiers", (20, 10, 12, 8), "ee76d8e9b1bf9256"),
        ("pods", (96, 16, 32, 8), "03ab42c1a542f372"),
    ],
)
def test_layouts_are_pinned_and_lint_clean(layout, devices, pinned):
    fabric = build(LAYOUTS[layout])
    assert (census(fabric), digest(fabric)) == (devices, pinned)
    assert lint(LAYOUTS[layout]) == []


@pytest.mark.parametrize(
    ("layout", "port", "peer"),
    [
        ("one switch", "gpu2:eth1", "leaf01:Ethernet10/1"),
        ("rails", "gpu1:eth7", "leaf08:Ethernet1/1"),
        ("rails", "gpu34:eth0", "leaf09:Ethernet2/1"),
        ("rails", "leaf01:Ethernet33/1", "spine01:Ethernet1/1"),
        ("rails", "leaf32:Ethernet64/1", "spine16:Ethernet64/1"),
        ("small", "leaf02:Ethernet61/1", "spine01:Ethernet3/1"),
        ("racks", "gpu6:eth2", "leaf02:Ethernet11/1"),
        ("planes", "gpu2:eth1p1", "leaf06:Ethernet1/5"),
        ("fast uplinks", "gpu64:eth0", "leaf01:Ethernet32/5"),
        ("fast uplinks", "leaf01:Ethernet34/1", "spine01:Ethernet2/1"),
        ("chassis", "gpu18:eth0", "leaf01:Ethernet3/1/5"),
        ("three tiers", "spine06:Ethernet7/1", "superspine04:Ethernet3/1"),
        ("pods", "a-spine02:Ethernet49/1", "superspine01:Ethernet5/1"),
        ("pods", "b-spine01:Ethernet37/1", "superspine01:Ethernet19/1"),
        ("pods", "b2:eth0", "b-leaf01:Ethernet1/5"),
    ],
)
def test_ports_follow_the_manual(layout, port, peer):
    assert cables(build(LAYOUTS[layout]))[port] == peer


def test_an_oversubscribed_layout_is_pinned():
    fabric = build({"hosts": hosts(96), **TWO_TIERS}, requirements={"oversubscription": 3})
    assert (census(fabric), ratio(fabric.devices["leaf01"]), digest(fabric)) == ((96, 16, 4, 0), 3, "aed9153ace541c9a")


@pytest.mark.parametrize(
    ("gpus", "devices", "pinned"),
    [
        (1024, (128, 32, 16, 0), "9ae6f5c393a8d80d"),
        (16384, (2048, 256, 256, 128), "d52e5da10feb2551"),
        pytest.param(131072, (16384, 2048, 2048, 1024), "b23768eab6a7f8bd", marks=pytest.mark.slow),
    ],
)
def test_the_examples_are_short_pinned_and_clean(gpus, devices, pinned):
    path = ROOT / f"intent/{gpus}-gpus.yaml"
    fabric = load_fabric(path)
    assert (census(fabric), digest(fabric)) == (devices, pinned)
    assert len(path.read_text().splitlines()) < 40
    assert complaints(path) == []


def test_the_manual_s_topologies_lint_clean():
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/topology.md").read_text(), re.DOTALL)
    assert [lint(YAML(typ="safe").load(block)["topology"]) for block in blocks] == [[], []]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("l{n}", "l1 l2 l3 l4 l5 l6 l7 l8"),
        ("p{plane}-{n:03}", "p1-001 p1-002 p2-001 p2-002 p1-003 p1-004 p2-003 p2-004"),
        ("g{group}p{plane}r{rail}", "g1p1r0 g1p1r1 g1p2r0 g1p2r1 g2p1r0 g2p1r1 g2p2r0 g2p2r1"),
    ],
)
def test_name_templates(names, expected):
    fabric = build({"hosts": hosts(8, 2, 2), "leaf": small(names=names), "spine": small()})
    assert [name for name, device in fabric.devices.items() if device.role == "leaf"] == expected.split()


def test_pods_that_share_a_template_number_on_past_their_growth():
    fabric = build(PODS | {"leaf": tier(names="leaf{n}"), "grow_to": 64})
    assert cables(fabric)["b1:eth0"] == "leaf17:Ethernet1/1"


def test_a_group_keeps_its_own_places():
    def grown(count):
        return cables(build({"hosts": [hosts(count, grow_to=40), hosts(4, 4, prefix="small")], **TWO_TIERS}))

    assert grown(3)["small1:eth0"] == "leaf09:Ethernet9/1"
    assert grown(3).items() < grown(40).items()


def test_tiers_give_their_downlinks_speed_length_and_origin():
    fabric = build({"hosts": hosts(2), "leaf": tier(X6, length="3m"), "spine": tier(X6, speed="800G", length="50m")})
    seen = {(port.cable.speed // 10**9, port.cable.length, port.cable.origin.text[:7]) for port in fabric.ports}
    assert seen == {(400, 3, "  leaf:"), (800, 50, "  spine")}
    assert {device.origin.text[:7] for device in fabric.devices.values()} == {"  hosts", "  leaf:", "  spine"}


def test_an_including_file_outranks_the_topology_that_it_changes(work):
    text = "topology: {speed: 400G, hosts: {names: 'h[1-2]', nic: connectx-7, rails: eth0}, leaf: {platform: eos}}"
    work.write(f"include: base.yaml\n{text}", "site.yaml")
    fabric = work.fabric("topology: {leaf: {model: 7060DX5-32}}", "include: site.yaml")
    assert fabric.devices["h1"].origin.file == "site.yaml"
    assert fabric.devices["h1"].origin.rank > fabric.devices["gpu1"].origin.rank
    assert fabric.devices["leaf01"].hardware.model == "7060DX5-32"


def test_written_devices_and_links_stand_beside_it():
    fabric = build(
        {"hosts": hosts(32, ports={"stor0": {}}), "leaf": tier(ports="Et[1-60]/1"), "spine": tier()},
        switches={"store1": {"role": "leaf", **tier()}},
        links=[{"a": "store1:Et[1-32]/1", "b": "gpu[1-32]:stor0"}, {"a": "store1:Et64/1", "b": "leaf01:Et64/1"}],
    )
    assert cables(fabric)["gpu32:stor0"] == "store1:Ethernet32/1"
    assert cables(fabric)["leaf01:Ethernet64/1"] == "store1:Ethernet64/1"


def test_a_tier_takes_a_switch_s_keys():
    leaf = tier(queue_keyword="tx-queue", limits={"cell": "200B"}, release="4.33")
    fabric = build({"hosts": hosts(2, 2), "leaf": leaf, "spine": {"managed": False, "ports": "p[1-8]"}})
    hardware = fabric.devices["leaf01"].hardware
    assert (hardware.options, hardware.chip.cell, hardware.release) == ((("queue_keyword", "tx-queue"),), 200, "4.33")
    assert not fabric.devices["spine01"].managed
    assert list(fabric.devices["spine01"].ports) == ["p1", "p2"]


def test_pods_of_two_platforms_meet_at_the_superspines():
    other = {"platform": "cumulus", "model": "SN5600"}
    pod = {"hosts": hosts(6, 2, prefix="b"), "leaf": other, "spine": other | {"speed": "800G"}}
    fabric = build({**TWO_TIERS, "superspine": tier(), "pods": {"a": {"hosts": hosts(6, 2)}, "b": pod}})
    assert [cables(fabric)[f"b{host}:eth0"] for host in (2, 3)] == ["b-leaf01:swp1s1", "b-leaf01:swp2s0"]
    below = {port.peer.hardware.platform for port in fabric.devices["superspine01"].ports.values()}
    assert below == {"eos", "cumulus"}
    assert all(ratio(device) <= 1 for device in fabric.devices.values() if not device.is_host)
