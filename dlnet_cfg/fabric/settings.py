"""The effective settings of a port."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar, cast
from weakref import WeakValueDictionary

from dlnet_cfg.fabric.keys import FACT, Key
from dlnet_cfg.fabric.origin import Origin

T = TypeVar("T")

Values = Mapping[Key[Any], Any]
Origins = Mapping[Key[Any], Origin]


class Settings:
    """A frozen set of settings. Equal settings are one object, so comparing and hashing them costs nothing.

    A key is in one of four states:

    - it has a value;
    - it has a value and is `assumed`: a vendor default that is unconfirmed;
    - it is `unknown`, with the reason: it could not be read;
    - it is absent: kept in an intent, not reported by a device.
    """

    __slots__ = ("__weakref__", "assumed", "unknown", "values")
    _interned: ClassVar[WeakValueDictionary[object, "Settings"]] = WeakValueDictionary()

    values: Values
    unknown: Mapping[Key[Any], str]
    assumed: frozenset[Key[Any]]

    def __new__(
        cls,
        values: Values = MappingProxyType({}),
        unknown: Mapping[Key[Any], str] = MappingProxyType({}),
        assumed: Iterable[Key[Any]] = (),
    ) -> "Settings":
        known = {key: value for key, value in values.items() if key not in unknown}
        guessed = frozenset(key for key in assumed if key in known)
        # False equals 0, and a setting that is off is not one that is zero.
        off = frozenset(key for key, value in known.items() if value is False)
        self = super().__new__(cls)
        self.values, self.unknown, self.assumed = MappingProxyType(known), MappingProxyType(dict(unknown)), guessed
        return cls._interned.setdefault((frozenset(known.items()), off, frozenset(unknown.items()), guessed), self)

    def __getitem__(self, key: Key[T]) -> T:
        return cast(T, self.values[key])

    def __contains__(self, key: Key[Any]) -> bool:
        return key in self.values

    def __repr__(self) -> str:
        return f"Settings({dict(self.values)}, unknown={dict(self.unknown)}, assumed={sorted(self.assumed)})"

    def get(self, key: Key[T]) -> T | None:
        """The value, or None where it is kept or unknown."""
        return self.values.get(key)

    def under(self, prefix: str) -> dict[str, Any]:
        """The values whose keys start with `prefix`, by the rest of their key."""
        return {key.removeprefix(prefix): value for key, value in sorted(self.values.items()) if key.startswith(prefix)}

    def owned(self) -> dict[Key[Any], Any]:
        """The values that are settings on a device, facts left out."""
        return {key: value for key, value in self.values.items() if not key.startswith(FACT)}

    def updated(self, values: Values) -> "Settings":
        unknown = {key: reason for key, reason in self.unknown.items() if key not in values}
        return Settings({**self.values, **values}, unknown, self.assumed.difference(values))

    def without(self, keys: Iterable[Key[Any]]) -> "Settings":
        gone = set(keys)
        values = {key: value for key, value in self.values.items() if key not in gone}
        return Settings(values, {key: why for key, why in self.unknown.items() if key not in gone}, self.assumed)


Ports = Mapping[str, Settings]  # of one device, by name
