"""The neutral settings that EOS has, in groups, and its words for their values."""

import re
from fractions import Fraction
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms.keysets import LANES, QUEUES, WATCHDOG, Keys

CLASSIFICATION: Keys = (keys.TRUST, keys.RECLASSIFIED, *LANES)
WATCHDOG_TIMERS = {
    keys.WATCHDOG_DETECT: "timeout",
    keys.WATCHDOG_RESTORE: "recovery-time",
    keys.WATCHDOG_POLL: "polling-interval",
}
QOS: Keys = (*CLASSIFICATION, *keys.PFC, *QUEUES, *WATCHDOG)
BUFFER_WORDS: dict[Key[Any], str] = {
    keys.BUFFER_ALPHA: "alpha",
    keys.HEADROOM: "headroom",
    keys.HEADROOM_POOL: "headroom pool",
}
BUFFERS: Keys = tuple(BUFFER_WORDS)
MMU_PROFILE: Keys = (keys.BUFFER_ALPHA, keys.HEADROOM)
EVERYTHING: Keys = (keys.MTU, keys.LINK_PAUSE, *QOS, *BUFFERS)
SERVICES: Keys = (keys.LOAD_BALANCING, *keys.TELEMETRY)  # of the whole switch, and no part of QoS

TRUST_WORDS = {Trust.DSCP: "dscp", Trust.PCP: "cos"}
ACTION_WORDS = {"drop": "drop", "shutdown": "errdisable", "alert": "notify-only", "forward": "no-drop"}

# The watchdog has no timeout of its own, and is idle until it is given one.
FALLBACK_TIMEOUT = 200 * MILLISECOND

ALPHAS = tuple(Fraction(2) ** exponent for exponent in range(-7, 4))

# The R series and the older chassis, in the model table or not.
_DEEP_BUFFERED = re.compile(r"(DCS-)?7(020|28[0-9]|[58][0-9]{2}|[0-9]{3}[A-Z]*R)", re.IGNORECASE)

_SWAPPED = {0: 1, 1: 0}  # best effort goes above the scavenger class


def default_class(field: str, value: int) -> int:
    """Where an unmapped `dscp` or `cos` value goes."""
    precedence = value >> 3 if field == "dscp" else value
    return _SWAPPED.get(precedence, precedence)


def has_mmu_profiles(model: str | None) -> bool:
    """Trident and Tomahawk chips have them, and Jericho has not. An unknown model gets the benefit of the doubt."""
    return not _DEEP_BUFFERED.match((model or "").strip())


def marking(queue: int) -> Keys:
    of = keys.QUEUE[queue]
    return (of.ecn, of.ecn_min, of.ecn_max, of.ecn_probability)
