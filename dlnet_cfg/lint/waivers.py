"""Takes waived ports out of faults, and reports the waivers that have expired or do nothing."""

from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date
from functools import cache

from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.model import Fabric, Waiver
from dlnet_cfg.fabric.names import SelectorIndex
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.lint.rule import Rule, policy

_NO_WATCHDOG = policy("watchdog: off")
_WAIVER = "waivers:\n  - {{rule: pfc-watchdog-missing, reason: bench test, until: {}}}\n"

EXPIRED = Rule(
    "waiver-expired",
    Severity.WARNING,
    what="A waiver's last day has passed.",
    why="What it covered is reported again.",
    exceptions="None.",
    remedy="Mend the fault and remove the waiver, or give it a later date.",
    failing=_NO_WATCHDOG + _WAIVER.format("2020-01-01"),
    passing=_NO_WATCHDOG + _WAIVER.format("2099-01-01"),
)
UNUSED = Rule(
    "waiver-unused",
    Severity.INFO,
    what="A waiver covers no finding.",
    why="It would hide the fault if that came back.",
    exceptions="The waived rule could not be checked on the waiver's devices, or is not the linter's.",
    remedy="Remove the waiver, or correct its rule, devices and ports.",
    failing=_WAIVER.format("2099-01-01"),
    passing=_NO_WATCHDOG + _WAIVER.format("2099-01-01"),
)


def _finding(rule: Rule, waiver: Waiver, message: str) -> Finding:
    subject = f"{waiver.rule} {waiver.devices or '*'} {waiver.ports or '*'} {waiver.reason}"
    return Finding(rule.name, rule.severity, message, waiver.origin, rule.remedy, rule.why, subject=subject)


class _OfRule:
    """One rule's waivers, found by name: there may be thousands of them, and as many ports."""

    def __init__(self, waivers: Sequence[Waiver]) -> None:
        self._waivers = waivers
        self.blanket = [waiver for waiver in waivers if waiver.devices is None and waiver.ports is None]
        self._by_device = cache(SelectorIndex(waiver.devices for waiver in waivers).matching)
        by_ports = [None if waiver.devices else waiver.ports for waiver in waivers]
        self._by_port = SelectorIndex(by_ports) if any(by_ports) else None

    def naming(self, device: str) -> list[Waiver]:
        return [self._waivers[place] for place in self._by_device(device)]

    def covering(self, port: Port) -> list[Waiver]:
        """Apart from the blanket ones."""
        places = self._by_device(port.device.name)
        if self._by_port:
            places = [*places, *self._by_port.matching(port.name), *self._by_port.matching(str(port))]
        return [self._waivers[place] for place in places if self._waivers[place].covers(port)]


class Waivers:
    def __init__(self, fabric: Fabric, today: date) -> None:
        self._ports = fabric.ports
        self._expired = [waiver for waiver in fabric.waivers if waiver.until and waiver.until < today]
        self._live = [waiver for waiver in fabric.waivers if not waiver.until or waiver.until >= today]
        self._by_rule = {
            rule: _OfRule([waiver for waiver in self._live if waiver.rule == rule])
            for rule in {waiver.rule for waiver in self._live}
        }
        self._used: set[Waiver] = set()

    def remaining(self, rule: str, indices: Sequence[int], *, of_link: bool) -> Sequence[int]:
        """The ports that no waiver covers."""
        waivers = self._by_rule.get(rule)
        if waivers is None or not indices:
            return indices
        left = []
        for index in indices:
            port = self._ports[index]
            found = waivers.covering(port) + (waivers.covering(port.peer) if of_link and port.peer else [])
            self._used.update(found)
            if not found:
                left.append(index)
        self._used.update(waivers.blanket)
        return [] if waivers.blanket else left

    def findings(self, ran: Container[str], not_checked: Iterable[NotChecked]) -> Iterator[Finding]:
        """To be asked last, when every fault has been through `remaining`. Other commands' rules are not judged."""
        for waiver in self._expired:
            yield _finding(EXPIRED, waiver, f"the waiver of {waiver.rule} ran out on {waiver.until}")
        unchecked = [each for each in not_checked if each.devices and each.rule in self._by_rule]
        excused = {
            waiver for each in unchecked for name in each.devices for waiver in self._by_rule[each.rule].naming(name)
        }
        partly_run = {each.rule for each in unchecked}
        for waiver in (waiver for waiver in self._live if waiver.rule in ran and waiver not in self._used):
            if waiver not in excused and (waiver.devices or waiver.rule not in partly_run):
                yield _finding(UNUSED, waiver, f"the waiver of {waiver.rule} covers no finding")
