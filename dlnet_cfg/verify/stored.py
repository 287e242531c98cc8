"""JSON files that say what they are, and of which version."""

import json
from pathlib import Path
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.stored import read_json

VERSION = 1
_MOST_BYTES = 512 << 20
_WRITERS = {
    "link baseline": "`verify links`",
    "link samples": "`verify links --save`",
    "benchmark baseline": "`verify benchmark`",
}


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Document(Part):
    KIND: ClassVar[str]


D = TypeVar("D", bound=Document)


def text(document: Document) -> str:
    body = {"version": VERSION, "kind": document.KIND, **document.model_dump(exclude_none=True)}
    return json.dumps(body, indent=1) + "\n"


def load(shape: type[D], path: Path, rule: str, remake: str) -> D:
    def refusal(problem: str, fix: str = remake, line: int = 0) -> InputError:
        return InputError.of(rule, f"{path} {problem}", Origin(str(path), line), fix)

    try:
        body = read_json(path, rule, _MOST_BYTES)
    except ValueError as error:
        raise refusal("is not whole JSON", line=getattr(error, "lineno", 0)) from None
    if (kind := body.get("kind") if isinstance(body, dict) else None) != shape.KIND:
        other = f", but the {kind} of {_WRITERS[kind]}" if isinstance(kind, str) and kind in _WRITERS else ""
        raise refusal(f"holds no {shape.KIND}{other}")
    if body.get("version") != VERSION:
        raise refusal(f"is not of version {VERSION}", "Use the release of dlnet-cfg that wrote it.")
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(f"is damaged at {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None


def check_room(shape: type[Document], path: Path) -> None:
    """Refuses a place where such a file cannot be written, or would replace something else."""
    rule = "invalid-output"
    if not path.resolve().parent.is_dir():
        raise InputError.of(rule, f"the folder of {path} does not exist", Origin(str(path)))
    if path.is_dir() or (path.is_file() and path.stat().st_size):
        try:
            load(shape, path, rule, "")
        except InputError:
            fix = "Name another file, or remove this one."
            raise InputError.of(rule, f"{path} is no {shape.KIND}, and would be lost", Origin(str(path)), fix) from None
