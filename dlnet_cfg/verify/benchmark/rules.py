"""What `verify benchmark` reports."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.verify.catalogue import measured

_LOOK = "Throughput alone shows no cause. Run `verify links` during the job, then `verify hosts` and `audit`."

FAILED = measured(
    "benchmark-failed",
    Severity.ERROR,
    what="A run computed wrong values, ended with an error, or stopped before its largest size.",
    why="A job would fail or hang in the same way.",
    exceptions="A log that was copied before the run ended.",
    remedy="Read the run's own messages, then run `verify cabling`, `verify links` and `audit`.",
)
SLOW = measured(
    "benchmark-slow",
    Severity.ERROR,
    what="A run's largest messages reach less than `--min-efficiency` of what the intent's NICs and uplinks allow.",
    why="Jobs of this shape wait for the network longer than they need to.",
    exceptions="A run that was kept to fewer NICs than it had ranks on a host, or that shared the fabric with others.",
    remedy=_LOOK,
)
OUTLIER = measured(
    "benchmark-outlier",
    Severity.WARNING,
    what="A run is slower than the median of the others of its kind by more than `--tolerance`. It is an error if it "
    "is below `--min-efficiency` too.",
    why="A job that includes its hosts goes at their pace.",
    exceptions="Runs that cross different tiers, or that were given different options.",
    remedy=_LOOK,
)
REGRESSED = measured(
    "benchmark-regressed",
    Severity.ERROR,
    what="A run is slower than the baseline's runs of its kind by more than `--tolerance`.",
    why="Something has changed since the baseline, in the fabric, the hosts or the software.",
    exceptions="A change that was meant; record a new baseline.",
    remedy=_LOOK,
)
INCONCLUSIVE = measured(
    "benchmark-inconclusive",
    Severity.WARNING,
    what="A run proves nothing about the fabric: it stayed on one host, its messages are too small to fill a link, or "
    "there is nothing to hold it against.",
    why="It would give the same figure on a faulty fabric. If no run is conclusive, the exit code is 3.",
    exceptions="None.",
    remedy="Run it on two hosts or more, with large messages.",
)
INVALID = measured(
    "invalid-benchmark",
    Severity.ERROR,
    what="A file holds no run.",
    why="Nothing is judged. The exit code is 2.",
    exceptions="None.",
    remedy="Give the text that the benchmark printed, with its heading lines; its JSON is not read.",
)

RULES = (FAILED, SLOW, OUTLIER, REGRESSED, INCONCLUSIVE, INVALID)
