"""What a push will take, planned as `push` plans it, from devices that hold the base and nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import unread, with_facts
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.intent.rollout import Rollout
from dlnet_cfg.platforms.base import Disruption
from dlnet_cfg.rollout import risks
from dlnet_cfg.rollout.plan import Consent, Risk, Step, Wave
from dlnet_cfg.rollout.planner import PHASES
from dlnet_cfg.rollout.transit import Passage, Transit
from dlnet_cfg.rollout.waves import arrange
from dlnet_cfg.workflows.review.courses import NEW_INTERFACES, NEW_PORTS, Course, Doubt, course_of
from dlnet_cfg.workflows.review.kinds import Kind


@dataclass(frozen=True)
class Forecast:
    devices: Sequence[Device] = ()  # those that a push is known or expected to change
    waves: int = 0  # for the ports that the base has too
    disruption: Disruption = Disruption.HITLESS
    has_lossless_order: bool = True
    risks: Sequence[Risk] = ()
    doubts: Mapping[Doubt, Sequence[Device]] = field(default_factory=dict)

    @property
    def consents(self) -> list[Consent]:
        return [consent for consent in Consent if any(risk.consent is consent for risk in self.risks)]

    @property
    def possible_consents(self) -> list[Consent]:
        """Those that it may need besides."""
        doubted = {consent for doubt in self.doubts for consent in doubt.consents}
        return [consent for consent in Consent if consent in doubted and consent not in self.consents]


def _courses(base: Fabric, head: Fabric, kinds: Iterable[Kind]) -> tuple[dict[Kind, Course], dict[Doubt, list[Device]]]:
    courses = {}
    doubts: dict[Doubt, list[Device]] = {}
    for kind in kinds:
        course, doubted = course_of(base, head, kind)
        if course:
            courses[kind] = course
        for doubt in doubted:
            doubts.setdefault(doubt, []).extend(kind.devices)
    return courses, doubts


def _on_every_port(head: Fabric, device: Device, known: Mapping[str, Settings]) -> dict[str, Settings]:
    return {
        name: known.get(name) or unread(wanted, NEW_PORTS.reason) for name, wanted in head.settings_of(device).items()
    }


def _start(head: Fabric, kinds: Iterable[Kind], courses: Mapping[Kind, Course]) -> Fabric:
    """The head's devices and links, holding the base's settings."""
    settings = list(head.settings)
    for kind in kinds:
        held = _on_every_port(head, kind.after, courses[kind].start if kind in courses else {})
        for name, each in held.items():
            stated = with_facts(each, head.settings[kind.after.ports[name].index])
            for device in kind.devices:
                settings[device.ports[name].index] = stated
    return replace(head, settings=settings, limitations=())


def _waves(start: Fabric, courses: Mapping[Kind, Course], rollout: Rollout) -> Iterator[tuple[Wave, Passage]]:
    """A phase is linted once, in every order of its devices, however many waves it has."""
    phases = [
        (stage, taking)
        for stage, hosts in PHASES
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


def _installs_a_bundle(base: Fabric, head: Fabric, kind: Kind) -> bool:
    """A host saves by installing its bundle, which may change although no running setting does."""
    if kind.before is None or not kind.after.is_host:
        return False
    render = platforms.of(kind.after).render
    return render(kind.before, base.settings_of(kind.before)) != render(kind.after, head.settings_of(kind.after))


def forecast(base: Fabric, head: Fabric, kinds: Sequence[Kind], rollout: Rollout) -> Forecast:
    courses, doubts = _courses(base, head, kinds)
    courses_with_steps = {kind: course for kind, course in courses.items() if course.steps}
    planned = [device for kind in courses_with_steps for device in kind.devices]
    unseen = (*doubts.get(NEW_PORTS, ()), *doubts.get(NEW_INTERFACES, ()))
    saving = (device for kind in kinds if _installs_a_bundle(base, head, kind) for device in kind.devices)
    devices = list(dict.fromkeys((*planned, *unseen, *saving)))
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
