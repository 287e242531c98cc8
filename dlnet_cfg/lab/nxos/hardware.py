"""What a switch is made of: its model, its release and its ports."""

from __future__ import annotations

import re

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.syntax import InvalidInputError

_KINDS = ("Vlan", "port-channel", "nve", "Tunnel", "Ethernet", "mgmt", "loopback")  # in the order that they print
_CAGES = {"9364": 64, "9348D": 48, "9332D": 32, "93600CD": 36, "9316D": 16, "9336C": 36}
_MAX_RANGE = 512


class Hardware:
    def __init__(self, spec: DeviceSpec) -> None:
        self.model = re.sub("^N9K-C?", "", (spec.model or "9000v").upper())
        self.release = spec.release or "10.4(5)"
        self.cages = next((count for start, count in _CAGES.items() if self.model.startswith(start)), 0)
        self.no_drop_classes = 2 if "SG2" in self.model else 3
        self.cabled = {port_name(spec, port.name): port for port in spec.ports}
        for name in self.cabled:
            if self.cages and not 1 <= numbers(name)[1] <= self.cages:
                raise LabError(f"{spec.name}: a {self.model} has no {name}")

    def ports(self) -> list[str]:
        """A cage that the blueprint breaks out has only its lanes."""
        taken = {numbers(name)[1] for name in self.cabled}
        return [*self.cabled, *(f"Ethernet1/{n}" for n in range(1, self.cages + 1) if n not in taken)]


def numbers(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]


def position(name: str) -> tuple[int, list[int]]:
    return next(rank for rank, kind in enumerate(_KINDS) if name.startswith(kind)), numbers(name)


def port_name(spec: DeviceSpec, name: str, shape: str = r"Ethernet\d+(/\d+){1,2}") -> str:
    """The full name of a port or bundle that the blueprint gives."""
    try:
        names = interface_names(name)
    except InvalidInputError:
        names = []
    if len(names) != 1 or not re.fullmatch(shape, names[0]):
        raise LabError(f"{spec.name}: {name!r} is not the name of such an interface on NX-OS")
    return names[0]


def interface_names(text: str) -> list[str]:
    """Spell out a name or a range such as `Eth1/1`, `ethernet 1/1-4` or `e1/1, po5`."""
    names: list[str] = []
    for part in text.replace(" ", "").split(","):
        found = re.fullmatch(r"([A-Za-z][A-Za-z-]*)((?:\d{1,3}/){0,2})(\d{1,4})(?:-(\d{1,4})|(\.\d+))?", part)
        kinds = [kind for kind in _KINDS if found and kind.lower().startswith(found[1].lower())]
        if not found or not kinds:
            raise InvalidInputError("Invalid interface format")
        span = range(int(found[3]), int(found[4] or found[3]) + 1)
        if not 0 < len(span) <= _MAX_RANGE:
            raise InvalidInputError("Invalid range")
        names += [f"{kinds[0]}{found[2]}{number}{found[5] or ''}" for number in span]
    return names
