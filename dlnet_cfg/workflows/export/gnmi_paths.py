"""Where each switch system streams its PFC, ECN, queue and watchdog counters."""

from collections.abc import Mapping
from typing import NamedTuple

from dlnet_cfg.platforms.cumulus import gnmi as cumulus
from dlnet_cfg.platforms.eos import gnmi as eos
from dlnet_cfg.platforms.junos import gnmi as junos
from dlnet_cfg.platforms.nxos import gnmi as nxos
from dlnet_cfg.platforms.sonic import gnmi as sonic


class Streams(NamedTuple):
    port: int
    paths: Mapping[str, tuple[str, ...]]  # by topic
    options: Mapping[str, str]  # of each subscription, in gnmic's words
    caveats: tuple[str, ...] = ()
    auth_scheme: str | None = None  # for a server that ignores the user and password in a call's metadata


_QUEUE = "/qos/interfaces/interface/output/queues/queue/state"
_PRIORITY = "/qos/interfaces/interface/switch-priority/state/counters"
_EOS_PFC = "/interfaces/interface/ethernet/pfc"
_NXOS_QUEUE = "/System/ipqos-items/queuing-items/policy-items/out-items/intf-items/If-list/queCmap-items"

STREAMS = {
    "eos": Streams(
        eos.PORT,
        {
            "pfc": (f"{_EOS_PFC}/priorities/priority/state",),
            "queues": (_QUEUE,),
            "watchdog": (f"{_EOS_PFC}/watchdog/tx-queues/tx-queue/state",),
        },
        {},
        ("the paths are those of EOS 4.36, and an older release may lack some",),
    ),
    # One list has the drops, marks, pauses and watchdog events of each queue.
    "nxos": Streams(nxos.PORT, {"queues": (f"{_NXOS_QUEUE}/QueuingStats-list",)}, {"encoding": "proto"}),
    "junos": Streams(
        junos.PORT,
        {"pfc": ("/state/interfaces/interface/",), "queues": ("/junos/system/linecard/qmon-sw/",)},
        {"encoding": "proto"},
        ("no watchdog path is known for Junos, and its PFC, queue and ECN paths are unconfirmed",),
    ),
    "sonic": Streams(
        sonic.PORT,
        {
            "pfc": ("COUNTERS/Ethernet*",),
            "queues": ("COUNTERS/Ethernet*/Queues",),
            "watchdog": ("COUNTERS/Ethernet*/Pfcwd",),
        },
        {"target": "COUNTERS_DB", "encoding": "json_ietf"},
        ("SONiC's queue counters have ECN marks only where its WRED counters are polled",),
    ),
    "cumulus": Streams(
        cumulus.PORT,
        {"pfc": (f"{_PRIORITY}/in-pause-pkts", f"{_PRIORITY}/out-pause-pkts"), "queues": (_QUEUE,)},
        {},
        ("no watchdog path is known for Cumulus Linux",),
        auth_scheme="Basic",
    ),
}
