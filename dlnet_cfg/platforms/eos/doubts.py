"""Which settings a line may touch when it is not in our grammar."""

import re

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.eos import vocabulary
from dlnet_cfg.platforms.keysets import Keys

# The first pattern that matches the start of the line decides.
_SWITCH: tuple[tuple[str, Keys], ...] = (
    (r"qos (rewrite|map exp|map traffic-class .* to (dscp|cos|exp|mc-tx-queue)\b|random-detect ecn allow)", ()),
    (r"qos tx-queue (shape|[0-7] scheduler profile)|priority-flow-control pause watchdog override", ()),
    (r"qos map dscp", keys.DSCP),
    (r"qos map cos", keys.PCP),
    (r"qos map", keysets.LANES),
    (r"qos random-detect", tuple(key for queue in keys.QUEUES for key in vocabulary.marking(queue))),
    (r"priority-flow-control pause watchdog", keysets.WATCHDOG),
    (r"priority-flow-control", keys.PFC),
    (r"qos\b", vocabulary.QOS),
    (r"platform trident mmu headroom-pool", (keys.HEADROOM_POOL,)),
    (r"platform trident mmu queue", vocabulary.MMU_PROFILE),
)
_MMU: tuple[tuple[str, Keys], ...] = (
    (r"egress |ingress (priority-group \S+ )?(reserved|resume) ", ()),
    (r"ingress (priority-group \S+ )?threshold", (keys.BUFFER_ALPHA,)),
    (r"ingress (priority-group \S+ )?headroom", (keys.HEADROOM,)),
    (r"", vocabulary.MMU_PROFILE),
)
_PORT: tuple[tuple[str, Keys], ...] = (
    (r"qos rewrite|service-policy type (?!qos)|(service|traffic)-policy output", ()),
    (r"qos trust", (keys.TRUST,)),
    (r"qos map", keysets.LANES),
    (r"(service|traffic)-policy", (keys.RECLASSIFIED,)),
    (r"priority-flow-control pause watchdog", keysets.WATCHDOG),
    (r"priority-flow-control", keys.PFC),
    (r"flowcontrol", (keys.LINK_PAUSE,)),
    (r"(ip |l2 )?mtu|l2 mru", (keys.MTU,)),
    (r"([um]c-)?tx-queue|random-detect|bandwidth (percent|guaranteed)|priority( strict)?$", keysets.QUEUES),
    (r"qos\b|service-profile", vocabulary.QOS),
    (r"platform trident mmu", vocabulary.MMU_PROFILE),
)


def _in_queue(mode: str, text: str) -> Keys:
    keyword, number = mode.split()
    if keyword == "mc-tx-queue" or int(number) not in keys.QUEUES:
        return ()
    queue = keys.QUEUE[int(number)]
    if text.startswith("random-detect ecn"):
        return vocabulary.marking(int(number))
    if text.startswith("random-detect"):
        return (queue.wred, *vocabulary.marking(int(number)))
    return keysets.SCHEDULING if text.startswith(("priority", "bandwidth")) else tuple(queue)


def touched(place: str, text: str, mode: str = "") -> Keys:
    """Nothing, for a line that is not about QoS, buffers or MTU. Every line of a profile is."""
    text = re.sub("^(no|default) ", "", text)
    if mode:
        return _in_queue(mode, text)
    patterns = {"switch": _SWITCH, "mmu": _MMU}.get(place, _PORT)
    found = (touches for start, touches in patterns if re.match(start, text))
    return next(found, vocabulary.QOS if place == "profile" else ())
