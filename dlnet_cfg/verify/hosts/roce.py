"""What RDMA really runs with: its MTU, its GIDs, and who owns DCBX."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.lint import RULES as LINT_RULES
from dlnet_cfg.physics.mtu import LARGEST_ROCE_MTU, largest_packet, least_interface_mtu, roce_mtu
from dlnet_cfg.platforms.inventory import Gid
from dlnet_cfg.verify.hosts.fleet import Fleet, commonest, grouped, model

MISMATCH, DOWNGRADED, TOO_SMALL, GID, DCBX = RULES = tuple(
    LINT_RULES[name]
    for name in (
        "host-mtu-mismatch",
        "roce-mtu-downgraded",
        "path-mtu-too-small",
        "wrong-gid-or-roce-version",
        "dcbx-overrides-static",
    )
)
_CNP = LINT_RULES["cnp-not-prioritised"]
_PIN = re.compile(r"\w+_IB_GID_INDEX=[0-9]{1,4}")


class _Fault(NamedTuple):
    message: str
    fix: str
    severity: Severity = Severity.ERROR


def check(fleet: Fleet) -> None:
    active = fleet.known([MISMATCH, DOWNGRADED, TOO_SMALL], fleet.roce_ports, lambda nic: nic.active_mtu)
    for ports in grouped((port.cable.network, port) for port in active).values():
        _mtu(fleet, {port: active[port] for port in ports})
    _gids(fleet)
    _dcbx(fleet)
    _cnp_dscp(fleet)


def _mtu(fleet: Fleet, active: Mapping[Port, int]) -> None:
    """Of one network. Where hosts differ, those that are as the intent wants are right, however few."""
    wanted = {port: _wanted_mtu(fleet, port) for port in active}
    sizes = grouped((active[port], port) for port in sorted(active, key=lambda port: -active[port]))
    usual = commonest(grouped((active[port], port) for port in active if active[port] == wanted[port]) or sizes)
    rest = sizes.pop(usual)
    for size, ports in sizes.items():
        message = f"the RoCE MTU is {size}, and {usual} on {units.count(len(rest), 'other NIC')} of the network"
        fleet.add(MISMATCH, message, ports, subject=str(size), fix=_mtu_fix(usual))
    for size, ports in grouped((wanted[port], port) for port in rest if usual < wanted[port]).items():
        fleet.add(DOWNGRADED, f"the RoCE MTU is {usual}, not {size}", ports, subject=str(usual), fix=_mtu_fix(size))
    for mtu, ports in grouped((_switch_mtu(fleet, port), port) for port in rest if usual > wanted[port]).items():
        if mtu is not None and mtu < largest_packet(usual):
            message = f"the RoCE MTU is {usual}, and the intent gives the switch ports an MTU of only {mtu}"
            fleet.add(TOO_SMALL, message, ports, subject=str(usual), fix="Push the intent's MTU, or raise it.")


def _wanted_mtu(fleet: Fleet, port: Port) -> int:
    mtu = fleet.fabric.settings[port.index].get(keys.MTU)
    return LARGEST_ROCE_MTU if mtu is None else roce_mtu(mtu)


def _switch_mtu(fleet: Fleet, port: Port) -> int | None:
    settings = fleet.fabric.settings[port.peer.index] if port.peer else None
    return None if settings is None or settings.get(keys.MTU_IS_FLOOR) else settings.get(keys.MTU)


def _mtu_fix(size: int) -> str:
    return f"Push the intent. A RoCE MTU of {size} takes an interface MTU of {least_interface_mtu(size)} or more."


def _gids(fleet: Fleet) -> None:
    tables = fleet.known([GID], fleet.job_ports, lambda nic: nic.gids)
    routed = any(port.peer and not (port.device.is_host or port.peer.device.is_host) for port in fleet.fabric.ports)
    faults = {port: next(_gid_faults(fleet, port, table, routed), None) for port, table in tables.items()}
    for fault, ports in grouped((fault, port) for port, fault in faults.items() if fault).items():
        fleet.add(GID, fault.message, ports, subject=fault.message, fix=fault.fix, severity=fault.severity)
    first = {port: min(found) for port in tables if not faults[port] and (found := _usable(fleet, port, tables[port]))}
    for peers in grouped(((model(port), port.attachment.vlan is None), port) for port in first).values():
        indexes = grouped((first[port], port) for port in sorted(peers, key=first.__getitem__))
        usual = commonest(indexes)
        for index in sorted(indexes.keys() - {usual}):
            message = f"the RoCEv2 address has GID index {index}, and {usual} on most NICs of its model"
            fix = f"Pin no GID index in jobs or benchmarks: {usual} would fail here."
            fleet.add(GID, message, indexes[index], subject=f"index {index}", fix=fix, severity=Severity.INFO)


def _ip_version(fleet: Fleet, port: Port) -> int:
    return fleet.fabric.settings[port.index].get(keys.IP_VERSION) or 4


def _flaw(gid: Gid | None, port: Port, ip_version: int) -> str:
    if gid is None:
        return "an empty entry"
    if gid.roce_version == 1:
        return "a RoCEv1 entry"
    if gid.address.is_link_local:
        return "the link-local address"
    if port.attachment.vlan is not None and gid.interface == (port.attachment.bundle or port.name):
        return f"an address outside VLAN {port.attachment.vlan}"
    own = 4 if gid.address.ipv4_mapped else 6
    return "" if own == ip_version else f"an IPv{own} address on an IPv{ip_version} fabric"


def _usable(fleet: Fleet, port: Port, table: Mapping[int, Gid]) -> list[int]:
    return [index for index, gid in table.items() if not _flaw(gid, port, _ip_version(fleet, port))]


def _pins(fleet: Fleet, port: Port) -> list[tuple[str, int]]:
    """The host's own, and the intent's, which a push would give it."""
    variables = fleet.fabric.settings[port.index].under(keys.JOB_ENV).items()
    meant = {(name, int(text)) for name, text in variables if _PIN.fullmatch(f"{name}={text}")}
    return sorted(meant | fleet.hosts[port.device].gid_indexes)


def _gid_faults(fleet: Fleet, port: Port, table: Mapping[int, Gid], routed: bool) -> Iterator[_Fault]:
    ip_version, usable, pins = _ip_version(fleet, port), _usable(fleet, port, table), _pins(fleet, port)
    link_local = [index for index, gid in table.items() if gid.roce_version == 2 and gid.address.is_link_local]
    if pins and not routed and all(index in (*link_local, *usable) for _, index in pins):
        return  # on one switch the link-local address will do
    if not usable:
        fix = f"Give the interface an IPv{ip_version} address, or correct the intent's `ip`."
        yield _Fault(f"the GID table has no RoCEv2 entry with an IPv{ip_version} address", fix)
        return
    for name, index in pins:
        if flaw := _flaw(table.get(index), port, ip_version):
            bridged = index in link_local and port.attachment.vlan is not None
            fix = f"Leave {name} unset, so that the library finds the RoCEv2 address itself. Here it is {usable[0]}."
            yield _Fault(f"{name} is {index}, which is {flaw}", fix, Severity.WARNING if bridged else Severity.ERROR)


def _dcbx(fleet: Fleet) -> None:
    static = [port for port in fleet.roce_ports if not fleet.fabric.settings[port.index].get(keys.DCBX_WILLING)]
    if ports := [port for port, on in fleet.known([DCBX], static, lambda nic: nic.firmware_dcbx).items() if on]:
        message = "the NIC's firmware owns DCBX, so the switch can replace the host's settings"
        fix = "Give DCBX to the host, and turn the firmware's LLDP agent off."
        fleet.add(DCBX, message, ports, subject="firmware", fix=fix)
    agents = fleet.known([DCBX], static, lambda nic: nic.dcbx_agent)
    if hosts := list(dict.fromkeys(port.device for port, running in agents.items() if running)):
        message = "lldpad is running, and can overwrite the NICs' PFC, ETS and DSCP settings"
        fix = "Run `systemctl disable --now lldpad.socket lldpad`. For LLDP alone, lldpd is harmless."
        fleet.findings.add(DCBX, message, devices=hosts, fix=fix, subject="lldpad")


def _cnp_dscp(fleet: Fleet) -> None:
    """The value in force is for `diff` to judge: a host that has been pushed to sets it at every boot."""
    pairs = (
        (
            (fleet.hosts[port.device].nics[port.name].cnp_dscp, fleet.fabric.settings[port.index].get(keys.CNP_DSCP)),
            port,
        )
        for port in fleet.roce_ports
    )
    for (stored, wanted), ports in grouped(pairs).items():
        if None not in (stored, wanted) and stored != wanted:
            message = f"the NIC's firmware starts with CNP DSCP {stored}, and the intent has {wanted}"
            fix = "Run `dlnet-cfg diff` for the value in force. A push sets it at every boot."
            fleet.add(_CNP, message, ports, subject=str(stored), fix=fix, severity=Severity.INFO)
