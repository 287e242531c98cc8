"""What a configuration means for each port."""

from functools import cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.junos import dlb, facts, gnmi, mtu, queues
from dlnet_cfg.platforms.junos.found import CLASSIFICATION, PAUSING, QOS, Found
from dlnet_cfg.platforms.junos.grammar import PROFILE
from dlnet_cfg.platforms.junos.lanes import Bound, Chain
from dlnet_cfg.platforms.junos.ports import PAUSE_OPTIONS, Port, ports
from dlnet_cfg.platforms.junos.tree import Config, Node
from dlnet_cfg.platforms.keysets import LANES, POOLS, QUEUES, Keys

PARTITIONS = {keys.LOSSLESS_POOL: "lossless", keys.LOSSY_POOL: "lossy"}
# These are judged where a port uses them.
_OBJECTS = ("classifiers", "drop-profiles", PROFILE, "interfaces", "scheduler-maps", "schedulers")
# What a statement that is not understood may touch, by its first word; any other may touch all of QoS.
_SWITCH_WIDE: dict[str, Keys] = {"shared-buffer": POOLS, "code-point-aliases": (*LANES, *keys.PFC)}
_ON_A_PORT: dict[str, Keys] = {
    "unit": (),
    **dict.fromkeys(("classifiers", "forwarding-class"), (*CLASSIFICATION, *keys.PFC)),
    **dict.fromkeys(("forwarding-class-set", "output-traffic-control-profile", "scheduler-map"), QUEUES),
    "decn-profile": tuple(key for key in QUEUES if ".ecn" in key),
    "rewrite-rules": (keys.REWRITES_DSCP,),
    PROFILE: PAUSING,
}


def read(config: Config, device: Device | None) -> Reading[Config]:
    switch = _switch(config.cos)
    dlb.read(switch, config)
    gnmi.read(switch, config)

    @cache
    def of_bindings(bound: Bound, scheduler_map: Node) -> Found:
        chain = Chain(config.cos, bound)
        found = chain.read()
        found.update(queues.read(config.cos, scheduler_map, sorted(chain.loss_priorities())))
        return found

    settings, origins = {}, {}
    for name, port in ports(config, device).items():
        found = Found()
        found.update(of_bindings(Bound.of(port), port.binding("scheduler-map")))
        found.update(switch)
        mtu.read(found, port)
        _link_pause(found, port)
        facts.read(found, port, is_linked=device is not None and name in device.ports)
        _doubts(found, port)
        settings[name] = found.settings()
        entry = config.root("interfaces", name).origin or config.cos("interfaces", name).origin
        origins[name] = found.places(entry or Origin(config.file))
    hostname = config.root("system", "host-name").value.strip('"')
    return Reading("junos", hostname or None, settings, origins, config, config.digest)


def _switch(cos: Node) -> Found:
    found = Found()
    found.put(keys.LOSSY_UNNUMBERED, True)
    for key, partition in PARTITIONS.items():
        percent = cos("shared-buffer", "ingress", "buffer-partition", partition, "percent")
        found.put(key, percent.number if percent else False, percent)
    for word, node in cos.children.items():
        if word == "forwarding-classes":
            for other in node.children.keys() - {"class"}:
                found.doubt_strays(node(other), QOS)
        elif word not in _OBJECTS:
            found.doubt_strays(node, _SWITCH_WIDE.get(word, QOS))
    return found


def _link_pause(found: Found, port: Port) -> None:
    for options in (
        port.config.root("interfaces", name, word) for name in (port.holder, port.name) for word in PAUSE_OPTIONS
    ):
        if halves := options("configured-flow-control"):
            # The receive buffers send pauses, and the transmit buffers obey them.
            obeys, sends = (halves(side).value == "on" for side in ("tx-buffers", "rx-buffers"))
            found.put(keys.LINK_PAUSE, Duplex.of(obeys, sends), halves)
            found.doubt_strays(halves, (keys.LINK_PAUSE,))
            return
        if said := options("no-flow-control") or options("flow-control"):
            found.put(keys.LINK_PAUSE, Duplex.OFF if options("no-flow-control") else Duplex.ON, said)
            return
    found.put(keys.LINK_PAUSE, Duplex.OFF, assumed=True)


def _doubts(found: Found, port: Port) -> None:
    if port.has_idle_entry:  # that it has no effect is documented only for schedulers
        found.assumed.update((*QOS, keys.POLICY_MISSING))
    for place in port.places:
        for word, node in place.children.items():
            found.doubt_strays(node, _ON_A_PORT.get(word, QOS))
    if not found.unknown.keys().isdisjoint(queue.strict for queue in keys.QUEUE):
        del found.values[keys.SHAPED]
    if not found.unknown.keys().isdisjoint(keys.PFC):
        found.values.pop(keys.POLICY_MISSING, None)
