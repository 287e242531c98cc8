"""Dynamic load balancing, which is one setting for all of a switch's ECMP groups."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.units import MICROSECOND
from dlnet_cfg.platforms.junos.bodies import scalar
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.found import Found
from dlnet_cfg.platforms.junos.tree import Config, Leaf, Leaves

DLB = ("forwarding-options", "enhanced-hash-key", "ecmp-dlb")
_GAP = ("flowlet", "inactivity-interval")
_DEFAULT_GAP = 256  # microseconds
_WORDS = {"flowlet": "flowlet", "per-packet": "per-packet", "least-loaded": "assigned-flow"}


def read(found: Found, config: Config) -> None:
    dlb = config.root(*DLB)
    mode = next((mode for mode, word in _WORDS.items() if dlb(word)), None)
    if mode:
        found.put(keys.LOAD_BALANCING, mode, dlb(_WORDS[mode]))
    else:
        # The schema calls flowlets the default, and the guide says that there is none.
        found.put(keys.LOAD_BALANCING, "flowlet" if dlb else "ecmp", dlb, assumed=bool(dlb))
    if found.values[keys.LOAD_BALANCING] == "flowlet":
        gap = dlb(*_GAP)
        found.put(keys.FLOWLET_GAP, gap.whole(_DEFAULT_GAP) * MICROSECOND, gap or dlb, assumed=gap.number is None)


def edits(wanted: Settings) -> tuple[list[Path], Leaves]:
    """What goes, and what comes. Tuning that every mode shares stays while any does."""
    mode, gap = wanted.get(keys.LOAD_BALANCING) or "flowlet", wanted.get(keys.FLOWLET_GAP)
    if mode == "ecmp":
        return [DLB], {}
    others: list[Path] = [(*DLB, word) for word in _WORDS.values() if word != _WORDS[mode]]
    return others, {(*DLB, *_GAP): scalar(gap // MICROSECOND)} if gap else {(*DLB, _WORDS[mode]): Leaf()}
