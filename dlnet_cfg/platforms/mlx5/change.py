"""The commands that take ConnectX NICs from one state to another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.linux import bundle, dcb, pause, qos
from dlnet_cfg.platforms.linux import change as common
from dlnet_cfg.platforms.linux.shell import write_value
from dlnet_cfg.platforms.mlx5 import mlnx_qos, render
from dlnet_cfg.platforms.mlx5.dcqcn import PARAMETERS
from dlnet_cfg.platforms.mlx5.neutral import reading_of
from dlnet_cfg.platforms.mlx5.state import NO_TCLASS, Host, Nic

_CNP_PRIORITY = PARAMETERS["cnp_802p_prio"]
_CNP_PRIORITY_MODE = "np_cnp_prio_mode"  # writing the priority through debugfs zeroes it


def change(
    reading: Reading[Host], device: Device, settings: Mapping[str, Settings], intended: Mapping[str, Settings]
) -> Change[Host]:
    # To switch adaptive moderation, the driver drops the carrier and reopens its channels.
    family = common.Family(
        _granted, _nic_commands, _disruption, _left_out, reading_of, _marking_commands, Disruption.LINK_FLAP
    )
    return common.change(family, reading, device, settings, render.render(bundle.ports_of(device, intended)))


def _granted(host: Host, port: str, wanted: Settings) -> Host:
    nic = host.nics[port]
    tables = qos.granted(nic.port, nic.qos, qos.Request.of(wanted))
    if wanted.get(keys.DCBX_WILLING) and not host.lldpad:
        tables = replace(tables, host_dcbx=False)  # only an undo asks for this
    if tables.host_dcbx != nic.qos.host_dcbx and not nic.has_mlnx_qos:
        raise CannotChangeError(
            f"the firmware owns DCBX on {nic.port}, and dcb could take it but never hand it back; "
            f"run `dcb dcbx set dev {nic.port} host ieee` on the host first"
        )
    link_pause = wanted.get(keys.LINK_PAUSE) or nic.pause
    if any(tables.pfc or ()) and link_pause not in (Duplex.OFF, None) and (tables, link_pause) != (nic.qos, nic.pause):
        raise CannotChangeError(f"{nic.port} cannot have link pause and PFC at once")
    nics = {**host.nics, nic.port: replace(nic, qos=tables, pause=link_pause)}
    return replace(host, nics=nics, numbers={**host.numbers, **_numbers(host, nic, wanted)})


def _numbers(host: Host, nic: Nic, wanted: Settings) -> dict[str, int]:
    numbers = {nic.parameter_path(parameter): value for parameter, value in render.parameters(wanted).items()}
    priority, mode = nic.debugfs_path(_CNP_PRIORITY.debugfs), nic.debugfs_path(_CNP_PRIORITY_MODE)
    if mode in host.numbers and priority in numbers and numbers[priority] != host.numbers[priority]:
        numbers[mode] = 0
    if nic.has_ecn_folder:
        for n, halves in render.switches(wanted).items():
            numbers.update(zip(nic.enable_paths(n), halves, strict=True))
    # A global traffic class overrides every job, so one is corrected and never created.
    if (tclass := render.forced_tos(wanted)) is not None and host.numbers[nic.tclass_path] != NO_TCLASS:
        numbers[nic.tclass_path] = tclass
    return numbers


def _left_out(host: Host, port: str, wanted: Settings) -> dict[Key[Any], str]:
    if host.nics[port].has_ecn_folder:
        return {}
    mask = "the distribution's driver cannot switch DCQCN off: set ROCE_CC_PRIO_MASK with mstconfig, and reboot"
    return {key: mask for key in keys.DCQCN if wanted.get(key) not in (None, Duplex.ON)}


def _nic_commands(old: Host, new: Host) -> list[str]:
    commands = []
    for port, nic in new.nics.items():
        commands += _port_commands(old.nics[port], nic)
    marking = {path for nic in new.nics.values() for path in (nic.tos_path, nic.tclass_path)}
    changed = [path for path, value in new.numbers.items() if value != old.numbers[path] and path not in marking]
    return commands + [write_value(path, new.numbers[path]) for path in sorted(changed)]


def _port_commands(old: Nic, new: Nic) -> list[str]:
    port, before, after = new.port, old.qos, new.qos
    set_dscp, set_ets, set_pfc = (
        (mlnx_qos.set_dscp, mlnx_qos.set_ets, mlnx_qos.set_pfc)
        if new.has_mlnx_qos
        else (dcb.set_dscp, dcb.set_ets, dcb.set_pfc)
    )
    commands = []
    if after.prio_tc and (after.prio_tc, after.classes) != (before.prio_tc, before.classes):
        commands.append(set_ets(port, after.prio_tc, after.classes))
    if after.dscp != before.dscp:
        commands += set_dscp(port, before.dscp or {}, after.dscp or {})
    # Turning link pause on silently clears PFC, so PFC is written last.
    if new.pause and new.pause != old.pause:
        commands.append(pause.command(port, new.pause))
    if after.pfc and after.pfc != before.pfc:
        commands.append(set_pfc(port, after.pfc))
    if after.host_dcbx != before.host_dcbx:
        # The tables are written while the host owns them.
        commands.insert(0 if after.host_dcbx else len(commands), mlnx_qos.set_dcbx(port, bool(after.host_dcbx)))
    return commands


def _marking_commands(old: Host, new: Host) -> list[str]:
    paths = dict.fromkeys(nic.tclass_path for nic in new.nics.values() if nic.identity.rdma)
    return [write_value(path, new.numbers[path]) for path in paths if new.numbers[path] != old.numbers[path]]


def _disruption(old: Host, new: Host, port: str) -> Disruption:
    before, after = old.nics[port], new.nics[port]
    if before.qos.pfc != after.qos.pfc:
        return Disruption.LINK_FLAP
    # The driver reopens its channels.
    return Disruption.BRIEF_LOSS if before.qos.trust != after.qos.trust else Disruption.HITLESS
