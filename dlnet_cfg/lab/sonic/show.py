"""`show`, and the counter tools behind it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

from dlnet_cfg.lab.forwarding import QUEUES
from dlnet_cfg.lab.linux.calls import Call, ToolError, lines
from dlnet_cfg.lab.sonic import factory, ports, tables
from dlnet_cfg.lab.sonic.console import Command, Console, arguments, dispatch, require_port
from dlnet_cfg.lab.sonic.databases import is_polled, neighbours, port_names, port_stats, queue_stats

# Each column's heading, its key in JSON and its counter.
_QUEUE_COLUMNS = (
    ("Counter/pkts", "totalpacket", "PACKETS"),
    ("Counter/bytes", "totalbytes", "BYTES"),
    ("Drop/pkts", "droppacket", "DROPPED_PACKETS"),
    ("Drop/bytes", "dropbytes", "DROPPED_BYTES"),
)
_WRED_COLUMNS = (
    ("WredDrp/pkts", "wreddroppacket", "WRED_DROPPED_PACKETS"),
    ("WredDrp/bytes", "wreddropbytes", "WRED_DROPPED_BYTES"),
    ("EcnMarked/pkts", "ecnmarkedpacket", "WRED_ECN_MARKED_PACKETS"),
    ("EcnMarked/bytes", "ecnmarkedbytes", "WRED_ECN_MARKED_BYTES"),
)
_PORT_COLUMNS = {
    f"{side}_{column}": stat
    for side, way in (("RX", "IN"), ("TX", "OUT"))
    for column, stat in {
        "OK": f"IF_{way}_UCAST_PKTS",
        "BPS": "",
        "UTIL": "",
        "ERR": f"IF_{way}_ERRORS",
        "DRP": f"IF_{way}_DISCARDS",
        "OVR": f"ETHER_{side}_OVERSIZE_PKTS",
    }.items()
}
_FEC_COLUMNS = {
    "FEC_CORR": "IF_IN_FEC_CORRECTABLE_FRAMES",
    "FEC_UNCORR": "IF_IN_FEC_NOT_CORRECTABLE_FRAMES",
    "FEC_SYMBOL_ERR": "IF_IN_FEC_SYMBOL_ERRORS",
}
_IN_FLIGHT = 4096  # bytes of headroom that a pause is taken to have used


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, left: bool = False) -> str:
    body = list(rows)
    widths = [max([len(name) + 2, *(len(row[i]) for row in body)]) for i, name in enumerate(headings)]
    pad = str.ljust if left else str.rjust
    every = (headings, ["-" * width for width in widths], *body)
    return lines(["  ".join(map(pad, row, widths)).rstrip() for row in every])


def show(console: Console, call: Call) -> str:
    recent: dict[str, Command] = {"queue wredcounters": wredstat} if console.switch.hardware.branch >= 202505 else {}
    return dispatch(_COMMANDS | recent, console, call)


def _count(value: int | None, polled: bool) -> str:
    return f"{value:,}" if polled and value is not None else "N/A"


def _queues(columns: Sequence[tuple[str, str, str]], group: str, console: Console, call: Call) -> str:
    """The multicast queues follow the unicast ones, and are idle."""
    given, names = arguments(call, "j,json p,port=", most=1)
    names = [require_port(console, name) for name in names or given.get("port", "").split()] or port_names(console)
    polled = is_polled(console, group)
    found: dict[str, dict[str, dict[str, str]]] = {}
    for port in names:
        counters = console.port_counters(port)
        stats = {f"UC{queue}": queue_stats(counters, queue) for queue in range(QUEUES)}
        stats |= {f"MC{QUEUES + queue}": dict.fromkeys(stats["UC0"], 0) for queue in range(QUEUES)}
        found[port] = {txq: {key: _count(row[stat], polled) for _, key, stat in columns} for txq, row in stats.items()}
    if "json" in given:
        stamped = {port: {"time": datetime.now().isoformat(), **queues} for port, queues in found.items()}
        return json.dumps(stamped, indent=2, sort_keys=True) + "\n"
    headings = ["Port", "TxQ", *(heading for heading, _, _ in columns)]
    return "".join(
        table(headings, ([port, txq, *row.values()] for txq, row in queues.items())) + "\n"
        for port, queues in found.items()
    )


queuestat = partial(_queues, _QUEUE_COLUMNS, "QUEUE")
wredstat = partial(_queues, _WRED_COLUMNS, "WRED_ECN_QUEUE")


def portstat(console: Console, call: Call) -> str:
    given, words = arguments(call, "j,json i,interface= f,fec-stats", most=call.args[:1].count("fec-stats"))
    columns = _FEC_COLUMNS if words or "fec-stats" in given else _PORT_COLUMNS
    names = given["interface"].split(",") if "interface" in given else port_names(console)
    polled, found = is_polled(console, "PORT"), {}
    for port in names:
        enabled = console.switch.db["PORT"][require_port(console, port)].get("admin_status") == "up"
        stats = port_stats(console.port_counters(port))
        found[port] = {"STATE": "U" if console.port_is_up(port) else "D" if enabled else "X"}
        found[port] |= {column: _count(stats.get(stat), polled) for column, stat in columns.items()}
    if "json" in given:
        return tables.dump(found)
    return table(["IFACE", "STATE", *columns], ([port, *row.values()] for port, row in found.items()))


def _by_priority(console: Console, first: str, prefix: str, counter: str, group: str) -> str:
    polled = is_polled(console, group)
    rows = (
        [port, *(_count(value, polled) for value in getattr(console.port_counters(port), counter))]
        for port in port_names(console)
    )
    return table([first, *(f"{prefix}{index}" for index in range(QUEUES))], rows)


def pfcstat(console: Console, call: Call) -> str:
    arguments(call)
    return "\n".join(
        _by_priority(console, f"Port {way}", "PFC", f"pause_{way.lower()}", "PORT") for way in ("Rx", "Tx")
    )


def _group_drops(console: Console, call: Call) -> str:
    arguments(call)
    return "Ingress PG dropped packets:\n" + _by_priority(console, "Port", "PG", "drops", "PG_DROP").replace(",", "")


def _headroom(console: Console, call: Call) -> str:
    arguments(call)
    rows = (
        [port, *(str(_IN_FLIGHT if sent else 0) for sent in console.port_counters(port).pause_tx)]
        for port in port_names(console)
    )
    return "Ingress headroom per PG:\n" + table(["Port", *(f"PG{group}" for group in range(QUEUES))], rows)


def _headroom_pool(console: Console, call: Call) -> str:
    arguments(call)
    pausing = sum(any(console.port_counters(port).pause_tx) for port in port_names(console))
    rows = [["ingress_lossless_pool", str(_IN_FLIGHT * pausing)]]
    return "Headroom pool maximum occupancy:\n" + table(["Pool", "Bytes"], rows)


def watchdog_config(console: Console, call: Call) -> str:
    _, names = arguments(call, most=len(call.args))
    rows = console.switch.db.get("PFC_WD", {})
    poll = rows.get("GLOBAL", {}).get("POLL_INTERVAL")
    fields = {"action": "drop", "detection_time": "N/A", "restoration_time": "infinite", "pfc_stat_history": "disable"}
    body = (
        [port, *(str(rows[port].get(field, default)) for field, default in fields.items())]
        for port in names or port_names(console)
        if port in rows
    )
    banner = f"Changed polling interval to {poll}ms\n" if poll else ""
    return banner + table(["PORT", "ACTION", "DETECTION TIME", "RESTORATION TIME", "HISTORY"], body)


def watchdog_stats(console: Console, call: Call) -> str:
    """A queue that has never stormed is listed only on request."""
    given, _ = arguments(call, "e,empty")
    rows = []
    for port in port_names(console):
        for queue in ports.watched_queues(console.switch.db, port):
            storms = console.port_counters(port).storms[queue]
            if storms or "empty" in given:
                rows.append([f"{port}:{queue}", "operational", f"{storms}/{storms}", *["0/0"] * 4])
    pairs = ["TX OK/DROP", "RX OK/DROP", "TX LAST OK/DROP", "RX LAST OK/DROP"]
    return table(["QUEUE", "STATUS", "STORM DETECTED/RESTORED", *pairs], rows)


def ecn(console: Console, call: Call) -> str:
    arguments(call)
    profiles = console.switch.db.get("WRED_PROFILE", {})
    return "".join(
        lines([f"Profile: {name}", *(f"{field:<23}  {value}" for field, value in row.items()), ""])
        for name, row in profiles.items()
    )


def _is_cabled(console: Console, port: str) -> bool:
    return any(each.name == port for each in console.spec.ports)


def _gigabits(console: Console, port: str) -> int:
    """As the link runs, or else as it is configured."""
    is_live = _is_cabled(console, port) and console.port_is_up(port)
    running = console.site.network.speed((console.spec.name, port)) if is_live else None
    return running // 10**9 if running else tables.number(console.switch.db["PORT"][port].get("speed")) // 1000


def _eeprom(console: Console, call: Call) -> str:
    given, names = arguments(call, "d,dom", most=1)
    chosen = [require_port(console, name) for name in names] or port_names(console)
    return "\n".join(lines(_module(console, port, with_light="dom" in given)) for port in chosen)


def _module(console: Console, port: str, *, with_light: bool) -> list[str]:
    if not _is_cabled(console, port):
        return [f"{port}: SFP EEPROM Not detected"]
    optic = console.site.network.optic((console.spec.name, port))
    powers = {"RX": f"{optic.rx:.4f}" if console.port_is_up(port) else "-inf", "TX": f"{optic.tx:.4f}"}
    limits = {
        "HighAlarm": optic.high_alarm,
        "HighWarning": optic.high_warning,
        "LowAlarm": optic.low_alarm,
        "LowWarning": optic.low_warning,
    }
    light = [
        f"{'':8}ChannelMonitorValues:",
        *(f"{'':16}{way}{lane}Power: {power}dBm" for way, power in powers.items() for lane in range(1, 5)),
        f"{'':8}ChannelThresholdValues:",
        *(f"{'':16}{way}Power{name:11}: {level:.4f}dBm" for way in ("Rx", "Tx") for name, level in limits.items()),
    ]
    return [f"{port}: SFP EEPROM detected", f"{'':8}Identifier: QSFP28 or later", *(light if with_light else ())]


def _status(console: Console, call: Call) -> str:
    _, names = arguments(call, most=1)
    bundles, rows = ports.bundles(console.switch.db), []
    for name in names or port_names(console):
        port = console.switch.db["PORT"][require_port(console, name)]
        speed, state = f"{_gigabits(console, name)}G", "up" if console.port_is_up(name) else "down"
        row = [name, port.get("lanes"), speed, port.get("mtu", "9100"), port.get("fec"), port.get("alias")]
        row += [bundles.get(name, "routed"), state, port.get("admin_status", "down"), None, port.get("pfc_asym")]
        rows.append([str(cell or "N/A") for cell in row])
    return table(
        ["Interface", "Lanes", "Speed", "MTU", "FEC", "Alias", "Vlan", "Oper", "Admin", "Type", "Asym PFC"], rows
    )


def _lldp_table(console: Console, call: Call) -> str:
    arguments(call)
    rows = [[port, *peer, "BR", ""] for port, peer in neighbours(console).items()]
    body = table(["LocalPort", "RemoteDevice", "RemotePortID", "Capability", "RemotePortDescr"], rows, left=True)
    legend = "Capability codes: (R) Router, (B) Bridge, (O) Other"
    return f"{legend}\n{body}{'-' * 50}\nTotal entries displayed:  {len(rows)}\n"


def lldpctl(console: Console, call: Call) -> str:
    """Its JSON has a list only where there are several neighbours."""
    given, _ = arguments(call, "f,format=")
    if given.get("format") != "json":
        raise ToolError("lab: only lldpctl -f json is emulated")
    found = [
        {
            port: {
                "via": "LLDP",
                "chassis": {device: {"id": {"type": "mac", "value": factory.mac(device)}}},
                "port": {"id": {"type": "ifname", "value": far_port}, "ttl": "120"},
            }
        }
        for port, (device, far_port) in neighbours(console).items()
    ]
    return tables.dump({"lldp": {"interface": found if found[1:] else found[0]} if found else {}})


def _version(console: Console, call: Call) -> str:
    arguments(call)
    return f"\nSONiC Software Version: SONiC.{console.switch.hardware.build}\n\n{_platform(console, call)}"


def _platform(console: Console, call: Call) -> str:
    arguments(call)
    hardware = console.switch.hardware
    return f"Platform: {hardware.platform}\nHwSKU: {hardware.hwsku}\nASIC: {hardware.asic}\nASIC Count: 1\n"


def _running(console: Console, call: Call) -> str:
    arguments(call)
    asn = tables.row_of(console.switch.db, "DEVICE_METADATA", "localhost").get("bgp_asn")
    return tables.dump({**console.switch.db, "bgpraw": f"router bgp {asn}\nexit\n" if asn else ""})


_COMMANDS: dict[str, Command] = {
    "ecn": ecn,
    "interfaces counters": portstat,
    "interfaces status": _status,
    "interfaces transceiver eeprom": _eeprom,
    "lldp table": _lldp_table,
    "pfc counters": pfcstat,
    "headroom-pool watermark": _headroom_pool,
    "pfcwd config": watchdog_config,
    "pfcwd stats": watchdog_stats,
    "platform summary": _platform,
    "priority-group drop counters": _group_drops,
    "priority-group watermark headroom": _headroom,
    "queue counters": queuestat,
    "runningconfiguration all": _running,
    "version": _version,
}
