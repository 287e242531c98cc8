"""Fitted settings as `set` commands to load into a switch."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Hardware, Role
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.junos import commands, effective
from dlnet_cfg.platforms.junos.bodies import scalar
from dlnet_cfg.platforms.junos.target import Target, object_of
from dlnet_cfg.platforms.junos.tree import Config, Leaf, Leaves


class _Row(NamedTuple):
    name: str
    settings: Settings
    bundle: str | None
    tagged: bool


def render(device: Device, settings: Mapping[str, Settings]) -> dict[str, str]:
    linked = device.ports
    bundles = {name: port.attachment.bundle for name, port in linked.items()}
    tagged = {name for name, port in linked.items() if port.peer and port.peer.attachment.vlan is not None}
    rows = tuple(_Row(name, each, bundles.get(name), name in tagged) for name, each in settings.items())
    return {f"{device.name}.set": _script(device.hardware, rows)}


def _bare(rows: tuple[_Row, ...]) -> Leaves:
    """A switch with these ports, routed, and nothing else."""
    bare: Leaves = {("system",): Leaf()}
    for name, _, bundle, tagged in rows:
        bare["interfaces", bundle or name, "unit", "0", "family", "inet"] = Leaf()
        if tagged:
            bare["interfaces", bundle or name, "vlan-tagging"] = Leaf()
        if bundle:
            bare["interfaces", name, "ether-options", "802.3ad"] = scalar(bundle)
    return bare


@lru_cache(maxsize=256)
def _script(hardware: Hardware | None, rows: tuple[_Row, ...]) -> str:
    bare, settings = _bare(rows), {row.name: row.settings for row in rows}
    device = Device("", Role.LEAF, hardware, Origin(""))
    tree = Target(effective.read(Config("", bare), device), device, settings, everything=True).tree(settings)
    objects: dict[str, list[str]] = {}
    bindings: dict[bool, list[str]] = {True: [], False: []}
    switch_wide = []
    for path, leaf in tree.written.items():
        if own := object_of(path):
            objects.setdefault(" ".join(own), []).append(commands.setting(path, leaf))
        elif path not in bare and path[0] in ("system", "forwarding-options"):
            switch_wide.append(commands.setting(path, leaf))
        elif path not in bare:
            bindings[path[0] == "interfaces"].append(commands.setting(path, leaf))
    return templates.render(
        "junos/switch.set.j2",
        objects=dict(sorted(objects.items(), key=lambda each: "forwarding-classes" not in each[0])),
        bindings=sorted(bindings[False], key=lambda line: natural(line.split()[3])),
        interfaces=bindings[True],
        switch_wide=switch_wide,
    )
