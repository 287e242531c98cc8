"""LLDP neighbours, as each system prints them. An output is told by its shape, since a saved one names no platform."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dlnet_cfg.platforms.terminal import screen_lines


class Neighbour(NamedTuple):
    """All as the device spells it."""

    port: str
    device: str
    # Its port ID and port description. Either may be the port's name, or else a MAC address, an index or free text.
    labels: tuple[str, ...]


_NOTHING = ("", "-", "null", "not advertised")
# The names of a record's local port, system name, port ID and port description.
_FIELDS = (
    ("port", "neighborDevice", "neighborPort"),  # EOS
    ("l_port_id", "sys_name", "port_id", "port_desc"),  # NX-OS, in detail
    ("l_port_id", "chassis_id", "port_id"),  # NX-OS, in brief
    ("Local Port id", "System Name", "Port id", "Port Description"),
    ("lldp-local-port-id", "lldp-remote-system-name", "lldp-remote-port-id", "lldp-remote-port-description"),  # Junos
    ("lldp-local-interface", "lldp-remote-system-name", "lldp-remote-port-id", "lldp-remote-port-description"),
    ("Interface", "SysName", "PortID", "PortDescr"),  # lldpd
)
# Where a record of labelled lines starts, and one of its lines.
_BLOCKS = (
    (re.compile(r"<lldp-neighbor-information\b"), re.compile(r"<([\w-]+)>([^<]*)</")),
    (re.compile(r"^Chassis id:", re.M), re.compile(r"^(\w[\w ]*): *(.*)", re.M)),
    (
        re.compile(r"^(?=Interface: +\S+, via: LLDP)", re.M),
        re.compile(r"^ *(\w+): +(?:ifname |local )?([^,\n]*)", re.M),
    ),
)
# A table's heading, and one of its rows.
_TABLES = tuple(
    (re.compile(heading), re.compile(row))
    for heading, row in (
        (r"Port +Neighbor Device ID +Neighbor Port ID", r"(?P<port>\S+) +(?P<device>\S+) +(?P<label>.+?) +[0-9]+"),
        (
            r"Device ID +Local Intf +Hold-time",
            r"(?P<device>\S+?) *(?P<port>Eth[0-9/]+) +[0-9]+ +(?:[A-Z]+ +)?(?P<label>\S+)",
        ),
        (
            r"Local Interface +Parent Interface +Chassis Id",
            r"(?P<port>\S+) +\S+ +[0-9a-fA-F:]{17} +(?P<label>.+?) +(?P<device>\S+)",
        ),
        (
            r"LocalPort +RemoteDevice +RemotePortID",
            r"(?P<port>\w+[0-9]) +(?P<device>\S+) +(?P<label>\S+)(?: +[A-Z]+\b)? *(?P<description>.*)",
        ),
    )
)
_MAC = re.compile(r"(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}|(?:[0-9a-f]{4}[.-]){2}[0-9a-f]{4}", re.I)
# Neither a VLAN, which is named for its parent, nor a bond: they borrow a port's address.
_IP_LINK = re.compile(r"^[0-9]+: (?P<port>[^\s:@]+): <(?![^>]*MASTER).*(?:\n[ \t].*)*", re.M)
_ADDRESS = re.compile(r"link/ether ([0-9a-f:]{17})")
_PERMANENT = re.compile(r"(?:permaddr|perm_hwaddr) ([0-9a-f:]{17})")
_NEXT_COMMAND = re.compile(r"\S+[#>$](?: |show|$)|Total entries")


def read(text: str) -> list[Neighbour]:
    """The neighbours in any output that we know, whatever stands round it; none in any other text."""
    text = "\n".join(screen_lines(text))
    found = [*_in_json(text), *_in_blocks(text), *_in_tables(text.split("\n"))]
    return list(dict.fromkeys(found))


def mac(label: str) -> str | None:
    """A MAC address in any vendor's notation, as twelve digits."""
    return re.sub(r"\W", "", label).lower() if _MAC.fullmatch(label) else None


def addresses(text: str) -> dict[str, str]:
    """The ports of a host's `ip link`, by MAC address, which is the port ID that lldpd sends by default."""
    entries = (
        (match["port"], _PERMANENT.search(match[0]) or _ADDRESS.search(match[0])) for match in _IP_LINK.finditer(text)
    )
    return {mac(address[1]) or "": port for port, address in entries if address}


def from_data(data: object) -> list[Neighbour]:
    """The neighbours in a decoded JSON reply."""
    return list(_walk(data, ""))


def _neighbour(port: object, device: object, *labels: object) -> Iterator[Neighbour]:
    port, device, *rest = (each.strip().strip('"') if isinstance(each, str) else "" for each in (port, device, *labels))
    if port and device not in _NOTHING:
        yield Neighbour(port, device, tuple(label for label in rest if label not in _NOTHING))


def _record(record: Mapping[str, Any]) -> Iterator[Neighbour]:
    for names in _FIELDS:
        if names[0] in record and names[1] in record:
            yield from _neighbour(*map(record.get, names))
            return


def _at(data: object, *path: str) -> Any:
    for step in path:
        data = data.get(step) if isinstance(data, dict) else None
    return data


def _of_port(port: str, data: Mapping[str, Any]) -> Iterator[Neighbour]:
    """From the replies that list neighbours under their port's name: EOS's in detail, NVUE's and lldpd's."""
    for each in entries if isinstance(entries := data.get("lldpNeighborInfo"), list) else ():
        labels = (_at(each, "neighborInterfaceInfo", key) for key in ("interfaceId", "interfaceDescription"))
        yield from _neighbour(port, _at(each, "systemName"), *labels)
    for name, each in named.items() if isinstance(named := _at(data, "lldp", "neighbor"), dict) else ():
        labels = (_at(each, "port", key) for key in ("name", "description"))
        yield from _neighbour(port, _at(each, "chassis", "system-name") or name, *labels)
    if "via" in data and isinstance(chassis := data.get("chassis"), dict) and "id" not in chassis:
        yield from _neighbour(
            port, next(iter(chassis), ""), _at(data, "port", "id", "value"), _at(data, "port", "descr")
        )


def _walk(data: object, key: str) -> Iterator[Neighbour]:
    if isinstance(data, list):
        for item in data:
            yield from _walk(item, key)
    elif isinstance(data, dict):
        yield from _record(data)
        yield from _of_port(key, data)
        for name, child in data.items():
            yield from _walk(child, name)


def _in_json(text: str) -> list[Neighbour]:
    start = re.search(r"^[{\[]", text, re.M)
    try:
        return from_data(json.JSONDecoder().raw_decode(text, start.start())[0]) if start else []
    except (ValueError, RecursionError):
        return []


def _in_blocks(text: str) -> Iterator[Neighbour]:
    for start, line in _BLOCKS:
        for block in start.split(text)[1:]:
            yield from _record({name: html.unescape(value) for name, value in reversed(line.findall(block))})


def _in_tables(lines: list[str]) -> Iterator[Neighbour]:
    row, above = None, ""
    for line in lines:
        if _NEXT_COMMAND.match(line):
            row = None
        elif opened := next((each for heading, each in _TABLES if heading.match(line)), None):
            row = opened
        # A long name takes a line of its own.
        elif row and (match := row.fullmatch(above + line if line.startswith(" ") else line)):
            yield from _neighbour(*map(match.groupdict().get, ("port", "device", "label", "description")))
        above = line
