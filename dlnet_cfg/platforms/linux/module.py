"""A transceiver's optical power, from `ethtool -m`."""

import re
from typing import Literal

from dlnet_cfg.fabric.counters import Light

_DARK = -40.0  # dBm; the least that a module can report, below which ethtool prints -inf
_DBM = r" *: .*?(-inf|-?[0-9]{1,3}\.[0-9]+) dBm"
# Each direction's names for a lane's power, and for its thresholds.
_LABELS: dict[Literal["rx", "tx"], tuple[str, str]] = {
    "rx": ("Rcvr signal avg optical power|Receiver signal (?:average optical power|OMA)", "Laser rx power"),
    "tx": ("Transmit avg optical power|Laser output power", "Laser output power"),
}
_LEVELS = ("low alarm", "low warning", "high warning", "high alarm")
_COPPER = re.compile(r"^[ \t]*(?:Transmitter technology|Connector|Transceiver type) +: .*(?:Copper|Passive)", re.M)


def light(text: str) -> tuple[Light, ...] | None:
    """Empty for copper, and None where the text shows no power."""
    if _COPPER.search(text):
        return ()
    found = [
        Light(direction, int(lane or 1), _level(power), *_thresholds(text, limit))
        for direction, (label, limit) in _LABELS.items()
        for lane, power in re.findall(rf"(?:{label})(?: ?\(Channel ([0-9]{{1,2}})\))?{_DBM}", text)
    ]
    # A link may use only some of a module's lanes, and the rest are dark in both directions.
    lit = {each.lane for each in found if each.power > _DARK}
    return tuple(each for each in found if each.lane in lit or not lit) or None


def _level(text: str) -> float:
    return max(float(text), _DARK)


def _thresholds(text: str, label: str) -> list[float | None]:
    """A module that has none, or whose page of them was misread, shows zeros or one value throughout."""
    found = [re.search(f"{label} {level} threshold{_DBM}", text) for level in _LEVELS]
    levels = [_level(match[1]) if match else None for match in found]
    shown = [level for level in levels if level is not None]
    sound = shown == sorted(shown) and (len(shown) == 1 or len(set(shown)) > 1)
    return levels if sound else [None] * len(_LEVELS)
