"""What only a comparison with devices finds: `diff` and `audit` give these, and no rule of the linter does."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.lint.rule import Rule

DRIFTED = Rule(
    "setting-drifted",
    Severity.ERROR,
    what="A device holds another value than the intent wants. A drift that makes a rule fail is given that rule's "
    "name instead.",
    why="The fabric is not the one that was reviewed. The exit code is 1.",
    exceptions="Settings that the intent keeps.",
    remedy="Push the intent; or, if the device is right, change the intent.",
    failing="",
    passing="",
)
PUSHING = Rule(
    "push-in-progress",
    Severity.WARNING,
    what="A push was at work while `audit` read the devices: a run holds its lock in the state folder, or a device "
    "has a pending transaction whose name starts with DLNET-.",
    why="Its devices, and any that differ from the intent, are neither drifted nor clean. The exit code is 3.",
    exceptions="None.",
    remedy="Audit again when it has ended. If it has died, `dlnet-cfg runs` shows what to resume or roll back.",
    failing="",
    passing="",
)
OVERLAPPING = Rule(
    "audit-overlap",
    Severity.ERROR,
    what="Another `audit` of the same devices of this fabric, or of this shard, is still running.",
    why="This run reads nothing and writes no file. The exit code is 3.",
    exceptions="Runs with different state folders do not see each other.",
    remedy="Audit less often, give more `--workers`, or use shards.",
    failing="",
    passing="",
)
LOST_AT_REBOOT = Rule(
    "applied-differs-from-configured",
    Severity.ERROR,
    what="A setting holds now, but a switch's startup configuration has another value, or a host's boot unit is "
    "missing, disabled or stale. `audit` finds this.",
    why="The device compares as clean until it restarts, and then has other settings.",
    exceptions="Hosts whose NICs something else sets at boot. A chip that holds another value than its device "
    "reports is not seen.",
    remedy="Push, which saves; or save the switch's configuration, or run the host bundle's install.sh.",
    failing="",
    passing="",
)
