"""The configuration commands that the switch knows, by mode, in the order that it prints them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

from dlnet_cfg.lab.syntax import TEXT, InvalidInputError, Pattern

GLOBAL = "global"
PFC = "priority-flow-control"
WATCHDOG = f"{PFC} pause watchdog"


@dataclass(frozen=True)
class Rule:
    head: str  # names the setting: a later line with the same head replaces this one, and `no HEAD` removes it
    tail: str | tuple[str, ...] = ""  # its value
    hidden: str | None = None  # the value that is the default, and so is not kept
    no_is_setting: bool = False  # `no HEAD` is kept as a line; `default HEAD` removes it
    unset: str = ""  # what `show running-config all` prints in its absence
    key: str = ""  # stands for the head where that is not the setting's name
    enters: str = ""  # the mode that it opens
    sparse: bool = False
    sort: bool = True

    @cached_property
    def pattern(self) -> Pattern:
        tails = (self.tail,) if isinstance(self.tail, str) else self.tail
        return Pattern(*(f"{self.head} {tail}" for tail in tails))

    @property
    def loose(self) -> bool:
        """Free text that the lab keeps without understanding it."""
        return self.head.endswith(TEXT)


@dataclass(frozen=True)
class Command:
    rule: Rule
    rank: int
    prefix: str  # "", "no" or "default"
    words: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def key(self) -> str:
        return self.rule.key or " ".join(self.words[: len(self.rule.head.split())])


_COUNT = "<1-4294967295>"
_SIZE = "[bytes|cells] <0-4294967295>"
_ALPHA = "1/128|1/64|1/32|1/16|1/8|1/4|1/2|1|2|4|8"
_UNIT = "segments|bytes|kbytes|mbytes|microseconds|milliseconds"
_THRESHOLDS = f"{_COUNT} {_UNIT} maximum-threshold {_COUNT} {_UNIT}"
_SECONDS, _POLL = "<0.01-60>", "<0.005-30>"
_MMU = "platform trident mmu"
_DLB = "ip hardware fib load-balance distribution dynamic"

_DESCRIPTION = Rule("description", TEXT, unset="no description")
_SHAPE = Rule("shape rate", ("<1-100> percent", f"{_COUNT} [kbps|pps]"), unset="no shape rate")
_MTU = Rule("mtu", "<68-9214>")

_SCHEDULING = (
    Rule("priority", "strict", hidden="strict", no_is_setting=True, unset="priority strict"),
    Rule("bandwidth percent", "<1-100>", unset="no bandwidth percent"),
    _SHAPE,
    Rule("bandwidth guaranteed", ("percent <1-100>", f"{_COUNT} [kbps|pps]"), unset="no bandwidth guaranteed"),
)
_WRED = f"minimum-threshold {_THRESHOLDS} drop-probability <1-100> [weight <0-15>]"
_QUEUE = (
    *_SCHEDULING,
    Rule(
        "random-detect ecn",
        f"minimum-threshold {_THRESHOLDS} [max-mark-probability <1-100>] [weight <0-15>]",
        unset="no random-detect ecn minimum-threshold",
    ),
    Rule("random-detect ecn delay", f"threshold {_COUNT} microseconds|milliseconds"),
    Rule("random-detect drop", _WRED, unset="no random-detect drop"),
    Rule("random-detect drop drop-precedence <0-2>", _WRED),
    Rule("random-detect ecn count", unset="no random-detect ecn count"),
)
_PORT_QOS = (
    Rule("qos trust", "cos|dscp", no_is_setting=True, unset="default qos trust"),
    Rule("qos cos", "<0-7>", hidden="0", unset="qos cos 0"),
    Rule("qos dscp", "<0-63>", hidden="0", unset="qos dscp 0"),
    _SHAPE,
    Rule("service-policy type qos input", "<word>"),
    Rule(PFC, "[mode] on", unset=f"no {PFC}"),
    Rule(WATCHDOG, hidden="", no_is_setting=True, unset=WATCHDOG),
    *(Rule(f"{PFC} priority {n}", "no-drop|drop", unset=f"no {PFC} priority {n}") for n in range(8)),
    Rule(f"{WATCHDOG} port action", "drop|notify-only|errdisable", unset=f"no {WATCHDOG} port action"),
    Rule(
        f"{WATCHDOG} port timer",
        f"timeout {_SECONDS} polling-interval auto|{_POLL} recovery-time {_SECONDS} [forced]",
        unset=f"no {WATCHDOG} port timer",
    ),
    Rule("mc-tx-queue <0-7>", enters="multicast queue", sparse=True),
    Rule("tx-queue|uc-tx-queue <0-7>", enters="queue", sparse=True),
)
_LINK = (
    _DESCRIPTION,
    Rule("shutdown", unset="no shutdown"),
    Rule("load-interval", "<0-600>"),
    _MTU,
    Rule(f"logging event {TEXT}"),
)
_ADDRESSES = (
    Rule("vrf", "<word>"),
    Rule("ip address", ("<prefix>|dhcp", "<ip> <ip>")),
    Rule("ip address <prefix> secondary"),
    Rule("ip address virtual", "<prefix>"),
    Rule("ip access-group <word> in|out"),
    Rule("ipv6 enable"),
    Rule("ipv6 address <prefix>"),
)
_SWITCHING = (
    Rule("l2 mtu", "<68-9236>", unset="no l2 mtu"),
    Rule("l2 mru", "<68-9236>"),
    Rule("switchport access vlan", "<1-4094>", hidden="1"),
    Rule("switchport trunk native vlan", "<1-4094>|tag", hidden="1"),
    Rule("switchport trunk allowed vlan", "<list>|none", hidden="1-4094"),
    Rule("switchport mode", "access|trunk", hidden="access"),
    Rule("switchport trunk group <word>"),
    Rule("switchport", hidden="", no_is_setting=True, unset="switchport"),
    *_ADDRESSES,
    Rule("mlag", "<1-2000>"),
    Rule("spanning-tree portfast|bpduguard|bpdufilter|guard|cost|link-type", "[<word>]"),
    Rule("storm-control all|broadcast|multicast|unknown-unicast", ("level <0.01-100>", f"level pps {_COUNT}")),
    Rule("service-profile", "<word>"),
)
_SPEEDS = "auto|1g|10g|25g|40g|50g|50g-1|50g-2|100g|100g-1|100g-2|100g-4|200g|200g-2|200g-4|400g|400g-4|400g-8|800g-8"
_ETHERNET = (
    *_LINK,
    Rule("dcbx mode", "ieee|cee", unset="no dcbx mode"),
    Rule("flowcontrol send", "on|off|desired", hidden="off", unset="no flowcontrol send"),
    Rule("flowcontrol receive", "on|off|desired", hidden="off", unset="no flowcontrol receive"),
    Rule("speed", (_SPEEDS, "forced|auto <word>"), unset="no speed"),
    Rule("error-correction encoding", "reed-solomon|fire-code", no_is_setting=True),
    Rule("phy link training"),
    Rule("channel-group", "<1-2000> mode active|passive|on"),
    Rule("lldp transmit|receive", hidden="", no_is_setting=True),
    *_SWITCHING,
    *_PORT_QOS,
)
_BGP = (
    Rule("router-id", "<ip>"),
    Rule("maximum-paths", "<1-600> [ecmp <1-600>]"),
    Rule("neighbor <word> remote-as|description|password|maximum-routes|update-source|peer", TEXT),
    Rule(f"bgp|timers|distance|graceful-restart|neighbor|network|aggregate-address|redistribute {TEXT}"),
)
_GLOBAL = (
    Rule("username <word> ssh-key|sshkey", TEXT),
    Rule("username <word>", TEXT),
    Rule("hardware counter feature ecn", "out"),
    Rule("interface defaults", enters="interface defaults", sparse=True),
    Rule("service routing protocols model", "multi-agent|ribd"),
    Rule("queue-monitor length"),
    Rule(f"queue-monitor length {TEXT}"),
    Rule(f"logging {TEXT}"),
    Rule("hostname", "<word>"),
    Rule(f"ip name-server|domain-name|host {TEXT}"),
    Rule("dns domain", "<word>"),
    Rule("qos profile <word>", enters="profile"),
    Rule(f"{_MMU} queue profile <word>", enters="mmu"),
    Rule("snmp-server contact|location", TEXT),
    Rule(f"snmp-server {TEXT}"),
    Rule("spanning-tree mode", "mstp|rstp|rapid-pvst|none"),
    Rule("clock timezone", "<word>"),
    Rule("vlan <list>", enters="vlan"),
    Rule("vrf instance <word>", enters="vlan"),
    Rule("management api http-commands", enters="service"),
    Rule("management api gnmi", enters="gnmi", sparse=True),
    Rule("management security", enters="security", sparse=True),
    Rule("management ssh", enters="service"),
    Rule(f"aaa|radius-server|tacacs-server|lldp|sflow|errdisable|alias {TEXT}"),
    Rule("interface", TEXT, enters="interface"),  # the editor picks the mode by the name
    Rule("ip|ipv6 access-list <word>", enters="access list"),
    Rule("ip|ipv6 access-list standard <word>", enters="access list"),
    Rule("ip routing", no_is_setting=True),
    Rule("ip routing vrf <word>"),
    Rule("ipv6 unicast-routing"),
    Rule(_DLB),
    Rule(f"{_DLB} flow-set-size", "<1-7>"),
    Rule("load-balance cluster", enters="cluster"),
    Rule(f"ip prefix-list {TEXT}"),
    Rule(f"ip|ipv6 route {TEXT}"),
    Rule("ntp server <word>", "[prefer] [iburst]"),
    Rule(f"ntp {TEXT}"),
    Rule(f"{_MMU} headroom-pool limit", _SIZE),
    Rule(f"{_MMU} queue profile <word> apply", key=f"{_MMU} apply"),
    Rule("qos rewrite dscp|cos"),
    Rule("qos random-detect ecn allow non-ect", "[chip-based]"),
    Rule("qos random-detect ecn global-buffer", f"minimum-threshold {_THRESHOLDS}"),
    Rule("qos map", TEXT),  # see maps.py
    Rule("class-map type qos match-any <word>", enters="class map"),
    Rule("policy-map type quality-of-service <word>", enters="policy map"),
    Rule(f"{PFC} all", "off"),
    Rule(f"{WATCHDOG} default timeout", _SECONDS),
    Rule(f"{WATCHDOG} default recovery-time", _SECONDS),
    Rule(f"{WATCHDOG} default polling-interval", _POLL),
    Rule(f"{WATCHDOG} action", "drop|no-drop|notify-only|errdisable", hidden="errdisable"),
    Rule(f"{WATCHDOG} override action", "drop"),
    Rule("route-map <word> permit|deny <0-16777215>", enters="route map"),
    Rule("router bgp <word>", enters="bgp"),
)

MODES: dict[str, tuple[Rule, ...]] = {
    GLOBAL: _GLOBAL,
    "Ethernet": _ETHERNET,
    "Port-Channel": (*_LINK, *_SWITCHING, *_PORT_QOS),
    "interface": (*_LINK, Rule("encapsulation dot1q vlan", "<1-4094>"), *_ADDRESSES),
    "Vxlan": (_DESCRIPTION, Rule(f"vxlan {TEXT}")),
    "interface defaults": (_MTU,),
    "profile": _PORT_QOS,
    "queue": _QUEUE,
    "multicast queue": _SCHEDULING,
    "mmu": (
        Rule("ingress threshold", _ALPHA),
        Rule("ingress reserved|headroom|resume", _SIZE),
        Rule("ingress priority-group <0-7> threshold", _ALPHA),
        Rule("ingress priority-group <0-7> reserved", _SIZE),
        Rule("egress unicast|multicast queue <0-7> reserved", _SIZE),
        Rule("egress unicast|multicast queue <0-7> threshold", _ALPHA),
        Rule("egress unicast|multicast queue <0-7> drop-precedence <1-2>", "drop-threshold <word>"),
    ),
    "class map": (Rule(f"match {TEXT}"),),
    "policy map": (Rule("class <word>", enters="policy class", sort=False),),
    "policy class": (Rule("set traffic-class|cos", "<0-7>"), Rule("set dscp", "<word>"), Rule("police", TEXT)),
    "access list": (Rule(_COUNT, f"permit|deny|remark {TEXT}"),),
    "cluster": (
        Rule("forwarding type", TEXT),
        Rule("destination grouping", TEXT),
        Rule("load-balance method", "flow round-robin"),
        Rule("flow monitor"),
        Rule("port group host <word>", enters="port group"),
    ),
    "port group": (Rule("flow limit|warning", _COUNT), Rule("balance factor", _COUNT)),
    "vlan": (Rule("name", "<word>"), _DESCRIPTION, Rule("state", "active|suspend", hidden="active")),
    "service": (Rule("protocol http|https", no_is_setting=True), Rule("shutdown", no_is_setting=True)),
    "gnmi": (Rule("transport grpc <word>", enters="transport"), Rule("provider", "eos-native")),
    "transport": (
        Rule("ssl profile", "<word>"),
        Rule("port", "<1-65535>", hidden="6030"),
        Rule("vrf", "<word>", hidden="default"),
        Rule("ip access-group", "<word>"),
        Rule("shutdown"),
    ),
    "security": (Rule("ssl profile <word>", enters="ssl profile"),),
    "ssl profile": (Rule("certificate", "<word> key <word>"), Rule("trust certificate <word>")),
    "route map": (_DESCRIPTION, Rule(f"match|set {TEXT}")),
    "bgp": (*_BGP, Rule("address-family ipv4|ipv6|evpn", enters="address family")),
    "address family": (Rule("neighbor <word> activate", no_is_setting=True), Rule(f"network|redistribute {TEXT}")),
}


@lru_cache(maxsize=8192)
def parse(mode: str, line: str, *, abbreviated: bool = False) -> Command | None:
    first, _, rest = line.partition(" ")
    prefix, line = (first, rest.strip()) if first in ("no", "default") else ("", line)
    found = []
    for rank, rule in enumerate(MODES.get(mode, ())):
        at_least = len(rule.head.split()) if prefix else None
        if words := rule.pattern.match(line, abbreviated=abbreviated, at_least=at_least):
            found.append(Command(rule, rank, prefix, tuple(words)))
    if len({command.words[0] for command in found}) > 1:
        raise InvalidInputError("Ambiguous command")
    return found[0] if found else None
