"""A healthy run, and how a later one falls short of it. Counts are taken per packet, so that loads may differ."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source import files
from dlnet_cfg.verify import stored
from dlnet_cfg.verify.links import causes
from dlnet_cfg.verify.links.ends import PACKETS, PAUSES_SENT, RETRANSMITS, End, Figure, each_second
from dlnet_cfg.verify.links.inquiry import Inquiry, and_others, link, worst_first
from dlnet_cfg.verify.links.physical import lit
from dlnet_cfg.verify.links.rules import WORSE
from dlnet_cfg.verify.rules import INVALID_BASELINE

_RULE = INVALID_BASELINE.name
_FADE_DB = 2.0
_TIMES = 10
_LEAST_PAUSES = 1_000  # a second; ten times next to nothing is no fault
_LEAST_RETRANSMITS = 10


class Usual(stored.Part):
    speed: int | None = Field(default=None, ge=0, lt=2**64)
    light: dict[int, float]  # received, in dBm, by lane
    packets: float | None = None  # this and the rest are per second, and only of a port that was busy
    pauses: float | None = None
    retransmits: float | None = None


class Baseline(stored.Document):
    KIND = "link baseline"
    fabric: str
    ports: dict[str, Usual]


def _received(end: End) -> dict[int, float]:
    return {light.lane: light.power for light in lit(end) if light.direction == "rx"}


def _usual(end: End) -> Usual:
    rates = (end.rate(figure) if end.busy else None for figure in (PACKETS, PAUSES_SENT, RETRANSMITS))
    packets, pauses, retransmits = (None if rate is None else round(rate, 3) for rate in rates)
    return Usual(speed=end.now.speed, light=_received(end), packets=packets, pauses=pauses, retransmits=retransmits)


def save(inquiry: Inquiry, path: Path) -> None:
    ports = {str(port): _usual(end) for port, end in inquiry.ends.items()}
    files.save(path, stored.text(Baseline(fabric=inquiry.fabric.name, ports=ports)))


def load(path: Path, fabric: Fabric) -> Baseline:
    remake = "Record one with `verify links --save-baseline`."
    found = stored.load(Baseline, path, _RULE, remake)
    if found.fabric != fabric.name:
        raise InputError.of(_RULE, f"{path} is of {found.fabric}, and not of {fabric.name}", Origin(str(path)), remake)
    return found


def _compare_link(inquiry: Inquiry, end: End, usual: Usual) -> None:
    port, now = end.port, _received(end)
    fades = [(before - now[lane], lane) for lane, before in usual.light.items() if lane in now]
    if fades and max(fades)[0] >= _FADE_DB:
        fade, lane = max(fades)
        message = f"{port} receives {now[lane]:.1f} dBm on lane {lane}, {fade:.1f} dB less than in the baseline"
        fix = f"Clean the connector at {port}, then at {port.peer or 'the far end'}, and look for a bend in the fibre."
        inquiry.findings.add(WORSE, message, link(port), fix=fix, subject=f"light {port}")
    is_first = inquiry.far(port) is None or (port.peer and port.index < port.peer.index)
    if is_first and usual.speed and end.now.speed and end.now.speed < usual.speed:
        message = f"{port} runs at {units.rate(end.now.speed)}, and ran at {units.rate(usual.speed)} in the baseline"
        inquiry.findings.add(WORSE, message, link(port), subject="speed")


def _risen(busy: list[tuple[End, Usual]], figure: Figure, least: float) -> Iterator[tuple[float, End]]:
    for end, usual in busy:
        before = usual.pauses if figure is PAUSES_SENT else usual.retransmits
        now, packets = end.rate(figure), end.rate(PACKETS)
        if before is None or now is None or not packets or not usual.packets:
            continue
        if now >= least and now / packets > _TIMES * before / usual.packets:
            yield now, end


def compare(inquiry: Inquiry, baseline: Baseline, faulted: set[str]) -> None:
    """Ports that have a finding already are left out."""
    busy = []
    for port, end in inquiry.ends.items():
        if (usual := baseline.ports.get(str(port))) is None:
            inquiry.findings.skip(WORSE, [port.device], "the baseline lacks some of its ports")
        elif str(port) not in faulted and port not in inquiry.storming and end.now.up is not False:
            _compare_link(inquiry, end, usual)
            if end.busy and not usual.packets:
                inquiry.findings.skip(WORSE, [port.device], "the baseline has no rates, since it was idle then")
            elif end.busy:
                busy.append((end, usual))
    rises = [(PAUSES_SENT, _LEAST_PAUSES, causes.tell_apart(causes.MORE_PAUSES))]
    if not inquiry.loss_is_explained:
        rises.append((RETRANSMITS, _LEAST_RETRANSMITS, ""))
    for figure, least, fix in rises:
        if rated := worst_first(_risen(busy, figure, least)):
            rate, worst = rated[0]
            message = f"{worst.port} counts {each_second(rate, figure.label)}, over {_TIMES} times the baseline's share"
            ports = [end.port for _, end in rated]
            inquiry.findings.add(WORSE, message + and_others(rated), ports, fix=fix, subject=figure.label)
