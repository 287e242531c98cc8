"""What `verify links` reports, beside the rules of the linter and of `verify cabling` that counters can show."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.verify.catalogue import measured

STORM = measured(
    "pause-storm",
    Severity.ERROR,
    what="A port pauses its peer so long that nothing passes, or that a PFC watchdog fires. The finding names the "
    "port that started it, and holds the links, watchdog events and drops that followed.",
    why="The pauses spread upstream and stall flows that never go near the port.",
    exceptions="None.",
    remedy="Shut the switch port to end the storm. Then read the host's kernel log, and reset the NIC.",
)
SLOW_RECEIVER = measured(
    "slow-receiver",
    Severity.WARNING,
    what="A NIC pauses its switch steadily while traffic still flows and the watchdog stays silent.",
    why="The host takes data more slowly than the link brings it, and the pauses hold up other flows too.",
    exceptions="Brief bursts, which do not reach the rate.",
    remedy="Run `verify hosts` for a narrow PCIe link, ACS or a distant GPU, and look for loopback traffic.",
)
MARGINAL = measured(
    "link-marginal",
    Severity.ERROR,
    what="A link counts FCS, symbol or uncorrectable FEC errors, flaps, or has light past its module's alarm level. "
    "Light past only the warning level is a warning, as are errors within Ethernet's one in 10^12 bits. Five or fewer "
    "are an info.",
    why="Each corrupt frame makes a NIC send a run of packets again, and a collective waits for its slowest flow.",
    exceptions="A link that was being worked on between the samples.",
    remedy="Clean and reseat the end that the finding names, then replace its module, then the cable.",
)
DROPS = measured(
    "lossless-drops",
    Severity.ERROR,
    what="A port drops packets in a queue or priority that the intent makes lossless.",
    why="Each drop makes a NIC send a run of packets again, or wait for a timeout.",
    exceptions="Lossy mode. Drops that a pause storm explains are part of its finding.",
    remedy="Run `lint --live`, which tells apart the causes that the finding lists.",
)
WRONG_PRIORITY = measured(
    "rdma-in-wrong-priority",
    Severity.ERROR,
    what="A NIC sends RDMA bytes outside the intent's RDMA priorities, or a switch sends them on outside its RDMA "
    "queues. In lossy mode it is a warning.",
    why="That traffic has neither the PFC nor the ECN that was meant for it: fine when idle, and dropped under load.",
    exceptions="Jobs that started before the hosts were set, which keep their old DSCP until they restart.",
    remedy="Run `lint --live`. If that is clean, look at the jobs' own environment, and restart them.",
)
UNMARKED = measured(
    "pauses-without-marks",
    Severity.WARNING,
    what="A switch sends pauses steadily, and none of its ports marks a packet with ECN.",
    why="Senders are never told to slow down, so PFC does all the work and holds up other flows.",
    exceptions="PFC-only mode. A switch that counts marks only once it is told to.",
    remedy="Run `lint --live`, which tells apart the causes that the finding lists.",
)
RETRANSMITS = measured(
    "rdma-retransmits",
    Severity.WARNING,
    what="NICs retransmit or see packets out of sequence, and no port that was read shows why.",
    why="Packets are lost or reordered somewhere, and each time a run of them is sent again.",
    exceptions="Lossy mode, and sequence errors on NICs that take packets out of order.",
    remedy="Take in the devices that were not read, and run `lint --live`.",
)
WORSE = measured(
    "link-below-baseline",
    Severity.WARNING,
    what="Against `--baseline`, a port has lost 2 dB of light or some of its speed, or counts ten times the pauses or "
    "retransmits for each packet.",
    why="The link is within its limits, but has changed since the fabric was healthy.",
    exceptions="A new module or cable, or a job with another traffic pattern.",
    remedy="Find what changed at the port. If it was meant, record a new baseline.",
)

RULES = (STORM, SLOW_RECEIVER, MARGINAL, DROPS, WRONG_PRIORITY, UNMARKED, RETRANSMITS, WORSE)
