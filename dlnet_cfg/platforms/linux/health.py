"""Each port's counters, state, speed and light, from whichever of a host's outputs show them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.linux import devices, module, verbs
from dlnet_cfg.platforms.linux.capture import ONLY_PORT, Output, port_of, split
from dlnet_cfg.platforms.linux.counters import Raw
from dlnet_cfg.platforms.linux.limits import NETDEV

_COUNTER = re.compile(r"^[ \t]*(?:\./)?([a-z]\w*_\w+): ?([0-9]{1,20})[ \t]*$", re.M)
_HW_COUNTER = re.compile(rf"/({devices.NAME})/ports/[0-9]+/hw_counters/(\w+): ?([0-9]{{1,20}})[ \t]*$", re.M)
_ATTRIBUTE = re.compile(rf"/net/({NETDEV})/(operstate|speed|carrier_changes)(?::|\n)(\w{{1,20}})$", re.M)
_SPEED = re.compile(r"^[ \t]*Speed: ([0-9]{1,7})Mb/s", re.M)
_DETECTED = re.compile(r"^[ \t]*Link detected: (yes|no)", re.M)


@dataclass
class _Shown:
    common: dict[str, Any] = field(default_factory=dict)  # by the fields of Counters
    values: dict[str, int] = field(default_factory=dict)

    def add(self, other: "_Shown") -> None:
        self.common |= other.common
        self.values |= other.values


def read(capture: Capture, wanted: Collection[str] = ()) -> dict[str, Raw]:
    """`wanted` is the host's ports, if they are known: a file's name may give one, and a lone one needs no naming.

    An RDMA device that nothing ties to a port goes by its own name, and a lone port with no name by ONLY_PORT.
    """
    outputs = [output for output in split(capture) if not output.status]
    rdma_of = devices.by_port(outputs)
    filed: dict[str, str] = {}
    ports: dict[str, _Shown] = defaultdict(_Shown)
    by_device: dict[str, _Shown] = defaultdict(_Shown)
    unnamed = []
    for output in outputs:
        for port, shown in _attributes(output):
            ports[port].add(shown)
        of_devices = list(_rdma(output.text))
        for device, shown in of_devices:
            by_device[device].add(shown)
        filed |= devices.filed_under(output, {device for device, _ in of_devices}, wanted)
        if own := _ethtool(output.text):
            if owner := port_of(output, {*rdma_of, *wanted}) or _port_by_device(output, rdma_of):
                ports[owner].add(own)
            else:
                unnamed.append(own)
    rdma_of = filed | rdma_of
    names = {*ports, *rdma_of, *wanted} or {ONLY_PORT}
    if len(names) == 1:
        _place_unnamed(ports, unnamed, min(names))
        if len(by_device) == 1 and not rdma_of and (ports or wanted):
            rdma_of = {min(names): min(by_device)}
    found = {device: shown for device, shown in by_device.items() if device not in rdma_of.values()}
    for port in {**rdma_of, **ports}:
        found[port] = _Shown()
        found[port].add(by_device[rdma_of.get(port, "")])
        found[port].add(ports[port])  # last, since a bond's device is up while any member is
    return {port: Raw(Counters(**shown.common), shown.values) for port, shown in found.items()}


def _place_unnamed(ports: dict[str, _Shown], unnamed: list[_Shown], lone: str) -> None:
    """They are the lone port's, unless two of them show the same thing and so come from different ports."""
    fields = [name for shown in (*unnamed, *ports.values()) for name in (*shown.values, *shown.common) if name != "up"]
    if len(fields) == len(set(fields)):
        for shown in unnamed:
            ports[lone].add(shown)


def _port_by_device(output: Output, rdma_of: Mapping[str, str]) -> str | None:
    named = (port for port, name in rdma_of.items() if re.search(rf"{re.escape(name)}(?![0-9])", output.label))
    return next(named, None)


def _attributes(output: Output) -> Iterator[tuple[str, _Shown]]:
    for port, name, value in _ATTRIBUTE.findall(f"{output.command}\n{output.text}"):
        if name == "operstate" and value != "unknown":
            yield port, _Shown({"up": value == "up"})
        elif name == "carrier_changes" and value.isdecimal():
            yield port, _Shown({"link_downs": int(value) // 2})
        elif name == "speed" and value.isdecimal() and 0 < int(value) < 2**31:
            yield port, _Shown({"speed": int(value) * 10**6})


def _rdma(text: str) -> Iterator[tuple[str, _Shown]]:
    for device, name, value in _HW_COUNTER.findall(text):
        yield device, _Shown(values={name: int(value)})
    for device, info in verbs.devinfo(text).items():
        if info.up is not None:
            yield device, _Shown({"up": info.up})
    for device, row in devices.rows(text):
        if "state" in row:
            yield device, _Shown({"up": row["state"] == "ACTIVE"})
        else:
            yield device, _Shown(values={name: value for name, value in row.items() if isinstance(value, int)})


def _ethtool(text: str) -> _Shown | None:
    """What is shown of one port, without its name. A loop over several ports shows nothing that can be placed."""
    if max(text.count(heading) for heading in ("NIC statistics:", "Link detected:", "Identifier  ")) > 1:
        return None
    values = {name: int(value) for name, value in _COUNTER.findall(text)}
    speed, detected = _SPEED.search(text), _DETECTED.search(text)
    common = {
        "up": detected[1] == "yes" if detected else None,
        "speed": int(speed[1]) * 10**6 if speed else None,
        "light": module.light(text),
        "fec_uncorrectable": values.pop("uncorrectable_blocks", None),
    }
    shown = {name: value for name, value in common.items() if value is not None}
    return _Shown(shown, values) if shown or values else None
