"""What the linter should know about a port, although we never configure it."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms.junos import classes, filters
from dlnet_cfg.platforms.junos.found import CLASSIFICATION, PAUSING, Found
from dlnet_cfg.platforms.junos.grammar import DSCP, PCP, PROFILE
from dlnet_cfg.platforms.junos.ports import Port
from dlnet_cfg.platforms.junos.tree import Node
from dlnet_cfg.platforms.keysets import QUEUES

# Each binding, where the object that it names is defined, and what that object decides.
_REFERENCES = (
    (("classifiers", DSCP), ("classifiers", DSCP), (*CLASSIFICATION, *keys.PFC)),
    (("classifiers", PCP), ("classifiers", PCP), (*CLASSIFICATION, *keys.PFC)),
    ((PROFILE,), (PROFILE,), PAUSING),
    (("scheduler-map",), ("scheduler-maps",), QUEUES),
)


def read(found: Found, port: Port, is_linked: bool) -> None:
    filters.read(found, port)
    _rewrites(found, port)
    _unbound(found, port, is_linked)


def _rewrites(found: Found, port: Port) -> None:
    cos, binding = port.config.cos, port.binding("rewrite-rules", DSCP)
    rules = cos("rewrite-rules", DSCP, binding.value, "forwarding-class").children
    known = classes.forwarding_classes(cos) if rules else {}
    rewrites = {
        (known[name].queue, point)
        for name, rule in rules.items()
        for word in rule("loss-priority", "low", "code-point").children
        if name in known and (point := classes.code_point(cos, DSCP, word)) is not None
    }
    found.put(keys.REWRITES_DSCP, tuple(sorted(rewrites)), binding)


def _pauses(profile: Node) -> bool:
    return any(path[-1:] == ("pfc",) for path, _ in profile.leaves())


def _unbound(found: Found, port: Port, is_linked: bool) -> None:
    """A port that is given a scheduler map or a profile has not been forgotten."""
    cos = port.config.cos
    for statement, place, decided in _REFERENCES:
        binding = port.binding(*statement)
        if binding.value not in ("", "default") and not cos(*place, binding.value):
            if port.config.fragment:
                found.doubt(decided, f"{binding.value} is not in this file", binding.origin)
            else:
                found.put(keys.POLICY_MISSING, True, binding)
            return
    is_bare = not port.binding(PROFILE) and not port.binding("scheduler-map")
    is_lossy = all(found.values[key] is Duplex.OFF for key in keys.PFC)
    missing = is_bare and is_lossy and (is_linked or port.in_use) and _pauses(cos(PROFILE))
    found.put(keys.POLICY_MISSING, missing, assumed=missing and not is_linked)
