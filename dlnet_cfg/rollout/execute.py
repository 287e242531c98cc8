"""Carrying a plan out, to the end or back to the start."""

from collections.abc import Mapping

from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.intent.rollout import Gates
from dlnet_cfg.rollout import forward, undo
from dlnet_cfg.rollout.context import Context
from dlnet_cfg.rollout.journal import Event
from dlnet_cfg.rollout.outcome import Ending, GateResult, HaltError, Outcome, PushRefusedError
from dlnet_cfg.rollout.plan import Consent
from dlnet_cfg.transport.errors import RefusedError


def _end(context: Context, ending: Ending, attention: Mapping[str, str], gates: list[GateResult]) -> Outcome:
    history = context.journal.history
    devices = undo.suspects(context)

    def release(name: str) -> None:
        with context.fleet.driver(name) as driver:
            driver.release(context.prefix)

    # The person who must act may want the checkpoint.
    marked = [name for name in context.plan.changed if name in devices or history.of(name).checkpointed]
    if littered := context.failures("tidying up", [name for name in marked if name not in attention], release):
        context.notes.append(f"what is named {context.prefix}* could not be removed from {summary(littered)}")
    context.journal.note(Event.ENDED, ending=ending)
    named = dict(sorted(attention.items(), key=lambda item: natural(item[0])))
    return Outcome(context.run, ending, history.cause, named, tuple(devices), tuple(gates), tuple(context.notes))


def roll_back(context: Context, cause: str, gates: list[GateResult] | None = None) -> Outcome:
    context.journal.note(Event.ROLLING_BACK, cause=cause)
    attention = undo.undo_all(context)
    return _end(context, Ending.NOT_RESTORED if attention else Ending.ROLLED_BACK, attention, gates or [])


def push(context: Context, limits: Gates) -> Outcome:
    gates: list[GateResult] = []
    try:
        for wave in context.plan.waves:
            forward.WavePush(context, wave, limits, gates).run()
        edited = forward.verify(context)
        context.wait()
    except Exception as error:
        # A defect of ours is one more reason to go back, and none to leave the fabric half changed.
        cause = str(error) if isinstance(error, HaltError) else f"dlnet-cfg itself failed with {error!r}"
        context.announce(f"stopping: {cause}")
        return roll_back(context, cause, gates)
    attention = forward.save(context, edited)
    return _end(context, Ending.NOT_SAVED if attention else Ending.DONE, attention, gates)


def _rewind(context: Context) -> None:
    """Takes back whatever a killed push had applied and not confirmed after a passed gate."""
    history = context.journal.history
    for wave in reversed(context.plan.waves):
        loose = [
            name for name in wave.devices if (step := history.of(name).steps.get(wave.number)) and not step.confirmed
        ]
        if failures := undo.undo_wave(context, wave, {name: undo.DeviceUndo(context, name) for name in loose}):
            raise HaltError(f"wave {wave.number} cannot be begun again on {summary(failures)}")


def resume(context: Context, limits: Gates) -> Outcome:
    history = context.journal.history
    if history.rolling_back:
        refuse_unsafe_rollback(context)
        context.announce(f"run {context.run} was rolling back; finishing that")
        return roll_back(context, history.cause)
    try:
        _rewind(context)
    except HaltError as error:
        return roll_back(context, str(error))
    return push(context, limits)


def refuse_unsafe_rollback(context: Context) -> None:
    """Raises PushRefusedError where undoing would trample on someone else's work in progress."""
    history = context.journal.history
    names = undo.suspects(context)
    if history.rolling_back:
        # Where the undo may have begun, what is unsaved may be that undo.
        names = [name for name in names if history.of(name).saved and not (history.torn or history.of(name).undoing)]

    def check(name: str) -> None:
        device = history.of(name)
        status = context.fleet.ask(name, lambda driver: driver.status())
        if foreign := [pending for pending in status.pending if not pending.startswith(context.prefix)]:
            raise RefusedError(f"someone else's change is pending: {', '.join(foreign)}")
        would_save = device.saved and status.unsaved and Consent.UNSAVED not in context.consents
        if would_save:
            raise RefusedError("saving the undo would also save someone's unsaved edits; that needs --allow unsaved")

    # A device that is silent is no reason to leave the others as they are.
    results = context.fleet.each(names, check)
    if refusals := {name: str(error) for name, error in results.items() if isinstance(error, RefusedError)}:
        raise PushRefusedError("someone else is at work on the fabric", refusals)
