"""Telling our changes to a device's settings from other people's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Settings

Ports = Mapping[str, Settings]
# The value that each key must have, by port. None is a key that must be absent.
Goal = dict[str, dict[Key[Any], Any]]

# Settings that make sense only together: whoever changes one of them has claimed them all.
_FAMILIES: Sequence[set[Key[Any]]] = (
    {keys.WATCHDOG, keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE, keys.WATCHDOG_POLL, keys.WATCHDOG_ACTION},
    set(keys.BALANCING),
    set(keys.TELEMETRY),
    set[Key[Any]](key for queue in keys.QUEUE for key in (queue.strict, queue.share)),
    *(set[Key[Any]]((queue.ecn, queue.ecn_min, queue.ecn_max, queue.ecn_probability)) for queue in keys.QUEUE),
)


def _keys(*settings: Settings) -> set[Key[Any]]:
    """What a device works out for itself is no one's edit, and comes back with its causes."""
    derived = (keys.HEADROOM, keys.BUFFER_ALPHA) if any(each.get(keys.SIZES_HEADROOM) for each in settings) else ()
    return {key for each in settings for key in each.owned() if key not in derived}


def theirs(now: Ports, ours: Sequence[Ports]) -> dict[str, Settings]:
    """The values that a device holds and that none of our own states had."""
    found = {}
    for port in ours[0]:
        held = now.get(port, Settings())
        foreign = {key for key in _keys(held) if not any(same(held[key], state[port].get(key)) for state in ours)}
        claimed = foreign.union(*(family for family in _FAMILIES if family & foreign))
        if claimed:
            found[port] = Settings({key: held[key] for key in claimed if key in held})
    return found


def goal(old: Ports, new: Ports | None, kept: Ports) -> Goal:
    """Back to `old` in what differs from `new` (in everything, with no `new`), but for what is to be `kept`."""
    wanted = {}
    for port, before in old.items():
        after, foreign = new[port] if new else Settings(), kept.get(port, Settings())
        claimed = set().union(*(family for family in _FAMILIES if family & foreign.values.keys()))
        moved = (key for key in _keys(before, after) - claimed if not same(before.get(key), after.get(key)))
        wanted[port] = {key: before.get(key) for key in moved} | foreign.owned()
    return wanted


def clashes(old: Ports, new: Ports, kept: Ports) -> bool:
    """Whether someone has set again what we set."""
    return any(not same(old[port].get(key), new[port].get(key)) for port in kept for key in kept[port].values)


def _is_stopped(key: Key[Any], values: Mapping[Key[Any], Any], held: Settings | None) -> bool:
    """Whether our gNMI server is gone as it should be, and what shows is one that someone has started since."""
    return key in keys.TELEMETRY and values.get(keys.GNMI) is False and bool(held and held.get(keys.GNMI_IS_THEIRS))


def unmet(wanted: Goal, now: Ports) -> list[tuple[str, Key[Any]]]:
    return [
        (port, key)
        for port, values in wanted.items()
        for key, value in values.items()
        if not same(value, now.get(port, Settings()).get(key)) and not _is_stopped(key, values, now.get(port))
    ]


def as_settings(values: Mapping[Key[Any], Any], facts: Iterable[tuple[Key[Any], Any]]) -> Settings:
    """A goal as a platform takes it. Other absent keys go with the setting that they depend on."""
    unset = {key: "" for key in values if key.startswith(keys.JOB_ENV)}
    return Settings({**dict(facts), **unset, **{key: value for key, value in values.items() if value is not None}})
