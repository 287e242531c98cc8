"""The way back. It trusts what a device reads as over what the journal says, so it can start from any point."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric import codec, keys
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms.base import CannotChangeError, Reading
from dlnet_cfg.platforms.driver import Status
from dlnet_cfg.rollout import edits
from dlnet_cfg.rollout.context import Context
from dlnet_cfg.rollout.journal import Event
from dlnet_cfg.rollout.plan import Consent, Step, Wave
from dlnet_cfg.transport.errors import DeviceError, RefusedError, UnreachableError

_GRACE = 10.0  # seconds that a silent device is given, beyond its timer
_POLL = 0.5
_LEAST_TIMER = 120


class DeviceUndo:
    """Takes one device back, a step at a time. Every method raises DeviceError where it cannot verify that."""

    def __init__(self, context: Context, name: str) -> None:
        self._context, self._name = context, name
        self._fleet, self._journal = context.fleet, context.journal
        self._member = context.plan.members[name]
        self._history = context.journal.history.of(name)
        self._original = context.plan.digests[name]
        self._steps = {wave.number: step for wave, step in context.plan.steps() if step.device == name}
        # A push may have failed because its timer was too short.
        self._timer = max(context.pace.timer, _LEAST_TIMER)
        self._first_status: Status | None = None
        self._last_digest = ""
        self._only_ours = False  # no one else has changed it, so its very text must come back

    @property
    def _theirs(self) -> dict[str, Settings]:
        return {port: codec.decode(stored) for port, stored in (self._history.theirs or {}).items()}

    def _read(self, *, anew: bool = False) -> Reading[Any]:
        reading = self._fleet.read(self._name, anew=anew)
        self._last_digest = reading.digest
        return reading

    def _look(self) -> tuple[Reading[Any], Status]:
        """Reads the device, and takes note of what others have done to it before an undo blurs that."""
        expected = {self._last_digest} if self._first_status else {self._original, *self._history.digests}
        status = self._fleet.ask(self._name, lambda driver: driver.status())
        reading = self._read()
        ours = reading.digest in expected
        if self._first_status is None:
            self._first_status, self._only_ours = status, ours
            # A half-applied or half-undone step leaves strange values too, and they are no one's to keep.
            whole = all(step.digest for step in self._history.steps.values())
            if not ours and whole and not self._history.undoing and not self._journal.history.torn:
                states = [self._member.start, *(self._steps[wave].after for wave in self._history.steps)]
                found = edits.theirs(reading.settings, [self._context.plan.settings(state) for state in states])
                encoded = {port: codec.encode(settings) for port, settings in found.items()}
                self._journal.note(Event.EDITED, device=self._name, theirs=encoded)
        self._only_ours &= ours or reading.digest in {self._original, *self._history.digests}
        return reading, status

    def _close_transactions(self) -> Reading[Any]:
        reading, status = self._look()
        pending = [name for name in status.pending if name.startswith(self._context.prefix)]
        if not pending:
            return reading
        forward = {step.transaction for step in self._history.steps.values() if step.digest}
        self._journal.note(Event.UNDOING, device=self._name)
        refusal = ""
        for transaction in pending:
            try:
                with self._fleet.driver(self._name) as driver:
                    # An abort may take back all that happened since; a confirm leaves it to our inverse.
                    edited = self._history.theirs is not None and transaction in forward
                    (driver.confirm if edited else driver.abort)(transaction)
            except RefusedError as error:
                refusal = f": {error}"
        if not set(pending).isdisjoint(self._fleet.pending(self._name)):
            raise RefusedError(f"our change is still pending on it{refusal}")
        return self._read(anew=True)

    def _at_rest(self) -> Reading[Any]:
        """The device with nothing of ours pending. One that has locked us out is waited for until its timer fires."""
        timers = [step.deadline for step in self._history.steps.values() if not step.confirmed]
        patience = max([time.time(), *timers]) + _GRACE
        waiting = False
        while True:
            try:
                return self._close_transactions()
            except DeviceError as error:
                if time.time() >= patience:
                    raise
                if not waiting:
                    waiting = True
                    self._context.announce(f"{self._name}: {error}; waiting up to {patience - time.time():.0f} s")
                time.sleep(_POLL)

    def _transact(self, wave: int, commands: Sequence[str], inverse: Sequence[str], goal: edits.Goal) -> Reading[Any]:
        """An undo is a change like any other: it is made under the timer, and kept only once it reads back."""
        transaction = self._context.transaction(f"u{wave}")
        self._journal.note(Event.UNDOING, device=self._name, wave=wave, transaction=transaction)
        try:
            with contextlib.suppress(UnreachableError), self._fleet.driver(self._name) as driver:
                driver.apply(transaction, commands, inverse, self._timer)
            reading = self._read(anew=True)
            self._require(goal, reading)
        except DeviceError:
            with contextlib.suppress(DeviceError), self._fleet.driver(self._name) as driver:
                driver.abort(transaction)
            raise
        with contextlib.suppress(UnreachableError), self._fleet.driver(self._name) as driver:
            driver.confirm(transaction)
        if transaction in self._fleet.pending(self._name):
            raise UnreachableError("it does not answer the confirm of its undo, and its timer will redo the change")
        return reading

    def _require(self, goal: edits.Goal, reading: Reading[Any]) -> None:
        if unmet := edits.unmet(goal, reading.settings):
            settings, ports = summary(key for _, key in unmet), summary(port for port, _ in unmet)
            raise RefusedError(f"{settings} on {ports} did not go back")

    def _steer(self, wave: int, step: Step, reading: Reading[Any], goal: edits.Goal) -> Reading[Any]:
        """Where the planned inverse would undo someone else's work, the way back is planned afresh."""
        device = self._fleet.devices[self._name]
        settings = {
            port: edits.as_settings(goal[port], [(key, target[key]) for key in (keys.CLASSES,) if key in target])
            for port, target in self._context.plan.settings(step.target).items()
        }
        try:
            change = platforms.of(device).change(reading, device, settings, intended=settings)
        except CannotChangeError as error:
            raise RefusedError(f"our change cannot be undone apart from someone else's: {error}") from None
        return self._transact(wave, change.commands, change.inverse, goal)

    def _revert(self, wave: int, step: Step, reading: Reading[Any]) -> Reading[Any]:
        plan, theirs = self._context.plan, self._theirs
        before, after = plan.settings(step.before), plan.settings(step.after)
        goal = edits.goal(before, after, theirs)
        record = self._history.steps.get(wave)
        if not edits.unmet(goal, reading.settings) and not (record and record.digest == reading.digest):
            return reading
        if not edits.clashes(before, after, theirs):
            reading = self._transact(wave, step.inverse, step.commands, edits.goal(before, after, {}))
        return self._steer(wave, step, reading, goal) if edits.unmet(goal, reading.settings) else reading

    def _restored(self, cause: DeviceError) -> Reading[Any]:
        """The checkpoint is the last resort, and only while there is no one else's work for it to wipe out."""
        if not (self._only_ours and self._history.checkpointed):
            raise cause
        try:
            with self._fleet.driver(self._name) as driver:
                driver.restore(self._context.checkpoint)
            reading = self._read(anew=True)
        except DeviceError:
            raise cause from None
        if reading.digest != self._original:
            raise cause
        return reading

    def _is_due(self, wave: int, reading: Reading[Any]) -> bool:
        """A step that is on record as undone is due again only if all of it is back, as after a reboot."""
        if wave in self._history.steps or self._journal.history.torn:
            return True
        plan, step = self._context.plan, self._steps[wave]
        applied = edits.goal(plan.settings(step.after), plan.settings(step.before), self._theirs)
        return not edits.unmet(applied, reading.settings)

    def step(self, wave: int) -> None:
        reading = self._at_rest()
        if reading.digest != self._original and self._is_due(wave, reading):
            try:
                reading = self._revert(wave, self._steps[wave], reading)
            except DeviceError as error:
                reading = self._restored(error)
        known = reading.digest in {self._original, *self._history.digests}
        self._journal.note(Event.UNDONE, device=self._name, wave=wave, digest=reading.digest if known else "")

    def _must_unsave(self, reading: Reading[Any]) -> bool:
        if self._history.saving or self._member.saves_on_apply:
            return True
        if self._journal.history.torn and reading.digest != self._original:
            return True
        status = self._fleet.ask(self._name, lambda driver: driver.status())
        if not status.unsaved or status.saved_digest == self._member.saved_digest:
            return False
        # Someone else's save has caught our change. Saving again is harmless only if our undo is all that differs.
        if (self._first_status and not self._first_status.unsaved) or Consent.UNSAVED in self._context.consents:
            return True
        raise RefusedError(
            "it runs as before, but someone saved during the push, so a reboot may bring the change back; "
            "compare its running and saved configurations, then save it or give --allow unsaved"
        )

    def finish(self) -> bool:
        """Verifies the device old, its saved state included. Returns whether it keeps changes of someone else's."""
        goal = edits.goal(self._context.plan.settings(self._member.start), None, self._theirs)
        reading = self._at_rest()
        if not self._history.saving and self._only_ours and reading.digest != self._original:
            reading = self._restored(RefusedError("its configuration is not as it was"))
        self._require(goal, reading)
        if self._must_unsave(reading):
            self._journal.note(Event.UNSAVING, device=self._name)
            try:
                with self._fleet.driver(self._name) as driver:
                    driver.save(self._member.unsave)
            except DeviceError as error:
                raise RefusedError(f"it is back as it was, but that is not verified saved: {error}") from None
            reading = self._read()
            self._require(goal, reading)
        if self._only_ours and reading.digest != self._original:
            raise RefusedError("its settings are back, but its configuration is not as it was")
        return reading.digest != self._original


def suspects(context: Context) -> list[str]:
    """The devices that the run may have changed."""
    history = context.journal.history
    return [name for name in context.plan.changed if history.torn or history.of(name).touched]


def undo_wave(context: Context, wave: Wave, undos: Mapping[str, DeviceUndo]) -> dict[str, str]:
    history = context.journal.history

    def may_hold(name: str) -> bool:
        # A step that was saved comes back with a reboot, until its undo is saved too.
        return history.torn or wave.number in history.of(name).steps or history.of(name).saving

    due = [name for name in wave.devices if name in undos and may_hold(name)]
    if not due:
        return {}
    label = f"undoing wave {wave.number}/{len(context.plan.waves)}"
    context.announce(f"{label}: {summary(due)}")
    return context.failures(label, due, lambda name: undos[name].step(wave.number))


def undo_all(context: Context) -> dict[str, str]:
    """Undoes every wave in reverse order. Returns the devices that are not verified old, with why."""
    undos = {name: DeviceUndo(context, name) for name in suspects(context)}
    attention: dict[str, str] = {}
    for wave in reversed(context.plan.waves):
        attention |= undo_wave(context, wave, undos)
        undos = {name: undo for name, undo in undos.items() if name not in attention}
    edited: list[str] = []

    def finish(name: str) -> None:
        if undos[name].finish():
            edited.append(name)

    attention |= context.failures("verifying", undos, finish)
    if edited:
        context.notes.append(f"{summary(edited)}: our settings are back, and someone else's changes are kept")
    return attention
