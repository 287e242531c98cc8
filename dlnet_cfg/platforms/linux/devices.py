"""Which RDMA device each port has, and what the `rdma` tool says of them."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from dlnet_cfg.platforms.linux.capture import Output, port_of
from dlnet_cfg.platforms.linux.limits import NETDEV

NAME = r"[\w.:-]+"
# One row of `rdma link` or `rdma statistic`. With -p its pairs are on indented lines.
_ROW = re.compile(rf"^(?:link |[0-9]+/[0-9]+: )({NAME})/[0-9]+:?[ \t]*(.*(?:\n[ \t]+\w+ [0-9]+ *$)*)", re.M)
_PAIRINGS = tuple(
    re.compile(pattern, re.M)
    for pattern in (
        rf"^({NAME}) port [0-9]+ ==> ({NETDEV}) ",  # ibdev2netdev
        rf"^({NAME})\s+1\s+0\s+[0-9a-f:]{{39}}\s.*\s({NETDEV})[ \t]*$",  # show_gids
        rf"/infiniband/({NAME})/ports/1/gid_attrs/ndevs/0:({NETDEV})$",
    )
)


def rows(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each device with its fields, from text or JSON."""
    for device, rest in _ROW.findall(text):
        words = rest.split()
        values = (int(word) if re.fullmatch("[0-9]{1,20}", word) else word for word in words[1::2])
        yield device, dict(zip(words[::2], values, strict=False))
    for entry in json_entries(text):
        if "port" in entry and isinstance(entry.get("ifname"), str):
            yield entry["ifname"], entry


def json_entries(text: str) -> list[dict[str, Any]]:
    """The objects of the list that an iproute2 tool prints with -j."""
    start = re.search(r"^\[\s*\{", text, re.M)
    try:
        data = json.JSONDecoder().raw_decode(text, start.start())[0] if start else []
    except (ValueError, RecursionError):
        return []
    return [entry for entry in data if isinstance(entry, dict)]


def by_port(outputs: Iterable[Output]) -> dict[str, str]:
    """The members of a bond may share one."""
    found: dict[str, str] = {}
    for output in outputs:
        found |= {port: device for pattern in _PAIRINGS for device, port in pattern.findall(output.text)}
        found |= {str(row["netdev"]): device for device, row in rows(output.text) if "netdev" in row}
        if output.command.startswith("resolve ") and (named := re.search(rf"^rdma: ({NAME})$", output.text, re.M)):
            found[output.command.split()[1]] = named[1]
    return found


def filed_under(output: Output, shown: Collection[str], ports: Collection[str]) -> dict[str, str]:
    """The one RDMA device that an output shows, by the port that its file or folder is named for."""
    port = port_of(output, set(ports)) if len(shown) == 1 and not output.command else None
    return {port: min(shown)} if port and port in ports else {}
