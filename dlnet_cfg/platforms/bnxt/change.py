"""The commands that take Thor2 NICs from one state to another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.bnxt import apps, congestion, render, tables, udev
from dlnet_cfg.platforms.bnxt.neutral import reading_of
from dlnet_cfg.platforms.bnxt.state import ROCE_TC, Host, Nic
from dlnet_cfg.platforms.linux import bundle, dcb, pause
from dlnet_cfg.platforms.linux import change as common
from dlnet_cfg.platforms.linux.qos import Request

_AGENT = "turn off the NVM options lldp_nearest_bridge, lldp_nearest_non_tpmr_bridge and dcbx_mode, and reboot"


def change(
    reading: Reading[Host], device: Device, settings: Mapping[str, Settings], intended: Mapping[str, Settings]
) -> Change[Host]:
    family = common.Family(_granted, _commands, _disruption, _left_out, reading_of)
    planned = common.change(family, reading, device, settings, render.render(bundle.ports_of(device, intended)))
    for port, wanted in intended.items():
        _require_one_roce_dscp(planned.after.tree.nics[port], wanted)
    host = planned.after.tree
    if host.udev_rule != reading.tree.udev_rule:
        return _reaching(host.other_ports, planned)
    # An undo is no intent, and leaves the rule as it finds it.
    ours = any(each.get(keys.INTENDED) and tables.is_asked_for(Request.of(each)) for each in intended.values())
    if ours and (rule := host.udev_rule) and rule.is_on:
        return _without(rule, planned)
    return planned


def _require_one_roce_dscp(nic: Nic, intended: Settings) -> None:
    """Two are let through only on the way from one to the other."""
    dscps = nic.dscps(ROCE_TC)
    kept = [dscp for dscp in dscps if keys.DSCP[dscp] not in intended]
    if 0 < len(kept) < len(dscps):
        raise CannotChangeError(
            f"DSCP {kept[0]}, which the intent keeps, also leads to the RoCE class of {nic.port}, and that takes only "
            "one; give it to another class"
        )


def _without(rule: udev.Rule, planned: Change[Host]) -> Change[Host]:
    """The rule would overwrite us at the next boot, so a save switches it off.

    Other ports then lose it too. That needs a consent, which only a step can ask for.
    """
    off, on = udev.write(rule.switched(on=False)), udev.write(rule)
    planned = replace(planned, save=(off, *planned.save), unsave=(*planned.unsave, on))
    host = planned.after.tree
    if not host.other_ports:
        return planned
    if not planned.commands:
        planned = replace(planned, commands=(udev.check(rule),), inverse=(udev.check(rule),))
    asked = replace(planned.after, tree=replace(host, other_ports=()))  # later stages need not ask again
    return _reaching(host.other_ports, replace(planned, after=asked))


def _reaching(ports: tuple[str, ...], planned: Change[Host]) -> Change[Host]:
    return replace(planned, reaches=tuple(dict.fromkeys((*planned.reaches, *ports))))


def _granted(host: Host, port: str, wanted: Settings) -> Host:
    old = host.nics[port]
    new = tables.granted(old, Request.of(wanted), wanted.get(keys.CNP_DSCP), wanted.get(keys.UDP_PRIORITY))
    if new != old and old.qos.host_dcbx is False:
        raise CannotChangeError(f"the firmware's LLDP agent owns the DCB tables of {port}: {_AGENT}")
    overwritten = wanted.get(udev.OVERWRITES)
    if host.udev_rule and overwritten is not None and overwritten != host.is_overwritten:
        host = replace(host, udev_rule=host.udev_rule.switched(on=overwritten))
    nics = {**host.nics, port: replace(new, pause=wanted.get(keys.LINK_PAUSE) or old.pause)}
    return replace(host, nics=nics, numbers={**host.numbers, **_numbers(host, old, wanted)})


def _numbers(host: Host, nic: Nic, wanted: Settings) -> dict[str, int]:
    """The kernel's own driver has no switch for priority tags. Either ECT code point will do."""
    if (folder := nic.congestion) is None:
        return {}
    numbers = {folder.path(name): value for name, value in render.congestion_values(wanted).items()}
    if numbers.get(marking := folder.path(congestion.MARKING)) and host.numbers.get(marking):
        del numbers[marking]
    return {path: value for path, value in numbers.items() if path in host.numbers}


def _left_out(host: Host, port: str, wanted: Settings) -> dict[Key[Any], str]:
    if host.nics[port].qos.host_dcbx is False and wanted.get(keys.DCBX_WILLING) is False:
        return {keys.DCBX_WILLING: f"the firmware's LLDP agent may overwrite these settings: {_AGENT}"}
    return {}


def _commands(old: Host, new: Host) -> list[str]:
    commands = [command for port, nic in new.nics.items() for command in _port_commands(old.nics[port], nic)]
    for folder in dict.fromkeys(nic.congestion for nic in new.nics.values() if nic.congestion):
        paths = {name: folder.path(name) for name in congestion.FILES}
        values = {name: new.numbers[at] for name, at in paths.items() if new.numbers.get(at) != old.numbers.get(at)}
        commands += congestion.commands(folder, values)
    if new.udev_rule and new.udev_rule != old.udev_rule:
        commands.append(udev.write(new.udev_rule))
    return commands


def _port_commands(old: Nic, new: Nic) -> list[str]:
    port, qos = new.port, new.qos
    commands = [pause.command(port, new.pause)] if new.pause and new.pause != old.pause else []
    commands += apps.removals(old, new)
    # The driver refuses PFC until ETS has been written, and picks the lossless queue when PFC is.
    if qos != old.qos and qos.prio_tc and qos.pfc:
        commands += [dcb.set_ets(port, qos.prio_tc, qos.classes), dcb.set_pfc(port, qos.pfc)]
    return commands + apps.additions(old, new)


def _disruption(old: Host, new: Host, port: str) -> Disruption:
    before, after = old.nics[port], new.nics[port]
    if before.qos != after.qos:
        return Disruption.LINK_FLAP  # the driver may rebuild its queues
    if before.pause != after.pause or apps.rewritten(before, after).intersection(before.dscps(ROCE_TC)):
        return Disruption.BRIEF_LOSS
    return Disruption.HITLESS
