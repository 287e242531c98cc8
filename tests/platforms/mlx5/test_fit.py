from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.mlx5 import PLATFORM
from tests.platforms.mlx5.hosts import HARDWARE, ROCE, device, fitted


def fit(values):
    return PLATFORM.fit(HARDWARE, Settings(values))


def shares(values):
    held = fitted(values)
    return [held.get(queue.share) for queue in keys.QUEUE]


def test_an_ordinary_design_fits_and_gains_what_makes_it_true():
    result = fit(ROCE)
    assert result.limitations == ()
    assert result.settings[keys.DCBX_WILLING] is False
    assert shares(ROCE) == [10, 0, 0, 90, 0, 0, None, 0]


def test_nothing_is_added_to_settings_that_leave_qos_alone():
    assert fitted({keys.MTU: 9000}) is Settings({keys.MTU: 9000})


@pytest.mark.parametrize(
    ("key", "asked", "held", "words"),
    [
        (keys.DCQCN_G, Fraction(1, 300), Fraction(3, 1024), ("1/300", "3/1024")),
        (keys.DCQCN_ADDITIVE_INCREASE, 5_400_000, 5_000_000, ("5.4Mbps", "5Mbps")),
        (keys.DCQCN_HYPER_INCREASE, 100_000, 1_000_000, ("100Kbps", "1Mbps")),
        (keys.DCQCN_ALPHA_TIMER, 300, 1000, ("300ns", "1us")),
        (keys.TRUST, Trust.BOTH, Trust.DSCP, ("both", "dscp")),
    ],
)
def test_what_can_only_be_come_near_is_reported_with_both_values(key, asked, held, words):
    result = fit({key: asked})
    (limitation,) = result.limitations
    assert (limitation.rule, limitation.key, result.settings[key]) == ("setting-approximated", key, held)
    assert all(word in limitation.message for word in words)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({keys.MTU: 12000}, "9978"),
        ({keys.TRUST: Trust.NONE}, "either DSCP or PCP"),
        ({keys.PFC[3]: Duplex.RX}, "one direction"),
        ({keys.DCBX_WILLING: True}, "willing"),
        ({keys.DCQCN_INCREASE_TIMER: 10**9}, "131.071ms"),
        ({keys.dcqcn_raw("rpg_gdd"): 11}, "nearest name is rpg_gd"),
        ({keys.dcqcn_raw("rpg_gd"): 3}, "10 to 11"),
        ({keys.DCQCN_G: Fraction(1, 256), keys.dcqcn_raw("dce_tcp_g"): 4}, "both to 255/256 and to 1/256"),
        ({keys.DSCP[24]: Lane(3, 3), keys.DSCP[26]: Lane(3, 4)}, "one queue"),
        ({keys.job_env("A"): "two\nlines"}, "line break"),
        ({keys.job_env("A;B"): "1"}, "name of a variable"),
        ({keys.Key("host.governor"): False}, "cannot be set"),
    ],
)
def test_what_cannot_be_done_is_refused(values, words):
    result = fit(values)
    (limitation,) = result.limitations
    assert (limitation.rule, limitation.key) == ("unsupported-setting", list(values)[-1])
    assert words in limitation.message + limitation.fix
    assert limitation.key not in result.settings


def test_a_raw_parameter_takes_its_neutral_name():
    assert fitted({keys.dcqcn_raw("dce_tcp_g"): 1020}) is Settings({keys.DCQCN_G: Fraction(1, 256)})


def test_shares_are_scaled_when_no_other_queue_can_have_traffic():
    values = ROCE | {keys.QUEUE[3].share: 40}
    assert shares(values) == [20, 0, 0, 80, 0, 0, None, 0]
    assert [limitation.rule for limitation in fit(values).limitations] == ["setting-approximated"] * 2


def test_what_the_shares_leave_goes_to_a_class_with_none_or_else_to_the_queues_that_are_not_ours():
    assert shares({keys.QUEUE[3].share: 60, keys.QUEUE[0].strict: False}) == [40, 0, 0, 60, 0, 0, 0, 0]
    assert shares({keys.QUEUE[3].share: 65}) == [5, 5, 5, 65, 5, 5, 5, 5]


@given(st.lists(st.floats(0.01, 12.5), min_size=1, max_size=8))
def test_shares_become_whole_percents_that_total_100_and_starve_no_class(asked):
    held = shares({queue.share: share for queue, share in zip(keys.QUEUE, asked, strict=False)})
    assert sum(held) == 100
    assert all(isinstance(share, int) for share in held)
    assert all(held[: len(asked)])


def test_nonsense_is_left_for_the_linter():
    result = fit(ROCE | {keys.QUEUE[0].share: 55, keys.LINK_PAUSE: Duplex.ON})
    assert result.limitations == ()
    assert (result.settings[keys.QUEUE[0].share], result.settings[keys.LINK_PAUSE]) == (55, Duplex.ON)


def test_a_priority_s_queue_is_stated_once():
    both = {keys.DSCP[26]: Lane(3, 2), keys.PCP[3]: Lane(3, 2)}
    assert keys.PCP[3] not in fitted(both | {keys.TRUST: Trust.DSCP})
    by_pcp = fitted(both | {keys.TRUST: Trust.PCP})
    assert (keys.DSCP[26] in by_pcp, by_pcp[keys.PCP[3]]) == (False, Lane(3, 2))


def test_ports_cannot_have_different_job_environments():
    settings = {"eth0": fitted(ROCE), "eth1": fitted(ROCE | {keys.NCCL_TC: "98"}), "eth2": fitted({})}
    (conflict,) = PLATFORM.conflicts(device(), settings)
    assert (conflict.ports, conflict.limitation.key) == (("eth0", "eth1"), keys.NCCL_TC)
    assert "eth0 asks for 106 and eth1 asks for 98" in conflict.limitation.message


@pytest.mark.parametrize("name", ["Ethernet1/1", "a" * 16, "eth0;ls", "-i", ""])
def test_a_port_must_have_a_linux_name(name):
    assert PLATFORM.port_name(HARDWARE, "enp3s0f0np0") == "enp3s0f0np0"
    with pytest.raises(ValueError, match="not a Linux interface name"):
        PLATFORM.port_name(HARDWARE, name)
