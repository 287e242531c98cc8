"""The show commands that report on the running switch, in NX-API's JSON shapes."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.forwarding import QUEUES, Counters
from dlnet_cfg.lab.nxos import ports
from dlnet_cfg.lab.nxos.grammar import NETWORK, PFC, WATCHDOG
from dlnet_cfg.lab.nxos.hardware import interface_names
from dlnet_cfg.lab.nxos.queuing import queuing_text
from dlnet_cfg.lab.nxos.switch import Switch
from dlnet_cfg.lab.syntax import InvalidInputError, Pattern

Json = dict[str, Any]

_PENDING = Pattern("show system config reload-pending")


class Port:
    """One port at one moment. A port that the blueprint does not name has no cable."""

    def __init__(self, device: Device, switch: Switch, name: str) -> None:
        spec = switch.hardware.cabled.get(name)
        self.name = name
        self.config = switch.running
        self.settings = ports.settings(switch.running, name)
        self.counters = device.counters(spec.name) if spec else Counters()
        self.up = spec is not None and device.link_up(spec.name)
        self.peer = device.site.network.peer((device.spec.name, spec.name)) if spec and self.up else None
        self.speed = (spec and device.link_speed(spec.name)) or 400 * 10**9
        self.optic = device.optic(spec.name) if spec else None


def show(device: Device, switch: Switch, line: str, text: bool) -> str | Json:
    """Only the neighbours and the queues have a text form; the others print their JSON."""
    if _PENDING.match(line, abbreviated=True):
        return _reload_pending(switch)
    names = [each.text.split()[1] for each in switch.running.sections() if each.text.startswith("interface Ethernet")]
    for pattern, describe in _SHOWS:
        if words := pattern.match(line, abbreviated=True):
            chosen = interface_names(words[-1]) if words[-1][-1].isdigit() else names
            if not set(chosen) <= set(names):
                raise InvalidInputError("Invalid range")
            found = [Port(device, switch, name) for name in chosen]
            if text and describe is _neighbours:
                return "".join(_NEIGHBOUR.format_map(_neighbour(port)) for port in found if port.peer)
            if text and describe is _queuing:
                return "".join(queuing_text(p.name, p.counters) for p in found if p.name in switch.hardware.cabled)
            data = describe(switch, found)
            return json.dumps(data, indent=2) if text else data
    raise InvalidInputError("% Invalid command")


def _reload_pending(switch: Switch) -> str:
    now, booted = (
        each.section("hardware profile dlb").line("dlb-interface") for each in (switch.running, switch.booted)
    )
    waiting = f"0       hardware profile dlb ; {now}\n" if now and now != booted else ""
    return f"Following config commands require copy r s + reload :\n{'=' * 54}\n{waiting}{'=' * 54}\n"


def _table(name: str, rows: Iterable[Json]) -> Json:
    """One row is a bare object, and no rows are no table."""
    listed = list(rows)
    return {f"TABLE_{name}": {f"ROW_{name}": listed if listed[1:] else listed[0]}} if listed else {}


def _module(content: Json) -> Json:
    return _table("module", [{"module_number": "1", **content}])


def _hostname(switch: Switch, found: list[Port]) -> Json:
    return {"hostname": switch.running.value("hostname") or "switch"}


def _version(switch: Switch, found: list[Port]) -> Json:
    return {
        "host_name": switch.running.value("hostname") or "switch",
        "nxos_ver_str": switch.hardware.release,
        "chassis_id": f"Nexus9000 C{switch.hardware.model} Chassis",
    }


def _interfaces(switch: Switch, found: list[Port]) -> Json:
    return _table("interface", map(_interface, found))


def _interface(port: Port) -> Json:
    return {
        "interface": port.name,
        "state": "up" if port.up else "down",
        "admin_state": "down" if port.settings.line("shutdown") == "shutdown" else "up",
        "eth_mtu": port.settings.value("mtu") or "1500",
        "eth_bw": port.speed // 1000,
        "eth_speed": f"{port.speed // 10**9} Gb/s",
        "eth_reset_cntr": port.counters.link_downs,
        "eth_inpkts": sum(port.counters.rx_packets),
        "eth_outpkts": sum(port.counters.tx_packets),
        "eth_crc": str(port.counters.fcs_errors),
        "eth_giants": str(port.counters.oversize),
        "eth_inerr": str(port.counters.oversize + port.counters.fcs_errors),
        "eth_indiscard": "0",
        "eth_outdiscard": str(sum(port.counters.drops)),
    }


def _errors(switch: Switch, found: list[Port]) -> Json:
    """Each port has a row in each block."""
    blocks: list[Callable[[Counters], dict[str, int]]] = [
        lambda c: {
            "eth_fcs_err": c.fcs_errors,
            "eth_xmit_err": 0,
            "eth_rcv_err": c.oversize + c.fcs_errors,
            "eth_outdisc": sum(c.drops),
        },
        lambda c: {"eth_carri_sen": 0, "eth_runts": 0},
        lambda c: {"eth_giants": c.oversize, "eth_symbol_err": c.symbol_errors},
        lambda c: {"eth_indisc": 0},
        lambda c: {"eth_stomped_crc": 0},
    ]
    rows = [
        {"interface": p.name} | {k: str(n) for k, n in block(p.counters).items()} for block in blocks for p in found
    ]
    return _table("interface", rows)


def _modules(switch: Switch, found: list[Port]) -> Json:
    return _table("interface", map(_transceiver, found))


def _transceiver(port: Port) -> Json:
    if (optic := port.optic) is None:
        return {"interface": port.name, "sfp": "not present"}
    limits = {
        "_alrm_hi": optic.high_alarm,
        "_alrm_lo": optic.low_alarm,
        "_warn_hi": optic.high_warning,
        "_warn_lo": optic.low_warning,
    }
    lane = {
        f"{way}_pwr{suffix}": f"{level:.2f}"
        for way, power in (("tx", optic.tx), ("rx", optic.rx if port.up else -40))
        for suffix, level in {"": power, **limits}.items()
    }
    lanes = _table("lane", ({"lane_number": str(number), **lane} for number in range(1, 5)))
    return {"interface": port.name, "sfp": "present", "type": f"QSFP-{port.speed // 10**9}G-SR4", **lanes}


def _pfc(switch: Switch, found: list[Port]) -> Json:
    rows = [
        {
            "if_name_str": port.name,
            "admin": (port.settings.value(f"{PFC} mode") or "auto").split()[0].title(),
            "oper": "On" if port.up and port.settings.value(f"{PFC} mode").startswith("on") else "Off",
            "rx-stats": str(sum(port.counters.pause_rx)),
            "tx-stats": str(sum(port.counters.pause_tx)),
        }
        for port in found
    ]
    return _module(_table("pfc_interface", rows))


def _queuing(switch: Switch, found: list[Port]) -> Json:
    egress = [_egress(port) for port in found if port.name in switch.hardware.cabled]
    ingress = [_ingress(port) for port in found if port.name in switch.hardware.cabled]
    return _module(_table("queuing_interface", [row for pair in zip(egress, ingress, strict=True) for row in pair]))


def _egress(port: Port) -> Json:
    kinds = {
        ("Tx", "Pkts"): port.counters.tx_packets,
        ("Tx", "Byts"): port.counters.tx_bytes,
        ("WRED/AFD & Tail Drop", "Pkts"): port.counters.drops,
        ("ECN", "Pkts"): port.counters.ecn_marks,
    }

    def group(queue: int) -> Json:
        entries = [
            {"eq-stat-type": kind, "eq-stat-units": unit, "eq-uc-stat-value": str(n[queue]), "eq-mc-stat-value": "0"}
            for (kind, unit), n in kinds.items()
        ]
        return {"eq-qosgrp": str(queue), **_table("qosgrp_egress_stats_entry", entries)}

    return {"dir": "Egress", "if_name_str": port.name, **_table("qosgrp_egress_stats", map(group, range(QUEUES)))}


def _ingress(port: Port) -> Json:
    sent, received = port.counters.pause_tx, port.counters.pause_rx
    rows = [{"cos": str(n), "tx-pause-count": str(sent[n]), "rx-pause-count": str(received[n])} for n in range(QUEUES)]
    totals = {"tx-ppp": str(sum(sent)), "rx-ppp": str(sum(received))}
    return {"dir": "Ingress", "if_name_str": port.name, **totals, **_table("pfc_stats", rows)}


def _watchdog(switch: Switch, found: list[Port]) -> Json:
    config = switch.running
    groups = ports.no_drop(ports.attached(config, config.section("system qos"), NETWORK))

    def row(port: Port) -> Json:
        stats = [_storms(queue, port.counters.storms[queue]) for queue in groups]
        return {"if_name_str": f"{port.name} Interface PFC watchdog: [Enabled]", **_table("qosgrp_stats", stats)}

    watched = [row(port) for port in found if ports.is_watched(config, port.name)]
    status = "Enabled" if config.line(WATCHDOG) else "Disabled"
    return _module({"glb-wd-status": status, **_table("queuing_interface", watched)})


def _storms(queue: int, count: int) -> Json:
    entries = [{"q-stat-type": kind, f"q-{kind.lower()}": str(count)} for kind in ("Shutdown", "Restored")]
    return {"eq-qosgrp": str(queue), **_table("qosgrp_stats_entry", entries)}


def _neighbours(switch: Switch, found: list[Port]) -> Json:
    return _table("nbor_detail", (_neighbour(port) for port in found if port.peer))


def _neighbour(port: Port) -> Json:
    device, name = port.peer or ("", "")
    return {
        "chassis_id": (b"\x02\x00" + zlib.crc32(device.encode()).to_bytes(4)).hex(".", 2),
        "port_id": name,
        "l_port_id": port.name.replace("Ethernet", "Eth"),
        "port_desc": "null",
        "sys_name": device,
        "max_framesize": "not advertised",
    }


_NEIGHBOUR = """\
Chassis id: {chassis_id}
Port id: {port_id}
Local Port id: {l_port_id}
Port Description: {port_desc}
System Name: {sys_name}
System Description: not advertised
System Capabilities: B, R
Enabled Capabilities: B, R

"""
_SHOWS: list[tuple[Pattern, Callable[[Switch, list[Port]], Json]]] = [
    (Pattern("show hostname"), _hostname),
    (Pattern("show version"), _version),
    (Pattern("show interface counters errors"), _errors),
    (Pattern(f"show interface {PFC} [detail]"), _pfc),
    (Pattern("show interface transceiver details"), _modules),
    (Pattern("show interface"), _interfaces),
    (Pattern("show queuing pfc-queue [detail]"), _watchdog),
    (Pattern("show queuing", "show queuing interface [<text>]"), _queuing),
    (Pattern("show lldp neighbors detail"), _neighbours),
]
