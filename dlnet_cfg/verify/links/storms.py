"""Follows pauses back to the port that started them.

A link is judged from whichever of its ends was read, so a storm is traced through and to devices that were not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.lint import RULES
from dlnet_cfg.verify.links.ends import BYTES, DROPS, PAUSES_RECEIVED, PAUSES_SENT, WATCHDOG, End, each_second
from dlnet_cfg.verify.links.inquiry import Inquiry, link
from dlnet_cfg.verify.links.rules import SLOW_RECEIVER, STORM

DEADLOCK = RULES["cyclic-buffer-dependency"]
FALSE_TRIP = RULES["watchdog-timers-wrong"]

_LONGEST_PAUSE_BITS = 65_535 * 512
_USUAL_SPEED = 100 * 10**9
_SHORTEST_DETECTION = 10 * units.MILLISECOND  # where neither the intent nor the switch gives it
_LEEWAY = 0.8  # a device's counters are not all read at one instant
_STOPPED = 0.0001  # of line rate; each sender of a wide incast gets more


def _holding_rate(speed: int | None) -> float:
    """The fewest pause frames a second that can keep a link stopped."""
    return _LEEWAY * (speed or _USUAL_SPEED) / _LONGEST_PAUSE_BITS


@dataclass(frozen=True, eq=False)
class Hold:
    """One direction of a link, paused hard. An end is None where the intent names no peer."""

    sender: Port | None
    receiver: Port | None
    pauses: float | None
    watchdog: bool  # it fired between the samples, or holds a queue now
    stopped: bool | None  # None where the receiver's bytes are not known

    @property
    def ports(self) -> list[Port]:
        return [port for port in (self.sender, self.receiver) if port]

    @property
    def stalled(self) -> bool:
        return self.watchdog or bool(self.stopped)

    @property
    def from_edge(self) -> bool:
        """Nothing that we know of can have passed these pauses on."""
        return self.sender is None or self.sender.device.is_host

    @property
    def strength(self) -> tuple[bool, bool, bool, float]:
        return self.from_edge, self.stalled, bool(self.stopped), self.pauses or 0


class Storm(NamedTuple):
    origin: Hold
    victims: Sequence[Hold]


def _is_false_trip(inquiry: Inquiry, receiver: End, pauses: float | None) -> bool:
    intended = inquiry.fabric.settings[receiver.port.index].get(keys.WATCHDOG_DETECT)
    detection = intended or receiver.now.watchdog_detect or _SHORTEST_DETECTION
    needed = _holding_rate(receiver.speed) * detection / units.SECOND
    return pauses is not None and pauses * receiver.seconds < needed / 2


def _hold(inquiry: Inquiry, sender: Port | None, receiver: Port | None, false_trips: list[End]) -> Hold | None:
    near, far = (inquiry.ends.get(port) if port else None for port in (sender, receiver))
    rates = (near.rate(PAUSES_SENT) if near else None, far.rate(PAUSES_RECEIVED) if far else None)
    pauses = max((rate for rate in rates if rate is not None), default=None)
    watchdog = bool(far and not far.is_nic and (far.growth(WATCHDOG) or far.now.stalled))
    if far and watchdog and not far.now.stalled and _is_false_trip(inquiry, far, pauses):
        false_trips.append(far)
        return None
    speed = next(end.speed for end in (far, near) if end)
    if not watchdog and (pauses or 0) < _holding_rate(speed):
        return None
    sent = far.rate(BYTES, _paused_lanes(near, far)) if far else None
    stopped = None if sent is None else sent * 8 < _STOPPED * (speed or _USUAL_SPEED)
    return Hold(sender, receiver, pauses, watchdog, stopped)


def _paused_lanes(sender: End | None, receiver: End) -> frozenset[int]:
    """One lossless class may be stopped while another flows."""

    def pauses(priority: int) -> float:
        sent = sender.rate(PAUSES_SENT, [priority]) if sender else None
        return sent or receiver.rate(PAUSES_RECEIVED, [priority]) or 0

    promise = receiver.promise
    if (most := max(promise.lossless_priorities, key=pauses, default=None)) is not None and pauses(most):
        return promise.lossless_priorities[most]
    return promise.lossless_lanes or promise.rdma_lanes


def _directions(inquiry: Inquiry) -> Iterator[tuple[Port | None, Port | None]]:
    for end in inquiry.working:
        if end.promise.lossless_lanes or end.promise.rdma_lanes:
            yield end.port.peer, end.port
            if inquiry.far(end.port) is None:
                yield end.port, end.port.peer


class _Tracer:
    def __init__(self, inquiry: Inquiry, holds: Sequence[Hold]) -> None:
        self._inquiry = inquiry
        self._sent: dict[Device, list[Hold]] = defaultdict(list)
        self._received: dict[Device, list[Hold]] = defaultdict(list)
        for hold in holds:
            if hold.sender:
                self._sent[hold.sender.device].append(hold)
            if hold.receiver:
                self._received[hold.receiver.device].append(hold)
        self._reached: set[Device] = set()
        self.claimed: set[Hold] = set()

    def downstream(self, start: Hold) -> tuple[Hold, list[Hold]]:
        """The hold that started this one, and the loop that it is part of if the way closes on itself."""
        way = [start]
        while (sender := way[-1].sender) and not sender.device.is_host:
            causes = [
                hold
                for hold in self._received[sender.device]
                if hold.receiver is not sender and (hold.stalled or hold.from_edge)
            ]
            if not causes:
                break
            cause = max(causes, key=lambda hold: hold.strength)
            if cause in way:
                return cause, way[way.index(cause) :]
            way.append(cause)
        return way[-1], []

    def _unread_neighbours(self, device: Device) -> Iterator[Device]:
        for port in device.ports.values():
            if port.peer and not any(end.rate(PAUSES_SENT) is not None for end in self._inquiry.both(port)):
                yield port.peer.device

    def upstream(self, origin: Hold) -> list[Hold]:
        """Claims all that the origin may have caused, and that no stronger one has claimed."""
        self.claimed.add(origin)
        victims, frontier = [], [port.device for port in origin.ports]
        while frontier:
            device = frontier.pop()
            if device.is_host or device in self._reached:
                continue
            self._reached.add(device)
            held = [hold for hold in self._sent[device] if hold not in self.claimed]
            self.claimed.update(held)
            victims += held
            frontier += [hold.receiver.device for hold in held if hold.receiver]
            frontier += self._unread_neighbours(device)
        return victims


def _toll(inquiry: Inquiry, storm: Storm) -> str:
    holds = [storm.origin, *storm.victims]
    held = [hold.receiver for hold in holds if hold.receiver]
    parts = []
    if switches := {port.device.name for port in held if not port.device.is_host}:
        parts.append(f"It holds {units.count(len(holds), 'link')}, through {summary(switches)}.")
    if nics := [str(port) for port in held if port.device.is_host]:
        parts.append(f"It pauses {summary(nics)}.")
    if fired := [str(hold.receiver) for hold in holds if hold.watchdog]:
        parts.append(f"Watchdogs fired on {summary(fired)}.")
    ends = (inquiry.ends[port] for port in held if port in inquiry.ends)
    if dropping := [str(end.port) for end in ends if end.rate(DROPS, end.promise.lossless_lanes)]:
        parts.append(f"Packets were dropped on {summary(dropping)}.")
    return " ".join(parts)


def _behind(inquiry: Inquiry, sender: Port) -> str:
    """What to do about a switch that pauses although none of the intent's links is seen to pause it."""
    switch = sender.device
    outside = [
        f"{switch.name}:{name}"
        for name, window in inquiry.other_ports(switch).items()
        if window.now.stalled
        or window.growth(WATCHDOG)
        or (window.rate(PAUSES_RECEIVED) or 0) >= _holding_rate(window.now.speed)
    ]
    if outside:
        return f"Look at what is cabled to {summary(outside)}, which pauses it from outside the intent's links."
    unread = [
        str(port.peer or port)
        for port in switch.ports.values()
        if port is not sender
        and all(end.rate(PAUSES_RECEIVED if end.port is port else PAUSES_SENT) is None for end in inquiry.both(port))
    ]
    if unread or sender not in inquiry.ends:
        suspects = f", which may be {summary(unread)}" if unread else ""
        state = "whose pauses are not all shown" if sender in inquiry.ends else "which was not read"
        return f"The trail ends at {switch.name}, {state}. Find the port there that receives pauses{suspects}."
    return f"Nothing pauses {switch.name}, so look at its own buffers and logs. Shut the port to end the storm."


def _told(hold: Hold) -> str:
    sender = hold.sender or f"whatever is cabled to {hold.receiver}"
    receiver = hold.receiver if hold.sender and hold.receiver else "it" if hold.receiver else "its peer"
    return f"{sender} pauses {receiver}" + (f" with {each_second(hold.pauses, 'frames')}" if hold.pauses else "")


def _report_storm(inquiry: Inquiry, storm: Storm) -> None:
    origin, sender = storm.origin, storm.origin.sender
    if sender is None:
        fix = f"Shut {origin.receiver} to end the storm, then look at the device behind it."
    elif sender.device.is_host:
        shut = origin.receiver or "its switch port"
        fix = f"Shut {shut} to end the storm. Then read {sender.device.name}'s kernel log, and reset {sender.name}."
    else:
        fix = _behind(inquiry, sender)
    outcome = ", and nothing gets through" if origin.stopped else ", and the watchdog fires" if origin.watchdog else ""
    if not origin.stalled and origin.stopped is None:
        fix = f"The paused port's bytes were not read, so this may be only a slow receiver. If nothing passes: {fix}"
    inquiry.findings.add(STORM, _told(origin) + outcome, origin.ports, fix=fix, effect=_toll(inquiry, storm))


def _report_deadlock(inquiry: Inquiry, storm: Storm, loop: Sequence[Hold]) -> None:
    senders = [hold.sender for hold in loop if hold.sender]
    message = (
        f"{summary(port.device.name for port in senders)} pause one another in a loop, and no NIC is seen to start it"
    )
    fix = (
        f"Shut {senders[0]} for a moment to break the loop. Then run `dlnet-cfg lint --live` for the routes behind it."
    )
    inquiry.findings.add(DEADLOCK, message, senders, fix=fix, effect=_toll(inquiry, storm))


def _note_gaps(inquiry: Inquiry) -> None:
    for end in filter(inquiry.is_lossless, inquiry.running):
        far = inquiry.far(end.port)
        for own, opposite in ((PAUSES_SENT, PAUSES_RECEIVED), (PAUSES_RECEIVED, PAUSES_SENT)):
            if far is None or far.rate(opposite) is None:
                inquiry.need(STORM, end, own)
        if not end.is_nic and inquiry.fabric.settings[end.port.index].get(keys.WATCHDOG):
            inquiry.need(STORM, end, WATCHDOG)


def _report_lesser(inquiry: Inquiry, tracer: _Tracer, holds: Sequence[Hold]) -> None:
    """Pauses that let traffic through. From a switch that was read, they are ordinary congestion."""
    for hold in holds:
        if hold in tracer.claimed or not (sender := hold.sender):
            continue
        if sender.device.is_host:
            victims = tracer.upstream(hold)
            effect = f"{SLOW_RECEIVER.why} {_toll(inquiry, Storm(hold, victims))}" if victims else ""
            inquiry.findings.add(SLOW_RECEIVER, f"{_told(hold)}, steadily", link(sender), effect=effect)
        elif sender not in inquiry.ends:
            inquiry.findings.skip(STORM, [sender.device], "it pauses its neighbours hard, and was not read to see why")


def _report_false_trips(inquiry: Inquiry, ports: Sequence[Port]) -> None:
    message = f"the watchdog fired on {summary(map(str, ports))}, with too few pauses received to stall a queue"
    effect = "Each time, a healthy queue loses its packets or its PFC."
    inquiry.findings.add(FALSE_TRIP, message, ports, fix="Lengthen the watchdog's detection time.", effect=effect)


def check(inquiry: Inquiry) -> list[Storm]:
    false_trips: list[End] = []
    holds = [hold for ends in _directions(inquiry) if (hold := _hold(inquiry, *ends, false_trips))]
    holds.sort(key=lambda hold: hold.strength, reverse=True)
    tracer, storms = _Tracer(inquiry, holds), []
    # Where the paused port's bytes are not known, a NIC that pauses this hard is taken for the worse of the two.
    for hold in (hold for hold in holds if hold.stalled or (hold.from_edge and hold.stopped is None)):
        if hold not in tracer.claimed:
            origin, loop = tracer.downstream(hold)
            storms.append(storm := Storm(origin, tracer.upstream(origin)))
            if loop:
                _report_deadlock(inquiry, storm, loop)
            else:
                _report_storm(inquiry, storm)
    inquiry.storming = {port for hold in tracer.claimed for port in hold.ports}
    inquiry.loss_is_explained |= bool(storms)
    _report_lesser(inquiry, tracer, holds)
    if false_trips:
        _report_false_trips(inquiry, [end.port for end in false_trips])
    _note_gaps(inquiry)
    return storms
