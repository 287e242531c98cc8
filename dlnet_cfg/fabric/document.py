"""Settings as the nested JSON of `show` and `diff`."""

from enum import Enum
from fractions import Fraction
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Values
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold

Json = Any

# Set for each priority, and shown as the list of priorities that have them.
_BY_PRIORITY = {"pfc": keys.PFC, "dcqcn.enabled": keys.DCQCN}
_FOLDED = frozenset(key for group in _BY_PRIORITY.values() for key in group) | {
    key for queue in keys.QUEUE for key in (queue.ecn, queue.ecn_min, queue.ecn_max, queue.ecn_probability)
}


def _plain(value: object) -> Json:
    if isinstance(value, Duplex):
        return {Duplex.ON: True, Duplex.OFF: False}.get(value, value.value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Lane | Threshold):
        return {name: _plain(part) for name, part in value._asdict().items()}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Fraction):
        return str(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _put(tree: dict[str, Json], path: str, value: Json) -> None:
    *parents, leaf = path.split(".")
    for parent in parents:
        tree = tree.setdefault(parent, {})
    tree[leaf] = value


def _ecn(values: Values, queue: keys.QueueKeys) -> Json:
    if values.get(queue.ecn) is False:
        return False
    ramp: dict[str, Json] = {}
    for name, key in (("min", queue.ecn_min), ("max", queue.ecn_max)):
        if threshold := values.get(key):
            ramp[name] = _plain(threshold.amount)
            if ramp.setdefault("unit", threshold.unit) != threshold.unit:
                ramp["max_unit"] = threshold.unit
    if queue.ecn_probability in values:
        ramp["probability"] = _plain(values[queue.ecn_probability])
    return ramp if ramp or queue.ecn in values else None


def document(values: Values) -> dict[str, Json]:
    """Only what is in `values` is in the result."""
    tree: dict[str, Json] = {}
    for key, value in values.items():
        if key not in _FOLDED:
            _put(tree, key, _plain(value))
    for path, group in _BY_PRIORITY.items():
        states = {priority: values[key] for priority, key in enumerate(group) if key in values}
        if states:
            _put(tree, path, [priority for priority, state in states.items() if state is Duplex.ON])
        if halves := {str(priority): state.value for priority, state in states.items() if state in ("rx", "tx")}:
            _put(tree, f"{path}_one_way", halves)
    for queue in keys.QUEUE:
        if (ecn := _ecn(values, queue)) is not None:
            _put(tree, queue.ecn, ecn)
    return tree
