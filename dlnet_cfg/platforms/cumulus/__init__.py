"""NVIDIA Cumulus Linux 5, through NVUE."""

from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.cumulus import capture, change, conflicts, effective, fit, models, outline, parser, render
from dlnet_cfg.platforms.cumulus.tree import Config
from dlnet_cfg.platforms.hints import Wording
from dlnet_cfg.platforms.switch import Parts, Switch

_PRESET = "NVIDIA's Cumulus Linux user guide, the defaults of `qos roce`"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _PRESET),
        "cnp": Published({"dscp": "48", "priority": "6"}, _PRESET),
        "ecn": Published({"min": "150KB", "max": "1500KB", "probability": "100%"}, _PRESET),
        "watchdog": Published({"detect": "300ms", "action": "drop"}, "NVIDIA's Cumulus Linux user guide"),
    },
    models=("SN4700", "SN5400", "SN5600"),
)


class Cumulus(Switch[Config]):
    name = "cumulus"
    wording = Wording(pfc=r"\bmode\W+lossless\b", ecn=r"\becn\W+enable", shut="link state down")
    saves_on_apply = True  # automatic saving is on by default from 5.9


PLATFORM = Cumulus(
    Parts(
        models=models.TABLE.keys,
        chip=models.chip,
        port_name=models.port_name,
        cages=models.cages,
        port_faults=models.faults,
        starter=_STARTER,
        fit=fit.fit,
        conflicts=conflicts.conflicts,
        render=render.render,
        recognises=capture.recognises,
        parse=lambda texts, device: effective.read(parser.parse(texts), device),
        outline=outline.outline,
        change=change.change,
    )
)
