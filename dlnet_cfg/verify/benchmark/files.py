"""The runs in the files that a user names."""

from collections.abc import Sequence
from pathlib import Path

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.terminal import screen_lines
from dlnet_cfg.source.text import read_text
from dlnet_cfg.verify.benchmark import nccl, osu, perftest
from dlnet_cfg.verify.benchmark.logs import Line
from dlnet_cfg.verify.benchmark.rules import INVALID
from dlnet_cfg.verify.benchmark.runs import Run

_LONGEST_LINE = 1000  # no tool's is longer


def runs_in(text: str, name: str) -> list[Run]:
    cut = (line[:_LONGEST_LINE].expandtabs() for line in screen_lines(text))
    lines = [Line(line, Origin(name, number, text=line)) for number, line in enumerate(cut, 1)]
    runs = sorted((run for tool in (nccl, osu, perftest) for run in tool.read(lines)), key=lambda run: run.origin)
    if not runs:
        message = f"{name} holds no output of nccl-tests, OSU or ib_write_bw"
        raise InputError.of(INVALID.name, message, Origin(name), INVALID.remedy)
    return runs


def read(paths: Sequence[Path]) -> list[Run]:
    runs: list[Run] = []
    mistakes: list[Finding] = []
    for path in dict.fromkeys(paths):
        source, name = ("/dev/stdin", "standard input") if str(path) == "-" else (path, str(path))
        try:
            runs += runs_in(read_text(source, INVALID.name), name)
        except InputError as error:
            mistakes += error.findings
    if mistakes:
        raise InputError(mistakes)
    return runs
