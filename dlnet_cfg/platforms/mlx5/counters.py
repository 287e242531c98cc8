"""The health counters of a ConnectX."""

from dataclasses import replace

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms.linux.counters import Raw


def tally(raw: Raw) -> Counters:
    return replace(
        raw.common,
        link_downs=raw.values.get("link_down_events_phy", raw.common.link_downs),
        packets=raw.total(r"[rt]x_prio[0-7]_packets"),  # RDMA skips the netdev's own counters
        drops=raw.by_priority("rx_prio{}_discards"),
        pause_frames=raw.total(r"[rt]x_(prio[0-7]|global)_pause"),
        retransmits=raw.total(r"local_ack_timeout_err|roce_adp_retrans"),
        sequence_errors=raw.total(r"out_of_sequence|packet_seq_err"),
        fcs_errors=raw.values.get("rx_crc_errors_phy"),
        symbol_errors=raw.total(r"rx_(pcs_)?symbol_err_phy"),
        oversize=raw.values.get("rx_oversize_pkts_phy"),
        tx_bytes=raw.by_priority("tx_prio{}_bytes"),
        pauses_sent=raw.by_priority("tx_prio{}_pause", "tx_global_pause"),
        pauses_received=raw.by_priority("rx_prio{}_pause", "rx_global_pause"),
        marks_received=raw.values.get("np_ecn_marked_roce_packets"),
        cnps_sent=raw.values.get("np_cnp_sent"),
        cnps_handled=raw.values.get("rp_cnp_handled"),
        rdma_tx_bytes=raw.values.get("tx_vport_rdma_unicast_bytes"),
    )
