"""How fabrics fold."""

from collections import Counter

import pytest

from dlnet_cfg.fabric.names import summary
from dlnet_cfg.report.html import pods
from tests.report.html.pages import EIGHT, MIXED, ODD, PLANES, THOUSAND, TOP_OF_RACK, fabric_of

PODS = """
topology:
  hosts: {names: null}
  superspine: {platform: eos, model: 7060X6-64PE}
  pods: {a: {hosts: {names: "a-gpu[01-32]"}}, b: {hosts: {names: "b-gpu[01-64]"}}}
"""


def networks_of(fabric):
    return pods.networks(list(fabric.devices.values()))


def members(scope):
    return [*scope.devices, *(device for part in scope.parts for device in members(part))]


def named(devices):
    return summary(device.name for device in devices)


def test_hosts_that_share_leaves_are_a_group_under_the_spines(tmp_path):
    (network,) = networks_of(fabric_of(tmp_path, base=THOUSAND))
    assert named(network.devices) == "spine[01-16]"
    assert [part.name for part in network.parts] == ["Group 1", "Group 2", "Group 3", "Group 4"]
    assert named(network.parts[1].devices) == "gpu[033-064], leaf[09-16]"


def test_pods_hold_their_spines_and_groups(tmp_path):
    (network,) = networks_of(fabric_of(tmp_path, PODS, THOUSAND))
    assert {device.role for device in network.devices} == {"superspine"}
    assert [(pod.name, len(pod.parts)) for pod in network.parts] == [("Pod 1", 0), ("Pod 2", 2)]
    assert [{device.name[:2] for device in members(pod)} for pod in network.parts] == [{"a-"}, {"b-"}]


def test_many_racks_fold_again_and_have_no_rail(tmp_path):
    fabric = fabric_of(tmp_path, TOP_OF_RACK, THOUSAND)
    (network,) = networks_of(fabric)
    assert [part.name for part in network.parts][-1] == "Groups 22\N{EN DASH}24"
    assert [part.name for part in network.parts[-1].parts] == ["Group 22", "Group 23", "Group 24"]
    assert Counter(members(network)) == Counter(fabric.devices.values())
    assert pods.rails(fabric) == {}


def test_each_network_stands_apart(tmp_path):
    compute, storage = networks_of(fabric_of(tmp_path, ODD))
    assert (compute.name, named(members(compute))) == ("compute", "border1, gpu[1-4], leaf[1-2], spine[1-2]")
    assert (storage.name, named(members(storage))) == ("storage", "nas[1-2], stor[1-2]")


def test_planes_reach_the_spines(tmp_path):
    fabric = fabric_of(tmp_path, PLANES, THOUSAND)
    planes = pods.planes(fabric)
    assert set(planes.values()) == {0, 1}
    links = [(port.device, port.peer.device) for port in fabric.ports if port.device.role == "spine"]
    assert all(planes[spine] == planes[leaf] for spine, leaf in links)


@pytest.mark.parametrize(("base", "rails"), [(EIGHT, {"leaf1": 0, "leaf2": 1}), (MIXED, {})])
def test_rails_are_shown_where_there_are_several(tmp_path, base, rails):
    assert {leaf.name: rail for leaf, rail in pods.rails(fabric_of(tmp_path, base=base)).items()} == rails


def test_a_miswired_nic_does_not_move_its_leaf(tmp_path):
    stray = """
    hosts: {gpu5: {nic: connectx-7, rails: [eth0, eth1]}}
    links: [{a: "leaf2:Ethernet5/1", b: "gpu5:eth0"}, {a: "leaf1:Ethernet5/1", b: "gpu5:eth1"}]
    """
    assert sorted(pods.rails(fabric_of(tmp_path, stray)).values()) == [0, 1]
