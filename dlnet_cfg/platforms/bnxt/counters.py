"""The health counters of a Thor2."""

from dataclasses import replace

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms.linux.counters import Raw


def tally(raw: Raw) -> Counters:
    """Newer drivers have renamed the RDMA counters, so each is also sought under its older name."""
    drops = {n: count for n in keys.PRIORITIES if (count := _drops(raw, n)) is not None}
    return replace(
        raw.common,
        link_downs=raw.values.get("link_down_events", raw.common.link_downs),
        packets=raw.total(r"[rt]x_total_frames"),  # RDMA skips the netdev's own counters
        drops=drops or None,
        pause_frames=raw.total(r"[rt]x_(pfc_ena_frames_pri[0-7]|pause_frames)"),
        retransmits=raw.total(r"local_ack_timeout_err|roce_adp_retrans|to_retransmits"),
        sequence_errors=raw.total(r"out_of_sequence|packet_seq_err|oos_drop_count|seq_err_naks_rcvd"),
        fcs_errors=raw.values.get("rx_fcs_err_frames"),
        symbol_errors=raw.values.get("rx_pcs_symbol_err"),
        fec_uncorrectable=raw.values.get("rx_fec_uncorrectable_blocks", raw.common.fec_uncorrectable),
        oversize=raw.values.get("rx_ovrsz_frames"),
        tx_bytes=_tx_bytes(raw),
        pauses_sent=raw.by_priority("tx_pfc_ena_frames_pri{}", "tx_pfc_frames"),
        pauses_received=raw.by_priority("rx_pfc_ena_frames_pri{}", "rx_pfc_frames"),
        marks_received=raw.total(r"np_ecn_marked_roce_packets|rx_ecn_marked_pkts"),
        cnps_sent=raw.total(r"np_cnp_sent|tx_cnp_pkts"),
        cnps_handled=raw.total(r"rp_cnp_handled|rx_cnp_pkts"),
        rdma_tx_bytes=raw.values.get("tx_roce_only_bytes"),
    )


def _drops(raw: Raw, priority: int) -> int | None:
    """Discards are counted by hardware queue. A priority shows its queue's byte count, which tells the queue."""
    sent = raw.values.get(f"tx_bytes_pri{priority}")
    queues = "".join(str(n) for n in keys.QUEUES if sent is not None and raw.values.get(f"tx_bytes_cos{n}") == sent)
    return raw.total(f"rx_discard_packets_cos[{queues}]") if queues else None


def _tx_bytes(raw: Raw) -> dict[int, int] | None:
    """Priorities that share a queue all show its count, which is given once, under the lowest."""
    shown = raw.by_priority("tx_bytes_pri{}") or {}
    lowest = {count: n for n, count in reversed(shown.items())}
    return {n: count for n, count in shown.items() if not count or lowest[count] == n} or None
