"""The show commands that report on the running switch, in eAPI's JSON shapes."""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable
from typing import Any

from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.eos import ports
from dlnet_cfg.lab.eos.grammar import WATCHDOG
from dlnet_cfg.lab.eos.printer import hostname
from dlnet_cfg.lab.eos.shell import Handler
from dlnet_cfg.lab.eos.switch import Switch
from dlnet_cfg.lab.forwarding import QUEUES, Counters
from dlnet_cfg.lab.sections import Section
from dlnet_cfg.lab.syntax import Pattern

Json = dict[str, Any]
_DEFAULT_SPEED = 400 * 10**9
_LANES = ("1", "2", "3", "4")
_NO_LIGHT = -30.0


class Port:
    """One port at one moment. A port that the blueprint does not name has no cable."""

    def __init__(self, device: Device, switch: Switch, name: str) -> None:
        spec = switch.hardware.cabled.get(name)
        self.name = name
        self.config = switch.store.running
        self.counters = device.counters(spec.name) if spec else Counters()
        self.up = spec is not None and device.link_up(spec.name)
        self.peer = device.site.network.peer((device.spec.name, spec.name)) if spec and self.up else None
        self.speed = (spec and device.link_speed(spec.name)) or _DEFAULT_SPEED
        self.optic = device.optic(spec.name) if spec else None
        self.mac = _mac(f"{device.spec.name}:{name}")

    @property
    def settings(self) -> Section:
        return ports.settings(self.config, self.name)

    @property
    def description(self) -> str:
        return self.config.section(f"interface {self.name}").value("description")

    @property
    def status(self) -> str:
        return "connected" if self.up else "disabled" if self.settings.line("shutdown") else "notconnect"


class Status:
    def __init__(self, device: Device, switch: Switch) -> None:
        self._device = device
        self._switch = switch

    def commands(self) -> list[Handler]:
        def handler(pattern: Pattern, show: Callable[[Status], Json]) -> Handler:
            return pattern, lambda shell, words: show(self)

        return [handler(pattern, show) for pattern, show in _SHOWS]

    def each_port(self, describe: Callable[[Port], Json]) -> Json:
        """Leaves out the ports about which there is nothing to say."""
        sections = self._switch.store.running.sections()
        names = [each.text.split()[1] for each in sections if each.mode == "Ethernet" and not each.sparse]
        described = {name: describe(Port(self._device, self._switch, name)) for name in names}
        return {name: data for name, data in described.items() if data}

    def version(self) -> Json:
        hardware, name = self._switch.hardware, self._device.spec.name
        uptime = time.monotonic() - self._switch.store.booted_at
        return {
            "mfgName": "Arista",
            "modelName": hardware.name,
            "version": hardware.release,
            "internalVersion": hardware.release,
            "serialNumber": f"LAB{zlib.crc32(name.encode()):08X}",
            "systemMacAddress": _mac(name),
            "uptime": uptime,
            "bootupTimestamp": time.time() - uptime,
        }

    def hostname(self) -> Json:
        name = hostname(self._switch.store.running)
        return {"hostname": name, "fqdn": name}


def _mac(seed: str) -> str:
    return (b"\x02\x00" + zlib.crc32(seed.encode()).to_bytes(4)).hex(":")


def _pauses(port: Port) -> Json:
    return {"rxFrames": sum(port.counters.pause_rx), "txFrames": sum(port.counters.pause_tx)}


def _watchdog(port: Port) -> Json:
    """A port is listed only once its watchdog has fired."""
    stalls = {queue: count for queue, count in enumerate(port.counters.storms) if count}
    if not stalls or not (
        port.config.line(f"{WATCHDOG} default timeout") or port.settings.line(f"{WATCHDOG} port timer")
    ):
        return {}
    return {"txQueues": {str(queue): {"stuckCount": n, "recoveryCount": n} for queue, n in stalls.items()}}


def _marks(port: Port) -> Json:
    settings = port.settings
    return {
        "queueCounters": {
            str(queue): str(marks) if ports.queue_has(settings, queue, "random-detect ecn count") else "-"
            for queue, marks in enumerate(port.counters.ecn_marks)
        }
    }


def _queue(counters: Counters, queue: int) -> Json:
    packets, size, drops = counters.tx_packets[queue], counters.tx_bytes[queue], counters.drops[queue]
    dropped_bytes = drops * size // packets if packets else 0
    return {"enqueuedPackets": packets, "enqueuedBytes": size, "droppedPackets": drops, "droppedBytes": dropped_bytes}


def _queue_detail(port: Port) -> Json:
    def classes(counters: Counters) -> Json:
        return {"trafficClasses": {f"TC{n}": {"dropPrecedences": {"DP0": _queue(counters, n)}} for n in range(QUEUES)}}

    return {"ucastQueues": classes(port.counters), "mcastQueues": classes(Counters())}


def _queue_drops(port: Port) -> Json:
    def drops(count: int) -> Json:
        return {"countersSum": {"droppedPackets": count}}

    return {
        "trafficClasses": {
            f"TC{queue}": {"ingressVoqCounters": drops(0), "egressQueueCounters": drops(count)}
            for queue, count in enumerate(port.counters.drops)
        }
    }


def _errors(port: Port) -> Json:
    counters = port.counters
    bad = {"fcsErrors": counters.fcs_errors, "symbolErrors": counters.symbol_errors, "frameTooLongs": counters.oversize}
    return {"inErrors": sum(bad.values()), "outErrors": 0, "alignmentErrors": 0, "frameTooShorts": 0, **bad}


def _phy(port: Port) -> Json:
    def codewords(count: int) -> Json:
        return {"value": count, "changes": min(count, 1), "lastChange": time.time() if count else 0.0}

    fec = {
        "correctedCodewords": codewords(port.counters.fec_corrected),
        "uncorrectedCodewords": codewords(port.counters.fec_uncorrectable),
    }
    return {"phyStatuses": [{"description": {"location": "line"}, "fec": fec}]}


def _module(port: Port) -> Json:
    if (optic := port.optic) is None:
        return {"displayName": port.name}
    limits = {
        "lowAlarm": optic.low_alarm,
        "lowWarn": optic.low_warning,
        "highWarn": optic.high_warning,
        "highAlarm": optic.high_alarm,
    }
    powers = {"rxPower": optic.rx if port.up else _NO_LIGHT, "txPower": optic.tx}
    parameters = {
        name: {"unit": "dBm", "channels": dict.fromkeys(_LANES, power), "threshold": limits}
        for name, power in powers.items()
    }
    return {"displayName": port.name, "mediaType": f"{port.speed // 10**9}GBASE-SR4", "parameters": parameters}


def _discards(port: Port) -> Json:
    return {"inDiscards": 0, "outDiscards": sum(port.counters.drops)}


def _link(port: Port) -> Json:
    return {"description": port.description, "bandwidth": port.speed, "lineProtocolStatus": "up" if port.up else "down"}


def _link_status(port: Port) -> Json:
    return {**_link(port), "linkStatus": port.status, "duplex": "duplexFull"}


def _interface(port: Port) -> Json:
    counters, settings = port.counters, port.settings
    return {
        **_link(port),
        "name": port.name,
        "hardware": "ethernet",
        "interfaceStatus": port.status,
        "forwardingModel": "routed" if ports.is_routed(settings) else "bridged",
        "physicalAddress": port.mac,
        "mtu": ports.ip_mtu(port.config, settings),
        "interfaceCounters": {
            **_discards(port),
            "inOctets": sum(counters.rx_bytes),
            "inUcastPkts": sum(counters.rx_packets),
            "outOctets": sum(counters.tx_bytes),
            "outUcastPkts": sum(counters.tx_packets),
            "totalInErrors": _errors(port)["inErrors"],
            "inputErrorsDetail": {
                "runtFrames": 0,
                "giantFrames": counters.oversize,
                "fcsErrors": counters.fcs_errors,
                "alignmentErrors": 0,
                "symbolErrors": counters.symbol_errors,
                "rxPause": 0,
            },
            "totalOutErrors": 0,
            "linkStatusChanges": 2 * counters.link_downs + port.up,
        },
    }


def _neighbour(port: Port) -> Json:
    if not port.peer:
        return {}
    return {"port": port.name, "neighborDevice": port.peer[0], "neighborPort": port.peer[1], "ttl": 120}


def _neighbour_detail(port: Port) -> Json:
    if not port.peer:
        return {"lldpNeighborInfo": []}
    device, far_port = port.peer
    chassis = {"chassisIdType": "macAddress", "chassisId": _mac(device), "systemName": device}
    interface = {"interfaceIdType": "interfaceName", "interfaceId": f'"{far_port}"'}
    return {"lldpNeighborInfo": [{**chassis, "neighborInterfaceInfo": interface, "ttl": 120}]}


def _by_port(command: str, describe: Callable[[Port], Json], *keys: str) -> tuple[Pattern, Callable[[Status], Json]]:
    def show(status: Status) -> Json:
        data = status.each_port(describe)
        for key in reversed(keys):
            data = {key: data}
        return data

    return Pattern(command), show


_SHOWS: tuple[tuple[Pattern, Callable[[Status], Json]], ...] = (
    (Pattern("show version"), Status.version),
    (Pattern("show hostname"), Status.hostname),
    (Pattern("show lldp neighbors"), lambda status: {"lldpNeighbors": list(status.each_port(_neighbour).values())}),
    _by_port("show lldp neighbors detail", _neighbour_detail, "lldpNeighbors"),
    _by_port("show priority-flow-control counters", _pauses, "interfaceCounters"),
    _by_port("show priority-flow-control counters watchdog", _watchdog, "interfaces"),
    _by_port("show qos interfaces ecn counters queue", _marks, "intfQueueCounters"),
    _by_port("show interfaces", _interface, "interfaces"),
    _by_port("show interfaces status", _link_status, "interfaceStatuses"),
    _by_port("show interfaces counters queue detail", _queue_detail, "egressQueueCounters", "interfaces"),
    _by_port("show interfaces counters queue drops", _queue_drops, "interfaces"),
    _by_port("show interfaces counters errors", _errors, "interfaceErrorCounters"),
    _by_port("show interfaces counters discards", _discards, "interfaces"),
    _by_port("show interfaces transceiver dom thresholds", _module, "interfaces"),
    _by_port("show interfaces phy detail", _phy, "interfacePhyStatuses"),
)
