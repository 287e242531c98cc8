"""The GPUs and the PCIe switches that they share with the NICs: `nvidia-smi topo`, `lspci` and `setpci`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlnet_cfg.lab.linux.calls import Call, Result, ToolError, lines
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.nic import Nic
from dlnet_cfg.lab.linux.settings import Setting
from dlnet_cfg.lab.linux.tools.options import parse_options
from dlnet_cfg.lab.linux.tree import Tree

_MOST_GPUS = 8
_FIRST_BUS = 0xC0
_FULL = "32GT/s x16"
_IDLE_GPU = "2.5GT/s x16"
_ACS_BITS = ("SrcValid", "TransBlk", "ReqRedir", "CmpltRedir", "UpstreamFwd", "EgressCtrl", "DirectTrans")
_SWITCH = "PCI bridge: Broadcom / LSI PEX890xx PCIe Gen 5 Switch"
_ROOT = "PCI bridge: Intel Corporation Device 352a"
_GPU = "3D controller: NVIDIA Corporation GH100 [H100 SXM5 80GB]"


class _Function(NamedTuple):
    address: str
    title: str
    kind: str
    below: int | None = None  # a bridge's secondary bus
    link: str = _FULL


class Chassis:
    """Each NIC shares a switch with a GPU, and the GPUs are split between two sockets."""

    def __init__(self, netdevs: Netdevs, nics: Sequence[Nic]) -> None:
        self._nics = nics
        self._gpus = range(min(len(nics), _MOST_GPUS))
        self._acs: Setting[dict[str, int]] = netdevs.settings.add("acs", {}, dict)

    def nvidia_smi(self, call: Call) -> str:
        if call.args not in (["topo", "-m"], ["topo", "--matrix"]):
            raise ToolError("lab: of nvidia-smi, only topo -m is emulated", 2)
        nics = sorted(self._nics, key=lambda nic: nic.pci)
        seats = {f"GPU{n}": n for n in self._gpus} | {f"NIC{n}": self._seat(nic) for n, nic in enumerate(nics)}
        rows = ["\t\x1b[4m" + "\t".join((*seats, "CPU Affinity", "NUMA Affinity", "GPU NUMA ID")) + "\x1b[0m"]
        for name, seat in seats.items():
            cells = [self._cell(name, other, seat, there) for other, there in seats.items()]
            socket = self._socket(seat)
            affinity = f"{48 * socket}-{48 * socket + 47}\t{socket}\t\tN/A" if name.startswith("GPU") else "\t\t\t"
            rows.append("\t".join((name, *cells, affinity)))
        legend = (f"  NIC{n}: {nic.rdma}" for n, nic in enumerate(nics))
        return lines([*rows, "", "Legend:", "", "  X    = Self", "", "NIC Legend:", "", *legend, ""])

    def lspci(self, call: Call) -> str:
        options, _ = parse_options(call, "Dvs:")
        rows = []
        for function in sorted(self._functions()):
            if function.address.endswith(options.get("-s", "")):
                rows.append(f"{function.address[0 if '-D' in options else 5 :]} {function.title}")
                rows += [*self._details(function, call.is_root), ""] if "-v" in options else []
        return lines(rows)

    def setpci(self, call: Call) -> str:
        options, operands = parse_options(call, "s:")
        asked = re.fullmatch(r"ECAP_ACS\+(?:0x)?6\.w(?:=([0-9a-f]{1,4}))?", " ".join(operands), re.I)
        if asked is None or "-s" not in options:
            raise ToolError("lab: of setpci, only -s BRIDGE ECAP_ACS+0x6.w[=VALUE] is emulated")
        ports = [each.address for each in self._functions() if _has_acs(each) and each.address.endswith(options["-s"])]
        if not ports:
            raise ToolError(f"setpci: no bridge with ACS is at {options['-s']}")
        if asked[1] is None:
            return lines([f"{self._acs.value.get(port, 0):04x}" for port in ports])
        bits = self._acs.value | dict.fromkeys(ports, int(asked[1], 16))
        try:
            self._acs.set({port: value for port, value in bits.items() if value})
        except OSError as error:
            raise ToolError(f"pcilib: sysfs_write: write failed: {error.strerror}") from None
        return ""

    def _seat(self, nic: Nic) -> int | None:
        """The GPU whose switch it is on; None for a slot at the far end of the machine."""
        text = nic.quirk("gpu") or str(self._nics.index(nic) % _MOST_GPUS)
        return next((gpu for gpu in self._gpus if str(gpu) == text), None)

    def _socket(self, seat: int | None) -> int:
        return -1 if seat is None else 2 * seat // len(self._gpus)

    def _cell(self, name: str, other: str, here: int | None, there: int | None) -> str:
        if name == other:
            return " X "
        if name[:3] == other[:3] == "GPU":
            return "NV18"
        if here == there and here is not None:
            return "PIX"
        return "NODE" if self._socket(here) == self._socket(there) else "SYS"

    def _functions(self) -> Iterator[_Function]:
        for gpu in self._gpus:
            bus = _FIRST_BUS + 4 * gpu
            yield _Function(f"0000:00:{gpu + 1:02x}.0", _ROOT, "Root Port (Slot+)", bus)
            yield _Function(f"0000:{bus:02x}:00.0", _SWITCH, "Upstream Port", bus + 1)
            yield _Function(f"0000:{bus + 1:02x}:00.0", _SWITCH, "Downstream Port (Slot+)", bus + 2)
            yield _Function(f"0000:{bus + 2:02x}:00.0", _GPU, "Endpoint", link=_IDLE_GPU)
        for slot, nic in enumerate(self._nics, 1):
            seat, bus = self._seat(nic), int(nic.pci.split(":")[1], 16)
            link = text if re.fullmatch(r"[0-9.]+GT/s x[0-9]+", text := nic.quirk("pcie") or "") else _FULL
            if seat is None:
                yield _Function(f"0000:80:{slot:02x}.0", _ROOT, "Root Port (Slot+)", bus, link)
            else:
                address = f"0000:{_FIRST_BUS + 4 * seat + 1:02x}:{slot:02x}.0"
                yield _Function(address, _SWITCH, "Downstream Port (Slot+)", bus, link)
            title = f"Ethernet controller: Device {nic.identity.vendor:04x}:{nic.identity.part:04x}"
            yield _Function(nic.pci, title, "Endpoint", link=link)

    def _details(self, function: _Function, is_root: bool) -> Iterator[str]:
        if (below := function.below) is not None:
            own = function.address.split(":")[1]
            yield f"\tBus: primary={own}, secondary={below:02x}, subordinate={below:02x}, sec-latency=0"
        if not is_root:
            yield "\tCapabilities: <access denied>"
            return
        full = _FULL.split()
        speed, width = (f"{got}{'' if got in full else ' (downgraded)'}" for got in function.link.split())
        yield f"\tCapabilities: [68] Express (v2) {function.kind}, MSI 00"
        yield f"\t\tLnkCap:\tPort #0, Speed {full[0]}, Width {full[1]}, ASPM not supported"
        yield f"\t\tLnkSta:\tSpeed {speed}, Width {width}"
        if _has_acs(function):
            bits = self._acs.value.get(function.address, 0)
            yield "\t\tACSCtl:\t" + " ".join(name + "-+"[bits >> n & 1] for n, name in enumerate(_ACS_BITS))


def _has_acs(function: _Function) -> bool:
    return function.kind.startswith(("Root", "Downstream"))


def systemd_detect_virt(tree: Tree, call: Call) -> Result:
    parse_options(call, "v", ["vm"])
    hypervisor = (tree.read("/etc/lab/hypervisor") or "").strip()
    return Result(0 if hypervisor else 1, f"{hypervisor or 'none'}\n")
