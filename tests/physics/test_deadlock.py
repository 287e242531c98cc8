from itertools import combinations

import pytest

from dlnet_cfg.physics.deadlock import after_one_failure, after_two_failures, cycle_in
from tests.physics.meshes import at_random, clos, deadlocks, deadlocks_after_one_failure, mesh, waits

# 8 edge switches, 8 aggregation switches and 4 cores.
FAT_TREE = [(edge, 8 + edge // 2 * 2 + at) for edge in range(8) for at in range(2)] + [
    (8 + middle, 16 + middle % 2 * 2 + at) for middle in range(8) for at in range(2)
]


def cyclic_cases(links, leaves, lost):
    cases = list(combinations(links, lost))
    return sum(bool(cycle_in(mesh(set(links) - set(case), range(leaves)))) for case in cases), len(cases)


@pytest.mark.parametrize(("size", "cyclic"), [(3, False), (4, True), (5, True)])
def test_rings(size, cyclic):
    assert bool(cycle_in(mesh([(v, (v + 1) % size) for v in range(size)], range(size)))) is cyclic


@pytest.mark.parametrize(
    ("links", "leaves", "lost", "expected"),
    [
        (clos(4, 2), 4, 0, (0, 1)),
        ([*clos(4, 2), (0, 1), (2, 3)], 4, 0, (0, 1)),
        (clos(4, 2), 4, 1, (0, 8)),
        (clos(4, 2), 4, 2, (12, 28)),
        (clos(4, 3), 4, 2, (0, 66)),
        (clos(4, 3), 4, 3, (36, 220)),
        (FAT_TREE, 8, 1, (0, 32)),
        (FAT_TREE, 8, 2, (56, 496)),
        (clos(2, 2), 4, 0, (1, 1)),
    ],
)
def test_published_topologies(links, leaves, lost, expected):
    assert cyclic_cases(links, leaves, lost) == expected


def test_the_detour_goes_through_the_other_leaves():
    assert set(cycle_in(mesh(set(clos(4, 2)) - {(0, 4), (1, 5)}, range(4)))) == {2, 3, 4, 5}


def test_a_fat_tree_takes_two_failures():
    assert after_one_failure(mesh(FAT_TREE, range(8))) == ((), None, True)
    assert len(after_two_failures(mesh(FAT_TREE, range(8))).failures) == 2


def test_a_sweep_that_is_cut_short_says_so():
    """A tree cannot deadlock, but each link of this one is of its own kind."""
    links = [(hub, hub + 1) for hub in range(60)] + [
        (hub, 100 * hub + 100 + n) for hub in range(60) for n in range(hub)
    ]
    assert after_one_failure(mesh(links, [v for _, v in links if v >= 100][::40])) == ((), None, False)


def test_the_cycle_that_is_printed_is_one():
    for links, endpoints, _ in map(at_random, range(300)):
        cycle = cycle_in(mesh(links, endpoints).folded())
        assert bool(cycle) == deadlocks(links, endpoints)
        if cycle:
            twice = cycle * 2
            assert set(zip(cycle, twice[1:], twice[2:], strict=False)) <= waits(links, endpoints)


def test_a_ring_that_only_a_chord_keeps_safe():
    ring, chord = [(0, 1), (1, 2), (2, 3), (3, 0)], (0, 2)
    assert cycle_in(mesh([*ring, chord], range(4))) is None
    assert after_one_failure(mesh([*ring, chord], range(4))).failures == (chord,)
    assert after_one_failure(mesh([*ring, chord, chord], range(4))).cycle is None


@pytest.mark.parametrize("hub_has_hosts", [False, True])
def test_a_ring_that_only_a_hub_keeps_safe(hub_has_hosts):
    """Opposite switches of the ring are three links apart, and two by the hub, to which every link is doubled."""
    links = [(v, (v + 1) % 6) for v in range(6)] + [(v, 6) for v in range(6)] * 2
    endpoints = [0, 1, 3, 4, 6] if hub_has_hosts else [0, 1, 3, 4]
    lossy = [{v, 6} for v in range(6)]
    assert cycle_in(mesh(links, endpoints, lossy)) is None
    assert after_one_failure(mesh(links, endpoints, lossy)).failures == ((6,),)


def test_a_large_clos_is_folded_to_four_of_each_tier():
    assert len(mesh(clos(64, 32), range(64)).folded().around) == 8


def test_a_large_regular_mesh_is_swept_whole_by_its_kinds():
    star = [(leaf, 600) for leaf in range(600)]
    assert after_one_failure(mesh(star, range(600))) == ((), None, True)


@pytest.mark.parametrize(
    ("links", "leaves", "failures", "complete"),
    [
        (clos(2, 2), 2, 0, True),
        (clos(16, 2), 16, 2, True),
        (clos(17, 2), 17, 0, False),
        (clos(4, 3), 4, 0, False),
        (clos(4, 3)[1:], 4, 2, True),
    ],
)
def test_two_failures_are_tried_up_to_32_links_where_a_leaf_has_two_ways_out(links, leaves, failures, complete):
    sweep = after_two_failures(mesh(links, range(leaves)))
    assert (len(sweep.failures), sweep.complete) == (failures, complete)


@pytest.mark.parametrize(
    ("links", "endpoints"),
    [("03 06 15 23 25 27 47 56 67", "0137"), ("03 04 07 09 12 23 29 47 49 57 69 79", "12346")],
    ids=["a-link-between-two-endpoints", "a-switch-deep-in-the-halving"],
)
def test_the_sweep_finds_a_failure_that_is_easily_passed_over(links, endpoints):
    links, endpoints = [tuple(map(int, link)) for link in links.split()], set(map(int, endpoints))
    assert not deadlocks(links, endpoints)
    assert deadlocks_after_one_failure(links, endpoints)
    assert after_one_failure(mesh(links, endpoints)).cycle
