"""JSON files that say what they are, and of which version."""

import json
from pathlib import Path
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.text import read_text

VERSION = 1
_MOST_BYTES = 512 << 20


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
        body = json.loads(read_text(path, rule, _MOST_BYTES))
    except (ValueError, RecursionError) as error:
        raise refusal("is not whole JSON", line=getattr(error, "lineno", 0)) from None
    if not isinstance(body, dict) or body.get("kind") != shape.KIND:
        raise refusal(f"holds no {shape.KIND}")
    if body.get("version") != VERSION:
        raise refusal(f"is not of version {VERSION}", "Use the release of dlnet-cfg that wrote it.")
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(f"is damaged at {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
