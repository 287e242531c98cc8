"""The vendor-neutral name and type of every setting.

A key is the setting's dotted path in `show` and `diff`. Sizes are bytes, times nanoseconds, rates bits a second,
shares and probabilities percent.
"""

from fractions import Fraction
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from dlnet_cfg.fabric.values import Duplex, Lane, Mode, Threshold, TrafficClass, Trust

T = TypeVar("T")

DSCPS = range(64)
PRIORITIES = range(8)
QUEUES = range(8)


class Key(str, Generic[T]):
    __slots__ = ()


MTU = Key[int]("ip_mtu")
TRUST = Key[Trust]("trust")
RECLASSIFIED = Key[bool]("reclassified")  # an input policy can move packets out of their lanes
STRAY_DSCP = Key[bool]("stray_dscp")  # a second DSCP leads to the RoCE class of a NIC that takes one
UDP_PRIORITY = Key[frozenset[int]]("udp_4791_priority")  # of each DCB entry that a NIC has for RoCE's UDP port
LINK_PAUSE = Key[Duplex]("link_pause")
DCBX_WILLING = Key[bool]("dcbx_willing")

DSCP = tuple(Key[Lane](f"dscp.{dscp}") for dscp in DSCPS)
PCP = tuple(Key[Lane](f"pcp.{pcp}") for pcp in PRIORITIES)
PFC = tuple(Key[Duplex](f"pfc.{priority}") for priority in PRIORITIES)


class QueueKeys(NamedTuple):
    strict: Key[bool]
    share: Key[float]  # only on a queue that is not strict
    wred: Key[bool]  # drops early, where ECN would mark
    ecn: Key[bool]
    ecn_min: Key[Threshold]  # these three only while ECN is on
    ecn_max: Key[Threshold]
    ecn_probability: Key[float]


QUEUE = tuple(
    QueueKeys(*(Key(f"queues.{queue}.{field.replace('_', '.')}") for field in QueueKeys._fields)) for queue in QUEUES
)

WATCHDOG = Key[bool]("watchdog")
WATCHDOG_DETECT = Key[int]("watchdog_detect")
WATCHDOG_RESTORE = Key[int]("watchdog_restore")
WATCHDOG_POLL = Key[int]("watchdog_poll")
WATCHDOG_ACTION = Key[Literal["drop", "forward", "alert", "shutdown"]]("watchdog_action")

# Read from a device, these three are False where it leaves them to the platform, whose own value is not known.
BUFFER_ALPHA = Key[Fraction | Literal[False]]("buffers.alpha")  # of the lossless priorities' ingress threshold
HEADROOM = Key[int | Literal[False]]("buffers.headroom")  # for each lossless priority of the port
HEADROOM_POOL = Key[int | Literal[False]]("buffers.headroom_pool")  # shared by all of the chip's ports
LOSSLESS_POOL = Key[float]("buffers.pools.lossless")  # percent of the shared buffer; may be False likewise
LOSSY_POOL = Key[float]("buffers.pools.lossy")
CABLE_LENGTH = Key[float]("buffers.cable_length")  # metres, as configured where a device sizes its own headroom

# Under least-loaded, which no intent asks for, a new flow takes the least loaded path and stays on it.
LOAD_BALANCING = Key[Literal["ecmp", "flowlet", "per-packet", "least-loaded"]]("load_balancing")
FLOWLET_GAP = Key[int]("flowlet_gap")  # the silence after which a flow may change its path; read from devices
BALANCING: tuple[Key[Any], ...] = (LOAD_BALANCING, FLOWLET_GAP)

GNMI = Key[bool]("telemetry.gnmi")
GNMI_TLS = Key[bool]("telemetry.tls")  # this and the rest only while a server runs
GNMI_PORT = Key[int]("telemetry.port")
GNMI_VRF = Key[str]("telemetry.vrf")
# The names of what is installed on the switch; False where the server names none.
GNMI_CERTIFICATE = Key[str | Literal[False]]("telemetry.certificate")
GNMI_CLIENT_CA = Key[str | Literal[False]]("telemetry.client_ca")
TELEMETRY: tuple[Key[Any], ...] = (GNMI, GNMI_TLS, GNMI_PORT, GNMI_VRF, GNMI_CERTIFICATE, GNMI_CLIENT_CA)

DCQCN = tuple(Key[Duplex](f"dcqcn.enabled.{priority}") for priority in PRIORITIES)
DCQCN_G = Key[Fraction]("dcqcn.g")
DCQCN_ADDITIVE_INCREASE = Key[int]("dcqcn.additive_increase")
DCQCN_HYPER_INCREASE = Key[int]("dcqcn.hyper_increase")
DCQCN_INCREASE_TIMER = Key[int]("dcqcn.increase_timer")
DCQCN_ALPHA_TIMER = Key[int]("dcqcn.alpha_timer")
DCQCN_CNP_INTERVAL = Key[int]("dcqcn.cnp_interval")
DCQCN_RAW = "dcqcn.raw."
CNP_DSCP = Key[int]("cnp.dscp")
CNP_PRIORITY = Key[int]("cnp.priority")

RDMA_CM_TOS = Key[int]("rdma_cm_tos")
# A NIC-wide traffic class that replaces the application's; False when there is none.
FORCED_TOS = Key[int | Literal[False]]("forced_tos")
JOB_ENV = "job_env."

INTERRUPT_MODERATION = Key[int | Literal["adaptive"]]("host.interrupt_moderation")  # of received packets
C_STATES = Key[bool | Literal["partly"]]("host.c_states")  # whether the host's processors may sleep deeply
# In effect on the interface that has the port's address.
ARP_IGNORE = Key[int]("host.arp.arp_ignore")
ARP_ANNOUNCE = Key[int]("host.arp.arp_announce")
ARP_FILTER = Key[int]("host.arp.arp_filter")
RP_FILTER = Key[int]("host.arp.rp_filter")
# With the values that the kernel defines.
ARP = {ARP_IGNORE: (0, 1, 2, 3, 8), ARP_ANNOUNCE: (0, 1, 2), ARP_FILTER: (0, 1), RP_FILTER: (0, 1, 2)}
HOST: tuple[Key[Any], ...] = (INTERRUPT_MODERATION, C_STATES, *ARP)


def dcqcn_raw(name: str) -> Key[int]:
    """A congestion-control parameter under the name that the port's own NIC family gives it."""
    return Key(DCQCN_RAW + name)


def job_env(name: str) -> Key[str]:
    """A variable of the jobs' environment; empty when it is known to be unset."""
    return Key(JOB_ENV + name)


NCCL_TC = job_env("NCCL_IB_TC")
UCX_TC = job_env("UCX_IB_TRAFFIC_CLASS")

# Facts inform rules and platforms. They are never drift.
FACT = "fact."
MODE = Key[Mode](FACT + "mode")
CLASSES = Key[tuple[TrafficClass, ...]](FACT + "classes")
UNLISTED = Key[Literal["default", "keep"]](FACT + "unlisted")
ENCAPSULATION = Key[Literal["none", "vxlan"]](FACT + "encapsulation")
IP_VERSION = Key[Literal[4, 6]](FACT + "ip")
INTENDED = Key[bool](FACT + "intended")  # the settings are an intent's, and were not read from a device
MTU_IS_FLOOR = Key[bool](FACT + "mtu_is_floor")  # `mtu: {min: ...}` leaves a larger one alone
BRIDGED = Key[bool](FACT + "bridged")  # the port has no IP MTU of its own, and MTU is the most that it passes
# Given only to the `fit` of a platform that sizes its own headroom.
LINK_SPEED = Key[int](FACT + "link.speed")
LINK_LENGTH = Key[float](FACT + "link.length")  # absent where the configured length is kept

# Read from devices.
SIZES_HEADROOM = Key[bool](FACT + "sizes_headroom")  # HEADROOM and BUFFER_ALPHA follow from other settings
# A lossless port has its headroom; has none; has none yet; is in no row of the switch's table; or has another speed's.
HEADROOM_SOURCE = Key[Literal["sized", "unallocated", "due", "unlisted", "stale"]](FACT + "headroom_source")
POLICED = Key[bool](FACT + "policed")  # a policer or storm control covers the port's unicast traffic
REWRITES_DSCP = Key[tuple[tuple[int, int], ...]](FACT + "rewrites_dscp")  # (queue, the DSCP that it leaves with)
SHAPED = Key[frozenset[int]](FACT + "shaped")  # the queues that have a shaper
# The device defines lossless QoS, but this port or bundle member is not bound to it, or names a profile that is absent.
POLICY_MISSING = Key[bool](FACT + "policy_missing")
EGRESS_ALPHA = Key[tuple[tuple[int, Fraction], ...]](FACT + "egress_alpha")  # (queue, alpha of its drop limit)
# Only a paused lane has a priority on this port. The priority shown for any other is a stand-in, and its queue counts.
LOSSY_UNNUMBERED = Key[bool](FACT + "lossy_unnumbered")
ONE_PATH = Key[bool](FACT + "one_path")  # the port leads to a host, and is left out of dynamic load balancing
GNMI_IS_THEIRS = Key[bool](FACT + "gnmi_is_theirs")  # the server's name shows that it is not ours
PAUSE_LEVELS = Key[tuple[int, int]](FACT + "pause_levels")  # xon and xoff, where both are set by hand
ROCE_VERSION = Key[Literal[1, 2]](FACT + "roce_version")  # the RDMA-CM default

# Declared for the linter, and never configured.
TUNNEL_DSCP = Key[int | Literal["copy"]](FACT + "tunnel.dscp")  # of the outer header
TUNNEL_ECN = Key[Literal["copy", "discard"]](FACT + "tunnel.ecn")  # what a tunnel's end does with the outer mark
MACSEC = Key[Literal["none", "clear-pause", "encrypted-pause"]](FACT + "macsec")
ARP_TIMEOUT = Key[int](FACT + "bridging.arp_timeout")
MAC_TIMEOUT = Key[int](FACT + "bridging.mac_timeout")
SELECTIVE_REPEAT = Key[bool](FACT + "transport.selective_repeat")
OUT_OF_ORDER = Key[bool](FACT + "transport.out_of_order")
SUBNETS = Key[Literal["shared", "per-rail"]](FACT + "addressing.subnets")
SOURCE_ROUTING = Key[bool](FACT + "addressing.source_routing")
