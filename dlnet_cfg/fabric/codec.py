"""Settings as JSON that reads back to the same settings. Plans store this, so its tags never change."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import ClassRole, Duplex, Lane, Mode, Threshold, TrafficClass, Trust

_WORDS: dict[str, Callable[[str], Any]] = {"trust": Trust, "duplex": Duplex, "mode": Mode, "fraction": Fraction}
_TUPLES: dict[str, Callable[..., Any]] = {"lane": Lane, "threshold": Threshold}
_COLLECTIONS: dict[str, Callable[..., Any]] = {"tuple": tuple, "set": frozenset}
_TAGS = {kind: tag for tag, kind in (_WORDS | _TUPLES | _COLLECTIONS).items()}


def _encoded(key: str, value: Any) -> Any:
    if key == keys.CLASSES:
        return {"classes": [[name, role, list(dscps), *rest] for name, role, dscps, *rest in value]}
    tag = _TAGS.get(type(value))
    if tag in _COLLECTIONS:
        return {tag: [_encoded("", item) for item in (sorted(value) if tag == "set" else value)]}
    if tag:
        return {tag: str(value) if tag in _WORDS else list(value)}
    return value


def _decoded(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((tag, body),) = value.items()
    if tag == "classes":
        return tuple(
            TrafficClass(name, role and ClassRole(role), tuple(dscps), *rest) for name, role, dscps, *rest in body
        )
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](map(_decoded, body))
    return _WORDS[tag](body) if tag in _WORDS else _TUPLES[tag](*body)


def encode(settings: Settings) -> dict[str, Any]:
    return {
        "values": {str(key): _encoded(key, value) for key, value in sorted(settings.values.items())},
        "unknown": {str(key): reason for key, reason in sorted(settings.unknown.items())},
        "assumed": sorted(map(str, settings.assumed)),
    }


def decode(stored: Mapping[str, Any]) -> Settings:
    """Raises ValueError for a shape or a tag that `encode` does not write."""
    try:
        return Settings(
            {Key(key): _decoded(value) for key, value in stored["values"].items()},
            {Key(key): reason for key, reason in stored["unknown"].items()},
            map(Key, stored["assumed"]),
        )
    except (ArithmeticError, AttributeError, KeyError, TypeError) as error:
        raise ValueError("these are no stored settings") from error
