"""What a push will take, planned as `push` plans it, from devices that hold the base and nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from dlnet_cfg import platforms
from dlnet_cfg.drift.observe import unread, with_facts
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.intent.rollout import Rollout
from dlnet_cfg.platforms.base import Disruption
from dlnet_cfg.rollout import risks
from dlnet_cfg.rollout.plan import Consent, Risk, Stage, Wave
from dlnet_cfg.rollout.planner import PHASES, Course
from dlnet_cfg.rollout.transit import Passage, Transit
from dlnet_cfg.rollout.waves import arrange
from dlnet_cfg.workflows.review.courses import NEW_INTERFACES, NEW_PORTS, TAKEN_OVER, Doubt, course_of, worst
from dlnet_cfg.workflows.review.kinds import Kind
from dlnet_cfg.workflows.review.settings import TUNING, differing


@dataclass(frozen=True)
class Forecast:
    devices: Sequence[Device] = ()  # those that a push is known or expected to change
    waves: int = 0  # for the ports that the base has too
    known_disruption: Disruption = Disruption.HITLESS
    has_lossless_order: bool = True
    risks: Sequence[Risk] = ()
    doubts: Mapping[Doubt, Sequence[Device]] = field(default_factory=dict)
    after_reboot: Mapping[str, Sequence[Device]] = field(default_factory=dict)  # what a push leaves to a person

    @property
    def is_certain(self) -> bool:
        """Whether the base tells all that the push does to traffic."""
        return not any(Consent.LOSS in doubt.consents for doubt in self.doubts)

    @property
    def disruption(self) -> Disruption | None:
        """None where none is known, and some is possible."""
        return self.known_disruption if self.is_certain or self.known_disruption is not Disruption.HITLESS else None

    @property
    def may_be_refused(self) -> bool:
        return any(doubt.may_refuse for doubt in self.doubts)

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


def _phases(courses: Mapping[Kind, Course]) -> list[tuple[Stage, list[Kind]]]:
    return [
        (stage, taking)
        for stage, hosts in PHASES
        if (taking := [kind for kind, c in courses.items() if stage in c.steps and kind.after.is_host is hosts])
    ]


def _waves(courses: Mapping[Kind, Course], rollout: Rollout) -> Iterator[tuple[Wave, int]]:
    """Each with the place of its phase."""
    numbers = count(1)
    for phase, (stage, kinds) in enumerate(_phases(courses)):
        steps = {
            device: courses[kind].steps[stage].model_copy(update={"device": device.name})
            for kind in kinds
            for device in kind.devices
        }
        for canary, devices in arrange(steps, rollout):
            taking = tuple(steps[device] for device in devices)
            yield Wave(number=next(numbers), stage=stage, canary=canary, steps=taking), phase


def _passages(start: Fabric, courses: Mapping[Kind, Course]) -> Iterator[Passage]:
    """A phase is linted once, in every order of its devices, however many waves it has."""
    transit, phases = Transit(start), _phases(courses)
    for stage, kinds in phases:
        results: dict[Device, Mapping[str, Settings]] = {}
        for kind in kinds:
            results |= dict.fromkeys(kind.devices, _on_every_port(start, kind.after, courses[kind].results[stage]))
        yield transit.advance(results, last=kinds is phases[-1][1])


def _only_tunes(course: Course) -> bool:
    pairs = {(course.start[port], each) for after in course.results.values() for port, each in after.items()}
    return all(TUNING.issuperset(differing(*pair)) for pair in pairs)


def _in_any_order(start: Fabric, courses: Mapping[Kind, Course], phases: Iterable[int]) -> list[Risk]:
    """The losses that no order avoids. `phases` has each wave's."""
    withdrawals = {
        device.ports[name]: each
        for kind, course in courses.items()
        for name, each in course.withdrawals.items()
        if each.dscps or each.priorities or each.mtu
        for device in kind.devices
    }
    passages = list(_passages(start, courses))
    opened = risks.opened(start, [passages[phase] for phase in phases], limited=False)
    return [*risks.withdrawn(start, withdrawals), *opened]


def _installs_a_bundle(base: Fabric, head: Fabric, kind: Kind) -> bool:
    """A host saves by installing its bundle, which may change although no running setting does."""
    if kind.before is None or not kind.after.is_host:
        return False
    render = platforms.of(kind.after).render
    return render(kind.before, base.settings_of(kind.before)) != render(kind.after, head.settings_of(kind.after))


def _after_reboot(courses: Mapping[Kind, Course]) -> dict[str, list[Device]]:
    left: dict[str, list[Device]] = {}
    for kind, course in courses.items():
        for todo in dict.fromkeys(course.after_reboot.values()):
            left.setdefault(todo, []).extend(kind.devices)
    return left


def forecast(base: Fabric, head: Fabric, kinds: Sequence[Kind], rollout: Rollout) -> Forecast:
    courses, doubts = _courses(base, head, kinds)
    changing = {kind: course for kind, course in courses.items() if course.steps}
    planned = (device for kind in changing for device in kind.devices)
    unseen = (device for doubt in (NEW_PORTS, NEW_INTERFACES, TAKEN_OVER) for device in doubts.get(doubt, ()))
    saving = (device for kind in kinds if _installs_a_bundle(base, head, kind) for device in kind.devices)
    devices = list(dict.fromkeys((*planned, *unseen, *saving)))
    arranged = list(_waves(changing, rollout))
    waves, losses = [wave for wave, _ in arranged], []
    if not all(map(_only_tunes, changing.values())):
        losses = _in_any_order(_start(head, kinds, courses), changing, (phase for _, phase in arranged))
    return Forecast(
        devices,
        len(waves),
        worst(*(step.disruption for course in changing.values() for step in course.steps.values())),
        not losses,
        [*losses, *risks.disruptive(waves), *risks.unguarded(devices, ())],
        doubts,
        _after_reboot(courses),
    )
