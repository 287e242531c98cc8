"""Optical power, from the forms of `show interfaces transceiver`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.shown import at, under
from dlnet_cfg.platforms.switch_health import DIRECTIONS, Direction, Shown, dbm, in_use, light

_LIMITS = ("lowAlarm", "lowWarn", "highWarn", "highAlarm")
_COPPER = re.compile(r"BASE-(?:CR|T)")
_DETAIL = re.compile(r"^ +([RT])x Power +Threshold.*\nPort +\(dBm\).*\n-.*", re.M)
_SUMMARY = re.compile(r"Tx Power +Rx Power *\nPort .*\n-.*", re.M)
_TABLE_END = re.compile(r"^(?!Et|$)", re.M)


def in_json(data: Mapping[str, Any]) -> Shown:
    for port, module in under(data, "interfaces").items():
        lanes = tuple(lane for direction in DIRECTIONS for lane in _lanes(module, direction))
        if lanes or _COPPER.search(str(at(module, "mediaType"))):
            yield port, Counters(light=lanes)


def _lanes(module: object, direction: Direction) -> list[Light]:
    """`dom` lists a port's lanes. The other forms give each lane the name of a port."""
    name = f"{direction}Power"
    parameter = under(module, "parameters", name)
    channels = under(parameter, "channels") or {at(module, "channel"): at(module, name)}
    limits = [at(under(parameter, "threshold") or under(module, "details", name), limit) for limit in _LIMITS]
    if parameter.get("unit") == "mW":
        channels, limits = {lane: dbm(power) for lane, power in channels.items()}, list(map(dbm, limits))
    return [each for lane, power in channels.items() for each in light(direction, lane, power, limits)]


def in_text(text: str) -> Shown:
    for _, table in shown.blocks(text, _SUMMARY, _TABLE_END):
        for cells in _cells(table):
            if lanes := light("tx", None, cells[4]) + light("rx", None, cells[5]):
                yield cells[0], Counters(light=lanes)
    for heading, table in shown.blocks(text, _DETAIL, _TABLE_END):
        for port, power, high_alarm, high_warning, low_alarm, low_warning, *_ in _cells(table):
            limits = (low_alarm, low_warning, high_warning, high_alarm)
            if lanes := light("rx" if heading[1] == "R" else "tx", None, power, limits):
                yield port, Counters(light=lanes)


def _cells(table: str) -> list[list[str]]:
    """Without the marks that follow a reading which is past a threshold."""
    rows = ([cell for word in line.split() if (cell := word.rstrip("+-"))] for line in table.split("\n"))
    return [cells for cells in rows if len(cells) >= 6]


def gathered(found: Mapping[str, Counters]) -> dict[str, Counters]:
    """Gives a port the lanes that are listed as Ethernet6/2 and so on, where the switch shows no such port."""
    ports = dict(found)
    for name, part in found.items():
        cage, _, number = name.rpartition("/")
        if not (cage and part.light and part.up is None and int(number) <= 8):
            continue
        lower = (f"{cage}/{first}" for first in range(int(number) - 1, 0, -1))
        if owner := next((each for each in lower if each in ports and ports[each].up is not None), None):
            lane = int(number) - int(owner.rpartition("/")[2]) + 1
            lanes = sorted(
                [*(ports[owner].light or ()), *(each._replace(lane=max(each.lane, lane)) for each in part.light)],
                key=lambda each: each[:2],
            )
            ports[owner] = replace(ports[owner], light=in_use(lanes) if ports[owner].up else tuple(lanes))
            del ports[name]
    return ports
