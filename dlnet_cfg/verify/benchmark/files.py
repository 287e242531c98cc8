"""The runs in the files that a user names."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.pasted import read_output
from dlnet_cfg.platforms.terminal import screen_lines
from dlnet_cfg.verify.benchmark import nccl, osu, perftest
from dlnet_cfg.verify.benchmark.logs import Line
from dlnet_cfg.verify.benchmark.rules import INVALID
from dlnet_cfg.verify.benchmark.runs import Run

_LONGEST_LINE = 1000  # no tool's is longer
_LONGEST_QUOTE = 120
# As pdsh, clush, `srun --label` and `mpirun --tag-output` mark each line.
_LABEL = re.compile(r" *([\w.-]+): |\[([0-9]+,[0-9]+)\]<std(?:out|err)>:")
_ERROR = re.compile(
    r"Test (?:NCCL |CUDA |HIP )?failure|Test timeout"
    r"|Completion with error at|Failed to complete run_iter|Couldn't connect to|Unable to init the socket"
    r"|srun: error:|\*\*\* (?:JOB|STEP) .* CANCELLED|(?:mpirun|mpiexec|prterun) (?:detected|noticed) that"
    r"|BAD TERMINATION|Segmentation fault"
)


def _label(line: Line) -> str:
    found = _LABEL.match(line.text)
    return found[1] or found[2] if found else ""


def _read(lines: Sequence[Line]) -> list[Run]:
    return [run for tool in (nccl, osu, perftest) for run in tool.read(lines)]


def _untangled(lines: Sequence[Line]) -> list[Run]:
    """Runs that were started side by side have their lines mixed, and each line is labelled."""
    runs = _read(lines)
    speakers = {_label(lines[run.origin.line - 1]) for run in runs}
    if "" in speakers:
        return runs
    if len(speakers) == 1:
        return [replace(run, speaker=min(speakers)) for run in runs]
    said: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        said[_label(line)].append(line)
    return [replace(run, speaker=speaker) for speaker, own in said.items() for run in _read(own)]


def _blame(runs: list[Run], lines: Sequence[Line]) -> None:
    """An error counts against the run above it: a run that died before its first line leaves no other trace."""
    starts: dict[str | None, list[int]] = defaultdict(list)
    for at, run in enumerate(runs):
        starts[run.speaker].append(at)
        starts[None].append(at)
    errors: dict[int, Line] = {}
    for line in (line for line in lines if _ERROR.search(line.text)):
        own = starts.get(_label(line)) or starts[None]
        above = bisect_right(own, line.origin.line, key=lambda at: runs[at].origin.line)
        errors.setdefault(own[max(above - 1, 0)], line)
    for at, line in errors.items():
        told = " ".join(line.text.split())[:_LONGEST_QUOTE]
        runs[at] = replace(runs[at], failure=f"line {line.origin.line} says `{told}`")


def runs_in(text: str, name: str) -> list[Run]:
    cut = (line[:_LONGEST_LINE].expandtabs() for line in screen_lines(text))
    lines = [Line(line, Origin(name, number, text=line)) for number, line in enumerate(cut, 1)]
    runs = sorted(_untangled(lines), key=lambda run: run.origin)
    if not runs:
        message = f"{name} holds no output of nccl-tests, OSU or ib_write_bw"
        raise InputError.of(INVALID.name, message, Origin(name), INVALID.remedy)
    _blame(runs, lines)
    return runs


def read(paths: Sequence[Path]) -> list[Run]:
    runs: list[Run] = []
    mistakes: list[Finding] = []
    for path in dict.fromkeys(paths):
        source, name = ("/dev/stdin", "standard input") if str(path) == "-" else (path, str(path))
        try:
            runs += runs_in(read_output(source, INVALID.name), name)
        except InputError as error:
            mistakes += error.findings
    if mistakes:
        raise InputError(mistakes)
    return runs
