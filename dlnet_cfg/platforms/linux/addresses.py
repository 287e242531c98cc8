"""A host's IPv4 addresses, and the settings that tie each to its own interface."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import IPv4Interface, IPv4Network

from dlnet_cfg.platforms.inventory import Arp, Interface, Unknown
from dlnet_cfg.platforms.linux.arp import SYSCTL
from dlnet_cfg.platforms.linux.devices import json_entries
from dlnet_cfg.platforms.linux.limits import NETDEV

_PREFIX = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}/[0-9]{1,2}"
# An interface's entry in `ip address`, its line with -o, or its line with -br.
_ENTRY = re.compile(
    rf"^(?:[0-9]+: ({NETDEV})(?:@\S+)?:? |({NETDEV})(?:@\S+)? +(?:UP|DOWN|UNKNOWN) )(.*(?:\n[ \t].*)*)", re.M
)
_RULE = re.compile(r"^[0-9]+:\s+from (\S+) (?:oif (\S+) )?.*?lookup (\S+)", re.M)
_STOCK_TABLES = ("local", "main", "default")


class Addressing:
    def __init__(self, texts: Sequence[str]) -> None:
        text = "\n".join(texts)
        self._addresses: dict[str, dict[IPv4Interface, None]] = defaultdict(dict)
        self._masters: dict[str, str] = {}
        for name, prefixes, master in (entry for each in texts for entry in _entries(each)):
            self._masters |= {name: master} if master else {}
            for prefix in prefixes:
                with suppress(ValueError):
                    self._addresses[name][IPv4Interface(prefix)] = None
        # sysctl writes the dot in a VLAN's name as a slash.
        self._sysctls = {(scope.replace("/", "."), name): int(value) for scope, name, value in SYSCTL.findall(text)}
        self._rules = _RULE.findall(text)

    def __bool__(self) -> bool:
        return bool(self._addresses)

    def interface(self, name: str) -> Interface:
        addresses = tuple(self._addresses.get(name, ()))
        # Of the interfaces that have a master, only a VRF's have addresses.
        return Interface(name, addresses, self._masters.get(name), self._arp(name), self._routed(name, addresses))

    def _arp(self, name: str) -> Arp | Unknown:
        """The kernel takes the larger of the interface's own value and the one for all."""
        try:
            return Arp(*(max(self._sysctls[scope, field] for scope in ("all", name)) for field in Arp._fields))
        except KeyError:
            return Unknown("NICs share a subnet, and no output of `sysctl -a` shows all of their ARP settings")

    def _routed(self, name: str, addresses: Sequence[IPv4Interface]) -> bool | Unknown:
        if not self._rules:
            return Unknown("NICs share a subnet, and there is no output of `ip rule`")
        own = [(source, oif) for source, oif, table in self._rules if table not in _STOCK_TABLES]
        return any(oif == name or _covers(source, addresses) for source, oif in own)


def _covers(source: str, addresses: Sequence[IPv4Interface]) -> bool:
    try:
        return any(address.ip in IPv4Network(source, strict=False) for address in addresses)
    except ValueError:
        return False


def _entries(text: str) -> Iterator[tuple[str, list[str], str | None]]:
    for name, brief_name, body in _ENTRY.findall(text):
        master = re.search(r"\bmaster (\S+)", body)
        yield name or brief_name, re.findall(f"{'inet' if name else ''} ({_PREFIX})", body), master and master[1]
    for entry in json_entries(text):
        with suppress(LookupError, TypeError):
            prefixes = [f"{each['local']}/{each['prefixlen']}" for each in entry["addr_info"] if "local" in each]
            yield str(entry["ifname"]), prefixes, str(entry.get("master", ""))
