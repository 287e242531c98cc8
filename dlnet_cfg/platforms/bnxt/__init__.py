"""Broadcom Thor2 NICs, under Broadcom's drivers or the distribution's."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Chip
from dlnet_cfg.platforms.base import Published, Starter
from dlnet_cfg.platforms.bnxt import change, counters, fit, parse, render
from dlnet_cfg.platforms.bnxt.state import Host
from dlnet_cfg.platforms.linux.disturbances import of_family
from dlnet_cfg.platforms.linux.platform import LinuxPlatform, Parts

_CHIP = Chip(max_mtu=fit.MAX_MTU, lossless_priorities=1)
_DEFAULTS = "the defaults of Broadcom's bnxt_re driver"
_STARTER = Starter(
    {
        "rdma": Published({"dscp": "26", "priority": "3"}, _DEFAULTS),
        "cnp": Published({"dscp": "48", "priority": "7"}, _DEFAULTS),
    },
    speeds={"thor2": 400 * 10**9},
)


class Bnxt(LinuxPlatform[Host]):
    name = "bnxt"
    shared_chip = _CHIP
    published = _STARTER
    disturbances = of_family(
        flaps=[key for queue in keys.QUEUE for key in (queue.strict, queue.share)],
        drops=[keys.LINK_PAUSE],
        possible=[keys.TRUST, keys.CNP_DSCP, keys.CNP_PRIORITY, *keys.DSCP, *keys.PCP],
    )


PLATFORM = Bnxt(
    Parts(
        fit=lambda _, settings: fit.fit(settings),
        render=render.render,
        recognises=parse.recognises,
        parse=parse.parse,
        change=change.change,
        tally=counters.tally,
    )
)
