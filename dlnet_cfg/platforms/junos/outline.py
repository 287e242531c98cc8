"""What a configuration says of the switch itself."""

import re
from collections.abc import Iterator

from dlnet_cfg.platforms.base import Capture, Outline, Reading
from dlnet_cfg.platforms.junos.ports import Port, ports
from dlnet_cfg.platforms.junos.tree import Config, Node

_RELEASE = re.compile(r"^(?:set )?version ([0-9][\w.-]*)", re.M)
_SPEED = re.compile(r"([0-9]{1,4})g")


def _words(node: Node) -> Iterator[str]:
    yield from (*node.values, *node.children)


def _can_forward(port: Port) -> bool:
    """IPv6 and switching need no address."""
    families = port.families.children
    return port.in_use or port.bridged or "inet6" in families or bool(port.families("inet", "unnumbered-address"))


def outline(reading: Reading[Config], texts: Capture) -> Outline:
    config = reading.tree
    release = _RELEASE.search("\n".join(texts.values()))
    found = ports(config, None)
    speeds = {}
    for name in found:
        # A cage's speed is that of each of its channels.
        words = _words(config.root("interfaces", name.partition(":")[0], "speed"))
        if speed := _SPEED.fullmatch(next(words, "")):
            speeds[name] = int(speed[1]) * 10**9
    return Outline(
        release=release[1] if release else None,
        bundles={name: port.holder for name, port in found.items() if port.holder != name},
        logical=frozenset(name for name in found if name.startswith("ae")),
        unused=frozenset(name for name, port in found.items() if not config.fragment and not _can_forward(port)),
        speeds=speeds,
    )
