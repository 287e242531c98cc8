"""nccl-tests and rccl-tests. Releases differ in their columns, so the heading is read."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.verify.benchmark import logs
from dlnet_cfg.verify.benchmark.logs import NUMBER, Line
from dlnet_cfg.verify.benchmark.rules import INVALID
from dlnet_cfg.verify.benchmark.runs import Row, Run

_OPENING = re.compile(r"# *(?:(Collective test starting)|(nThread )|(Using devices))")
_HEADING = re.compile(r"# *size +count +type .*\bbusbw\b")
_RANK = re.compile(r"# +Rank +([0-9]{1,9}) +(?:Group +([0-9]{1,9}) +)?Pid +[0-9]+ +on +(\S+) +device")
_NAMED = re.compile(r"all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|broadcast|sendrecv", re.I)
_SPELLINGS = {"allreduce": "all_reduce", "allgather": "all_gather", "reducescatter": "reduce_scatter"}


class _Entry(NamedTuple):
    size: int
    row: Row
    algbw: float
    reduces: bool
    rooted: bool
    wrong: bool


def _entry(columns: list[str], line: Line) -> _Entry | None:
    words = line.text.split()
    # Old releases leave `redop` and `root` blank where a collective has none.
    shift = min(0, len(words) - len(columns))
    if shift < -2 or not re.fullmatch("[0-9]{1,15}", words[0]):
        return None
    figures = [words[columns.index(name) + shift] for name in ("time", "algbw", "busbw")]
    if not all(re.fullmatch(rf"{NUMBER}(?:e\+?[0-9]{{1,2}})?", each) for each in figures):
        return None
    size, (time, algbw, busbw) = int(words[0]), map(float, figures)
    if shift and not (time and math.isclose(size / time / 1e3, algbw, rel_tol=0.05, abs_tol=0.01)):
        return None  # a line that was cut short, or broken by a log message
    wrong = (words[at + shift] for at, name in enumerate(columns) if name == "#wrong")
    cells = dict(zip(columns, words, strict=False)) if not shift else {}
    return _Entry(
        size,
        Row(busbw * 1e9, line.origin, time),
        algbw * 1e9,
        cells.get("redop", "none") != "none",
        cells.get("root", "-1").isdigit(),
        any(each not in ("0", "N/A") for each in wrong),
    )


def _test(lines: Sequence[Line], entry: _Entry | None, ranks: int) -> str:
    """Only recent releases name the collective; else it shows in the factor between the two bandwidths."""
    if named := logs.first(lines, r"Collective test starting: +(\w+?)_perf"):
        return named
    if entry and entry.algbw and ranks > 1:
        factor = entry.row.rate / entry.algbw
        if entry.rooted and math.isclose(factor, 1):
            return "reduce" if entry.reduces else "broadcast"
        if entry.reduces and not entry.rooted:
            factors = {"all_reduce": 2 * (ranks - 1) / ranks, "reduce_scatter": (ranks - 1) / ranks, "sendrecv": 1}
            return min(factors, key=lambda name: abs(factors[name] - factor))
    hint = _NAMED.search(Path(lines[0].origin.file).name)
    name = hint[0].lower().replace("_", "") if hint else "collective"
    return _SPELLINGS.get(name, name)


def _failure(lines: Sequence[Line], entries: Sequence[_Entry]) -> str | None:
    if any(entry.wrong for entry in entries) or logs.first(lines, r"# Out of bounds values *: *([1-9])"):
        return "it computed wrong values"
    if not entries:
        return "it printed no result"
    reached, goal = max(entry.size for entry in entries), logs.first(lines, r"maxBytes ([0-9]{1,15}) ")
    if goal and reached * 2 <= int(goal) and not logs.first(lines, "(# Avg bus bandwidth)"):
        return f"its output stops at {units.size(reached)} of {units.size(int(goal))}"
    return None


def _run(lines: Sequence[Line]) -> Run:
    ranks = {int(found[1]): found for line in lines if (found := _RANK.search(line.text))}
    hosts, groups = tuple(ranks[rank][3] for rank in sorted(ranks)), len({found[2] for found in ranks.values()}) or 1
    heading, below = logs.table(lines, _HEADING)
    columns = heading.removeprefix("#").replace("cputime", "time").split()
    usable = {"time", "algbw", "busbw"} <= set(columns)
    entries = [entry for line in below if usable and line.text.strip() and (entry := _entry(columns, line))]
    if not entries and logs.first(lines, r"(# Avg bus bandwidth *: *[0-9.]*[1-9])"):
        message = "this run finished, but no row of its table can be read: its lines may be wrapped or cut"
        raise InputError.of(INVALID.name, message, lines[0].origin, "Redirect the test's output straight to a file.")
    return Run(
        "nccl-tests",
        _test(lines, max(entries, key=lambda entry: entry.size, default=None), len(hosts) // groups),
        lines[0].origin,
        logs.medians((entry.size, entry.row) for entry in entries),
        hosts,
        groups=groups,
        failure=_failure(lines, entries),
        off_fabric="all of its ranks ran on one host" if len(set(hosts)) == 1 else None,
    )


def read(lines: Sequence[Line]) -> Iterator[Run]:
    return map(_run, logs.sections(lines, _OPENING, _HEADING))
