"""The loop of congestion control: queues mark before they pause, marks bring CNPs, and CNPs are acted on."""

from collections.abc import Sequence

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import spans
from dlnet_cfg.lint import RULES
from dlnet_cfg.verify.links import causes
from dlnet_cfg.verify.links.ends import (
    CNPS_HANDLED,
    CNPS_SENT,
    MARKS,
    MARKS_RECEIVED,
    PAUSES_SENT,
    End,
    Figure,
    each_second,
)
from dlnet_cfg.verify.links.inquiry import Inquiry, and_others, to_count_marks, worst_first
from dlnet_cfg.verify.links.rules import UNMARKED

CC_DISABLED = RULES["nic-cc-disabled"]
LOST_AT_DECAP = RULES["ecn-lost-at-decap"]
STRAY_PRIORITY = RULES["pfc-priority-mismatch"]

_STEADY = 100  # a second: more than a burst or two, and than counters that are polled apart can differ by


def _marks(end: End) -> float | None:
    in_rdma = end.rate(MARKS, end.promise.rdma_lanes)
    return end.rate(MARKS) if in_rdma is None else in_rdma


def _never_marks(inquiry: Inquiry, ends: Sequence[End]) -> bool:
    """A switch pauses at one port for a queue at another, so only all of its ports together can tell."""
    marks = [inquiry.need(UNMARKED, end, MARKS) if _marks(end) is None else _marks(end) for end in ends]
    elsewhere = inquiry.other_ports(ends[0].port.device).values()
    return all(rate == 0 for rate in marks) and not any(window.rate(MARKS) for window in elsewhere)


def _report_unmarked(inquiry: Inquiry, nics: Sequence[End]) -> None:
    switches, found = inquiry.switches(), []
    for every in switches.values():
        ends = [end for end in every if end.promise.controls_congestion and inquiry.is_lossless(end)]
        if ends and _never_marks(inquiry, ends) and not any(end.port in inquiry.storming for end in ends):
            rate, end = worst_first((end.rate(PAUSES_SENT) or 0, end) for end in ends)[0]
            if rate >= _STEADY:
                found.append((rate, end))
    if not found:
        return
    devices = [end.port.device for _, end in worst_first(found)]
    counting = any(_marks(end) != 0 for ends in switches.values() for end in ends if end.promise.rdma_lanes)
    everywhere = len(switches) == sum(not device.is_host for device in inquiry.fabric.devices.values())
    if everywhere and not counting and any(end.rate(MARKS_RECEIVED) for end in nics):
        reason = "NICs receive marks that no switch counts; turn on the ECN counters"
        inquiry.findings.skip(UNMARKED, devices, reason + to_count_marks(devices))
        return
    rate, worst = worst_first(found)[0]
    message = f"{worst.port.device} sends {each_second(rate, 'pauses')} from {worst.port.name} and marks nothing"
    more = and_others(found, "switch", "switches")
    inquiry.findings.add(UNMARKED, message + more, devices=devices, fix=causes.tell_apart(causes.NO_MARKS))


def _marks_at(inquiry: Inquiry, nic: End) -> float | None:
    """A NIC that does not notify may not count marks either, but its leaf does."""
    leaf = inquiry.far(nic.port)
    made = leaf.rate(MARKS, leaf.promise.rdma_lanes) if leaf else None
    return max(made, nic.rate(MARKS_RECEIVED) or 0) if made is not None else nic.rate(MARKS_RECEIVED)


def _report_unanswered(inquiry: Inquiry, nics: Sequence[End]) -> None:
    found = []
    for nic in nics:
        if (marks := _marks_at(inquiry, nic)) is None:
            inquiry.need(CC_DISABLED, nic, MARKS_RECEIVED)
        if inquiry.need(CC_DISABLED, nic, CNPS_SENT) == 0 and marks and marks >= _STEADY:
            found.append((marks, nic))
    if rated := worst_first(found):
        rate, worst = rated[0]
        message = f"{worst.port} is sent {each_second(rate, 'ECN marks')} and answers with no CNP"
        ports = [end.port for _, end in rated]
        inquiry.findings.add(CC_DISABLED, message + and_others(rated, "NIC"), ports, subject="notification")


def _total(ends: Sequence[End], figure: Figure) -> float | None:
    rates = [end.rate(figure) for end in ends]
    return None if None in rates else sum(filter(None, rates))


def _report_fabric_wide(inquiry: Inquiry, nics: Sequence[End]) -> None:
    """Marks and CNPs may be bound for any NIC, so their absence shows only when all were read."""
    hosts = {device for device in inquiry.fabric.devices.values() if device.is_host}
    if not nics or not hosts <= {end.port.device for end in inquiry.running}:
        return
    ports, sent = [end.port for end in nics], _total(nics, CNPS_SENT) or 0
    if sent >= _STEADY and _total(nics, CNPS_HANDLED) == 0:
        message = f"NICs send {each_second(sent, 'CNPs')}, and no NIC acts on one"
        inquiry.findings.add(CC_DISABLED, message, ports, subject="reaction")
    tunnelled = [
        (_marks(end) or 0, end)
        for end in inquiry.running
        if not any(each.is_nic for each in inquiry.both(end.port))
        and inquiry.fabric.settings[end.port.index].get(keys.ENCAPSULATION) == "vxlan"
    ]
    if (made := sum(rate for rate, _ in tunnelled)) >= _STEADY and sent == 0 == _total(nics, MARKS_RECEIVED):
        message = f"switches put {each_second(made, 'ECN marks')} on tunnelled packets, and no NIC receives one"
        inquiry.findings.add(LOST_AT_DECAP, message, [end.port for rate, end in worst_first(tunnelled) if rate])


def _report_stray_pauses(inquiry: Inquiry) -> None:
    rates = ((end.rate(PAUSES_SENT, end.promise.unpaused_priorities), end) for end in inquiry.running)
    if rated := worst_first((rate, end) for rate, end in rates if rate):
        rate, worst = rated[0]
        stray = spans(each for each in worst.promise.unpaused_priorities if worst.rate(PAUSES_SENT, [each]))
        message = f"{worst.port} sends {each_second(rate, 'pauses')} in priority {stray}, where the intent has no PFC"
        fix = "Run `dlnet-cfg diff` on this intent for the priorities that these ports pause."
        inquiry.findings.add(STRAY_PRIORITY, message + and_others(rated), [end.port for _, end in rated], fix=fix)


def check(inquiry: Inquiry) -> None:
    nics = [end for end in inquiry.running if end.is_nic and end.promise.controls_congestion]
    _report_stray_pauses(inquiry)
    _report_unmarked(inquiry, nics)
    _report_unanswered(inquiry, nics)
    _report_fabric_wide(inquiry, nics)
