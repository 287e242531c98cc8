"""Cisco NX-OS."""

from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.hints import Wording
from dlnet_cfg.platforms.nxos import capture, change, effective, fit, models, outline, parser, render
from dlnet_cfg.platforms.nxos.tree import Config
from dlnet_cfg.platforms.switch import Parts, Switch

_DESIGN = "Cisco's AI POD design (ucs-compute-solutions/Cisco-AI-POD), for its 400G back end"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _DESIGN),
        "cnp": Published({"dscp": "48", "priority": "7"}, _DESIGN),
        "ecn": Published({"min": "950KiB", "max": "3000KiB", "probability": "7%"}, _DESIGN),
    },
    models=("9364C-GX", "9332D-GX2B", "9364D-GX2A", "9364E-SG2"),
)


class Nxos(Switch[Config]):
    name = "nxos"
    wording = Wording(
        pfc="priority-flow-control",
        ecn=r"(?:random-detect|afd) .*\becn\b",
        shut="shutdown",
        no_vlan=".* allowed vlan none",
    )
    has_timer = False


PLATFORM = Nxos(
    Parts(
        models=models.TABLE.keys,
        chip=models.chip,
        port_name=models.port_name,
        cages=models.cages,
        port_faults=models.faults,
        starter=_STARTER,
        fit=fit.fit,
        conflicts=fit.conflicts,
        render=render.render,
        recognises=capture.recognises,
        parse=lambda texts, device: effective.read(parser.parse(texts, device), device),
        outline=outline.outline,
        change=change.change,
    )
)
