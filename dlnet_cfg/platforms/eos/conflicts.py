"""What a switch has only once, although each port asks for it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import keysets, switch_wide
from dlnet_cfg.platforms.base import Conflict, Limitation
from dlnet_cfg.platforms.eos import vocabulary


def _amount(key: Key[Any], value: Any) -> str:
    if value is False:
        return "the platform's own"
    return str(value) if key == keys.BUFFER_ALPHA else units.size(value)


def _switch_wide(settings: Settings) -> Iterator[tuple[str, str, Key[Any]]]:
    """What a port asks of the whole switch: the subject, the value in words, and the key that asks."""
    for name, field in (("DSCP", keys.DSCP), ("802.1p value", keys.PCP)):
        for value, key in enumerate(field):
            if lane := settings.get(key):
                yield f"priority for {name} {value}", str(lane.priority), key
                yield f"queue for priority {lane.priority}", str(lane.queue), key
    for timer, word in vocabulary.WATCHDOG_TIMERS.items():
        if timer in settings:
            yield f"watchdog {word}", units.duration(settings[timer]), timer
    if keys.WATCHDOG_ACTION in settings:
        yield "watchdog action", settings[keys.WATCHDOG_ACTION], keys.WATCHDOG_ACTION
    for buffer, word in vocabulary.BUFFER_WORDS.items():
        if buffer in settings:
            yield word, _amount(buffer, settings[buffer]), buffer


@lru_cache(maxsize=256)
def _disagreements(distinct: tuple[Settings, ...]) -> list[tuple[Settings, Settings, str, str, str, Key[Any]]]:
    """The first disagreement of each kind between two ports' settings; the rest have the same cause."""
    first: dict[str, tuple[str, Settings]] = {}
    found = {}
    for settings in distinct:
        for subject, value, key in _switch_wide(settings):
            held, holder = first.setdefault(subject, (value, settings))
            if held != value and holder is not settings:
                kind = (settings, holder, key in keysets.LANES or key)
                if kind not in found:
                    found[kind] = (settings, holder, subject, value, held, key)
    return list(found.values())


def conflicts(device: Device, settings: Ports) -> list[Conflict]:
    distinct = tuple(dict.fromkeys(settings.values()))
    if len(distinct) < 2:
        return []
    services = switch_wide.conflicts("an EOS switch", settings, vocabulary.SERVICES)
    return [*_refusals(settings, distinct), *_spills(settings, distinct), *services]


def _spills(settings: Ports, distinct: tuple[Settings, ...]) -> Iterator[Conflict]:
    """A buffer setting that only some ports ask for reaches the others too."""
    for key, word in vocabulary.BUFFER_WORDS.items():
        asked = {_amount(key, each[key]) for each in distinct if key in each}
        if len(asked) == 1 and any(key not in each for each in distinct):
            keeping = [name for name in settings if key not in settings[name]]
            message = f"an EOS switch has one {word}, so {asked.pop()} also holds on {summary(keeping)}"
            fix = "set it on all of the switch's ports, so that it is checked on all of them"
            yield Conflict(tuple(settings), Limitation("setting-approximated", key, message, fix))


def _refusals(settings: Ports, distinct: tuple[Settings, ...]) -> list[Conflict]:
    if not _disagreements(distinct):
        return []
    ports = {one: tuple(name for name in settings if settings[name] is one) for one in distinct}
    found = []
    # The most common settings go first, so that the odd ones out are blamed.
    for odd, usual, subject, value, held, key in _disagreements(tuple(sorted(ports, key=lambda s: -len(ports[s])))):
        asked = f"{value} on {summary(ports[odd])} and {held} on {summary(ports[usual])}"
        message = f"an EOS switch has one {subject}, but it is {asked}"
        limitation = Limitation("unsupported-setting", key, message, "give all of the switch's ports the same value")
        found.append(Conflict(ports[odd] + ports[usual], limitation))
    return found
