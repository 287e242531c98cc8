"""What a new setting does to traffic on any Linux host. A family's `change` has the last word."""

from collections.abc import Iterable
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.platforms.base import Disruption, Disturbances

Keys = Iterable[Key[Any]]

_FLAPS: Keys = (keys.MTU, *keys.PFC)
_FILTERS = (keys.ARP_IGNORE, keys.ARP_FILTER, keys.RP_FILTER)  # only a stricter one drops


def of_family(*, flaps: Keys = (), drops: Keys = (), possible: Keys = ()) -> Disturbances:
    sure = dict.fromkeys(drops, Disruption.BRIEF_LOSS) | dict.fromkeys((*_FLAPS, *flaps), Disruption.LINK_FLAP)
    return Disturbances(sure, frozenset((*_FILTERS, *possible)))
