"""Desired settings as a Thor2 will hold them."""

import difflib
from collections.abc import Iterator
from functools import lru_cache, partial

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.bnxt import tables, udev
from dlnet_cfg.platforms.bnxt.congestion import MODE, TUNING
from dlnet_cfg.platforms.bnxt.layout import lay_out
from dlnet_cfg.platforms.bnxt.state import STRAY
from dlnet_cfg.platforms.linux import steps
from dlnet_cfg.platforms.linux.fit import Draft, refuse
from dlnet_cfg.platforms.linux.qos import Request

MAX_MTU = 9500

_TABLES = (*keys.DSCP, *keys.PCP, *keys.PFC, *steps.SCHEDULING)
_LONGEST_MODERATION = 65535  # microseconds
_IMPLIED: tuple[str, ...] = (udev.OVERWRITES, keys.UDP_PRIORITY, keys.STRAY_DSCP, *STRAY.values())
_SUPPORTED = steps.SUPPORTED | {keys.CNP_DSCP, keys.CNP_PRIORITY, *_IMPLIED}
_PROBABILISTIC = 1  # DCQCN-P, the mode that Broadcom's script sets


@lru_cache(maxsize=1024)
def fit(settings: Settings) -> Fit:
    mtu, pfc = partial(steps.mtu, "bnxt", MAX_MTU), partial(steps.two_way_pfc, "bnxt")
    own = (_unsupported, mtu, _trust, pfc, lay_out, _dcqcn, _raw, _dcbx)
    fitted = steps.fit("bnxt", settings, own, _LONGEST_MODERATION)
    values = dict(fitted.settings.values)
    if keys.FORCED_TOS in values:
        values[keys.FORCED_TOS] = False  # the NIC has nothing that overrides a job's class
    values |= _implied(Request.of(Settings(values)))
    return Fit(Settings(values, settings.unknown, settings.assumed), fitted.limitations)


def _implied(request: Request) -> Draft:
    """What comes with owning the tables."""
    if not tables.is_asked_for(request):
        return {}
    implied: Draft = {key: False for tc, key in STRAY.items() if tc in request.prio_tc.values()}
    if (roce := tables.roce_priority(request)) is not None:
        implied[keys.UDP_PRIORITY] = frozenset({roce})
        # Where the whole map is owned, a second DSCP is drift of its own entry.
        if roce in request.dscp.values() and len(request.dscp) < len(keys.DSCP):
            implied[keys.STRAY_DSCP] = False
    return implied | {udev.OVERWRITES: False}


def _unsupported(values: Draft) -> Iterator[Limitation]:
    for key in steps.unsupported(values, _SUPPORTED, keys.DCQCN_RAW):
        if key.startswith("dcqcn."):
            fix = "Set it to null for these hosts, and give Broadcom's own numbers under `dcqcn: {raw: {bnxt: ...}}`."
            yield refuse(values, key, f"{key} cannot be set on bnxt, whose units are not confirmed", fix)
        else:
            yield steps.cannot_set("bnxt", values, key)


def _trust(values: Draft) -> Iterator[Limitation]:
    """Any DSCP entry makes the NIC go by DSCP."""
    trust, fix = values.get(keys.TRUST), "Set trust to dscp for the hosts."
    if trust in (Trust.PCP, Trust.NONE):
        yield refuse(values, keys.TRUST, f"this release sets bnxt to go by DSCP only, so trust cannot be {trust}", fix)
    elif trust or any(key in values for key in keys.DSCP):
        values[keys.TRUST] = Trust.DSCP
        if trust is Trust.BOTH:
            yield Limitation("setting-approximated", keys.TRUST, "bnxt goes by DSCP, so both becomes dscp", fix)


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
