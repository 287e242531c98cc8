"""NVIDIA ConnectX and BlueField SuperNICs, under DOCA-OFED or the distribution's driver."""

from collections.abc import Mapping
from typing import ClassVar

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Chip
from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.linux.disturbances import of_family
from dlnet_cfg.platforms.linux.platform import LinuxPlatform, Parts
from dlnet_cfg.platforms.mlx5 import change, counters, fit, parse, render
from dlnet_cfg.platforms.mlx5.state import Host

_MODELS = ("connectx-5", "connectx-6", "connectx-7", "connectx-8", "bluefield-3")
_CHIP = Chip(max_mtu=fit.MAX_MTU, lossless_priorities=8)
_DEFAULTS = "the defaults of NVIDIA's mlx5 driver"
_DCQCN = {
    "additive_increase": "5Mbps",
    "hyper_increase": "50Mbps",
    "increase_timer": "300us",
    "alpha_timer": "1us",
    "cnp_interval": "4us",
}
_STARTER = Starter(
    {"cnp": Published({"dscp": "48", "priority": "6"}, _DEFAULTS), "dcqcn": Published(_DCQCN, _DEFAULTS)},
    speeds=dict.fromkeys(_MODELS, 400 * 10**9) | {"connectx-5": 100 * 10**9, "connectx-6": 200 * 10**9},
)


class Mlx5(LinuxPlatform[Host]):
    name = "mlx5"
    shared_chip = _CHIP
    published = _STARTER
    disturbances = of_family(drops=[keys.TRUST], possible=[keys.INTERRUPT_MODERATION])
    pci_ids: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("0x15b3:0x1017", "0x15b3:0x1019"), "connectx-5"),
        **dict.fromkeys(("0x15b3:0x101b", "0x15b3:0x101d", "0x15b3:0x101f"), "connectx-6"),
        "0x15b3:0x1021": "connectx-7",
        "0x15b3:0x1023": "connectx-8",
        "0x15b3:0xa2dc": "bluefield-3",
    }


PLATFORM = Mlx5(
    Parts(
        fit=lambda _, settings: fit.fit(settings),
        render=render.render,
        recognises=parse.recognises,
        parse=parse.parse,
        change=change.change,
        tally=counters.tally,
    )
)
