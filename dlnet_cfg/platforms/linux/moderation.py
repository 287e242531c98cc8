"""How long a NIC holds back the interrupt for a received packet, through ethtool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Limitation
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.fit import Draft, refuse

_OUTPUT = re.compile(
    r"^Coalesce parameters for (\S+):\s*\nAdaptive RX: (on|off|n/a)\b.*\n(?:[a-z-]+:.*\n|[ \t]*\n){0,8}?"
    r"rx-usecs:[ \t]+([0-9]{1,10})[ \t]*\nrx-frames:[ \t]+([0-9]{1,10}|n/a)[ \t]*$",
    re.M,
)


@dataclass(frozen=True, slots=True)
class Moderation:
    adaptive: bool
    microseconds: int
    frames: int | None  # None where the driver does not count them
    origin: Origin = field(repr=False, compare=False)

    @property
    def setting(self) -> int | Literal["adaptive"]:
        return "adaptive" if self.adaptive else self.microseconds * units.MICROSECOND

    def granted(self, wanted: int | Literal["adaptive"]) -> "Moderation":
        if wanted == "adaptive":
            return replace(self, adaptive=True)
        return replace(self, adaptive=False, microseconds=wanted // units.MICROSECOND)


def fit(family: str, longest: int, values: Draft) -> Iterator[Limitation]:
    """`longest` is in microseconds."""
    key = keys.INTERRUPT_MODERATION
    if not isinstance(asked := values.get(key), int):
        return
    held = max(round(asked / units.MICROSECOND), bool(asked)) * units.MICROSECOND
    if held > longest * units.MICROSECOND:
        message = f"{family} holds an interrupt back for at most {longest}us, not {units.duration(asked)}"
        yield refuse(values, key, message, "Give a shorter time, like 8us.")
    elif held != asked:
        values[key] = held
        message = f"{family} holds an interrupt moderation of {units.duration(asked)} as {units.duration(held)}"
        yield Limitation("setting-approximated", key, message, f"Write {units.duration(held)}.")


def read(outputs: Outputs) -> dict[str, Moderation]:
    return {
        match[1]: Moderation(match[2] == "on", int(match[3]), None if match[4] == "n/a" else int(match[4]), origin)
        for output in outputs.all
        for match, origin in output.find(_OUTPUT)
        if match[1] in outputs.ports
    }


def commands(port: str, old: Moderation, new: Moderation) -> list[str]:
    """A driver that switches adaptation resets the figures or ignores them, so they follow in a call of their own."""
    if new == old:
        return []
    switch = [f"ethtool -C {port} adaptive-rx {'on' if new.adaptive else 'off'}"] * (new.adaptive != old.adaptive)
    frames = f" rx-frames {new.frames}" if switch and new.frames is not None else ""
    return [*switch, f"ethtool -C {port} rx-usecs {new.microseconds}{frames}"]
