"""The health counters of a Pollara."""

from dataclasses import replace

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms.linux.counters import Raw


def tally(raw: Raw) -> Counters:
    """The card counts drops, bytes and pause frames for the whole port, so they cannot be given by priority."""
    sent, received = (raw.total(f"frames_{way}_(pri)?pause") for way in ("tx", "rx"))
    return replace(
        raw.common,
        packets=raw.total(r"[rt]x_rdma_ucast_pkts"),
        pause_frames=raw.total(r"frames_[rt]x_(pri)?pause"),
        retransmits=raw.total(r"tx_rdma_retx_pkts|tx_rdma_ack_timeout"),
        sequence_errors=raw.total(r"resp_rx_outouf_seq|req_rx_pkt_seq_err"),  # the driver's own spelling
        fcs_errors=raw.values.get("frames_rx_bad_fcs"),
        oversize=raw.values.get("frames_rx_oversized"),
        pauses_sent=None if sent is None else {-1: sent},
        pauses_received=None if received is None else {-1: received},
        marks_received=raw.values.get("rx_rdma_ecn_pkts"),
        cnps_sent=raw.values.get("tx_rdma_cnp_pkts"),
        cnps_handled=raw.values.get("rx_rdma_cnp_pkts"),
        rdma_tx_bytes=raw.values.get("tx_rdma_ucast_bytes"),
    )
