"""A setting's JSON value, in the words of an intent."""

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.document import Json
from dlnet_cfg.fabric.values import Threshold

_TIMES = (
    keys.WATCHDOG_DETECT,
    keys.WATCHDOG_RESTORE,
    keys.WATCHDOG_POLL,
    keys.FLOWLET_GAP,
    keys.DCQCN_INCREASE_TIMER,
    keys.DCQCN_ALPHA_TIMER,
    keys.DCQCN_CNP_INTERVAL,
    keys.INTERRUPT_MODERATION,
)
_RATES = (keys.DCQCN_ADDITIVE_INCREASE, keys.DCQCN_HYPER_INCREASE)
_SIZES = (keys.HEADROOM, keys.HEADROOM_POOL)
_POOLS = (keys.LOSSLESS_POOL, keys.LOSSY_POOL)


def _ramp(ramp: dict[str, Json]) -> str:
    bounds = [
        units.depth(Threshold(ramp[bound], ramp.get(f"{bound}_unit") or ramp["unit"]))
        for bound in ("min", "max")
        if ramp.get(bound) is not None
    ]
    chance = "" if ramp.get("probability") is None else f" at {ramp['probability']}%"
    return (" to ".join(bounds) or "on") + chance


def _number(setting: str, value: float, unit: Json) -> str:
    if setting in _TIMES:
        return "0us" if setting == keys.INTERRUPT_MODERATION and not value else units.duration(value)
    if setting in _RATES:
        return units.rate(value)
    if setting in _SIZES:
        return units.size(value)
    if setting == keys.CABLE_LENGTH:
        return f"{value:.10g}m"
    if unit:
        return units.depth(Threshold(value, unit))
    return f"{value:.10g}%" if setting.endswith((".share", ".probability", *_POOLS)) else str(value)


def words(setting: str, value: Json, unit: str | None = None) -> str:
    match value:
        case None | "":
            return "unset"
        case False if setting.startswith("buffers."):
            return "platform default"
        case False if setting in (keys.GNMI_CERTIFICATE, keys.GNMI_CLIENT_CA):
            return "none named"
        case bool():
            return "on" if value else "off"
        case int() | float():
            return _number(setting, value, unit)
        case list():
            return ", ".join(map(str, value)) or "none"
        case {"priority": priority, "queue": queue} if setting.startswith(("dscp", "pcp")):
            return f"priority {priority}" + ("" if queue == priority else f" in queue {queue}")
        case dict() if setting.endswith(".ecn"):
            return _ramp(value)
        case dict():
            return ", ".join(f"{name} {words(f'{setting}.{name}', inner)}" for name, inner in value.items())
    return str(value)


def pair(setting: str, one: Json, other: Json, unit: str | None) -> tuple[str, str]:
    """Two values of a setting, in words that show how they differ."""
    lanes = [value for value in (one, other) if isinstance(value, dict) and value.keys() == {"priority", "queue"}]
    if len(lanes) == 2 and one["priority"] == other["priority"]:
        return f"queue {one['queue']}", f"queue {other['queue']}"
    return words(setting, one, unit), words(setting, other, unit)
