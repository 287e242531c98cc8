"""How `dcb` prints, as text and as JSON."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from dlnet_cfg.lab.linux.calls import lines
from dlnet_cfg.lab.linux.tools.dcb_words import what_is

T = TypeVar("T")


class Field(NamedTuple):
    key: str
    value: object  # in JSON
    text: str


Rows = list[list[Field]]


def chosen(rows: Rows, keys: list[str], known: Sequence[str] | None) -> Rows:
    fields = {field.key: field for row in rows for field in row}
    for key in keys:
        if key not in (known or fields):
            raise what_is(key)
    return [[fields[key]] for key in keys if key in fields] if keys else rows


def printed(rows: Rows, options: str) -> str:
    if "j" not in options:
        return lines(["".join(" ".join(filter(None, (field.key, field.text))) + " " for field in row) for row in rows])
    data = {field.key.replace("-", "_"): field.value for row in rows for field in row}
    return (json.dumps(data, indent=4) if "p" in options else json.dumps(data, separators=(",", ":"))) + "\n"


def _word(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def scalar(key: str, value: object) -> Field:
    return Field(key, value, _word(value))


def array(key: str, values: Sequence[T], word: Callable[[T], str] = _word) -> Field:
    return Field(key, list(values), " ".join(f"{index}:{word(value)}" for index, value in enumerate(values)))


def size(amount: int) -> str:
    for unit, name, slack in ((2**20, "Mb", 1024), (2**10, "Kb", 16)):
        if amount >= unit and abs(round(amount / unit) * unit - amount) < slack:
            return f"{round(amount / unit)}{name}"
    return f"{amount}b"
