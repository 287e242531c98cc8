"""The sysctls that tie an address to its own interface."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Attachment
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.linux import links
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.shell import write_value

CONF = "/proc/sys/net/ipv4/conf"
NAMES = {key.rpartition(".")[2]: key for key in keys.ARP}
# From `sysctl`, which writes the dot in a VLAN's name as a slash, or from the files.
SYSCTL = re.compile(rf"net[./]ipv4[./]conf[./](\S+)[./]({'|'.join(NAMES)})(?: = |:|\n)([0-9])[ \t]*$", re.M)

_ALL = "all"
_FILTERING = (("rp_filter", 1), ("arp_filter", 1), ("arp_ignore", 8))


@dataclass(frozen=True, slots=True)
class Sysctls:
    values: Mapping[tuple[str, str], int]  # by interface and name
    origins: Mapping[tuple[str, str], Origin] = field(repr=False, compare=False)

    def in_effect(self, interface: str, name: str) -> tuple[int, Origin] | None:
        """The kernel takes the larger of the interface's own value and the one for all."""
        both = ((interface, name), (_ALL, name))
        if not all(each in self.values for each in both):
            return None
        larger = max(both, key=self.values.__getitem__)
        return self.values[larger], self.origins[larger]

    def granted(self, interface: str, name: str, wanted: int) -> "Sysctls":
        """The value for all is never written, since it reaches interfaces that are not ours."""
        if (common := self.values[_ALL, name]) > wanted:
            raise CannotChangeError(
                f"net.ipv4.conf.all.{name} is {common}, which overrides {wanted} on {interface}; "
                "lower it, once the other interfaces that need it have it as their own"
            )
        if max(common, self.values[interface, name]) == wanted:
            return self
        return replace(self, values={**self.values, (interface, name): wanted})


def read(outputs: Outputs, interfaces: links.Links) -> Sysctls:
    ours = {_ALL, *interfaces, *outputs.ports}
    found = {
        (scope, match[2]): (int(match[3]), origin)
        for output in outputs.all
        if "ipv4" in output.text
        for match, origin in output.find(SYSCTL)
        if (scope := match[1].replace("/", ".")) in ours
    }
    return Sysctls({each: found[each][0] for each in sorted(found)}, {each: found[each][1] for each in found})


def addressed(interfaces: links.Links, port: str, attachment: Attachment) -> str:
    """The interface that answers ARP for a port: its VLAN, its bond or itself. Raises LookupError with the cause."""
    if port not in interfaces:
        raise LookupError(f"no output of `ip link show` says whether {port} is in a bond")
    if (bond := interfaces[port].master) and not attachment.bundle:
        raise LookupError(f"{port} is a member of {bond}, which answers ARP for it, and no intent names that bond")
    chain = links.chain(interfaces, port, attachment)
    return chain[0 if attachment.vlan is None else -1]


def commands(old: Sysctls, new: Sysctls) -> list[str]:
    changed = (each for each, value in new.values.items() if value != old.values[each])
    return [write_value(f"{CONF}/{interface}/{name}", new.values[interface, name]) for interface, name in changed]


def starts_filtering(old: Sysctls, new: Sysctls, interface: str) -> bool:
    """Whether packets or ARP requests that the interface takes today may be turned away."""
    return any(
        new.values.get((interface, name)) == value != old.values.get((interface, name)) for name, value in _FILTERING
    )
