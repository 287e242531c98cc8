"""Worked numbers for headroom and for the shared buffer."""

from fractions import Fraction

import pytest

from dlnet_cfg.physics.buffer import depth_at_limit, is_deep, surely_marked_below
from dlnet_cfg.physics.headroom import Need, in_cable, response

G = 10**9


@pytest.mark.parametrize(
    ("speed", "size"),
    [(1, 128), (10, 4288), (25, 5120), (40, 7552), (50, 9408), (100, 25216), (200, 28992), (400, 57920), (800, 57920)],
)
def test_peer_response(speed, size):
    assert response(speed * G) == size


@pytest.mark.parametrize(
    ("speed", "metres", "floor", "worst", "small"),
    [
        (100, 5, 4_825, 39_381, 90_048),
        (100, 300, 41_700, 76_256, 174_336),
        (400, 5, 6_700, 73_960, 169_152),
        (400, 40, 24_200, 91_460, 209_088),
        (400, 300, 154_200, 221_460, 506_304),
        (400, 2000, 1_004_200, 1_071_460, 2_449_152),
        (800, 300, 304_200, 371_460, 849_216),
    ],
)
def test_headroom(speed, metres, floor, worst, small):
    need = Need(speed * G, metres, 9216, 4200)
    assert (need.floor, need.worst, need.in_small_frames(192)) == (floor, worst, small)


@pytest.mark.parametrize(("cell", "waste"), [(96, 1.641), (144, 1.745), (192, 2.286), (208, 2.476), (254, 3.024)])
def test_the_worst_frame_for_a_cell(cell, waste):
    need = Need(400 * G, 2000, 9216, 4200)
    assert need.in_small_frames(cell) / need.worst == pytest.approx(waste, abs=0.001)


def test_a_lower_alpha_pauses_sooner():
    assert [round(depth_at_limit(12e6, Fraction(1, n))) for n in (16, 64)] == [705_882, 184_615]


def test_the_bound_of_the_dcqcn_paper():
    pool = 12e6 - 8 * 32 * 22_400
    assert [round(surely_marked_below(pool, Fraction(1), 32, priorities)) for priorities in (8, 1)] == [21_756, 97_900]


@pytest.mark.parametrize(
    ("pool", "alpha", "ports", "depths"),
    [
        (12_766_208, Fraction(1, 2), 32, (132_981, 4_255_403, 6_383_104)),
        (10_875_072, Fraction(1), 32, (169_923, 5_437_536, 7_250_048)),
        (3_302_912, Fraction(1), 32, (51_608, 1_651_456, 2_201_941)),
        (52_161_690, Fraction(1), 64, (407_513, 26_080_845, 34_774_460)),
        (136_692_132, Fraction(1), 128, (533_954, 68_346_066, 91_128_088)),
    ],
)
def test_shipped_pools(pool, alpha, ports, depths):
    found = surely_marked_below(pool, alpha, ports), depth_at_limit(pool, alpha), depth_at_limit(pool, alpha, 2)
    assert found == pytest.approx(depths, abs=1)


def test_a_buffer_is_deep_from_a_gigabyte():
    assert [is_deep(size) for size in (256 * 2**20, G - 1, G, 8 * G)] == [False, False, True, True]


def test_a_part_of_a_byte_in_the_cable_counts():
    assert in_cable(25 * G, 3) == 94  # 30 ns at 3.125 bytes each
