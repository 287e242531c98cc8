"""The operational state: identity, links, counters and neighbours."""

from __future__ import annotations

import math

from dlnet_cfg.lab.cumulus.qos import Asic
from dlnet_cfg.lab.cumulus.switch import Switch
from dlnet_cfg.lab.cumulus.tree import Path, Tree, find
from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.faults import Fault
from dlnet_cfg.lab.forwarding import QUEUES, Counters, Optic


def operational(device: Device, switch: Switch, path: Path) -> Tree:
    """As much of the tree as `path` needs. QoS counters come only for one port at a time."""
    hardware, asic = switch.hardware, Asic(switch.store.applied)
    release = {"product-release": hardware.version}
    ports = [port.name for port in device.spec.ports if path[:2] in ((), ("interface",), ("interface", port.name))]
    cages = [port.name for port in device.spec.ports if path[:3] == ("platform", "transceiver", port.name)]
    modules = {"transceiver": {port: _module(device, port) for port in cages if "s" not in port[3:]}} if cages else {}
    return {
        "system": {
            "hostname": find(switch.store.applied, "system", "hostname", default="cumulus"),
            **({"version": release} if hardware.release >= (5, 14) else release),
        },
        "platform": {"manufacturer": "NVIDIA", "system-type": hardware.model, **modules},
        "interface": {port: _interface(device, asic, port, detailed=len(path) > 1) for port in ports},
    }


def _interface(device: Device, asic: Asic, port: str, *, detailed: bool) -> Tree:
    counters, forwarding = device.counters(port), asic.forwarding(port)
    status = "up" if device.link_up(port) else "down"
    transitions = 2 * counters.link_downs + (status == "up")
    peer = device.site.network.peer((device.spec.name, port))
    neighbours = {}
    if peer and status == "up":
        neighbours[peer[0]] = {"age": 30, "chassis": {"system-name": peer[0]}, "port": {"name": peer[1]}}
    found: Tree = {
        "type": "swp",
        "link": {
            "admin-status": "up" if forwarding.enabled else "down",
            "oper-status": status,
            "mtu": forwarding.ip_mtu,
            "stats": {"carrier-transitions": transitions},
        },
        "lldp": {"neighbor": neighbours},
        "counters": {"link": {"carrier-transitions": transitions, "carrier-down-count": counters.link_downs}},
    }
    if status == "up" and (speed := device.link_speed(port)):
        found["link"]["speed"] = f"{speed // 10**9}G"
    if detailed:
        errors = {"symbol-errors": counters.symbol_errors, "effective-errors": counters.fec_uncorrectable}
        found["link"]["phy-detail"] = errors
        found["transceiver"] = _module(device, port)
        found["counters"] |= _traffic(counters)
        stalled = device.suffers(Fault.STORM_AFTER_CHANGE)
        found["qos"] = {"pfc-watchdog": _watchdog(counters, stalled) if asic.is_watched(port) else {"state": "disable"}}
        found["qos"]["roce"] = {"counters": {"rx-stats": {"rx-roce-stats": {"no-buffer-discard": 0}}}}
    return found


def _module(device: Device, port: str) -> Tree:
    optic = device.optic(port)
    channel = {
        "rx-power": _power(optic.rx if device.link_up(port) else -math.inf, optic),
        "tx-power": _power(optic.tx, optic),
    }
    return {"cable-type": "Optical module", "channel": {f"channel-{n}": channel for n in range(1, 5)}}


def _power(level: float, optic: Optic) -> Tree:
    return {
        "power": f"{10 ** (level / 10):.4f} mW / {level:.2f} dBm",
        "high-alarm-threshold": f"{optic.high_alarm:.2f} dBm",
        "low-alarm-threshold": f"{optic.low_alarm:.2f} dBm",
        "high-warning-threshold": f"{optic.high_warning:.2f} dBm",
        "low-warning-threshold": f"{optic.low_warning:.2f} dBm",
    }


def _traffic(counters: Counters) -> Tree:
    queues = {
        str(n): {
            "tx-frames": counters.tx_packets[n],
            "tx-bytes": counters.tx_bytes[n],
            "tx-uc-buffer-discards": counters.drops[n],
            "wred-discards": 0,
            "ecn-marked-frames": counters.ecn_marks[n],
        }
        for n in range(QUEUES)
    }
    pauses = {
        str(n): {"rx-pause-frames": counters.pause_rx[n], "tx-pause-frames": counters.pause_tx[n]}
        for n in range(QUEUES)
    }
    return {
        "in-pkts": sum(counters.rx_packets),
        "in-errors": counters.oversize + counters.fcs_errors,
        "out-pkts": sum(counters.tx_packets),
        "out-drops": sum(counters.drops),
        "qos": {"egress-queue-stats": queues, "pfc-stats": pauses},
    }


def _watchdog(counters: Counters, stalled: bool) -> Tree:
    classes = {
        str(n): {"status": "DEADLOCK" if stalled and count else "OK", "deadlock-count": count}
        for n, count in enumerate(counters.storms)
    }
    return {"state": "enable", "status": classes}
