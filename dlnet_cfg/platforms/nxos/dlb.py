"""Dynamic load balancing: one mode for the switch, on a list of routed ports that changes only at a reload."""

import re
from collections.abc import Iterator
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device, Hardware
from dlnet_cfg.fabric.units import MICROSECOND
from dlnet_cfg.platforms import switch_wide
from dlnet_cfg.platforms.base import Conflict, Limitation, Reading
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.nxos import models
from dlnet_cfg.platforms.nxos.found import Found
from dlnet_cfg.platforms.nxos.parser import interface_names
from dlnet_cfg.platforms.nxos.tree import DLB_AGING, DLB_MODE, DLB_PORTS, Block, Config

_SINCE = (10, 5)
_DEFAULT_MODE = "flowlet"
_MODES = (_DEFAULT_MODE, "per-packet")
_RELOAD = (
    "`dlb-interface` changes only at a reload: enter `hardware profile dlb` as it is compiled, or remove it where "
    "none is, then save and reload"
)


def fit(draft: Draft, hardware: Hardware) -> None:
    if draft.values.get(keys.LOAD_BALANCING) not in _MODES:
        return
    match, model = re.search(r"([0-9]{1,3})\.([0-9]{1,3})", hardware.release or ""), models.find(hardware.model)
    if model and not model.has_dlb:
        message = f"a {hardware.model} is not known to have dynamic load balancing"
        draft.refuse(keys.LOAD_BALANCING, message, "write ecmp for these switches")
    elif match and (int(match[1]), int(match[2])) < _SINCE:
        message = f"NX-OS has dynamic load balancing from release 10.5(1) on, not in {hardware.release}"
        draft.refuse(keys.LOAD_BALANCING, message, "upgrade the switch, or write ecmp")


def dynamic_ports(device: Device, settings: Ports) -> dict[str, Settings]:
    """Those that belong in the list. A host has one path, so its port does not."""
    asking = (name for name, each in settings.items() if each.get(keys.LOAD_BALANCING) in _MODES)
    return {name: settings[name] for name in asking if not device.faces_host(name)}


def conflicts(device: Device, settings: Ports) -> Iterator[Conflict]:
    dynamic = dynamic_ports(device, settings)
    yield from switch_wide.conflicts("an NX-OS switch", dynamic, (keys.LOAD_BALANCING,))
    if members := tuple(name for name in dynamic if name in device.ports and device.ports[name].attachment.bundle):
        message = f"NX-OS balances dynamically over routed physical ports, and {summary(members)} are in a bundle"
        yield Conflict(members, Limitation("unsupported-setting", keys.LOAD_BALANCING, message, "write ecmp for them"))


def profile(dynamic: Ports) -> list[str]:
    """The lines of `hardware profile dlb`."""
    mode = switch_wide.asked(dynamic.values(), (keys.LOAD_BALANCING,)).get(keys.LOAD_BALANCING)
    return [f"{DLB_PORTS} {','.join(sorted(dynamic, key=natural))}", f"{DLB_MODE} {mode}"] if mode else []


def listed(config: Config) -> frozenset[str]:
    """A list that waits for its reload counts for no port, since the one in force is not shown."""
    names = "" if config.dlb_waits else config.dlb.value(DLB_PORTS)
    if names == "all":
        return frozenset(name for name in config.data_ports() if name.startswith(models.ETHERNET))
    return frozenset(interface_names(names))


def read(found: Found, block: Block, *, is_listed: bool, faces_host: bool) -> None:
    mode = block.value(DLB_MODE, _DEFAULT_MODE) if is_listed else "ecmp"
    found.put(keys.LOAD_BALANCING, mode, (is_listed and block.where(DLB_MODE)) or block.where(DLB_PORTS))
    if faces_host:
        found.put(keys.ONE_PATH, True)
    if mode not in (*_MODES, "ecmp"):
        reason = f"under `mode {mode}`, QoS policies say which traffic is balanced dynamically"
        found.doubt((keys.LOAD_BALANCING,), reason, block.where(DLB_MODE))
    elif mode == _DEFAULT_MODE and DLB_AGING in block.lines:
        found.put(keys.FLOWLET_GAP, int(block.value(DLB_AGING)) * MICROSECOND, block.where(DLB_AGING))
    found.puzzled((keys.LOAD_BALANCING,), block.strays)


def _moving(reading: Reading[Config], settings: Ports) -> Iterator[tuple[str, str]]:
    """What each port that is to change has, and wants."""
    for name, wanted in settings.items():
        held = reading.settings[name]
        if keys.LOAD_BALANCING in wanted and keys.LOAD_BALANCING in held:
            modes = held[keys.LOAD_BALANCING], settle(wanted, held, None)[keys.LOAD_BALANCING]
            if modes[0] != modes[1]:
                yield modes


def after_reboot(reading: Reading[Config], settings: Ports) -> dict[Key[Any], str]:
    return {keys.LOAD_BALANCING: _RELOAD} if any("ecmp" in modes for modes in _moving(reading, settings)) else {}


def grant(config: Config, reading: Reading[Config], settings: Ports) -> None:
    """Changes the mode. The list is left to `after_reboot`."""
    for _, mode in _moving(reading, settings):
        config.dlb.put(DLB_MODE, None if mode == _DEFAULT_MODE else mode)
