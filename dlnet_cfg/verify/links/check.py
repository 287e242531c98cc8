"""Runs every part of the check, the likeliest cause first."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.verify.cabling.rules import MISSING, SLOW
from dlnet_cfg.verify.links import baseline, congestion, loss, physical, placement, rules, storms
from dlnet_cfg.verify.links import ends as counts
from dlnet_cfg.verify.links.inquiry import Inquiry
from dlnet_cfg.verify.links.samples import Round, Sample
from dlnet_cfg.verify.result import Verification

_OF_STATE = (rules.STORM, MISSING, rules.MARGINAL, SLOW)
_OF_PAUSES = (storms.DEADLOCK, storms.FALSE_TRIP)
_OF_LOAD = (
    rules.SLOW_RECEIVER,
    rules.DROPS,
    rules.WRONG_PRIORITY,
    rules.UNMARKED,
    rules.RETRANSMITS,
    loss.TOO_LARGE,
    loss.SPRAYING,
    congestion.CC_DISABLED,
    congestion.LOST_AT_DECAP,
    congestion.STRAY_PRIORITY,
    placement.UNEVEN,
)
RULES = (*_OF_STATE, *_OF_PAUSES, *_OF_LOAD)

_ONE_SAMPLE = "one sample gives no rates, so only light, speed and state are judged"
_IDLE = "its RDMA class was idle, and an idle fabric proves nothing about congestion"
_LOAD_UNKNOWN = "no counter shows that it carried load, and only load proves anything about congestion"
_UNMANAGED = "it is not managed, so its links are judged only from their other ends"
_MORE = "Give two samples, the earlier first, of the outputs that are listed as not checked."
_TRAFFIC = (counts.PACKETS, counts.BYTES)
_OF_FAULTS = (
    *(counts.FCS, counts.FEC, counts.SYMBOL, counts.FLAPS, counts.DROPS, counts.INGRESS_DROPS),
    *(counts.PAUSES_SENT, counts.PAUSES_RECEIVED, counts.WATCHDOG, counts.RETRANSMITS, counts.CNPS_SENT),
)


class Health(NamedTuple):
    verification: Verification
    marginal: Sequence[physical.Marginal]  # the worst first
    inquiry: Inquiry
    loaded: bool


def _by_device(fabric: Fabric, rounds: Sequence[Round]) -> tuple[dict[Device, list[Sample]], dict[str, str | None]]:
    samples, read = {}, {}
    for name in rounds[0].devices:
        device = fabric.devices[name]
        taken = [each.results[name] for each in rounds if name in each.results]
        shown = [sample for sample in taken if not sample.ports.keys().isdisjoint(device.ports)]
        blank = "its outputs show none of the intent's ports" if len(shown) < len(taken) else None
        read[name] = next(filter(None, (each.devices.get(name) for each in rounds)), blank)
        if shown:
            samples[device] = shown
    return samples, read


def _note_limits(inquiry: Inquiry) -> bool | None:
    """Says where no rate, or no load, was there to judge. Returns whether the fabric was idle, if that is known."""
    once = {end.port.device for end in inquiry.ends.values() if not end.seconds}
    loads = {(end.port.device, end.port in inquiry.storming or end.busy) for end in inquiry.running}
    loaded = {device for device, busy in loads if busy}
    idle = {device for device, busy in loads if busy is False} - loaded
    unmanaged = {port.peer.device for port in inquiry.ends if port.peer and not port.peer.device.managed}
    untold = {port.device for port in inquiry.ends} - once - loaded - idle
    for devices, skipped, reason in (
        (once, (rules.STORM, rules.MARGINAL, *_OF_PAUSES, *_OF_LOAD), _ONE_SAMPLE),
        (idle, _OF_LOAD, _IDLE),
        (untold, _OF_LOAD, _LOAD_UNKNOWN),
        (unmanaged, (rules.MARGINAL, rules.DROPS), _UNMANAGED),
    ):
        for rule in skipped if devices else ():
            inquiry.findings.skip(rule, devices, reason)
    return not loaded if loaded or idle else None


def _is_judged(end: counts.End) -> bool:
    """Whether any fault could have shown. With its samples in the wrong order, none of its rates could."""
    if any(map(end.went_backwards, _TRAFFIC)):
        return False
    now = end.now
    shows_state = (now.up, now.speed, now.light, now.stalled) != (None, None, None, None)
    return shows_state or any(end.growth(figure) is not None for figure in _OF_FAULTS)


def _covered(judged: Sequence[bool], seconds: float | None, idle: bool | None) -> str:
    links = units.count(len(judged), "link")
    links = links if all(judged) else f"{sum(judged):,} of {links}"
    if seconds is None:
        return f"{links}, one sample" if judged else links
    return f"{links}{', idle,' if idle else ''} over {seconds:,.0f}s"


def _marginal_data(each: physical.Marginal) -> dict[str, object]:
    return {
        "port": str(each.port),
        "peer": each.port.peer and str(each.port.peer),
        "errors_per_second": round(each.errors, 3),
        "flaps": each.flaps,
        "light_dbm": each.breach and each.breach.light.power,
    }


def _storm_data(storm: storms.Storm) -> dict[str, object]:
    holds = (storm.origin, *storm.victims)
    return {
        "origin": storm.origin.sender and str(storm.origin.sender),
        "paused": [str(hold.receiver) for hold in holds if hold.receiver],
        "watchdogs": [str(hold.receiver) for hold in holds if hold.watchdog],
    }


def check(fabric: Fabric, rounds: Sequence[Round], usual: baseline.Baseline | None = None) -> Health:
    samples, read = _by_device(fabric, rounds)
    inquiry = Inquiry(fabric, samples)
    raging = storms.check(inquiry)
    marginal = physical.check(inquiry)
    placement.check_priorities(inquiry)
    loss.check(inquiry)
    congestion.check(inquiry)
    placement.check_uplinks(inquiry)
    found = list(inquiry.findings.so_far)
    if usual:
        baseline.compare(inquiry, usual, {port for finding in found for port in finding.ports})
    idle = _note_limits(inquiry)
    inquiry.close()
    judged = [any(map(_is_judged, ends)) for ends in inquiry.links()]
    inquiry.findings.require(sum(judged), len(judged), "link", _MORE)
    unwaived = {port for finding in found if finding.rule == rules.MARGINAL.name for port in finding.ports}
    marginal = [each for each in marginal if str(each.port) in unwaived]
    elapsed = [taken[-1].at - taken[0].at for taken in samples.values() if taken[-1].at > taken[0].at]
    seconds = median(elapsed) if elapsed else None
    details = {
        "seconds": seconds and round(seconds, 3),
        "idle": idle,
        "marginal_links": [_marginal_data(each) for each in marginal],
        "storms": [_storm_data(storm) for storm in raging],
    }
    ran = (*(RULES if seconds else _OF_STATE), *([rules.WORSE] if usual else []))
    verification = inquiry.findings.result(_covered(judged, seconds, idle), ran, read, details=details)
    return Health(verification, marginal, inquiry, loaded=idle is False)
