"""Settings that each port carries, and that a device has only once."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms.base import Conflict, Limitation


def asked(ports: Iterable[Settings], group: Collection[Key[Any]]) -> Settings:
    """What any of these ports asks of the switch."""
    return Settings({key: each[key] for each in dict.fromkeys(ports) for key in group if key in each})


def conflicts(switch: str, settings: Mapping[str, Settings], group: Iterable[Key[Any]]) -> Iterator[Conflict]:
    """`switch` is as a message names it: `an EOS switch`."""
    distinct = set(settings.values())
    for key in group:
        if len({each.get(key) for each in distinct}) < 2:
            continue
        ports: dict[Any, list[str]] = {}
        for name, each in settings.items():
            ports.setdefault(each.get(key), []).append(name)
        keeping = ports.pop(None, [])
        words = {value: str(value).lower() if isinstance(value, bool) else value for value in ports}
        if len(ports) > 1:
            values = " and ".join(f"{words[value]} on {summary(names)}" for value, names in ports.items())
            message, fix = f"{switch} has one {key}, but it is {values}", "give all of its ports the same value"
            asking = tuple(name for names in ports.values() for name in names)
            yield Conflict(asking, Limitation("unsupported-setting", key, message, fix))
            return
        message = f"{switch} has one {key}, so {words.popitem()[1]} also holds on {summary(keeping)}"
        fix = f"set it on all of the {switch.split()[-1]}'s ports, so that it is checked on all of them"
        yield Conflict(tuple(settings), Limitation("setting-approximated", key, message, fix))
