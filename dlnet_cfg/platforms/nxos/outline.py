"""What a configuration says of the switch itself."""

import re

from dlnet_cfg.platforms.base import Capture, Outline, Reading
from dlnet_cfg.platforms.nxos import capture
from dlnet_cfg.platforms.nxos.models import PORT_CHANNEL
from dlnet_cfg.platforms.nxos.tree import Config

_RELEASE = re.compile(r"^version ([0-9][\w.()]*)", re.M)
_SPEED = re.compile(r"speed ([0-9]{3,7})")  # megabits a second


def outline(reading: Reading[Config], texts: Capture) -> Outline:
    config = reading.tree
    file, text = next(iter(texts.items()))
    speeds, heading = {}, ""
    for row in capture.read(file, text).rows:
        if row.is_top:
            heading = row.text.removeprefix("interface ").replace(" ", "")
        elif speed := _SPEED.fullmatch(row.text):
            speeds[heading] = int(speed[1]) * 10**6
    release = _RELEASE.search(text)
    return Outline(
        release=release[1] if release else None,
        vtep=next((name for name in config.interfaces if name.startswith("nve")), None),
        bundles={name: config.holder(name) for name in config.interfaces if config.holder(name) != name},
        logical=frozenset(name for name in config.interfaces if name.startswith(PORT_CHANNEL)),
        speeds=speeds,
    )
