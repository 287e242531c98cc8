"""Hosts whose NICs share a subnet."""

from collections.abc import Iterator, Mapping

from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.lint import RULES as LINT_RULES
from dlnet_cfg.platforms.inventory import Interface, Unknown
from dlnet_cfg.verify.hosts.fleet import Fleet, grouped

FLUX = LINT_RULES["multi-nic-arp-flux"]
_OWN_ADDRESSES_ONLY = (1, 2)  # values of arp_ignore
_STRICT = 1  # of rp_filter
_FIX = "Set arp_ignore=1, arp_announce=2 and rp_filter=2 on these interfaces, or give each rail a subnet."


def check(fleet: Fleet) -> None:
    by_host = grouped((port.device, port) for port in fleet.roce_ports).values()
    interfaces = fleet.known([FLUX], (port for ports in by_host if ports[1:] for port in ports), lambda n: n.interface)
    faults = []
    for port in _sharing(interfaces):
        lapses = list(_lapses(interfaces[port]))
        for unknown in (each for each in lapses if isinstance(each, Unknown)):
            fleet.findings.skip(FLUX, [port.device], unknown.reason)
        if sure := [each for each in lapses if isinstance(each, str)]:
            faults.append((", and ".join(sure), port))
    for said, ports in grouped(faults).items():
        fleet.add(FLUX, f"a host's NICs share a subnet, where {said}", ports, subject=said, fix=_FIX)


def _sharing(interfaces: Mapping[Port, Interface]) -> list[Port]:
    """A bond is one interface, and each VRF has subnets of its own."""
    subnets = grouped(
        ((port.device, each.vrf, address.network), port)
        for port, each in interfaces.items()
        for address in each.addresses
    )
    shared = (ports for ports in subnets.values() if len({interfaces[port].name for port in ports}) > 1)
    return list(dict.fromkeys(port for ports in shared for port in ports))


def _lapses(interface: Interface) -> Iterator[str | Unknown]:
    arp, routed = interface.arp, interface.source_routed
    if isinstance(arp, Unknown):
        yield arp
        return
    # Both filters ask the routing table, which without source routing always names the same NIC.
    filters = "rp_filter" if arp.rp_filter == _STRICT else "arp_filter" if arp.arp_filter else ""
    if filters and routed is not True:
        yield routed or f"{filters}=1 without source routing silences all but one of them"
    if not filters and arp.arp_ignore not in _OWN_ADDRESSES_ONLY:
        yield f"each answers ARP for the others (arp_ignore={arp.arp_ignore})"
    if not filters and not arp.arp_announce and routed is not True:
        yield routed or "each may ask from another's address (arp_announce=0)"
