"""What cannot be known of a port, because of a line that we do not understand or a part that the file lacks."""

import re

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.keysets import QUEUES, WATCHDOG, Keys
from dlnet_cfg.platforms.nxos import tree
from dlnet_cfg.platforms.nxos.found import CLASSIFICATION, Found
from dlnet_cfg.platforms.nxos.tree import Block, Config

_PFC: Keys = (*keys.PFC, keys.HEADROOM)
_CLASSES: Keys = (*CLASSIFICATION, keys.POLICED, keys.REWRITES_DSCP, keys.POLICY_MISSING)
_QUEUES: Keys = (*QUEUES, keys.SHAPED)
_POLICIES = (*_CLASSES, *_QUEUES, *_PFC)
# What a line may touch, by the first of these that it holds.
_TOUCHES: dict[str, Keys] = {
    "watch-?dog|restore": WATCHDOG,
    "priority-flow-control|network-qos": _PFC,
    "flowcontrol": (keys.LINK_PAUSE,),
    "mtu": (keys.MTU,),
    "type queuing": _QUEUES,
    "qos": _CLASSES,
    "": _POLICIES,
}
_DECIDES: dict[str, Keys] = {
    tree.CLASSIFIER: _CLASSES,
    tree.MARKER: (keys.POLICED, keys.REWRITES_DSCP),
    tree.QUEUING: _QUEUES,
    tree.INPUT_QUEUING: (keys.HEADROOM,),
    tree.NETWORK: _PFC,
}


def cast(found: Found, config: Config, name: str, lines: Block) -> None:
    for stray in (*config.switch.strays, *config.system.strays, *lines.strays):
        found.puzzled(next(each for words, each in _TOUCHES.items() if re.search(words, stray.value)), [stray])
    if lines.word(tree.PFC_MODE) == "on" and (network := config.policy(config.system, tree.NETWORK)):
        found.puzzled(_PFC, network.all_strays())
    for slot, decided in _DECIDES.items():
        line = config.attachment(lines, slot)
        # A whole configuration that lacks the classifier is known to have none.
        is_known = slot == tree.CLASSIFIER and config.printed and not config.scope
        if line and config.policy(lines, slot) is None and not (is_known or line.value.startswith("default-")):
            found.doubt(decided, f"the policy {line.value.split()[0]} is not in this file", line.origin)
    _absent_layers(found, config, name, lines)
    if config.scope:
        _out_of_scope(found, config, lines)


def _absent_layers(found: Found, config: Config, name: str, lines: Block) -> None:
    everything = (*_POLICIES, *WATCHDOG, keys.MTU, keys.LINK_PAUSE)
    profile = lines.value(tree.INHERIT)
    if profile and tree.INHERIT in config.profiles.get(profile, lines).lines:
        reason = f"the port-profile {profile} is not in this file, or inherits from another"
        found.doubt(everything, reason, lines.where(tree.INHERIT))
    if "channel-group" in lines.lines and config.holder(name) == name:
        found.doubt(everything, "its port-channel is not in this file", lines.where("channel-group"))


def _out_of_scope(found: Found, config: Config, lines: Block) -> None:
    reason = f"the file holds only `show running-config {config.scope}`"
    found.doubt((keys.LOAD_BALANCING, *keys.TELEMETRY), reason, config.origin)
    if not config.scope.startswith("interface"):
        found.doubt((keys.MTU, keys.BRIDGED, keys.LINK_PAUSE), reason, config.origin)
    if config.scope == "ipqos":
        return
    if tree.QUEUING not in lines.lines:
        found.doubt(_QUEUES, reason, config.origin)
    for slot, decided in ((tree.PFC_MODE, _PFC), (tree.WATCHDOG, WATCHDOG)):
        if lines.word(slot) == "on":
            found.doubt(decided, reason, lines.where(slot))
