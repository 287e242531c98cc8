"""A push as a value: what will be sent to whom, in which order, from which state, and how it is undone."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from dlnet_cfg.fabric import codec
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Disruption
from dlnet_cfg.rollout.inventory import DeviceRecord
from dlnet_cfg.source.stored import read_json

VERSION = 1
_MOST_BYTES = 1 << 30

# Each port's settings, as an id in `Plan.states`.
PortStates = dict[str, str]


class Consent(StrEnum):
    LOSS = "loss"
    FLAP = "flap"
    SHARED = "shared"
    NO_TIMER = "no-timer"
    UNSAVED = "unsaved"


class Stage(StrEnum):
    """Make before break."""

    PREPARE = "prepare"
    SWITCH_OVER = "switch-over"
    RETIRE = "retire"


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Risk(_Value):
    consent: Consent
    reason: str
    devices: tuple[str, ...]
    ports: tuple[str, ...] = ()
    waves: tuple[int, ...] = ()
    affected_pairs: int | None = None
    advice: str = ""


class Step(_Value):
    """One transaction on one device."""

    device: str
    commands: tuple[str, ...]
    inverse: tuple[str, ...]
    disruption: Disruption
    disrupted: tuple[str, ...]
    reaches: tuple[str, ...]
    before: PortStates
    target: PortStates  # what the read-back must show
    after: PortStates  # every setting, ours or not, as predicted


class Wave(_Value):
    number: int
    stage: Stage
    canary: bool
    steps: tuple[Step, ...]
    # Where the gates are to expect loss once the wave is in: queues by port and device, and whether NICs will notice.
    predicted_drops: dict[str, dict[str, tuple[int, ...]]] = {}
    predicts_retransmits: bool = False

    @property
    def devices(self) -> list[str]:
        return [step.device for step in self.steps]

    @property
    def is_disruptive(self) -> bool:
        return any(step.disruption is not Disruption.HITLESS for step in self.steps)


class Member(_Value):
    """A device that changes, or a neighbour that the gates watch."""

    device: DeviceRecord
    start: PortStates
    final: PortStates = {}  # what it must show at the end; empty for a neighbour
    save: tuple[str, ...] = ()
    unsave: tuple[str, ...] = ()
    saves_on_apply: bool = False
    saved_digest: str = ""


class Plan(_Value):
    version: Literal[1] = 1
    fabric: str
    intent_digest: str
    limit: tuple[str, ...]
    digests: dict[str, str]  # of every device that was read
    members: dict[str, Member]
    waves: tuple[Wave, ...]
    risks: tuple[Risk, ...]
    after_reboot: dict[str, tuple[str, ...]]  # by device; never pushed
    notes: tuple[str, ...]
    states: dict[str, dict[str, Any]]

    @property
    def changed(self) -> list[str]:
        return [name for name, member in self.members.items() if member.final]

    @property
    def consents(self) -> list[Consent]:
        return [consent for consent in Consent if any(risk.consent is consent for risk in self.risks)]

    def devices(self) -> dict[str, Device]:
        return {name: member.device.restored(name) for name, member in self.members.items()}

    def steps(self) -> Iterator[tuple[Wave, Step]]:
        return ((wave, step) for wave in self.waves for step in wave.steps)

    @cached_property
    def _settings(self) -> dict[str, Settings]:
        return {state: codec.decode(stored) for state, stored in self.states.items()}

    def settings(self, ports: PortStates) -> dict[str, Settings]:
        return {port: self._settings[state] for port, state in ports.items()}


class States:
    """Collects the distinct settings that a plan mentions."""

    def __init__(self) -> None:
        self._ids: dict[Settings, str] = {}
        self.stored: dict[str, dict[str, Any]] = {}

    def of(self, ports: Mapping[str, Settings]) -> PortStates:
        for settings in ports.values():
            if settings not in self._ids:
                encoded = codec.encode(settings)
                self._ids[settings] = state = _checksum(encoded)[:12]
                self.stored[state] = encoded
        return {port: self._ids[settings] for port, settings in ports.items()}


def _checksum(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def plan_text(plan: Plan) -> str:
    body = plan.model_dump(mode="json")
    return json.dumps({**body, "checksum": _checksum(body)}, indent=1) + "\n"


def _follow_references(plan: Plan) -> None:
    """Whatever a broken one raises is raised now, and not in the middle of a push."""
    members = [*plan.members.values(), *(plan.members[step.device] for _, step in plan.steps())]
    states = [each for _, step in plan.steps() for each in (step.before, step.target, step.after)]
    for ports in (*states, *(each for member in members for each in (member.start, member.final))):
        plan.settings(ports)


def load_plan(path: Path) -> Plan:
    def refusal(problem: str, fix: str = "Make the plan again with --save-plan.", line: int = 0) -> InputError:
        return InputError.of("invalid-plan", f"{path} {problem}", Origin(str(path), line), fix)

    try:
        body = read_json(path, "invalid-plan", _MOST_BYTES)
    except ValueError as error:
        raise refusal("is not a plan: it is not whole JSON", line=getattr(error, "lineno", 0)) from None
    if not isinstance(body, dict) or "checksum" not in body:
        raise refusal("is not a plan that --save-plan wrote")
    if body.get("version") != VERSION:
        raise refusal(f"is not a plan of version {VERSION}", "Use the release of dlnet-cfg that wrote it.")
    if body.pop("checksum") != _checksum(body):
        raise refusal("has been edited since it was saved")
    try:
        plan = Plan.model_validate(body)
        _follow_references(plan)
    except (ValueError, KeyError):
        raise refusal("holds what this release does not know", "Use the release that wrote it.") from None
    return plan
