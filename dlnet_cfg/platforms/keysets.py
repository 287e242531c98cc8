"""Settings that a switch decides together."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key

Keys = tuple[Key[Any], ...]

LANES: Keys = (*keys.DSCP, *keys.PCP)
QUEUES: Keys = tuple(key for queue in keys.QUEUE for key in queue)
SCHEDULING: Keys = tuple(key for queue in keys.QUEUE for key in (queue.strict, queue.share))
WATCHDOG: Keys = (keys.WATCHDOG, keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE, keys.WATCHDOG_POLL, keys.WATCHDOG_ACTION)
POOLS: Keys = (keys.LOSSLESS_POOL, keys.LOSSY_POOL)
