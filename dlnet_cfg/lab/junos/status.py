"""The operational RPCs: software, commits, interfaces, queues and neighbours."""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.forwarding import QUEUES, Counters, Optic
from dlnet_cfg.lab.junos.cos import Port
from dlnet_cfg.lab.junos.errors import CommandError, Problem
from dlnet_cfg.lab.junos.markup import date_time, element, leaf, leaves
from dlnet_cfg.lab.junos.printer import natural
from dlnet_cfg.lab.junos.store import Commit
from dlnet_cfg.lab.junos.switch import Switch

Arguments = Mapping[str, str]


class Status:
    def __init__(self, device: Device, switch: Switch) -> None:
        self.booted = int(time.time())
        self._device = device
        self._switch = switch
        self._store = switch.store
        self.rpcs: dict[str, Callable[[Arguments], str]] = {
            "get-software-information": self._software,
            "get-system-uptime-information": self._uptime,
            "get-commit-information": self._commits,
            "get-commit-revision-information": self._revision,
            "get-interface-information": self._interfaces,
            "get-interface-queue-information": self._queues,
            "get-interface-optics-diagnostics-information": self._optics,
            "get-lldp-neighbors-information": self._neighbours,
            "get-lldp-interface-neighbors": self._neighbours,
            "get-lldp-interface-neighbors-information": self._neighbours,
        }

    def _software(self, _: Arguments) -> str:
        hardware = self._store.hardware
        fields = {
            "host-name": self._store.effective.value("system", "host-name"),
            "product-model": hardware.model.lower(),
            "product-name": hardware.model.lower(),
            "junos-version": hardware.release,
        }
        return element("software-information", leaves(fields))

    def _uptime(self, _: Arguments) -> str:
        now = int(time.time())
        age = now - self.booted
        return element(
            "system-uptime-information",
            element("current-time", date_time(now)),
            element("system-booted-time", date_time(self.booted)),
            element("last-configured-time", date_time(self._store.running.seconds)),
            element("uptime-information", f'<up-time junos:seconds="{age}">{age // 60} mins</up-time>'),
        )

    def _commits(self, _: Arguments) -> str:
        entries = (
            element(
                "commit-history",
                leaf("sequence-number", number),
                _commit(commit),
                leaf("commit-confirmed", "rollback pending") if number == 0 and self._store.timer else "",
            )
            for number, commit in enumerate(self._store.history)
        )
        return element("commit-information", *entries)

    def _revision(self, _: Arguments) -> str:
        commit = self._store.running
        return element("commit-revision-information", leaf("revision", commit.revision), _commit(commit))

    def _chosen(self, arguments: Arguments) -> list[tuple[str, Port]]:
        pattern = arguments.get("interface-name") or arguments.get("interface-device") or "*"
        ports = self._switch.ports()
        names = sorted((name for name in ports if fnmatchcase(name, pattern)), key=natural)
        if not names and "*" not in pattern:
            raise CommandError(Problem(f"device {pattern} not found"))
        return [(name, ports[name]) for name in names]

    def _interfaces(self, arguments: Arguments) -> str:
        """Errors, PFC frames and the watchdog are only in the extensive form."""
        entries = []
        for name, port in self._chosen(arguments):
            parts = [self._state(name, port)]
            if "terse" not in arguments:
                counters = self._device.counters(name)
                speed = self._device.link_speed(name)
                fields = {"mtu": port.mtu, "speed": f"{speed // 10**9}Gbps" if speed else "Unspecified"}
                parts += [leaves(fields), leaf("current-physical-address", _mac(self._device.spec.name + name))]
                parts.append(_traffic(counters))
                if "extensive" in arguments:
                    parts += [_errors(counters, self._device.link_up(name)), _pauses(port, counters)]
            entries.append(element("physical-interface", *parts))
        return self._interface_information(entries)

    def _queues(self, arguments: Arguments) -> str:
        return self._interface_information(
            [
                element("physical-interface", self._state(name, port), _queues(port, self._device.counters(name)))
                for name, port in self._chosen(arguments)
            ]
        )

    def _optics(self, arguments: Arguments) -> str:
        modules = ((name, self._device.optic(name), self._device.link_up(name)) for name, _ in self._chosen(arguments))
        return self._interface_information(
            [element("physical-interface", leaf("name", name), _module(optic, up)) for name, optic, up in modules]
        )

    def _interface_information(self, entries: list[str]) -> str:
        namespace = f'xmlns="http://xml.juniper.net/junos/{self._store.hardware.release}/junos-interface"'
        return element("interface-information", *entries, attributes=f'{namespace} junos:style="normal"')

    def _state(self, name: str, port: Port) -> str:
        fields = {
            "name": name,
            "admin-status": "up" if port.enabled else "down",
            "oper-status": "up" if self._device.link_up(name) else "down",
            "description": port.physical.value("description"),
        }
        return leaves(fields)

    def _neighbours(self, arguments: Arguments) -> str:
        entries = []
        for name, port in self._chosen(arguments):
            peer = self._device.site.network.peer((self._device.spec.name, name))
            if peer and self._device.link_up(name) and self._store.effective.has("protocols", "lldp"):
                fields = {
                    "lldp-local-interface" if arguments else "lldp-local-port-id": name,
                    "lldp-local-parent-interface-name": port.bundle or "-",
                    "lldp-remote-chassis-id-subtype": "Mac address",
                    "lldp-remote-chassis-id": _mac(peer[0]),
                    "lldp-remote-port-id-subtype": "Interface name",
                    "lldp-remote-port-id": peer[1],
                    "lldp-remote-system-name": peer[0],
                }
                entries.append(element("lldp-neighbor-information", leaves(fields)))
        return element("lldp-neighbors-information", *entries)


def _commit(commit: Commit) -> str:
    author = leaves({"user": commit.session.user, "client": commit.session.client})
    return author + date_time(commit.seconds) + leaves({"comment": commit.comment, "log": commit.log})


def _mac(name: str) -> str:
    return "02:00:" + zlib.crc32(name.encode()).to_bytes(4).hex(":")


def _traffic(counters: Counters) -> str:
    fields = {
        "input-bytes": sum(counters.rx_bytes),
        "output-bytes": sum(counters.tx_bytes),
        "input-packets": sum(counters.rx_packets),
        "output-packets": sum(counters.tx_packets),
    }
    return element("traffic-statistics", leaves(fields))


def _errors(counters: Counters, is_up: bool) -> str:
    inward = {"input-errors": counters.fcs_errors + counters.oversize, "input-drops": 0, "input-discards": 0}
    outward = {
        "carrier-transitions": 2 * counters.link_downs + (1 if is_up else 0),  # each way counts
        "output-errors": 0,
        "output-drops": sum(counters.drops),
        "mtu-errors": 0,
        "ecn-marked-packets": sum(counters.ecn_marks),
    }
    frames = {
        "input-crc-errors": counters.fcs_errors,
        "input-mac-pause-frames": 0,
        "output-mac-pause-frames": 0,
        "input-oversized-frames": counters.oversize,
        "input-code-violations": counters.symbol_errors,
    }
    codewords = {"fec_ccw_count": counters.fec_corrected, "fec_nccw_count": counters.fec_uncorrectable}
    return (
        element("input-error-list", leaves(inward))
        + element("output-error-list", leaves(outward))
        + element("ethernet-mac-statistics", leaves(frames))
        + element("ethernet-fec-statistics", leaves(codewords))
    )


def _power(name: str, level: float | None) -> dict[str, str]:
    """In milliwatts and in dBm. None is no light."""
    if level is None:
        return {name: "0.000", f"{name}-dbm": "- Inf"}
    return {name: f"{10 ** (level / 10):.4f}", f"{name}-dbm": f"{level:.2f}"}


def _module(optic: Optic, is_up: bool) -> str:
    limits = {
        "high-alarm": optic.high_alarm,
        "low-alarm": optic.low_alarm,
        "high-warn": optic.high_warning,
        "low-warn": optic.low_warning,
    }
    thresholds = (
        _power(f"laser-{way}-power-{name}-threshold", level) for way in ("tx", "rx") for name, level in limits.items()
    )
    powers = _power("laser-output-power", optic.tx) | _power("laser-rx-optical-power", optic.rx if is_up else None)
    lanes = (element("optics-diagnostics-lane-values", leaf("lane-index", n), leaves(powers)) for n in range(4))
    return element("optics-diagnostics", *map(leaves, thresholds), *lanes)


def _pauses(port: Port, counters: Counters) -> str:
    frames = (
        {
            "mac-pfc-dot1p": n,
            "input-mac-pfc-frames": counters.pause_rx[n],
            "output-mac-pfc-frames": counters.pause_tx[n],
        }
        for n in range(QUEUES)
    )
    storms = (
        {"queue-number": queue, "detected": counters.storms[queue], "recovered": counters.storms[queue]}
        for queue in sorted(port.watched_queues())
    )
    return element("ethernet-mac-pfc-statistics", *map(leaves, frames)) + "".join(
        element("ethernet-pfcwd-statistics", leaves(fields)) for fields in storms
    )


def _queues(port: Port, counters: Counters) -> str:
    names = {found.queue: name for name, found in port.classes.items()}
    rows = (
        {
            "queue-number": queue,
            "forwarding-class-name": names.get(queue, ""),
            "queue-counters-trans-packets": counters.tx_packets[queue],
            "queue-counters-trans-bytes": counters.tx_bytes[queue],
            "queue-counters-tail-drop-packets": counters.drops[queue],
            "queue-counters-red-packets": 0,
            "queue-counters-total-drop-packets": counters.drops[queue],
            "queue-counters-ecn-ce-packets": counters.ecn_marks[queue],
        }
        for queue in range(QUEUES)
    )
    return element("queue-counters", *(element("queue", leaves(row)) for row in rows))
