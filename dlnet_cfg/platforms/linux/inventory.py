"""A host's inventory, from the inspect script's output or from commands that a person saved."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import NamedTuple, TypeVar

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.platforms.base import Capture, Reading
from dlnet_cfg.platforms.inventory import Interface, Inventory, Locality, Nic, Unknown, Version
from dlnet_cfg.platforms.linux import devices, links, mlxconfig, pci, topo, verbs
from dlnet_cfg.platforms.linux.addresses import Addressing
from dlnet_cfg.platforms.linux.capture import Outputs, is_collected, port_of, split
from dlnet_cfg.platforms.linux.state import H

T = TypeVar("T")

_NOT_INSTALLED = 127
_GID_INDEX = re.compile(r"^(?:\S+:)?(?:export )?((?:NCCL|UCX|NVSHMEM)_IB_GID_INDEX)=[\"']?([0-9]{1,4})\b", re.M)
_KERNEL_RELEASE = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+-[0-9].*[a-z]")
_CHIP_FIRST = re.compile(r"([0-9]{2})\.[0-9]{2}\.[0-9]{4}")  # NVIDIA's first number names the chip
_UNTIED = Unknown("no output of `rdma link` or `ibdev2netdev` gives the port an RDMA device")


Parse = Callable[[Capture, Device], Reading[H]]


class _Dcbx(NamedTuple):
    firmware: Mapping[str, bool]  # for the ports that show it
    agent: bool | None


def read(capture: Capture, device: Device, parse: Parse[H] | None) -> Inventory | None:
    """`parse` is the family's own, which tells who owns DCBX. A family that has no DCBX gives none."""
    host = _Host(capture, device)
    dcbx = _dcbx(capture, device, parse) if parse else None
    nics = {name: host.nic(port, dcbx) for name, port in device.ports.items()}
    facts = (getattr(nic, field.name) for nic in nics.values() for field in fields(Nic))
    if host.is_blank and all(fact is None or isinstance(fact, Unknown) for fact in facts):
        return None
    pins = frozenset((name, int(index)) for name, index in _GID_INDEX.findall(host.text))
    return Inventory(nics, host.rdma, host.matrix.gpus, host.tree.gpu_links(), pins, host.is_virtual())


def _dcbx(capture: Capture, device: Device, parse: Parse[H]) -> _Dcbx:
    try:
        host = parse(capture, device).tree
    except InputError:
        return _Dcbx({}, None)
    owned = {port: nic.qos.host_dcbx for port, nic in host.nics.items()}
    return _Dcbx({port: not by_host for port, by_host in owned.items() if by_host is not None}, host.lldpad)


class _Host:
    def __init__(self, capture: Capture, device: Device) -> None:
        self._outputs = split(capture)
        self._ports = set(device.ports)
        self._sound = [output for output in self._outputs if not output.status]
        texts = [f"{output.command}\n{output.text}" for output in self._sound]
        self.text = "\n".join(texts)
        self.tree = pci.Tree(output.text for output in self._sound)
        self.matrix = next(filter(None, (topo.read(output.text) for output in self._sound)), topo.Matrix({}, {}))
        self._devinfo, self._gids = verbs.devinfo(self.text), verbs.gids(self.text)
        self._addressing = Addressing(texts)
        others = {file: text for file, text in capture.items() if not is_collected(text)}
        self._links = links.read(Outputs(others, device.ports))
        self._cards = [(output, card) for output in self._sound for card in mlxconfig.read(output.text)]
        self.is_blank = not (self.tree or self.matrix.gpus or self._devinfo or self._gids or self._cards)
        self.rdma = {
            port: rdma
            for output in self._sound
            if not output.command
            for port, rdma in devices.filed_under(output, verbs.devinfo(output.text), self._ports).items()
        } | devices.by_port(self._sound)
        if len(self._ports) == len(shown := {*self._devinfo, *self._gids}) == 1 and not self.rdma:
            self.rdma = {min(self._ports): min(shown)}

    def nic(self, port: Port, dcbx: _Dcbx | None) -> Nic:
        rdma, own = self.rdma.get(port.name), self._driver_information(port.name)
        devinfo, address = self._devinfo.get(rdma or "", verbs.Devinfo()), own.get("bus-info")
        no_tree = self._lacks("ethtool -i") if self.tree else self._lacks("lspci -vvv")
        card, number = self._card(port.name, rdma, address)
        stored = card.owns_dcbx(number) if card else None
        return Nic(
            locality=self._locality(rdma),
            redirecting=self.tree.redirecting(address) if self.tree and address else no_tree,
            pcie=self.tree.links(address) if self.tree and address else no_tree,
            active_mtu=self._either(devinfo.active_mtu, "ibv_devinfo") if rdma or not self._devinfo else _UNTIED,
            gids=self._either(self._gids.get(rdma or ""), "ibv_devinfo -v") if rdma or not self._gids else _UNTIED,
            firmware_dcbx=self._either(dcbx.firmware.get(port.name, stored), "dcb dcbx show") if dcbx else None,
            dcbx_agent=self._either(dcbx.agent, "pgrep -x lldpad") if dcbx else None,
            interface=self._interface(port),
            firmware=self._either(_firmware(own.get("firmware-version") or devinfo.firmware), "ethtool -i"),
            driver=self._either(_driver(own.get("version")), "ethtool -i"),
            cnp_dscp=card.cnp_dscp(number) if card else None,
        )

    def _card(self, port: str, rdma: str | None, address: str | None) -> tuple[mlxconfig.Card | None, int]:
        """Its card's firmware settings, and which of the card's ports it is: one more than its PCI function."""
        slot, _, function = (address or "").rpartition(".")
        lone = len(self._ports) == len(self._cards) == 1
        for output, card in self._cards:
            named, dot, _ = card.device.rpartition(".")
            is_its = slot.endswith(named) if slot and dot and ":" in named else lone or card.device == rdma
            if is_its or (port_of(output, self._ports) == port and output.text.count("Configurations:") == 1):
                return card, int(function) + 1 if function.isdecimal() else 1
        return None, 1

    def is_virtual(self) -> bool:
        said = (output.text.split() for output in self._sound if "detect-virt" in output.label)
        return self.tree.emulated or any(len(words) == 1 and words != ["none"] for words in said)

    def _driver_information(self, port: str) -> dict[str, str]:
        """The fields of `ethtool -i`, and of the collect script's short form of it."""
        lone = port if len(self._ports) == 1 else None
        return {
            name: value
            for output in self._sound
            if len(re.findall("^driver: ", output.text, re.M)) == 1 and (port_of(output, self._ports) or lone) == port
            for name, value in re.findall(r"^(version|firmware-version|bus-info): (?!N/A)(\S+)", output.text, re.M)
        }

    def _locality(self, rdma: str | None) -> Locality | Unknown:
        if not self.matrix.gpus:
            return self._lacks("nvidia-smi topo -m")
        if rdma not in self.matrix.nics:
            return Unknown("`nvidia-smi topo -m` does not name the port's RDMA device") if rdma else _UNTIED
        return Locality(self.matrix.nics[rdma], min(min(row.values()) for row in self.matrix.nics.values()))

    def _interface(self, port: Port) -> Interface | Unknown:
        if not self._addressing:
            return self._lacks("ip address")
        lower, vlan = port.attachment.bundle or port.name, port.attachment.vlan
        name = lower if vlan is None else f"{lower}.{vlan}"
        with suppress(LookupError):
            name = links.chain(self._links, port.name, port.attachment)[-1] if vlan else name
        return self._addressing.interface(name)

    def _either(self, value: T | None, command: str) -> T | Unknown:
        return self._lacks(command) if value is None else value

    def _lacks(self, command: str) -> Unknown:
        """In the tool's own words, if it failed."""
        tool = command.split()[0]
        for output in self._outputs:
            if output.status and tool in output.command.split():
                said = output.text.strip().partition("\n")[0][:200] or f"exit status {output.status}"
                return Unknown(f"{tool} is not installed" if output.status == _NOT_INSTALLED else f"{tool}: {said}")
        return Unknown(f"no whole output of `{command}` shows it")


def _firmware(text: str | None) -> Version | None:
    """Broadcom's is followed by its package's, which `ibv_devinfo` leaves out."""
    if not text:
        return None
    chip = _CHIP_FIRST.match(text)
    return Version(text.partition("/")[0], chip[1] if chip else "")


def _driver(text: str | None) -> Version | None:
    """The kernel's own driver has the kernel's release for a version."""
    return Version(text, "the kernel's" if _KERNEL_RELEASE.match(text) else "the vendor's") if text else None
