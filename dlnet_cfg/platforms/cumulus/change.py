"""A change, its inverse, and what it does to traffic."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.cumulus import adaptive, commands, effective, vocabulary
from dlnet_cfg.platforms.cumulus.target import Ports, target
from dlnet_cfg.platforms.cumulus.tree import Config

SAVE = ("nv config save",)

_DISRUPTIVE = frozenset((keys.LINK_PAUSE, keys.LOAD_BALANCING, *vocabulary.PROFILES[vocabulary.PFC]))
# A change to any of these reprograms the buffers of the whole chip.
_CHIP_BUFFERS = ("roce", "traffic-pool", "advance-buffer-config", "egress-queue-mapping")


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    _require_readable(reading, settings)
    before, config = reading.tree, target(reading, device, settings)
    forward = commands.between(before.tree, config.tree)
    after = effective.read(config, device) if forward else reading
    _require_reached(after, settings)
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


def _require_readable(reading: Reading[Config], settings: Ports) -> None:
    if missing := [name for name in settings if name not in reading.settings]:
        raise CannotChangeError(f"the switch has no {summary(missing)}; check the names and the breakouts")
    for name, wanted in settings.items():
        for key, reason in reading.settings[name].unknown.items():
            if key in wanted:
                raise CannotChangeError(f"{key} on {name} cannot be read: {reason}")


def _require_reached(after: Reading[Config], settings: Ports) -> None:
    """No plan is offered that would not read back right."""
    for name, wanted in settings.items():
        held = after.settings[name]
        for key, value in wanted.owned().items():
            if key == keys.RECLASSIFIED and held.get(key) and not value:
                raise CannotChangeError(
                    f"an access list on {name} sets the class or DSCP, and it is not ours to remove"
                )
            if not same(value, held.get(key)):
                cause = "a setting that is kept, or that another port asks for, stands in the way"
                raise CannotChangeError(f"{name} cannot be given {key} = {value}: {cause}")


def _moved(before: Settings, after: Settings) -> set[Key[Any]]:
    """Leaves out a map that the port does not trust."""
    old, new = telemetry.of_port(before), telemetry.of_port(after)
    idle = {Trust.DSCP: keys.PCP, Trust.PCP: keys.DSCP}.get(new.get(keys.TRUST, Trust.BOTH), ())
    return {key for key in old.keys() | new.keys() if key not in idle and not same(old.get(key), new.get(key))}
