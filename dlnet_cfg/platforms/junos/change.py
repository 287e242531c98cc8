"""A change, its inverse, and what it does to traffic."""

from collections.abc import Mapping
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Ports
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import guards, telemetry
from dlnet_cfg.platforms.base import Change, Disruption, Reading
from dlnet_cfg.platforms.junos import commands, effective, gnmi
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.grammar import COS, PROFILE
from dlnet_cfg.platforms.junos.ports import Port, ports
from dlnet_cfg.platforms.junos.target import Target
from dlnet_cfg.platforms.junos.tree import Config, Node

_DISRUPTIVE: tuple[Key[Any], ...] = (keys.LINK_PAUSE, keys.LOAD_BALANCING)
_OBSTACLES: dict[Key[Any], str] = {
    keys.RECLASSIFIED: "an input filter on it sets a forwarding class or DSCP, and is not ours to remove",
    keys.TRUST: "a wildcard or a group binds another classifier to it, and is not ours to edit",
    keys.LOAD_BALANCING: "a group sets `ecmp-dlb`, and is not ours to edit",
}


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    guards.require_readable(reading, settings, "`number-of-sub-ports`")
    before, tree = reading.tree, Target(reading, device, settings).tree(intended)
    gnmi.require_certificate(before, tree)
    forward = commands.between(before, tree)
    after = effective.read(tree, device) if forward else reading
    guards.require_reached(after, settings, _OBSTACLES)
    if not forward:
        return Change(reading)
    ours = {*intended, *settings}
    old, new = ports(before, device), ports(tree, device)
    live = [name for name in old if name in ours or (old[name].in_use and not name.startswith("ae"))]
    switch_wide = _stops_the_switch(before, tree)
    flapping = {name for name in live if _mtus(old[name]) != _mtus(new[name])}
    blocked = {name for name in live if switch_wide or _pausing(old[name]) != _pausing(new[name])}
    blocked |= {
        name for name in live for key in _DISRUPTIVE if reading.settings[name].get(key) != after.settings[name].get(key)
    }
    rebuffered = _statements(before.cos("shared-buffer")) != _statements(tree.cos("shared-buffer"))
    held = {name: (reading.settings[name], after.settings[name]) for name in live}
    moved = {
        name for name, (was, now) in held.items() if rebuffered or telemetry.of_port(was) != telemetry.of_port(now)
    }
    return Change(
        after,
        forward,
        inverse=commands.between(tree, before),
        disruption=Disruption.LINK_FLAP if flapping else Disruption.BRIEF_LOSS if blocked else Disruption.HITLESS,
        disrupted=tuple(name for name in live if name in flapping or name in blocked),
        reaches=tuple(name for name in live if name not in ours and (name in moved or name in flapping)),
    )


def _statements(node: Node) -> Mapping[Path, Path]:
    return {path: leaf.values for path, leaf in node.leaves()}


def _stops_the_switch(before: Config, after: Config) -> bool:
    """A new division of the buffer stops every port. So, for all that we know, does making a queue lossless."""

    def lossless(config: Config) -> set[str]:
        each = config.root(COS, "forwarding-classes", "class").children.values()
        return {node("queue-num").value for node in each if node("no-loss")}

    buffers = (_statements(config.cos("shared-buffer")) for config in (before, after))
    return next(buffers) != next(buffers) or lossless(before) != lossless(after)


def _pausing(port: Port) -> tuple[str, Mapping[Path, Path]]:
    """Any change to a port's PFC profile blocks the port while it is programmed."""
    name = port.binding(PROFILE).value
    return name, _statements(port.config.cos(PROFILE, name))


def _mtus(port: Port) -> Mapping[Path, Path]:
    return {path: values for path, values in _statements(port.interface).items() if path[-1:] == ("mtu",)}
