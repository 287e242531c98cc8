"""Link health from NX-API's JSON, and from the text of the same commands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.nxos import counter_text
from dlnet_cfg.platforms.nxos.counter_text import DROPS, is_copper
from dlnet_cfg.platforms.nxos.models import port_name
from dlnet_cfg.platforms.shown import as_sum, by_number, count, listed, total
from dlnet_cfg.platforms.switch_health import DIRECTIONS, Shown, light, merged

QUEUING = "show queuing"
GATE_COMMANDS = ("show interface", QUEUING, "show interface priority-flow-control", "show queuing pfc-queue detail")
COMMANDS = (*GATE_COMMANDS, "show interface counters errors", "show interface transceiver details")

_LIMITS = ("alrm_lo", "warn_lo", "warn_hi", "alrm_hi")

Row = Mapping[str, Any]


def health(capture: Capture) -> dict[str, Counters]:
    texts = [shown.screen(text) for text in capture.values()]
    return read([reply.data for text in texts for reply in shown.replies("", text)], texts)


def read(replies: Sequence[object], texts: Sequence[str] = ()) -> dict[str, Counters]:
    """`show interface` counts as CRC errors the frames that another switch stomped, so the error tables follow."""
    parts = [part for text in texts for part in counter_text.links(text)]
    readers = (_links, _errors, _modules, _pauses, _queues, _storms)
    parts += [part for reader in readers for reply in replies for part in reader(reply)]
    parts += [part for reader in counter_text.READERS for text in texts for part in reader(text)]
    return merged(parts, port_name)


def _rows(parent: object, *tables: str) -> Iterator[Row]:
    """A table with one row holds it bare, and releases differ in whether `module` wraps the others."""
    if not isinstance(parent, dict):
        return
    if not tables or (tables[0] == "module" and "TABLE_module" not in parent):
        yield from _rows(parent, *tables[1:]) if tables else [parent]
        return
    for table in listed(parent.get(f"TABLE_{tables[0]}")):
        for row in listed(table.get(f"ROW_{tables[0]}")):
            yield from _rows(row, *tables[1:])


def _named(reply: object, *tables: str) -> Iterator[tuple[str, Row]]:
    """Some names have text after them."""
    for row in _rows(reply, *tables):
        yield str(row.get("interface") or row.get("if_name_str")).strip().partition(" ")[0], row


def _links(reply: object) -> Shown:
    for port, row in _named(reply, "interface"):
        if "state" in row:
            link = Counters(
                up=row["state"] in ("up", "connected"),
                speed=shown.speed(row.get("eth_speed")),
                link_downs=count(row.get("eth_reset_cntr")),
                packets=total(row.get(name) for name in ("eth_inpkts", "eth_outpkts")),
                fcs_errors=count(row.get("eth_crc")),
            )
            yield port, link


def _errors(reply: object) -> Shown:
    """A port's counters are spread over several rows."""
    for port, row in _named(reply, "interface"):
        fcs, symbol, giants = (count(row.get(name)) for name in ("eth_fcs_err", "eth_symbol_err", "eth_giants"))
        yield port, Counters(fcs_errors=fcs, symbol_errors=symbol, oversize=giants)


def _modules(reply: object) -> Shown:
    for port, row in _named(reply, "interface"):
        lanes = tuple(
            each
            for lane in (row, *_rows(row, "lane"))
            for way in DIRECTIONS
            for each in light(
                way, lane.get("lane_number"), lane.get(f"{way}_pwr"), [lane.get(f"{way}_pwr_{n}") for n in _LIMITS]
            )
        )
        if lanes or ("sfp" in row and is_copper(str(row.get("type")))):
            yield port, Counters(light=lanes)


def _pauses(reply: object) -> Shown:
    for port, row in _named(reply, "module", "pfc_interface"):
        received, sent = (
            by_number((n, row.get(f"{way}_ppp_cos_{n}")) for n in range(8)) or as_sum(row.get(f"{way}-stats"))
            for way in DIRECTIONS
        )
        yield port, Counters(pauses_sent=sent, pauses_received=received)


def _of_groups(row: Row, kinds: Iterable[str]) -> dict[int, int] | None:
    def counted(group: Row) -> int | None:
        entries = _rows(group, "qosgrp_egress_stats_entry")
        named = ((f"{each.get('eq-stat-type')} {each.get('eq-stat-units')}", each) for each in entries)
        return total(each.get("eq-uc-stat-value") for name, each in named if name in kinds)

    return by_number((group.get("eq-qosgrp"), counted(group)) for group in _rows(row, "qosgrp_egress_stats"))


def _queues(reply: object) -> Shown:
    for port, row in _named(reply, "module", "queuing_interface"):
        drops, sent, marks = (_of_groups(row, kinds) for kinds in (DROPS, ["Tx Byts"], ["ECN Pkts"]))
        yield port, Counters(drops=drops, tx_bytes=sent, marks=marks)


def _storms(reply: object) -> Shown:
    for port, row in _named(reply, "module", "queuing_interface"):
        entries = _rows(row, "qosgrp_stats", "qosgrp_stats_entry")
        yield port, Counters(storms=total(each.get("q-shutdown") for each in entries))
