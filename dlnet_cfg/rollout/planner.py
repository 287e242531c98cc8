"""From the desired and the observed fabric to a plan."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.drift.compare import cell_of
from dlnet_cfg.drift.differences import judge
from dlnet_cfg.drift.observe import Observation, observed_fabric, port_settings
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import applicable, settle
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.intent import Intent
from dlnet_cfg.platforms.base import CannotChangeError, Change, Reading
from dlnet_cfg.platforms.driver import Status
from dlnet_cfg.rollout import risks, stages
from dlnet_cfg.rollout.inventory import DeviceRecord
from dlnet_cfg.rollout.outcome import PushRefusedError
from dlnet_cfg.rollout.plan import Member, Plan, Stage, States, Step, Wave
from dlnet_cfg.rollout.survey import Survey
from dlnet_cfg.rollout.transit import Passage, Transit
from dlnet_cfg.rollout.waves import arrange

# Whether each phase is for hosts. The switches are ready before the hosts need them, and let go after the hosts have.
PHASES = (
    (Stage.PREPARE, False),
    (Stage.PREPARE, True),
    (Stage.SWITCH_OVER, False),
    (Stage.SWITCH_OVER, True),
    (Stage.RETIRE, True),
    (Stage.RETIRE, False),
)


class Course:
    """One device's way from its reading to the intent, a stage at a time."""

    def __init__(self, device: Device, desired: Mapping[str, Settings], reading: Reading[Any], states: States) -> None:
        self.device, self._desired, self._states = device, desired, states
        self._cell = cell_of(device)
        self.start = self._held(reading)
        self._desired = desired = {port: applicable(each, self.start[port]) for port, each in desired.items()}
        self.withdrawals = {port: stages.withdrawal(desired[port], self.start[port], self._cell) for port in desired}
        self.steps: dict[Stage, Step] = {}
        self.results: dict[Stage, Mapping[str, Settings]] = {}
        self.after_reboot: dict[Key[Any], str] = {}
        self._save: tuple[str, ...] = ()
        self._unsave: tuple[str, ...] = ()
        reached = None
        for stage in Stage:
            target = stages.target(stage, desired, self.withdrawals)
            if target != reached:
                reading, reached = self._take(stage, reading, target), target

    def _held(self, reading: Reading[Any]) -> dict[str, Settings]:
        return {port: port_settings(reading, port, wanted) for port, wanted in self._desired.items()}

    def _pushable(self, settings: Mapping[str, Settings]) -> Mapping[str, Settings]:
        if not self.after_reboot:
            return settings
        return {port: each.without(self.after_reboot) for port, each in settings.items()}

    def _take(self, stage: Stage, reading: Reading[Any], target: Mapping[str, Settings]) -> Reading[Any]:
        before = self._held(reading)
        settled = {port: settle(wanted, before[port], self._cell) for port, wanted in target.items()}
        change: Change[Any] = platforms.of(self.device).change(reading, self.device, settled, intended=self._desired)
        self.after_reboot |= change.after_reboot
        self._save, self._unsave = change.save or self._save, self._unsave or change.unsave
        target, after = self._pushable(target), self._held(change.after)
        for port, wanted in target.items():
            if not (verdict := judge(wanted, after[port], self._cell)).holds:
                raise CannotChangeError(f"no commands set {summary([*verdict.differing, *verdict.unknown])} on {port}")
        if change.commands:
            self.results[stage] = after
            self.steps[stage] = Step(
                device=self.device.name,
                commands=change.commands,
                inverse=change.inverse,
                disruption=change.disruption,
                disrupted=change.disrupted,
                reaches=change.reaches,
                before=self._states.of(before),
                target=self._states.of(target),
                after=self._states.of(after),
            )
        return change.after

    @property
    def changes(self) -> bool:
        return bool(self.steps or self._save)

    def member(self, status: Status) -> Member:
        return Member(
            device=DeviceRecord.of(self.device),
            start=self._states.of(self.start),
            final=self._states.of(self._pushable(self._desired)),
            save=self._save,
            unsave=self._unsave,
            saves_on_apply=platforms.of(self.device).saves_on_apply,
            saved_digest=status.saved_digest,
        )


def _courses(desired: Fabric, devices: Sequence[Device], observation: Observation, states: States) -> list[Course]:
    courses, obstacles = [], {}
    for device in devices:
        try:
            courses.append(Course(device, desired.settings_of(device), observation.readings[device.name], states))
        except CannotChangeError as error:
            obstacles[device.name] = str(error)
    if obstacles:
        raise PushRefusedError("the intent cannot be reached by changing only what we own", obstacles)
    return courses


def _waves(courses: Sequence[Course], observed: Fabric, intent: Intent) -> Iterator[tuple[Wave, Passage]]:
    by_device = {course.device: course for course in courses}
    groups = []
    for stage, hosts in PHASES:
        steps = {c.device: c.steps[stage] for c in courses if stage in c.steps and c.device.is_host is hosts}
        groups += [(stage, canary, devices) for canary, devices in arrange(steps, intent.rollout)]
    transit = Transit(observed)
    for number, (stage, canary, devices) in enumerate(groups, 1):
        results = {device: by_device[device].results[stage] for device in devices}
        passage = transit.advance(results, last=number == len(groups))
        wave = Wave(
            number=number,
            stage=stage,
            canary=canary,
            steps=tuple(by_device[device].steps[stage] for device in devices),
            predicted_drops=passage.dropping,
            predicts_retransmits=bool(passage.remaining),
        )
        yield wave, passage


def _members(courses: Sequence[Course], observed: Fabric, found: Survey, states: States) -> dict[str, Member]:
    members = {course.device.name: course.member(found.statuses[course.device.name]) for course in courses}
    for name in {name for member in members.values() for name in member.device.neighbours} - members.keys():
        if name in found.observation.readings:
            device = observed.devices[name]
            members[name] = Member(device=DeviceRecord.of(device), start=states.of(observed.settings_of(device)))
    return dict(sorted(members.items(), key=lambda item: natural(item[0])))


def _notes(desired: Fabric, found: Survey, members: Mapping[str, Member]) -> Iterator[str]:
    observation = found.observation
    if unseen := [
        name for name, device in desired.devices.items() if device.ports and name not in observation.readings
    ]:
        yield f"{summary(unseen)} could not be seen, so neither the order nor the gates are checked there"
    if unsaved := [name for name in found.unsaved if name not in members or not members[name].final]:
        yield f"{summary(unsaved)} will not be saved, and a reboot would change what runs there"
    if early := [name for name, member in members.items() if member.saves_on_apply]:
        yield f"{summary(early)} will save each change as it is applied, before its gate"


def make_plan(intent: Intent, desired: Fabric, devices: Sequence[Device], found: Survey, limit: Sequence[str]) -> Plan:
    """Plans for `devices`, all of which were read whole. Raises PushRefusedError."""
    states, observation = States(), found.observation
    observed = observed_fabric(desired, observation)
    everyone = _courses(desired, devices, observation, states)
    courses = [course for course in everyone if course.changes]
    arranged = list(_waves(courses, observed, intent))
    waves = tuple(wave for wave, _ in arranged)
    withdrawals = {c.device.ports[port]: each for c in courses for port, each in c.withdrawals.items()}
    members = _members(courses, observed, found, states)
    return Plan(
        fabric=desired.name,
        intent_digest=intent.digest,
        limit=tuple(limit),
        digests={name: reading.digest for name, reading in observation.readings.items()},
        members=members,
        waves=waves,
        risks=(
            *risks.withdrawn(observed, withdrawals),
            *risks.opened(observed, [passage for _, passage in arranged], limited=bool(limit)),
            *risks.disruptive(waves),
            *risks.unguarded((course.device for course in courses), found.unsaved),
        ),
        after_reboot={c.device.name: tuple(dict.fromkeys(c.after_reboot.values())) for c in everyone if c.after_reboot},
        notes=tuple(_notes(desired, found, members)),
        states=states.stored,
    )
