"""The way from a GPU to its NIC: ACS, and the width and speed of each link."""

from collections.abc import Iterator
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.platforms.inventory import Lanes, PcieLink
from dlnet_cfg.verify.hosts.fleet import Fleet, grouped
from dlnet_cfg.verify.hosts.rules import ACS, DEGRADED

_MOST_SHOWN = 8
_LAST_8B10B = 5.0  # GT/s


class _Shortfall(NamedTuple):
    message: str
    fix: str
    severity: Severity


def check(fleet: Fleet) -> None:
    _acs(fleet)
    shown = fleet.known([DEGRADED], fleet.roce_ports, lambda nic: nic.pcie)
    # The bridges of a virtual machine are not the real ones.
    links = {port: each[:1] if fleet.hosts[port.device].virtual else each for port, each in shown.items()}
    for fault, ports in grouped((fault, port) for port in links for fault in _shortfalls(port, links[port])).items():
        fleet.add(DEGRADED, fault.message, ports, subject=fault.message, fix=fault.fix, severity=fault.severity)
    _gpu_widths(fleet)


def _acs(fleet: Fleet) -> None:
    if virtual := [host for host, inventory in fleet.hosts.items() if inventory.virtual]:
        fleet.findings.skip(ACS, virtual, "a virtual machine needs ACS, and does not see the real bridges")
    bare = (port for port in fleet.job_ports if not fleet.hosts[port.device].virtual)
    found = {port: each for port, each in fleet.known([ACS], bare, lambda nic: nic.redirecting).items() if each}
    if found:
        bridges = _listed({bridge for each in found.values() for bridge in each})
        message = f"ACS sends traffic between GPU and NIC round by the CPU, at {bridges}"
        fleet.add(ACS, message, list(found), subject="acs")


def _listed(addresses: set[str]) -> str:
    more = f" and {len(addresses) - _MOST_SHOWN} more" if len(addresses) > _MOST_SHOWN else ""
    return ", ".join(sorted(addresses, key=natural)[:_MOST_SHOWN]) + more


def _rate(lanes: Lanes) -> float:
    """Bits a second, before PCIe's own headers."""
    return lanes.transfers * 1e9 * lanes.width * (0.8 if lanes.transfers <= _LAST_8B10B else 128 / 130)


def _attainable(link: PcieLink) -> Lanes:
    slot = link.slot or link.capable
    return Lanes(min(slot.transfers, link.capable.transfers), min(slot.width, link.capable.width))


def _shortfalls(port: Port, links: tuple[PcieLink, ...]) -> Iterator[_Shortfall]:
    for link in links:
        rate, speed, own = _rate(link.running), port.cable.speed or 0, link is links[0]
        trained_low = rate < _rate(_attainable(link))
        if rate >= _rate(link.capable) or not (trained_low or rate < speed):
            continue
        whose = "a NIC's PCIe link" if own else "the uplink of a PCIe switch above a NIC"
        message = f"{whose} runs at {link.running}, not {link.capable}"
        if rate < speed:
            message += f", which carries at most {units.rate(round(rate, -9))} of the port's {units.rate(speed)}"
        fix = "" if trained_low else "The slot can do no more: move the card, or check the slot's settings in the BIOS."
        yield _Shortfall(message, fix, Severity.ERROR if own and rate < speed else Severity.WARNING)


def _gpu_widths(fleet: Fleet) -> None:
    narrow = (
        ((link.running.width, width), (host, link.address))
        for host, inventory in fleet.hosts.items()
        for link in inventory.gpu_links
        if link.running.width < (width := _attainable(link).width)
    )
    for (running, width), gpus in grouped(narrow).items():
        message = f"a GPU's PCIe link is x{running}, not x{width}, at {_listed({address for _, address in gpus})}"
        hosts = list(dict.fromkeys(host for host, _ in gpus))
        fleet.findings.add(DEGRADED, message, devices=hosts, subject=f"GPU x{running}")
