"""A port's settings as they are worked out."""

from collections.abc import Iterable
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms import found
from dlnet_cfg.platforms.junos.tree import Node
from dlnet_cfg.platforms.keysets import LANES, QUEUES, WATCHDOG, Keys

CLASSIFICATION: Keys = (keys.TRUST, *LANES)
PAUSING: Keys = (*keys.PFC, *WATCHDOG, keys.CABLE_LENGTH)
QOS: Keys = (*CLASSIFICATION, *PAUSING, *QUEUES)


class Found(found.Found):
    def put(self, key: Key[Any], value: object, origin: Node | Origin | None = None, *, assumed: bool = False) -> None:
        super().put(key, value, origin.origin if isinstance(origin, Node) else origin, assumed=assumed)

    def doubt_strays(self, node: Node, touched: Iterable[Key[Any]]) -> None:
        """Makes settings unknown if any statement below `node` is not in the grammar."""
        if stray := next((leaf for _, leaf in node.leaves() if not leaf.known), None):
            self.doubt_line(touched, next(iter(stray.origins), None))

    def doubt_line(self, touched: Iterable[Key[Any]], origin: Origin | None) -> None:
        line = f"`{origin.text.strip(' ;{')}`" if origin else "a statement"
        self.doubt(touched, f"{line} is not understood", origin)
