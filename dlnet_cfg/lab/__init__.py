"""Emulated switches and hosts on loopback, started from a plain list of devices and links."""

from dlnet_cfg.lab.blueprint import Blueprint, DeviceSpec, PortSpec
from dlnet_cfg.lab.control import down, execute, fault, reboot, restart_jobs, show, swap, traffic, up, writes
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.faults import FAULTS

__all__ = [
    "FAULTS",
    "Blueprint",
    "DeviceSpec",
    "LabError",
    "PortSpec",
    "down",
    "execute",
    "fault",
    "reboot",
    "restart_jobs",
    "show",
    "swap",
    "traffic",
    "up",
    "writes",
]
