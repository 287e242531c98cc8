"""The processors' deep sleep states, through the `disable` file that each has for each of its states."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.shell import system_path

CPUS = "/sys/devices/system/cpu"
SHALLOW = 2  # microseconds to wake. Polling and C1 are within it, and are left alone.
GUEST_DRIVER = "haltpoll"  # its states say nothing of the real processor's

_FILE = re.compile(rf"{CPUS}/cpu([0-9]{{1,6}})/cpuidle/state([0-9]{{1,2}})/(latency|disable)")


@dataclass(frozen=True, slots=True)
class DeepStates:
    disabled: Mapping[tuple[int, int], bool]  # by state and processor
    origin: Origin = field(repr=False, compare=False)

    @property
    def setting(self) -> bool | Literal["partly"]:
        return False if all(self.disabled.values()) else "partly" if any(self.disabled.values()) else True

    def granted(self, wanted: bool | Literal["partly"]) -> "DeepStates":
        if wanted == self.setting:
            return self
        if wanted == "partly":
            raise CannotChangeError("only some of its C-states were on, and which ones is not known")
        if not self.disabled:
            raise CannotChangeError(
                "its processors offer no deep C-state; the firmware or the kernel's options hide them"
            )
        return replace(self, disabled=dict.fromkeys(self.disabled, not wanted))


def read(outputs: Outputs) -> DeepStates:
    """Raises LookupError with the cause."""
    if any(line.text == GUEST_DRIVER for line in outputs.files.get(f"{CPUS}/cpuidle/current_driver", ())):
        raise LookupError("the host is a virtual machine, whose C-states are its hypervisor's")
    states: dict[tuple[int, int], dict[str, int]] = {}
    origin = None
    for path, lines in outputs.files.items():
        if (match := _FILE.fullmatch(path)) and lines and re.fullmatch(r"[0-9]{1,10}\s*", lines[0].text):
            states.setdefault((int(match[2]), int(match[1])), {})[match[3]] = int(lines[0].text)
            origin = lines[0].origin
    if origin is None and outputs.ran("grep cpuidle$"):
        raise LookupError(
            "the host has no cpuidle states, as in a virtual machine, so its C-states cannot be seen or set"
        )
    if origin is None or any(len(files) < 2 for files in states.values()):
        raise LookupError(outputs.why_not("", "the `latency` and `disable` files of cpuidle"))
    deep = {state: bool(files["disable"]) for state, files in sorted(states.items()) if files["latency"] > SHALLOW}
    return DeepStates(deep, origin)


def commands(old: DeepStates, new: DeepStates) -> list[str]:
    cpus: dict[tuple[int, bool], list[str]] = {}
    for (state, cpu), disabled in new.disabled.items():
        if disabled != old.disabled[state, cpu]:
            cpus.setdefault((state, disabled), []).append(str(cpu))
    return [
        f"for n in {' '.join(numbers)}; do"
        f' echo {disabled:d} > {system_path(CPUS)}/cpu"$n"/cpuidle/state{state}/disable || exit; done'
        for (state, disabled), numbers in cpus.items()
    ]
