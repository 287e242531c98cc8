"""What is wrong, as data."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dlnet_cfg.fabric.origin import Origin


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def order(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Related(NamedTuple):
    """Another place that explains a finding, such as the other end of the link."""

    origin: Origin
    label: str


@dataclass(frozen=True, slots=True)
class Finding:
    """One cause, however many ports it touches."""

    rule: str
    severity: Severity
    message: str
    origin: Origin | None = None
    fix: str = ""
    effect: str = ""  # what will happen to traffic
    related: tuple[Related, ...] = ()
    devices: tuple[str, ...] = ()
    ports: tuple[str, ...] = ()  # DEVICE:PORT
    affected_pairs: int | None = None
    subject: str = ""  # tells apart two findings of one rule on the same ports; usually the setting's key

    @property
    def fingerprint(self) -> str:
        """Identifies the finding across runs: lines, messages and counts are left out."""
        identity = (self.rule, self.subject, *sorted(self.ports or self.devices))
        return hashlib.sha256("\n".join(identity).encode(errors="surrogatepass")).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class NotChecked:
    """A rule that lacked an input. It is never a pass."""

    rule: str
    devices: tuple[str, ...]
    reason: str


class InputError(Exception):
    """Input that cannot be used, with every mistake found in it."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__("\n".join(f"{f.origin}: {f.message}" if f.origin else f.message for f in self.findings))

    @classmethod
    def of(cls, rule: str, message: str, origin: Origin | None = None, fix: str = "") -> "InputError":
        return cls([Finding(rule, Severity.ERROR, message, origin, fix, subject=message)])
