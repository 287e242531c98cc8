"""Link health from the text of `show interfaces`."""

import re

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.shown import blocks, by_number, count, find, speed, total
from dlnet_cfg.platforms.switch_health import Direction, Shown, level, light, link_downs

_PORT = re.compile(r"^ *Physical interface: ([^\s,]+)(.*)", re.M)
_END = re.compile(r"^ *Logical interface |^\S+@\S+>", re.M)
_PAUSES = re.compile(r"^ +Priority : +([0-7]) +([0-9]+) +([0-9]+)$", re.M)
_SUMMARY = re.compile(r"^ +Queue counters: +Queued packets +Transmitted packets +Dropped packets", re.M)
_SUMMARY_END = re.compile(r"^ *[A-Z]", re.M)
_SUMMARY_ROW = re.compile(r"^ +([0-7]) .* ([0-9]+)$", re.M)
_QUEUE = re.compile(r"^ *Queue: ([0-9]+), Forwarding", re.M)
_LANE = re.compile(r"^ +Lane ([0-9]+)$", re.M)
_LIMITS = ("low alarm", "low warning", "high warning", "high alarm")
# What a direction's power is called in its thresholds, and in its readings.
_POWERS: dict[Direction, tuple[str, str]] = {
    "rx": ("Laser rx power", "Laser receiver power|Laser rx power|Receiver signal average optical power"),
    "tx": ("Laser output power", "Laser output power"),
}


def too_long(oversized: object, input_errors: object) -> int | None:
    """Some models call every frame above 1518 bytes oversized, which shows in a count above that of all errors."""
    frames, errors = count(oversized), count(input_errors)
    return frames if frames is not None and frames <= (errors or 0) else None


def read(text: str) -> Shown:
    for heading, body in blocks(text, _PORT, _END):
        yield heading[1], _link(heading[2], body)
        yield heading[1], _queues(body)
        yield heading[1], Counters(light=_lanes(body) or None)


def _link(heading: str, body: str) -> Counters:
    status, pauses = find(r"Physical link is (\w+)", heading), _PAUSES.findall(body)
    return Counters(
        up=status == "Up" if status else None,
        speed=speed(find(r"\bSpeed: (\w+)", body)),
        link_downs=link_downs(find(r"Carrier transitions: ([0-9]+)", body)),
        packets=total(find(rf"^ +{way} +packets: +([0-9]+)", body) for way in ("Input", "Output")),
        fcs_errors=count(find(r"CRC/Align errors +([0-9]+)", body)),
        symbol_errors=count(find(r"Code violations +([0-9]+)", body)),
        fec_uncorrectable=count(find(r"FEC Uncorrected Errors +([0-9]+)", body)),
        oversize=too_long(find(r"Oversized frames +([0-9]+)", body), find(r"Input errors:\n +Errors: ([0-9]+)", body)),
        pauses_received=by_number((priority, received) for priority, received, _ in pauses),
        pauses_sent=by_number((priority, sent) for priority, _, sent in pauses),
    )


def _queues(body: str) -> Counters:
    egress = body.rpartition("Egress queues")[2].partition("Ingress queues")[0]
    summary = [row for _, table in blocks(egress, _SUMMARY, _SUMMARY_END) for row in _SUMMARY_ROW.findall(table)]
    sent = {heading[1]: each.partition("Transmitted:")[2] for heading, each in blocks(egress, _QUEUE, _END)}

    def counted(*labels: str) -> dict[int, int] | None:
        return by_number(
            (queue, total(find(rf"^ +{label} *: +([0-9]+)", each) for label in labels)) for queue, each in sent.items()
        )

    drops = counted("Total-dropped packets") or counted("Tail-dropped packets", "RED-dropped packets")
    return Counters(drops=drops or by_number(summary), tx_bytes=counted("Bytes"), marks=counted("ECN-CE packets"))


def _lanes(body: str) -> tuple[Light, ...]:
    parts = ["0", *_LANE.split(body)]
    lanes: list[Light] = []
    for way, (name, reading) in _POWERS.items():
        limits = [level(find(rf"{name} {limit} threshold *:(.*)", body)) for limit in _LIMITS]
        for lane, text in zip(parts[::2], parts[1::2], strict=True):
            lanes += light(way, lane, level(find(rf"(?:{reading}) *:(.*)", text)), limits)
    return tuple(lanes)
