"""The traffic model's counters, under the driver's names. On a NIC the model's queues are the priorities."""

from __future__ import annotations

from dlnet_cfg.lab.forwarding import Counters
from dlnet_cfg.lab.mlx5.qos import Qos

_PAUSE_MICROSECONDS = 2
_QUIET = """
    duplicate_request implied_nak_seq_err out_of_buffer req_cqe_error resp_cqe_error rnr_nak_retry_err rp_cnp_ignored
    rx_read_requests
"""


def statistics(totals: Counters, qos: Qos) -> dict[str, int]:
    """Pause counters exist only while their kind of pause is on."""
    values = {
        "rx_vport_rdma_unicast_bytes": sum(totals.rx_bytes),
        "tx_vport_rdma_unicast_bytes": sum(totals.tx_bytes),
        "tx_packets_phy": sum(totals.tx_packets),
        "rx_packets_phy": sum(totals.rx_packets),
        "rx_crc_errors_phy": totals.fcs_errors,
        "tx_bytes_phy": sum(totals.tx_bytes),
        "rx_bytes_phy": sum(totals.rx_bytes),
        "rx_oversize_pkts_phy": totals.oversize,
        "rx_symbol_err_phy": 0,
        "rx_pause_ctrl_phy": sum(totals.pause_rx),
        "tx_pause_ctrl_phy": sum(totals.pause_tx),
        "rx_discards_phy": sum(totals.drops),
        "tx_discards_phy": 0,
        "link_down_events_phy": totals.link_downs,
        "rx_pcs_symbol_err_phy": totals.symbol_errors,
        "rx_corrected_bits_phy": totals.fec_corrected,
    }
    for n in range(8):
        values |= {
            f"rx_prio{n}_bytes": totals.rx_bytes[n],
            f"rx_prio{n}_packets": totals.rx_packets[n],
            f"rx_prio{n}_discards": totals.drops[n],
            f"tx_prio{n}_bytes": totals.tx_bytes[n],
            f"tx_prio{n}_packets": totals.tx_packets[n],
        }
    for n in sorted(qos.pfc.enabled):
        values |= _pauses(f"prio{n}", totals.pause_rx[n], totals.pause_tx[n])
    if qos.pause.rx or qos.pause.tx:
        values |= _pauses("global", sum(totals.pause_rx), sum(totals.pause_tx))
    return values | {
        "tx_pause_storm_warning_events": sum(totals.storms),
        "tx_pause_storm_error_events": sum(totals.storms),
    }


def hw_counters(totals: Counters) -> dict[str, int]:
    return dict.fromkeys(_QUIET.split(), 0) | {
        "lifespan": 10,
        "local_ack_timeout_err": totals.retransmits // 100,  # most losses are noticed before the timeout
        "np_cnp_sent": totals.cnps,
        "np_ecn_marked_roce_packets": sum(totals.ecn_marks),
        "out_of_sequence": totals.sequence_errors,
        "packet_seq_err": totals.sequence_errors,
        "roce_adp_retrans": totals.retransmits,
        "rp_cnp_handled": totals.cnps,
        "rx_write_requests": sum(totals.rx_packets),
    }


def _pauses(kind: str, received: int, sent: int) -> dict[str, int]:
    return {
        f"rx_{kind}_pause": received,
        f"rx_{kind}_pause_duration": received * _PAUSE_MICROSECONDS,
        f"tx_{kind}_pause": sent,
        f"tx_{kind}_pause_duration": sent * _PAUSE_MICROSECONDS,
        f"rx_{kind}_pause_transition": received // 2,
    }
