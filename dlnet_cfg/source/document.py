"""A YAML file checked against a schema, with each mistake on the line that holds it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.source import tree
from dlnet_cfg.source.mistakes import MOST_MISTAKES, BadValueError, in_order, mistake, nearest, shown, suggestion
from dlnet_cfg.source.node import Node
from dlnet_cfg.source.text import read_text

M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]

_SHAPES = {
    "model_type": ("a mapping", "Write `key: value` pairs here, with a space after each colon."),
    "dict_type": ("a mapping", "Write `name: value` pairs here, with a space after each colon."),
    "list_type": ("a list", "Start each entry with `- `."),
    "tuple_type": ("a list", "Start each entry with `- `."),
    "string_type": ("one value", "Write one value; quote it if it starts with a bracket."),
}


class Rejection(NamedTuple):
    """What the schema refused, and where."""

    location: Location
    finding: Finding


def load_document(path: str | Path, model: type[M], rule: str, *, quote_source: bool = True) -> tuple[M, Node]:
    """Raises InputError with every mistake. Without `quote_source`, they show no line or value of the file."""
    root, mistakes = tree.parse(read_text(path, rule, tree.MOST_BYTES), str(path), rule, quote_source=quote_source)
    try:
        document = model.model_validate(root.plain())
    except ValidationError as error:
        mistakes += [rejection.finding for rejection in rejections(error, model, root, rule)]
        raise InputError(in_order(mistakes)) from None
    if mistakes:
        raise InputError(mistakes)
    return document, root


def rejections(error: ValidationError, model: type[BaseModel], root: Node, rule: str) -> list[Rejection]:
    """pydantic's errors as findings. A key that is missing because it is misspelt is one mistake."""
    errors = error.errors(include_url=False)[: 2 * MOST_MISTAKES + 2]  # more than are shown, if half are misspelt
    incomplete = {each["loc"][:-1] for each in errors if each["type"] == "missing"}
    misspelt = {
        (*each["loc"][:-1], nearest(str(each["loc"][-1]), _fields(model, each["loc"][:-1])))
        for each in errors
        if each["type"] == "extra_forbidden" and each["loc"][:-1] in incomplete
    }
    kept = [each for each in errors if each["type"] != "missing" or each["loc"] not in misspelt]
    return [Rejection(each["loc"], _finding(each, model, root, rule)) for each in kept[: MOST_MISTAKES + 1]]


def _alternatives(annotation: Any) -> Iterator[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif origin in (None, dict, list, tuple):
        yield annotation
    else:
        for member in get_args(annotation):
            yield from _alternatives(member)


def _fields(annotation: Any, location: Location) -> dict[str, Any]:
    """The fields of the model that stands at `location`, by the keys that a user writes."""
    for kind in _alternatives(annotation):
        inner = None
        if get_origin(kind):
            inner = get_args(kind)[get_origin(kind) is dict]
        elif isinstance(kind, type) and issubclass(kind, BaseModel):
            fields = {field.alias or name: field for name, field in kind.model_fields.items()}
            if not location:
                return fields
            inner = getattr(fields.get(str(location[0])), "annotation", None)
        if inner and location and (found := _fields(inner, location[1:])):
            return found
    return {}


def _label(location: Location, quoted: bool, model: type[BaseModel]) -> str:
    """The last keys of a location. Free names are the user's text, and are left out unless that may be quoted."""
    keys = [
        step
        for at, step in enumerate(location)
        if isinstance(step, str) and step != "[key]" and (quoted or step in _fields(model, location[:at]))
    ]
    return ".".join(keys[-2:])


def _finding(error: ErrorDetails, model: type[BaseModel], root: Node, rule: str) -> Finding:
    location, kind = error["loc"], error["type"]
    node = root.find(*location)
    quoted = node.source.quoted
    if kind in ("extra_forbidden", "missing"):
        key, fields = str(location[-1]), _fields(model, location[:-1])
        label = _label(location[:-1], quoted, model)
        within = f" in {label}" if label else ""
        if kind == "missing":
            fix = f"Add `{key}`. {getattr(fields.get(key), 'description', None) or ''}".rstrip()
            return mistake(rule, f"`{key}` is missing{within}", node.key_origin, fix)
        is_safe = quoted or (re.fullmatch("[a-z_]+", key) and nearest(key, fields) and node.value is not None)
        message = f"unknown key {shown(key)}{within}" if is_safe else f"unknown key{within}"
        return mistake(rule, message, node.key_origin, _key_fix(key, node, list(fields)))
    if not location and node.value is None:
        return mistake(rule, "the file is empty", node.origin, "Check that it is the right file.")
    is_key = location[-1:] == ("[key]",)
    label = _label(location[: -2 if is_key else None], quoted, model)
    problem, fix = _problem(error, quoted)
    return mistake(rule, f"{label}: {problem}" if label else problem, node.key_origin if is_key else node.origin, fix)


def _key_fix(key: str, node: Node, fields: Sequence[str]) -> str:
    if node.value is None and key.partition(":")[0] in fields:
        return "Put a space after the colon."
    if node.value is None and not nearest(key, fields):
        return "Inside {}, a comma ends a value: put a list in [], and quotes round text that holds a comma."
    return suggestion(key, fields)


def _problem(error: ErrorDetails, quoted: bool) -> tuple[str, str]:
    value, context = error["input"], error.get("ctx", {})
    subject = shown(value) if quoted or not isinstance(value, str) else "the value"
    cause = context.get("error")
    if isinstance(cause, BadValueError):
        return f"{subject} {cause.problem}", cause.fix
    if error["type"] in _SHAPES:
        shape, fix = _SHAPES[error["type"]]
        return f"{subject} stands where {shape} is needed", fix
    if error["type"] in ("literal_error", "enum"):
        choices = [choice.strip("'") for choice in re.split(", | or ", context["expected"])]
        return f"{subject} is not a valid choice", suggestion(value, choices)
    message = str(cause or error["msg"])
    if not quoted and (cause is None or any(text in message for text in _texts(value))):
        return f"{subject} is not valid", ""
    return message, ""


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif value:
        yield from (str(value), repr(value)[1:-1] or str(value))
