"""The traffic model's counters, under the drivers' names. The model's queues are the traffic classes."""

from __future__ import annotations

from collections.abc import Sequence

from dlnet_cfg.lab.forwarding import Counters

_CLASS_OF_QUEUE = (1, 3, 4, 5, 0, 2, 6, 7)


def statistics(totals: Counters, prio_tc: Sequence[int]) -> dict[str, int]:
    """A priority shows the counts of its hardware queue, which is not numbered as its class is."""
    values = {
        "rx_total_frames": sum(totals.rx_packets),
        "rx_fcs_err_frames": totals.fcs_errors,
        "rx_pause_frames": 0,
        "rx_pfc_frames": sum(totals.pause_rx),
        "rx_ovrsz_frames": totals.oversize,
        "tx_total_frames": sum(totals.tx_packets),
        "tx_pause_frames": 0,
        "tx_pfc_frames": sum(totals.pause_tx),
        "link_down_events": totals.link_downs,
        "rx_pcs_symbol_err": totals.symbol_errors,
        "rx_fec_corrected_blocks": totals.fec_corrected,
        "rx_fec_uncorrectable_blocks": totals.fec_uncorrectable,
    }
    families = {
        "rx_pfc_ena_frames_pri": totals.pause_rx,
        "tx_pfc_ena_frames_pri": totals.pause_tx,
        "rx_discard_packets_cos": [totals.drops[tc] for tc in _CLASS_OF_QUEUE],
        "tx_bytes_cos": [totals.tx_bytes[tc] for tc in _CLASS_OF_QUEUE],
        "tx_packets_cos": [totals.tx_packets[tc] for tc in _CLASS_OF_QUEUE],
        "tx_bytes_pri": [totals.tx_bytes[tc] for tc in prio_tc],
        "tx_packets_pri": [totals.tx_packets[tc] for tc in prio_tc],
    }
    return values | {f"{name}{n}": count for name, counts in families.items() for n, count in enumerate(counts)}


def hw_counters(totals: Counters) -> dict[str, int]:
    return {
        "lifespan": 10,
        "local_ack_timeout_err": totals.retransmits // 100,  # most losses are noticed before the timeout
        "max_retry_exceeded": 0,
        "np_cnp_sent": totals.cnps,
        "np_ecn_marked_roce_packets": sum(totals.ecn_marks),
        "out_of_sequence": totals.sequence_errors,
        "packet_seq_err": totals.sequence_errors,
        "roce_adp_retrans": totals.retransmits,
        "rp_cnp_handled": totals.cnps,
        "rp_cnp_ignored": 0,
        "rx_roce_discards": sum(totals.drops),
        "tx_roce_only_bytes": sum(totals.tx_bytes),
    }
