"""What a configuration means for each port."""

from functools import cache

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex, Lane
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.nxos import classifier, dlb, doubts, facts, gnmi, grammar, mtu, pause, queuing, tree, watchdog
from dlnet_cfg.platforms.nxos.found import CLASSIFICATION, Found
from dlnet_cfg.platforms.nxos.parser import interface_names
from dlnet_cfg.platforms.nxos.tree import CLASSIFIER, PAUSE, PFC_MODE, QUEUING, Block, Config


def read(config: Config, device: Device | None) -> Reading[Config]:
    reader = _Reader(config, device)
    settings, origins = {}, {}
    for name in config.data_ports():
        found = reader.port(name)
        settings[name] = found.settings()
        origins[name] = found.places(config.interfaces[name].origin or config.origin)
    hostname = config.switch.value("hostname") or config.switch.value("switchname") or None
    return Reading("nxos", hostname, settings, origins, config, config.digest)


def classification(config: Config, name: str) -> classifier.Read:
    return classifier.read(config, config.policy(config.port(name), CLASSIFIER))


def vtep_of(config: Config, device: Device | None) -> str | None:
    """The intent's VTEP, if the switch has it."""
    names = interface_names(device.vtep) if device and device.vtep else []
    return next((name for name in names if name in config.interfaces), None)


def stray_vtep(config: Config, device: Device | None) -> str | None:
    """The VTEP, if it classifies what leaves a tunnel unlike any of the intent's ports."""
    vtep = vtep_of(config, device)
    if not vtep or not device:
        return None
    own = classification(config, vtep).classifier.groups()
    ports = (name for name in device.ports if name in config.interfaces)
    return None if any(classification(config, name).classifier.groups() == own for name in ports) else vtep


class _Reader:
    def __init__(self, config: Config, device: Device | None) -> None:
        self._config = config
        self._ports = device.ports if device else {}
        self._to_hosts = set(filter(device.faces_host, device.ports)) if device else set()
        self._balanced = dlb.listed(config)
        self._paused = pause.no_drop(config)
        self._vtep = stray_vtep(config, device)
        # Ports share a few policies, and each is worked out once.
        self._lanes = cache(self._lanes_of)
        self._queues = cache(lambda name: queuing.read(config.objects.get(("queuing", name))))

    def port(self, name: str) -> Found:
        config, lines, found = self._config, self._config.port(name), Found()
        found.update(self._lanes(lines.word(CLASSIFIER) or config.system.word(CLASSIFIER)))
        found.update(self._queues(lines.word(QUEUING) or config.system.word(QUEUING)))
        mtu.read(found, config, name, lines, self._ports.get(name))
        self._other_classifiers(found, name, lines)
        self._pauses(found, lines)
        if config.lost_pfc_mode(name):
            found.assumed.update(keys.PFC)
        self._buffers(found, lines)
        watchdog.read(found, config.switch, lines)
        dlb.read(found, config.dlb, is_listed=name in self._balanced, faces_host=name in self._to_hosts)
        gnmi.read(found, config)
        facts.read(found, config, name, lines, is_ours=name in self._ports)
        doubts.cast(found, config, name, lines)
        return found

    def _lanes_of(self, name: str) -> Found:
        found, policy = Found(), self._config.objects.get(("qos", name))
        rules, origins, opaque, missing = classifier.read(self._config, policy)
        place = policy.origin if policy else None
        found.put(keys.TRUST, rules.trust, place)
        found.put(keys.RECLASSIFIED, bool(opaque), opaque[0].origin if opaque else place)
        for field, table in classifier.FIELDS.items():
            for value, key in enumerate(table):
                group = rules.treatment(field, value).group
                lane = Lane(pause.priority_of(group, self._paused), group)
                found.put(key, lane, origins.get(key, place), assumed=bool(opaque))
        if opaque:
            found.assumed.add(keys.TRUST)
        if missing:
            found.doubt(CLASSIFICATION, f"the class-map {missing[0]} is not in this file", place)
        if policy:
            found.puzzled((*CLASSIFICATION, keys.POLICED, keys.REWRITES_DSCP), policy.all_strays())
            for each in policy.classes:
                found.puzzled(CLASSIFICATION, self._config.objects.get(("class-map", each), Block()).strays)
        return found

    def _other_classifiers(self, found: Found, name: str, lines: Block) -> None:
        vlans = self._config.vlans
        if CLASSIFIER in vlans.lines and CLASSIFIER not in lines.lines and found.values[keys.BRIDGED]:
            found.put(keys.RECLASSIFIED, True, vlans.where(CLASSIFIER))
            found.assumed.update((keys.TRUST, *keys.DSCP, *keys.PCP))
        if self._vtep and name in self._ports:
            found.put(keys.RECLASSIFIED, True, self._config.interfaces[self._vtep].where(CLASSIFIER))

    def _pauses(self, found: Found, lines: Block) -> None:
        """Mode auto counts as off: it pauses only if the peer negotiates the same classes, which nothing here shows."""
        receives, sends = (lines.value(slot) == "on" for slot in (tree.RECEIVE, tree.SEND))
        found.put(keys.LINK_PAUSE, Duplex.of(receives, sends), lines.where(tree.RECEIVE if receives else tree.SEND))
        config = self._config
        network = config.policy(config.system, tree.NETWORK)
        for priority, key in enumerate(keys.PFC):
            if lines.word(PFC_MODE) != "on":
                found.put(key, Duplex.OFF, lines.where(PFC_MODE))
            elif priority not in self._paused:
                found.put(key, Duplex.OFF, network.origin if network else lines.where(PFC_MODE))
            elif tree.PFC_OVERRIDE in config.switch.lines:
                found.put(key, Duplex.OFF, config.switch.where(tree.PFC_OVERRIDE))
            else:
                found.put(key, Duplex.ON, pause.classes(config)[self._paused[priority]].where(PAUSE))

    def _buffers(self, found: Found, lines: Block) -> None:
        """The headroom is what a no-drop buffer holds above its pause threshold."""
        for key in (keys.BUFFER_ALPHA, keys.HEADROOM, keys.HEADROOM_POOL):
            found.put(key, False)
        ingress = tree.by_group(self._config.policy(lines, tree.INPUT_QUEUING))
        blocks = pause.classes(self._config) | {group: each for group, each in ingress.items() if each.value(PAUSE)}
        sized = [(grammar.BUFFER.match(blocks[group].value(PAUSE)), blocks[group]) for group in self._paused.values()]
        rooms = {int(match[1]) - int(match[2]): block for match, block in sized if match}
        if rooms:
            found.put(keys.HEADROOM, min(rooms), rooms[min(rooms)].where(PAUSE), assumed=True)
