"""Desired settings as a Thor2 will hold them."""

import difflib
from collections.abc import Iterator
from functools import lru_cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.bnxt import tables, udev
from dlnet_cfg.platforms.bnxt.congestion import MODE, TUNING
from dlnet_cfg.platforms.bnxt.layout import lay_out
from dlnet_cfg.platforms.bnxt.state import STRAY
from dlnet_cfg.platforms.linux import moderation
from dlnet_cfg.platforms.linux.fit import Draft, refuse
from dlnet_cfg.platforms.linux.limits import variable_limitations
from dlnet_cfg.platforms.linux.qos import Request

MIN_MTU, MAX_MTU = 68, 9500

_TABLES = (*keys.DSCP, *keys.PCP, *keys.PFC, *(key for queue in keys.QUEUE for key in (queue.strict, queue.share)))
_LONGEST_MODERATION = 65535  # microseconds
_SUPPORTED = frozenset(
    (
        *keys.HOST,
        *(keys.MTU, keys.TRUST, keys.LINK_PAUSE, keys.DCBX_WILLING, keys.RDMA_CM_TOS, keys.FORCED_TOS),
        *(keys.CNP_DSCP, keys.CNP_PRIORITY, *keys.DCQCN, *_TABLES),
        *(udev.OVERWRITES, *STRAY.values()),
    )
)
_FOR_SWITCHES = frozenset(key for queue in keys.QUEUE for key in queue) - _SUPPORTED
_PROBABILISTIC = 1  # DCQCN-P, the mode that Broadcom's script sets


@lru_cache(maxsize=1024)
def fit(settings: Settings) -> Fit:
    values = dict(settings.values)
    limitations: list[Limitation] = []
    for step in (_unsupported, _mtu, _trust, _pfc, lay_out, _dcqcn, _raw, _dcbx):
        limitations += step(values)
    limitations += moderation.fit("bnxt", _LONGEST_MODERATION, values)
    for limitation in variable_limitations(settings):
        limitations.append(refuse(values, limitation.key, limitation.message, limitation.fix))
    if keys.FORCED_TOS in values:
        values[keys.FORCED_TOS] = False  # the NIC has nothing that overrides a job's class
    values |= _implied(Request.of(Settings(values)))
    return Fit(Settings(values, settings.unknown, settings.assumed), tuple(limitations))


def _implied(request: Request) -> Draft:
    """What comes with owning the tables."""
    strays: Draft = {key: False for tc, key in STRAY.items() if tc in request.prio_tc.values()}
    return strays | {udev.OVERWRITES: False} if tables.is_asked_for(request) else {}


def _unsupported(values: Draft) -> Iterator[Limitation]:
    passed_on = (keys.FACT, keys.JOB_ENV, keys.DCQCN_RAW)
    for key in [key for key in values if key not in _SUPPORTED and not key.startswith(passed_on)]:
        if key in _FOR_SWITCHES or key.startswith(keys.WATCHDOG):
            del values[key]
        elif key.startswith("dcqcn."):
            fix = "Set it to null for these hosts, and give Broadcom's own numbers under `dcqcn: {raw: {bnxt: ...}}`."
            yield refuse(values, key, f"{key} cannot be set on bnxt, whose units are not confirmed", fix)
        else:
            yield refuse(values, key, f"{key} cannot be set on bnxt", "Leave it out for these hosts.")


def _mtu(values: Draft) -> Iterator[Limitation]:
    if not MIN_MTU <= values.get(keys.MTU, MAX_MTU) <= MAX_MTU:
        message = f"bnxt takes an MTU from {MIN_MTU} to {MAX_MTU}, not {values[keys.MTU]}"
        yield refuse(values, keys.MTU, message, "Give the hosts an MTU of their own in an override.")


def _trust(values: Draft) -> Iterator[Limitation]:
    """Any DSCP entry makes the NIC go by DSCP."""
    trust, fix = values.get(keys.TRUST), "Set trust to dscp for the hosts."
    if trust in (Trust.PCP, Trust.NONE):
        yield refuse(values, keys.TRUST, f"this release sets bnxt to go by DSCP only, so trust cannot be {trust}", fix)
    elif trust or any(key in values for key in keys.DSCP):
        values[keys.TRUST] = Trust.DSCP
        if trust is Trust.BOTH:
            yield Limitation("setting-approximated", keys.TRUST, "bnxt goes by DSCP, so both becomes dscp", fix)


def _pfc(values: Draft) -> Iterator[Limitation]:
    for key in keys.PFC:
        if values.get(key) in (Duplex.RX, Duplex.TX):
            yield refuse(values, key, "bnxt cannot run PFC in one direction only", "Turn PFC on or off.")


def _dcqcn(values: Draft) -> Iterator[Limitation]:
    owned = [key for key in keys.DCQCN if key in values]
    for key in owned[::-1]:
        if values[key] != values[owned[0]] or values[key] in (Duplex.RX, Duplex.TX):
            message = "bnxt has one switch for DCQCN, for all priorities and both directions"
            yield refuse(values, key, message, "Turn DCQCN on or off for the whole port.")
    if any(values.get(key) is Duplex.ON for key in owned):
        values.setdefault(keys.dcqcn_raw(MODE), _PROBABILISTIC)


def _raw(values: Draft) -> Iterator[Limitation]:
    for key in [key for key in values if key.startswith(keys.DCQCN_RAW)]:
        name = key.removeprefix(keys.DCQCN_RAW)
        most = 1 if name == MODE else 2**32 - 1
        if name not in TUNING:
            nearest = difflib.get_close_matches(name, TUNING, 1, 0)[0]
            yield refuse(values, key, f"bnxt has no DCQCN parameter {name}", f"The nearest name is {nearest}.")
        elif not 0 <= values[key] <= most:
            yield refuse(values, key, f"bnxt cannot set {name} to {values[key]}", f"Give a value from 0 to {most}.")


def _dcbx(values: Draft) -> Iterator[Limitation]:
    if values.get(keys.DCBX_WILLING):
        yield refuse(values, keys.DCBX_WILLING, "bnxt cannot be made willing from the host", "Set it in firmware.")
    elif any(key in values for key in _TABLES):
        values[keys.DCBX_WILLING] = False
