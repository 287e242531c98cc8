"""Makes ordinary findings of what a check saw: placed in the intent, counted in NIC pairs, and subject to waivers."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import Finding, NotChecked, Related, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.lint.graph import Graph
from dlnet_cfg.lint.pairs import PairCounter
from dlnet_cfg.lint.rule import Rule
from dlnet_cfg.lint.waivers import Waivers
from dlnet_cfg.verify.result import Verification
from dlnet_cfg.verify.rules import INCONCLUSIVE


class Findings:
    """Findings keep the order in which they were added, within each severity."""

    def __init__(self, fabric: Fabric) -> None:
        self._fabric = fabric
        self._waivers = Waivers(fabric, date.today())
        self._found: list[Finding] = []
        self._gaps: dict[tuple[str, str], set[str]] = {}
        self._waived = 0
        self._conclusive = True

    @cached_property
    def _pairs(self) -> PairCounter:
        return PairCounter(self._fabric, Graph(self._fabric.devices.values()))

    def add(
        self,
        rule: Rule,
        message: str,
        ports: Sequence[Port] = (),
        *,
        devices: Sequence[Device] = (),
        fix: str = "",
        effect: str = "",
        severity: Severity | None = None,
        subject: str = "",
        origin: Origin | None = None,
        related: tuple[Related, ...] = (),
    ) -> None:
        """A fault of ports, of which the first is to blame, or else of whole devices."""
        covered = list(ports) or [port for device in devices for port in device.ports.values()]
        indices = self._waivers.remaining(rule.name, [port.index for port in covered], of_link=bool(ports))
        if len(indices) < len(covered):
            self._waived += 1
            if not indices:
                return
        left = [self._fabric.ports[index] for index in indices]
        owners = list(dict.fromkeys(port.device for port in left)) or devices
        self._found.append(
            Finding(
                rule.name,
                severity or rule.severity,
                message,
                origin or (left[0].cable.origin if ports else owners[0].origin if owners else None),
                fix or rule.remedy,
                effect or rule.why,
                related,
                tuple(device.name for device in owners),
                tuple(map(str, left)) if ports else (),
                self._pairs.count(indices) if ports else None,
                subject,
            )
        )

    def skip(self, rule: Rule, devices: Iterable[Device], reason: str) -> None:
        """The rule lacked an input on these devices."""
        self._gaps.setdefault((rule.name, reason), set()).update(device.name for device in devices)

    def require(self, judged: int, wanted: int, noun: str, fix: str = "") -> None:
        """To find no error in a small part of what was asked for is no pass."""
        if (judged and judged * 2 >= wanted) or any(each.severity is Severity.ERROR for each in self._found):
            return
        self._conclusive = False
        if wanted:
            self.add(INCONCLUSIVE, f"{judged:,} of {units.count(wanted, noun)} could be judged", fix=fix)

    @property
    def so_far(self) -> Sequence[Finding]:
        return self._found

    def result(
        self,
        covered: str,
        rules: Iterable[Rule],
        devices: Mapping[str, str | None],
        *,
        details: Mapping[str, object] | None = None,
        conclusive: bool = True,
    ) -> Verification:
        return Verification(
            covered,
            sorted(self._found, key=lambda finding: finding.severity.order),
            [NotChecked(rule, tuple(sorted(on, key=natural)), why) for (rule, why), on in sorted(self._gaps.items())],
            [rule.name for rule in rules],
            devices,
            self._waived,
            details or {},
            conclusive and self._conclusive,
        )
