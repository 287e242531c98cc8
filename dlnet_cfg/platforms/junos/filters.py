"""The input filters and policers that a port's packets meet. Their matches are not read."""

from collections.abc import Iterator

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.junos.found import Found
from dlnet_cfg.platforms.junos.ports import Port
from dlnet_cfg.platforms.junos.tree import ABSENT, Node
from dlnet_cfg.platforms.keysets import LANES

_INPUTS = ("input", "input-list", "input-chain")
_RECLASSIFYING = {"forwarding-class", "dscp", "traffic-class"}
_POLICING = {"policer", "three-color-policer"}


def read(found: Found, port: Port) -> None:
    firewall = port.config.root("firewall")
    reclassifies = polices = ABSENT
    for family, place in _places(port):
        polices = polices or place("policer", "input")
        for binding in (place("filter", word) for word in _INPUTS):
            actions = _actions(firewall, family, binding.values)
            reclassifies = binding if actions & _RECLASSIFYING else reclassifies
            polices = binding if actions & _POLICING else polices
    found.put(keys.RECLASSIFIED, bool(reclassifies), reclassifies)
    found.put(keys.POLICED, bool(polices), polices, assumed=bool(polices))
    if reclassifies:
        found.assumed.update(LANES)


def _places(port: Port) -> Iterator[tuple[str, Node]]:
    """By family: the port's own unit, then its VLANs and the IRB units that route them."""
    yield from port.families.children.items()
    for vlan in port.vlans:
        yield "ethernet-switching", vlan("forwarding-options")
        interface, _, unit = vlan("l3-interface").value.partition(".")
        yield from port.config.root("interfaces", interface, "unit", unit, "family").children.items()


def _actions(firewall: Node, family: str, names: tuple[str, ...]) -> set[str]:
    """Every word after a `then`, in these filters and in those that their terms call."""
    waiting, seen, words = list(names), set(names), set()
    for name in waiting:
        for term in (firewall("family", family, "filter", name) or firewall("filter", name))("term").children.values():
            words |= {word for path, _ in term("then").leaves() for word in path}
            called = term("filter").children.keys() - seen
            waiting += called
            seen |= called
    return words
