"""Healthy runs, kept to compare later ones with."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.text import read_text
from dlnet_cfg.verify.benchmark.rules import INVALID
from dlnet_cfg.verify.benchmark.runs import Run


class Record(BaseModel, frozen=True):
    kind: str
    hosts: tuple[str, ...]
    rates: dict[PositiveInt, Annotated[float, Field(gt=0, allow_inf_nan=False)]]  # bytes a second, by message size

    @classmethod
    def of(cls, run: Run, hosts: Iterable[str]) -> "Record":
        rates = {size: row.rate for size, row in run.rows.items() if size and row.rate}
        return cls(kind=run.kind, hosts=tuple(sorted(hosts)), rates=rates)


class _Baseline(BaseModel):
    version: Literal[1]
    format: Literal["benchmark-baseline"]
    runs: Sequence[Record]


def text(records: Sequence[Record]) -> str:
    return _Baseline(version=1, format="benchmark-baseline", runs=records).model_dump_json(indent=2) + "\n"


def load(path: Path) -> Sequence[Record]:
    try:
        return _Baseline.model_validate_json(read_text(path, INVALID.name)).runs
    except ValidationError as error:
        mistake = error.errors()[0]
        where = ".".join(map(str, mistake["loc"]))
        message = f"{path} is no benchmark baseline of version 1: {where + ': ' if where else ''}{mistake['msg']}"
        fix = "Name a file that `verify benchmark --save-baseline` wrote; a later version needs a later dlnet-cfg."
        raise InputError.of(INVALID.name, message, Origin(str(path)), fix) from None
