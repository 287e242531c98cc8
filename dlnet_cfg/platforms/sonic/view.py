"""One port's rows, and its settings as they are worked out from them."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.platforms.found import Found
from dlnet_cfg.platforms.sonic.tree import REFERENCES, Config, Path, Row, referent


class UnreadableError(Exception):
    def __init__(self, reason: str, path: Path) -> None:
        super().__init__(reason)
        self.path = path


@lru_cache(maxsize=1024)
def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None


class Entry(NamedTuple):
    """A row, and where it is."""

    fields: Row
    path: Path

    def at(self, name: object) -> Path:
        return (*self.path, str(name))

    def number(self, name: object, default: int, allowed: Collection[int] = range(1 << 62)) -> int:
        number = _integer(str(self.fields.get(str(name), default)))
        if number is None or number not in allowed:
            raise self.unreadable(name)
        return number

    def word(self, name: str, default: str, allowed: Collection[str]) -> str:
        text = str(self.fields.get(name, default))
        if text not in allowed:
            raise self.unreadable(name)
        return text

    def priorities(self, name: str) -> frozenset[int]:
        text = str(self.fields.get(name, ""))
        if not re.fullmatch(r"(?:[0-7](?:,[0-7])*)?", text):
            raise self.unreadable(name)
        return frozenset(map(int, text.replace(",", "")))

    def only(self, known: Collection[str]) -> None:
        """The switch rejects a row that has a field which it does not know, and may know more than we do."""
        for name in self.fields:
            if name not in known and name != "NULL":
                raise UnreadableError(f"the field {name} of {'|'.join(self.path)} is not understood", self.at(name))

    def unreadable(self, name: object) -> UnreadableError:
        said = f"{name} is {str(self.fields.get(str(name)))[:40]!r} in {'|'.join(self.path)}"
        return UnreadableError(f"{said}, which is not understood", self.at(name))


def entry(config: Config, table: str, subject: str) -> Entry:
    rows = config.keys(table, subject)
    return Entry(config.fields(table, subject), (table, rows[-1]) if rows else ("PORT", subject.partition("|")[0]))


class PortView(Found):
    def __init__(self, config: Config, name: str) -> None:
        super().__init__()
        self.config, self.name = config, name
        self.qos = entry(config, "PORT_QOS_MAP", name)
        self.dangling: Path | None = None

    def set(self, key: Key[Any], value: object, path: Path, *, assumed: bool = False) -> None:
        self.put(key, value, self.config.origin(path), assumed=assumed)

    @contextmanager
    def reading(self, keys: Iterable[Key[Any]]) -> Iterator[None]:
        """What cannot be read inside makes these settings unknown."""
        try:
            yield
        except UnreadableError as error:
            self.unread(keys, error)

    def unread(self, keys: Iterable[Key[Any]], error: UnreadableError) -> None:
        self.doubt(keys, str(error), self.config.origin(error.path))

    def follow(self, holder: Entry, name: str, table: str | None = None) -> Entry | None:
        """The object that a field names, if the switch has it."""
        if name not in holder.fields:
            return None
        table, key = table or REFERENCES[name], referent(holder.fields[name])
        if key in self.config.tables.get(table, ()):
            return Entry(self.config.row(table, key), (table, key))
        if not self.config.is_whole:
            raise UnreadableError(f"{table}|{key} is not in this file", holder.at(name))
        self.dangling = holder.at(name)
        return None

    def queue(self, number: int) -> Entry:
        return entry(self.config, "QUEUE", f"{self.name}|{number}")
