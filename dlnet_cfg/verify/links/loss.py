"""Packets that a lossless fabric lost, and the retransmits that nothing accounts for."""

from collections import defaultdict
from collections.abc import Iterator

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.names import spans
from dlnet_cfg.lint import RULES
from dlnet_cfg.verify.links import causes, rules
from dlnet_cfg.verify.links.ends import (
    ALL_LANES,
    DROPS,
    INGRESS_DROPS,
    OVERSIZE,
    PAUSES_RECEIVED,
    PAUSES_SENT,
    RETRANSMITS,
    SEQUENCE_ERRORS,
    End,
    each_second,
)
from dlnet_cfg.verify.links.inquiry import Inquiry, and_others, worst_first

TOO_LARGE = RULES["path-mtu-too-small"]
SPRAYING = RULES["spraying-without-reordering"]

_STEADY_RETRANSMITS = 10  # a second; timers that adapt fire now and then with nothing lost
_FRAMES_IN_FLIGHT = 1_000  # about the most that one retransmit sends again

# By signature: how the finding tells it, and what leaves it.
_DROPS = {
    "unheard": (", and its pauses are not counted at the other end", causes.DROPS_WITH_PAUSES_UNHEARD),
    "pausing": (", although it sends pauses", causes.DROPS_DESPITE_PAUSES),
    "silent": (", and sends no pauses", causes.DROPS_WITHOUT_PAUSES),
    "ingress": ("", (*causes.DROPS_WITHOUT_PAUSES, *causes.DROPS_DESPITE_PAUSES)),
    "egress": ("", (*causes.DROPS_WITHOUT_PAUSES, *causes.DROPS_AT_EGRESS)),
}


def _ingress_signature(inquiry: Inquiry, end: End) -> str:
    sent, far = end.rate(PAUSES_SENT), inquiry.far(end.port)
    if not sent:
        return "ingress" if sent is None else "silent"
    return "unheard" if far and far.rate(PAUSES_RECEIVED) == 0 else "pausing"


def _drops(inquiry: Inquiry, end: End) -> Iterator[tuple[str, float]]:
    lanes = end.promise.lossless_lanes
    if rate := inquiry.need(rules.DROPS, end, DROPS, lanes):
        yield _ingress_signature(inquiry, end) if end.is_nic else "egress", rate
    elif end.rate(DROPS, [ALL_LANES]):
        inquiry.findings.skip(rules.DROPS, [end.port.device], "it drops packets in queues that it counts together")
    if rate := end.rate(INGRESS_DROPS, end.promise.lossless_priorities) or end.rate(INGRESS_DROPS, [ALL_LANES]):
        yield _ingress_signature(inquiry, end), rate


def _report_drops(inquiry: Inquiry) -> None:
    found = defaultdict(list)
    for end in inquiry.running:
        if inquiry.is_lossless(end) and end.port not in inquiry.storming:
            for signature, rate in _drops(inquiry, end):
                found[signature].append((rate, end))
    for signature, rated in sorted(found.items(), key=lambda item: -max(rate for rate, _ in item[1])):
        (rate, worst), *_ = rated = worst_first(rated)
        told, candidates = _DROPS[signature]
        if signature == "egress":
            where = f"in lossless queue {_dropping(worst)}"
        else:
            where = f"on arrival in lossless priority {spans(worst.promise.lossless_priorities)}"
            if peak := max((worst.now.headroom_peak or {}).values(), default=0):
                told += f"; its headroom has held up to {units.size(peak)}"
            if pooled := worst.now.headroom_pool_peak:
                told += f"; the switch's headroom pool has held up to {units.size(pooled)}"
        message = f"{worst.port} drops {each_second(rate, 'packets')} {where}{told}{and_others(rated)}"
        ports = [end.port for _, end in rated]
        inquiry.findings.add(rules.DROPS, message, ports, fix=causes.tell_apart(candidates), subject=signature)
    inquiry.loss_is_explained |= bool(found)


def _dropping(end: End) -> str:
    return spans(lane for lane in end.promise.lossless_lanes if end.rate(DROPS, [lane]))


def _report_oversize(inquiry: Inquiry) -> None:
    # Some chips count every jumbo frame as oversize. Frames that are really lost are sent again.
    carriers = (end for end in inquiry.running if end.promise.rdma_lanes)
    rated = worst_first((rate, end) for end in carriers if (rate := inquiry.need(TOO_LARGE, end, OVERSIZE)))
    if not rated:
        return
    resent = [end.rate(figure) for end in inquiry.running if end.is_nic for figure in (RETRANSMITS, SEQUENCE_ERRORS)]
    most = max(filter(None, resent), default=0) * _FRAMES_IN_FLIGHT
    if all(rate is None for rate in resent):
        reason = "oversize frames are counted, but no NIC was read to tell whether they are lost"
        inquiry.findings.skip(TOO_LARGE, {end.port.device for _, end in rated}, reason)
    elif rated := [(rate, end) for rate, end in rated if rate <= most]:
        rate, worst = rated[0]
        message = f"{worst.port} receives {each_second(rate, 'frames')} that exceed its MTU{and_others(rated)}"
        fix = "Run `dlnet-cfg diff` on this intent for the MTUs that these ports and their senders hold."
        inquiry.findings.add(TOO_LARGE, message, [end.port for _, end in rated], fix=fix)
        inquiry.loss_is_explained = True


def _resent(inquiry: Inquiry, end: End) -> float:
    reorders = inquiry.fabric.settings[end.port.index].get(keys.OUT_OF_ORDER)
    resent = inquiry.need(rules.RETRANSMITS, end, RETRANSMITS)
    return max(resent or 0, 0 if reorders else end.rate(SEQUENCE_ERRORS) or 0)


def _is_sprayed_at(inquiry: Inquiry, end: End) -> bool:
    settings = inquiry.fabric.settings
    leaf = end.port.peer.device.ports.values() if end.port.peer else ()
    sprayed = any(settings[port.index].get(keys.LOAD_BALANCING) not in (None, "ecmp") for port in leaf)
    return bool(sprayed and end.rate(SEQUENCE_ERRORS) and not settings[end.port.index].get(keys.OUT_OF_ORDER))


def _report_retransmits(inquiry: Inquiry) -> None:
    nics = (end for end in inquiry.running if end.is_nic and inquiry.is_lossless(end))
    rated = worst_first((rate, end) for end in nics if (rate := _resent(inquiry, end)) >= _STEADY_RETRANSMITS)
    if not rated or inquiry.loss_is_explained:
        return
    (rate, worst), ports = rated[0], [end.port for _, end in rated]
    counted = f"{worst.port} counts {each_second(rate, 'retransmits or sequence errors')}{and_others(rated, 'NIC')}"
    if _is_sprayed_at(inquiry, worst):
        inquiry.findings.add(SPRAYING, f"{counted}; nothing is seen dropped, and its leaf moves flows about", ports)
    else:
        message, fix = f"{counted}; no port that was read shows why", causes.tell_apart(causes.UNSEEN_LOSS)
        inquiry.findings.add(rules.RETRANSMITS, message, ports, fix=fix)


def check(inquiry: Inquiry) -> None:
    """To be run after all else that can account for retransmits."""
    _report_oversize(inquiry)
    _report_drops(inquiry)
    _report_retransmits(inquiry)
