"""Settings as they are worked out from a configuration."""

from collections.abc import Iterable

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms import found
from dlnet_cfg.platforms.keysets import LANES, Keys
from dlnet_cfg.platforms.nxos.tree import Line

CLASSIFICATION: Keys = (keys.TRUST, keys.RECLASSIFIED, *LANES)
TIMERS: Keys = (keys.WATCHDOG_POLL, keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE)


class Found(found.Found):
    def puzzled(self, doubted: Keys, strays: Iterable[Line]) -> None:
        for stray in strays:
            self.doubt(doubted, f"`{stray.value}` is not understood", stray.origin)
