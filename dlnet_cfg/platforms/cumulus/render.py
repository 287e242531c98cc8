"""Fitted settings as a patch for `nv config patch`."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Hardware
from dlnet_cfg.platforms import telemetry, templates
from dlnet_cfg.platforms.cumulus import adaptive, commands, gnmi, spelling, switchwide, target, vocabulary
from dlnet_cfg.platforms.cumulus.binding import bind
from dlnet_cfg.platforms.cumulus.tree import Config, Tree, put
from dlnet_cfg.platforms.cumulus.vocabulary import PAUSE, PFC


class _Port(NamedTuple):
    name: str
    settings: Settings
    bond: str | None
    length: float


def render(device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
    bonds = {name: port.attachment.bundle for name, port in device.ports.items()}
    ports = (_Port(name, each, bonds.get(name), target.cable_length(device, name)) for name, each in settings.items())
    return {f"{device.name}.yaml": _patch(tuple(ports), device.hardware, tuple(adaptive.spraying(device, settings)))}


@lru_cache(maxsize=1024)
def _body(kind: str, settings: Settings, length: float) -> Tree:
    """Empty where the port needs no profile of this kind."""
    wanted = settings.owned()
    if wanted.keys().isdisjoint(vocabulary.PROFILES[kind]):
        return {}
    body = spelling.body(kind, {}, {keys.CABLE_LENGTH: length}, wanted)
    # A port cannot have both, and only PFC is ever on without being written.
    is_spare = kind == PAUSE or (kind == PFC and target.pauses(wanted, keys.LINK_PAUSE))
    return {} if is_spare and spelling.is_idle(kind, body) else body


@lru_cache(maxsize=256)
def _patch(ports: tuple[_Port, ...], hardware: Hardware | None, spraying: tuple[str, ...]) -> str:
    config = switchwide.written(Config({}, fragment=True), (port.settings for port in ports), spell_out=True)
    for kind in vocabulary.PROFILES:
        bind(config, kind, {port.name: body for port in ports if (body := _body(kind, port.settings, port.length))})
    for name, settings, bond, _ in ports:
        put(config.tree, ("interface", name, "type"), "swp")
        if (mtu := settings.get(keys.MTU)) is not None:
            put(config.tree, ("interface", name, "link", "mtu"), str(mtu))
            if bond:
                put(config.tree, ("interface", bond), {"link": {"mtu": str(mtu)}, "type": "bond"})
        if (watched := settings.get(keys.WATCHDOG)) is not None:
            put(config.tree, ("interface", name, "qos", "pfc-watchdog", "state"), "enable" if watched else "disable")
    adaptive.write(config, hardware, dict.fromkeys(spraying, "per-packet"))
    gnmi.write(config, telemetry.asked(port.settings for port in ports))
    for path in gnmi.NAMES.values():
        if name := config.value(*path) or "":
            put(config.tree, path, f"'{name}'")  # YAML would take some names for numbers or flags
    has_pool = "default-lossless" in config.branch(*vocabulary.POOL)
    return templates.render("cumulus/patch.yaml.j2", tree=commands.folded(config.tree), has_pool=has_pool)
