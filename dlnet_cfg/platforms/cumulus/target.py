"""The tree that gives some ports their settings, and leaves all else as it is."""

import math
from collections.abc import Mapping
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex, Lane
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Reading
from dlnet_cfg.platforms.cumulus import adaptive, effective, gnmi, spelling, switchwide, vocabulary
from dlnet_cfg.platforms.cumulus.binding import bind
from dlnet_cfg.platforms.cumulus.profiles import Profile, binding, bound
from dlnet_cfg.platforms.cumulus.tree import Config, Tree, put, remove
from dlnet_cfg.platforms.cumulus.vocabulary import GLOBAL, PFC

_USUAL_LENGTH = 100  # metres, as under `qos roce`


def cable_length(device: Device, port: str) -> float:
    """What a port that starts to pause is told, unless the intent gives a length of its own."""
    length = device.ports[port].cable.length if port in device.ports else None
    return _USUAL_LENGTH if length is None else max(1, math.ceil(length))


def pauses(values: Mapping[Key[Any], Any], *switches: Key[Duplex]) -> bool:
    return any(values.get(key, Duplex.OFF) is not Duplex.OFF for key in switches)


def target(reading: Reading[Config], device: Device, settings: Ports) -> Config:
    config = switchwide.written(reading.tree, settings.values(), spell_out=False)
    now = effective.read(config, device).settings
    for kind in vocabulary.PROFILES:
        bodies = {}
        for port, wanted in settings.items():
            held = reading.settings[port]
            if _differs(kind, held, now[port], wanted):
                bodies[port] = _body(config, device, port, kind, held, wanted)
        bind(config, kind, bodies)
    for port, wanted in settings.items():
        _mtu(config, device, port, reading.settings[port], wanted)
        _watchdog(config, port, reading.settings[port], wanted)
    modes = {port: mode for port, wanted in settings.items() if (mode := wanted.get(keys.LOAD_BALANCING))}
    moving = {port: mode for port, mode in modes.items() if mode != reading.settings[port][keys.LOAD_BALANCING]}
    if moving:
        # A port that is to stay off may have its own switch on, and wake with the switch's.
        adaptive.write(config, device.hardware, {port: "ecmp" for port in modes if modes[port] == "ecmp"} | moving)
    gnmi.write(config, telemetry.asked(settings.values()))
    for port in settings:
        if port in config.branch("interface") and port not in reading.tree.branch("interface"):
            put(config.tree, ("interface", port, "type"), "swp")
    return config


def _differs(kind: str, before: Settings, now: Settings, wanted: Settings) -> bool:
    """`now` is after the switch-wide edits, which may neither switch a kept priority on nor stand in for PFC off."""
    goal: dict[Key[Any], Any] = {key: before[key] for key in keys.PFC if key in before}
    if kind == PFC and any(wanted.get(key) is Duplex.OFF is not held for key, held in goal.items()):
        return True
    goal |= wanted.owned()
    pairs = ((goal[key], now.values.get(key)) for key in vocabulary.PROFILES[kind] if key in goal)
    return any(
        asked.priority != held.priority if isinstance(held, Lane) else not same(asked, held) for asked, held in pairs
    )


def _body(config: Config, device: Device, port: str, kind: str, held: Settings, wanted: Settings) -> Tree | None:
    for key in vocabulary.PROFILES[kind]:
        if key in held.unknown:
            raise CannotChangeError(f"the {kind} profile of {port} cannot be carried over: {held.unknown[key]}")
    values = held.owned()
    if not pauses(values, *keys.PFC):
        values[keys.CABLE_LENGTH] = cable_length(device, port)
    body = spelling.body(kind, Profile(config, kind, bound(config, port, kind)).body, values, wanted.owned())
    if not spelling.is_idle(kind, body):
        return body
    # A profile that pauses nothing is needed only to hold off one that would.
    fallback = config.value(*binding(config.bonds[port], kind)) if port in config.bonds else None
    inherited = Profile(config, kind, fallback or GLOBAL).read().values
    return body if pauses(inherited, *(keys.PFC if kind == PFC else (keys.LINK_PAUSE,))) else None


def _mtu(config: Config, device: Device, port: str, held: Settings, wanted: Settings) -> None:
    """A bond's members take its MTU. A VLAN's is only ever raised, since other ports are behind it."""
    if (mtu := wanted.get(keys.MTU)) is None or mtu == held[keys.MTU]:
        return
    logical, *above = limits = effective.mtu_holders(config, port, device)
    for name in (logical, *(name for name in above if limits[name] < mtu)):
        if limits[name] != mtu:
            put(config.tree, ("interface", name, "link", "mtu"), str(mtu))


def _watchdog(config: Config, port: str, held: Settings, wanted: Settings) -> None:
    """The switch refuses PFC beside link pause, and a watchdog with neither."""
    before, after = held.owned(), held.owned() | wanted.owned()
    switches = (*keys.PFC, keys.LINK_PAUSE)
    if before.get(keys.WATCHDOG) == after.get(keys.WATCHDOG) and all(before.get(k) is after.get(k) for k in switches):
        return
    if pauses(after, *keys.PFC) and pauses(after, keys.LINK_PAUSE):
        raise CannotChangeError(f"{port} cannot run PFC beside link pause; switch one of them off")
    if wanted.get(keys.WATCHDOG) and not pauses(after, *switches):
        raise CannotChangeError(f"the watchdog of {port} needs PFC or link pause; write `watchdog: off` for it")
    path = ("interface", port, "qos", "pfc-watchdog", "state")
    if after.get(keys.WATCHDOG) and pauses(after, *switches):
        put(config.tree, path, "enable")
    elif before.get(keys.WATCHDOG):
        remove(config.tree, path, keep=2)
