"""Settings by the rows that hold them, and SONiC's defaults."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Lane
from dlnet_cfg.platforms.keysets import LANES, QUEUES, WATCHDOG, Keys

CLASSIFICATION: Keys = (keys.TRUST, *LANES, *keys.PFC)
MARKING: tuple[Keys, ...] = tuple((q.wred, q.ecn, q.ecn_min, q.ecn_max, q.ecn_probability) for q in keys.QUEUE)
TIMERS = {keys.WATCHDOG_DETECT: "detection_time", keys.WATCHDOG_RESTORE: "restoration_time"}
WRITABLE = frozenset((keys.MTU, keys.LINK_PAUSE, keys.CABLE_LENGTH, *CLASSIFICATION, *QUEUES, *WATCHDOG))

CLASSIFIERS = {"dscp_to_tc_map": keys.DSCP, "dot1p_to_tc_map": keys.PCP}
COLOURS = ("green", "yellow", "red")
DEFAULT_MTU = 9100
LOSSY_GROUP = 0  # the one priority group to which every HwSKU gives a lossy buffer
STOCK_LOSSLESS = (3, 4)
STOCK_RAMP = (1 << 20, 2 << 20)
STOCK_WATCHDOG_MS = 200


def is_count(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 18


def lane(traffic_class: int, group: int, queue: int, paused: frozenset[int]) -> Lane:
    """PFC pauses a priority group. Lossy classes share one, so there a class's own number tells them apart."""
    by_group = group in paused or traffic_class in paused or traffic_class not in keys.PRIORITIES
    return Lane(group if by_group else traffic_class, queue)
