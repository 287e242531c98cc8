"""What the linter should know about a port, although we never configure it."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.cumulus import vocabulary
from dlnet_cfg.platforms.cumulus.profiles import binding, bound, is_missing, queue_of
from dlnet_cfg.platforms.cumulus.tree import Config, branch
from dlnet_cfg.platforms.cumulus.vocabulary import GLOBAL, PFC
from dlnet_cfg.platforms.found import Found


def read(found: Found, config: Config, port: str, *, is_ours: bool) -> None:
    """Adds to the port's settings."""
    found.put(keys.BRIDGED, "bridge" in config.branch("interface", config.holders(port)[-1]))
    _access_lists(found, config, port)
    _shaped(found, config, port)
    _rewrites(found, config, port)
    _unbound(found, config, port, is_ours)
    path = (*vocabulary.BUFFERS, "egress-lossless-buffer", "shared-alpha")
    if alpha := vocabulary.ALPHAS.get(config.value(*path) or ""):
        queues = sorted({queue_of(config, priority) for priority in _paused(found)})
        found.put(keys.EGRESS_ALPHA, tuple((queue, alpha) for queue in queues), config.origin(*path))


def _paused(found: Found) -> list[int]:
    return [priority for priority, key in enumerate(keys.PFC) if found.values[key] is not Duplex.OFF]


def _access_lists(found: Found, config: Config, port: str) -> None:
    """What a rule matches is not read, so it may or may not be RoCE."""
    found.put(keys.RECLASSIFIED, False)
    found.put(keys.POLICED, False)
    for holder in config.holders(port):
        for name, directions in config.branch("interface", holder, "acl").items():
            rules = config.branch("acl", name, "rule").values()
            actions = {action for rule in rules for action in branch(rule, "action")}
            origin = config.origin("interface", holder, "acl", name)
            if "police" in actions:
                found.put(keys.POLICED, True, origin, assumed=True)
            if "set" in actions and "inbound" in directions:
                found.put(keys.RECLASSIFIED, True, origin)
                found.assumed.update(keysets.LANES)


def _shaped(found: Found, config: Config, port: str) -> None:
    path = ("qos", "egress-shaper", bound(config, port, "egress-shaper"), "traffic-class")
    queues = frozenset(int(queue) for queue, rates in config.branch(*path).items() if "max-rate" in rates)
    found.put(keys.SHAPED, queues, config.origin(*path) if queues else None)


def _rewrites(found: Found, config: Config, port: str) -> None:
    """A priority with no DSCP of its own is rewritten too, to a default that is not known."""
    path = ("qos", "remark", bound(config, port, "remark"))
    if config.value(*path, "rewrite") not in ("l3", "both"):
        found.put(keys.REWRITES_DSCP, ())
        return
    entries = config.branch(*path, "switch-priority").items()
    pairs = {(queue_of(config, int(priority)), int(entry["dscp"])) for priority, entry in entries if "dscp" in entry}
    found.put(keys.REWRITES_DSCP, tuple(sorted(pairs)), config.origin(*path, "rewrite"), assumed=True)


def _unbound(found: Found, config: Config, port: str, is_ours: bool) -> None:
    """A port that is given a lossy profile has not been forgotten. One that no link names may be outside the fabric."""
    for kind in vocabulary.PROFILES:
        if not config.fragment and is_missing(config, kind, bound(config, port, kind)):
            found.put(keys.POLICY_MISSING, True, config.origin(*binding(port, kind)))
            return
    is_bare = bound(config, port, PFC) == GLOBAL and not _paused(found)
    offered = (profile for name, profile in config.branch("qos", PFC).items() if name != GLOBAL)
    missing = is_bare and any(profile.get("switch-priority") for profile in offered)
    found.put(keys.POLICY_MISSING, missing, assumed=missing and not is_ours)
