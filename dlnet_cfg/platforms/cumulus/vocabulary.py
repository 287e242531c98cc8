"""NVUE's words for the neutral settings."""

from collections.abc import Mapping
from fractions import Fraction

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms.keysets import LANES, POOLS, WATCHDOG, Keys

GLOBAL = "default-global"
OURS = "DLNET"
DEFAULT_MTU = 9216

MAPPING, PFC, MARKING, SCHEDULER, PAUSE = "mapping", "pfc", "congestion-control", "egress-scheduler", "link-pause"

TIMERS: Keys = (keys.WATCHDOG_DETECT, keys.WATCHDOG_POLL)

# What each kind of profile decides, and what ours are called.
PROFILES: Mapping[str, Keys] = {
    MAPPING: (keys.TRUST, *LANES),
    PFC: (*keys.PFC, keys.CABLE_LENGTH, keys.HEADROOM),
    MARKING: tuple(key for q in keys.QUEUE for key in (q.wred, q.ecn, q.ecn_min, q.ecn_max, q.ecn_probability)),
    SCHEDULER: tuple(key for queue in keys.QUEUE for key in (queue.strict, queue.share)),
    PAUSE: (keys.LINK_PAUSE,),
}
NAMES = {MAPPING: "DLNET-MAP", PFC: "DLNET-PFC", MARKING: "DLNET-ECN", SCHEDULER: "DLNET-ETS", PAUSE: "DLNET-PAUSE"}

QOS: Keys = (*(key for each in PROFILES.values() for key in each), *WATCHDOG, *POOLS, keys.BUFFER_ALPHA)

TRUST = {"l2": Trust.PCP, "l3": Trust.DSCP, "both": Trust.BOTH, "port": Trust.NONE}
ALPHAS = {f"alpha_{alpha}".replace("/", "_"): alpha for alpha in (Fraction(2) ** power for power in range(-7, 7))}

GNMI = ("system", "gnmi-server")
LISTENERS = (*GNMI, "listening-address")
QUEUE_MAP = ("qos", "egress-queue-mapping", GLOBAL, "switch-priority")
BUFFERS = ("qos", "advance-buffer-config", GLOBAL)
ALPHA = (*BUFFERS, "ingress-lossless-buffer", "shared-alpha")
POOL = ("qos", "traffic-pool")
POLL = ("qos", "pfc-watchdog", "polling-interval")
ROBUSTNESS = ("qos", "pfc-watchdog", "robustness")
DEFAULT_POLL, DEFAULT_ROBUSTNESS = 100, 3
POLLS, ROBUSTNESSES = range(100, 5001), range(1, 1001)  # milliseconds, and polls


def poll_for(detect: int, preferred: int = DEFAULT_POLL) -> int | None:
    """A polling interval of which `detect` milliseconds is a whole number."""
    return next((poll for poll in (preferred, *POLLS) if not detect % poll and detect // poll in ROBUSTNESSES), None)
