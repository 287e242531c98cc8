"""A port's DCB tables once a request is met. The `plan_tables` of the apply script follows the same rules."""

from collections.abc import Mapping
from dataclasses import replace

from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.bnxt.state import CNP_TC, OTHER_TC, ROCE_TC, Apps, Nic
from dlnet_cfg.platforms.linux.fit import whole_percents
from dlnet_cfg.platforms.linux.qos import ETS, NOT_STRICT, Request, Scheduler


def is_asked_for(request: Request) -> bool:
    return bool(request.trust or request.dscp or request.prio_tc or request.classes or request.pfc)


def roce_priority(request: Request) -> int | None:
    return next((priority for priority, tc in reversed(list(request.prio_tc.items())) if tc == ROCE_TC), None)


def granted(nic: Nic, request: Request, cnp_dscp: int | None, udp: frozenset[int] | None) -> Nic:
    if not is_asked_for(request) and cnp_dscp is None and udp is None:
        return nic
    held = nic.qos
    if nic.apps is None or held.prio_tc is None or held.pfc is None:
        raise CannotChangeError(f"the DCB tables of {nic.port} could not be read whole")
    pfc = tuple(request.pfc.get(priority, on) for priority, on in enumerate(held.pfc))
    prio_tc = _placed(held.prio_tc, request.prio_tc, pfc)
    qos = replace(held, pfc=pfc, prio_tc=prio_tc, classes=_scheduled(held.classes, request.classes))
    if qos != held:
        _require_writable(nic.port, held.classes, qos.classes)
        if len({tc for tc, on in zip(prio_tc, pfc, strict=True) if on}) > 1:
            raise CannotChangeError(f"{nic.port} would have PFC in two traffic classes, and it has one lossless class")
    apps = _classified(nic.apps, request, prio_tc)
    new = replace(nic, qos=qos, apps=apps if udp is None else Apps.of(apps.dscp, udp))
    if (new.qos.prio_tc, new.apps, cnp_dscp or nic.cnp_dscp) == (held.prio_tc, nic.apps, nic.cnp_dscp):
        return new
    roce, cnp = _chosen(new.dscps(ROCE_TC), nic.roce_dscp), _chosen(new.dscps(CNP_TC), cnp_dscp, nic.cnp_dscp)
    return replace(new, roce_dscp=roce, cnp_dscp=cnp)


def _chosen(dscps: list[int], *preferred: int | None) -> int | None:
    return next((dscp for dscp in preferred if dscp in dscps), max(dscps, default=None))


def _placed(held: tuple[int, ...], asked: Mapping[int, int], pfc: tuple[bool, ...]) -> tuple[int, ...]:
    """RoCE and CNPs have one priority each. The one that they leave stays for as long as it has PFC."""
    taken = {ROCE_TC, CNP_TC}.intersection(asked.values())
    return tuple(asked.get(n, OTHER_TC if tc in taken and not pfc[n] else tc) for n, tc in enumerate(held))


def _scheduled(held: Mapping[int, Scheduler], asked: Mapping[int, Scheduler]) -> Mapping[int, Scheduler]:
    """With no shares asked for, those that the NIC has stay while they add up; otherwise they become equal."""
    classes = dict(held)
    for tc, scheduler in asked.items():
        classes[tc] = Scheduler(ETS, held[tc].share) if scheduler.algorithm == NOT_STRICT else scheduler
    if classes == held or _adds_up(classes) or any(scheduler.algorithm == ETS for scheduler in asked.values()):
        return classes
    equal = whole_percents({tc: 1 for tc, scheduler in classes.items() if scheduler.algorithm == ETS}, 100)
    return classes | {tc: Scheduler(ETS, share) for tc, share in equal.items()}


def _adds_up(classes: Mapping[int, Scheduler]) -> bool:
    shares = [scheduler.share for scheduler in classes.values() if scheduler.algorithm == ETS]
    return not shares or (all(shares) and sum(shares) == 100)


def _require_writable(port: str, old: Mapping[int, Scheduler], new: Mapping[int, Scheduler]) -> None:
    if not _adds_up(new):
        raise CannotChangeError(f"the ETS shares of {port} would not total 100%, with some for every class")
    if not _adds_up(old):
        raise CannotChangeError(f"the ETS shares of {port} do not total 100%, so dcb could not put them back")


def _classified(held: Apps, request: Request, prio_tc: tuple[int, ...]) -> Apps:
    """A DSCP needs no entry to reach priority 0 in TC0."""
    if request.trust is Trust.PCP:
        return held._replace(dscp=())
    entries: list[tuple[int, int]] = [
        each for each in held.dscp if request.dscp.get(each.dscp) in (None, each.priority)
    ]
    entries += [(dscp, n) for dscp, n in request.dscp.items() if n or prio_tc[n] != OTHER_TC]
    if request.trust and not entries:
        entries = [(0, 0)]
    roce = roce_priority(request)
    return Apps.of(entries, held.udp if roce is None else [roce])
