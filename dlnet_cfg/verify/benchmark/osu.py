"""The OSU micro-benchmarks. Their output names no host, and a collective's gives no number of ranks."""

import re
from collections.abc import Iterator, Sequence

from dlnet_cfg.verify.benchmark import logs
from dlnet_cfg.verify.benchmark.logs import NUMBER, Line
from dlnet_cfg.verify.benchmark.runs import Row, Run

_OPENING = re.compile(r"# OSU (.{1,80}) Test v([0-9][\w.]*)")
_HEADING = re.compile(r"# *(?:Size +.*(?:\(us\)|MB/s)|Avg Latency\(us\))")
_ROW = re.compile(rf"\s*([0-9]{{1,15}})\s+({NUMBER})(?:\s|$)")


def _run(lines: Sequence[Line], title: re.Match[str]) -> Run:
    heading, below = logs.table(lines, _HEADING)
    is_latency = "MB/s" not in heading
    rows = {}
    if "Size" not in heading:  # a barrier sends no data, and has one figure
        below = [line._replace(text=f"1 {line.text}") for line in below]
    for line in below:
        if (found := _ROW.match(line.text)) and (size := int(found[1])) and (figure := float(found[2])):
            rows[size] = Row(size / figure * 1e6, line.origin, figure) if is_latency else Row(figure * 1e6, line.origin)
    pairs = max(1, int(logs.first(lines, r"# \[ pairs: ([0-9]{1,9}) ") or 1))
    failed = "it computed wrong values" if logs.first(below, r"^\s*[0-9].*\s(Fail)\b") else None
    return Run(
        "osu",
        f"OSU {title[1]}",
        lines[0].origin,
        rows,
        streams=pairs * (2 if "bi-directional" in title[1].lower() else 1),
        is_latency=is_latency,
        failure=failed or (None if rows else "it printed no result"),
        settings={"version": title[2]},
    )


def read(lines: Sequence[Line]) -> Iterator[Run]:
    for section in logs.sections(lines, _OPENING, _HEADING):
        if title := _OPENING.search(section[0].text):
            yield _run(section, title)
