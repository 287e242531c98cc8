"""Runs every check over the hosts that were read."""

from dlnet_cfg import platforms
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.inventory import Inventory, Unknown
from dlnet_cfg.verify.hosts import arp, locality, pcie, roce, versions
from dlnet_cfg.verify.hosts.fleet import Fleet
from dlnet_cfg.verify.hosts.rules import RULES
from dlnet_cfg.verify.outputs import Gathered
from dlnet_cfg.verify.result import Verification


def check(fabric: Fabric, captures: Gathered[Capture]) -> Verification:
    hosts = {fabric.devices[name]: capture for name, capture in captures.results.items()}
    inventories = {host.name: platforms.of(host).inventory(capture, host) for host, capture in hosts.items()}
    shown = {name: each for name, each in inventories.items() if each is not None}
    empty = dict.fromkeys(inventories.keys() - shown.keys(), "its outputs show nothing that `verify hosts` reads")
    fleet = Fleet(fabric, shown)
    for topic in (pcie, roce, locality, arp, versions):
        topic.check(fleet)
    fleet.findings.require(len(fleet.judged), len(fleet.hosts), "host")
    covered = f"{units.count(len(fleet.hosts), 'host')}, {units.count(len(fleet.ports), 'NIC')}"
    details = {"hosts": {host.name: _data(inventory) for host, inventory in fleet.hosts.items()}}
    rules = (*RULES, *roce.RULES, arp.FLUX)
    return fleet.findings.result(covered, rules, {**captures.devices, **empty}, details=details)


def _data(inventory: Inventory) -> dict[str, object]:
    """What a launcher needs to pin ranks, and the versions that were compared. null is unknown."""
    ports = {
        name: {
            "rdma_device": inventory.rdma_devices.get(name),
            "nearest_gpus": None if isinstance(nic.locality, Unknown) else list(nic.locality.nearest),
            "roce_mtu": None if isinstance(nic.active_mtu, Unknown) else nic.active_mtu,
            "firmware": None if isinstance(nic.firmware, Unknown) else nic.firmware.text,
            "driver": None if isinstance(nic.driver, Unknown) else nic.driver.text,
        }
        for name, nic in inventory.nics.items()
    }
    return {"gpus": {name: affinity._asdict() for name, affinity in inventory.gpus.items()}, "ports": ports}
