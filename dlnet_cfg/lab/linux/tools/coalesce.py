"""`ethtool -c` and `ethtool -C`."""

from __future__ import annotations

from typing import Any

from dlnet_cfg.lab.linux.calls import ToolError, lines
from dlnet_cfg.lab.linux.nic import Nic


def _shown(value: int | None) -> str:
    return "n/a" if value is None else ("on" if value else "off") if isinstance(value, bool) else str(value)


def show(nic: Nic) -> str:
    held = nic.coalescing.value
    rows = [
        f"Coalesce parameters for {nic.name}:",
        f"Adaptive RX: {_shown(held.adaptive_rx)}  TX: {_shown(held.adaptive_tx)}",
        *(f"{name}:\tn/a" for name in ("stats-block-usecs", "sample-interval", "pkt-rate-low", "pkt-rate-high")),
    ]
    for way, usecs, frames in (("rx", held.rx_usecs, held.rx_frames), ("tx", held.tx_usecs, held.tx_frames)):
        rows += ["", f"{way}-usecs:\t{usecs}", f"{way}-frames:\t{_shown(frames)}"]
        rows += [f"{way}-usecs-irq:\tn/a", f"{way}-frames-irq:\tn/a"]
    return lines([*rows, ""])


def change(nic: Nic, args: list[str]) -> str:
    held = nic.coalescing.value
    wanted: dict[str, Any] = {}
    words = iter(args)
    for word in words:
        name, value = word.replace("-", "_"), next(words, "")
        if "_" in word or name not in held._fields:
            raise ToolError(f"ethtool (-C): unknown parameter '{word}'")
        is_flag = word.startswith("adaptive")
        if not (value in ("on", "off") if is_flag else value.isdecimal() and len(value) <= 10):
            raise ToolError(f"ethtool (-C): invalid value '{value}' for parameter '{word}'")
        if getattr(held, name) is None:
            raise ToolError("netlink error: cannot modify an unsupported parameter\nnetlink error: Invalid argument")
        wanted[name] = value == "on" if is_flag else int(value)
    try:
        if (asked := held._replace(**wanted)) != held:
            nic.set_coalescing(asked)
    except OSError as error:
        raise ToolError(f"netlink error: {error.strerror}") from None
    return ""
