"""What a push will take, planned as `push` plans it, from devices that hold the base and nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import unread, with_facts
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.intent.rollout import Rollout
from dlnet_cfg.platforms.base import CannotChangeError, Disruption, Reading
from dlnet_cfg.rollout import risks
from dlnet_cfg.rollout.plan import Consent, Risk, Stage, States, Step, Wave
from dlnet_cfg.rollout.planner import _PHASES, _Course
from dlnet_cfg.rollout.transit import Passage, Transit
from dlnet_cfg.rollout.waves import arrange
from dlnet_cfg.workflows.review.kinds import Kind
from dlnet_cfg.workflows.review.settings import differing

# Every NIC family takes the link down for the first, and some disturb traffic for the second.
_FLAPS_A_NIC = frozenset((keys.MTU, *keys.PFC))
_MAY_DISTURB_A_NIC = frozenset(
    (keys.TRUST, keys.LINK_PAUSE, keys.CNP_DSCP, keys.CNP_PRIORITY, *keys.DSCP, *keys.PCP)
) | {key for queue in keys.QUEUE for key in (queue.strict, queue.share)}
_NEW = "the base does not say what these ports hold, and a first MTU or PFC setting is disruptive"
_NIC = "some NICs drop traffic or bounce the link for a new trust, pause, class map or scheduler"


@dataclass(frozen=True)
class Doubt:
    """Devices that may need `loss` or `flap`, which only reading them can tell."""

    reason: str
    devices: Sequence[Device]


@dataclass(frozen=True)
class Forecast:
    devices: Sequence[Device] = ()  # those that a push is known or expected to change
    waves: int = 0  # of the devices that could be planned
    disruption: Disruption = Disruption.HITLESS
    has_lossless_order: bool = True
    risks: Sequence[Risk] = ()
    doubts: Sequence[Doubt] = ()

    @property
    def consents(self) -> list[Consent]:
        return [consent for consent in Consent if any(risk.consent is consent for risk in self.risks)]


class _HostCourse(_Course):
    """A bundle is a script, and not a state that a platform can plan from. The stages are taken on settings alone."""

    is_doubtful = False

    def _take(self, stage: Stage, reading: Reading[Any], target: Mapping[str, Settings]) -> Reading[Any]:
        before = self._held(reading)
        after = {port: held.updated(settle(target[port], held, None).owned()) for port, held in before.items()}
        moved = {port: differing(before[port], after[port]) for port in before}
        if any(moved.values()):
            flapped = tuple(port for port in moved if not _FLAPS_A_NIC.isdisjoint(moved[port]))
            self.is_doubtful |= any(not _MAY_DISTURB_A_NIC.isdisjoint(each) for each in moved.values())
            self.results[stage] = after
            self.steps[stage] = Step(
                device=self.device.name,
                commands=(),
                inverse=(),
                disruption=Disruption.LINK_FLAP if flapped else Disruption.HITLESS,
                disrupted=flapped,
                reaches=(),
                before=self._states.of(before),
                target=self._states.of(target),
                after=self._states.of(after),
            )
        return replace(reading, settings=after)


def _course(base: Fabric, before: Device, after: Device, desired: Mapping[str, Settings], states: States) -> _Course:
    platform, held = platforms.of(before), base.settings_of(before)
    if after.is_host:
        owned = {port: Settings(settings.owned()) for port, settings in held.items()}
        return _HostCourse(after, desired, Reading(platform.name, None, owned, {}, None, ""), states)
    return _Course(after, desired, platform.parse(platform.render(before, held), before), states)


def _courses(base: Fabric, head: Fabric, kinds: Iterable[Kind]) -> tuple[dict[Kind, _Course], list[Doubt]]:
    courses, states = {}, States()
    doubts: dict[str, list[Device]] = {}
    for kind in kinds:
        desired = {name: new for name, (_, new) in kind.held_ports(base, head).items()}
        if len(desired) < len(kind.after.ports):
            doubts.setdefault(_NEW, []).extend(kind.devices)
        if kind.before is None or not desired:
            continue
        try:
            courses[kind] = course = _course(base, kind.before, kind.after, desired, states)
        except (CannotChangeError, InputError) as error:
            doubts.setdefault(f"no plan follows from the base alone: {error}", []).extend(kind.devices)
            continue
        if isinstance(course, _HostCourse) and course.is_doubtful:
            doubts.setdefault(_NIC, []).extend(kind.devices)
    return courses, [Doubt(reason, devices) for reason, devices in doubts.items()]


def _on_every_port(head: Fabric, device: Device, known: Mapping[str, Settings]) -> dict[str, Settings]:
    return {name: known.get(name) or unread(wanted, _NEW) for name, wanted in head.settings_of(device).items()}


def _start(head: Fabric, kinds: Iterable[Kind], courses: Mapping[Kind, _Course]) -> Fabric:
    """The head's devices and links, holding the base's settings."""
    settings = list(head.settings)
    for kind in kinds:
        held = _on_every_port(head, kind.after, courses[kind].start if kind in courses else {})
        for name, each in held.items():
            stated = with_facts(each, head.settings[kind.after.ports[name].index])
            for device in kind.devices:
                settings[device.ports[name].index] = stated
    return replace(head, settings=settings, limitations=())


def _waves(start: Fabric, courses: Mapping[Kind, _Course], rollout: Rollout) -> Iterator[tuple[Wave, Passage]]:
    """A phase is linted once, in every order of its devices, however many waves it has."""
    phases = [
        (stage, taking)
        for stage, hosts in _PHASES
        if (taking := [kind for kind, c in courses.items() if stage in c.steps and kind.after.is_host is hosts])
    ]
    transit, number = Transit(start), 0
    for stage, kinds in phases:
        steps: dict[Device, Step] = {}
        results: dict[Device, Mapping[str, Settings]] = {}
        for kind in kinds:
            step = courses[kind].steps[stage]
            steps |= {device: step.model_copy(update={"device": device.name}) for device in kind.devices}
            results |= dict.fromkeys(kind.devices, _on_every_port(start, kind.after, courses[kind].results[stage]))
        passage = transit.advance(results, last=kinds is phases[-1][1])
        for canary, devices in arrange(steps, rollout):
            number += 1
            yield Wave(number=number, stage=stage, canary=canary, steps=tuple(map(steps.__getitem__, devices))), passage


def forecast(base: Fabric, head: Fabric, kinds: Sequence[Kind], rollout: Rollout) -> Forecast:
    courses, doubts = _courses(base, head, kinds)
    courses_with_steps = {kind: course for kind, course in courses.items() if course.steps}
    planned = [device for kind in courses_with_steps for device in kind.devices]
    devices = list(dict.fromkeys((*planned, *(device for doubt in doubts for device in doubt.devices))))
    if not planned:
        return Forecast(devices, risks=list(risks.unguarded(devices, ())), doubts=doubts)
    start = _start(head, kinds, courses)
    waves, passages = zip(*_waves(start, courses_with_steps, rollout), strict=True)
    withdrawals = {
        device.ports[name]: each
        for kind, course in courses_with_steps.items()
        for name, each in course.withdrawals.items()
        if each.dscps or each.priorities or each.mtu
        for device in kind.devices
    }
    in_any_order = [*risks.withdrawn(start, withdrawals), *risks.opened(start, passages, limited=False)]
    disruptions = (step.disruption for course in courses.values() for step in course.steps.values())
    return Forecast(
        devices,
        len(waves),
        max(disruptions, key=list(Disruption).index),
        not in_any_order,
        [*in_any_order, *risks.disruptive(waves), *risks.unguarded(devices, ())],
        doubts,
    )
