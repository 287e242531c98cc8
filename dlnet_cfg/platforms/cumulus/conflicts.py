"""What a switch has only once, although each port asks for it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import keysets, switch_wide
from dlnet_cfg.platforms.base import Conflict, Limitation
from dlnet_cfg.platforms.cumulus import adaptive, vocabulary

_SUBJECTS: Mapping[Key[Any], str] = {
    keys.WATCHDOG_DETECT: "watchdog detection time",
    keys.WATCHDOG_POLL: "watchdog polling interval",
    keys.LOSSLESS_POOL: "lossless pool",
    keys.LOSSY_POOL: "lossy pool",
    keys.BUFFER_ALPHA: "alpha",
}


@lru_cache(maxsize=1024)
def _switch_wide(settings: Settings) -> dict[str, tuple[str, Key[Any]]]:
    """By subject: the value in words, and the key that asks for it."""
    lanes = ((settings[key], key) for key in reversed(keysets.LANES) if key in settings)
    found = {f"queue for priority {lane.priority}": (str(lane.queue), key) for lane, key in lanes}
    for key, subject in _SUBJECTS.items():
        if (held := settings.get(key)) is not None:
            words = units.duration(held) if key in vocabulary.TIMERS else f"{held:g}%" if key in keysets.POOLS else held
            found[subject] = str(words), key
    return found


def conflicts(device: Device, settings: Mapping[str, Settings]) -> Iterator[Conflict]:
    yield from _of_qos(settings)
    yield from adaptive.conflicts(device, settings)
    yield from switch_wide.conflicts("a Cumulus Linux switch", settings, keys.TELEMETRY)


def _of_qos(settings: Mapping[str, Settings]) -> Iterator[Conflict]:
    ports: dict[Settings, tuple[str, ...]] = dict.fromkeys(settings.values(), ())
    if len(ports) < 2:
        return
    ports = {one: tuple(name for name in settings if settings[name] is one) for one in ports}
    first: dict[str, tuple[str, Settings]] = {}
    # The most common settings go first, so that the odd ones out are blamed.
    for one in sorted(ports, key=lambda each: -len(ports[each])):
        for subject, (value, key) in _switch_wide(one).items():
            held, usual = first.setdefault(subject, (value, one))
            if held != value:
                asked = f"{value} on {summary(ports[one])} and {held} on {summary(ports[usual])}"
                message = f"a Cumulus Linux switch has one {subject}, but it is {asked}"
                fix = "give all of the switch's ports the same value"
                yield Conflict(ports[one] + ports[usual], Limitation("unsupported-setting", key, message, fix))
    for key in (*keysets.POOLS, keys.BUFFER_ALPHA):
        keeping = [name for one in ports if key not in one for name in ports[one]]
        if keeping and (subject := _SUBJECTS[key]) in first:
            message = (
                f"a Cumulus Linux switch has one {subject}, so {first[subject][0]} also holds on {summary(keeping)}"
            )
            fix = "set it on all of the switch's ports, so that it is checked on all of them"
            yield Conflict(tuple(settings), Limitation("setting-approximated", key, message, fix))
