"""A change, its inverse, and what it does to traffic."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms import guards, telemetry
from dlnet_cfg.platforms.base import Change, Disruption, Reading
from dlnet_cfg.platforms.cumulus import adaptive, commands, effective, vocabulary
from dlnet_cfg.platforms.cumulus.target import target
from dlnet_cfg.platforms.cumulus.tree import Config

SAVE = ("nv config save",)

_DISRUPTIVE = frozenset((keys.LINK_PAUSE, keys.LOAD_BALANCING, *vocabulary.PROFILES[vocabulary.PFC]))
# A change to any of these reprograms the buffers of the whole chip.
_CHIP_BUFFERS = ("roce", "traffic-pool", "advance-buffer-config", "egress-queue-mapping")
_CAUSES: dict[Key[Any], str] = {
    keys.RECLASSIFIED: "an access list on it sets the class or DSCP, and is not ours to remove"
}


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    guards.require_readable(reading, settings, "the breakouts")
    before, config = reading.tree, target(reading, device, settings)
    forward = commands.between(before.tree, config.tree)
    after = effective.read(config, device) if forward else reading
    guards.require_reached(after, settings, _CAUSES)
    if not forward:
        return Change(reading)
    ours = {*intended, *settings}
    in_use = [name for name in after.settings if name in ours or name in before.branch("interface") | before.bonds]
    moved = {name: _moved(reading.settings[name], after.settings[name]) for name in in_use}
    rebuffered = any(before.branch("qos", word) != config.branch("qos", word) for word in _CHIP_BUFFERS)
    rebalanced = any(keys.LOAD_BALANCING in each for each in moved.values())
    restarted = rebalanced and adaptive.restarts_forwarding(before, device.hardware)
    flapping = tuple(name for name in in_use if restarted or keys.MTU in moved[name])
    dropping = tuple(name for name in in_use if rebuffered or name in flapping or moved[name] & _DISRUPTIVE)
    return Change(
        after,
        forward,
        inverse=commands.between(config.tree, before.tree),
        save=SAVE,
        unsave=SAVE,
        disruption=Disruption.LINK_FLAP if flapping else Disruption.BRIEF_LOSS if dropping else Disruption.HITLESS,
        disrupted=dropping,
        reaches=tuple(name for name in in_use if name not in ours and (moved[name] or rebuffered or restarted)),
    )


def _moved(before: Settings, after: Settings) -> set[Key[Any]]:
    """Leaves out a map that the port does not trust."""
    old, new = telemetry.of_port(before), telemetry.of_port(after)
    idle = {Trust.DSCP: keys.PCP, Trust.PCP: keys.DSCP}.get(new.get(keys.TRUST, Trust.BOTH), ())
    return {key for key in old.keys() | new.keys() if key not in idle and not same(old.get(key), new.get(key))}
