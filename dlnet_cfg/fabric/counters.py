"""What a port has counted since it last started counting, and the state of its link."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Light(NamedTuple):
    """One lane's optical power, with the module's own thresholds where they are shown. All in dBm."""

    direction: Literal["rx", "tx"]
    lane: int
    power: float
    low_alarm: float | None = None
    low_warning: float | None = None
    high_warning: float | None = None
    high_alarm: float | None = None


@dataclass(frozen=True, slots=True)
class Counters:
    """None, like a missing queue or priority, is not reported. It is never zero."""

    up: bool | None = None
    link_downs: int | None = None
    packets: int | None = None
    drops: Mapping[int, int] | None = None  # by queue, or on a NIC by priority; under -1 for queues counted as one
    pause_frames: int | None = None  # both directions
    storms: int | None = None  # times that the PFC watchdog fired
    retransmits: int | None = None
    sequence_errors: int | None = None

    # A rollout's gates need only the above, and `Driver.counters` may leave out the rest.
    speed: int | None = None  # bits a second, as the link runs
    light: tuple[Light, ...] | None = None  # empty for copper
    fcs_errors: int | None = None
    symbol_errors: int | None = None
    fec_uncorrectable: int | None = None
    oversize: int | None = None  # frames that came in larger than the MTU
    ingress_drops: Mapping[int, int] | None = None  # a switch's, by priority; under -1 for all that are lossless
    headroom_peak: Mapping[int, int] | None = None  # the most bytes of headroom in use since a clear, by priority
    headroom_pool_peak: int | None = None  # the same, of the pool that the switch's ports share
    watchdog_detect: int | None = None  # nanoseconds, as the running watchdog reports it
    stalled: tuple[int, ...] | None = None  # queues that the watchdog holds now, while `storms` stands still
    tx_bytes: Mapping[int, int] | None = None  # by queue on a switch, by priority on a NIC
    pauses_sent: Mapping[int, int] | None = None  # frames, by priority; under -1 where only their sum is shown
    pauses_received: Mapping[int, int] | None = None
    marks: Mapping[int, int] | None = None  # ECN marks that a switch made, by queue; under -1 likewise
    marks_received: int | None = None  # the rest are a NIC's
    cnps_sent: int | None = None
    cnps_handled: int | None = None
    rdma_tx_bytes: int | None = None
