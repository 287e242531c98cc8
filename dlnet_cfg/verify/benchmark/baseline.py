"""Healthy runs, kept to compare later ones with."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import PositiveFloat, PositiveInt

from dlnet_cfg.source import files
from dlnet_cfg.verify import stored
from dlnet_cfg.verify.benchmark.runs import Run
from dlnet_cfg.verify.rules import INVALID_BASELINE


class Record(stored.Part):
    kind: str
    hosts: tuple[str, ...]
    rates: dict[PositiveInt, PositiveFloat]  # bytes a second, by message size

    @classmethod
    def of(cls, run: Run, hosts: Iterable[str]) -> "Record":
        rates = {size: row.rate for size, row in run.rows.items() if size and row.rate}
        return cls(kind=run.kind, hosts=tuple(sorted(hosts)), rates=rates)


class Baseline(stored.Document):
    KIND = "benchmark baseline"
    runs: Sequence[Record]


def save(records: Sequence[Record], path: Path) -> None:
    files.save(path, stored.text(Baseline(runs=records)))


def load(path: Path) -> Sequence[Record]:
    remake = "Record one with `verify benchmark --save-baseline`."
    return stored.load(Baseline, path, INVALID_BASELINE.name, remake).runs
