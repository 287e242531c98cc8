"""What a switch is made of: its model, its release and its ports."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.syntax import InvalidInputError

DEFAULT_RELEASE = "4.32.2F"
_KINDS = ("Ethernet", "Port-Channel", "Management", "Loopback", "Vlan", "Vxlan")
_MAX_RANGE = 1024


@dataclass(frozen=True)
class Model:
    queue_keywords: tuple[str, ...]
    cages: int = 0  # 0 where the ports depend on the cards or the variant
    lanes: int = 8
    has_mmu: bool = True


_UNICAST = ("uc-tx-queue", "mc-tx-queue")
_PLAIN = ("tx-queue",)
_UNKNOWN = Model((*_UNICAST, *_PLAIN))
_MODELS = {  # by the first that matches the start of the name
    "7060X6-64": Model(_UNICAST, 64),
    "7060DX5-64": Model(_UNICAST, 64),
    "7060DX5-32": Model(_UNICAST, 32),
    "7060[DP]X4-32": Model(_UNICAST, 32),
    "7060.?X[456]|7388": Model(_UNICAST),
    "7260CX3-64": Model(_PLAIN, 64, lanes=4),
    "7050CX3-32": Model(_PLAIN, 32, lanes=4),
    "7[02][56]0.?X3": Model(_PLAIN),
    "7280|78": Model(_PLAIN, has_mmu=False),
}


class Hardware:
    def __init__(self, spec: DeviceSpec) -> None:
        header = re.search(r"^! device: \S+ \(DCS-([^,]+),", spec.config or "", re.MULTILINE)
        name = (spec.model or (header[1] if header else "LAB")).upper().removeprefix("DCS-")
        self.name = f"DCS-{name}"
        self.model = next((model for start, model in _MODELS.items() if re.match(start, name)), _UNKNOWN)
        self.release = spec.release or DEFAULT_RELEASE
        self.cabled = {port_name(spec, port.name): port for port in spec.ports}

    def ports(self) -> list[str]:
        """Those that show in a configuration even when they have none."""
        return list(dict.fromkeys([*self.cabled, *(f"Ethernet{n}/1" for n in range(1, self.model.cages + 1))]))

    def has_lane(self, name: str) -> bool:
        found = re.fullmatch(r"Ethernet(\d+)/(\d+)", name)
        return found is not None and 1 <= int(found[1]) <= self.model.cages and 1 <= int(found[2]) <= self.model.lanes

    def is_at_least(self, *release: int) -> bool:
        return tuple(int(number) for number in re.findall(r"\d+", self.release)) >= release


def port_name(spec: DeviceSpec, name: str, kind: str = "Ethernet") -> str:
    """The full name of a port or bundle that the blueprint gives."""
    try:
        names = interface_names(name)
    except InvalidInputError:
        names = []
    if len(names) != 1 or not names[0].startswith(kind):
        raise LabError(f"{spec.name}: {name!r} is not the name of an EOS {kind} interface")
    return names[0]


def interface_names(text: str) -> list[str]:
    """Spell out a name or a range such as `Et1/1`, `ethernet 1-4/1` or `Et1/1,Et2/1`."""
    names: list[str] = []
    kind = ""
    for part in text.replace(" ", "").split(","):
        found = re.fullmatch(r"([A-Za-z][A-Za-z-]*)?((?:\d{1,4}(?:-\d{1,4})?/?){1,3})(?<!/)(\.\d+)?", part)
        if found and found[1]:
            kinds = [each for each in _KINDS if each.lower().startswith(found[1].lower())]
            kind = kinds[0] if len(kinds) == 1 else ""
        if not found or not kind:
            raise InvalidInputError
        spans = [[int(number) for number in span.split("-")] for span in found[2].split("/")]
        numbers = itertools.product(*(range(span[0], span[-1] + 1) for span in spans))
        names += [kind + "/".join(map(str, each)) + (found[3] or "") for each in itertools.islice(numbers, _MAX_RANGE)]
    if not names:
        raise InvalidInputError
    return names
