"""The linter's rules that leave the same trace in the counters, so that only the configuration tells them apart."""

from collections.abc import Sequence

DROPS_DESPITE_PAUSES = (
    "headroom-too-small",
    "cable-length-understated",
    "headroom-pool-too-small",
    "headroom-stale-after-breakout",
    "lossy-pool-eats-headroom",
)
DROPS_WITH_PAUSES_UNHEARD = ("pfc-one-direction", "pfc-priority-mismatch", "pfc-macsec-disagreement")
DROPS_WITHOUT_PAUSES = ("pfc-missing-on-hop", "qos-policy-not-attached", "headroom-not-allocated")
DROPS_AT_EGRESS = ("egress-limit-drops-lossless", "wred-drops-lossless", "policer-on-lossless")
NIC_MISPLACES = ("app-traffic-class-unset", "roce-dscp-not-lossless", "trust-mode-mismatch", "dcbx-overrides-static")
SWITCH_MISPLACES = (
    "trust-mode-mismatch",
    "roce-dscp-not-lossless",
    "qos-policy-not-attached",
    "dscp-rewritten-in-path",
)
NO_MARKS = ("ecn-missing-on-hop", "ecn-unreachable", "pfc-before-ecn", "roce-not-ect")
MORE_PAUSES = ("alpha-differs-or-low", "cnp-not-prioritised", "nic-cc-mismatch")
UNSEEN_LOSS = ("path-mtu-too-small", "policer-on-lossless", "spraying-without-reordering")


def tell_apart(candidates: Sequence[str]) -> str:
    return f"Run `dlnet-cfg lint --live` on this intent. The counters fit any of {', '.join(candidates)}."
