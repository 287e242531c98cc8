"""Takes waived ports out of faults, and reports the waivers that have expired or do nothing."""

from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date

from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity
from dlnet_cfg.fabric.model import Fabric, Waiver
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


def _covers_device(waiver: Waiver, name: str) -> bool:
    return waiver.devices is None or waiver.devices.matches(name)


def _finding(rule: Rule, waiver: Waiver, message: str) -> Finding:
    subject = f"{waiver.rule} {waiver.devices or '*'} {waiver.ports or '*'} {waiver.reason}"
    return Finding(rule.name, rule.severity, message, waiver.origin, rule.remedy, rule.why, subject=subject)


class Waivers:
    def __init__(self, fabric: Fabric, today: date) -> None:
        self._ports = fabric.ports
        self._expired = [waiver for waiver in fabric.waivers if waiver.until and waiver.until < today]
        self._live = [waiver for waiver in fabric.waivers if waiver not in self._expired]
        self._used: set[Waiver] = set()

    def remaining(self, rule: str, indices: Sequence[int], *, of_link: bool) -> Sequence[int]:
        """The ports that no waiver covers."""

        def covered(waiver: Waiver, port: Port) -> bool:
            return waiver.covers(port) or (of_link and port.peer is not None and waiver.covers(port.peer))

        waived: set[int] = set()
        for waiver in (waiver for waiver in self._live if waiver.rule == rule):
            if found := [index for index in indices if covered(waiver, self._ports[index])]:
                self._used.add(waiver)
                waived.update(found)
        return [index for index in indices if index not in waived] if waived else indices

    def findings(self, ran: Container[str], not_checked: Iterable[NotChecked]) -> Iterator[Finding]:
        """To be asked last, when every fault has been through `remaining`. Other commands' rules are not judged."""
        for waiver in self._expired:
            yield _finding(EXPIRED, waiver, f"the waiver of {waiver.rule} ran out on {waiver.until}")
        for waiver in (waiver for waiver in self._live if waiver.rule in ran):
            unchecked = (name for each in not_checked if each.rule == waiver.rule for name in each.devices)
            if waiver not in self._used and not any(_covers_device(waiver, name) for name in unchecked):
                yield _finding(UNUSED, waiver, f"the waiver of {waiver.rule} covers no finding")
