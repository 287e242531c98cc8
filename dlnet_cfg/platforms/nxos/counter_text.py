"""Link health from the text of show commands."""

import re
from collections.abc import Iterable

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms.shown import as_sum, blocks, by_number, count, find, rows, speed, total
from dlnet_cfg.platforms.switch_health import Shown, light

DROPS = ("WRED/AFD & Tail Drop Pkts", "WD & Tail Drop Pkts", "Dropped Pkts")

_PORT = r"(?:Eth|Po|port-channel)[a-z]*[0-9/]+"
_LINK = re.compile(rf"^({_PORT}) is (up|down)\b.*(?:\nadmin state.*)?", re.M)
_ALONE = re.compile(rf"^({_PORT})$", re.M)
_MODULE_END = re.compile(r"^(?!Lane Number|DOM is)\S", re.M)
_LANE = re.compile(r"^Lane Number: ?([0-9]+)", re.M)
_LIMIT = r" +(\S+) dBm"
_POWER = re.compile(rf"^ +([RT])x Power +(\S+) dBm(?: +[+-]+)?(?:{_LIMIT * 4})?", re.M)
_QUEUING = re.compile(rf"^(?:Egress|Ingress) Queuing for ({_PORT})", re.M)
_PROMPT = re.compile(r"^[\w.()-]+#(?: *show|$)", re.M)
_GROUP = re.compile(r"^\| +([A-Z ]{0,12}?)QOS GROUP ?([0-9]*)", re.M)
_STATISTIC = re.compile(r"^\| *([A-Z][^|\n]{1,40}?) \| *([0-9]+)\|", re.M)
_PAUSE_ROW = re.compile(r"^ +([0-7]) +\S+ +(?:Ina|A)ctive +([0-9]+) +(?:Ina|A)ctive +([0-9]+)$", re.M)
_PAUSE_SUMS = re.compile(rf"^({_PORT}) +(?:On|Off|Auto) +(?:On|Off)(?: *\(\w+\))? +([0-9]+) +([0-9]+)$", re.M)


def is_copper(module_type: str) -> bool:
    return bool(re.search(r"-(?:CR[0-9]?|A?CU[0-9.]*M?|PCC|COPPER)\b|base-T\b", module_type, re.I))


def links(text: str) -> Shown:
    for heading, body in blocks(text, _LINK):
        link = Counters(
            up=heading[2] == "up",
            speed=speed(find(r"-duplex, ([0-9]+ [GM]b/s)", body)),
            link_downs=count(find(r"\b([0-9]+) interface resets", body)),
            packets=total(re.findall(r"\b([0-9]+) (?:in|out)put packets", body)),
            fcs_errors=count(find(r"giants +([0-9]+) CRC", body)),
            oversize=count(find(r"runts +([0-9]+) giants", body)),
        )
        yield heading[1], link


def _errors(text: str) -> Shown:
    for row in rows(text, "Port"):
        if row.keys() & {"FCS-Err", "Symbol-Err"}:
            fcs, symbol, giants = (count(row.get(name)) for name in ("FCS-Err", "Symbol-Err", "Giants"))
            yield row["Port"], Counters(fcs_errors=fcs, symbol_errors=symbol, oversize=giants)


def _modules(text: str) -> Shown:
    for heading, body in blocks(text, _ALONE, _MODULE_END):
        parts = ["1", *_LANE.split(body)]
        lanes = tuple(
            each
            for lane, table in zip(parts[::2], parts[1::2], strict=True)
            for way, power, high_alarm, low_alarm, high_warning, low_warning in _POWER.findall(table)
            for each in light(
                "rx" if way == "R" else "tx", lane, power, (low_alarm, low_warning, high_warning, high_alarm)
            )
        )
        if lanes or is_copper(find(r"^ +type is (.*)", body) or ""):
            yield heading[1], Counters(light=lanes)


def _pauses(text: str) -> Shown:
    for port, received, sent in _PAUSE_SUMS.findall(text):
        yield port, Counters(pauses_sent=as_sum(sent), pauses_received=as_sum(received))
    for heading, body in blocks(text, _ALONE):
        if "Priority7" in body:
            cells = ((find(rf"^ +{way} +\|(.*)", body) or "").split("|") for way in ("Rx", "Tx"))
            received, sent = (by_number(enumerate(each)) for each in cells)
            yield heading[1], Counters(pauses_sent=sent, pauses_received=received)


def _of_groups(body: str, kinds: Iterable[str]) -> dict[int, int] | None:
    """The groups with a name are the CPU's and SPAN's. The first column is unicast."""
    return by_number(
        (heading[2], total(value for name, value in _STATISTIC.findall(table) if name in kinds))
        for heading, table in blocks(body, _GROUP, _PROMPT)
        if not heading[1]
    )


def _queuing(text: str) -> Shown:
    for heading, body in blocks(text, _QUEUING, _PROMPT):
        pauses = _PAUSE_ROW.findall(body)
        own = body.partition("Per Slice")[0]  # a slice is many ports
        queues = Counters(
            drops=_of_groups(body, DROPS),
            tx_bytes=_of_groups(body, ["Tx Byts"]),
            marks=_of_groups(body, ["ECN Pkts"]),
            ingress_drops=as_sum(find(r"^ *Ingress Overflow Drop Pkts +([0-9]+)", own)),
            pauses_sent=by_number((priority, sent) for priority, sent, _ in pauses),
            pauses_received=by_number((priority, received) for priority, _, received in pauses),
        )
        yield heading[1], queues


READERS = (_errors, _modules, _pauses, _queuing)
