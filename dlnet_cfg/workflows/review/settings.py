"""The settings that change, each once, with all of its ports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.document import Json, document
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.workflows.review.kinds import Kind

# These tune a queue or a timer, and never decide whether traffic is lossless.
TUNING = frozenset(
    (keys.WATCHDOG, keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE, keys.WATCHDOG_POLL, keys.WATCHDOG_ACTION)
).union(*keys.QUEUE)
# These follow from the cables, or show in the maps and queues that they lead to.
_DERIVED = (keys.INTENDED, keys.LINK_SPEED, keys.LINK_LENGTH, keys.UNLISTED)
_QUEUE_OF: dict[Key[Any], int] = {key: number for number, queue in enumerate(keys.QUEUE) for key in queue}
_PRIORITY_OF: dict[Key[Any], int] = {key: n for table in (keys.PFC, keys.DCQCN) for n, key in enumerate(table)}
_SWITCHED_BY: dict[Key[Any], Key[Any]] = {
    **dict.fromkeys((*keys.DSCP, *keys.PCP), keys.TRUST),
    **dict.fromkeys(
        (keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE, keys.WATCHDOG_POLL, keys.WATCHDOG_ACTION), keys.WATCHDOG
    ),
    **{queue.share: queue.strict for queue in keys.QUEUE},
    **{key: queue.ecn for queue in keys.QUEUE for key in (queue.ecn_min, queue.ecn_max, queue.ecn_probability)},
}


class SettingChange(NamedTuple):
    setting: str
    before: Json  # None is kept
    after: Json
    classes: tuple[str, ...]  # those that the setting serves in both versions
    ports: Sequence[Port]  # the head's

    @property
    def is_fact(self) -> bool:
        return self.setting.startswith(keys.FACT)


def differing(old: Settings, new: Settings) -> list[Key[Any]]:
    return [key for key in {**old.values, **new.values} if not same(old.get(key), new.get(key))]


def _json(settings: Settings, key: Key[Any]) -> Json:
    if key == keys.CLASSES:
        return sorted(f"{each.name} ({each.role})" if each.role else each.name for each in settings.get(key) or ())
    return document({Key("value"): settings.get(key)})["value"]


def _classes(key: Key[Any], settings: Settings) -> tuple[str, ...]:
    queue, priority = _QUEUE_OF.get(key, -1), _PRIORITY_OF.get(key, -1)
    classes = settings.get(keys.CLASSES) or ()
    return tuple(sorted(each.name for each in classes if each.queue == queue or each.priority == priority))


def _changes(old: Settings, new: Settings) -> Iterator[SettingChange]:
    """A setting that goes because another is switched off is not worth a word of its own."""
    moved = differing(old, new)
    for key in moved:
        before, after = _json(old, key), _json(new, key)
        if key not in _DERIVED and not same(before, after) and (key in new or _SWITCHED_BY.get(key) not in moved):
            classes = _classes(key, new)
            yield SettingChange(key, before, after, classes if classes == _classes(key, old) else (), [])


def compare(base: Fabric, head: Fabric, kinds: Iterable[Kind]) -> list[SettingChange]:
    ports: dict[tuple[Settings, Settings], list[Port]] = defaultdict(list)
    for kind in kinds:
        for name, (old, new) in kind.held_ports(base, head).items():
            if old is not new:
                ports[old, new] += (device.ports[name] for device in kind.devices)
    found: dict[str, tuple[SettingChange, list[Port]]] = {}
    for pair, some in ports.items():
        for change in _changes(*pair):
            found.setdefault(repr(change), (change, []))[1].extend(some)
    changes = [change._replace(ports=sorted(some, key=lambda port: port.index)) for change, some in found.values()]
    return sorted(changes, key=lambda change: (change.is_fact, -len(change.ports), natural(change.setting)))
