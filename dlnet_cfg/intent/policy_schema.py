"""The keys of a policy. Each is optional, since a policy is merged from files and overrides."""

from typing import Annotated, Any

from pydantic import Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from dlnet_cfg.fabric.values import ClassRole, Mode
from dlnet_cfg.intent.values import (
    ArpIgnore,
    Depth,
    Dscps,
    Factor,
    Keepable,
    Line,
    Moderation,
    Name,
    OuterDscp,
    Priority,
    Switchable,
    Variable,
)
from dlnet_cfg.platforms import NIC_FAMILIES
from dlnet_cfg.source.scalars import Duration, Flag, Length, Percent, Rate, Section, Size, Whole, choice, whole

_MTU = whole(68, 65535)


def optional(description: str) -> Any:
    return Field(default=None, description=description)


class MtuFloor(Section):
    min: Annotated[int, _MTU] = Field(description="The least IP MTU; a larger one is left alone.")


class _NumberOrFloor:
    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(
            lambda value, floor: _MTU.parse(value) if isinstance(value, str) else floor(value), handler(source)
        )

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [_MTU.schema, handler(schema)]}


class Ecn(Section):
    min: Keepable[Depth] | None = optional("The queue depth at which marking starts: a size, cells or a percentage.")
    max: Keepable[Depth] | None = optional("The queue depth above which every packet is marked.")
    probability: Keepable[Percent] | None = optional("The share of packets that are marked at `max`.")


class TrafficClass(Section):
    role: Annotated[str, choice(ClassRole)] | None = optional("What it carries. Jobs send in the first rdma class.")
    dscp: Keepable[Dscps] | None = optional("Its DSCPs, like 26, af31 or [26, 24-31]. Hosts send the first.")
    priority: Keepable[Priority] | None = optional("Its 802.1p priority, which is what PFC pauses.")
    queue: Keepable[Priority] | None = optional("Its egress queue; by default, the priority.")
    pfc: Keepable[Flag] | None = optional("Whether its priority is lossless. Off when omitted.")
    share: Keepable[Percent] | None = optional("Its queue's guaranteed share of the link.")
    weight: Keepable[Whole] | None = optional(
        "Its queue's share as a ratio to the other weights. Not mixed with share."
    )
    strict: Keepable[Flag] | None = optional("Whether its queue is served before the others. Off when omitted.")
    ecn: Switchable[Ecn] | None = optional("How switches mark its queue. Off when omitted.")


class Watchdog(Section):
    detect: Keepable[Duration] | None = optional("How long a queue stays paused before the watchdog acts.")
    poll: Keepable[Duration] | None = optional("How often the watchdog looks at the queues.")
    restore: Keepable[Duration] | None = optional("How long after a storm the queue honours pauses again.")
    action: Keepable[Annotated[str, choice(("drop", "forward", "alert", "shutdown"))]] | None = optional(
        "What happens to a stuck queue's packets."
    )


class Dcqcn(Section):
    enabled: Keepable[Flag] | None = optional("Whether NICs answer marks with CNPs, and slow down on CNPs.")
    g: Keepable[Factor] | None = optional("The gain of the congestion estimate, like 1/256.")
    additive_increase: Keepable[Rate] | None = optional("The step by which a sender's rate recovers.")
    hyper_increase: Keepable[Rate] | None = optional("The larger step that follows a long quiet.")
    increase_timer: Keepable[Duration] | None = optional("The time between rate increases.")
    alpha_timer: Keepable[Duration] | None = optional("The time between updates of the congestion estimate.")
    cnp_interval: Keepable[Duration] | None = optional("The least time between two CNPs of a flow.")
    raw: (
        Keepable[dict[Annotated[str, choice(NIC_FAMILIES, any_case=False)], dict[Name, Keepable[Whole] | None] | None]]
        | None
    ) = optional("Parameters by NIC family, under that family's own names.")


class Pools(Section):
    lossless: Keepable[Percent] | None = optional("The lossless classes' share of the buffer.")
    lossy: Keepable[Percent] | None = optional("The other classes' share of the buffer.")


class Buffers(Section):
    alpha: Keepable[Factor] | None = optional("The multiple of the free buffer that a lossless priority may take.")
    headroom: Keepable[Size] | None = optional("Room for packets in flight, for each port and lossless priority.")
    headroom_pool: Keepable[Size] | None = optional("The headroom that all of a switch's ports share.")
    cable_length: Keepable[Length] | None = optional("The length from which a switch works out its own headroom.")
    pools: Keepable[Pools] | None = optional("How the shared buffer is divided.")


class Tunnel(Section):
    dscp: OuterDscp | None = optional("The outer header's DSCP: `copy`, or a fixed one.")
    ecn: Annotated[str, choice(("copy", "discard"))] | None = optional("What a tunnel's end does with the outer mark.")


class Bridging(Section):
    arp_timeout: Duration | None = optional("How long the hosts' gateway keeps an ARP entry.")
    mac_timeout: Duration | None = optional("How long a switch keeps a MAC address; 0s is for ever.")


class Transport(Section):
    selective_repeat: Flag | None = optional("Whether NICs send again only the packets that were lost.")
    out_of_order: Flag | None = optional("Whether NICs place data that arrives out of order.")


class Addressing(Section):
    subnets: Annotated[str, choice(("shared", "per-rail"))] | None = optional("Whether a host's NICs share a subnet.")
    source_routing: Flag | None = optional("Whether routes and ARP settings, or VRFs, tie each address to its NIC.")


class Telemetry(Section):
    gnmi: Keepable[Flag] | None = optional("Whether switches serve gNMI, always with TLS.")
    certificate: Keepable[Name] | None = optional("The name of a certificate or SSL profile that is on the switch.")
    client_ca: Keepable[Name] | None = optional("The name of the CA on the switch that signs collectors' certificates.")
    port: Keepable[Annotated[int, whole(1, 65535)]] | None = optional("The server's TCP port.")
    vrf: Keepable[Name] | None = optional("The VRF in which the server listens.")


class Arp(Section):
    arp_ignore: Keepable[ArpIgnore] | None = optional("With 1 or 2, an interface answers only for its own addresses.")
    arp_announce: Keepable[Annotated[int, whole(0, 2)]] | None = optional(
        "With 1 or 2, it asks from a fitting address."
    )
    arp_filter: Keepable[Annotated[int, whole(0, 1)]] | None = optional("With 1, it answers only where routes use it.")
    rp_filter: Keepable[Annotated[int, whole(0, 2)]] | None = optional(
        "The check of sources: 0 none, 1 strict, 2 loose."
    )


class HostTuning(Section):
    interrupt_moderation: Keepable[Moderation] | None = optional(
        "How long a NIC holds back the interrupt for a received packet, or `adaptive`."
    )
    arp: Keepable[Arp] | None = optional("Linux's ARP settings, on the interface that has a port's address.")
    c_states: Keepable[Flag] | None = optional("Whether processors may enter deep sleep states.")


class Policy(Section):
    mode: Annotated[str, choice(Mode)] | None = optional("The promise that the linter checks; pfc-ecn when omitted.")
    mtu: Keepable[Annotated[MtuFloor, _NumberOrFloor()]] | None = optional(
        "The effective IP MTU; or {min: 9000}, which leaves a larger one alone."
    )
    trust: Keepable[Annotated[str, choice(("dscp", "pcp", "both"))]] | None = optional("Which field picks the class.")
    classes: Keepable[dict[Name, TrafficClass | None]] | None = optional("The traffic classes; their names are free.")
    unlisted: Annotated[str, choice(("default", "keep"))] | None = optional(
        "DSCPs and priorities that no class names: the default class takes them, or they are kept."
    )
    watchdog: Switchable[Watchdog] | None = optional("The switches' PFC watchdog; `on` uses the platform's own timers.")
    link_pause: Keepable[Flag] | None = optional("802.3x pause of the whole link. Off when omitted.")
    dcqcn: Switchable[Dcqcn] | None = optional("The NICs' congestion control.")
    buffers: Keepable[Buffers] | None = optional("The switches' packet buffers.")
    encapsulation: Annotated[str, choice(("none", "vxlan"))] | None = optional(
        "A fact for the linter; never configured."
    )
    ip: Annotated[str, choice(("v4", "v6"))] | None = optional("The IP version of RDMA traffic; never configured.")
    tunnel: Tunnel | None = optional("How VXLAN treats DSCP and ECN; never configured.")
    macsec: Annotated[str, choice(("none", "clear-pause", "encrypted-pause"))] | None = optional(
        "Whether the port runs MACsec, and how it then sends pause frames; never configured."
    )
    bridging: Bridging | None = optional("The timers of host ports that are bridged; never configured.")
    transport: Transport | None = optional("What the NICs' RDMA transport is set to do; never configured.")
    addressing: Addressing | None = optional("How a host's NICs are addressed; never configured.")
    load_balancing: Keepable[Annotated[str, choice(("ecmp", "flowlet", "per-packet"))]] | None = optional(
        "How switches spread traffic over equal paths."
    )
    telemetry: Keepable[Telemetry] | None = optional("What switches export.")
    host: Keepable[HostTuning] | None = optional("Tuning of the hosts.")
    job_env: Keepable[dict[Variable, Keepable[Line] | None]] | None = optional(
        "Variables for jobs, beside or over NCCL_IB_TC and UCX_IB_TRAFFIC_CLASS, which are DSCP * 4 + 2."
    )
