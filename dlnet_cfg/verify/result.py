"""What a check found, and what it could not look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dlnet_cfg.fabric.finding import Finding, NotChecked


@dataclass(frozen=True)
class Verification:
    covered: str  # what was looked at, such as "48 links"
    findings: Sequence[Finding]  # the likeliest cause first
    not_checked: Sequence[NotChecked] = ()
    checked: Sequence[str] = ()  # the rules that ran
    devices: Mapping[str, str | None] = field(default_factory=dict)  # those to be read, each with why it could not be
    waived: int = 0
    details: Mapping[str, object] = field(default_factory=dict)  # further JSON keys
    conclusive: bool = True  # False when too little could be judged, which is never a pass

    @property
    def unread(self) -> dict[str, str]:
        return {name: why for name, why in self.devices.items() if why is not None}
