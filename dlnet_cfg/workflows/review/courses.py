"""One device's way from the base to the head, by the planner's own stages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.drift.compare import cell_of
from dlnet_cfg.drift.differences import judge
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import CannotChangeError, Disruption, Reading
from dlnet_cfg.rollout.plan import Consent, Stage, States, Step
from dlnet_cfg.rollout.planner import Course
from dlnet_cfg.workflows.review.kinds import Kind
from dlnet_cfg.workflows.review.settings import TUNING, differing

Ports = Mapping[str, Settings]


class Doubt(NamedTuple):
    """Consents that a push may need, which only reading the device can tell."""

    consents: tuple[Consent, ...]
    reason: str
    may_refuse: bool = False


_DISRUPTIVE = (Consent.LOSS, Consent.FLAP)
NEW_PORTS = Doubt(
    _DISRUPTIVE, "the base does not say what new ports hold, and a first MTU or PFC setting disrupts them"
)
NEW_INTERFACES = Doubt(_DISRUPTIVE, "the base does not say what a new bundle, VLAN or VTEP holds")
TAKEN_OVER = Doubt(_DISRUPTIVE, "the base keeps a setting that is now ours, and so does not say what it holds")
_NIC = Doubt(_DISRUPTIVE, "whether the NIC drops traffic or bounces its link depends on what else it holds")
_OTHER_PORTS = Doubt(
    (Consent.SHARED,), "a device-wide setting changes, and so would any configured port that is not ours"
)


class _Outline(Course):
    """From settings alone, with no commands. A host's bundle is a script, which no platform can plan from."""

    may_disturb = False

    def __init__(self, device: Device, held: Ports, desired: Ports) -> None:
        owned = {port: Settings(settings.owned()) for port, settings in held.items()}
        super().__init__(device, desired, Reading(platforms.of(device).name, None, owned, {}, None, ""), States())

    def _disruption(self, before: Settings, after: Settings) -> Disruption:
        """A setting that the base keeps may have its new value already."""
        table, moved = platforms.of(self.device).disturbances, differing(before, after)
        self.may_disturb |= any(key in table.possible or (key in table.sure and key not in before) for key in moved)
        return worst(*(table.sure[key] for key in moved if key in table.sure and key in before))

    def _take(self, stage: Stage, reading: Reading[Any], target: Ports) -> Reading[Any]:
        before = self._held(reading)
        held = {port: each.updated(settle(target[port], each, self._cell).owned()) for port, each in before.items()}
        if held != before:
            disruptions = {port: self._disruption(before[port], held[port]) for port in held}
            self.results[stage] = held
            self.steps[stage] = Step(
                device=self.device.name,
                commands=(),
                inverse=(),
                disruption=worst(*disruptions.values()),
                disrupted=tuple(port for port in held if disruptions[port] is not Disruption.HITLESS),
                reaches=(),
                before=self._states.of(before),
                target=self._states.of(target),
                after=self._states.of(held),
            )
        return replace(reading, settings=held)


def worst(*disruptions: Disruption) -> Disruption:
    return max(disruptions, key=list(Disruption).index, default=Disruption.HITLESS)


def _planned(before: Device, after: Device, held: Ports, desired: Ports) -> Course:
    return Course(after, desired, platforms.of(before).holding(before, held), States())


def _reaches_others(before: Device, after: Device, held: Ports, desired: Ports) -> bool:
    """Plans again with one port disowned: it stands for those that the intent does not link."""
    *ours, other = desired
    try:
        course = _planned(before, after, held, {port: desired[port] for port in ours})
    except (CannotChangeError, InputError):
        return False
    return any(other in step.reaches for step in course.steps.values())


def _takes_over_blindly(course: Course, held: Ports, desired: Ports) -> bool:
    """A kept setting is taken to have its default. Where that is what is now wanted, the plan shows no change."""
    covered = TUNING if course.steps else ()  # a queue's other settings are written with the one that is seen to move
    for old, new, presumed in {(held[port], desired[port], course.start[port]) for port in desired}:
        planned = judge(new, presumed, cell_of(course.device)).differing
        if any(key not in old and key not in planned and key not in covered for key in new.owned()):
            return True
    return False


def _has_new_interfaces(before: Device, after: Device, ports: Ports) -> bool:
    def interfaces(device: Device) -> object:
        attachments = (device.ports[port].attachment for port in ports)
        return device.vtep, [(each.bundle, each.vlan) for each in attachments]

    return interfaces(before) != interfaces(after)


def _of_switch(before: Device, after: Device, held: Ports, desired: Ports) -> tuple[Course, list[Doubt]]:
    try:
        course = _planned(before, after, held, desired)
    except (CannotChangeError, InputError) as error:
        reason = f"no plan follows from the base alone, so a push may be refused: {error}"
        return _Outline(after, held, desired), [Doubt(_DISRUPTIVE, reason, may_refuse=True)]
    doubts = [TAKEN_OVER] if _takes_over_blindly(course, held, desired) else []
    if course.steps and _reaches_others(before, after, held, desired):
        doubts.append(_OTHER_PORTS)
    return course, doubts


def course_of(base: Fabric, head: Fabric, kind: Kind) -> tuple[Course | None, list[Doubt]]:
    """For the ports that are ours in both versions; None where there are none."""
    desired = {name: new for name, (_, new) in kind.held_ports(base, head).items()}
    doubts = [NEW_PORTS] if len(desired) < len(kind.after.ports) else []
    if kind.before is None or not desired:
        return None, doubts
    if _has_new_interfaces(kind.before, kind.after, desired):
        doubts.append(NEW_INTERFACES)
    held = base.settings_of(kind.before)
    if kind.after.is_host:
        outline = _Outline(kind.after, held, desired)
        return outline, [*doubts, _NIC] if outline.may_disturb else doubts
    course, more = _of_switch(kind.before, kind.after, held, desired)
    return course, [*doubts, *more]
