"""Desired settings as a ConnectX will hold them."""

import difflib
import math
from collections.abc import Iterator
from functools import lru_cache, partial

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.linux import steps
from dlnet_cfg.platforms.linux.fit import Draft, refuse, whole_percents
from dlnet_cfg.platforms.mlx5.dcqcn import PARAMETERS, Parameter

MAX_MTU = 9978

_LONGEST_MODERATION = 4095  # microseconds
_SUPPORTED = steps.SUPPORTED.union(parameter.key for parameter in PARAMETERS.values())


@lru_cache(maxsize=1024)
def fit(settings: Settings) -> Fit:
    mtu, trust = partial(steps.mtu, "mlx5", MAX_MTU), partial(steps.one_marking, "mlx5")
    own = (_raw, _unsupported, mtu, trust, _lanes, _pause, _shares, _dcqcn, _dcbx)
    return steps.fit("mlx5", settings, own, _LONGEST_MODERATION)


def _raw(values: Draft) -> Iterator[Limitation]:
    """A parameter that has a neutral name goes by it, so that the rules see it and it drifts once."""
    for key in [key for key in values if key.startswith(keys.DCQCN_RAW)]:
        name = key.removeprefix(keys.DCQCN_RAW)
        parameter = PARAMETERS.get(name)
        if parameter is None:
            nearest = difflib.get_close_matches(name, PARAMETERS, 1, 0)[0]
            yield refuse(values, key, f"mlx5 has no DCQCN parameter {name}", f"The nearest name is {nearest}.")
        elif not parameter.least <= values[key] <= parameter.most:
            fix = f"Give a value from {parameter.least} to {parameter.most}."
            yield refuse(values, key, f"mlx5 cannot set {name} to {values[key]}", fix)
        elif parameter.neutral:
            meant = parameter.scale.neutral(values[key])
            if (named := values.setdefault(parameter.key, meant)) == meant:
                del values[key]
            else:
                show = parameter.scale.show
                message = f"{name} is {parameter.key}, which is set both to {show(meant)} and to {show(named)}"
                yield refuse(values, key, message, f"Remove {name}.")


def _unsupported(values: Draft) -> Iterator[Limitation]:
    for key in steps.unsupported(values, _SUPPORTED):
        yield steps.cannot_set("mlx5", values, key)


def _lanes(values: Draft) -> Iterator[Limitation]:
    """The NIC has two tables, DSCP to priority and priority to traffic class. Each entry is left in one key."""
    queues: dict[int, int] = {}
    refused = set()
    for key in [key for key in keys.DSCP if key in values]:
        priority, queue = lane = values[key]
        if queues.setdefault(priority, queue) != queue:
            message = f"mlx5 gives a priority one queue, but priority {priority} has {queues[priority]} and {queue}"
            limitation = refuse(values, key, message, "Give the classes of one priority the same queue.")
            if lane not in refused:
                refused.add(lane)
                yield limitation
    # Any DSCP entry would switch the NIC to DSCP trust.
    by_pcp = values.get(keys.TRUST) is Trust.PCP
    if by_pcp:
        for key in keys.DSCP:
            values.pop(key, None)
    for priority, key in enumerate(keys.PCP):
        if priority in queues and not by_pcp:
            values.pop(key, None)
        elif priority in queues or key in values:
            values[key] = Lane(priority, queues[priority] if priority in queues else values[key].queue)


def _pause(values: Draft) -> Iterator[Limitation]:
    yield from steps.two_way_pfc("mlx5", values)
    if any(values.get(key) is Duplex.ON for key in keys.PFC):
        values.setdefault(keys.LINK_PAUSE, Duplex.OFF)  # the NIC cannot have both


def _takers(values: Draft, rest: list[int]) -> list[int]:
    """Of the queues with no share, those that may carry traffic, and so are given what the shares leave over."""
    table = keys.PCP if values.get(keys.TRUST) is Trust.PCP else keys.DSCP
    if named := [queue for queue in rest if keys.QUEUE[queue].strict in values]:
        return named
    if all(key in values for key in table):
        return [queue for queue in rest if any(values[key].queue == queue for key in table)]
    return rest


def _shares(values: Draft) -> Iterator[Limitation]:
    """ETS is one table that must total 100, so to own one share is to own them all."""
    shared = [queue for queue in keys.QUEUES if not values.get(keys.QUEUE[queue].strict)]
    asked = {queue: values[keys.QUEUE[queue].share] for queue in shared if keys.QUEUE[queue].share in values}
    total = sum(asked.values())
    if not asked or total > 100 + 1e-6:
        return
    rest = [queue for queue in shared if queue not in asked]
    takers = _takers(values, rest)
    if not total and not takers:
        return
    ours = max(round(total), sum(share > 0 for share in asked.values())) if takers else 100
    whole = (whole_percents(asked, ours) if ours else {}) | whole_percents(dict.fromkeys(takers, 1), 100 - ours)
    for queue in shared:
        values[keys.QUEUE[queue].strict] = False
        values[keys.QUEUE[queue].share] = share = whole.get(queue, 0)
        if queue in asked and not math.isclose(share, asked[queue]):
            message = f"mlx5 takes whole percents that total 100, so {asked[queue]:.4g}% becomes {share}%"
            fix = "Write shares as whole percents that total 100."
            yield Limitation("setting-approximated", keys.QUEUE[queue].share, message, fix)


def _dcqcn(values: Draft) -> Iterator[Limitation]:
    for parameter in PARAMETERS.values():
        if parameter.neutral and parameter.key in values:
            yield from _round(values, parameter)


def _round(values: Draft, parameter: Parameter) -> Iterator[Limitation]:
    key, scale = parameter.key, parameter.scale
    asked = values[key]
    exact = scale.native(asked)
    if not parameter.least - 1 < exact < parameter.most + 1:
        low, high = sorted(scale.neutral(limit) for limit in (parameter.least, parameter.most))
        fix = f"Give a value from {scale.show(low)} to {scale.show(high)}."
        yield refuse(values, key, f"mlx5 cannot set {key} to {scale.show(asked)}", fix)
        return
    # Zero switches a mechanism off, which is not near any other value.
    values[key] = held = scale.neutral(min(max(round(exact), parameter.least, int(exact > 0)), parameter.most))
    if held != asked:
        message = f"mlx5 rounds {key} from {scale.show(asked)} to {scale.show(held)}"
        yield Limitation("setting-approximated", key, message, f"Write {scale.show(held)}.")


def _dcbx(values: Draft) -> Iterator[Limitation]:
    """A NIC that is willing takes the switch's PFC and ETS at the next link-up, over ours."""
    if values.get(keys.DCBX_WILLING):
        yield refuse(values, keys.DCBX_WILLING, "mlx5 cannot be made willing from the host", "Set it in firmware.")
    elif any(key in values for key in (*keys.PFC, *keys.DSCP, *keys.PCP, *(queue.strict for queue in keys.QUEUE))):
        values[keys.DCBX_WILLING] = False
