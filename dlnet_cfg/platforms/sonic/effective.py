"""What CONFIG_DB means for each port."""

import re
from functools import cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold, Trust
from dlnet_cfg.platforms import hints, keysets
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.shares import whole_percents
from dlnet_cfg.platforms.sonic import buffers, gnmi, releases, tree, vocabulary
from dlnet_cfg.platforms.sonic.tree import Config, Path
from dlnet_cfg.platforms.sonic.view import Entry, PortView, UnreadableError, entry

_QOS_FIELDS = (*tree.REFERENCES, "pfc_enable", "pfcwd_sw_enable", "tc_to_dot1p_map", "mpls_tc_to_tc_map")
_SCHEDULER_FIELDS = ("type", "weight", "meter_type", "cir", "pir", "cbs", "pbs")
_WRED_FIELDS = (
    "ecn",
    *(f"wred_{colour}_enable" for colour in vocabulary.COLOURS),
    *(f"{c}_{name}" for c in vocabulary.COLOURS for name in ("min_threshold", "max_threshold", "drop_probability")),
)
_MARKS_GREEN = ("ecn_all", "ecn_green", "ecn_green_yellow", "ecn_green_red")
_ECN_MODES = (*_MARKS_GREEN, "ecn_none", "ecn_yellow", "ecn_red", "ecn_yellow_red")
_CLASSES = range(16)
_LEAST_POLL_MS = 100
_FEWEST_DATA_PORTS = 32


def read(config: Config, device: Device | None) -> Reading[Config]:
    views = [_port(config, name, device) for name in config.ports]
    hostname = config.metadata.get("hostname")
    return Reading(
        "sonic",
        hostname if isinstance(hostname, str) else None,
        {view.name: view.settings() for view in views},
        {view.name: view.origins for view in views},
        config,
        tree.digest(config.tables),
    )


def _port(config: Config, name: str, device: Device | None) -> PortView:
    port = PortView(config, name)
    port.set(keys.LINK_PAUSE, Duplex.OFF, ("PORT", name))
    with port.reading((keys.MTU,)):
        _mtu(port, device)
    with port.reading((*vocabulary.CLASSIFICATION, *keysets.QUEUES, *keysets.WATCHDOG)):
        if not config.is_whole and "BUFFER_POOL" in config.tables and "PORT_QOS_MAP" not in config.tables:
            raise UnreadableError("this file holds only buffers", ())
        _qos(port)
    buffers.read(port, device)
    port.set(keys.LOAD_BALANCING, "ecmp", ("PORT", name))
    gnmi.read(port)
    _policed(port)
    _service_port(port)
    _unbound(port, is_ours=bool(device and name in device.ports))
    return port


def _qos(port: PortView) -> None:
    with port.reading(vocabulary.CLASSIFICATION):
        port.qos.only(_QOS_FIELDS)
        paused = port.qos.priorities("pfc_enable")
        with port.reading(keys.PFC):
            _pauses(port, paused)
        with port.reading((keys.TRUST, *keysets.LANES)):
            _lanes(port, paused)
    with port.reading((keys.REWRITES_DSCP,)):
        _rewrites(port)
    with port.reading((*keysets.SCHEDULING, keys.SHAPED)):
        _scheduling(port)
    for number, marking in enumerate(vocabulary.MARKING):
        with port.reading(marking):
            _marking(port, number)
    with port.reading(keysets.WATCHDOG):
        _watchdog(port)


def mtu_rows(config: Config, name: str, device: Device | None) -> list[Path]:
    """The rows that bound a port's IP MTU: its own or its port-channel's, then those of its routed VLANs."""
    channels = config.groups("PORTCHANNEL_MEMBER", name)
    if not config.is_whole and device and name in device.ports:
        channels = channels or list(filter(None, [device.ports[name].attachment.bundle]))
    vlans = config.groups("VLAN_MEMBER", channels[0] if channels else name)
    routed = {key.partition("|")[0] for key in config.tables.get("VLAN_INTERFACE", ())}
    return [("PORTCHANNEL", channels[0]) if channels else ("PORT", name), *(("VLAN", v) for v in vlans if v in routed)]


def _mtu(port: PortView, device: Device | None) -> None:
    config = port.config
    rows = [Entry(config.row(*path), path) for path in mtu_rows(config, port.name, device)]
    if not config.is_whole and "mtu" not in rows[0].fields:
        raise UnreadableError("this file does not give the port's MTU", ())
    mtu, path = min((row.number("mtu", vocabulary.DEFAULT_MTU), row.at("mtu")) for row in rows)
    port.set(keys.MTU, mtu, path)
    port.set(keys.BRIDGED, bool(config.groups("VLAN_MEMBER", rows[0].path[1])), rows[0].path)


def _pauses(port: PortView, paused: frozenset[int]) -> None:
    own = entry(port.config, "PORT", port.name)
    asymmetric = own.word("pfc_asym", "off", ("on", "off")) == "on"
    stopped, queues = port.follow(port.qos, "pfc_to_queue_map"), port.follow(port.qos, "tc_to_queue_map")
    waits = bool(port.config.missing(port.qos.fields))  # the switch applies none of a row until it has all of its maps
    for priority, key in enumerate(keys.PFC):
        if priority in paused and waits:
            port.set(key, Duplex.OFF, port.qos.path, assumed=True)
        elif priority not in paused and asymmetric:
            port.set(key, Duplex.RX, own.at("pfc_asym"))
        elif priority not in paused:
            port.set(key, Duplex.OFF, port.qos.at("pfc_enable"))
        elif stopped and queues and stopped.number(priority, priority) != queues.number(priority, priority):
            port.set(key, Duplex.TX, stopped.at(priority))  # a pause that arrives stops another queue
        else:
            port.set(key, Duplex.ON, port.qos.at("pfc_enable"))


def _lanes(port: PortView, paused: frozenset[int]) -> None:
    maps = {field: port.follow(port.qos, field) for field in vocabulary.CLASSIFIERS}
    by_dscp, by_pcp = maps.values()
    if not by_dscp and not by_pcp:
        by_dscp = maps["dscp_to_tc_map"] = port.follow(entry(port.config, "PORT_QOS_MAP", "global"), "dscp_to_tc_map")
    trust = (Trust.BOTH if by_pcp else Trust.DSCP) if by_dscp else Trust.PCP if by_pcp else Trust.NONE
    where = port.qos.at("dscp_to_tc_map" if by_dscp else "dot1p_to_tc_map")
    port.set(keys.TRUST, trust, where, assumed=trust is Trust.NONE)
    regrouped = port.follow(port.qos, "pfc_to_pg_map")
    if regrouped and (odd := [each for each in sorted(paused) if regrouped.number(each, each) != each]):
        raise UnreadableError(f"PFC priority {odd[0]} pauses a group of another number", regrouped.at(odd[0]))
    absent = Entry({}, port.qos.path)
    queues, groups = (port.follow(port.qos, field) or absent for field in ("tc_to_queue_map", "tc_to_pg_map"))

    @cache
    def lane_of(number: int) -> tuple[Lane, bool]:
        """Of a traffic class, and whether both maps name it."""
        group = groups.number(number, vocabulary.LOSSY_GROUP, keys.PRIORITIES)
        lane = vocabulary.lane(number, group, queues.number(number, number, keys.QUEUES), paused)
        return lane, str(number) in queues.fields and str(number) in groups.fields

    for field, table in vocabulary.CLASSIFIERS.items():
        classes = maps[field] or absent
        classes.only({str(value) for value in range(len(table))})
        for value, key in enumerate(table):
            try:
                number = classes.number(value, 0, _CLASSES)
                lane, stated = lane_of(number)
            except UnreadableError as error:
                port.unread((key,), error)
                continue
            path = groups.at(number) if lane.priority != number else classes.at(value)
            port.set(key, lane, path, assumed=not (stated and str(value) in classes.fields))


def _rewrites(port: PortView) -> None:
    """That a port rewrites whenever it has such a map is unconfirmed."""
    rewrites = port.follow(port.qos, "tc_to_dscp_map") or Entry({}, port.qos.path)
    queues = port.follow(port.qos, "tc_to_queue_map") or Entry({}, port.qos.path)
    found = {(queues.number(each, each), rewrites.number(each, 0)) for each in _CLASSES if str(each) in rewrites.fields}
    port.set(keys.REWRITES_DSCP, tuple(sorted(found)), port.qos.at("tc_to_dscp_map"), assumed=bool(found))


def _scheduling(port: PortView) -> None:
    """A queue with no weight has the chip's least, which is counted as none."""
    rows, weights, shaped = {}, {}, {}
    for number in keys.QUEUES:
        queue = port.queue(number)
        queue.only(("scheduler", "wred_profile"))
        row = port.follow(queue, "scheduler") or Entry({}, queue.path)
        row.only(_SCHEDULER_FIELDS)
        strict = row.word("type", "WRR", ("WRR", "DWRR", "STRICT")) == "STRICT"
        port.set(keys.QUEUE[number].strict, strict, row.at("type"), assumed=not row.fields)
        if not strict:
            rows[number], weights[number] = row, row.number("weight", 0, range(256))
        if row.number("pir", 0):
            shaped[number] = row.at("pir")
    port.set(keys.SHAPED, frozenset(shaped), next(iter(shaped.values()), port.qos.path))
    total = sum(weights.values())
    shares = {number: 100 * weight / total if total else 100 / len(weights) for number, weight in weights.items()}
    for number, share in (whole_percents(shares) if total else shares).items():
        port.set(keys.QUEUE[number].share, float(share), rows[number].at("weight"), assumed=not weights[number])


def _marking(port: PortView, number: int) -> None:
    """Unmetered packets are green, and ECN does nothing for a colour whose WRED is off."""
    queue, holder = keys.QUEUE[number], port.queue(number)
    holder.only(("scheduler", "wred_profile"))
    row = port.follow(holder, "wred_profile") or Entry({}, holder.path)
    row.only(_WRED_FIELDS)
    enabled = row.word("wred_green_enable", "false", ("true", "false")) == "true"
    marks = row.word("ecn", "ecn_none", _ECN_MODES) in _MARKS_GREEN
    port.set(queue.wred, enabled and not marks, row.at("ecn"))
    port.set(queue.ecn, enabled and marks, row.at("ecn" if enabled else "wred_green_enable"))
    if enabled and marks:
        for key, name in ((queue.ecn_min, "green_min_threshold"), (queue.ecn_max, "green_max_threshold")):
            port.set(key, Threshold(row.number(name, 0), "bytes"), row.at(name), assumed=name not in row.fields)
        name = "green_drop_probability"
        port.set(queue.ecn_probability, float(row.number(name, 100, range(101))), row.at(name))


def _watchdog(port: PortView) -> None:
    config = port.config
    row, shared = entry(config, "PFC_WD", port.name), entry(config, "PFC_WD", "GLOBAL")
    if not row.fields:
        port.set(keys.WATCHDOG, False, row.path, assumed=not config.is_whole)
        return
    row.only((*vocabulary.TIMERS.values(), "action", "pfc_stat_history"))
    if config.watchdog_is_blind:
        port.set(keys.WATCHDOG, False, tree.POLLING, assumed=True)
        return
    # Older releases have no pfcwd_sw_enable, and watch every priority that has PFC.
    is_listed = "pfcwd_sw_enable" in port.qos.fields or releases.lists_watched_queues(config.release)
    if is_listed and not port.qos.priorities("pfc_enable") <= port.qos.priorities("pfcwd_sw_enable"):
        port.set(keys.WATCHDOG, False, port.qos.at("pfcwd_sw_enable"))
        return
    port.set(keys.WATCHDOG, True, row.path, assumed=not is_listed)
    for key, name in vocabulary.TIMERS.items():
        port.set(key, row.number(name, 0) * MILLISECOND, row.at(name), assumed=name not in row.fields)
    port.set(keys.WATCHDOG_ACTION, row.word("action", "drop", ("drop", "forward", "alert")), row.at("action"))
    poll = shared.number("POLL_INTERVAL", _LEAST_POLL_MS) * MILLISECOND
    port.set(keys.WATCHDOG_POLL, poll, shared.at("POLL_INTERVAL"), assumed="POLL_INTERVAL" not in shared.fields)


def _policed(port: PortView) -> None:
    """Which packets a rule matches is not read. Storm control covers no known unicast."""
    config = port.config
    channels = config.groups("PORTCHANNEL_MEMBER", port.name)
    names = [port.name, *channels, *config.groups("VLAN_MEMBER", channels[0] if channels else port.name)]
    for key, rule in config.tables.get("ACL_RULE", {}).items():
        if any("POLICER" in field.upper() for field in rule):
            bound = re.findall(r"[\w/]+", str(config.row("ACL_TABLE", key.partition("|")[0]).get("ports")))
            if any(name in bound for name in names):
                port.set(keys.POLICED, True, ("ACL_RULE", key), assumed=True)
                return
    port.set(keys.POLICED, False, port.qos.path)


def _service_port(port: PortView) -> None:
    """Many models end in two ports for management, which the stock QoS gives its maps but no field for PFC."""
    ports, fields = port.config.ports, port.qos.fields
    if port.name in ports[_FEWEST_DATA_PORTS:][-2:] and fields and not any(name.startswith("pfc") for name in fields):
        port.set(hints.OUTSIDE, True, port.qos.path)


def _unbound(port: PortView, *, is_ours: bool) -> None:
    """A port that no link names may be outside the fabric."""
    if port.dangling:
        port.set(keys.POLICY_MISSING, True, port.dangling)
        return
    rows = port.config.tables.get("PORT_QOS_MAP", {}).values()
    is_bare = not port.qos.fields and (is_ours or port.config.is_up(port.name))
    missing = is_bare and any(re.match("[0-7]", str(row.get("pfc_enable"))) for row in rows)
    port.set(keys.POLICY_MISSING, missing, port.qos.path, assumed=missing and not is_ours)
