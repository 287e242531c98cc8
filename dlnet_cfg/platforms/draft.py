"""A switch's settings on their way to a fit."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms.base import Fit, Limitation

_NIC_ONLY = ("dcqcn.", "cnp.", "host.", keys.JOB_ENV, keys.RDMA_CM_TOS, keys.FORCED_TOS, keys.DCBX_WILLING)


class Draft:
    """What is refused stays, so that it shows as drift and the linter sees it."""

    def __init__(self, system: str, settings: Settings) -> None:
        self.system, self._asked = system, settings
        self.values = {key: value for key, value in settings.values.items() if not key.startswith(_NIC_ONLY)}
        self.limitations: list[Limitation] = []

    def refuse(self, key: Key[Any], message: str, fix: str) -> None:
        self.limitations.append(Limitation("unsupported-setting", key, message, fix))

    def note(self, key: Key[Any], message: str, fix: str) -> None:
        self.limitations.append(Limitation("setting-approximated", key, message, fix))

    def round(self, key: Key[Any], value: object, what: str, asked: str, held: str) -> None:
        if value != self.values[key]:
            self.note(key, f"{self.system} holds {what} of {asked} as {held}", f"write {held}")
        self.values[key] = value

    def percent(self, key: Key[Any], whole: int, what: str) -> None:
        self.round(key, float(whole), what, f"{self.values[key]:.4g}%", f"{whole}%")

    def drop(self, *unused: Key[Any]) -> None:
        for key in unused:
            self.values.pop(key, None)

    def finished(self) -> Fit:
        return Fit(Settings(self.values, self._asked.unknown, self._asked.assumed), tuple(self.limitations))
