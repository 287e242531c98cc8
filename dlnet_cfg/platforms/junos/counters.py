"""Link health, from `show interfaces` in its extensive, queue and optics forms, as XML, JSON or text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.junos import counter_text
from dlnet_cfg.platforms.junos.counter_text import too_long
from dlnet_cfg.platforms.junos.models import port_name
from dlnet_cfg.platforms.shown import as_sum, by_number, count, decimal, listed, total
from dlnet_cfg.platforms.switch_health import DIRECTIONS, Shown, dbm, light, link_downs, merged, stalled

PORT = "physical-interface"

_ATTRIBUTES = re.compile(r"<([\w-]+)\s[^<>]*?(/?)>")  # they name namespaces that are declared further out
_DEPTH = 4  # of the deepest element that is read
_POWERS = {"rx": ("laser-rx-optical-power", "rx-signal-avg-optical-power"), "tx": ("laser-output-power",)}
_LIMITS = ("low-alarm", "low-warn", "high-warn", "high-alarm")


def health(capture: Capture) -> dict[str, Counters]:
    texts = [shown.screen(text) for text in capture.values()]
    return read([port for text in texts for reader in (_in_xml, _in_json) for port in reader(text)], texts)


def read(ports: Iterable[Element], texts: Sequence[str] = ()) -> dict[str, Counters]:
    parts = [part for text in texts for part in counter_text.read(text)]
    return merged([*parts, *(part for port in ports for part in _parts(port))], port_name)


def _in_xml(text: str) -> Iterator[Element]:
    """Port by port, so that prompts and an output that is cut short spoil nothing else."""
    for part in _ATTRIBUTES.sub(r"<\1\2>", text).split(f"<{PORT}>")[1:]:
        content, end, _ = part.partition(f"</{PORT}>")
        with suppress(ParseError, ValueError):
            yield fromstring(f"<{PORT}>{content}{end}")


def _in_json(text: str) -> Iterator[Element]:
    for _, data in shown.replies("", text):
        for information in listed(data.get("interface-information")):
            yield from (_element(PORT, port, _DEPTH) for port in listed(information.get(PORT)))


def _element(tag: str, data: dict[str, Any], depth: int) -> Element:
    """`display json` holds each element in a list, and its text under `data`."""
    element = Element(tag)
    element.text = str(data.get("data", ""))
    if depth:
        element.extend([_element(name, each, depth - 1) for name, value in data.items() for each in listed(value)])
    return element


def _texts(element: Element, path: str) -> list[str]:
    return [(each.text or "").strip() for each in element.findall(path)]


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _parts(port: Element) -> Shown:
    name = _text(port, "name")
    for reader in (_link, _queues, _pauses, _module):
        yield name, reader(port)


def _link(port: Element) -> Counters:
    status = _text(port, "oper-status")
    return Counters(
        up=status == "up" if status else None,
        speed=shown.speed(_text(port, "speed")),
        link_downs=link_downs(_text(port, "output-error-list/carrier-transitions")),
        packets=total(_text(port, f"traffic-statistics/{way}-packets") for way in ("input", "output")),
        fcs_errors=count(_text(port, "ethernet-mac-statistics/input-crc-errors")),
        symbol_errors=count(_text(port, "ethernet-mac-statistics/input-code-violations")),
        fec_uncorrectable=count(_text(port, "ethernet-fec-statistics/fec_nccw_count")),
        oversize=too_long(
            _text(port, "ethernet-mac-statistics/input-oversized-frames"), _text(port, "input-error-list/input-errors")
        ),
        marks=as_sum(_text(port, "output-error-list/ecn-marked-packets")),
    )


def _queues(port: Element) -> Counters:
    def counted(*names: str) -> dict[int, int] | None:
        return by_number(
            (_text(queue, "queue-number"), total(_text(queue, f"queue-counters-{name}") for name in names))
            for queue in port.findall("queue-counters/queue")
        )

    return Counters(
        drops=counted("total-drop-packets") or counted("tail-drop-packets", "red-packets"),
        tx_bytes=counted("trans-bytes"),
        marks=counted("ecn-ce-packets"),
    )


def _pauses(port: Element) -> Counters:
    """By position, since a reply may repeat either a container or the leaves within one."""
    priorities = _texts(port, ".//mac-pfc-dot1p")
    received, sent = (
        by_number(zip(priorities, frames, strict=True)) if len(frames) == len(priorities) else as_sum(total(frames))
        for frames in (_texts(port, f".//{way}-mac-pfc-frames") for way in ("input", "output"))
    )
    queues, began, ended = (
        _texts(port, f"ethernet-pfcwd-statistics//{name}") for name in ("queue-number", "detected", "recovered")
    )
    held = stalled(zip(queues, began, ended, strict=True)) if 0 < len(queues) == len(began) == len(ended) else None
    return Counters(pauses_sent=sent, pauses_received=received, storms=total(began), stalled=held)


def _level(element: Element, name: str) -> float | None:
    """No light is `- Inf` in dBm, and a plain zero in the milliwatts beside it."""
    level = decimal(_text(element, f"{name}-dbm"))
    return dbm(_text(element, name)) if level is None else level


def _module(port: Element) -> Counters:
    lanes: list[Light] = []
    for module in port.findall("optics-diagnostics"):
        for way in DIRECTIONS:
            limits = [_level(module, f"laser-{way}-power-{limit}-threshold") for limit in _LIMITS]
            for lane in module.findall("optics-diagnostics-lane-values") or [module]:
                for name in _POWERS[way]:
                    lanes += light(way, _text(lane, "lane-index") or 0, _level(lane, name), limits)
    return Counters(light=tuple(lanes) or None)
