"""Link health, from the tables and the JSON that SONiC's commands print."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.shown import by_number, count, find, total
from dlnet_cfg.platforms.sonic.models import port_name
from dlnet_cfg.platforms.switch_health import Shown, light, link_downs, merged, never_stormed

GATE_COMMANDS = (
    "show interfaces counters",
    "show queue counters",
    "show priority-group drop counters",
    "show pfc counters",
    "pfcwd show stats",
)
COMMANDS = (
    *GATE_COMMANDS,
    "show interfaces status",
    "show interfaces counters fec-stats",
    "show queue wredcounters",
    "show priority-group watermark headroom",
    "show headroom-pool watermark",
    "pfcwd show config",
    "show interfaces transceiver eeprom --dom",
)

_SECTION = re.compile(r"^### (.+)\n", re.M)
_CELLS = re.compile(r" {2,}")
_STORMS = "STORM DETECTED/RESTORED"
_UNICAST = re.compile(r"(?:UC|ALL)([0-7])")
_QUEUE_COLUMNS = {"totalbytes": "Counter/bytes", "droppacket": "Drop/pkts", "ecnmarkedpacket": "EcnMarked/pkts"}
_MODULE = re.compile(r"^(Ethernet[0-9]+): SFP EEPROM detected", re.M)
_POWER = re.compile(r"^ +([RT])X([0-9]?)Power: (\S+?) ?dBm", re.M)
_COPPER = re.compile(r"passive_copper|Copper cable|BASE-CR")
_POOLS = re.compile(r"^Headroom pool maximum occupancy:\n.*\n-.*\n((?: *\w+ +\S+\n?)+)", re.M)
_PEAK = re.compile(r" ([0-9]{1,18})$", re.M)
_LIMITS = ("LowAlarm", "LowWarning", "HighWarning", "HighAlarm")


class _Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[dict[str, Any]]


def sections(text: str) -> dict[str, str]:
    """What our script printed, by command."""
    parts = _SECTION.split(text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def health(capture: Capture) -> dict[str, Counters]:
    texts = [shown.screen(text) for text in capture.values()]
    tables = [table for text in texts for reader in (_tables, _json_tables) for table in reader(text)]
    readers = (_totals, _links, _queues, _by_priority, _storms, _timers)
    parts = [part for reader in readers for table in tables for part in reader(table)]
    found = merged([*parts, *(part for text in texts for part in _modules(text))], port_name)
    if peaks := [int(peak) for text in texts for pools in _POOLS.findall(text) for peak in _PEAK.findall(pools)]:
        found = {port: replace(counters, headroom_pool_peak=max(peaks)) for port, counters in found.items()}
    return never_stormed(found) if any(_STORMS in table.headings for table in tables) else found


def for_gates(port: Counters) -> Counters:
    """A lossless packet is dropped on its way in, in the priority group that has its queue's number."""
    leaving, entering = port.drops or {}, port.ingress_drops or {}
    return replace(port, drops={n: leaving.get(n, 0) + entering.get(n, 0) for n in {*leaving, *entering}} or None)


def _tables(text: str) -> list[_Table]:
    tables: list[_Table] = []
    title = above = ""
    for line in map(str.strip, text.split("\n")):
        if line.startswith("---"):
            tables.append(_Table(title, _CELLS.split(above), []))
        elif tables and line.startswith("Ethernet") and len(cells := _CELLS.split(line)) == len(tables[-1].headings):
            tables[-1].rows.append(dict(zip(tables[-1].headings, cells, strict=True)))
        title, above = above, line
    return tables


def _json_tables(text: str) -> Iterator[_Table]:
    """`portstat -j` and `show queue counters --json`, as the tables that they stand for."""
    for _, data in shown.replies("", text):
        ports = {port: row for port, row in data.items() if isinstance(row, dict)}
        yield _Table("", ["IFACE"], [{**row, "IFACE": port} for port, row in ports.items() if "STATE" in row])
        queues = [
            {"Port": port, "TxQ": queue} | {column: shown.at(each, key) for key, column in _QUEUE_COLUMNS.items()}
            for port, row in ports.items()
            for queue, each in row.items()
        ]
        yield _Table("", ["Port", "TxQ"], queues)


def _totals(table: _Table) -> Shown:
    """FEC_SYMBOL_ERR is not read: it counts the symbols that FEC corrected, as it does on every healthy link."""
    for row in table.rows if table.headings[0] == "IFACE" else ():
        damaged, oversize = _input_errors(row)
        totals = Counters(
            up={"U": True, "D": False, "X": False}.get(str(row.get("STATE"))),
            packets=total(row.get(column) for column in ("RX_OK", "TX_OK")),
            fcs_errors=damaged,
            oversize=oversize,
            fec_uncorrectable=count(row.get("FEC_UNCORR")),
        )
        yield row["IFACE"], totals


def _input_errors(row: Mapping[str, Any]) -> tuple[int | None, int | None]:
    """Damaged and oversize frames. A RX_OVR above all that was lost counts frames that were forwarded."""
    errors, discards, oversize = (count(row.get(column)) for column in ("RX_ERR", "RX_DRP", "RX_OVR"))
    if oversize is not None and errors is not None and oversize <= errors:
        return errors - oversize, oversize
    return errors, oversize if oversize is not None and oversize <= (discards or 0) else None


def _links(table: _Table) -> Shown:
    for row in table.rows if table.headings[0] == "Interface" else ():
        up = {"up": True, "down": False}.get(row.get("Oper", "").lower())
        speed, downs = shown.speed(row.get("Speed")), link_downs(row.get("Flap Count"))
        yield row["Interface"], Counters(up=up, speed=speed, link_downs=downs)


def _queues(table: _Table) -> Shown:
    ports: dict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
    for row in table.rows if table.headings[:2] == ["Port", "TxQ"] else ():
        if queue := _UNICAST.fullmatch(row["TxQ"]):
            ports[row["Port"]].setdefault(queue[1], row)
    for port, queues in ports.items():
        sent, drops, marks = (
            by_number((queue, row.get(column)) for queue, row in queues.items()) for column in _QUEUE_COLUMNS.values()
        )
        yield port, Counters(tx_bytes=sent, drops=drops, marks=marks)


def _by_priority(table: _Table) -> Shown:
    """The tables of priority groups differ only in their titles."""
    for row in table.rows if {"PFC0", "PG0"} & set(table.headings) else ():
        port = row[table.headings[0]]
        counts = by_number((n, row.get(f"PFC{n}") or row.get(f"PG{n}")) for n in range(8))
        if table.headings[0] == "Port Rx":
            yield port, Counters(pauses_received=counts)
        elif table.headings[0] == "Port Tx":
            yield port, Counters(pauses_sent=counts)
        elif table.title.startswith("Ingress PG dropped packets"):
            yield port, Counters(ingress_drops=counts)
        elif table.title.startswith("Ingress headroom per PG"):
            yield port, Counters(headroom_peak=counts)


def _storms(table: _Table) -> Shown:
    ports: dict[str, dict[int, Mapping[str, str]]] = defaultdict(dict)
    for row in table.rows if _STORMS in table.headings else ():
        port, _, queue = row[table.headings[0]].partition(":")
        if (number := count(queue)) is not None:
            ports[port][number] = row
    for port, queues in ports.items():
        storms = total(row[_STORMS].partition("/")[0] for row in queues.values())
        stalled = tuple(queue for queue, row in queues.items() if row.get("STATUS") == "stormed")
        yield port, Counters(storms=storms, stalled=stalled)


def _timers(table: _Table) -> Shown:
    for row in table.rows if table.headings[0] == "PORT" else ():
        if milliseconds := count(row.get("DETECTION TIME")):
            yield row["PORT"], Counters(watchdog_detect=milliseconds * MILLISECOND)


def _modules(text: str) -> Shown:
    for heading, body in shown.blocks(text, _MODULE):
        limits = {way: [find(rf"^ +{way}xPower{name} *: (\S+?) ?dBm", body) for name in _LIMITS] for way in "RT"}
        lanes = tuple(
            each
            for way, lane, power in _POWER.findall(body)
            for each in light("rx" if way == "R" else "tx", lane, power, limits[way])
        )
        if _COPPER.search(body) and all(lane.low_alarm is None for lane in lanes):
            yield heading[1], Counters(light=())
        elif lanes:
            yield heading[1], Counters(light=lanes)
