"""A change, its inverse, and what it does to traffic."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.platforms import guards, keysets, telemetry
from dlnet_cfg.platforms.base import Change, Disruption, Reading
from dlnet_cfg.platforms.eos import commands, effective, models, mtu, vocabulary
from dlnet_cfg.platforms.eos.target import Target, map_default
from dlnet_cfg.platforms.eos.tree import Config

_SAVE = ("write memory",)
# A new no-drop set or pause mode reprograms buffers, a new MTU can reset routing sessions, and a new way of
# balancing moves running flows.
_DISRUPTIVE = frozenset((keys.MTU, keys.LINK_PAUSE, keys.LOAD_BALANCING, *keys.PFC, *vocabulary.BUFFERS))
_CAUSES = dict.fromkeys(
    keysets.SCHEDULING, "queues below a round-robin one are round-robin too, and split what is left; name the others"
)


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    guards.require_readable(reading, settings, "the ports' speeds")
    ours = {**intended, **settings}
    before, tree = reading.tree, Target(reading, device, settings, ours).tree()
    forward = commands.between(before, tree)
    after = effective.read(_as_printed(before, tree), device) if forward else reading
    _require_reached(after, device, settings)
    if not forward:
        return Change(reading)
    rebuffered = _rebuffered(reading, after, settings)
    moved = {name: _moved(reading.settings[name], after.settings[name]) | rebuffered for name in after.settings}
    others = [name for name in moved if name not in ours and _in_use(before, name)]
    reaches = tuple(name for name in others if moved[name] or _behind_changed_svi(before, tree, name))
    reaches += tuple(name for name in ours if any(key not in ours[name] for key in rebuffered))
    disrupted = tuple(name for name in moved if moved[name] & _DISRUPTIVE and (name in ours or name in reaches))
    return Change(
        after,
        forward,
        inverse=commands.between(tree, before),
        save=_SAVE,
        unsave=_SAVE,
        disruption=_disruption({key for name in disrupted for key in moved[name]}),
        disrupted=disrupted,
        reaches=reaches,
    )


def _rebuffered(before: Reading[Config], after: Reading[Config], settings: Ports) -> set[Key[Any]]:
    """The buffer settings that we rewrite. The chip is reprogrammed under every port, whatever each reads back."""
    old, new = before.tree, after.tree
    profile = old.applied_mmu_profile().lines, new.applied_mmu_profile().lines
    if profile[0] == profile[1] and old.switch.line("headroom pool") == new.switch.line("headroom pool"):
        return set()
    asked = {key for each in settings.values() for key in vocabulary.BUFFERS if key in each}
    moved = {key for name in settings for key in _moved(before.settings[name], after.settings[name])}
    return asked & moved or asked


def _disruption(moved: set[Key[Any]]) -> Disruption:
    if keys.MTU in moved:
        return Disruption.LINK_FLAP  # it can reset the port's routing sessions
    return Disruption.BRIEF_LOSS if moved else Disruption.HITLESS


def _require_reached(after: Reading[Config], device: Device, settings: Ports) -> None:
    """Another's gNMI server may run on after the undo of ours."""
    ours = {
        name: each.without(keys.TELEMETRY) if telemetry.undoes_start(each) else each for name, each in settings.items()
    }
    guards.require_reached(after, ours, _CAUSES, device.hardware.chip.cell if device.hardware else None)


def _as_printed(before: Config, tree: Config) -> Config:
    """The switch does not print a map entry that we set to its default."""
    lines = {
        slot: line
        for slot, line in tree.switch.lines.items()
        if line.value != map_default(slot) or line == before.switch.lines.get(slot)
    }
    return replace(tree, switch=replace(tree.switch, lines=lines))


def _in_use(config: Config, name: str) -> bool:
    return name.startswith(models.ETHERNET) and config.interfaces[name].in_use


def _behaviour(settings: Settings) -> Mapping[Key[Any], Any]:
    """Leaves out what has no effect: a map that is not trusted, and a watchdog with no PFC to watch."""
    trust = settings.get(keys.TRUST)
    idle: set[Key[Any]] = set()
    if trust is Trust.DSCP:
        idle.update(keys.PCP)
    elif trust is not None:
        idle.update(keys.DSCP)
    if all(settings.get(key) is Duplex.OFF for key in keys.PFC):
        idle.update(keysets.WATCHDOG)
    return {key: value for key, value in telemetry.of_port(settings).items() if key not in idle}


def _moved(before: Settings, after: Settings) -> set[Key[Any]]:
    old, new = _behaviour(before), _behaviour(after)
    return {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def _behind_changed_svi(before: Config, tree: Config, name: str) -> bool:
    interface = before.interfaces[before.holders(name)[-1]]
    return not mtu.is_routed(before, name) and any(
        mtu.carries(interface, vlan) and before.interfaces[svi].lines != tree.interfaces[svi].lines
        for vlan, svi in mtu.gateways(before).items()
    )
