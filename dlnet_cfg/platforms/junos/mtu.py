"""What limits the size of a port's packets, and the statements that move that limit."""

from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.found import Found
from dlnet_cfg.platforms.junos.ports import Port
from dlnet_cfg.platforms.junos.tree import Node

HEADER = 14
_TAG = 4
_DEFAULT = 1500
_IP = ("inet", "inet6")


class _Limit(NamedTuple):
    """An interface, and the unit on it that routes, if one does."""

    name: str
    interface: Node
    unit: str | None
    header: int

    @property
    def frame(self) -> int:
        """The most that the interface's own MTU leaves for IP."""
        return self.interface("mtu").whole(_DEFAULT + self.header) - self.header

    @property
    def families(self) -> dict[str, Node]:
        found = self.interface("unit", self.unit or "", "family")
        return {name: found(name) for name in _IP if found(name)}

    @property
    def statement(self) -> Node:
        """The least of the families' own, unless the first has none and the interface's is no larger."""
        own = [family("mtu") for family in self.families.values()]
        least = min(filter(None, own), key=lambda each: each.whole(self.frame), default=None)
        return least if least and (own[0] or least.whole(self.frame) < self.frame) else self.interface("mtu")

    @property
    def mtu(self) -> int:
        own = self.statement
        return self.frame if own is self.interface("mtu") else min(own.whole(self.frame), self.frame)


def _gateways(port: Port) -> list[_Limit]:
    """The IRB units of a switched port's VLANs."""
    found = []
    for vlan in port.vlans:
        interface, _, unit = vlan("l3-interface").value.partition(".")
        if unit:
            found.append(_Limit(interface, port.config.root("interfaces", interface), unit, HEADER))
    return found


def _own(port: Port) -> _Limit:
    return _Limit(port.holder, port.interface, None if port.bridged else port.unit, HEADER + _TAG * port.tagged)


def read(found: Found, port: Port) -> None:
    own, gateways = _own(port), _gateways(port) if port.bridged else []
    # Nothing says which of several VLANs carries RDMA, and a management VLAN at 1500 is no fault.
    widest = max(gateways, key=lambda each: each.mtu, default=own)
    limit = min(own, widest, key=lambda each: each.mtu)
    # Nor does anything say that it is not IPv6.
    is_v6 = len(limit.families) > 1 and limit.statement is limit.families["inet6"]("mtu")
    is_guess = is_v6 or (limit is not own and len(gateways) > 1)
    found.put(keys.MTU, limit.mtu, limit.statement or limit.interface, assumed=is_guess)
    found.put(keys.BRIDGED, port.bridged)
    for each in (limit.interface, own.interface, *limit.families.values()):
        found.doubt_strays(each("mtu"), (keys.MTU,))
    if port.config.fragment and not limit.statement:
        found.doubt((keys.MTU,), "this file is a part of a configuration, and gives the port no MTU", None)


def _statements(limit: _Limit, mtu: int) -> dict[Path, int]:
    """Where any family has an MTU of its own, that must fit in the interface's, which is then only ever raised."""
    start = ("interfaces", limit.name)
    frame: dict[Path, int] = {(*start, "mtu"): mtu + limit.header}
    if not limit.families or not any(path[-1:] == ("mtu",) for path, _ in limit.interface("unit").leaves()):
        return frame
    names = [name for at, (name, family) in enumerate(limit.families.items()) if not at or family("mtu")]
    own: dict[Path, int] = {(*start, "unit", limit.unit or "", "family", name, "mtu"): mtu for name in names}
    return own | frame if limit.frame < mtu else own


def statements(port: Port, mtu: int) -> dict[Path, int]:
    if not port.bridged:
        return _statements(_own(port), mtu)
    gateways = _gateways(port)
    widest = sorted(gateways, key=lambda each: each.mtu)[-1:]
    short = [limit for limit in (_own(port), *widest) if limit.mtu < mtu]
    return {path: value for limit in short for path, value in _statements(limit, mtu).items()}
