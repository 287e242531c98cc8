"""What any of the checks may report."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.verify.catalogue import measured

INCONCLUSIVE = measured(
    "verify-inconclusive",
    Severity.WARNING,
    what="No error was found, but the outputs let fewer than half of the links or hosts be judged at all.",
    why="A faulty fabric would have given the same result, so it is no pass. The exit code is 3.",
    exceptions="None. `--limit` narrows the check to the devices whose outputs you have.",
    remedy="Supply what is listed as not checked.",
)
INVALID_BASELINE = measured(
    "invalid-baseline",
    Severity.ERROR,
    what="The file of `--baseline` is damaged, or is of another check, fabric or version.",
    why="Nothing is judged. The exit code is 2.",
    exceptions="None.",
    remedy="Record one with the same check's `--save-baseline`.",
)

RULES = (INCONCLUSIVE, INVALID_BASELINE)
