"""The matrix of `nvidia-smi topo -m`."""

import re
from typing import NamedTuple

from dlnet_cfg.platforms.inventory import Affinity, Distance

_DISTANCES = {
    "PIX": Distance.ONE_BRIDGE,
    "PXB": Distance.BRIDGES,
    "PHB": Distance.HOST_BRIDGE,
    "NODE": Distance.NUMA_NODE,
    "SYS": Distance.SOCKETS,
    "SOC": Distance.SOCKETS,  # its older name
}
# What is left of an escape when a copy from the terminal loses the escape character itself.
_UNDERLINE = re.compile(r"(?:\^\[|\\x1b|\\033|\ufffd)?\[[0-9]{1,2}m")
_HEADER = re.compile(r"^[ \t]*(GPU0(?:[ \t]+[\w.:-]+)*?)[ \t]+CPU Affinity", re.M)
_ROW = re.compile(r"^[ \t]*(GPU[0-9]+)[ \t]+(.*)", re.M)
# A wide row that is copied from a terminal loses the tab where it wrapped.
_JOINED = re.compile(rf"({'|'.join(_DISTANCES)})(?=\S)")
_LEGEND = re.compile(r"^[ \t]*(NIC[0-9]+): (\S+)", re.M)


class Matrix(NamedTuple):
    nics: dict[str, dict[str, Distance]]  # by RDMA device, or by column where no legend names it; then by GPU
    gpus: dict[str, Affinity]


def read(text: str) -> Matrix | None:
    """None unless the text has just one, with a whole row for every GPU."""
    text = _UNDERLINE.sub("", text)
    headers = list(_HEADER.finditer(text))
    if len(headers) != 1:
        return None
    columns = headers[0][1].split()
    gpus = [name for name in columns if re.fullmatch("GPU[0-9]+", name)]
    cells = ((gpu, _JOINED.sub(r"\1 ", rest).split()) for gpu, rest in _ROW.findall(text, headers[0].end()))
    rows = {gpu: row for gpu, row in cells if len(row) >= len(columns) and "X" in row}
    if not rows.keys() >= set(gpus):
        return None
    legend = dict(_LEGEND.findall(text))
    nics = {
        legend.get(name, name): {gpu: _DISTANCES[rows[gpu][at]] for gpu in gpus}
        for at, name in enumerate(columns)
        if all(rows[gpu][at] in _DISTANCES for gpu in gpus)
    }
    return Matrix(nics, {gpu: _affinity(*rows[gpu][len(columns) :]) for gpu in gpus})


def _affinity(cpus: str = "", node: str = "", *_: str) -> Affinity:
    return Affinity(cpus if cpus[:1].isdecimal() else None, int(node) if re.fullmatch("[0-9]{1,4}", node) else None)
