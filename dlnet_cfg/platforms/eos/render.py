"""Fitted settings as a config to merge into a switch."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import telemetry, templates
from dlnet_cfg.platforms.eos import gnmi, grammar, models, spelling, vocabulary


class _Port(NamedTuple):
    name: str
    settings: Settings
    bundle: str | None


class _Body(NamedTuple):
    """What one set of settings puts in a profile and on an interface."""

    profile: tuple[tuple[str, str], ...]  # sub-mode and text
    mtu: int | None
    pause: tuple[str, ...]


def render(device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
    linked = device.ports
    ports = tuple(
        (name, each, linked[name].attachment.bundle if name in linked else None) for name, each in settings.items()
    )
    keyword = models.queue_keyword(device.hardware) if device.hardware else None
    has_mmu = vocabulary.has_mmu_profiles(device.hardware.model if device.hardware else None)
    return {f"{device.name}.cfg": _config(ports, keyword, has_mmu)}


def _texts(edits: spelling.Edits) -> list[str]:
    return [line.text for line in edits.values() if line]


@lru_cache(maxsize=1024)
def _body(settings: Settings, keyword: str, watched: bool) -> _Body:
    profile = [(line.mode, line.text) for line in spelling.profile(settings, keyword, watched=watched).values() if line]
    for number, queue in enumerate(keys.QUEUE):
        if settings.get(queue.ecn) and not spelling.ramp_of(settings, number):
            profile.append((f"{keyword} {number}", "! ECN is not written here: the intent keeps a threshold."))
    return _Body(tuple(profile), settings.get(keys.MTU), tuple(_texts(spelling.link_pause(settings))))


@lru_cache(maxsize=256)
def _switch_wide(distinct: tuple[Settings, ...], keyword: str, watched: bool) -> list[str]:
    armed = spelling.timer("timeout", vocabulary.FALLBACK_TIMEOUT) if watched else {}
    edits = spelling.maps(distinct, keyword) | armed | spelling.watchdog(distinct) | spelling.balancing(distinct)
    return grammar.join_maps(_texts(edits))


def _buffers(distinct: tuple[Settings, ...]) -> tuple[list[str], list[str]]:
    """The lines of the MMU profile, and those that stand by themselves."""
    values = {key: settings[key] for settings in distinct for key in vocabulary.BUFFERS if key in settings}
    profile = _texts(spelling.mmu_profile(values))
    applied = spelling.mmu_apply(spelling.MMU_PROFILE) if profile else {}
    return profile, _texts(spelling.headroom_pool(values) | applied)


@lru_cache(maxsize=4096)
def _order(name: str) -> list[str | int]:
    return natural(name)


@lru_cache(maxsize=256)
def _config(rows: tuple[tuple[str, Settings, str | None], ...], known_keyword: str | None, has_mmu: bool) -> str:
    keyword = known_keyword or models.QUEUE_KEYWORDS[0]
    ports = sorted(map(_Port._make, rows), key=lambda port: _order(port.name))
    distinct = tuple(dict.fromkeys(port.settings for port in ports))
    watched = any(settings.get(keys.WATCHDOG) for settings in distinct)
    names: dict[tuple[tuple[str, str], ...], str] = {}
    bundles, interfaces = {}, {}
    for port in ports:
        body = _body(port.settings, keyword, watched)
        if body.profile and body.profile not in names:
            names[body.profile] = spelling.profile_for(port.name) if names else spelling.PROFILE
        interfaces[port.name] = (body.mtu, body.pause, names.get(body.profile))
        if port.bundle:
            bundles[port.bundle] = (body.mtu, (), names.get(body.profile))
    mmu_lines, buffers = _buffers(distinct if has_mmu else ())
    server = telemetry.asked(distinct)
    return templates.render(
        "eos/switch.cfg.j2",
        guessed_keyword=None if known_keyword else keyword,
        profiles={name: grammar.by_mode(profile) for profile, name in names.items()},
        interfaces=bundles | interfaces,
        mmu_profile=spelling.MMU_PROFILE,
        mmu_lines=mmu_lines,
        switch_wide=[*buffers, *_switch_wide(distinct, keyword, watched)],
        transport=spelling.OURS,
        transport_lines=[line.text for line in gnmi.transport(server).lines.values()] if server.get(keys.GNMI) else [],
    )
