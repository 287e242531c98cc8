import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric.names import expand
from dlnet_cfg.workflows.export.slurm import hostlist
from tests.support import BASE, ROOT, cli
from tests.workflows.export.support import is_noted, written

TOPOLOGY = """
topology:
  layout: %s
  speed: 400G
  hosts: {names: "gpu[01-%d]", nic: connectx-7, rails: %s}
  leaf: {platform: eos, model: 7060DX5-64S}
  spine: {platform: eos, model: 7060DX5-64S}
"""
WRITTEN = """
switches:
  leaf[1-5]: {role: leaf, managed: false}
  spine[1-2]: {role: spine, managed: false}
  top1: {role: superspine, managed: false}
hosts:
  gpu[1-4]: {nic: connectx-7, rails: [eth0, eth1], ports: {stor0: {}}}
  nas1: {nic: connectx-7, ports: {eth0: {}}}
links:
  - {a: "leaf[1-4]:p1", b: "gpu[1-4]:eth0"}
"""
PODS = """
  - {a: "leaf[1-2]:up", b: "spine1:p[1-2]"}
  - {a: "leaf[3-4]:up", b: "spine2:p[1-2]"}
"""


def names(text):
    return [name for part in re.split(r",(?![^\[]*\])", text) for name in expand(part)]


def levels(done):
    """The hosts under each switch, level by level. It fails on anything but a tree."""
    assert done.code == 0, done.said
    below, depth, children = {}, {}, []
    for name, key, listed in re.findall(r"^SwitchName=(\S+) (Nodes|Switches)=(\S+)", done.out, re.MULTILINE):
        assert name not in below
        own = names(listed)
        children += own
        below[name] = own if key == "Nodes" else [host for child in own for host in below[child]]
        depth[name] = 0 if key == "Nodes" else depth[own[0]] + 1
    assert len(children) == len(set(children))
    return [[hostlist(below[name]) for name in below if depth[name] == at] for at in sorted(set(depth.values()))]


def slurm(folder, text):
    return cli("export", "slurm", written(folder, text))


def test_rails_that_reach_the_same_hosts_are_one_switch():
    assert levels(cli("export", "slurm", BASE)) == [["gpu[1-4]"]]


@pytest.mark.parametrize(
    ("shape", "groups"),
    [
        (("rail-optimized", 64, "'eth[0-3]'"), ["gpu[01-32]", "gpu[33-64]"]),
        (("rail-optimized", 64, "[[a0, a1], [b0, b1]]"), ["gpu[01-32]", "gpu[33-64]"]),
        (("top-of-rack", 24, "'eth[0-3]'"), ["gpu[01-08]", "gpu[09-16]", "gpu[17-24]"]),
    ],
)
def test_two_tiers(tmp_path, shape, groups):
    assert levels(slurm(tmp_path, TOPOLOGY % shape)) == [groups, [f"gpu[01-{shape[1]}]"]]


def test_pods_under_superspines(tmp_path):
    done = slurm(tmp_path, WRITTEN + PODS + '  - {a: "spine[1-2]:up", b: "top1:p[1-2]"}')
    assert levels(done) == [["gpu1", "gpu2", "gpu3", "gpu4"], ["gpu[1-2]", "gpu[3-4]"], ["gpu[1-4]"]]


def test_storage_joins_nothing(tmp_path):
    storage = """
  - {a: "leaf5:p[1-4]", b: "gpu[1-4]:stor0", network: storage}
  - {a: "leaf5:p5", b: "nas1:eth0", network: storage}
  - {a: "spine[1-2]:up", b: "top1:p[1-2]", network: storage}
"""
    done = slurm(tmp_path, WRITTEN + PODS + storage)
    assert levels(done)[-1] == ["gpu[1-2]", "gpu[3-4]"]
    assert is_noted(done, "spine[1-2]: no link joins these trees")
    assert is_noted(done, "gpu[1-4], nas1: ports that carry no jobs are left out (network storage)")
    assert is_noted(done, "nas1: left out")


def test_hosts_that_share_only_some_leaves_are_nearer_than_the_rest(tmp_path):
    more = '  - {a: "leaf1:p2", b: "gpu2:eth1"}\n  - {a: "leaf[1-4]:up", b: "spine1:p[1-4]"}'
    assert levels(slurm(tmp_path, WRITTEN + more))[1:] == [["gpu[1-2]", "gpu3", "gpu4"], ["gpu[1-4]"]]


def test_no_host_is_an_error(tmp_path):
    done = slurm(tmp_path, "switches: {leaf1: {role: leaf, platform: eos}}\nlinks: [{a: 'leaf1:Ethernet1'}]")
    assert (done.code, done.out) == (2, "")
    assert "nothing for Slurm" in done.said


@pytest.mark.slow
def test_the_largest_fabric_is_a_short_file():
    done = cli("export", "slurm", ROOT / "intent/131072-gpus.yaml")
    assert levels(done)[-1] == ["gpu[00001-16384]"]
    assert len(done.out) < 30_000


def test_only_a_last_number_is_folded():
    listed = hostlist(["r1n9", "r1n10", "r2n1", "n098", "n099", "n100", "n1-ib", "n2-ib", "7", "8"])
    assert listed == "7,8,n1-ib,n2-ib,n[098-100],r1n[9-10],r2n1"


@settings(max_examples=100)
@given(st.sets(st.text("a0019-", min_size=1, max_size=4), min_size=1))
def test_a_hostlist_stands_for_exactly_its_names(given_names):
    assert sorted(names(hostlist(given_names))) == sorted(given_names)
