"""ib_write_bw, and ib_read_bw and ib_send_bw, which print the same."""

import re
from collections.abc import Iterator, Sequence

from dlnet_cfg.verify.benchmark import logs
from dlnet_cfg.verify.benchmark.logs import NUMBER, Line
from dlnet_cfg.verify.benchmark.runs import Row, Run

_OPENING = re.compile(r"\b(?:RDMA_)?(Write|Read|Send)\w* +(?:\w+ +){0,3}BW Test")
_HEADING = re.compile(r"#bytes\s+#iterations\s+BW peak\[.*\]\s+BW average\[(Gb|MiB|MB)/sec\]")
_ROW = re.compile(rf"\s*([0-9]{{1,15}})\s+[0-9]+\s+{NUMBER}\s+({NUMBER})\s+{NUMBER}")
# What old releases call MB is MiB, as their message rate shows.
_BYTES = {"Gb": 1e9 / 8, "MiB": 1 << 20, "MB": 1 << 20}
_NUMBERS = {"qps": "Number of qps", "mtu": "Mtu", "gid_index": "GID index", "tos": "TOS"}


def _off_fabric(lines: Sequence[Line]) -> str | None:
    if logs.first(lines, r"Link type\s*: (IB|InfiniBand)\b"):
        return "it ran over InfiniBand"
    gids = [found[1] for line in lines if (found := re.search(r"\bGID: (\S+)", line.text))]
    return "both of its ends are one NIC port" if len(gids) > 1 and len(set(gids)) == 1 else None


def _run(lines: Sequence[Line]) -> Run:
    heading, below = logs.table(lines, _HEADING)
    unit = found[1] if (found := _HEADING.match(heading)) else "Gb"
    cells = ((_ROW.match(line.text), line.origin) for line in below)
    rows = logs.medians((int(row[1]), Row(float(row[2]) * _BYTES[unit], origin)) for row, origin in cells if row)
    numbers = {key: logs.first(lines, rf"\b{label}\s*: ([0-9]{{1,9}})") for key, label in _NUMBERS.items()}
    settings: dict[str, int | str] = {key: int(text) for key, text in numbers.items() if text}
    if device := logs.first(lines, r"\bDevice\s*: (\S+)"):
        settings["device"] = device
    title = _OPENING.search(lines[0].text)
    return Run(
        "perftest",
        f"ib_{title[1].lower() if title else 'write'}_bw",
        lines[0].origin,
        rows,
        streams=2 if "Bidirectional" in lines[0].text else 1,
        failure=None if rows else "it printed no result",
        off_fabric=_off_fabric(lines),
        settings=settings,
    )


def read(lines: Sequence[Line]) -> Iterator[Run]:
    return map(_run, logs.sections(lines, _OPENING, _HEADING))
