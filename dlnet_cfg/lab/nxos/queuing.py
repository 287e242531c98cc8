"""The text of `show queuing`."""

from dlnet_cfg.lab.forwarding import QUEUES, Counters

_BORDER = f"+{'-' * 61}+"


def queuing_text(port: str, counters: Counters) -> str:
    egress = [line for queue in range(QUEUES) for line in _group(queue, counters)]
    lines = [f"Egress Queuing for {port} [System]", *egress, _BORDER, "", *_ingress(port, counters)]
    return "\n".join(lines) + "\n\n"


def _group(queue: int, counters: Counters) -> list[str]:
    rows = {
        "Tx Pkts": counters.tx_packets,
        "Tx Byts": counters.tx_bytes,
        "WRED/AFD & Tail Drop Pkts": counters.drops,
        "ECN Pkts": counters.ecn_marks,
        "WD & Tail Drop Pkts": [0] * QUEUES,
    }
    heading = [_BORDER, f"|{f'QOS GROUP {queue}':>41}{'':20}|", _BORDER, f"|{'':27}|  Unicast       |Multicast       |"]
    return [*heading, _BORDER, *(f"|{name:>26} |{counts[queue]:16}|{0:16}|" for name, counts in rows.items())]


def _ingress(port: str, counters: Counters) -> list[str]:
    sent, received, rule = counters.pause_tx, counters.pause_rx, "-" * 78
    return [
        f"Ingress Queuing for {port}",
        "",
        "Per Port Ingress Statistics",
        rule,
        f"Ingress Overflow Drop Pkts{0:28}",
        "",
        "PFC Statistics",
        rule,
        f"TxPPP: {sum(sent):20},   RxPPP: {sum(received):20}",
        rule,
        "PFC_COS QOS_Group   TxPause             TxCount   RxPause             RxCount",
        *(f"{n:7}{n:10}  Inactive{sent[n]:20}  Inactive{received[n]:20}" for n in range(QUEUES)),
        rule,
    ]
