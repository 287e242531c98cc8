"""Adaptive routing, which sprays packets. It runs on a port where both the port and the switch have it on."""

from collections.abc import Iterator, Mapping

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Hardware
from dlnet_cfg.platforms.base import CannotChangeError, Conflict, Limitation
from dlnet_cfg.platforms.cumulus import models
from dlnet_cfg.platforms.cumulus.tree import Config, Path, put, remove
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.found import Found

FEATURE = ("router", "adaptive-routing")
_SPRAYING = "per-packet"
_ON = {"enable": "on", "state": "enabled"}
_STATE_SINCE = (5, 15)
_RELOADS_SINCE = (5, 13)


def fit(draft: Draft, hardware: Hardware) -> None:
    key, model = keys.LOAD_BALANCING, models.find(hardware.model)
    mode = draft.values.get(key)
    if mode == "flowlet":
        message = "adaptive routing on Cumulus Linux balances each packet, and has no flowlets"
        draft.refuse(key, message, "write per-packet or ecmp for these switches")
    elif mode == _SPRAYING and model and not model.name.startswith("SN5"):
        message = f"adaptive routing needs a Spectrum-4 chip, which an {model.name} does not have"
        draft.refuse(key, message, "write ecmp for these switches")
    elif mode == _SPRAYING and not models.release(hardware):
        message = "adaptive routing is compiled as `state enabled`, which releases before 5.15 spell `enable on`"
        draft.note(key, message, "give the switch's release")


def _is_layered(device: Device, port: str) -> bool:
    """Whether the intent puts it in a bond, or tags its link."""
    linked = device.ports.get(port)
    return bool(linked and (linked.attachment.bundle or (linked.peer and linked.peer.attachment.vlan)))


def spraying(device: Device, settings: Mapping[str, Settings]) -> list[str]:
    """The ports that ask for it, but for those to hosts that cannot have it: a host has one path."""
    asking = (port for port, each in settings.items() if each.get(keys.LOAD_BALANCING) == _SPRAYING)
    return [port for port in asking if not (device.faces_host(port) and _is_layered(device, port))]


def conflicts(device: Device, settings: Mapping[str, Settings]) -> Iterator[Conflict]:
    if members := tuple(port for port in spraying(device, settings) if _is_layered(device, port)):
        message = f"adaptive routing does not run on the members of a bond: {summary(members)}"
        yield Conflict(members, Limitation("unsupported-setting", keys.LOAD_BALANCING, message, "write ecmp for them"))


def _is_on(config: Config, *place: str) -> bool:
    return any(config.value(*place, *FEATURE, word) in (on, "true") for word, on in _ON.items())


def _is_routed(config: Config, port: str) -> bool:
    return port not in config.bonds and "bridge" not in config.branch("interface", port)


def read(found: Found, config: Config, port: str, device: Device | None) -> None:
    is_asked = _is_on(config, "interface", port)
    mode = _SPRAYING if is_asked and _is_on(config) else "ecmp"
    # Whether a port's own switch turns on the other, where that is not written, is not confirmed.
    is_open = is_asked and _ON.keys().isdisjoint(config.branch(*FEATURE))
    origin = config.origin("interface", port, *FEATURE)
    found.put(keys.LOAD_BALANCING, mode, origin, assumed=is_open)
    if device and device.faces_host(port) and (_is_layered(device, port) or not _is_routed(config, port)):
        found.put(keys.ONE_PATH, True, origin)


def _word(config: Config, hardware: Hardware | None) -> str:
    """How the switch turns its other features on says more than a release in the intent."""
    for place in (FEATURE, ("router", "bgp"), ("qos", "roce")):
        if used := _ON.keys() & config.branch(*place).keys():
            return min(used)
    return "enable" if (models.release(hardware) or _STATE_SINCE) < _STATE_SINCE else "state"


def restarts_forwarding(config: Config, hardware: Hardware | None) -> bool:
    """A release that is not known is taken to be as old as its words allow."""
    return _word(config, hardware) == "enable" and (models.release(hardware) or (0, 0)) < _RELOADS_SINCE


def write(config: Config, hardware: Hardware | None, modes: Mapping[str, str]) -> None:
    """Gives these ports these modes. The switch has the feature on for as long as any port does."""
    word = _word(config, hardware)
    for port, mode in modes.items():
        path: Path = ("interface", port, *FEATURE, word)
        if mode != _SPRAYING:
            remove(config.tree, path, keep=2)
        elif _is_routed(config, port):
            put(config.tree, path, _ON[word])
        else:
            raise CannotChangeError(f"adaptive routing does not run on {port}, which is bridged or in a bond")
    if _SPRAYING in modes.values():
        put(config.tree, (*FEATURE, word), _ON[word])
    elif modes and not any(_is_on(config, "interface", name) for name in config.branch("interface")):
        remove(config.tree, (*FEATURE, word))
