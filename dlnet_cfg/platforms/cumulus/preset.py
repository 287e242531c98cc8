"""What holds without being written: the factory's QoS, and what `qos roce` stands for."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.cumulus.tree import Config, Tree, merged
from dlnet_cfg.platforms.cumulus.vocabulary import GLOBAL, MAPPING, MARKING, PFC, SCHEDULER

LOSSLESS, SINGLE_POOL, LOSSY = "lossless", "lossless-single-ipool", "lossy"
MODES = (LOSSLESS, SINGLE_POOL, LOSSY)  # the others' settings are not published

_FACTORY: Tree = {
    MARKING: {"traffic-class": {"0": {}}},
    SCHEDULER: {"traffic-class": {str(queue): {"bw-percent": str(12 + queue % 2)} for queue in keys.QUEUES}},
}
_ROCE: Tree = {
    MAPPING: {"trust": "both"},
    MARKING: {"traffic-class": {"0": {}, "3": {}}},
    SCHEDULER: {"traffic-class": {"0": {"bw-percent": "50"}, "3": {"bw-percent": "50"}, "6": {"mode": "strict"}}},
}
_ROCE_QUEUES = (3, 6)


def mode(config: Config) -> str | None:
    """None while `qos roce` is off. Up to 5.14 it is switched by `enable`, and from 5.15 by `state`."""
    if "roce" not in config.branch("qos"):
        return None
    roce = config.branch("qos", "roce")
    switch = roce.get("state") or roce.get("enable")
    # Typing a mode switches it on, and a switch that has it on prints so.
    is_on = switch in ("on", "true", "enabled") if switch else config.typed or config.fragment or not roce
    return roce.get("mode", LOSSLESS) if is_on else None


def global_profile(config: Config, kind: str) -> Tree:
    """What is written for `default-global`, over what holds anyway."""
    written, roce = config.branch("qos", kind, GLOBAL), mode(config)
    if roce is None:
        return merged({} if kind == SCHEDULER and written.get("traffic-class") else _FACTORY.get(kind, {}), written)
    if kind == PFC and roce != LOSSY:
        length = config.value("qos", "roce", "cable-length") or "100"
        priorities: Tree = {} if written.get("switch-priority") else {"switch-priority": {"3": {}}}
        return merged({"cable-length": length}, priorities, written)
    return merged(_ROCE.get(kind, {}), written)


def queue(config: Config, priority: int) -> int:
    """Unless the queue map says otherwise."""
    return priority if mode(config) is None or priority in _ROCE_QUEUES else 0


def pools(config: Config) -> dict[str, int | None]:
    """The percent of each pool; None where it is not published."""
    defaults: dict[str | None, dict[str, int | None]] = {
        None: {"default-lossy": 100},
        LOSSLESS: {"default-lossy": 50, "roce-lossless": 50},
        LOSSY: {"default-lossy": None, "roce-lossy": None},
    }
    found: dict[str, int | None] = defaults.get(mode(config), {"default-lossy": None, "roce-lossless": None})
    for name, pool in config.branch("qos", "traffic-pool").items():
        found[name] = int(pool["memory-percent"]) if "memory-percent" in pool else found.get(name)
    return found


def has_lossless_room(config: Config) -> bool:
    """Only `qos roce` gives the pool a size that is not written."""
    name = lossless_pool(config)
    return name is not None and (bool(pools(config)[name]) or name == "roce-lossless")


def is_left_lossy(config: Config, priority: int) -> bool:
    """Whether the pools list their priorities, and keep this one out of the lossless pool."""
    lossless = lossless_pool(config)
    listing = ((name, pool.get("switch-priority")) for name, pool in config.branch("qos", "traffic-pool").items())
    return any((str(priority) in listed) != (name == lossless) for name, listed in listing if listed)


def lossless_pool(config: Config) -> str | None:
    return next((name for name in pools(config) if name.endswith("lossless")), None)
