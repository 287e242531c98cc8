"""What the linter should know about a port, although we never configure it."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Values
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.eos import models
from dlnet_cfg.platforms.eos.grammar import Block, in_force, queue_slot
from dlnet_cfg.platforms.eos.tree import Config, Policy, Value

# A line that is not understood, or a profile that is not in the file, hides a fact along with these settings.
_HIDDEN_WITH: Mapping[Key[Any], keysets.Keys] = {
    keys.POLICED: (keys.RECLASSIFIED,),
    keys.SHAPED: keysets.SCHEDULING,
    keys.POLICY_MISSING: keys.PFC,
    keys.REWRITES_DSCP: keys.DSCP,
}


def read(
    config: Config, name: str, lines: Block, port: Values, unknown: Mapping[Key[Any], str], *, is_ours: bool
) -> Iterator[Value]:
    """`lines` are those in force on the port, and `port` its settings."""
    found = (_policed(config, lines, port), _shaped(lines), _unbound(config, name, lines, is_ours), _rewrites(config))
    return (fact for fact in found if unknown.keys().isdisjoint(_HIDDEN_WITH[fact.key]))


def _policed(config: Config, lines: Block, port: Values) -> Value:
    storm = lines.get("storm control")  # that `all` includes known unicast is unconfirmed
    found = Value(keys.POLICED, bool(storm), storm, assumed=bool(storm))
    for slot in ("policy", "traffic policy"):
        if (line := lines.get(slot)) and (policy := config.policies.get((slot, line.value))):
            answers = {_polices(config, policy, dscp) for dscp in _lossless_dscps(port) or keys.DSCPS}
            if "yes" in answers:
                return Value(keys.POLICED, True, line)
            if "perhaps" in answers:
                found = Value(keys.POLICED, True, line, assumed=True)
    return found


def _lossless_dscps(port: Values) -> list[int]:
    lanes = {dscp: port[key] for dscp, key in enumerate(keys.DSCP) if key in port}
    return [dscp for dscp, lane in lanes.items() if port[keys.PFC[lane.priority]] is Duplex.ON]


def _polices(config: Config, policy: Policy, dscp: int) -> Literal["yes", "no", "perhaps"]:
    """The first class that matches decides, and one that matches by more than the DSCP may or may not."""
    outcomes = set()
    for name, polices in policy.classes:
        matched = keys.DSCPS if name == "class-default" else config.class_dscps.get(name or "")
        if matched is None or dscp in matched:
            outcomes.add(polices)
            if matched is not None:
                break
    else:
        outcomes.add(False)
    return "perhaps" if len(outcomes) > 1 else "yes" if True in outcomes else "no"


def _shaped(lines: Block) -> Value:
    shapers = {queue: line for queue in keys.QUEUES if (line := lines.get(queue_slot(queue, "shaper")))}
    limiting = {queue: line for queue, line in shapers.items() if not line.text.endswith(" 100 percent")}
    return Value(keys.SHAPED, frozenset(limiting), next(iter(limiting.values()), None))


def _is_lossless(lines: Block) -> bool:
    priorities = (lines.get(f"pfc {priority}") for priority in keys.PRIORITIES)
    return "pfc" in lines and any(line and line.value for line in priorities)


def _unbound(config: Config, name: str, lines: Block, is_ours: bool) -> Value:
    """A port that is given a lossy profile has not been forgotten. One that no link names may be outside the fabric."""
    bindings = filter(None, (config.interfaces[holder].line("profile") for holder in config.holders(name)))
    if dangling := next((line for line in bindings if line.value not in config.profiles), None):
        return Value(keys.POLICY_MISSING, True, dangling)
    matters = is_ours or (name.startswith(models.ETHERNET) and config.interfaces[name].in_use)
    is_bare = matters and "profile" not in lines and not _is_lossless(lines)
    missing = is_bare and any(_is_lossless(in_force(profile.lines)) for profile in config.profiles.values())
    return Value(keys.POLICY_MISSING, missing, assumed=missing and not is_ours)


def _rewrites(config: Config) -> Value:
    """Which packets are rewritten is unconfirmed, and so is the DSCP of a class that no line maps."""
    switch = config.switch
    if not switch.line("rewrite"):
        return Value(keys.REWRITES_DSCP, ())
    found = set()
    for priority in keys.PRIORITIES:
        if line := switch.line(f"rewrite {priority}"):
            to_queue = switch.line(f"class {priority}")
            found.add((to_queue.value if to_queue else priority, line.value))
    return Value(keys.REWRITES_DSCP, tuple(sorted(found)), switch.line("rewrite"), assumed=True)
