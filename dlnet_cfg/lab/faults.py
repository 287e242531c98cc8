"""The ways in which a lab device can be told to misbehave."""

from enum import Enum, StrEnum, auto


class Fault(StrEnum):
    UNREACHABLE = "unreachable"
    REJECT_CHANGE = "reject-change"
    IGNORE_CHANGE = "ignore-change"
    TIMEOUT_AFTER_CHANGE = "timeout-after-change"
    LOCKOUT_AFTER_CHANGE = "lockout-after-change"
    DROPS_AFTER_CHANGE = "drops-after-change"
    STORM_AFTER_CHANGE = "storm-after-change"
    FAIL_UNDO = "fail-undo"

    @property
    def waits_for_change(self) -> bool:
        """Whether it acts only while the running configuration differs from what it was when the fault was set."""
        return self not in (Fault.UNREACHABLE, Fault.REJECT_CHANGE, Fault.IGNORE_CHANGE)


class PortFault(StrEnum):
    """A physical fault, which stays with its port whatever the configuration."""

    MARGINAL_OPTIC = "marginal-optic"
    STUCK_NIC = "stuck-nic"
    SLOW_LINK = "slow-link"
    UNPLUGGED = "unplugged"


class Verdict(Enum):
    """What becomes of a change that arrives over the management network."""

    APPLY = auto()
    REJECT = auto()  # answer with the platform's own kind of error
    IGNORE = auto()  # answer as if it had been applied


NO_FAULT = "none"
PORT_FAULTS: tuple[str, ...] = tuple(fault.value for fault in PortFault)
FAULTS: tuple[str, ...] = (*(fault.value for fault in Fault), *PORT_FAULTS, NO_FAULT)
