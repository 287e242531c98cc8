"""What `mlxconfig query` and `mstconfig query` show of a card's firmware settings."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_START = re.compile(r"^Device type: ", re.M)
_DEVICE = re.compile(r"^(?:PCI device|Device): +(\S+)", re.M)
_HEADING = re.compile(r"^Configurations: +(.*)", re.M)
_ROW = re.compile(r"^[* \t]+([A-Z][A-Z0-9_]+)[ \t]+(\S.*)", re.M)
_NUMBER = re.compile(r"(?:\w+\()?([0-9]{1,18})\)?")
_ALL = 2  # of an LLDP mode


class Card(NamedTuple):
    device: str  # as the command named it: a PCI address, an RDMA device or a path
    values: Mapping[str, int]
    running: bool  # without -e, only the next boot's values are shown

    def owns_dcbx(self, port: int) -> bool | None:
        """To be off at the next boot says nothing of now."""
        on, *modes = (self.values.get(f"LLDP_NB_{name}_P{port}") for name in ("DCBX", "RX_MODE", "TX_MODE"))
        if on and all(mode in (None, _ALL) for mode in modes):
            return True
        return False if on is not None and self.running else None

    def cnp_dscp(self, port: int) -> int | None:
        return self.values.get(f"CNP_DSCP_P{port}")


def read(text: str) -> list[Card]:
    return [card for block in _START.split(text)[1:] if (card := _card(block))]


def _card(block: str) -> Card | None:
    if not (heading := _HEADING.search(block)):
        return None
    columns, values = heading[1].replace("Next Boot", "Next").split(), {}
    running = "Current" in columns
    for name, rest in _ROW.findall(block, heading.end()):
        cells = dict(zip(columns, rest.split(), strict=False))
        if number := _NUMBER.fullmatch(cells.get("Current" if running else "Next", "")):
            values[name] = int(number[1])
    device = _DEVICE.search(block)
    return Card(device[1] if device else "", values, running)
