"""A switch's file: what a push would write on a switch that has no QoS."""

from functools import lru_cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Attachment, Cable, Device, Port, Role
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import telemetry, templates
from dlnet_cfg.platforms.nxos import commands, dlb, effective, gnmi, models, mtu, target, tree
from dlnet_cfg.platforms.nxos.parser import interface_names
from dlnet_cfg.platforms.nxos.tree import Block, Config

_NOWHERE = Origin("")
# Link pause goes off before PFC comes on.
_ORDER = (tree.RECEIVE, tree.SEND, tree.PFC_MODE, tree.WATCHDOG, tree.MTU, tree.CLASSIFIER, tree.QUEUING)

_Row = tuple[str, str | None, Settings]  # a port, its bundle and its settings


def render(device: Device, settings: Ports) -> dict[str, str]:
    rows = tuple((name, device.ports[name].attachment.bundle, settings[name]) for name in sorted(settings, key=natural))
    balancing = tuple(dlb.profile(dlb.dynamic_ports(device, settings)))
    return {f"{device.name}.cfg": _text(rows, device.vtep, balancing)}


@lru_cache(maxsize=64)
def _text(rows: tuple[_Row, ...], vtep: str | None, balancing: tuple[str, ...]) -> str:
    """Most switches of a fabric have the same file. A bundle stands for its members."""
    settings = {bundle or name: each for name, bundle, each in rows}
    device = Device("", Role.LEAF, None, _NOWHERE, vtep=vtep)
    device.ports = {name: Port(0, device, name, None, Cable(_NOWHERE), Attachment()) for name in settings}
    blank = Config(_NOWHERE, interfaces={name: Block() for name in (*settings, *interface_names(vtep or ""))})
    config = target.configure(effective.read(blank, device), device, settings)
    for name, each in settings.items():
        _spell_defaults(config.interfaces[name], each)
    sizes = {each[keys.MTU] for each in settings.values() if keys.MTU in each}
    return templates.render(
        "nxos/switch.cfg.j2",
        routed_only=sorted(sizes - {mtu.DEFAULT, models.MAX_MTU}),
        objects=[commands.definition(name, config.objects[name]) for name in sorted(config.objects)],
        system=commands.lines_of(config.system),
        switch_wide=commands.lines_of(config.switch),
        balancing=balancing,
        grpc=commands.lines_of(gnmi.agent(telemetry.asked(settings.values()))),
        interfaces={name: _lines(block) for name, block in config.interfaces.items()},
    )


def _spell_defaults(block: Block, settings: Settings) -> None:
    """The switch that takes the file may not be at its defaults."""
    defaults = {}
    if keys.MTU in settings:
        defaults[tree.MTU] = str(settings[keys.MTU])
    if keys.LINK_PAUSE in settings:
        defaults |= {tree.RECEIVE: "off", tree.SEND: "off"}
    if all(settings.get(key) is Duplex.OFF for key in keys.PFC):
        defaults[tree.PFC_MODE] = "off"
    if settings.get(keys.WATCHDOG) is False:
        defaults[tree.WATCHDOG] = "off"
    block.lines = Block.of(defaults).lines | block.lines


def _lines(block: Block) -> list[str]:
    slots = sorted((slot for slot in _ORDER if slot in block.lines), key=lambda slot: block.value(slot) != "off")
    return [f"{slot} {block.value(slot)}" for slot in slots]
