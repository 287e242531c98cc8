"""Links that are down, slow or marginal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.counters import Light
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.verify.cabling.rules import MISSING, SLOW
from dlnet_cfg.verify.links.ends import FCS, FEC, FLAPS, PACKETS, SYMBOL, End, each_second
from dlnet_cfg.verify.links.inquiry import Inquiry, link
from dlnet_cfg.verify.links.rules import MARGINAL

_DARK_DBM = -25.0  # modules with no light read from about -29 down to -40
_ERRORS = (FEC, FCS, SYMBOL)
_STRAYS = 5  # so few errors give no rate, and some link of a large fabric always has them
_SOUND_BIT_ERRORS = 1e-12  # what Ethernet allows a link, after FEC
_SOUND_FRAME_ERRORS = 1e-6


class Breach(NamedTuple):
    """A lane's light that is past one of its module's thresholds."""

    alarm: bool
    excess: float  # dB
    low: bool
    light: Light
    port: Port

    def __str__(self) -> str:
        light, level = self.light, f"{'low' if self.low else 'high'} {'alarm' if self.alarm else 'warning'}"
        verb = "receives" if light.direction == "rx" else "sends"
        past = f"{self.excess:.1f} dB {'below' if self.low else 'above'} its module's {level}"
        return f"{self.port} {verb} {light.power:.1f} dBm on lane {light.lane}, {past}"


def lit(end: End) -> list[Light]:
    """A link that is up has no dark lane: such a lane is unused, or is another port's of the same cage."""
    return [light for light in end.now.light or () if light.power > _DARK_DBM or not end.now.up]


def _breaches(end: End) -> Iterator[Breach]:
    for light in lit(end):
        limits = (light.low_alarm, light.low_warning, light.high_warning, light.high_alarm)
        for place, limit in enumerate(limits):
            low = place < 2
            if limit is not None and (excess := limit - light.power if low else light.power - limit) > 0:
                yield Breach(place in (0, 3), excess, low, light, end.port)


def _error_rate(end: End) -> float:
    """One bad burst is counted under several names, so their sum would count it again."""
    return max(end.rate(figure) or 0 for figure in _ERRORS)


def _gravity(end: End) -> Severity:
    """Of its errors, if it has any."""
    packets, corrupt = end.growth(PACKETS), end.growth(FCS) or 0
    if packets is not None and corrupt > packets * _SOUND_FRAME_ERRORS:
        return Severity.ERROR
    if max(end.growth(figure) or 0 for figure in _ERRORS) <= _STRAYS:
        return Severity.INFO
    return Severity.WARNING if _error_rate(end) <= (end.speed or 0) * _SOUND_BIT_ERRORS else Severity.ERROR


def _flaps(end: End) -> int:
    return max(end.growth(FLAPS) or 0, end.before.up is False and end.now.up is True)


@dataclass(frozen=True)
class Marginal:
    ends: Sequence[End]  # the one with more errors first
    breach: Breach | None
    flaps: int

    @property
    def errors(self) -> float:
        return sum(map(_error_rate, self.ends))

    @property
    def port(self) -> Port:
        """Where to start."""
        return self.breach.port if self.breach else self.ends[0].port

    @property
    def severity(self) -> Severity:
        if self.flaps or (self.breach and (self.breach.alarm or self.errors)):
            return Severity.ERROR
        return Severity.WARNING if self.breach else min(map(_gravity, self.ends), key=lambda each: each.order)

    @property
    def only_fcs(self) -> bool:
        """Frames arrive corrupt although the link's own coding shows no damage."""
        coding = [end.rate(figure) for end in self.ends for figure in (FEC, SYMBOL)]
        return not (self.breach or self.flaps or any(coding)) and self.ends[0].rate(FEC) == 0

    @property
    def evidence(self) -> str:
        parts = [str(self.breach)] if self.breach else []
        for end in self.ends:
            if rates := [each_second(rate, figure.label) for figure in _ERRORS if (rate := end.rate(figure))]:
                same = self.breach and self.breach.port is end.port and len(parts) == 1
                parts.append(f"{'it' if same else end.port} counts {', '.join(rates)}")
        if self.flaps:
            parts.append(f"the link at {self.port} went down {units.count(self.flaps, 'time')}")
        return "; ".join(parts)

    @property
    def advice(self) -> str:
        near, far = self.port, self.port.peer or "the far end"
        if self.breach is None and self.ends[0].now.light == ():
            return f"Reseat the cable at {near} and at {far}. If that does not help, replace it."
        if self.breach is None:
            return f"Clean and reseat {near}, then {far}. If that does not help, replace the modules in that order."
        if self.breach.light.direction == "tx":
            return f"Replace the module in {near}: its own laser is out of range."
        if not self.breach.low:
            return f"Check that the module in {far} is of the right reach, or fit an attenuator at {near}."
        if any(end.port is far and lit(end) for end in self.ends):
            return f"Clean the connector at {near}, then at {far}, whose laser is in range. Then replace the fibre."
        return f"Clean the connector at {near}, then at {far}. Then replace the module in {far}, then the fibre."


def _marginal(ends: Sequence[End]) -> Marginal | None:
    # A weak laser explains the weak light at the other end.
    breaches = [breach for end in ends for breach in _breaches(end)]
    breach = max(breaches, key=lambda each: (each.light.direction == "tx", each.alarm, each.excess), default=None)
    flaps = max(map(_flaps, ends))
    if not (breach or flaps or any(end.growth(figure) for end in ends for figure in _ERRORS)):
        return None
    return Marginal(sorted(ends, key=_error_rate, reverse=True), breach, flaps)


def _note_gaps(inquiry: Inquiry, ends: Sequence[End]) -> None:
    if all(end.now.up is None for end in ends):
        inquiry.lacks(MISSING, ends[0], "link state")
    for end in ends:
        if end.now.light is None:
            inquiry.lacks(MARGINAL, end, "light levels")
        elif any(light.low_alarm is None and light.low_warning is None for light in end.now.light):
            inquiry.lacks(MARGINAL, end, "the modules' thresholds")
        if end.seconds:
            for figure in (FCS, FEC):
                inquiry.need(MARGINAL, end, figure)
            if all(each.rate(FLAPS) is None for each in ends):
                inquiry.need(MARGINAL, end, FLAPS)


def _is_dark(end: End) -> bool:
    received = [light.power for light in end.now.light or () if light.direction == "rx"]
    return bool(received) and max(received) <= _DARK_DBM


def _is_down(ends: Sequence[End]) -> bool:
    states = [end.now.up for end in ends]
    return False in states or (True not in states and any(map(_is_dark, ends)))


def _report_down(inquiry: Inquiry, down: Sequence[Sequence[End]]) -> None:
    # A port with no peer in the intent may be a spare, unless it has just been seen up.
    down = [ends for ends in down if ends[0].port.peer or ends[0].before.up]
    inquiry.loss_is_explained |= any(end.before.up for ends in down for end in ends)
    lost = Counter(port.device for ends in down for port in link(ends[0].port))
    cut_off = {device: None for device, count in lost.items() if count == len(device.ports) > 1}
    for device in cut_off:
        ports = [each for port in device.ports.values() for each in link(port)]
        fix = f"Check that {device} is on and cabled, and that its ports are not shut down."
        inquiry.findings.add(MISSING, f"all {len(device.ports):,} links of {device} are down", ports, fix=fix)
    for ends in down:
        dark = [end for end in ends if _is_dark(end)]
        port = (dark or ends)[0].port
        if not any(each.device in cut_off for each in link(port)):
            message = f"the link from {port}{f' to {port.peer}' if port.peer else ''} is down"
            inquiry.findings.add(MISSING, message + (f", and no light reaches {port}" if dark else ""), link(port))


def _report_slow(inquiry: Inquiry, ends: Sequence[End]) -> None:
    port = ends[0].port
    speed = min((end.now.speed for end in ends if end.now.speed), default=None)
    if port.cable.speed and speed is None:
        inquiry.lacks(SLOW, ends[0], "speeds")
    elif port.cable.speed and speed and speed < port.cable.speed:
        message = f"{port} runs at {units.rate(speed)}, and the intent has {units.rate(port.cable.speed)}"
        inquiry.findings.add(SLOW, message, link(port))


def _report_marginal(inquiry: Inquiry, found: list[Marginal]) -> list[Marginal]:
    corrupting = {
        end.port.device: end.port for each in found if not each.only_fcs for end in each.ends if end.rate(FCS)
    }

    def source(each: Marginal) -> Port | None:
        """A cut-through switch has sent a frame on before it finds it corrupt, so the next hop counts it too."""
        peer = each.port.peer
        return corrupting.get(peer.device) if each.only_fcs and peer and not peer.device.is_host else None

    def rank(each: Marginal) -> tuple[float, ...]:
        excess = each.breach.excess if each.breach else 0
        return each.severity.order, bool(source(each)), -each.errors, -each.flaps, -excess, each.port.index

    found.sort(key=rank)
    for each in found:
        fix, effect = each.advice, ""
        if upstream := source(each):
            fix = f"Mend {upstream} first: a cut-through switch passes its corrupt frames on. {fix}"
        if not (each.errors or each.flaps):
            effect = "No errors were seen, but the link has little margin left."
        elif each.severity is not Severity.ERROR:
            effect = "A sound link may lose this much, so it hardly slows a job."
            fix = f"Look again with a longer --interval. If the errors go on: {fix}"
        inquiry.findings.add(MARGINAL, each.evidence, link(each.port), fix=fix, effect=effect, severity=each.severity)
    inquiry.loss_is_explained |= any((each.errors or each.flaps) and each.severity is Severity.ERROR for each in found)
    return found


def check(inquiry: Inquiry) -> list[Marginal]:
    """The marginal links, the worst first."""
    down: list[list[End]] = []
    working: list[list[End]] = []
    for ends in inquiry.links():
        (down if _is_down(ends) else working).append(ends)
    _report_down(inquiry, down)
    ranked = _report_marginal(inquiry, [found for ends in working if (found := _marginal(ends))])
    for ends in working:
        _report_slow(inquiry, ends)
        _note_gaps(inquiry, ends)
    return ranked
