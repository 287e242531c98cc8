"""What a command found, in the terms that every format shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dlnet_cfg.fabric.finding import Finding, NotChecked, Severity


@dataclass(frozen=True)
class Report:
    title: str  # the command and the fabric, such as "lint pod-a"
    summary: str  # one line
    findings: Sequence[Finding]  # worst first
    not_checked: Sequence[NotChecked] = ()
    checked: Sequence[str] = ()  # the rules that ran, so that a pass can be shown
    devices: Mapping[str, str | None] = field(default_factory=dict)  # those to be read, each with why it could not be
    file: str | None = None  # the intent, where a finding goes that has no place in a file
    fail_on: Severity = Severity.ERROR  # the least that fails the command
    ran: bool = True  # when false, the findings say why nothing was checked
