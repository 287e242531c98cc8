"""What a configuration means for each port."""

from fractions import Fraction

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.cumulus import adaptive, facts, gnmi, preset, vocabulary
from dlnet_cfg.platforms.cumulus.models import PORT
from dlnet_cfg.platforms.cumulus.profiles import Profile, binding, bound, is_missing
from dlnet_cfg.platforms.cumulus.tree import Config, Doubt
from dlnet_cfg.platforms.found import Found


def read(config: Config, device: Device | None) -> Reading[Config]:
    shared = _buffers(config)
    gnmi.read(shared, config)
    profiles: dict[tuple[str, str], Found] = {}
    settings, origins = {}, {}
    for port in _ports(config, device):
        found = Found()
        for kind in vocabulary.PROFILES:
            name = bound(config, port, kind)
            if (kind, name) not in profiles:
                profiles[kind, name] = Profile(config, kind, name).read()
            found.update(profiles[kind, name])
            if name != vocabulary.GLOBAL and not config.value(*binding(port, kind)):
                found.assumed.update(vocabulary.PROFILES[kind])  # that a bond's profile reaches its members
        found.update(shared)
        limits = mtu_holders(config, port, device)
        holder = min(limits, key=limits.__getitem__)
        found.put(keys.MTU, limits[holder], config.origin("interface", holder, "link", "mtu"))
        _watchdog(found, config, port)
        adaptive.read(found, config, port, device)
        facts.read(found, config, port, is_ours=device is not None and port in device.ports)
        for doubt in _doubts(config, port, {port, *limits}):
            found.doubt(doubt.keys, doubt.reason, doubt.origin)
        settings[port] = found.settings()
        origins[port] = found.places(config.origin("interface", port))
    return Reading("cumulus", config.hostname, settings, origins, config, config.digest)


def _ports(config: Config, device: Device | None) -> list[str]:
    """Those that the configuration names, and those of the device's links that exist without being named."""
    names = {*config.branch("interface"), *config.bonds}
    names.update(name for name in (device.ports if device else ()) if config.fragment or _exists(config, name))
    split = {f"swp{match[1]}" for name in names if (match := PORT.fullmatch(name)) and match[2]}
    whole = (name for name in names - split if _breakout(config, name) == 1)
    return sorted(filter(PORT.fullmatch, whole), key=natural)


def _breakout(config: Config, cage: str) -> int:
    """The number of ports that it gives."""
    mode = next(iter(config.branch("interface", cage, "link", "breakout")), "")
    return int(mode[0]) if mode[:2] in ("2x", "4x", "8x") else int(mode != "disabled")


def _exists(config: Config, port: str) -> bool:
    if not (match := PORT.fullmatch(port)) or not match[2]:
        return True
    return max(1, int(match[2])) < _breakout(config, f"swp{match[1]}")


def mtu_holders(config: Config, port: str, device: Device | None) -> dict[str, int]:
    """The interfaces whose MTU limits the port: itself or its bond first, then its VLAN's if that has one."""
    logical = config.holders(port)[-1]
    linked = device.ports.get(port) if device else None
    domains = config.branch("interface", logical, "bridge", "domain")
    vlans = [domain.get("access") for domain in domains.values()]
    if linked and linked.attachment.vlan:
        vlans = [str(linked.attachment.vlan)]
    above = (f"vlan{vlan}" if domains else f"{logical}.{vlan}" for vlan in vlans if vlan)
    return {logical: int(config.value("interface", logical, "link", "mtu") or vocabulary.DEFAULT_MTU)} | {
        name: int(mtu) for name in above if (mtu := config.value("interface", name, "link", "mtu"))
    }


def _buffers(config: Config) -> Found:
    found = Found()
    pools, has_preset = preset.pools(config), preset.mode(config) is not None
    # A fragment's pools may be written elsewhere.
    if has_preset or config.branch(*vocabulary.POOL) or not config.fragment:
        for key, name in ((keys.LOSSLESS_POOL, preset.lossless_pool(config)), (keys.LOSSY_POOL, "default-lossy")):
            path = (*vocabulary.POOL, name or "", "memory-percent")
            origin = config.origin(*(("qos", "roce") if has_preset and not config.value(*path) else path))
            percent = pools[name] if name else 0
            found.put(key, False if percent is None else float(percent), origin, assumed=name is None)
    alpha, origin = config.value(*vocabulary.ALPHA), config.origin(*vocabulary.ALPHA)
    if alpha == "alpha_infinity":
        found.doubt((keys.BUFFER_ALPHA,), "the lossless buffer has no limit", origin)
    else:
        found.put(keys.BUFFER_ALPHA, vocabulary.ALPHAS.get(alpha, Fraction(0)) if alpha else False, origin)
    return found


def _watchdog(found: Found, config: Config, port: str) -> None:
    state = ("interface", port, "qos", "pfc-watchdog", "state")
    origin = config.origin(*state)
    found.put(keys.WATCHDOG, (config.value(*state) or "").startswith("enable"), origin)
    if not found.values[keys.WATCHDOG]:
        return
    poll, polls = config.value(*vocabulary.POLL), config.value(*vocabulary.ROBUSTNESS)
    interval = int(poll or vocabulary.DEFAULT_POLL) * MILLISECOND
    found.put(keys.WATCHDOG_POLL, interval, config.origin(*vocabulary.POLL) if poll else origin)
    detect = interval * int(polls or vocabulary.DEFAULT_ROBUSTNESS)
    where = config.origin(*vocabulary.ROBUSTNESS) if polls else found.origins[keys.WATCHDOG_POLL]
    found.put(keys.WATCHDOG_DETECT, detect, where)
    found.put(keys.WATCHDOG_RESTORE, 0, origin)  # no fixed time: it ends at the first poll that sees no storm
    found.put(keys.WATCHDOG_ACTION, "drop", origin)


def _doubts(config: Config, port: str, interfaces: set[str]) -> list[Doubt]:
    names = {kind: bound(config, port, kind) for kind in (*vocabulary.PROFILES, "egress-shaper", "remark")}
    scopes = {(), *(("interface", name) for name in interfaces), *(("qos", *each) for each in names.items())}
    found = [doubt for doubt in config.doubts if doubt.scope in scopes]
    if (mode := preset.mode(config)) and mode not in preset.MODES:
        reason = f"what `qos roce mode {mode}` stands for is not known"
        found.append(Doubt((), vocabulary.QOS, reason, config.origin("qos", "roce", "mode")))
    for kind, touched in vocabulary.PROFILES.items():
        if config.fragment and is_missing(config, kind, names[kind]):
            reason = f"the profile {names[kind]} is not in this file"
            found.append(Doubt((), touched, reason, config.origin(*binding(port, kind))))
    return found
