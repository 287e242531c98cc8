"""A Linux machine with RDMA NICs, which runs jobs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.device import Site
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.forwarding import Forwarding, Job
from dlnet_cfg.lab.linux.addressing import Addressing
from dlnet_cfg.lab.linux.factory import NCCL_CONF
from dlnet_cfg.lab.linux.machine import Machine
from dlnet_cfg.lab.linux.netdev import MAX_NAME, Bond, Netdev, Vlan
from dlnet_cfg.lab.linux.nic import Nic, roce_mtu
from dlnet_cfg.lab.linux.tools import addresses
from dlnet_cfg.lab.linux.tools.chassis import Chassis, systemd_detect_virt
from dlnet_cfg.lab.linux.tools.dcb import dcb
from dlnet_cfg.lab.linux.tools.lldp import lldpctl
from dlnet_cfg.lab.linux.tools.rdma import ibv_devinfo, rdma
from dlnet_cfg.lab.linux.tuning import Processors

_NETDEV_NAME = re.compile(rf"(?!\.\.?$|lo$)[^\s/:\0]{{1,{MAX_NAME}}}")


class LinuxHost(Machine):
    """A subclass makes a NIC for each of its ports, and passes them to `fit`."""

    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        names = [port.name for port in spec.ports]
        for name in (*names, *{port.bundle for port in spec.ports if port.bundle}):
            if not _NETDEV_NAME.fullmatch(name):
                raise LabError(f"{spec.name}: Linux cannot name a network device {name!r}")
        for port in spec.ports:
            if port.bundle in names:
                raise LabError(f"{spec.name}: {port.bundle} is both a port and a bond")
        super().__init__(spec, site)
        self.nics: list[Nic] = []
        self.tools["dcb"] = partial(dcb, self.netdevs)
        self.tools["rdma"] = partial(rdma, self.nics)
        self.tools["ibv_devinfo"] = partial(ibv_devinfo, self.nics)
        self.tools["lldpctl"] = partial(lldpctl, self.nics)
        self.modules |= {"ib_core", "ib_uverbs", "rdma_cm", "rdma_ucm"}

    def fit(self, nics: list[Nic]) -> None:
        self.nics += nics
        for nic in nics:
            self.config_items[f"/sys/kernel/config/rdma_cm/{nic.rdma}"] = nic.publish_cm
            self.modules.add(nic.driver)
            carrier: Netdev = nic
            if bond := nic.port.bundle:
                carrier = self.netdevs.by_name.get(bond) or Bond(bond, self.netdevs)
                carrier.stack_on(nic)
            tags = [upper.tag for upper in carrier.uppers if isinstance(upper, Vlan)]
            if nic.port.vlan is not None and nic.port.vlan not in tags:
                Vlan(carrier, nic.port.vlan, self.netdevs)
        self.watch_file(NCCL_CONF)
        addressing, chassis = Addressing(self.netdevs, self.nics, self.site.index), Chassis(self.netdevs, self.nics)
        self.publishers += [addressing.publish, Processors(self.settings).publish]
        self.on_demand |= {"counters": self._counter_files, "gid": addressing.gid_files}
        self.tools |= {
            "ip": partial(addresses.ip, self.netdevs, addressing),
            "sysctl": partial(addresses.sysctl, addressing),
            "nvidia-smi": chassis.nvidia_smi,
            "lspci": chassis.lspci,
            "setpci": chassis.setpci,
            "systemd-detect-virt": partial(systemd_detect_virt, self.tree),
        }

    @property
    def bounces(self) -> int:
        return sum(nic.bounces for nic in self.nics)

    def forwarding(self) -> Mapping[str, Forwarding]:
        return {nic.name: nic.forwarding() for nic in self.nics}

    def new_jobs(self) -> Mapping[str, Job]:
        """They use NCCL, which takes no notice of the RDMA-CM defaults."""
        conf = self.tree.read(NCCL_CONF) or ""
        tos, service_level = (_nccl_number(conf, name) for name in ("NCCL_IB_TC", "NCCL_IB_SL"))
        return {
            nic.name: Job(
                dscp=nic.traffic_class(tos) % 256 >> 2,
                roce_mtu=roce_mtu(nic.ip_mtu()),
                pcp=None if nic.port.vlan is None else service_level % 8,
            )
            for nic in self.nics
        }

    def _counter_files(self) -> Mapping[str, int]:
        return {path: value for nic in self.nics for path, value in nic.counter_files().items()}


def _nccl_number(conf: str, name: str) -> int:
    """The first line that sets it counts. What is unset or no number is 0."""
    if line := re.search(rf"^{name}=(.*)$", conf, re.M):
        with suppress(ValueError):
            return int(line[1], 0)
    return 0
