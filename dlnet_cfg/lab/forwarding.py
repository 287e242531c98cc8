"""What devices tell the traffic model about their ports, and the counters that they get back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

QUEUES = 8
ROCE_HEADERS = 60  # IPv4, UDP, BTH, RETH and ICRC


class Lane(NamedTuple):
    """Where a packet travels on a port: the priority that PFC pauses, and the egress queue."""

    priority: int
    queue: int


@dataclass(frozen=True)
class Job:
    """What the running jobs of a NIC port send."""

    dscp: int = 0
    roce_mtu: int = 1024
    pcp: int | None = None  # None when the frames are untagged

    @property
    def ip_size(self) -> int:
        return self.roce_mtu + ROCE_HEADERS


@dataclass(frozen=True)
class Forwarding:
    """How a port treats packets under the running configuration."""

    ip_mtu: int
    dscp: tuple[Lane, ...]  # all 64, after trust: a port that ignores DSCP has its default lane in each
    pcp: tuple[Lane, ...] | None = None  # all 8, if the port classifies tagged frames by their tag instead
    pfc: frozenset[int] = frozenset()  # priorities that pause in both directions
    ecn: frozenset[int] = frozenset()  # queues that mark (a switch) or that react to marks (a NIC)
    enabled: bool = True  # False when shut down

    def lane(self, job: Job) -> Lane:
        if self.pcp is not None and job.pcp is not None:
            return self.pcp[job.pcp]
        return self.dscp[job.dscp]

    def lossless_lanes(self) -> set[Lane]:
        return {lane for lane in (*self.dscp, *(self.pcp or ())) if lane.priority in self.pfc}


class Optic(NamedTuple):
    """A port's module, in dBm. Every lane reads the same, and the thresholds hold for both directions."""

    rx: float = 0.5
    tx: float = 1.0
    low_alarm: float = -9.9
    low_warning: float = -6.9
    high_warning: float = 4.5
    high_alarm: float = 7.0


def _zeros() -> list[int]:
    return [0] * QUEUES


@dataclass
class Counters:
    """A port's totals since its device started."""

    # By queue.
    tx_packets: list[int] = field(default_factory=_zeros)
    tx_bytes: list[int] = field(default_factory=_zeros)
    drops: list[int] = field(default_factory=_zeros)
    ecn_marks: list[int] = field(default_factory=_zeros)  # a switch marks them; a NIC receives them
    storms: list[int] = field(default_factory=_zeros)  # times that a pause storm stalled the queue
    # By priority.
    rx_packets: list[int] = field(default_factory=_zeros)
    rx_bytes: list[int] = field(default_factory=_zeros)
    pause_tx: list[int] = field(default_factory=_zeros)
    pause_rx: list[int] = field(default_factory=_zeros)
    # For the whole port.
    oversize: int = 0
    link_downs: int = 0
    fcs_errors: int = 0
    symbol_errors: int = 0
    fec_corrected: int = 0
    fec_uncorrectable: int = 0
    # NICs only.
    retransmits: int = 0
    sequence_errors: int = 0
    cnps: int = 0  # sent, and as many handled
