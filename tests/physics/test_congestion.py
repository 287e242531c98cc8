"""Worked numbers for DCQCN's fixed point and for the retry budget."""

import pytest

from dlnet_cfg.physics.dcqcn import Parameters, marking_probability
from dlnet_cfg.physics.retries import retry_budget

G = 10**9
PAPER = Parameters()


def depth(flows, parameters=PAPER):
    """On the paper's ramp: 5KB to 200KB at 1%."""
    return 5_000 + marking_probability(flows, 40 * G, 1000, parameters) / 0.01 * 195_000


@pytest.mark.parametrize(
    ("flows", "root"), [(2, 7.770e-4), (4, 1.888e-3), (10, 6.032e-3), (14, 9.202e-3), (15, 1.003e-2), (64, 5.905e-2)]
)
def test_the_root(flows, root):
    assert marking_probability(flows, 40 * G, 1000, PAPER) == pytest.approx(root, rel=5e-4)


def test_where_the_queue_settles():
    assert [depth(flows) for flows in (2, 4, 10, 14)] == pytest.approx([20_151, 41_809, 122_623, 184_440], abs=1)
    assert depth(10, Parameters(additive_increase=10**7)) == pytest.approx(85_500, abs=100)


@pytest.mark.parametrize(("ceiling", "flows"), [(0.01, 49), (0.05, 179), (0.07, 237), (0.2, 603)])
def test_how_many_flows_a_ramp_holds_at_400g(ceiling, flows):
    held, one_more = (marking_probability(count, 400 * G, 4096, PAPER) for count in (flows, flows + 1))
    assert held <= ceiling < one_more


@pytest.mark.parametrize("flows", [2, 10**3, 10**9])
@pytest.mark.parametrize("parameters", [PAPER, Parameters(1, 1, 1, 1), Parameters(10**12, 10**12, 10**12, 10**12)])
def test_any_input_gives_a_probability(flows, parameters):
    assert 0 < marking_probability(flows, 800 * G, 256, parameters) < 1


@pytest.mark.parametrize(("timeout", "seconds"), [(14, 0.47), (18, 7.5), (20, 30)])
def test_retry_budget(timeout, seconds):
    assert retry_budget(timeout, 7) / 1e9 == pytest.approx(seconds, rel=0.005)


def test_the_ends_of_the_retry_range():
    assert [retry_budget(1, 7), retry_budget(31, 1), retry_budget(10, 0)] == [57_344, 2**43, 2**22]


def test_timeouts_that_mean_for_ever():
    assert retry_budget(0, 7) is retry_budget(32, 7) is None
