"""Community SONiC."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Published, Reading, Starter
from dlnet_cfg.platforms.hints import Wording
from dlnet_cfg.platforms.sonic import capture, change, effective, fit, models, outline, render
from dlnet_cfg.platforms.sonic.tree import Config
from dlnet_cfg.platforms.switch import Parts, Switch

_STOCK = "SONiC's stock QoS (sonic-buildimage)"
_STARTER = Starter(
    {
        "ecn": Published({"min": "1MiB", "max": "2MiB", "probability": "5%"}, f"{_STOCK}, for a Dell Z9332f"),
        "watchdog": Published({"detect": "200ms", "restore": "200ms", "action": "drop"}, "SONiC's pfcwd, for 32 ports"),
    },
    models=("Mellanox-SN4700-O32", "ACS-SN5600"),
)


class Sonic(Switch[Config]):
    name = "sonic"
    wording = Wording(pfc=r'"pfc_enable"\s*:\s*"[0-7]', ecn='"ecn_(?:all|green)', shut='"admin_status": "down",?')
    sizes_headroom = True
    options: ClassVar[Mapping[str, Sequence[str]]] = {"buffer_model": models.BUFFER_MODELS}

    def holding(self, device: Device, settings: Mapping[str, Settings]) -> Reading[Config]:
        """A compiled file leaves its ports down, and those are never bounced. It may lack the watchdog's poll too."""
        config = capture.read(self.render(device, settings))
        ports = {port: {**config.row("PORT", port), "admin_status": "up"} for port in settings}
        watchdog = {"GLOBAL": {"POLL_INTERVAL": "100"}, **config.tables.get("PFC_WD", {})}
        return effective.read(replace(config, tables={**config.tables, "PORT": ports, "PFC_WD": watchdog}), device)


PLATFORM = Sonic(
    Parts(
        models=models.table,
        chip=models.chip,
        port_name=models.port_name,
        cages=models.cages,
        port_faults=models.faults,
        starter=_STARTER,
        fit=fit.fit,
        conflicts=fit.conflicts,
        render=render.render,
        recognises=capture.recognises,
        parse=lambda texts, device: effective.read(capture.read(texts), device),
        outline=outline.outline,
        change=change.change,
    )
)
