"""What the parts of a running push share."""

import math
import secrets
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dlnet_cfg.drift.compare import device_drift
from dlnet_cfg.fabric.names import by_cause, summary
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.rollout.fleet import Fleet
from dlnet_cfg.rollout.gates import Window
from dlnet_cfg.rollout.journal import Journal
from dlnet_cfg.rollout.outcome import HaltError
from dlnet_cfg.rollout.plan import Consent, Plan, PortStates
from dlnet_cfg.transport.errors import RefusedError

DEFAULT_SOAK = 5.0


@dataclass(frozen=True)
class Pace:
    """Times are seconds."""

    soak: float
    timer: int
    check: str | None = None


def default_timer(plan: Plan, soak: float, settle: float, workers: int, *, has_check: bool) -> int:
    """Room for the slowest wave, in whole minutes, which is all that some platforms take."""
    rounds = math.ceil(len(plan.members) / workers)
    settling = settle if any(wave.is_disruptive for wave in plan.waves) else 0
    return 60 * math.ceil((soak + settling + 15 * rounds + 10 + (600 if has_check else 0)) / 60)


class Progress(NamedTuple):
    """`done` and `total` count devices. A milestone is worth a line of its own."""

    text: str
    done: int = 0
    total: int = 0
    milestone: bool = False


@dataclass
class Context:
    run: str
    plan: Plan
    consents: Collection[Consent]
    pace: Pace
    journal: Journal
    fleet: Fleet
    notify: Callable[[Progress], None]
    stop: threading.Event = field(default_factory=threading.Event)
    notes: list[str] = field(default_factory=list)
    last_soak: dict[str, Window] = field(default_factory=dict)  # by device

    @property
    def prefix(self) -> str:
        """Starts the name of everything that this run makes on a device."""
        return f"DLNET-{self.run}"

    @property
    def checkpoint(self) -> str:
        return f"{self.prefix}-start"

    def transaction(self, label: str) -> str:
        # A device may remember a finished transaction, so a second attempt needs another name.
        return f"{self.prefix}-{label}-{secrets.token_hex(2)}"

    def announce(self, text: str) -> None:
        self.notify(Progress(text, milestone=True))

    def failures(self, text: str, names: Iterable[str], job: Callable[[str], object]) -> dict[str, str]:
        """Runs a job on each device, showing how far it has come."""
        everyone = list(names)
        finished: list[str] = []

        def counted(name: str) -> None:
            try:
                job(name)
            except HaltError as error:
                raise RefusedError(str(error)) from None
            finally:
                finished.append(name)
                self.notify(Progress(text, len(finished), len(everyone)))

        self.notify(Progress(text, 0, len(everyone)))
        return self.fleet.failures(everyone, counted)

    def wait(self, seconds: float = 0) -> None:
        if self.stop.wait(max(seconds, 0)):
            raise HaltError("the push was interrupted")

    def expected_digest(self, name: str) -> str:
        return self.journal.history.of(name).latest or self.plan.digests[name]

    def shortfall(self, name: str, reading: Reading[Any], wanted: PortStates) -> str:
        """The settings that are not as wanted; empty if all are."""
        drift = device_drift(self.fleet.devices[name], self.plan.settings(wanted), reading)
        settings = [change.difference.setting for change in drift.changes]
        settings += [setting for entry in drift.unknown for setting in entry.settings]
        ports = [port for change in drift.changes for port in change.ports]
        ports += [port for entry in drift.unknown for port in entry.ports]
        return f"{summary(settings)} on {summary(ports)}" if settings else ""


def described(failures: Mapping[str, str]) -> str:
    causes = [f"{summary(devices)}: {why}" for why, devices in by_cause(failures).items()]
    return "; ".join(causes[:3]) + (f"; and {len(causes) - 3} more" if len(causes) > 3 else "")
