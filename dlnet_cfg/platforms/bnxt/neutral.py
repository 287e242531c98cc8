"""What a host's own state means in neutral settings."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.bnxt import congestion, udev
from dlnet_cfg.platforms.bnxt.state import CLASSES, CNP_TC, ROCE_TC, STRAY, Host, Nic
from dlnet_cfg.platforms.linux.neutral import Sheet, flow_control, reading
from dlnet_cfg.platforms.linux.qos import STRICT

_CNP_KEYS = (keys.CNP_DSCP, keys.CNP_PRIORITY)


def reading_of(host: Host, hostname: str | None, anywhere: Origin) -> Reading[Host]:
    fills = (flow_control, _trust, _lanes, _roce_entries, _strays, _queues, _cnp, _dcqcn, _udev_rule)
    return reading("bnxt", host, hostname, anywhere, fills)


def _number(host: Host, nic: Nic, name: str) -> tuple[int | None, Origin | None]:
    path = nic.congestion.path(name) if nic.congestion else ""
    return host.numbers.get(path), host.origins.get(path)


def _trust(sheet: Sheet, host: Host, nic: Nic) -> None:
    """The NIC has no such setting. It goes by DSCP once it has an entry, and may add a priority tag as well."""
    if nic.apps is None:
        sheet.lacks("app", [keys.TRUST])
        return
    no_tags, origin = _number(host, nic, congestion.NO_TAGS)
    if nic.apps.dscp and no_tags == 0:
        sheet.put(keys.TRUST, Trust.BOTH, origin)
    else:
        sheet.put(keys.TRUST, Trust.DSCP if nic.apps.dscp else Trust.PCP, nic.qos.origins["trust"])
    sheet.put(keys.FORCED_TOS, False, None)


def _lanes(sheet: Sheet, host: Host, nic: Nic) -> None:
    qos = nic.qos
    if qos.prio_tc is None:
        sheet.lacks("ets", keys.PCP)
    for priority, tc in enumerate(qos.prio_tc or ()):
        sheet.put(keys.PCP[priority], Lane(priority, tc), qos.origins[f"prio_tc.{priority}"])
    if nic.apps is not None and not nic.apps.dscp:
        return  # no DSCP leads anywhere
    if nic.apps is None or qos.prio_tc is None:
        sheet.lacks("app" if nic.apps is None else "ets", keys.DSCP)
        return
    crowded = len(nic.dscps(ROCE_TC)) > 1  # Broadcom supports one
    for dscp, key in enumerate(keys.DSCP):
        listed = [entry.priority for entry in nic.apps.dscp if entry.dscp == dscp]
        priority = listed[0] if listed else 0
        lane = Lane(priority, qos.prio_tc[priority])
        origin = qos.origins.get(f"dscp.{dscp}", qos.origins["trust"])
        sheet.put(key, lane, origin, assumed=not listed or (crowded and lane.queue == ROCE_TC))
        if len(listed) > 1:
            sheet.unknown[key] = (
                f"DSCP {dscp} has entries for priorities {' and '.join(map(str, listed))}, and nothing shows which is "
                f"in force; run `dcb app del dev {nic.port} dscp-prio {dscp}:PRIORITY` for each"
            )


def _roce_entries(sheet: Sheet, host: Host, nic: Nic) -> None:
    if nic.apps is None:
        sheet.lacks("app", [keys.UDP_PRIORITY, keys.STRAY_DSCP])
        return
    sheet.put(keys.UDP_PRIORITY, frozenset(nic.apps.udp), nic.qos.origins["trust"])
    if nic.qos.prio_tc is None:
        sheet.lacks("ets", [keys.STRAY_DSCP])
    else:
        sheet.put(keys.STRAY_DSCP, len(nic.dscps(ROCE_TC)) > 1, nic.qos.origins["trust"])


def _strays(sheet: Sheet, host: Host, nic: Nic) -> None:
    prio_tc = nic.qos.prio_tc
    for tc, key in STRAY.items():
        if prio_tc is None:
            sheet.lacks("ets", [key])
        elif prio_tc.count(tc) > 1 and (nic.qos.pfc is None or nic.apps is None):
            sheet.lacks("app" if nic.apps is None else "pfc", [key])
        else:
            sheet.put(key, nic.has_stray(tc), nic.qos.origins["prio_tc.0"])


def _udev_rule(sheet: Sheet, host: Host, nic: Nic) -> None:
    """Only the collect script's whole output shows both the rule and our files."""
    if sheet.values:  # an assumption alone is no reading
        sheet.put(udev.OVERWRITES, host.is_overwritten, host.origins.get(udev.CONF), assumed=host.installed is None)


def _queues(sheet: Sheet, host: Host, nic: Nic) -> None:
    qos = nic.qos
    shared = (tc for tc, scheduler in qos.classes.items() if scheduler.share)
    for tc in sorted({*CLASSES, *(qos.prio_tc or ()), *shared}):
        queue = keys.QUEUE[tc]
        if (scheduler := qos.classes.get(tc)) is None:
            sheet.lacks("ets", [queue.strict, queue.share])
            continue
        origin = qos.origins[f"classes.{tc}"]
        sheet.put(queue.strict, scheduler.algorithm == STRICT, origin)
        if scheduler.algorithm != STRICT:
            sheet.put(queue.share, scheduler.share, origin)
    if nic.shaped is not None:
        sheet.put(keys.SHAPED, nic.shaped, qos.origins["shaped"])


def _cnp(sheet: Sheet, host: Host, nic: Nic) -> None:
    qos = nic.qos
    if nic.apps is None or qos.prio_tc is None:
        sheet.lacks("app" if nic.apps is None else "ets", _CNP_KEYS)
        return
    if not nic.has_cnp_class:
        sheet.unknown.update(dict.fromkeys(_CNP_KEYS, "the firmware has no class for CNPs (fw_service_prof_type_sup)"))
        return
    listed = [priority for dscp, priority in nic.apps.dscp if dscp == nic.cnp_dscp and qos.prio_tc[priority] == CNP_TC]
    priority = max(listed or (n for n, tc in enumerate(qos.prio_tc) if tc == CNP_TC), default=0)
    sheet.put(keys.CNP_PRIORITY, priority, qos.origins[f"prio_tc.{priority}"], assumed=not listed)
    if nic.cnp_dscp is None and nic.dscps(CNP_TC):
        sheet.lacks("dcqcn", [keys.CNP_DSCP])
    else:
        origin = qos.origins.get(f"dscp.{nic.cnp_dscp}", qos.origins["trust"])
        sheet.put(keys.CNP_DSCP, nic.cnp_dscp or 0, origin, assumed=nic.cnp_dscp is None)


def _dcqcn(sheet: Sheet, host: Host, nic: Nic) -> None:
    """One switch serves all priorities. A sender whose packets cannot be marked is never slowed down."""
    (enabled, origin), (marks, other) = (_number(host, nic, name) for name in (congestion.ENABLE, congestion.MARKING))
    if enabled is None or marks is None:
        sheet.lacks("dcqcn", keys.DCQCN)
    else:
        for key in keys.DCQCN:
            sheet.put(key, Duplex.of(bool(enabled), bool(enabled and marks)), origin if marks >= enabled else other)
    for name in congestion.TUNING:
        value, origin = _number(host, nic, name)
        if value is None:
            sheet.lacks("dcqcn", [keys.dcqcn_raw(name)])
        else:
            sheet.put(keys.dcqcn_raw(name), value, origin)
