"""Which GPU each rail is beside."""

from collections.abc import Mapping

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.platforms.inventory import Distance, Locality
from dlnet_cfg.verify.hosts.fleet import Fleet, commonest, grouped, model
from dlnet_cfg.verify.hosts.rules import FAR, MAP_DIFFERS

_MOST_SHOWN = 4


def check(fleet: Fleet) -> None:
    shown = fleet.known([FAR, MAP_DIFFERS], fleet.job_ports, lambda nic: nic.locality)
    far = {port: why for port, each in shown.items() if (why := _too_far(each, fleet.hosts[port.device].virtual))}
    for why, ports in grouped((why, port) for port, why in far.items()).items():
        fleet.add(FAR, f"a rail's NIC reaches its nearest GPU {why}", ports, subject=why)
    rails = grouped((port.device, port) for port in fleet.job_ports)
    whole = [host for host, ports in rails.items() if all(port in shown for port in ports)]
    for peers in grouped((tuple((port.name, model(port)) for port in rails[host]), host) for host in whole).values():
        if fleet.has_peers(MAP_DIFFERS, peers):
            _compare(fleet, {host: {port: shown[port] for port in rails[host]} for host in peers}, set(far))


def _too_far(locality: Locality, virtual: bool) -> str:
    """A hypervisor may show every device as far from every other."""
    nearest = locality.distance
    if nearest is Distance.SOCKETS and not (virtual and locality.best is nearest):
        return "only across CPU sockets"
    if locality.best <= Distance.BRIDGES < nearest:
        return "only through a CPU, while another NIC of the host shares a PCIe switch with one"
    return ""


def _compare(fleet: Fleet, peers: Mapping[Device, Mapping[Port, Locality]], far: set[Port]) -> None:
    """A lost GPU, or a NIC that is far from all, explains the rest of a host's map."""
    counts = grouped((len(fleet.hosts[host].gpus), host) for host in peers)
    most = commonest(dict(sorted(counts.items(), reverse=True)))
    sound = [host for host in counts.pop(most) if far.isdisjoint(peers[host])]
    for count, hosts in counts.items():
        message = f"a host shows {units.count(count, 'GPU')}, where its peers show {most}"
        fix = "Look in the kernel's log for a GPU that has fallen off the bus."
        fleet.findings.add(MAP_DIFFERS, message, devices=hosts, fix=fix, subject=f"{count} GPUs")
    maps = grouped((tuple(each.nearest for each in peers[host].values()), host) for host in sound)
    if len(maps) < 2:
        return
    usual = commonest(maps)
    like = summary(host.name for host in maps.pop(usual))
    for each, hosts in maps.items():
        names = [port.name for port in peers[hosts[0]]]
        moved = {
            name: f"{name} is beside {summary(here)}, not {summary(there)}"
            for name, here, there in zip(names, each, usual, strict=True)
            if here != there
        }
        listing = "; ".join(list(moved.values())[:_MOST_SHOWN]) + ("; and so on" if len(moved) > _MOST_SHOWN else "")
        ports = [host.ports[name] for host in hosts for name in moved]
        fleet.add(MAP_DIFFERS, f"rails have other GPUs than on {like}: {listing}", ports, subject="map")
