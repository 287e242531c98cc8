import pytest

from dlnet_cfg.physics import capacity, collectives, ecmp

LINK = 400 * 10**9


def test_32_full_leaves():
    assert capacity.oversubscription(32 * LINK, 32 * LINK) == 1
    assert capacity.bisection([32 * LINK] * 32) == 204.8e12


def test_a_large_leaf_can_send_only_what_the_rest_can_take():
    assert capacity.bisection([10, 1, 1]) == 2


@pytest.mark.parametrize(("spines", "ratio"), [(16, 1.067), (4, 1.333), (2, 2), (1, float("inf"))])
def test_one_spine_lost(spines, ratio):
    left = capacity.after_worst_loss([LINK] * spines)
    assert capacity.oversubscription(spines * LINK, left) == pytest.approx(ratio, abs=5e-4)


@pytest.mark.parametrize(
    ("ratio", "target", "over"), [(1, 1, False), (512 / 511, 1, True), (4 / 3, 1.33, False), (4 / 3, 1.3, True)]
)
def test_a_target_may_be_rounded(ratio, target, over):
    assert capacity.exceeds(ratio, target) is over


def test_the_smallest_bundle_sets_the_pace():
    assert ecmp.unweighted_rate([2, 2, 2, 1]) == 4


@pytest.mark.parametrize(
    ("flows", "links", "share"), [(2, 2, 0.75), (8, 8, 0.656), (32, 32, 0.638), (128, 32, 0.983), (512, 32, 1)]
)
def test_links_in_use(flows, links, share):
    assert ecmp.links_in_use(flows, links) == pytest.approx(share, abs=5e-4)


def test_a_product_of_ratios_does_not_exceed_by_its_rounding_error():
    assert not capacity.exceeds((0.1 + 0.2) * 10, 3)


def test_no_uplinks_leave_nothing():
    assert capacity.after_worst_loss([]) == 0


def test_bus_bandwidth_of_two_hosts_of_eight():
    """In an all-to-all, 8 of a rank's 15 peers are across its eighth of the NICs."""
    assert collectives.bus_bandwidth("all_reduce", 400, 16, 2) == 400
    assert collectives.bus_bandwidth("alltoall", 400, 16, 2) == 50 * 15 / 8
    assert collectives.bus_bandwidth("hypercube", 400, 16, 2) is None


@pytest.mark.parametrize(("ranks", "hosts", "most"), [(16, 2, 750), (32, 4, 516.67), (4, 4, 400)])
def test_a_tree_can_report_more_than_the_nics_carry(ranks, hosts, most):
    assert collectives.ceiling(400, ranks, hosts) == pytest.approx(most, abs=0.01)
