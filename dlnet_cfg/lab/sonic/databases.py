"""The Redis databases, as keys and hashes."""

from __future__ import annotations

from collections.abc import Callable

from dlnet_cfg.lab.forwarding import QUEUES, Counters
from dlnet_cfg.lab.sonic import buffers, factory, ports
from dlnet_cfg.lab.sonic.console import Console
from dlnet_cfg.lab.sonic.tables import Row, number, row_of

Hashes = dict[str, dict[str, str]]

_FRAME = 1100  # bytes in a dropped or marked packet


def port_names(console: Console) -> list[str]:
    return sorted(console.switch.db.get("PORT", {}), key=lambda name: number(name.removeprefix("Ethernet")))


def neighbours(console: Console) -> dict[str, tuple[str, str]]:
    peers = {port.name: console.site.network.peer((console.spec.name, port.name)) for port in console.spec.ports}
    return {port: peer for port, peer in peers.items() if peer and console.port_is_up(port)}


def is_polled(console: Console, group: str) -> bool:
    return row_of(console.switch.db, "FLEX_COUNTER_TABLE", group).get("FLEX_COUNTER_STATUS") != "disable"


def port_stats(counters: Counters) -> dict[str, int]:
    stats = {
        "IF_IN_UCAST_PKTS": sum(counters.rx_packets),
        "IF_IN_OCTETS": sum(counters.rx_bytes),
        "IF_IN_ERRORS": counters.fcs_errors + counters.oversize,
        "IF_IN_FEC_CORRECTABLE_FRAMES": counters.fec_corrected,
        "IF_IN_FEC_NOT_CORRECTABLE_FRAMES": counters.fec_uncorrectable,
        "IF_IN_FEC_SYMBOL_ERRORS": counters.fec_corrected + counters.symbol_errors,
        "IF_IN_DISCARDS": sum(counters.drops),
        "ETHER_RX_OVERSIZE_PKTS": counters.oversize,
        "IF_OUT_UCAST_PKTS": sum(counters.tx_packets),
        "IF_OUT_OCTETS": sum(counters.tx_bytes),
        "IF_OUT_ERRORS": 0,
        "IF_OUT_DISCARDS": sum(counters.drops),
        "ETHER_TX_OVERSIZE_PKTS": 0,
    }
    for priority in range(QUEUES):
        stats[f"PFC_{priority}_RX_PKTS"] = counters.pause_rx[priority]
        stats[f"PFC_{priority}_TX_PKTS"] = counters.pause_tx[priority]
    return stats


def queue_stats(counters: Counters, queue: int) -> dict[str, int]:
    return {
        "PACKETS": counters.tx_packets[queue],
        "BYTES": counters.tx_bytes[queue],
        "DROPPED_PACKETS": counters.drops[queue],
        "DROPPED_BYTES": counters.drops[queue] * _FRAME,
        "WRED_DROPPED_PACKETS": 0,
        "WRED_DROPPED_BYTES": 0,
        "WRED_ECN_MARKED_PACKETS": counters.ecn_marks[queue],
        "WRED_ECN_MARKED_BYTES": counters.ecn_marks[queue] * _FRAME,
    }


def _hash(row: Row) -> dict[str, str]:
    """Redis has no empty hash and no list inside one."""
    lists = {f"{field}@": ",".join(value) for field, value in row.items() if isinstance(value, list)}
    return {field: value for field, value in row.items() if isinstance(value, str)} | lists or {"NULL": "NULL"}


def _config_db(console: Console) -> Hashes:
    return {f"{name}|{key}": _hash(row) for name, table in console.switch.db.items() for key, row in table.items()}


def _appl_db(console: Console) -> Hashes:
    db = console.switch.db
    profiles, groups = buffers.applied(db, console.switch.hardware)
    found = {f"BUFFER_POOL_TABLE:{name}": _hash(row) for name, row in db.get("BUFFER_POOL", {}).items()}
    found |= {f"BUFFER_PROFILE_TABLE:{name}": _hash(row) for name, row in profiles.items()}
    found |= {f"BUFFER_PG_TABLE:{key.replace('|', ':')}": {"profile": name} for key, name in groups.items()}
    for port in port_names(console):
        up = console.port_is_up(port)
        flaps = 2 * console.port_counters(port).link_downs + up  # it counts each change of state
        state = {"oper_status": "up" if up else "down", "flap_count": str(flaps)}
        found[f"PORT_TABLE:{port}"] = {"admin_status": "down", "mtu": "9100"} | _hash(db["PORT"][port]) | state
    for port, (device, far_port) in neighbours(console).items():
        found[f"LLDP_ENTRY_TABLE:{port}"] = {
            "lldp_rem_chassis_id": factory.mac(device),
            "lldp_rem_chassis_id_subtype": "4",
            "lldp_rem_port_desc": "",
            "lldp_rem_port_id": far_port,
            "lldp_rem_port_id_subtype": "5",
            "lldp_rem_sys_name": device,
        }
    return found


def _counters_db(console: Console) -> Hashes:
    found: Hashes = {f"COUNTERS_{kind}_NAME_MAP": {} for kind in ("PORT", "QUEUE", "PG")}
    polled = {group: is_polled(console, group) for group in ("PORT", "QUEUE", "PG_DROP")}
    has_wred = console.switch.hardware.branch >= 202505 and is_polled(console, "WRED_ECN_QUEUE")

    def add(kind: str, name: str, oid: int, prefix: str, stats: dict[str, int]) -> dict[str, str]:
        found[f"COUNTERS_{kind}_NAME_MAP"][name] = f"oid:{oid:#x}"
        row = found[f"COUNTERS:oid:{oid:#x}"] = {f"SAI_{prefix}_STAT_{stat}": str(n) for stat, n in stats.items()}
        return row

    for position, port in enumerate(port_names(console), 1):
        counters, watched = console.port_counters(port), ports.watched_queues(console.switch.db, port)
        add("PORT", port, 0x1 << 48 | position, "PORT", port_stats(counters) if polled["PORT"] else {})
        for queue in range(QUEUES):
            name, serial = f"{port}:{queue}", position * QUEUES + queue
            drops = {"DROPPED_PACKETS": counters.drops[queue]} if polled["PG_DROP"] else {}
            add("PG", name, 0x1A << 48 | serial, "INGRESS_PRIORITY_GROUP", drops)
            stats = queue_stats(counters, queue)
            stats = {stat: n for stat, n in stats.items() if (has_wred if "WRED" in stat else polled["QUEUE"])}
            row = add("QUEUE", name, 0x15 << 48 | serial, "QUEUE", stats)
            if queue in watched:
                row["PFC_WD_STATUS"] = "operational"
                for event in ("DETECTED", "RESTORED"):
                    row[f"PFC_WD_QUEUE_STATS_DEADLOCK_{event}"] = str(counters.storms[queue])
    return {key: row for key, row in found.items() if row}


DATABASES: dict[str, Callable[[Console], Hashes]] = {
    "APPL_DB": _appl_db,
    "COUNTERS_DB": _counters_db,
    "CONFIG_DB": _config_db,
}
