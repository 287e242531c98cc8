"""Juniper Junos and Junos Evolved, on QFX switches."""

from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.hints import Wording
from dlnet_cfg.platforms.junos import capture, change, effective, fit, models, outline, render, tree
from dlnet_cfg.platforms.junos.tree import Config
from dlnet_cfg.platforms.switch import Parts, Switch

_DESIGN = "Juniper's validated design for AI back ends (Juniper/jvd), on a QFX5240"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _DESIGN),
        "ecn": Published({"min": "55%", "max": "90%", "probability": "100%"}, _DESIGN),
    },
    models=("QFX5220-32CD", "QFX5230-64CD", "QFX5240-64OD"),
)


class Junos(Switch[Config]):
    name = "junos"
    wording = Wording(pfc=r"\bno-loss\b", ecn="explicit-congestion-notification", shut="disable;?")
    timer_step = 60
    saves_on_apply = True


PLATFORM = Junos(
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
        parse=lambda texts, device: effective.read(tree.parse(texts), device),
        outline=outline.outline,
        change=change.change,
    )
)
