"""Reading the fabric before a push, and refusing one that cannot start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from dlnet_cfg.drift.compare import DeviceDrift, compare
from dlnet_cfg.drift.observe import Observation
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.driver import Status
from dlnet_cfg.rollout.fleet import Fleet
from dlnet_cfg.rollout.outcome import PushRefusedError, UnreadError
from dlnet_cfg.rollout.plan import Consent, Plan

PLAN_AGAIN = "Make the plan again, and have it reviewed."


@dataclass(frozen=True)
class Survey:
    observation: Observation
    statuses: dict[str, Status]

    @property
    def unsaved(self) -> set[str]:
        return {name for name, status in self.statuses.items() if status.unsaved}


def _gap(drift: DeviceDrift) -> str:
    if drift.failure is not None:
        return drift.failure
    return "; ".join(f"{summary(entry.settings)} on {summary(entry.ports)}: {entry.reason}" for entry in drift.unknown)


def survey(fleet: Fleet, fabric: Fabric, devices: Sequence[Device]) -> Survey:
    """Reads the whole fleet, since the order of a change depends on it. Only `devices` must be readable."""
    statuses: dict[str, Status] = {}

    def read(name: str) -> Reading[Any]:
        statuses[name] = fleet.ask(name, lambda driver: driver.status())
        return fleet.read(name)

    observation = Observation.of(fleet.each(fleet.devices, read))
    if gaps := {name: gap for name, drift in compare(fabric, devices, observation).items() if (gap := _gap(drift))}:
        raise UnreadError("not every device could be read", gaps, "Mend that, or leave them out with --limit.")
    # A device that is about to revert by itself looks, for now, like one that needs nothing.
    if pending := {device.name: ", ".join(busy) for device in devices if (busy := statuses[device.name].pending)}:
        fix = "Its owner must commit or abort it, unless a timer does. A name that starts with DLNET- is a push's."
        raise PushRefusedError("someone else's change is pending", pending, fix)
    return Survey(observation, statuses)


def refuse_if_moved(plan: Plan, found: Survey) -> None:
    readings = found.observation.readings
    if gone := {name: found.observation.failures[name] for name in plan.digests if name not in readings}:
        raise UnreadError("a device that the plan was made from cannot be read", gone)
    moved = {name: "it has changed" for name, digest in plan.digests.items() if readings[name].digest != digest}
    foreseen = {name for risk in plan.risks if risk.consent is Consent.UNSAVED for name in risk.devices}
    moved |= dict.fromkeys(sorted(found.unsaved.intersection(plan.changed) - foreseen), "it has unsaved edits")
    if moved:
        raise PushRefusedError("a device has moved since the plan was made", moved, PLAN_AGAIN)


def lack_of_consent(plan: Plan, given: Iterable[Consent]) -> PushRefusedError | None:
    if missing := [consent for consent in plan.consents if consent not in set(given)]:
        fix = f"Read the risks in the plan. To accept them, give --allow {','.join(plan.consents)}."
        return PushRefusedError(f"the plan needs consent to {', '.join(missing)}", fix=fix)
    return None
