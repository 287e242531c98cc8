"""LLDP neighbours, as each system prints them. An output is told by its shape, since a saved one names no platform."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.shown import at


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
        re.compile(r"^(?= *Interface: +\S+, via: LLDP|Interface: +\S+$)", re.M),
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
        (  # a neighbour may give no name, and the last word of its description is none
            r"Local Interface +Parent Interface +Chassis Id",
            r"(?P<port>\S+) +\S+ +[0-9a-fA-F:]{17} +(?P<label>.+?(?=  )|.{18,}?) +(?P<device>\S+)",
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
_EOS_PORT = re.compile(r"^Interface (\S+) detected [0-9]+ LLDP neighbors", re.M)
_EOS_FIELDS = ("System Name", "Port ID", "Port Description")
_NEXT_COMMAND = re.compile(r"\S+[#>$](?: |show|$)|Total entries")


def read(text: str) -> list[Neighbour]:
    """The neighbours in any output that we know, whatever stands round it; none in any other text."""
    text = shown.screen(text)
    lines = text.split("\n")
    found = [*_in_json(text), *_in_blocks(text), *_in_details(text), *_in_tables(lines), *_in_columns(lines)]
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


def _text(value: object) -> str:
    """Junos's JSON holds each value as [{"data": ...}]."""
    value = at(value[0], "data") if isinstance(value, list) and value else value
    return value.strip().strip('"') if isinstance(value, str) else ""


def _neighbour(port: object, device: object, *labels: object) -> Iterator[Neighbour]:
    port, device, *rest = map(_text, (port, device, *labels))
    if port and device not in _NOTHING:
        yield Neighbour(port, device, tuple(label for label in rest if label not in _NOTHING))


def _record(record: Mapping[str, Any]) -> Iterator[Neighbour]:
    for names in _FIELDS:
        if names[0] in record and names[1] in record:
            yield from _neighbour(*map(record.get, names))
            return


def _of_port(port: str, data: Mapping[str, Any]) -> Iterator[Neighbour]:
    """From the replies that list neighbours under their port's name: EOS's in detail, NVUE's and lldpd's."""
    for each in entries if isinstance(entries := data.get("lldpNeighborInfo"), list) else ():
        labels = (at(each, "neighborInterfaceInfo", key) for key in ("interfaceId", "interfaceDescription"))
        yield from _neighbour(port, at(each, "systemName"), *labels)
    for name, each in named.items() if isinstance(named := at(data, "lldp", "neighbor"), dict) else ():
        labels = (at(each, "port", key) for key in ("name", "description"))
        yield from _neighbour(port, at(each, "chassis", "system-name") or name, *labels)
    if "via" in data and isinstance(chassis := data.get("chassis"), dict) and "id" not in chassis:
        yield from _neighbour(port, next(iter(chassis), ""), at(data, "port", "id", "value"), at(data, "port", "descr"))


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
    try:
        return from_data([reply.data for reply in shown.replies("", text)])
    except RecursionError:
        return []


def _in_details(text: str) -> Iterator[Neighbour]:
    """EOS's, which lists a port's neighbours under it."""
    for heading, body in shown.blocks(text, _EOS_PORT):
        for entry in body.split("\n  Neighbor ")[1:]:
            yield from _neighbour(heading[1], *(shown.find(rf"^[ -]+{name} *: (.*)", entry) for name in _EOS_FIELDS))


def _in_columns(lines: list[str]) -> Iterator[Neighbour]:
    """NVUE's, which cuts a long name short with an ellipsis. A part of a name could pass for another's."""
    for row in shown.columns(lines, "Interface"):
        device, label = (row.get(name, "") for name in ("Remote Host", "Remote Port"))
        if not device.endswith("…"):
            yield from _neighbour(row["Interface"], device, "" if label.endswith("…") else label)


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
