"""What the devices hold and an imported intent does not own."""

from functools import lru_cache
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.workflows.importing.claims import IMPLIED, UNSAYABLE, UNSET
from dlnet_cfg.workflows.importing.folding import End, ends_summary, fold
from dlnet_cfg.workflows.importing.proof import Proved

_BEYOND_AN_INTENT: tuple[Key[Any], ...] = (keys.POLICED, keys.REWRITES_DSCP, keys.SHAPED)


def _idle(held: Settings, owned: Settings) -> set[Key[Any]]:
    """The settings that no traffic meets, or that are off and that nothing turns on."""
    trust = held.get(keys.TRUST)
    idle: set[Key[Any]] = set(
        keys.PCP if trust in (Trust.DSCP, Trust.NONE) else keys.DSCP if trust is Trust.PCP else ()
    )
    lanes = [
        held.get(key) for key in (*keys.DSCP, *keys.PCP) if key not in idle and (key in held or key in held.unknown)
    ]
    if lanes and None not in lanes:
        used = {lane.queue for lane in lanes if lane}
        idle.update(key for number, queue in enumerate(keys.QUEUE) if number not in used for key in queue)
    if any(key in owned for key in keys.DCQCN):
        idle.update(keys.DCQCN)
    off = (key for key, value in held.values.items() if value is False)
    return idle.union(key for key in off if key in IMPLIED or key.startswith(UNSET))


@lru_cache(maxsize=4096)
def _left(held: Settings, claim: Settings, owned: Settings) -> list[tuple[str, str]]:
    """The settings, folded, for each reason."""
    shown = {key for key in (*held.values, *held.unknown) if not key.startswith(keys.FACT)}
    left = (shown - owned.values.keys() - _idle(held, owned)) | {key for key in _BEYOND_AN_INTENT if held.get(key)}
    reasons: dict[str, list[str]] = {}
    for key in sorted(left):
        cause = keys.WATCHDOG if key.startswith(keys.WATCHDOG) and key not in claim.unknown else key
        reasons.setdefault(claim.unknown.get(cause, UNSAYABLE), []).append(key.removeprefix(keys.FACT))
    return [(", ".join(fold(names)), reason) for reason, names in reasons.items()]


def listed(proved: Proved) -> list[str]:
    ports: dict[tuple[str, str], list[End]] = {}
    for port, claim in proved.claims.items():
        for cause in _left(proved.held[port], claim, proved.fabric.settings[port.index]):
            ports.setdefault(cause, []).append((port.device.name, port.name))
    return [
        f"{settings} on {'every port' if len(ends) == len(proved.claims) else ends_summary(ends)}: {reason}"
        for (settings, reason), ends in ports.items()
    ]
