"""The hosts that were read, and what their checks share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.lint.rule import Rule
from dlnet_cfg.platforms.inventory import Inventory, Nic, Unknown
from dlnet_cfg.verify.findings import Findings

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Fleet:
    def __init__(self, fabric: Fabric, inventories: Mapping[str, Inventory]) -> None:
        self.fabric = fabric
        self.findings = Findings(fabric)
        self.hosts = {fabric.devices[name]: inventories[name] for name in sorted(inventories, key=natural)}
        self.ports = [port for host in self.hosts for port in host.ports.values()]
        self.roce_ports = [port for port in self.ports if port.cable.network != "management"]
        self.job_ports = [port for port in self.roce_ports if port.carries_jobs]
        self._judged: dict[str, set[Device]] = defaultdict(set)  # by rule

    @property
    def judged(self) -> set[Device]:
        """The hosts on which any rule had something to go by."""
        return set().union(*self._judged.values())

    def known(
        self, rules: Sequence[Rule], ports: Iterable[Port], fact: Callable[[Nic], T | Unknown | None]
    ) -> dict[Port, T]:
        """The fact on each port that shows it. Where it is unknown, these rules are not checked."""
        found = {}
        for port in ports:
            value = fact(self.hosts[port.device].nics[port.name])
            if isinstance(value, Unknown):
                for rule in rules:
                    self.findings.skip(rule, [port.device], value.reason)
            elif value is not None:
                found[port] = value
        for rule in rules:
            self._judged[rule.name].update(port.device for port in found)
        return found

    def has_peers(self, rule: Rule, hosts: Iterable[Device]) -> bool:
        distinct = set(hosts)
        if len(distinct) == 1:
            self.findings.skip(rule, distinct, "no other host with such NICs shows it, so there is nothing to compare")
            self._judged[rule.name] -= distinct
        return len(distinct) > 1

    def add(
        self,
        rule: Rule,
        message: str,
        ports: Sequence[Port],
        *,
        subject: str,
        fix: str = "",
        severity: Severity | None = None,
    ) -> None:
        """A fault of NICs is placed on their host, and not on their cable."""
        origin = ports[0].device.origin
        self.findings.add(rule, message, ports, fix=fix, severity=severity, subject=subject, origin=origin)


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for key, member in pairs:
        groups[key].append(member)
    return dict(groups)


def commonest(groups: Mapping[K, Sequence[object]]) -> K:
    """At a tie, the first."""
    return max(groups, key=lambda key: len(groups[key]))


def model(port: Port) -> str:
    return (port.hardware and port.hardware.model) or "NIC"
