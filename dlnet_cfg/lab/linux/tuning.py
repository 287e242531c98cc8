"""The idle states of a host's processors, and the interrupt moderation of its NICs."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from dlnet_cfg.lab.linux.settings import Setting, Settings
from dlnet_cfg.lab.linux.tree import Tree, parse_number

_CPUS = "/sys/devices/system/cpu"
_COUNT = 2
_STATES = (("POLL", 0), ("C1", 2), ("C1E", 10), ("C6", 133))  # with the microseconds that they take to wake


class Coalescing(NamedTuple):
    """None is a parameter that the driver does not have."""

    adaptive_rx: bool
    rx_usecs: int
    rx_frames: int | None
    adaptive_tx: bool | None
    tx_usecs: int
    tx_frames: int | None

    def apart_from(self, default: Coalescing) -> dict[str, object]:
        parts = zip(self._fields, self, default, strict=True)
        return {name.replace("_", "-"): value for name, value, usual in parts if value != usual}


class Processors:
    """A host whose /etc/lab/hypervisor names one boots without idle states."""

    def __init__(self, settings: Settings) -> None:
        self._disabled: dict[tuple[int, int], Setting[int]] = {
            (cpu, state): settings.add(f"cpu{cpu} {name} disable", 0, lambda value: {"": value} if value else {})
            for cpu in range(_COUNT)
            for state, (name, _) in enumerate(_STATES)
        }

    def publish(self, tree: Tree) -> None:
        is_virtual = bool((tree.read("/etc/lab/hypervisor") or "").strip())
        tree.constant(f"{_CPUS}/cpuidle/current_driver", "none" if is_virtual else "intel_idle")
        for (cpu, state), disabled in () if is_virtual else self._disabled.items():
            folder, (name, latency) = f"{_CPUS}/cpu{cpu}/cpuidle/state{state}", _STATES[state]
            tree.constant(f"{folder}/name", name)
            tree.constant(f"{folder}/latency", latency)
            tree.attribute(f"{folder}/disable", partial(getattr, disabled, "value"), partial(_disable, disabled))


def _disable(disabled: Setting[int], text: str) -> None:
    disabled.set(int(bool(parse_number(text, 0, 2**32 - 1))))
