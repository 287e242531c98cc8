"""What CONFIG_DB says of the switch itself."""

from dlnet_cfg.platforms.base import Capture, Outline, Reading
from dlnet_cfg.platforms.sonic.tree import Config
from dlnet_cfg.platforms.sonic.vocabulary import is_count


def outline(reading: Reading[Config], texts: Capture) -> Outline:
    config = reading.tree
    rows = {port: config.row("PORT", port) for port in config.ports}
    hwsku = config.metadata.get("hwsku")
    return Outline(
        model=hwsku if isinstance(hwsku, str) else None,
        release=config.release,
        bundles={port: name for port in rows for name in config.groups("PORTCHANNEL_MEMBER", port)},
        speeds={port: int(row["speed"]) * 10**6 for port, row in rows.items() if is_count(str(row.get("speed")))},
        aliases={str(row["alias"]): port for port, row in rows.items() if "alias" in row},
    )
