"""Where RDMA's bytes go: into which priority, and over which uplinks."""

from collections import defaultdict
from collections.abc import Sequence

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.names import spans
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


def _arriving(inquiry: Inquiry, end: End) -> float:
    far = inquiry.far(end.port)
    if far is None or not far.busy:
        return 0
    return (far.rate(RDMA_BYTES) if far.rdma_sent is None else far.rdma_sent) or 0


def _by_switch(inquiry: Inquiry, ends: Sequence[End]) -> float:
    """What its neighbours send it as RDMA must leave it as RDMA."""
    placed = [inquiry.need(WRONG_PRIORITY, end, BYTES, end.promise.rdma_lanes) for end in ends]
    if None in placed:
        return 0
    others, lanes = inquiry.other_ports(ends[0].port.device).values(), ends[0].promise.rdma_lanes
    leaving = sum(filter(None, [*placed, *(window.rate(BYTES, lanes) for window in others)]))
    total = sum(window.rate(BYTES) or 0 for window in (*ends, *others))
    return _misplaced(sum(_arriving(inquiry, end) for end in ends), leaving, total, _SWITCH_SHORTFALL)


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
        fix = f"{causes.tell_apart(causes.NIC_MISPLACES)} If it finds none, restart the jobs: they keep their DSCP."
        ports = [end.port for _, end in rated]
        inquiry.findings.add(WRONG_PRIORITY, message, ports, fix=fix, severity=_severity(nic), subject="nic")
        inquiry.loss_is_explained = True
    for switch, every in inquiry.switches().items():
        ends = [end for end in every if end.promise.rdma_lanes]
        if ends and (rate := _by_switch(inquiry, ends)):
            wrong = f"queue {_fullest_other_lane(ends)} and not {spans(ends[0].promise.rdma_lanes)}"
            message = f"{switch} sends on {gigabits(rate)} of its neighbours' RDMA in {wrong}"
            fix = causes.tell_apart(causes.SWITCH_MISPLACES)
            inquiry.findings.add(WRONG_PRIORITY, message, devices=[switch], fix=fix, severity=_severity(ends[0]))
            inquiry.loss_is_explained = True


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
