"""No change is planned from what cannot be read, nor offered if it would not read back right."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same, settle
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.platforms.base import CannotChangeError, Reading

_USUAL_CAUSE = "a setting that is kept, or that another port asks for, stands in the way"


@lru_cache(maxsize=1024)
def differing(wanted: Settings, held: Settings, cell: int | None) -> frozenset[Key[Any]]:
    settled = settle(wanted, held, cell).owned()
    return frozenset(key for key, value in settled.items() if not same(value, held.get(key)))


def require_readable(reading: Reading[Any], settings: Ports, naming: str) -> None:
    """`naming` is what decides which ports the switch has."""
    if missing := [name for name in settings if name not in reading.settings]:
        raise CannotChangeError(f"the switch has no {summary(missing)}; check the names and {naming}")
    for name, wanted in settings.items():
        for key, reason in reading.settings[name].unknown.items():
            if key in wanted:
                raise CannotChangeError(f"{key} on {name} cannot be read: {reason}")


def require_reached(
    after: Reading[Any], settings: Ports, causes: Mapping[Key[Any], str], cell: int | None = None
) -> None:
    """`causes` say what keeps a port from a setting, where the platform knows. Such a setting is named first."""
    for name, wanted in settings.items():
        if wrong := differing(wanted, after.settings[name], cell):
            key = min(wrong, key=lambda each: (each not in causes, each))
            raise CannotChangeError(f"{name} cannot be given {key} = {wanted[key]}: {causes.get(key, _USUAL_CAUSE)}")
