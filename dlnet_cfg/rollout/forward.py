"""The way forward: each wave is armed, applied, read back, soaked, gated and confirmed; then all is saved."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.intent.rollout import Gates
from dlnet_cfg.platforms.base import Platform
from dlnet_cfg.rollout.context import Context, described
from dlnet_cfg.rollout.journal import Event
from dlnet_cfg.rollout.outcome import GateResult, GateVerdict, HaltError
from dlnet_cfg.rollout.plan import Consent, Step, Wave
from dlnet_cfg.rollout.soak import Soak
from dlnet_cfg.transport.errors import DeviceError, RefusedError, UnreachableError


def _firing(platform: Platform[Any], timer: int) -> float:
    """When a timer that is armed now will fire; 0 where there is none to wait for."""
    return time.time() + math.ceil(timer / platform.timer_step) * platform.timer_step if platform.has_timer else 0


class WavePush:
    """Raises HaltError as soon as anything is amiss, and leaves the way back to the caller."""

    def __init__(self, context: Context, wave: Wave, limits: Gates, results: list[GateResult]) -> None:
        self._context, self._wave, self._results = context, wave, results
        self._label = f"wave {wave.number}/{len(context.plan.waves)}"
        self._soak = Soak(context, wave, limits, self._label)
        # A resumed wave leaves out those who were confirmed.
        history = context.journal.history
        self._steps = {step.device: step for step in wave.steps if wave.number not in history.of(step.device).steps}
        self._failed = threading.Event()
        self._deadline = float("inf")

    def run(self) -> None:
        context, wave = self._context, self._wave
        if not self._steps:
            return
        context.announce(f"{self._label} ({wave.stage}{', canary' if wave.canary else ''}): {summary(self._steps)}")
        self._soak.take_baseline()
        # No device's timer starts before this, and a confirm needs a moment to arrive.
        self._deadline = time.monotonic() + context.pace.timer - min(5, context.pace.timer / 10)
        self._all("applying", self._apply_or_stop)
        results = self._soak.run(self._deadline)
        self._results += results
        if failed := [result for result in results if result.verdict is GateVerdict.FAILED]:
            others = f" ({', '.join(result.gate for result in failed[1:])} failed too)" if failed[1:] else ""
            raise HaltError(f"the {failed[0].gate} gate of wave {wave.number} failed: {failed[0].detail}{others}")
        context.wait()
        if time.monotonic() >= self._deadline:
            raise HaltError(f"the timer of {context.pace.timer} s ran out before the confirm; give a longer --timer")
        context.journal.write(Event.GATED, wave=wave.number)
        self._all("confirming", self._confirm)
        context.announce(f"{self._label} confirmed")

    def _all(self, doing: str, job: Callable[[Step], None]) -> None:
        self._context.wait()
        failures = self._context.failures(f"{self._label}: {doing}", self._steps, lambda name: job(self._steps[name]))
        if failures:
            raise HaltError(described(failures))
        self._context.wait()

    def _apply_or_stop(self, step: Step) -> None:
        if self._failed.is_set() or self._context.stop.is_set():
            return
        try:
            self._prepare(step.device)
            self._apply(step)
        except BaseException:
            self._failed.set()
            raise

    def _prepare(self, name: str) -> None:
        context = self._context
        if pending := context.fleet.pending(name):
            raise RefusedError(f"someone else's change is pending: {', '.join(pending)}")
        if context.fleet.read(name).digest != context.expected_digest(name):
            raise RefusedError("someone else has changed it since the plan was made")
        if not context.journal.history.of(name).steps:
            context.journal.write(Event.CHECKPOINTING, device=name)
            with context.fleet.driver(name) as driver:
                if not driver.checkpoint(context.checkpoint):
                    context.journal.write(Event.NO_CHECKPOINT, device=name)

    def _apply(self, step: Step) -> None:
        context, name, number = self._context, step.device, self._wave.number
        transaction, timer = context.transaction(f"w{number}"), context.pace.timer
        if time.monotonic() >= self._deadline:
            raise RefusedError(f"the timer of {timer} s ran out before its turn; give a longer --timer")
        silence = ""
        with contextlib.suppress(UnreachableError), context.fleet.driver(name) as driver:
            deadline = _firing(platforms.of(context.fleet.devices[name]), timer)
            context.journal.write(Event.APPLYING, device=name, wave=number, transaction=transaction, deadline=deadline)
            try:
                driver.apply(transaction, step.commands, step.inverse, timer)
            except UnreachableError as error:
                silence = f" ({error})"  # the outcome is unknown, and the read-back decides
                raise
        try:
            reading = context.fleet.read(name, anew=True)
        except DeviceError as error:
            raise UnreachableError(f"it does not answer after the change: {error}") from None
        if shortfall := context.shortfall(name, reading, step.target):
            raise RefusedError(f"the change did not take{silence}: {shortfall}")
        context.journal.write(Event.APPLIED, device=name, wave=number, digest=reading.digest)

    def _confirm(self, step: Step) -> None:
        context, name = self._context, step.device
        transaction = context.journal.history.of(name).steps[self._wave.number].transaction
        if not self._confirmed(name, transaction):
            # With no reply, only the device can say whether the confirm arrived.
            if transaction in context.fleet.pending(name) and not self._confirmed(name, transaction):
                raise UnreachableError("it does not answer the confirm")
            if shortfall := context.shortfall(name, context.fleet.read(name), step.target):
                raise RefusedError(f"the change is gone after its confirm: {shortfall}")
        context.journal.write(Event.CONFIRMED, device=name, wave=self._wave.number)

    def _confirmed(self, name: str, transaction: str) -> bool:
        try:
            with self._context.fleet.driver(name) as driver:
                if time.monotonic() >= self._deadline:
                    raise RefusedError("its timer ran out before the confirm; give a longer --timer")
                driver.confirm(transaction)
        except UnreachableError:
            return False
        return True


def verify(context: Context) -> set[str]:
    """Reads every changed device once more. Returns those where saving would also save someone else's new edits."""
    edited = set()

    def check(name: str) -> None:
        reading = context.fleet.read(name)
        if shortfall := context.shortfall(name, reading, context.plan.members[name].final):
            raise RefusedError(f"it does not hold the change: {shortfall}")
        if reading.digest != context.expected_digest(name) and context.fleet.ask(name, lambda d: d.status()).unsaved:
            edited.add(name)

    if failures := context.failures("verifying", context.plan.changed, check):
        raise HaltError(described(failures))
    return edited


def save(context: Context, edited: set[str]) -> dict[str, str]:
    """Returns the devices that are not verified saved, with why."""

    def persist(name: str) -> None:
        member = context.plan.members[name]
        if name in edited and Consent.UNSAVED not in context.consents:
            raise RefusedError("not saved: someone made unsaved edits during the push, and that needs --allow unsaved")
        try:
            context.journal.write(Event.SAVING, device=name)
            with context.fleet.driver(name) as driver:
                driver.save(member.save)
            reading = context.fleet.read(name)
        except (DeviceError, HaltError) as error:
            raise RefusedError(f"not verified saved: {error}") from None
        if shortfall := context.shortfall(name, reading, member.final):
            raise RefusedError(f"it does not hold the change after saving: {shortfall}")
        ours = name not in edited and not context.journal.history.of(name).theirs
        context.journal.note(Event.SAVED, device=name, digest=reading.digest if ours else "")

    due = [name for name in context.plan.changed if not context.journal.history.of(name).saved]
    context.announce(f"saving on {summary(due)}")
    return context.failures("saving", due, persist)
