"""Runs every part of the check, the likeliest cause first."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.verify.cabling.rules import MISSING, SLOW
from dlnet_cfg.verify.links import baseline, congestion, loss, physical, placement, rules, storms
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
    loaded = {end.port.device for end in inquiry.running if end.busy or end.port in inquiry.storming}
    idle = {end.port.device for end in inquiry.running if end.busy is False} - loaded
    untold = {port.device for port in inquiry.ends} - once - loaded - idle
    for devices, skipped, reason in (
        (once, (rules.STORM, rules.MARGINAL, *_OF_PAUSES, *_OF_LOAD), _ONE_SAMPLE),
        (idle, _OF_LOAD, _IDLE),
        (untold, _OF_LOAD, _LOAD_UNKNOWN),
    ):
        for rule in skipped if devices else ():
            inquiry.findings.skip(rule, devices, reason)
    return not loaded if loaded or idle else None


def _covered(inquiry: Inquiry, seconds: float | None, idle: bool | None) -> str:
    links = units.count(sum(1 for _ in inquiry.links()), "link")
    if seconds is None:
        return f"{links}, one sample" if inquiry.ends else links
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
    found = inquiry.findings.result("", (), read).findings
    if usual:
        baseline.compare(inquiry, usual, {port for finding in found for port in finding.ports})
    idle = _note_limits(inquiry)
    inquiry.close()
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
    verification = inquiry.findings.result(
        _covered(inquiry, seconds, idle), ran, read, details=details, conclusive=bool(samples)
    )
    return Health(verification, marginal, inquiry, loaded=idle is False)
