"""AMD Pensando Pollara NICs, through nicctl."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Chip
from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.ionic import change, counters, fit, parse, render
from dlnet_cfg.platforms.ionic.card import MAX_NO_DROP
from dlnet_cfg.platforms.ionic.state import Host
from dlnet_cfg.platforms.linux.disturbances import of_family
from dlnet_cfg.platforms.linux.platform import LinuxPlatform, Parts

_MODEL = "pollara"
_CHIP = Chip(
    max_mtu=fit.MAX_MTU, lossless_priorities=MAX_NO_DROP, gids_per_address=1, unconfirmed=frozenset({"max_mtu"})
)
_RECIPE = "AMD's recipe for Pollara in the ROCm documentation"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "24", "priority": "3"}, _RECIPE),
        "cnp": Published({"dscp": "46", "priority": "6"}, _RECIPE),
    },
    speeds={_MODEL: 400 * 10**9},
)


class Ionic(LinuxPlatform[Host]):
    name = "ionic"
    shared_chip = _CHIP
    published = _STARTER
    disturbances = of_family(flaps=[keys.LINK_PAUSE], drops=[keys.TRUST], possible=[*keys.DSCP, *keys.PCP])
    has_dcbx = False
    saves_on_apply = True  # the card may keep its QoS by itself


PLATFORM = Ionic(
    Parts(
        fit=lambda hardware, settings: fit.fit(settings, hardware.chip.max_mtu or fit.MAX_MTU),
        render=render.render,
        recognises=parse.recognises,
        parse=parse.parse,
        change=change.change,
        tally=counters.tally,
    )
)
