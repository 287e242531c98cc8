"""The steps of fitting that are the same for every NIC family, but for its name and its figures."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.linux import moderation
from dlnet_cfg.platforms.linux.fit import Draft, refuse
from dlnet_cfg.platforms.linux.limits import variable_limitations

Step = Callable[[Draft], Iterable[Limitation]]

SCHEDULING = tuple(key for queue in keys.QUEUE for key in (queue.strict, queue.share))
# What every family can be asked for.
SUPPORTED = frozenset(
    (
        *(keys.MTU, keys.TRUST, keys.LINK_PAUSE, keys.DCBX_WILLING, keys.RDMA_CM_TOS, keys.FORCED_TOS),
        *(*keys.HOST, *keys.DSCP, *keys.PCP, *keys.PFC, *keys.DCQCN, *SCHEDULING),
    )
)

_MIN_MTU = 68
_FOR_SWITCHES = frozenset(key for queue in keys.QUEUE for key in queue) - SUPPORTED


def fit(family: str, settings: Settings, steps: Iterable[Step], longest_moderation: int) -> Fit:
    """Takes the family's steps, and then those of the host. `longest_moderation` is in microseconds."""
    values = dict(settings.values)
    limitations = [limitation for step in steps for limitation in step(values)]
    limitations += moderation.fit(family, longest_moderation, values)
    limitations += (refuse(values, each.key, each.message, each.fix) for each in variable_limitations(settings))
    return Fit(Settings(values, settings.unknown, settings.assumed), tuple(limitations))


def unsupported(values: Draft, supported: Collection[str], *passed_on: str) -> list[keys.Key[Any]]:
    """Drops what only a switch has, and returns what else the family must refuse. `passed_on` are keys' prefixes."""
    for key in [key for key in values if key in _FOR_SWITCHES or key.startswith(keys.WATCHDOG)]:
        del values[key]
    prefixes = (keys.FACT, keys.JOB_ENV, *passed_on)
    return [key for key in values if key not in supported and not key.startswith(prefixes)]


def cannot_set(family: str, values: Draft, key: keys.Key[Any]) -> Limitation:
    return refuse(values, key, f"{key} cannot be set on {family}", "Leave it out for these hosts.")


def mtu(family: str, most: int, values: Draft) -> Iterator[Limitation]:
    if not _MIN_MTU <= values.get(keys.MTU, most) <= most:
        message = f"{family} takes an MTU from {_MIN_MTU} to {most}, not {values[keys.MTU]}"
        yield refuse(values, keys.MTU, message, "Give the hosts an MTU of their own in an override.")


def one_marking(family: str, values: Draft) -> Iterator[Limitation]:
    fix = "Set trust to dscp or pcp for the hosts."
    if values.get(keys.TRUST) is Trust.BOTH:
        values[keys.TRUST] = Trust.DSCP
        yield Limitation("setting-approximated", keys.TRUST, f"{family} trusts one marking, so both becomes dscp", fix)
    elif values.get(keys.TRUST) is Trust.NONE:
        yield refuse(values, keys.TRUST, f"{family} always trusts either DSCP or PCP", fix)


def two_way_pfc(family: str, values: Draft) -> Iterator[Limitation]:
    for key in keys.PFC:
        if values.get(key) in (Duplex.RX, Duplex.TX):
            yield refuse(values, key, f"{family} cannot run PFC in one direction only", "Turn PFC on or off.")
