"""Arista EOS."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.eos import capture, change, conflicts, effective, fit, lanes, models, outline, parser, render
from dlnet_cfg.platforms.eos.tree import Config
from dlnet_cfg.platforms.hints import Wording
from dlnet_cfg.platforms.switch import Parts, Switch

_GUIDE = "AMD's RoCE guide (ROCm/gpu-cluster-networking), for an Arista 7388"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _GUIDE),
        "ecn": Published({"min": "2000 cells", "max": "10000 cells", "probability": "20%"}, _GUIDE),
    },
    models=("7260CX3-64", "7060DX5-64S", "7060X6-64PE"),
)


class Eos(Switch[Config]):
    name = "eos"
    wording = Wording(
        pfc=r"priority-flow-control|\bno-drop\b",
        ecn="random-detect ecn minimum",
        shut="shutdown",
        no_vlan=".* allowed vlan none",
    )
    mark_counting = "add `random-detect ecn count` under each marking queue of the ports, which is no drift"
    options: ClassVar[Mapping[str, Sequence[str]]] = {"queue_keyword": models.QUEUE_KEYWORDS}


PLATFORM = Eos(
    Parts(
        models=models.table,
        chip=models.chip,
        port_name=models.port_name,
        cages=lanes.cages,
        port_faults=lanes.faults,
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
