"""How a push or a rollback ended, or why it did not start."""

from collections.abc import Mapping

from dlnet_cfg.fabric.names import by_cause, spans, summary
from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.rollout.outcome import Ending, GateVerdict, Outcome, PushRefusedError

_NEXT = {
    Ending.NOT_SAVED: "The change is running everywhere. Mend the cause, then save it with `push --resume`.",
    Ending.NOT_RESTORED: "Every other device is verified as it was. Mend these, then verify with `rollback {run}`.",
}


def _by_cause(devices: Mapping[str, str]) -> list[str]:
    """Names are spelt out while they are few, so that they can be searched for."""
    return [
        row
        for cause, some in by_cause(devices).items()
        for row in wrapped(f"{', '.join(some) if len(some) <= 20 else summary(some, len(some))}: {cause}", "  ", "    ")
    ]


def _gates(outcome: Outcome) -> list[str]:
    waves: dict[tuple[str, str], list[int]] = {}
    for result in outcome.gates:
        if result.verdict is GateVerdict.NOT_CHECKED:
            waves.setdefault((result.gate, result.detail), []).append(result.wave)
    passed = sorted({result.gate for result in outcome.gates if result.verdict is GateVerdict.PASSED})
    rows = wrapped(", ".join(passed), "gates passed: ") if outcome.ending in (Ending.DONE, Ending.NOT_SAVED) else []
    for (gate, detail), numbers in waves.items():
        rows += wrapped(f"{gate} in wave {spans(numbers)}: {detail}", "not checked: ", "  ")
    return rows


def text(outcome: Outcome, style: Style) -> str:
    rows = _gates(outcome) + [row for note in outcome.notes for row in wrapped(note, "note: ")]
    rows += wrapped(outcome.cause, "cause: ")
    devices = count(len(outcome.devices), "device")
    if outcome.ending is Ending.DONE:
        return lines([*rows, style(f"run {outcome.run}: {devices} changed, verified and saved", "green")])
    if outcome.ending is Ending.ROLLED_BACK:
        return lines([*rows, style(f"run {outcome.run}: rolled back; {devices} verified as before", "yellow")])
    heading = style(f"run {outcome.run}: a person must look at {count(len(outcome.attention), 'device')}", "red")
    return lines([*rows, heading, *_by_cause(outcome.attention), _NEXT[outcome.ending].format(run=outcome.run)])


def data(outcome: Outcome) -> dict[str, object]:
    return {
        "result": outcome.ending,
        "run": outcome.run,
        "cause": outcome.cause or None,
        "changed": outcome.devices,
        "attention": outcome.attention,
        "gates": [result._asdict() for result in outcome.gates],
        "notes": outcome.notes,
    }


def refusal_text(refusal: PushRefusedError, style: Style) -> str:
    heading = f"{style('refused', 'red')}: {style(str(refusal), 'bold')}; nothing was sent"
    return lines([heading, *_by_cause(refusal.devices), *wrapped(refusal.fix, "")])


def refusal_data(refusal: PushRefusedError) -> dict[str, object]:
    return {"result": "refused", "cause": str(refusal), "attention": refusal.devices, "fix": refusal.fix}
