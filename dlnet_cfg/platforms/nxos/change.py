"""A change, its inverse, and what it does to traffic."""

from collections.abc import Iterator
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import guards, keysets, telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.nxos import commands, dlb, effective, found, gnmi, models, mtu, pause, queuing, target, tree
from dlnet_cfg.platforms.nxos.tree import CLASSIFIER, NETWORK, QUEUING, Config

_SAVE = ("copy running-config startup-config",)


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    guards.require_readable(reading, settings, "its `interface breakout` lines")
    if obstacle := next(_obstacles(reading, settings), None):
        raise CannotChangeError(obstacle)
    after_reboot = dlb.after_reboot(reading, settings)
    settings = {name: each.without(after_reboot) for name, each in settings.items()}
    old, new = reading.tree, target.configure(reading, device, settings)
    dlb.grant(new, reading, settings)
    gnmi.grant(new, telemetry.asked(settings.values()))
    forward = commands.between(old, new)
    after = effective.read(new, device) if forward else reading
    if objection := next(_objections(old, after, device, settings), None):
        raise CannotChangeError(objection)
    guards.require_reached(after, settings, {}, device.hardware.chip.cell if device.hardware else None)
    if not forward:
        return Change(reading, after_reboot=after_reboot)
    ours = {*intended, *settings}
    ports = [name for name in reading.settings if name in ours or old.in_use(name)]
    moved = {name: _moved(reading.settings[name], after.settings[name]) for name in ports}
    disrupted = tuple(name for name in ports if _is_disrupted(reading, new, name, moved[name]))
    flaps = any(old.port(name).value(tree.MTU) != new.port(name).value(tree.MTU) for name in ports)
    return Change(
        after,
        forward,
        inverse=commands.between(new, old),
        save=_SAVE,
        unsave=_SAVE,
        disruption=Disruption.LINK_FLAP if flaps else Disruption.BRIEF_LOSS if disrupted else Disruption.HITLESS,
        disrupted=disrupted,
        reaches=tuple(name for name in ports if name not in ours and (moved[name] or name in disrupted)),
        after_reboot=after_reboot,
    )


def _obstacles(reading: Reading[Config], settings: Ports) -> Iterator[str]:
    config = reading.tree
    for name, wanted in settings.items():
        held = reading.settings[name]
        if held.get(keys.BRIDGED) and wanted.values.get(keys.MTU, 0) > max(config.jumbo, held.get(keys.MTU) or 0):
            yield f"{name} is switched, so its MTU is at most the `system jumbomtu` of {config.jumbo}; raise that"
        # A copy of a policy would lose what we do not understand in it.
        for slot, family in ((QUEUING, keysets.QUEUES), (CLASSIFIER, found.CLASSIFICATION), (NETWORK, keys.PFC)):
            if any(key in wanted and not same(wanted[key], held.get(key)) for key in family):
                policy = config.policy(config.port(name), slot)
                for stray in policy.all_strays() if policy else ():
                    yield f"the policy on {name} must be replaced, and `{stray.value}` in it is not understood"
        retrusts = wanted.get(keys.TRUST) not in (None, held.get(keys.TRUST))
        if retrusts and keys.RECLASSIFIED not in wanted and effective.classification(config, name).opaque:
            yield f"the policy on {name} matches by more than DSCP or CoS; to change its trust, name its classes"


def _objections(old: Config, after: Reading[Config], device: Device, settings: Ports) -> Iterator[str]:
    """No plan is offered that the switch would refuse."""
    new, chip = after.tree, device.hardware.chip if device.hardware else models.chip(None)
    for kind, policy in sorted(new.objects.keys() - old.objects.keys()):
        if kind == "queuing":
            yield from queuing.objections(queuing.queues(new.objects[kind, policy]))
    paused, most = pause.no_drop(new), chip.lossless_priorities or models.MOST_NO_DROP
    if paused != pause.no_drop(old) and len(set(paused.values())) > most:
        yield f"the switch has {most} no-drop classes, too few for priorities {sorted(paused)}; withdraw one first"
    for name in settings:
        lines, held = new.port(name), after.settings[name]
        if lines.word(tree.PFC_MODE) == "on" and held.get(keys.LINK_PAUSE) not in (None, Duplex.OFF):
            yield f"{name} cannot have link pause while its PFC mode is on"


def _moved(before: Settings, after: Settings) -> set[Key[Any]]:
    """Leaves out a watchdog with no PFC to watch."""
    old, new = telemetry.of_port(before), telemetry.of_port(after)
    idle = () if any(new.get(key) is Duplex.ON for key in keys.PFC) else keysets.WATCHDOG
    return {key for key in old.keys() | new.keys() if old.get(key) != new.get(key) and key not in idle}


def _is_disrupted(before: Reading[Config], new: Config, name: str, moved: set[Key[Any]]) -> bool:
    """A new queuing or network-qos policy drains the port, and between two classifiers its traffic is lossy."""
    old = before.tree
    lines = old.port(name), new.port(name)
    slots = [QUEUING, NETWORK]
    if CLASSIFIER in lines[0].lines and any(before.settings[name].get(key) is Duplex.ON for key in keys.PFC):
        slots.append(CLASSIFIER)
    replaced = any(old.attachment(lines[0], slot) != new.attachment(lines[1], slot) for slot in slots)
    resized = mtu.of(old, lines[0]) != mtu.of(new, lines[1])
    return replaced or resized or not moved.isdisjoint((keys.LINK_PAUSE, keys.LOAD_BALANCING, *keys.PFC))
