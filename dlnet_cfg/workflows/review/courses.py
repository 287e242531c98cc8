"""One device's way from the base to the head, by the planner's own stages."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import CannotChangeError, Disruption, Reading
from dlnet_cfg.rollout import planner
from dlnet_cfg.rollout.plan import Consent, Stage, States, Step
from dlnet_cfg.workflows.review.kinds import Kind
from dlnet_cfg.workflows.review.settings import differing

Ports = Mapping[str, Settings]

# What every platform does to a port that is up, which a compiled file does not say of any.
_FLAPS_A_SWITCH = frozenset((keys.MTU,))
_FLAPS_A_NIC = frozenset((keys.MTU, *keys.PFC))
_DROPS = frozenset((keys.CABLE_LENGTH, *keys.PFC))
# What disturbs some NIC families and not others.
_MAY_DISTURB_A_NIC = frozenset[Key[Any]](
    (keys.TRUST, keys.LINK_PAUSE, keys.CNP_DSCP, keys.CNP_PRIORITY, *keys.DSCP, *keys.PCP)
).union(*((queue.strict, queue.share) for queue in keys.QUEUE))


class Doubt(NamedTuple):
    """Consents that a push may need, which only reading the device can tell."""

    consents: tuple[Consent, ...]
    reason: str


_DISRUPTIVE = (Consent.LOSS, Consent.FLAP)
NEW_PORTS = Doubt(
    _DISRUPTIVE, "the base does not say what new ports hold, and a first MTU or PFC setting disrupts them"
)
NEW_INTERFACES = Doubt(_DISRUPTIVE, "the base does not say what a new bundle, VLAN or VTEP holds")
_NIC = Doubt(_DISRUPTIVE, "some NICs drop traffic or bounce the link for a new trust, pause, class map or scheduler")
_PORTS_UP = Doubt((Consent.FLAP,), "the platform may shut a port that is up while it rewrites its buffers")
_OTHER_PORTS = Doubt(
    (Consent.SHARED,), "a device-wide setting changes, and so would any configured port that is not ours"
)


class Course(planner.Course):
    """From a switch's reading."""

    may_flap = False  # the platform took the ports for down, and so may have said too little

    def _moved(self, before: Reading[Any], after: Reading[Any]) -> dict[str, list[Key[Any]]]:
        old, new = self._held(before), self._held(after)
        return {port: differing(old[port], new[port]) for port in old}

    def _disrupt(self, stage: Stage, moved: Mapping[str, Iterable[Key[Any]]]) -> None:
        step, flaps = self.steps[stage], _FLAPS_A_NIC if self.device.is_host else _FLAPS_A_SWITCH
        for disruption, causes in ((Disruption.LINK_FLAP, flaps), (Disruption.BRIEF_LOSS, _DROPS)):
            if ports := [port for port in moved if not causes.isdisjoint(moved[port])]:
                worst = max(disruption, step.disruption, key=list(Disruption).index)
                disrupted = tuple(dict.fromkeys((*step.disrupted, *ports)))
                step = step.model_copy(update={"disruption": worst, "disrupted": disrupted})
        self.steps[stage] = step

    def _take(self, stage: Stage, reading: Reading[Any], target: Ports) -> Reading[Any]:
        after = super()._take(stage, reading, target)
        if stage in self.steps:
            planned = self.steps[stage].disruption
            self._disrupt(stage, self._moved(reading, after))
            self.may_flap |= self.steps[stage].disruption not in (planned, Disruption.LINK_FLAP)
        return after


class _Outline(Course):
    """From settings alone, with no commands. A host's bundle is a script, which no platform can plan from."""

    def _take(self, stage: Stage, reading: Reading[Any], target: Ports) -> Reading[Any]:
        before = self._held(reading)
        held = {port: each.updated(settle(target[port], each, self._cell).owned()) for port, each in before.items()}
        after = replace(reading, settings=held)
        if held != before:
            self.results[stage] = held
            self.steps[stage] = Step(
                device=self.device.name,
                commands=(),
                inverse=(),
                disruption=Disruption.HITLESS,
                disrupted=(),
                reaches=(),
                before=self._states.of(before),
                target=self._states.of(target),
                after=self._states.of(held),
            )
            self._disrupt(stage, self._moved(reading, after))
        return after


def _outline(device: Device, held: Ports, desired: Ports) -> Course:
    owned = {port: Settings(settings.owned()) for port, settings in held.items()}
    return _Outline(device, desired, Reading(platforms.of(device).name, None, owned, {}, None, ""), States())


def _planned(before: Device, after: Device, held: Ports, desired: Ports) -> Course:
    platform = platforms.of(before)
    return Course(after, desired, platform.parse(platform.render(before, held), before), States())


def _reaches_others(before: Device, after: Device, held: Ports, desired: Ports) -> bool:
    """Plans again with one port disowned: it stands for those that the intent does not link."""
    *ours, other = desired
    try:
        course = _planned(before, after, held, {port: desired[port] for port in ours})
    except (CannotChangeError, InputError):
        return False
    return any(other in step.reaches for step in course.steps.values())


def _nic_doubts(course: Course) -> Iterator[Doubt]:
    moved = (differing(course.start[port], each) for after in course.results.values() for port, each in after.items())
    if not all(map(_MAY_DISTURB_A_NIC.isdisjoint, moved)):
        yield _NIC


def _has_new_interfaces(before: Device, after: Device, ports: Ports) -> bool:
    def interfaces(device: Device) -> object:
        attachments = (device.ports[port].attachment for port in ports)
        return device.vtep, [(each.bundle, each.vlan) for each in attachments]

    return interfaces(before) != interfaces(after)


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
        course = _outline(kind.after, held, desired)
        return course, [*doubts, *_nic_doubts(course)]
    try:
        course = _planned(kind.before, kind.after, held, desired)
    except (CannotChangeError, InputError) as error:
        obstacle = Doubt(_DISRUPTIVE, f"no plan follows from the base alone, so a push may be refused: {error}")
        return _outline(kind.after, held, desired), [*doubts, obstacle]
    if course.may_flap:
        doubts.append(_PORTS_UP)
    if course.steps and _reaches_others(kind.before, kind.after, held, desired):
        doubts.append(_OTHER_PORTS)
    return course, doubts
