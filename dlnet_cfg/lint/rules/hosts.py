"""How hosts address their packets, and what their NICs can take."""

import math
from dataclasses import replace
from functools import partial

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.meaning import in_bytes
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.fabric.values import Duplex, Mode
from dlnet_cfg.lint.hop import End, Hop
from dlnet_cfg.lint.limits import for_each, part_of, reports
from dlnet_cfg.lint.marking import Marking, markings, tos_of
from dlnet_cfg.lint.rule import FABRIC, HOP, PORT, Fault, Observed, Results, policy, rule
from dlnet_cfg.lint.side import CannotCheckError, Side, latest
from dlnet_cfg.lint.survey import Survey
from dlnet_cfg.physics.delay import drain_time

_INDEX, _UCX_INDEX = "NCCL_IB_GID_INDEX", "UCX_IB_GID_INDEX"
_VERSION, _FAMILY = "NCCL_IB_ROCE_VERSION_NUM", "NCCL_IB_ADDR_FAMILY"
_FAMILIES = {4: "AF_INET", 6: "AF_INET6"}
_USUAL_QUEUE = 200_000  # bytes; the ECN maximum of the DCQCN paper
_AUTOMATIC = ("", "-1", "auto")


def _variable(side: Side, name: str) -> str | None:
    """None where the library is left to choose."""
    key = keys.job_env(name)
    return text if reports(side, key) and (text := side[key].strip()).lower() not in _AUTOMATIC else None


def _pinned_gid(end: End, name: str, text: str) -> Results:
    """The link-local address comes first. A NIC that offers both versions lists each address twice, RoCEv1 first."""
    side, fix = end.side, f"Leave {name} unset, so that the library finds the RoCEv2 address itself."
    cites, versions = (side.cite(keys.job_env(name)),), side.chip.gids_per_address
    link_local = versions - 1
    if not (text.isdecimal() and len(text) < 10):
        yield Fault(f"{name} is {text}, which is no index", fix, cites)
    elif (index := int(text)) % versions != link_local:
        # Further down the table, addresses that came and went may have moved the pairs.
        sure = index < link_local + versions
        message = f"{name} is {index}, which {'is' if sure else 'is usually'} a RoCEv1 entry"
        yield Fault(message, fix, cites, severity=None if sure else Severity.WARNING)
    elif index != link_local:
        yield CannotCheckError(side, f"{name} is pinned, and the host's GID table is not read")
    elif any(not each.is_one_vlan and any(s.between_switches for s in each.sides) for each in end.networks):
        yield Fault(f"{name} is {index}, the link-local address, which no router forwards", fix, cites)


def _chosen_gid(side: Side) -> Results:
    if (version := _variable(side, _VERSION)) not in (None, "2"):
        cites = (side.cite(keys.job_env(_VERSION)),)
        yield Fault(f"{_VERSION} is {version}, not 2", f"Leave {_VERSION} unset, or set it to 2.", cites)
    if (ip := side.get(keys.IP_VERSION)) is None:
        return
    key, wanted = keys.job_env(_FAMILY), _FAMILIES[ip]
    if ip == 6 and key not in side.settings:
        yield side.lacks(key)
    elif (family := _variable(side, _FAMILY) or _FAMILIES[4]) != wanted:
        yield Fault(
            f"{_FAMILY} selects {family}, and the fabric is IPv{ip}",
            f"Set {_FAMILY} to {wanted}, or correct `ip`.",
            latest((side.cite(key, f"{_FAMILY} is set here"), side.cite(keys.IP_VERSION, f"ip is v{ip}"))),
        )


@rule(
    PORT,
    Severity.ERROR,
    why="Packets leave with no IP header, or from an address that is not routed, and jobs fail at once on retries.",
    exceptions="A link-local address on one switch or in one VLAN. An even index past the first address is a warning.",
    remedy="Leave the GID index and the RoCE version unset, and let `ip` choose the address family.",
    failing=policy("job_env: {NCCL_IB_GID_INDEX: 0}"),
    passing=policy("ip: v6"),
)
def wrong_gid_or_roce_version(end: End) -> Results:
    """Jobs, or RDMA-CM, are set to use RoCEv1, a link-local address or the wrong IP version."""
    side = end.side
    if not side.is_nic or not end.hops:
        return
    if side.get(keys.ROCE_VERSION) == 1:
        fix = "Set the RDMA-CM default mode to RoCEv2."
        yield Fault("RDMA-CM connections use RoCEv1", fix, (side.cite(keys.ROCE_VERSION),))
    elif keys.ROCE_VERSION in side.settings.unknown:
        yield side.lacks(keys.ROCE_VERSION)
    if side.classes and side.job_class is None:
        return
    for name in (_INDEX, _UCX_INDEX):
        if text := _variable(side, name):
            yield from _pinned_gid(end, name, text)
    if _variable(side, _INDEX) is None:
        yield from _chosen_gid(side)


def _on_the_wire(side: Side) -> list[Marking]:
    """The traffic classes that packets leave with; a NIC-wide one replaces the ECN bits too."""
    forced, asked = side.get(keys.FORCED_TOS), [each for each in markings(side) if not each.unset]
    return [Marking(keys.FORCED_TOS, forced), *(each for each in asked if each.escapes)] if forced else asked


def _is_ect(marking: Marking) -> bool:
    text = str(marking.tos).lower()
    return int(text, 16 if text.startswith("0x") else 10) % 4 != 0


@rule(
    HOP,
    Severity.WARNING,
    why="Switches cannot mark these packets, and some drop them at the threshold instead.",
    exceptions="A NIC that runs DCQCN for the priority sets the bits itself. Ports in pfc-only mode.",
    remedy="Write the traffic class as DSCP * 4 + 2.",
    failing=policy("job_env: {NCCL_IB_TC: 104}", "dcqcn: {enabled: false}"),
    passing=policy("job_env: {NCCL_IB_TC: 104}"),
)
def roce_not_ect(hop: Hop) -> Results:
    """RoCE leaves a NIC with ECN bits of 00, which say that it must not be marked."""
    side = hop.side
    if not side.is_nic or side.mode is Mode.PFC_ONLY:
        return
    for marking in _on_the_wire(side):
        if marking.dscp is None or marking.dscp != hop.mark.dscp or _is_ect(marking):
            continue
        if not (home := hop.home) or side[keys.DCQCN[home.priority]] in (Duplex.ON, Duplex.TX):
            continue
        cites = side.cite(marking.key, str(marking)), side.cite(keys.DCQCN[home.priority], "DCQCN is off")
        yield Fault(
            "the traffic class has ECN bits of 00, and the NIC, without DCQCN, does not set them",
            f"Use traffic class {tos_of(marking.dscp)}, or turn DCQCN on.",
            latest(cites),
        )


def _has_sibling(port: Port) -> bool:
    """Whether the host has another interface on the port's network. A bond is one, and another VLAN is apart."""
    own = port.attachment
    return any(
        other is not port
        and (other.cable.network, other.attachment.vlan) == (port.cable.network, own.vlan)
        and (own.bundle is None or other.attachment.bundle != own.bundle)
        for other in port.device.ports.values()
    )


def _arp_suffices(side: Side) -> bool:
    """Whether each NIC answers and asks for its own addresses alone. Without source routing, a filter silences most."""
    if (
        side.get(keys.ARP_IGNORE) not in (1, 2)
        or side.get(keys.ARP_ANNOUNCE) not in (1, 2)
        or side.get(keys.ARP_FILTER) == 1
    ):
        return False
    return side[keys.RP_FILTER] != 1  # some distributions start with 1, so it cannot be left unsaid


def _flux(survey: Survey, end: End) -> Results:
    side, ports = end.side, survey.fabric.ports
    if not side.is_nic or not end.hops or side.get(keys.SUBNETS) == "per-rail" or side.get(keys.SOURCE_ROUTING):
        return
    several = (index for index in side.ports if _has_sibling(ports[index]))
    if keys.SUBNETS not in side.settings:
        if next(several, None) is not None and not _arp_suffices(side):
            raise CannotCheckError(side, "`addressing` does not say whether a host's NICs share a subnet")
    elif (indices := list(several)) and not _arp_suffices(side):
        part = part_of(survey.fabric, side, indices)
        yield Fault(
            "a host's NICs share a subnet, without source routing and ARP controls",
            "Give each rail a subnet; or set `host: {arp: {arp_ignore: 1, arp_announce: 2, rp_filter: 2}}`; "
            "or give each address a routing table, and declare `addressing: {source_routing: true}`.",
            latest((part.cite(keys.SUBNETS, "the subnet is shared"), part.cite(keys.SOURCE_ROUTING, "it is off"))),
        )


@rule(
    FABRIC,
    Severity.WARNING,
    why="Any NIC answers ARP for all of the host's addresses, so traffic gathers on one NIC and leaves the rest idle.",
    exceptions="Bonds, and NICs in different VLANs. VRFs and network namespaces count as source routing.",
    remedy="Give each rail a subnet, set `host.arp`, or route by source address.",
    failing=policy("addressing: {subnets: shared}"),
    passing=policy("addressing: {subnets: shared, source_routing: true}"),
)
def multi_nic_arp_flux(survey: Survey) -> Results:
    """Several NICs of a host are in one subnet, and nothing ties each address to its own NIC."""
    return for_each(survey.ends, partial(_flux, survey))


def _deepest_queue(end: End) -> float:
    """The bytes that congestion control lets a RoCE queue hold, at either end of the link."""
    hops = (each for hop in end.hops for each in (hop, hop.far) if each)
    ramps = (
        (hop.side, hop.side.get(keys.QUEUE[lane.queue].ecn_max)) for hop in hops if (lane := hop.side.get(hop.key))
    )
    sizes = (in_bytes(depth, side.chip.cell) for side, depth in ramps if depth)
    return max(filter(None, sizes), default=_USUAL_QUEUE)


def _overtaking(end: End) -> Fault | None:
    """How a flow's packets can overtake each other from here on."""
    side, speed = end.side, end.side.port.cable.speed
    declare = "or, where every NIC is set to place data out of order, declare `transport: {out_of_order: true}`."
    if side[keys.LOAD_BALANCING] == "per-packet":
        return Fault(
            "switches balance each packet by itself, and NICs need a flow's packets in order",
            f"Use `load_balancing: ecmp` or `flowlet`; {declare}",
            (side.cite(keys.LOAD_BALANCING, "packets are sprayed"),),
        )
    gap = side.get(keys.FLOWLET_GAP)
    if gap is None or not speed or gap >= (skew := drain_time(_deepest_queue(end), speed)):
        return None
    wait = units.duration(math.ceil(skew / units.MICROSECOND) * units.MICROSECOND)
    return Fault(
        f"a flow may change its path after {units.duration(gap)}, while its last packet may wait {wait} in a queue",
        f"Raise the switch's flowlet gap to at least {wait}; {declare}",
        (side.cite(keys.FLOWLET_GAP, "flowlets are this far apart"),),
        severity=Severity.WARNING,
    )


@rule(
    PORT,
    Severity.ERROR,
    why="Packets overtake each other, and a NIC takes each gap for a loss and has everything after it sent again.",
    exceptions="NICs that place data out of order. A flowlet gap is judged only where a device shows it, and "
    "is a warning if it is shorter than a queue at its ECN maximum takes to drain (200 KB, where that is no size).",
    remedy="Balance by flow, or by flowlet with a longer gap, or turn out-of-order placement on in every NIC.",
    failing=Observed("leaf1", {keys.LOAD_BALANCING: "per-packet"}),
    passing=Observed("leaf1", {keys.LOAD_BALANCING: "flowlet"}),
)
def spraying_without_reordering(end: End) -> Results:
    """A switch spreads one flow's packets over several paths, towards NICs that need them in order."""
    side = end.side
    if side.is_nic or (side.far and side.far.is_nic) or not end.hops or not reports(side, keys.LOAD_BALANCING):
        return
    if not (fault := _overtaking(end)):
        return
    # A port with no known peer may lead anywhere, and only an intent says what NICs can take.
    nics = [nic for network in end.networks for nic in network.roce_nics] if side.far else []
    if not nics:
        raise CannotCheckError(side, "no host is known beyond it, so nothing says whether NICs need order")
    for nic in (nic for nic in nics if not nic.get(keys.OUT_OF_ORDER)):
        yield replace(fault, cites=latest((*fault.cites, nic.cite(keys.OUT_OF_ORDER, "order is needed"))))
