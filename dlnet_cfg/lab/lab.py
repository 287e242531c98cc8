"""A running lab: its devices, and what the control commands do to them."""

from __future__ import annotations

import asyncio
import difflib
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from dlnet_cfg.lab.blueprint import Blueprint, End
from dlnet_cfg.lab.credentials import make_credentials
from dlnet_cfg.lab.device import LOOPBACK, Device, Site
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.faults import FAULTS, NO_FAULT, PORT_FAULTS, Fault, PortFault
from dlnet_cfg.lab.folder import ACCESS_FILE, CA_FILE, KEY_FILE, KNOWN_HOSTS_FILE, PASSWORD_FILE, Folder, write_private
from dlnet_cfg.lab.network import Network
from dlnet_cfg.lab.registry import device_class

CLIENT_TIMEOUT = 10  # seconds


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""


class Lab:
    def __init__(self, blueprint: Blueprint, folder: Folder) -> None:
        self._blueprint = blueprint
        self._folder = folder
        self._network = Network(blueprint)
        self._credentials = make_credentials(folder.path)
        self._devices: dict[str, Device] = {}

    async def start(self) -> None:
        shutil.rmtree(self._folder.devices, ignore_errors=True)
        seen: Counter[str] = Counter()
        for number, spec in enumerate(self._blueprint.devices):
            home = self._folder.devices / re.sub(r"[^\w.-]", "_", f"{number}-{spec.name}")[:64]
            home.mkdir(parents=True)
            site = Site(home, seen[spec.platform], self._credentials, self._network)
            self._devices[spec.name] = device_class(spec)(spec, site)
            seen[spec.platform] += 1
        ports = {name: await device.listen() for name, device in self._devices.items()}
        for device in self._devices.values():
            device.changed()
        await self.restart_jobs()
        self._write_access(ports)

    async def close(self) -> None:
        await asyncio.gather(*(device.close() for device in self._devices.values()))
        shutil.rmtree(self._folder.devices, ignore_errors=True)

    async def show(self, device: str, startup: bool) -> str:
        found = self._device(device)
        return found.startup_config() if startup else found.running_config()

    async def execute(self, device: str, text: str) -> str:
        found = self._device(device)
        try:
            return await found.execute(text)
        except LabError as error:
            raise LabError(f"{device}: {error}") from None

    async def fault(self, device: str, kind: str, port: str | None = None) -> None:
        if kind not in FAULTS:
            raise LabError(f"unknown fault {kind!r}; choose from {', '.join(FAULTS)}")
        found = self._device(device)
        if kind == NO_FAULT and port is not None:
            self._network.clear_faults(self._end(device, port))
        elif kind == NO_FAULT:
            found.clear_faults()
        elif kind in PORT_FAULTS:
            if port is None:
                raise LabError(f"{kind} is a fault of one port; name it with --port")
            self._network.add_fault(self._end(device, port), PortFault(kind))
        elif port is not None:
            raise LabError(f"{kind} is a fault of the whole device, and takes no port")
        else:
            found.add_fault(Fault(kind))

    async def swap(self, one: str, other: str) -> None:
        self._network.swap(*(self._end(*end.partition(":")[::2]) for end in (one, other)))

    async def restart_jobs(self) -> None:
        for device in self._devices.values():
            device.restart_jobs()
        self._network.refresh()

    async def reboot(self, device: str) -> None:
        found = self._device(device)
        await found.reboot()
        found.changed()
        found.restart_jobs()
        for port in found.spec.ports:
            found.bounce(port.name)
            self._network.clear_counters((device, port.name))

    async def traffic(self) -> dict[str, dict[str, dict[str, Any]]]:
        return {
            name: {
                port.name: {"up": each.link_up(port.name), **asdict(each.counters(port.name))}
                for port in each.spec.ports
            }
            for name, each in self._devices.items()
        }

    async def writes(self) -> dict[str, int]:
        return {name: device.writes for name, device in self._devices.items()}

    def _device(self, name: str) -> Device:
        if name not in self._devices:
            raise LabError(f"the lab has no device {name!r}{_suggestion(name, self._devices)}")
        return self._devices[name]

    def _end(self, device: str, port: str) -> End:
        names = [each.name for each in self._device(device).spec.ports]
        if not port:
            raise LabError(f"{device} names no port; write DEVICE:PORT")
        if port not in names:
            raise LabError(f"{device} has no cabled port {port!r}{_suggestion(port, names)}")
        return device, port

    def _write_access(self, ports: dict[str, int]) -> None:
        hosts = "".join(f"[{LOOPBACK}]:{port} {self._credentials.host_public_key}\n" for port in ports.values())
        devices = "".join(f"  - {{match: {json.dumps(name)}, port: {port}}}\n" for name, port in ports.items())
        access = f"""\
# How to reach the lab's devices. Written anew each time that the lab starts.
version: 1
defaults:
  address: {LOOPBACK}
  user: {self._credentials.user}
  password_file: {PASSWORD_FILE}
  key_file: {KEY_FILE}
  ca: {CA_FILE}
  known_hosts: {KNOWN_HOSTS_FILE}
  timeout: {CLIENT_TIMEOUT}
devices:
{devices}"""
        write_private(self._folder.path / KNOWN_HOSTS_FILE, hosts.encode())
        write_private(self._folder.path / ACCESS_FILE, access.encode())
