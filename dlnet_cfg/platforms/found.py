"""Settings as they are worked out from a switch's configuration."""

from collections.abc import Iterable
from typing import Any

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Origins, Settings


class Found:
    """A doubt outweighs a value, whichever comes first."""

    def __init__(self) -> None:
        self.values: dict[Key[Any], Any] = {}
        self.origins: dict[Key[Any], Origin] = {}
        self.unknown: dict[Key[Any], str] = {}
        self.assumed: set[Key[Any]] = set()

    def put(self, key: Key[Any], value: object, origin: Origin | None = None, *, assumed: bool = False) -> None:
        self.values[key] = value
        if origin and key not in self.unknown:
            self.origins[key] = origin
        if assumed:
            self.assumed.add(key)

    def doubt(self, doubted: Iterable[Key[Any]], reason: str, origin: Origin | None) -> None:
        for key in doubted:
            self.unknown[key] = reason
            if origin:
                self.origins[key] = origin

    def update(self, other: "Found") -> None:
        self.values |= other.values
        self.origins |= other.origins
        self.unknown |= other.unknown
        self.assumed |= other.assumed

    def settings(self) -> Settings:
        return Settings(self.values, self.unknown, self.assumed)

    def places(self, port: Origin) -> Origins:
        """What no line sets is put down to the port."""
        return dict.fromkeys((*self.values, *self.unknown), port) | self.origins
