"""How one port's settings differ from those desired, by meaning."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.document import Json, document
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import in_bytes, same, settle
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Threshold

# A setting that a device has only while another allows it. Where that other has drifted, one drift says it all.
_DEPENDS_ON: dict[Key[Any], Key[Any]] = {
    **dict.fromkeys((*keys.DSCP, *keys.PCP), keys.TRUST),
    **dict.fromkeys(
        (keys.WATCHDOG_DETECT, keys.WATCHDOG_RESTORE, keys.WATCHDOG_POLL, keys.WATCHDOG_ACTION), keys.WATCHDOG
    ),
    **dict.fromkeys(keys.TELEMETRY[1:], keys.GNMI),
    **{queue.share: queue.strict for queue in keys.QUEUE},
    **{key: queue.ecn for queue in keys.QUEUE for key in (queue.ecn_min, queue.ecn_max, queue.ecn_probability)},
}


class Difference(NamedTuple):
    setting: str
    desired: Json
    observed: Json
    unit: str | None = None  # of a threshold, when both values are in it


@dataclass(frozen=True, slots=True)
class Verdict:
    differing: frozenset[Key[Any]]  # with the settings that depend on them
    unknown: Mapping[Key[Any], str]

    @property
    def holds(self) -> bool:
        return not self.differing and not self.unknown


def _held(key: Key[Any], observed: Settings) -> Any:
    if key.startswith(keys.JOB_ENV) and key not in observed.unknown and keys.NCCL_TC in observed:
        return observed.values.get(key, "")  # the environment was read, and this is not in it
    return observed.get(key)


def _needs_cell(wanted: object, held: object) -> bool:
    return (
        isinstance(wanted, Threshold) and isinstance(held, Threshold) and {wanted.unit, held.unit} == {"bytes", "cells"}
    )


@lru_cache(maxsize=4096)
def judge(desired: Settings, observed: Settings, cell: int | None) -> Verdict:
    differing: set[Key[Any]] = set()
    unknown: dict[Key[Any], str] = {}
    for key, wanted in settle(desired, observed, cell).owned().items():
        held = _held(key, observed)
        if held is None:
            unknown[key] = observed.unknown.get(key, "the device does not report it")
        elif cell is None and _needs_cell(wanted, held):
            unknown[key] = "bytes cannot be compared with cells until the switch's `model` or `limits.cell` is given"
        elif not same(wanted, held):
            differing.add(key)
    moot = {key for key in unknown if _DEPENDS_ON.get(key) in differing}
    return Verdict(frozenset(differing | moot), {key: reason for key, reason in unknown.items() if key not in moot})


def _in_unit_of(wanted: Any, held: Any, cell: int | None) -> Any:
    if not (cell and _needs_cell(wanted, held)):
        return held
    size = in_bytes(held, cell) or 0
    return Threshold(size if wanted.unit == "bytes" else round(size / cell), wanted.unit)


def _at(tree: Json, path: tuple[str, ...]) -> Json:
    for step in path:
        tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


def _changed_paths(wanted: Json, held: Json) -> set[tuple[str, ...]]:
    from deepdiff import DeepDiff

    paths = set()
    for levels in DeepDiff(wanted, held, view="tree", threshold_to_diff_deeper=0).values():
        for level in levels:
            path = tuple(step for step in level.path(output_format="list") if isinstance(step, str))
            # A lane's priority and queue move together.
            paths.add(path[:2] if path[0] in ("dscp", "pcp") else path)
    # Thresholds in units that do not convert mean nothing apart from their ramp.
    ramps = {path[:3] for path in paths if path[0] == "queues" and path[-1].endswith("unit")}
    return ramps | {path for path in paths if path[:3] not in ramps}


@lru_cache(maxsize=4096)
def differences(desired: Settings, observed: Settings, cell: int | None) -> tuple[Difference, ...]:
    verdict = judge(desired, observed, cell)
    if not verdict.differing:
        return ()
    wanted = {key: value for key, value in desired.owned().items() if key not in verdict.unknown}
    held = {
        key: _in_unit_of(value, _held(key, observed), cell) if key in verdict.differing else value
        for key, value in wanted.items()
    }
    held = {key: value for key, value in held.items() if value is not None}
    # A ramp that should not be there, or is not, is shown whole; other settings that are moot are left out.
    for queue in keys.QUEUE:
        if queue.ecn in verdict.differing:
            ramp: tuple[Key[Any], ...] = (queue.ecn_min, queue.ecn_max, queue.ecn_probability)
            held |= {key: observed[key] for key in ramp if key in observed}
    wanted = {key: value for key, value in wanted.items() if key in held or ".ecn." in key}
    ours, theirs = document(wanted), document(held)
    found = []
    for path in _changed_paths(ours, theirs):
        unit = _at(ours, (*path[:-1], "unit")) if path[-2:] in (("ecn", "min"), ("ecn", "max")) else None
        found.append(Difference(".".join(path), _at(ours, path), _at(theirs, path), unit))
    return tuple(found)
