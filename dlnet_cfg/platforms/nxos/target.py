"""The configuration that gives ports their settings. Policies are replaced by copies of ours, and never edited."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterable

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.nxos import classifier, effective, found, mtu, pause, queuing, tree, watchdog
from dlnet_cfg.platforms.nxos.classifier import Classifier
from dlnet_cfg.platforms.nxos.tree import CLASSIFIER, NETWORK, PFC_MODE, PREFIX, QUEUING, WATCHDOG, Block, Config, Name

_LABELS = {"qos": "IN", "queuing": "OUT", "network-qos": "NQ"}


def configure(reading: Reading[Config], device: Device, settings: Ports) -> Config:
    target = _Target(reading, device, settings)
    target.mtus()
    target.classification()
    target.queues()
    target.pauses()
    target.watchdog()
    target.tidy()
    return target.config


class _Target:
    def __init__(self, reading: Reading[Config], device: Device, settings: Ports) -> None:
        self._old, self._held, self._device, self._wanted = reading.tree, reading.settings, device, settings
        self.config = reading.tree.copy()

    def _drifted(self, family: keysets.Keys) -> dict[str, Settings]:
        return {
            name: wanted
            for name, wanted in self._wanted.items()
            if any(key in wanted and not same(wanted[key], self._held[name].get(key)) for key in family)
        }

    def _put(self, name: str, slot: str, value: str | None) -> None:
        config, holder = self.config, self.config.holder(name)
        members = config.members(holder) if slot in tree.COPIED and holder.startswith("port-") else []
        for each in (holder, *members, *([name] if value is None else [])):
            config.interfaces[each].put(slot, value)

    def _named(self, kind: str, content: object, fits: Callable[[Block], bool]) -> tuple[str, bool]:
        """A policy of ours that fits, or else a free name made from the content; and whether it is new."""
        for (its_kind, name), block in self.config.objects.items():
            if its_kind == kind and name.startswith(PREFIX) and not block.all_strays() and fits(block):
                return name, False
        taken = [name for _, name in self.config.objects]
        hashes = (hashlib.sha256(repr((content, n)).encode()).hexdigest()[:6] for n in itertools.count())
        names = (f"{PREFIX}-{_LABELS[kind]}-{each}" for each in hashes)
        return next(name for name in names if not any(other.startswith(name) for other in taken)), True

    def _policy(self, kind: str, policy: Block) -> str:
        name, is_new = self._named(kind, policy.bodies(), lambda block: block.bodies() == policy.bodies())
        if is_new:
            self.config.objects[kind, name] = policy
        return name

    def mtus(self) -> None:
        config = self.config
        for name, wanted in self._drifted((keys.MTU,)).items():
            lines, size = config.port(name), wanted[keys.MTU]
            own = size
            if mtu.is_switched(config, lines):
                own = config.jumbo if size > mtu.DEFAULT else mtu.DEFAULT
            router = mtu.gateway(config, name, lines, self._device.ports.get(name))
            if lines.value("vpc") != "peer-link" and own != mtu.of(config, lines):
                self._put(name, tree.MTU, None if own == mtu.DEFAULT else str(own))
            if router and (held := mtu.of(config, config.port(router))) != size and (held < size or "." in router):
                self._put(router, tree.MTU, None if size == mtu.DEFAULT else str(size))

    def classification(self) -> None:
        config = self.config
        moving: dict[tuple[str, Classifier], list[str]] = {}
        for name, wanted in self._drifted(found.CLASSIFICATION).items():
            old = effective.classification(config, name)
            new = classifier.changed(old.classifier, wanted)
            holds = (new.groups(), new.trust) == (old.classifier.groups(), old.classifier.trust)
            if not holds or old.opaque or CLASSIFIER not in config.port(name).lines:
                moving.setdefault((config.port(name).word(CLASSIFIER), new), []).append(name)
        for (policy, new), names in moving.items():
            if not self._rematched(policy, new, names):
                bound = None if new == Classifier() and not config.system.word(CLASSIFIER) else self._classifier(new)
                for name in names:
                    self._put(name, CLASSIFIER, bound)
        classified = [name for name, wanted in self._wanted.items() if keys.RECLASSIFIED in wanted]
        if classified and (vtep := effective.stray_vtep(config, self._device)):
            usual = Counter(config.port(name).word(CLASSIFIER) for name in classified).most_common(1)[0][0]
            self._put(vtep, CLASSIFIER, usual or None)

    def _classifier(self, new: Classifier) -> str:
        def fits(block: Block) -> bool:
            held = classifier.read(self.config, block)
            return held.classifier == new and not held.opaque and not held.missing

        content = [(match.field, tuple(match.treatment), sorted(match.values)) for match in new.matches]
        name, is_new = self._named("qos", (content, tuple(new.default)), fits)
        if is_new:
            self.config.objects |= classifier.objects(name, new)
        return name

    def _rematched(self, name: str, new: Classifier, ports: list[str]) -> bool:
        """Edits our class-maps where that is enough: a port is unclassified for a moment while it changes policies."""
        config = self.config
        policy = config.objects.get(("qos", name))
        if not policy or not name.startswith(PREFIX):
            return False
        followers = [*map(config.holder, ports), *filter(None, [effective.vtep_of(config, self._device)])]
        siblings = {member for each in followers for member in config.members(each)}
        if any(all(user is not config.interfaces[each] for each in followers) for user in config.users(("qos", name))):
            return False
        if any(each in self._wanted and each not in ports for each in siblings):
            return False
        edited = classifier.objects(name, new)
        if list(edited.pop(("qos", name)).bodies().items()) != list(policy.bodies().items()):
            return False
        for key, class_map in edited.items():
            old = config.objects.get(key, Block())
            if old.lines.keys() != class_map.lines.keys() or old.value("kind") != "any" or config.users(key)[1:]:
                return False
        config.objects |= edited
        return True

    def queues(self) -> None:
        """The system takes what most of our ports ask for, and the others get a policy of their own."""
        config, drifted = self.config, self._drifted(keysets.QUEUES)
        if not drifted:
            return
        ports = {name: config.port(name) for name in self._wanted}
        old = {name: queuing.queues(config.policy(lines, QUEUING)) for name, lines in ports.items()}
        new = old | {name: queuing.changed(old[name], wanted) for name, wanted in drifted.items()}
        following = [new[name] for name, lines in ports.items() if QUEUING not in lines.lines]
        system = queuing.queues(config.policy(config.system, QUEUING))
        if following.count(usual := max(following, key=following.count, default=system)) > following.count(system):
            system = usual
            config.system.put(QUEUING, self._policy("queuing", queuing.policy_of(system)))
        for name, lines in ports.items():
            if new[name] != (old[name] if QUEUING in lines.lines else system):
                own = None if new[name] == system else self._policy("queuing", queuing.policy_of(new[name]))
                self._put(name, QUEUING, own)

    def pauses(self) -> None:
        config, old = self.config, pause.no_drop(self.config)
        owning = {name: each for name, each in self._wanted.items() if any(key in each for key in keys.PFC)}
        pausing = [name for name, each in owning.items() if _asked(self._held[name].updated(each.owned()), Duplex.ON)]
        paused = _no_drop(old, dict.fromkeys(owning[name] for name in pausing))
        if paused != old:
            config.system.put(NETWORK, self._policy("network-qos", pause.policy_of(config, paused)))
        if pausing:
            config.switch.put(tree.PFC_OVERRIDE, None)
        for name, wanted in owning.items():
            is_on = config.port(name).word(PFC_MODE) == "on"
            needs_link_pause = wanted.get(keys.LINK_PAUSE) not in (None, Duplex.OFF)
            if name in pausing:
                if not is_on:
                    self._put(name, PFC_MODE, "on")
            elif (is_on and (needs_link_pause or _asked(wanted, Duplex.OFF) & paused.keys())) or paused != old:
                self._put(name, PFC_MODE, "off")  # auto could negotiate the new classes
        for name, wanted in self._drifted((keys.LINK_PAUSE,)).items():
            for slot, half in ((tree.RECEIVE, Duplex.RX), (tree.SEND, Duplex.TX)):
                self._put(name, slot, "on" if wanted[keys.LINK_PAUSE] in (Duplex.ON, half) else None)

    def watchdog(self) -> None:
        switch, drifted = self.config.switch, self._drifted(keysets.WATCHDOG)
        if not drifted:
            return
        if any(wanted.get(keys.WATCHDOG) for wanted in drifted.values()):
            switch.put(WATCHDOG, "on")
        times = {key: each[key] for each in self._wanted.values() for key in found.TIMERS if key in each}
        old = watchdog.Timers.of(switch)
        if (new := watchdog.nearest(times, old)) != old:
            for (slot, usual), number in zip(watchdog.DEFAULTS.items(), (*new, 0), strict=True):
                switch.put(slot, None if number == usual else str(number))
        for name, wanted in self._wanted.items():
            line = self.config.port(name).value(WATCHDOG)
            if (value := _watchdog_line(line, wanted, self._held[name])) != line:
                self._put(name, WATCHDOG, value or None)

    def tidy(self) -> None:
        """Removes what is ours and has just fallen out of use, if an undo could write it again."""
        for name in sorted(self.config.objects, key=lambda name: name[0] == "class-map"):
            is_left = name[1].startswith(PREFIX) and self._old.users(name) and not self.config.users(name)
            if is_left and _is_plain(name, self.config.objects[name]):
                del self.config.objects[name]


def _is_plain(name: Name, block: Block) -> bool:
    is_whole = name[0] != "queuing" or list(block.classes) == list(queuing.policy_of(queuing.queues(None)).classes)
    return is_whole and not block.all_strays() and "match" not in block.lines


def _asked(settings: Settings, state: Duplex) -> set[int]:
    return {priority for priority, key in enumerate(keys.PFC) if settings.get(key) is state}


def _no_drop(old: pause.NoDrop, pausing: Iterable[Settings]) -> dict[int, int]:
    paused = dict(old)
    for wanted in pausing:
        lanes = (wanted[key] for key in (*keys.PCP, *keys.DSCP) if key in wanted)
        groups = {lane.priority: lane.queue for lane in lanes}
        paused = {priority: group for priority, group in paused.items() if priority not in _asked(wanted, Duplex.OFF)}
        paused |= {each: groups.get(each, old.get(each, each)) for each in _asked(wanted, Duplex.ON)}
    return paused


def _watchdog_line(line: str, wanted: Settings, held: Settings) -> str:
    is_on = line.startswith("on")
    if not wanted.values.get(keys.WATCHDOG, held.get(keys.WATCHDOG)):
        return "" if is_on and keys.WATCHDOG in wanted else line
    action = wanted.get(keys.WATCHDOG_ACTION)
    logs_only = action == "alert" if action else "disable-action" in line
    own = watchdog.OWN_MULTIPLIER.search(line)
    multiplier = own[0] if own and keys.WATCHDOG_DETECT not in wanted else ""
    return f"on{' disable-action' if logs_only else ''}{multiplier}"
