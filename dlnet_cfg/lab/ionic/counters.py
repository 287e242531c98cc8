"""The traffic model's counters, under the driver's names. Drops and pause frames are not counted by priority."""

from __future__ import annotations

from dlnet_cfg.lab.forwarding import Counters

_PAUSE_MICROSECONDS = 2
_QUIET = "req_rx_cqe_err req_rx_impl_nak_seq_err req_tx_retry_excd_err resp_rx_dup_request resp_rx_outof_buf"


def statistics(totals: Counters) -> dict[str, int]:
    values = {
        "hw_tx_dropped": 0,
        "hw_rx_dropped": sum(totals.drops),
        "frames_rx_ok": sum(totals.rx_packets),
        "frames_rx_bad_fcs": totals.fcs_errors,
        "frames_rx_pause": 0,
        "frames_rx_oversized": totals.oversize,
        "frames_rx_pripause": sum(totals.pause_rx),
        "frames_tx_ok": sum(totals.tx_packets),
        "frames_tx_pause": 0,
        "frames_tx_pripause": sum(totals.pause_tx),
    }
    for way, packets, pauses in (
        ("tx", totals.tx_packets, totals.pause_tx),
        ("rx", totals.rx_packets, totals.pause_rx),
    ):
        values |= {f"frames_{way}_pri_{n}": count for n, count in enumerate(packets)}
        values |= {f"{way}_pripause_{n}_1us_count": count * _PAUSE_MICROSECONDS for n, count in enumerate(pauses)}
    return values


def hw_counters(totals: Counters) -> dict[str, int]:
    return dict.fromkeys(_QUIET.split(), 0) | {
        "tx_rdma_ucast_bytes": sum(totals.tx_bytes),
        "tx_rdma_ucast_pkts": sum(totals.tx_packets),
        "tx_rdma_cnp_pkts": totals.cnps,
        "rx_rdma_ucast_bytes": sum(totals.rx_bytes),
        "rx_rdma_ucast_pkts": sum(totals.rx_packets),
        "rx_rdma_cnp_pkts": totals.cnps,
        "rx_rdma_ecn_pkts": sum(totals.ecn_marks),
        "req_rx_pkt_seq_err": totals.sequence_errors,
        "resp_rx_outouf_seq": totals.sequence_errors,
        "tx_rdma_ack_timeout": totals.retransmits // 100,  # most losses are noticed before the timeout
        "tx_rdma_retx_pkts": totals.retransmits,
        "rx_rdma_mtu_discard_pkts": totals.oversize,
    }
