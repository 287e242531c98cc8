"""`lldpctl`: what lldpd has heard on each cable, as it lies now."""

from __future__ import annotations

import json
from collections.abc import Sequence
from hashlib import sha256

from dlnet_cfg.lab.linux.calls import Call, ToolError, lines
from dlnet_cfg.lab.linux.nic import Nic
from dlnet_cfg.lab.linux.tools.options import parse_options

_RULE = "-" * 79


def lldpctl(nics: Sequence[Nic], call: Call) -> str:
    options, names = parse_options(call, "f:")
    heard = [(nic.name, *peer) for nic in nics if (not names or nic.name in names) and (peer := nic.neighbour())]
    form = options.get("-f", "plain")
    if form == "plain":
        return lines([_RULE, "LLDP neighbors:", _RULE, *(row for each in heard for row in _plain(*each))])
    if form != "json":
        raise ToolError("lab: only the plain and json formats are emulated")
    found = [_json(*each) for each in heard]
    # There is a list only where there are several.
    return json.dumps({"lldp": {"interface": found if found[1:] else found[0]} if found else {}}, indent=2) + "\n"


def _chassis(device: str) -> str:
    return (b"\x02" + sha256(device.encode()).digest()[:5]).hex(":")


def _json(port: str, device: str, far_port: str) -> dict[str, object]:
    chassis = {device: {"id": {"type": "mac", "value": _chassis(device)}}}
    return {port: {"via": "LLDP", "chassis": chassis, "port": {"id": {"type": "ifname", "value": far_port}}}}


def _plain(port: str, device: str, far_port: str) -> list[str]:
    return [
        f"Interface:    {port}, via: LLDP, RID: 1, Time: 0 day, 00:10:00",
        "  Chassis:     ",
        f"    ChassisID:    mac {_chassis(device)}",
        f"    SysName:      {device}",
        "  Port:        ",
        f"    PortID:       ifname {far_port}",
        "    TTL:          120",
        _RULE,
    ]
