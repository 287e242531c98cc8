"""The PCIe tree, from `lspci -vvv`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from dlnet_cfg.platforms.inventory import Lanes, PcieLink, Unknown

_HEADING = re.compile(r"^((?:[0-9a-f]{4,5}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]) (.+)((?:\n[ \t].*)*)", re.M)
# By name, or by number where lspci has no table of names. A board's own video is of another maker.
_GPU = re.compile(
    r"(?:3D |VGA |Display |Processing acc|Class (?:03|12)).*(?:NVIDIA|Advanced Micro Devices|\b(?:10de|1002):)"
)
_EMULATED = re.compile(r"QEMU|VMware|440FX|440BX")
_NOT_ROOT = Unknown("lspci shows links and ACS only to root")


class _Function(NamedTuple):
    title: str
    details: str

    def lanes(self, register: str) -> Lanes | None:
        found = re.search(rf"{register}:.*?Speed ([0-9]+(?:\.[0-9])?)GT/s.*?Width x([1-9][0-9]?)", self.details)
        return Lanes(float(found[1]), int(found[2])) if found else None


class Tree:
    def __init__(self, texts: Iterable[str]) -> None:
        # Where a function is listed twice, the longer entry is the verbose one.
        shown = sorted((entry for text in texts for entry in _HEADING.findall(text)), key=lambda entry: len(entry[2]))
        self._functions = {_full(address): _Function(title, details) for address, title, details in shown}
        self._bridge_to = {
            f"{address.partition(':')[0]}:{bus[1]}": address
            for address, function in self._functions.items()
            if (bus := re.search(r"Bus: primary=\w+, secondary=(?!00)(\w\w)", function.details))
        }
        self._gpus = [address for address, function in self._functions.items() if _GPU.match(function.title)]

    def __bool__(self) -> bool:
        return bool(self._functions)

    @property
    def emulated(self) -> bool:
        return any(_EMULATED.search(function.title) for function in self._functions.values())

    def links(self, address: str) -> tuple[PcieLink, ...] | Unknown:
        """A function's own link, then the uplinks of the switches above it."""
        if (own := self._link(address)) is None:
            return self._why_not(address, "`lspci -vvv` shows no link for the NIC")
        switches = (each for each in self._above(address) if "Upstream Port" in self._functions[each].details)
        return (own, *filter(None, map(self._link, switches)))

    def gpu_links(self) -> tuple[PcieLink, ...]:
        return tuple(filter(None, map(self._link, self._gpus)))

    def redirecting(self, address: str) -> tuple[str, ...] | Unknown:
        """The switch ports, between a function and its nearest GPUs, that send their traffic round by the CPU."""
        above = self._above(address)
        if not above or self._link(address) is None:
            return self._why_not(address, "`lspci -vvv` does not show the NIC with the bridges above it")
        if not self._gpus:
            return Unknown("`lspci -vvv` shows no GPU")
        paths = [self._above(gpu) for gpu in self._gpus]
        shared = next((bridge for bridge in above if any(bridge in path for path in paths)), None)
        if shared is None:
            return ()  # they meet only in the CPU, whatever ACS does
        between = {each for path in (above, *paths) if shared in path for each in path[: path.index(shared)]}
        return tuple(sorted(each for each in between if re.search(r"ACSCtl:.*Redir\+", self._functions[each].details)))

    def _above(self, address: str) -> list[str]:
        """Nearest first."""
        path: list[str] = []
        while (bridge := self._bridge_to.get(address.rpartition(":")[0])) and bridge not in path:
            path.append(address := bridge)
        return path

    def _link(self, address: str) -> PcieLink | None:
        function = self._functions.get(address, _Function("", ""))
        running, capable = function.lanes("LnkSta"), function.lanes("LnkCap")
        slot = next((self._functions[bridge].lanes("LnkCap") for bridge in self._above(address)), None)
        return PcieLink(address, running, capable, slot) if running and capable else None

    def _why_not(self, address: str, otherwise: str) -> Unknown:
        denied = address in self._functions and "access denied" in self._functions[address].details
        return _NOT_ROOT if denied else Unknown(otherwise)


def _full(address: str) -> str:
    return address if address.count(":") == 2 else f"0000:{address}"
