"""What `verify cabling` reports, beside the linter's rail-miswired."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.verify.catalogue import measured

MISWIRED = measured(
    "link-miswired",
    Severity.ERROR,
    what="LLDP shows a cable between other ports than the intent's.",
    why="Addresses, buffers and job placement follow the plan, so the link stays idle or its traffic takes a detour.",
    exceptions="A neighbour that has just been moved is listed until its LLDP entry runs out.",
    remedy="Move the cables as the finding says, or correct the intent's links.",
)
MISSING = measured(
    "link-missing",
    Severity.ERROR,
    what="A link of the intent is down, or neither end sees the other although both speak LLDP.",
    why="A NIC is cut off, or the other links of its tier carry its share, and the slowest flow sets a job's pace.",
    exceptions="A link that is not cabled yet, or a device that is switched off on purpose.",
    remedy="Check that the cable is seated at both ends, that neither port is shut down, and that speed and FEC agree.",
)
EXTRA = measured(
    "link-extra",
    Severity.WARNING,
    what="LLDP shows a cable between two of the intent's devices that its links lack. One from a switch to any other "
    "device is an info.",
    why="Its ports have none of the intent's settings, so RoCE that is routed over it is not lossless.",
    exceptions="A link that carries no RoCE. Management ports are never reported.",
    remedy="Add the link to the intent, with `network: management` if it carries no RoCE, or remove the cable.",
)
SLOW = measured(
    "link-slow",
    Severity.ERROR,
    what="A link runs below the intent's speed. One that runs above it is a warning.",
    why="Hashing gives it as many flows as its peers, so it sets the pace of every collective that crosses it.",
    exceptions="None.",
    remedy="Check the ports' speed and breakout, and that the cable and both modules are rated for the speed.",
)

RULES = (MISWIRED, MISSING, EXTRA, SLOW)
