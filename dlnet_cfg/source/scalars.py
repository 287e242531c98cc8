"""Types for schemas. YAML scalars reach a schema as strings, so `off`, `010` and `5.10` mean what the field says."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetCoreSchemaHandler, GetJsonSchemaHandler, model_validator
from pydantic_core import CoreSchema, core_schema

from dlnet_cfg.source import quantities
from dlnet_cfg.source.mistakes import BadValueError, suggestion

T = TypeVar("T")

TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Section(BaseModel):
    """A mapping that refuses unknown keys, and in which a key set to null counts as omitted."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    drops_nulls: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if cls.drops_nulls and isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        return data


@dataclass(frozen=True, eq=False)
class Scalar:
    """Annotates a type that `parse` makes from a scalar's text. `schema` is what an editor should accept."""

    parse: Callable[[str], Any]
    schema: dict[str, Any] | Callable[[], dict[str, Any]]

    def _validate(self, value: object) -> Any:
        if not isinstance(value, str | int | float):
            raise BadValueError(value, "stands where one value is needed", "Write one value.")
        return self.parse(str(value))

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return self.schema() if callable(self.schema) else dict(self.schema)


def parse_whole(text: str, least: int = 0, most: int = 2**32 - 1) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,18}|0[xX][0-9a-fA-F]{1,16}", text.strip()):
        fix = "Put a space before the # of a comment." if "#" in text else "Write digits only."
        raise BadValueError(text, "is not a whole number", fix)
    number = int(text, 16 if "x" in text.lower() else 10)
    if not least <= number <= most:
        raise BadValueError(text, "is out of range", f"Use a number from {least} to {most}.")
    return number


def parse_flag(text: str) -> bool:
    if text.lower() not in TRUTH:
        raise BadValueError(text, "is neither true nor false", suggestion(text, ("true", "false", "on", "off")))
    return TRUTH[text.lower()]


def whole(least: int = 0, most: int = 2**32 - 1) -> Scalar:
    return Scalar(lambda text: parse_whole(text, least, most), {"type": "integer", "minimum": least, "maximum": most})


def quantity(parse: Callable[[str], Any], *examples: str) -> Scalar:
    return Scalar(parse, {"type": ["string", "number"], "examples": list(examples)})


def measure(parse: Callable[[str], Any], *examples: str) -> Scalar:
    """A quantity that needs its unit, unless it is zero."""
    with_unit = {
        "type": "string",
        "pattern": r"^\s*([0-9.]+\s*[^\s0-9.,]+|[0.]+)\s*$",
        "patternErrorMessage": f"Write it with its unit, like {' or '.join(examples)}.",
        "examples": list(examples),
    }
    return Scalar(parse, {"anyOf": [with_unit, {"const": 0}]})


def choice(choices: Iterable[str], *, any_case: bool = True) -> Scalar:
    """One of some words."""
    words = {word.lower(): str(word) for word in choices}

    def parse(text: str) -> str:
        word = words.get(text.lower())
        if word is None or (word != text and not any_case):
            raise BadValueError(text, "is not a valid choice", suggestion(text, words.values()))
        return word

    return Scalar(parse, {"enum": list(words.values())})


class _OneOrMany:
    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(
            lambda value: value if isinstance(value, list | tuple) else [value], handler(source)
        )

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}


def _entries(value: Any) -> Any:
    return {name: entry for name, entry in value.items() if entry is not None} if isinstance(value, dict) else value


WITHOUT_NULLS = BeforeValidator(_entries)  # annotates a mapping of free names

Whole = Annotated[int, whole()]
Count = Annotated[int, whole(1)]
Flag = Annotated[bool, Scalar(parse_flag, {"enum": [True, False, "on", "off", "yes", "no"]})]
Duration = Annotated[int, measure(quantities.parse_duration, "200ms", "2m")]  # nanoseconds
Size = Annotated[int, measure(quantities.parse_size, "200KB", "2MiB")]  # bytes
Rate = Annotated[int, measure(quantities.parse_rate, "400G", "50Mbps")]  # bits a second
Length = Annotated[float, measure(quantities.parse_length, "3m")]  # metres
Percent = Annotated[float, measure(quantities.parse_percent, "10%")]
OneOrMany = Annotated[tuple[T, ...], _OneOrMany()]
