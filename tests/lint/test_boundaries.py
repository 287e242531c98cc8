"""Each rule on both sides of its limit, one unit apart.

The uplink is 30 m at 400G, so its cable holds 15,000 bytes. With a RoCE frame of 4,178 its floor is 19,178. At worst it
needs 9,038 + 84 + 15,000 + 57,920 + 4,198 = 86,240, which is 1,027 smallest frames: 205,400 bytes in cells of 200.
A leaf has 8 ports and a buffer of 12,000,000 bytes.
"""

from fractions import Fraction

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Threshold
from tests.lint.intents import as_read, holding, load, verdict

UPLINK, DOWNLINK = "leaf1:Ethernet33/1", "leaf1:Ethernet1/1"
ROCE = keys.QUEUE[3]
US, MS = 10**3, 10**6
ALPHA = {keys.BUFFER_ALPHA: Fraction(1)}
LOSSY_QUEUE = {keys.PFC[3]: Duplex.OFF, keys.EGRESS_ALPHA: ((3, Fraction(1, 2)),)}
TUNNEL = {keys.ENCAPSULATION: "vxlan"}


@pytest.fixture(scope="module")
def devices(tmp_path_factory):
    limits = "switches:\n  leaf[1-2]: {limits: {buffer: 12MB, cell: 200B}}"
    return as_read(load(tmp_path_factory.mktemp("intent"), limits))


def judged(fabric, rule, place, key, value, others):
    if key in (ROCE.ecn_min, ROCE.ecn_max):
        value = Threshold(value, "bytes")
    return verdict(holding(fabric, place, {**others, key: value}), rule, gaps=False)


# The rule, the place, the setting, the last value with one verdict, that verdict, the next value's, other settings.
LIMITS = [
    ("headroom-too-small", UPLINK, keys.HEADROOM, 19_177, "error", "warning", {}),
    ("headroom-too-small", UPLINK, keys.HEADROOM, 86_239, "warning", "info", {}),
    ("headroom-too-small", UPLINK, keys.HEADROOM, 205_399, "info", "", {}),
    ("headroom-pool-too-small", UPLINK, keys.HEADROOM_POOL, 19_177, "error", "warning", {}),
    ("headroom-pool-too-small", UPLINK, keys.HEADROOM_POOL, 86_239, "warning", "", {}),
    ("headroom-pool-too-small", UPLINK, keys.HEADROOM_POOL, 49_999, "error", "", {keys.HEADROOM: 50_000}),
    ("headroom-pool-too-small", "leaf1", keys.HEADROOM_POOL, 99_999, "error", "info", {keys.HEADROOM: 100_000}),
    ("headroom-pool-too-small", "leaf1", keys.HEADROOM_POOL, 799_999, "info", "", {keys.HEADROOM: 100_000}),
    # A metre holds 500 bytes, so nine are more than a frame; and 87 more make the need half as large again.
    ("cable-length-understated", UPLINK, keys.CABLE_LENGTH, 21, "error", "", {}),
    ("cable-length-understated", UPLINK, keys.HEADROOM, 86_239, "error", "", {keys.CABLE_LENGTH: 5}),
    ("cable-length-overstated", UPLINK, keys.CABLE_LENGTH, 116, "", "info", {}),
    ("buffer-budget-exceeded", "leaf1", keys.HEADROOM, 1_499_999, "", "error", {}),
    ("buffer-budget-exceeded", "leaf1", keys.HEADROOM_POOL, 11_999_999, "", "error", {}),
    ("buffer-budget-exceeded", "leaf1", keys.LOSSLESS_POOL, 100, "", "error", {}),
    ("lossy-pool-eats-headroom", "leaf1", keys.LOSSY_POOL, 70, "", "warning", {keys.LOSSLESS_POOL: 70}),
    ("lossy-pool-eats-headroom", "leaf1", keys.LOSSY_POOL, 70, "", "warning", {keys.LOSSLESS_POOL: 30}),
    # With alpha 1, one feeder pauses at 1/2 of the pool, two at 2/3 and seven at 7/8; marks are assured below 1/16.
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 11_999_999, "", "error", {}),
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 5_999_999, "", "error", {keys.LOSSLESS_POOL: 50}),
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 9_999_999, "", "error", {keys.HEADROOM_POOL: 2_000_000}),
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 10_499_999, "", "error", ALPHA),
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 3_999_999, "", "error", LOSSY_QUEUE),
    ("ecn-unreachable", UPLINK, ROCE.ecn_min, 1_999_999, "", "error", {**LOSSY_QUEUE, keys.LOSSY_POOL: 50}),
    ("pfc-before-ecn", UPLINK, ROCE.ecn_min, 749_999, "", "info", ALPHA),
    ("pfc-before-ecn", UPLINK, ROCE.ecn_min, 5_999_999, "info", "warning", ALPHA),
    ("pfc-before-ecn", UPLINK, ROCE.ecn_min, 10_499_999, "warning", "", ALPHA),
    ("pfc-before-ecn", UPLINK, ROCE.ecn_max, 8_000_000, "", "info", ALPHA),
    # 400G drains 25,000 bytes in half a microsecond.
    ("ecn-threshold-implausible", UPLINK, ROCE.ecn_min, 24_999, "warning", "", {}),
    ("ecn-threshold-implausible", UPLINK, ROCE.ecn_min, 25_000_000, "", "warning", {}),
    ("ecn-ramp-malformed", UPLINK, ROCE.ecn_min, 2 * 2**20, "", "error", {}),
    ("ecn-ramp-malformed", UPLINK, ROCE.ecn_probability, 0, "error", "", {}),
    ("ecn-ramp-malformed", UPLINK, ROCE.ecn_probability, 100, "", "error", {}),
    ("path-mtu-too-small", UPLINK, keys.MTU, 4159, "error", "warning", {}),
    ("path-mtu-too-small", UPLINK, keys.MTU, 8999, "warning", "", {}),
    ("path-mtu-too-small", UPLINK, keys.MTU, 4179, "error", "warning", {keys.IP_VERSION: 6}),
    ("encapsulation-mtu-short", UPLINK, keys.MTU, 4159, "", "error", TUNNEL),
    ("encapsulation-mtu-short", UPLINK, keys.MTU, 4209, "error", "", TUNNEL),
    ("encapsulation-mtu-short", UPLINK, keys.MTU, 8999, "", "warning", TUNNEL),
    ("encapsulation-mtu-short", UPLINK, keys.MTU, 9049, "warning", "", TUNNEL),
    ("host-mtu-mismatch", "gpu1", keys.MTU, 4191, "error", "", {}),
    ("scheduler-weights-invalid", UPLINK, ROCE.share, 90.5, "", "error", {}),
    ("scheduler-weights-invalid", UPLINK, ROCE.share, 0, "error", "", {}),
    (
        "dcqcn-timer-below-cnp-gap",
        *("gpu1", keys.DCQCN_INCREASE_TIMER, 50 * US - 1, "warning", ""),
        {keys.DCQCN_CNP_INTERVAL: 50 * US},
    ),
    # Jobs wait 4,096 ns x 2^20 x 7, of which detection takes 200 ms.
    ("watchdog-timers-wrong", UPLINK, keys.WATCHDOG_RESTORE, 30_064_771_072 - 200 * MS, "", "warning", {}),
    ("watchdog-timers-wrong", UPLINK, keys.WATCHDOG_POLL, 200 * MS, "", "error", {}),
    (
        "flooding-in-lossless-class",
        *(DOWNLINK, keys.MAC_TIMEOUT, 300_000 * MS - 1, "warning", ""),
        {keys.ARP_TIMEOUT: 300_000 * MS, keys.BRIDGED: True},
    ),
    (
        "spraying-without-reordering",
        *(UPLINK, keys.FLOWLET_GAP, 59_999, "warning", ""),
        {keys.LOAD_BALANCING: "flowlet", ROCE.ecn_max: Threshold(3_000_000, "bytes")},
    ),
]


@pytest.mark.parametrize(
    ("rule", "place", "key", "last", "below", "above", "others"), LIMITS, ids=[f"{row[0]}-{row[3]}" for row in LIMITS]
)
def test_a_limit_is_exact(devices, rule, place, key, last, below, above, others):
    assert [judged(devices, rule, place, key, value, others) for value in (last, last + 1)] == [below, above]


def test_xon_must_be_below_xoff(devices):
    found = [judged(devices, "xon-not-below-xoff", UPLINK, keys.PAUSE_LEVELS, (xon, 9000), {}) for xon in (8999, 9000)]
    assert found == ["", "error"]


def test_marking_may_start_at_one_frame(tmp_path):
    """At 10G a frame of 4,158 bytes drains in 3.3 us, so only its size can be at fault."""
    slow = as_read(load(tmp_path, "links: [{a: 'leaf1:Ethernet9/1', speed: 10G, length: 3m}]"))
    rule = "ecn-threshold-implausible"
    assert [judged(slow, rule, "leaf1:Ethernet9/1", ROCE.ecn_min, size, {}) for size in (4157, 4158)] == ["warning", ""]
