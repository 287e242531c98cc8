"""The configuration commands of each mode, in the order that they print."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

from dlnet_cfg.lab.syntax import InvalidInputError, Pattern

GLOBAL = "global"
PFC = "priority-flow-control"
WATCHDOG = f"{PFC} watch-dog-interval"
CLASSIFIER = "service-policy type qos input"
QUEUING = "service-policy type queuing output"
NETWORK = "service-policy type network-qos"

_GROUPS = ("-default", *map(str, range(1, 8)))
EGRESS_CLASSES = tuple(f"c-out-8q-q{group}" for group in _GROUPS)
NETWORK_CLASSES = tuple(f"c-8q-nq{group}" for group in _GROUPS)
_QUEUES = "|".join([*EGRESS_CLASSES, *(f"c-in-q{g}" for g in _GROUPS), *(f"c-out-q{g}" for g in _GROUPS[:4])])
_NETWORKS = "|".join([*NETWORK_CLASSES, *(f"c-nq{group}" for group in _GROUPS[:4]), "class-default"])
_SIZE = "<1-52428800> packets|bytes|kbytes|mbytes"
_BUFFER = "buffer-size <5000-99999999> pause-threshold <0-99999999> resume-threshold <0-99999999>"
_DSCP_NAMES = {"default": 0, "ef": 46, **{f"cs{n}": 8 * n for n in range(1, 8)}}
_DSCP_NAMES |= {f"af{n}{drop}": 8 * n + 2 * drop for n in range(1, 5) for drop in range(1, 4)}


@dataclass(frozen=True)
class Rule:
    key: str  # the words that name the setting; `no` needs only these
    values: str = ""
    default: str | None = None  # the values that are not printed
    enters: str = ""
    typed: str = ""  # a looser form of the key, which ends as the key does
    sort: bool = False
    negatable: bool = False  # its `no` form prints

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(*(f"{self.key} {values}" for values in self.values.split(" || ")))

    @cached_property
    def loose(self) -> Pattern:
        return Pattern(self.typed)


@dataclass(frozen=True)
class Command:
    rule: Rule
    rank: int
    key: str
    value: str
    negated: bool

    @property
    def text(self) -> str:
        return f"{self.key} {self.value}".strip()


def _lines(*starts: str) -> list[Rule]:
    """Commands that are only stored, and may be given many times."""
    return [Rule(f"{start} <text>") for start in starts]


_POLICIES = [
    Rule(CLASSIFIER, "<word> [no-stats]"),
    Rule("service-policy type qos output", "<word> [no-stats]"),
    Rule("service-policy type queuing input", "<word> [no-stats]"),
    Rule(QUEUING, "<word> [no-stats]"),
]
_MODES: dict[str, list[Rule]] = {
    GLOBAL: [
        Rule("hostname", "<word>"),
        Rule("policy-map type network-qos <word>", enters="network-qos", sort=True),
        *_lines("feature", "username", "ip domain-name", "ip name-server"),
        Rule("system default switchport"),
        Rule("system jumbomtu", "<1500-9216>", default="9216"),
        Rule("interface breakout module <1-8> port <list>", "map <word>"),
        Rule("class-map type qos", "[match-any|match-all] <word>", enters="class-map", sort=True),
        Rule("policy-map type qos <word>", enters="qos", typed="policy-map <word>", sort=True),
        Rule("policy-map type queuing <word>", enters="queuing", sort=True),
        Rule("system qos", enters="system"),
        *_lines("copp profile", "snmp-server", "ntp", "logging", "ip route", "ip prefix-list"),
        Rule("ip load-sharing", "address <text>"),
        Rule("vlan <list>", enters="vlan"),
        Rule("vrf context <word>", enters="vrf"),
        Rule(f"{PFC} override-interface mode", "off"),
        Rule(WATCHDOG, "on|off", default="off"),
        Rule(f"{PFC} watch-dog interval", "<100-1000>", default="100"),
        Rule(f"{PFC} watch-dog shutdown-multiplier", "<1-10>", default="1"),
        Rule(f"{PFC} auto-restore multiplier", "<0-100>", default="10"),
        Rule(f"{PFC} fixed-restore multiplier", "<0-100>", default="0"),
        Rule("hardware profile dlb", enters="dlb"),
        Rule("grpc port", "<1024-65535>", default="50051"),
        Rule("grpc certificate", "<word>"),
        Rule("grpc use-vrf", "default"),
        Rule("crypto ca trustpoint <word>"),
        Rule("interface <text>", enters="interface", sort=True),
        Rule("router bgp <word>", enters="bgp"),
    ],
    "class-map": [
        Rule("description", "<text>"),
        Rule("match cos", "<text>"),
        Rule("match dscp", "<text>"),
        Rule("match precedence", "<text>"),
        Rule("match access-group name <word>"),
    ],
    "qos": [Rule("description", "<text>"), Rule("class <word>", "[insert-before <word>]", enters="qos class")],
    "qos class": [
        Rule("set qos-group", "<0-7>"),
        Rule("set cos", "<0-7>"),
        Rule("set dscp", "<word>"),
        Rule("police", "<text>"),
    ],
    "queuing": [Rule(f"class type queuing {_QUEUES}", enters="queue", typed=f"class {_QUEUES}")],
    "queue": [
        Rule("priority", "[level <1-7>]"),
        Rule("bandwidth percent", "<0-100>"),
        Rule("bandwidth remaining percent", "<0-100>"),
        Rule("shape", "<text>"),
        Rule("queue-limit", "<text>"),
        Rule("pause", _BUFFER),
        Rule("afd", "queue-desired <text>"),
        Rule(
            "random-detect",
            f"minimum-threshold {_SIZE} maximum-threshold {_SIZE} drop-probability <1-100> weight <0-15> [ecn]"
            " || threshold burst-optimized|mesh-optimized [ecn]",
        ),
        Rule("congestion-control random-detect forward-nonecn"),
    ],
    "network-qos": [Rule(f"class type network-qos {_NETWORKS}", enters="network class", typed=f"class {_NETWORKS}")],
    "network class": [Rule("mtu", "<576-9216>", default="1500"), Rule("pause", f"[{_BUFFER}] pfc-cos <list>")],
    "system": [Rule(NETWORK, "<word>"), *_POLICIES[2:]],
    "interface": [
        Rule("description", "<text>"),
        Rule("switchport", negatable=True),
        Rule("switchport mode", "access|trunk", default="access"),
        Rule("switchport access vlan", "<1-4094>", default="1"),
        Rule("switchport trunk native vlan", "<1-4094>", default="1"),
        Rule("switchport trunk allowed vlan", "<list>"),
        Rule(f"{PFC} mode", "auto|off || on [send-tlv]", default="auto"),
        Rule(WATCHDOG, "off || on [disable-action] [interface-multiplier <1-10>]", default="off"),
        Rule("spanning-tree port type", "<text>"),
        Rule("flowcontrol receive", "on|off", default="off"),
        Rule("flowcontrol send", "on|off", default="off"),
        Rule("speed", "<word>", default="auto"),
        Rule("mtu", "<576-9216>", default="1500"),
        *_POLICIES,
        Rule("vrf member", "<word>"),
        Rule("ip address", "<prefix>"),
        Rule("vpc", "peer-link|<1-4096>"),
        Rule("channel-group", "<1-4096> [mode on|active|passive]"),
        Rule("shutdown", negatable=True),
    ],
    "dlb": [
        Rule("dlb-interface", "<text>"),
        Rule("mode", "flowlet|per-packet", default="flowlet"),
        Rule("flowlet-aging", "<1-2000000>"),
        Rule("mac-address", "<word>"),
    ],
    "vlan": [Rule("name", "<word>")],
    "vrf": _lines("ip route"),
    "bgp": [
        Rule("router-id", "<ip>"),
        Rule("address-family ipv4|ipv6 unicast", enters="family"),
        Rule("neighbor <ip>", enters="neighbor"),
    ],
    "family": [Rule("maximum-paths", "[ibgp] <1-512>"), *_lines("network", "redistribute")],
    "neighbor": [Rule("remote-as", "<word>"), Rule("description", "<text>")],
}


@lru_cache(maxsize=4096)
def parse(mode: str, line: str) -> Command | None:
    negated = line.startswith("no ")
    line = line.removeprefix("no ").strip()
    for abbreviated in (False, True):
        for rank, rule in enumerate(_MODES.get(mode, ())):
            size = len(rule.key.split())
            words = rule.pattern.match(line, abbreviated=abbreviated, at_least=size if negated else None)
            if not words and rule.typed and (short := rule.loose.match(line)):
                words = [*rule.key.split()[:-1], short[-1]]
            if words:
                return Command(rule, rank, " ".join(words[:size]), " ".join(words[size:]), negated)
    return None


def values(text: str, limit: int = 64) -> set[int]:
    """The numbers of a list such as `24-26,cs6`."""
    found: set[int] = set()
    for part in text.replace(",", " ").split():
        ends = [_DSCP_NAMES.get(end, int(end) if end.isdecimal() else limit) for end in part.split("-")]
        if len(ends) > 2 or not ends[0] <= ends[-1] < limit:
            raise InvalidInputError("Invalid range")
        found.update(range(ends[0], ends[-1] + 1))
    return found


def spans(numbers: set[int]) -> str:
    firsts = sorted(n for n in numbers if n - 1 not in numbers)
    lasts = sorted(n for n in numbers if n + 1 not in numbers)
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
