"""Where RDMA's bytes go: into which priority, and over which uplinks."""

from collections import defaultdict
from collections.abc import Sequence

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.names import spans, summary
from dlnet_cfg.fabric.topology import Role
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.lint import RULES
from dlnet_cfg.verify.links import causes
from dlnet_cfg.verify.links.ends import ALL_LANES, BYTES, RDMA_BYTES, End, gigabits
from dlnet_cfg.verify.links.inquiry import Inquiry, and_others, worst_first
from dlnet_cfg.verify.links.rules import WRONG_PRIORITY

UNEVEN = RULES["ecmp-low-entropy"]

# Traffic comes in bursts, and counters are read one after another: one device's more closely than two devices'.
_NIC_SHORTFALL = 0.25
_SWITCH_SHORTFALL = 0.5
_FULL = 0.8  # of line rate
_NEARLY_IDLE = 0.25  # of the fullest uplink
_RESTART = "If it finds none, restart the jobs: they keep their DSCP."


def _misplaced(due: float, placed: float, total: float, share: float) -> float:
    """Bytes that are missing from the RDMA lanes count only if other lanes have them: loopback reaches no wire."""
    missing = due - placed
    return missing if missing > due * share and total - placed >= missing / 2 else 0


def _by_nic(inquiry: Inquiry, nic: End) -> float:
    rdma = inquiry.need(WRONG_PRIORITY, nic, RDMA_BYTES)
    placed = inquiry.need(WRONG_PRIORITY, nic, BYTES, nic.promise.rdma_lanes)
    if rdma is None or placed is None or not nic.busy:
        return 0
    return _misplaced(rdma, placed, nic.rate(BYTES) or 0, _NIC_SHORTFALL)


def _report_switch(inquiry: Inquiry, ends: Sequence[End]) -> None:
    """What its neighbours send it as RDMA must leave it as RDMA."""
    placed = [inquiry.need(WRONG_PRIORITY, end, BYTES, end.promise.rdma_lanes) for end in ends]
    if None in placed:
        return
    switch, lanes = ends[0].port.device, ends[0].promise.rdma_lanes
    others = inquiry.other_ports(switch).values()
    leaving = sum(filter(None, [*placed, *(window.rate(BYTES, lanes) for window in others)]))
    total = sum(window.rate(BYTES) or 0 for window in (*ends, *others))
    senders = [far for end in ends if (far := inquiry.far(end.port)) and far.busy]
    arriving = sum(far.rdma_sent or 0 for far in senders)
    untold = [far for far in senders if far.rdma_sent is None and far.rate(RDMA_BYTES)]
    perhaps = sum(far.rate(RDMA_BYTES) or 0 for far in untold)
    if rate := _misplaced(arriving, leaving, total, _SWITCH_SHORTFALL):
        suspects, whose, fix = [switch], "its neighbours' RDMA", causes.tell_apart(causes.SWITCH_MISPLACES)
    elif rate := _misplaced(arriving + perhaps, leaving, total, _SWITCH_SHORTFALL):
        suspects = [switch, *dict.fromkeys(far.port.device for far in untold)]
        whose = f"RDMA from {summary(str(far.port) for far in untold)}"
        candidates = causes.tell_apart(list(dict.fromkeys(causes.NIC_MISPLACES + causes.SWITCH_MISPLACES)))
        fix = f"The NICs do not show their priority, so they may be to blame. {candidates} {_RESTART}"
    else:
        return
    message = (
        f"{switch} sends on {gigabits(rate)} of {whose} in queue {_fullest_other_lane(ends)} and not {spans(lanes)}"
    )
    inquiry.findings.add(WRONG_PRIORITY, message, devices=suspects, fix=fix, severity=_severity(ends[0]))
    inquiry.loss_is_explained = True


def _fullest_other_lane(ends: Sequence[End]) -> int:
    bytes_in: dict[int, float] = defaultdict(float)
    for end in ends:
        for lane in (end.now.tx_bytes or {}).keys() - end.promise.rdma_lanes - {ALL_LANES}:
            bytes_in[lane] += end.rate(BYTES, [lane]) or 0
    return max(bytes_in, key=bytes_in.__getitem__, default=0)


def _severity(end: End) -> Severity:
    return Severity.WARNING if end.promise.mode is Mode.LOSSY else Severity.ERROR


def check_priorities(inquiry: Inquiry) -> None:
    nics = (end for end in inquiry.running if end.is_nic and end.promise.rdma_lanes)
    if rated := worst_first((rate, nic) for nic in nics if (rate := _by_nic(inquiry, nic))):
        rate, nic = rated[0]
        wrong = f"priority {_fullest_other_lane([nic])} and not {spans(nic.promise.rdma_lanes)}"
        message = f"{nic.port} sends {gigabits(rate)} of RDMA in {wrong}{and_others(rated, 'NIC')}"
        fix = f"{causes.tell_apart(causes.NIC_MISPLACES)} {_RESTART}"
        ports = [end.port for _, end in rated]
        inquiry.findings.add(WRONG_PRIORITY, message, ports, fix=fix, severity=_severity(nic), subject="nic")
        inquiry.loss_is_explained = True
    for every in inquiry.switches().values():
        if ends := [end for end in every if end.promise.rdma_lanes]:
            _report_switch(inquiry, ends)


def _uplinks(inquiry: Inquiry, ends: Sequence[End]) -> list[list[tuple[float, End]]]:
    """Those that should share the load evenly, with what each sends."""
    tiers, groups = list(Role), defaultdict(list)
    for end in ends:
        port = end.port
        is_uplink = port.peer and tiers.index(port.peer.device.role) > tiers.index(port.device.role)
        if is_uplink and port not in inquiry.storming and (sent := end.rdma_sent) is not None:
            groups[port.cable.network, port.attachment.plane, end.speed].append((sent, end))
    return [worst_first(group) for group in groups.values()]


def check_uplinks(inquiry: Inquiry) -> None:
    for ends in inquiry.switches().values():
        for group in _uplinks(inquiry, ends):
            (most, hot), (least, cold) = group[0], group[-1]
            if hot.speed and most * 8 >= _FULL * hot.speed and least <= _NEARLY_IDLE * most:
                message = f"{hot.port} is full at {gigabits(most)} while {cold.port.name} carries {gigabits(least)}"
                inquiry.findings.add(UNEVEN, message, [hot.port, cold.port], severity=Severity.WARNING)
