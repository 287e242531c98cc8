"""A push from end to end: lock, lint, read, plan, ask, carry out."""

import getpass
import subprocess
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from dlnet_cfg.drift.compare import Drift, compare
from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.intent import load, resolve
from dlnet_cfg.lint import lint
from dlnet_cfg.rollout import execute, survey
from dlnet_cfg.rollout.context import DEFAULT_SOAK, Context, Pace, Progress, default_timer
from dlnet_cfg.rollout.fleet import Fleet
from dlnet_cfg.rollout.outcome import Ending, Outcome, PushRefusedError
from dlnet_cfg.rollout.plan import Consent, Plan
from dlnet_cfg.rollout.planner import make_plan
from dlnet_cfg.rollout.store import Header, Run, Store
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.workflows.scope import USAGE, Live, managed, refuse_errors


@dataclass(frozen=True)
class Terms:
    """What the operator has asked for and agreed to. Times are seconds."""

    limit: Sequence[str] = ()
    consents: Collection[Consent] = ()
    soak: float | None = None
    timer: int | None = None
    check: str | None = None
    reviewed: Plan | None = None


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    pace: Pace
    drift: Drift
    warnings: tuple[Finding, ...]


class Operator(Protocol):
    """The person, or the pipeline, for whom the devices are changed."""

    def review(self, proposal: Proposal) -> None: ...

    def agree(self, question: str) -> None:
        """Raises PushRefusedError unless the answer is yes."""

    def notify(self, progress: Progress) -> None: ...

    def watching(self) -> AbstractContextManager[threading.Event]:
        """Covers the time in which devices are written to. The event is set when the operator wants to stop."""


def _commit(intent: Path) -> str | None:
    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(intent.parent), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=10).stdout.strip()

    try:
        return git("rev-parse", "HEAD") + ("+" if git("status", "--porcelain", "--", ".") else "")
    except (OSError, subprocess.SubprocessError):
        return None


class Push:
    """Raises InputError, RefusalError or PushRefusedError before it changes anything, and nothing after."""

    def __init__(self, path: Path, live: Live, operator: Operator) -> None:
        self._path, self._live, self._operator = path, live, operator
        self._intent = load(path)
        self._fabric = resolve(self._intent)
        self._findings = lint(self._fabric).findings
        refuse_errors(self._findings)
        self._access = load_access(live.access)
        self._devices = {device.name: device for device in managed(self._fabric)}
        self._endpoints = {name: self._access.login(name).endpoint for name in self._devices}

    def _fleet(self, devices: Mapping[str, Device]) -> closing[Fleet]:
        return closing(Fleet(devices, self._access, self._live.workers))

    def _soak(self, terms: Terms) -> float:
        written = self._intent.rollout.soak
        soak = terms.soak if terms.soak is not None else DEFAULT_SOAK if written is None else written / SECOND
        if terms.timer is not None and terms.timer <= soak:
            message = f"a timer of {terms.timer} s would fire during the soak of {soak:g} s"
            raise InputError.of(USAGE, message, fix="Give a longer --timer, or none.")
        return soak

    def _pace(self, plan: Plan, terms: Terms) -> Pace:
        soak, settle = self._soak(terms), self._intent.rollout.gates.settle / SECOND
        timer = terms.timer or default_timer(plan, soak, settle, self._live.workers, has_check=bool(terms.check))
        return Pace(soak, timer, terms.check)

    def _propose(self, fleet: Fleet, terms: Terms) -> Proposal:
        plan = terms.reviewed
        if plan and plan.intent_digest != self._intent.digest:
            raise PushRefusedError("the intent has changed since the plan was made", fix=survey.PLAN_AGAIN)
        devices = managed(self._fabric, plan.limit if plan else terms.limit)
        found = survey.survey(fleet, self._fabric, devices)
        if plan:
            survey.refuse_if_moved(plan, found)
        else:
            plan = make_plan(self._intent, self._fabric, devices, found, terms.limit)
        drift = compare(self._fabric, devices, found.observation)
        proposal = Proposal(plan, self._pace(plan, terms), drift, self._findings)
        self._operator.review(proposal)
        return proposal

    def rehearse(self, store: Store, terms: Terms) -> tuple[Plan, list[PushRefusedError]]:
        """Reads and plans, and sends nothing. With the plan comes what would stop a push on the same terms."""
        self._soak(terms)
        with self._fleet(self._devices) as fleet:
            plan = self._propose(fleet, terms).plan
        obstacles = self._unfinished(store), survey.lack_of_consent(plan, terms.consents)
        return plan, [obstacle for obstacle in obstacles if obstacle]

    def _header(self, terms: Terms) -> Header:
        return Header(
            started=datetime.now(UTC),
            fabric=self._fabric.name,
            intent=str(self._path.absolute()),
            commit=_commit(self._path),
            user=getpass.getuser(),
            access=str(self._access.path),
            endpoints=self._endpoints,
            consents=tuple(terms.consents),
            limit=tuple(terms.reviewed.limit if terms.reviewed else terms.limit),
            soak=self._soak(terms),
            timer=terms.timer,
            has_check=terms.check is not None,
        )

    def _earlier(self, store: Store) -> list[Run]:
        return [run for run in store.runs() if run.shares(self._endpoints.values())]

    def _unfinished(self, store: Store) -> PushRefusedError | None:
        last = next((run.name for run in reversed(self._earlier(store)) if run.is_resumable), None)
        fix = f"Finish it with `push --resume`, or undo it with `rollback {last}`."
        return PushRefusedError(f"run {last} did not finish", fix=fix) if last else None

    def start(self, store: Store, terms: Terms) -> Outcome | None:
        """None if there was nothing to do."""
        with store.begin(self._header(terms)) as run, self._fleet(self._devices) as fleet:
            if refusal := self._unfinished(store):
                raise refusal
            proposal = self._propose(fleet, terms)
            plan = proposal.plan
            if not plan.changed:
                return None
            if refusal := survey.lack_of_consent(plan, terms.consents):
                raise refusal
            self._operator.agree(f"Push this to {len(plan.changed)} of the devices of {plan.fabric}?")
            with self._operator.watching() as stop:
                run.keep(plan)
                notify = self._operator.notify
                context = Context(run.name, plan, terms.consents, proposal.pace, run.journal(), fleet, notify, stop)
                context.announce(f"run {run.name}")
                return execute.push(context, self._intent.rollout.gates)

    def resume(self, store: Store, terms: Terms) -> Outcome | None:
        """Finishes the fabric's last run on its own terms. A push that was killed before it had a plan starts over."""
        runs = self._earlier(store)
        last = next((run for run in reversed(runs) if run.is_resumable), runs[-1] if runs else None)
        if last is None or last.header is None or self._is_of_another_intent(last):
            self._operator.notify(Progress("no run of this intent was begun; planning afresh", milestone=True))
            return self.start(store, terms)
        if last.history.ending is Ending.ROLLED_BACK:
            raise PushRefusedError(f"run {last.name} was rolled back", fix="To try again, push without --resume.")
        header = last.header
        if terms.limit and tuple(terms.limit) != header.limit:
            raise InputError.of(USAGE, f"--limit is not that of run {last.name}", fix="Leave it out.")
        if last.history.ending is Ending.DONE:
            return self.start(store, replace(terms, limit=header.limit))
        if header.has_check and terms.check is None and last.history.ending is None and not last.history.rolling_back:
            raise InputError.of(USAGE, f"run {last.name} had a check, which is not stored", fix="Give --check again.")
        terms = replace(
            terms,
            limit=header.limit,
            consents={*header.consents, *terms.consents},
            soak=header.soak if terms.soak is None else terms.soak,
            timer=header.timer if terms.timer is None else terms.timer,
        )
        return self._take_up(store, last, terms) if last.has_plan else self.start(store, terms)

    def _is_of_another_intent(self, run: Run) -> bool:
        return run.has_plan and not run.is_resumable and run.plan().intent_digest != self._intent.digest

    def _take_up(self, store: Store, last: Run, terms: Terms) -> Outcome:
        with store.hold(last) as run:
            plan, fix = (
                run.plan(),
                f"The fabric is still part way. Undo it with `rollback {run.name}`, then push again.",
            )
            if run.history.torn:
                raise PushRefusedError(f"the journal of run {run.name} is torn, so its position is unknown", fix=fix)
            if plan.intent_digest != self._intent.digest and run.history.ending is None:
                raise PushRefusedError(f"the intent has changed since run {run.name} began", fix=fix)
            run.refuse_other_devices(self._access)
            pace, notify = self._pace(plan, terms), self._operator.notify
            with self._fleet(plan.devices()) as fleet, self._operator.watching() as stop:
                context = Context(run.name, plan, terms.consents, pace, run.journal(), fleet, notify, stop)
                context.announce(f"resuming run {run.name}")
                return execute.resume(context, self._intent.rollout.gates)
