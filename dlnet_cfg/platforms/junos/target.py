"""The configuration that gives some ports their settings, and differs from a switch's own in nothing else."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Reading
from dlnet_cfg.platforms.junos import bodies, classes, dlb, gnmi, models, mtu
from dlnet_cfg.platforms.junos.bodies import NAME, scalar
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.design import LOSSLESS_NAME, PREFIX, SCHEDULER_MAP, ClassTable, Design, is_ours
from dlnet_cfg.platforms.junos.found import QOS
from dlnet_cfg.platforms.junos.grammar import COS, DSCP, PCP, PROFILE
from dlnet_cfg.platforms.junos.lanes import Bound
from dlnet_cfg.platforms.junos.ports import PAUSE_OPTIONS, Port, ports
from dlnet_cfg.platforms.junos.tree import Config, Leaf, Leaves, under
from dlnet_cfg.platforms.keysets import POOLS

_NAMES: dict[Path, str] = {
    ("classifiers", DSCP): f"{PREFIX}-DSCP",
    ("classifiers", PCP): f"{PREFIX}-PCP",
    (PROFILE,): f"{PREFIX}-PFC",
    SCHEDULER_MAP: f"{PREFIX}-QUEUES",
}
_CLASSES = (COS, "forwarding-classes", "class")
_ENTRIES = (COS, "interfaces")


def object_of(path: Path) -> Path | None:
    """The object of ours that a statement is a part of."""
    depth = 4 if path[1:2] in (("classifiers",), ("forwarding-classes",)) else 3
    return path[:depth] if path[0] == COS and len(path) >= depth and is_ours(path[depth - 1]) else None


class Target:
    def __init__(self, reading: Reading[Config], device: Device, settings: Ports, *, everything: bool = False) -> None:
        """With `everything`, a setting is written even where the switch has it by default."""
        self._reading, self._config, self._everything = reading, reading.tree, everything
        self._settings = {name: settings[name] for name in sorted(settings, key=natural)}
        self._ports = ports(self._config, device)
        self._model = models.find(device.hardware.model if device.hardware else None)
        self._written: Leaves = dict(self._config.written)
        self._inactive = set(self._config.inactive)

    def tree(self, intended: Ports) -> Config:
        for name, wanted in self._settings.items():
            self._interface(self._ports[name], wanted)
        self._pools()
        self._balancing()
        self._edit(*gnmi.edits(self._config, telemetry.asked(self._settings.values())))
        if any(self._differs(name, key) for name in self._settings for key in QOS):
            self._class_of_service(intended)
        inactive = {prefix for prefix in self._inactive if any(under(path, prefix) for path in self._written)}
        in_place = {path: leaf for path, leaf in self._config.written.items() if path in self._written}
        return Config(self._config.file, in_place | self._written, frozenset(inactive))

    def _differs(self, name: str, key: Key[Any]) -> bool:
        wanted = self._settings[name]
        return key in wanted and (self._everything or wanted[key] != self._reading.settings[name].get(key))

    def _put(self, path: Path, leaf: Leaf) -> None:
        for prefix in [each for each in self._inactive if under(path, each)]:
            if prefix != path and not object_of(prefix) and not (under(prefix, _ENTRIES) and len(prefix) > 2):
                raise CannotChangeError(f"`{' '.join(prefix)}` is inactive, and is not ours to activate")
            self._inactive.remove(prefix)
        self._written[path] = leaf

    def _drop(self, prefix: Path) -> None:
        for path in [path for path in self._written if under(path, prefix)]:
            del self._written[path]

    def _edit(self, going: list[Path], coming: Leaves) -> None:
        for prefix in going:
            self._drop(prefix)
        for path, leaf in coming.items():
            self._put(path, leaf)

    def _balancing(self) -> None:
        name = next((name for name in self._settings if any(self._differs(name, key) for key in keys.BALANCING)), None)
        if name is not None:
            self._edit(*dlb.edits(self._settings[name]))

    def _interface(self, port: Port, wanted: Settings) -> None:
        if self._differs(port.name, keys.MTU):
            for path, value in mtu.statements(port, wanted[keys.MTU]).items():
                self._put(path, scalar(value))
        if self._differs(port.name, keys.LINK_PAUSE):
            self._link_pause(port, wanted[keys.LINK_PAUSE])

    def _link_pause(self, port: Port, pause: Duplex) -> None:
        for name in {port.name, port.holder}:
            for options in PAUSE_OPTIONS:
                for word in ("flow-control", "no-flow-control", "configured-flow-control"):
                    self._drop(("interfaces", name, options, word))
        usual = "gigether-options" if port.interface("gigether-options") else "ether-options"
        start = ("interfaces", port.holder, "aggregated-ether-options" if port.holder.startswith("ae") else usual)
        if pause in (Duplex.ON, Duplex.OFF):
            self._put((*start, "flow-control" if pause is Duplex.ON else "no-flow-control"), Leaf())
            return
        for side, half in (("rx-buffers", Duplex.TX), ("tx-buffers", Duplex.RX)):
            self._put((*start, "configured-flow-control", side), scalar("on" if pause is half else "off"))

    def _pools(self) -> None:
        name = next((name for name in self._settings if any(self._differs(name, key) for key in POOLS)), None)
        if name is None:
            return
        final = self._reading.settings[name].updated(self._settings[name].owned())
        lossless, lossy = (final[key] for key in POOLS)
        for side, rest in (("ingress", "lossless-headroom"), ("egress", "multicast")):
            start = (COS, "shared-buffer", side, "buffer-partition")
            for partition, percent in (("lossless", lossless), (rest, 100 - lossless - lossy), ("lossy", lossy)):
                if lossless is False:
                    self._drop((*start, partition, "percent"))
                else:
                    self._inactive.discard((*start, partition))
                    self._put((*start, partition, "percent"), scalar(percent))

    def _class_of_service(self, intended: Ports) -> None:
        """Which of our lossless classes other ports still use shows only afterwards; their queues stay lossless."""
        start = dict(self._written), set(self._inactive)
        table = ClassTable(self._config.cos)
        self._objects(table, intended)
        if staying := [name for name in self._classes() if LOSSLESS_NAME.fullmatch(name) and name not in table.ours]:
            self._written, self._inactive = start
            self._objects(ClassTable(self._config.cos, staying), intended)
        self._require_unmixed(table)

    def _classes(self) -> dict[str, classes.ForwardingClass]:
        written = {path: leaf for path, leaf in self._written.items() if under(path, _CLASSES[:2])}
        return classes.forwarding_classes(Config("", written, frozenset(self._inactive)).cos)

    def _objects(self, table: ClassTable, intended: Ports) -> None:
        cos = self._config.cos
        design = cache(lambda *given: Design(cos, *given))
        designs = {}
        for name, wanted in self._settings.items():
            port, held = self._ports[name], self._reading.settings[name]
            scheduler_map = port.binding(*SCHEDULER_MAP).value
            designs[name] = design(Bound.of(port), scheduler_map, held, wanted, intended.get(name, wanted))
        for each in dict.fromkeys(designs.values()):
            for lane in each.lossless_lanes():
                table.lossless(lane)
        objects = {each: each.objects(table, everything=self._everything) for each in dict.fromkeys(designs.values())}
        for binding in _NAMES:
            self._bind_all(
                binding, {name: objects[each][binding] for name, each in designs.items() if binding in objects[each]}
            )
        for name, forwarding in table.ours.items():
            self._class(name, forwarding)
        self._collect()

    def _class(self, name: str, each: classes.ForwardingClass) -> None:
        self._drop((*_CLASSES, name))
        self._put((*_CLASSES, name, "queue-num"), scalar(each.queue))
        if each.priority is not None:
            self._put((*_CLASSES, name, "no-loss"), Leaf())
            self._put((*_CLASSES, name, "pfc-priority"), scalar(each.priority))

    def _bind_all(self, binding: Path, wanted: Mapping[str, Leaves]) -> None:
        """Ports with equal bodies share an object. One of ours is edited in place if all of its ports are moving."""
        groups: dict[tuple[tuple[Path, Leaf], ...], list[Port]] = defaultdict(list)
        for name, body in wanted.items():
            port = self._ports[name]
            inherited = (entry(*binding) for each, entry in port.entries.items() if each != port.holder)
            if not body and binding == (PROFILE,) and any(inherited):
                body = bodies.empty_profile()
            groups[tuple(sorted(body.items()))].append(port)
        for port in groups.pop((), []):
            for level in self._levels(port, binding):
                self._drop((*_ENTRIES, port.holder, *level, *binding))
        holders = {self._ports[name].holder for name in wanted}
        taken = {
            leaf.values[0]
            for path, leaf in self._config.cos("interfaces").leaves()
            if path[-len(binding) :] == binding and leaf.values and path[0] not in holders
        }
        for items, members in sorted(groups.items(), key=lambda group: -len(group[1])):
            body = wanted[members[0].name] or dict(items)
            name = next(
                each
                for each in self._candidates(binding, members)
                if each not in taken or self._holds(binding, each, body)
            )
            taken.add(name)
            self._define(binding, name, body)
            for port in members:
                self._bind(port, binding, name)

    def _candidates(self, binding: Path, members: list[Port]) -> Iterator[str]:
        yield from filter(is_ours, (port.binding(*binding).value for port in members))
        yield _NAMES[binding]
        own = f"{_NAMES[binding]}-{re.sub('[/:]', '-', members[0].holder)}"
        yield own
        yield from (f"{own}_{number}" for number in count(2))

    def _parts(self, binding: Path, name: str) -> Leaves:
        """An object's statements as they stand; a scheduler map's include its schedulers and drop profiles."""
        start = (COS, *(("scheduler-maps",) if binding == SCHEDULER_MAP else binding), name)
        parts = re.compile(re.escape(name) + "-Q[0-9]+")
        return {
            path: leaf._replace(origins=())
            for path, leaf in self._written.items()
            if (own := object_of(path)) and (own == start or parts.fullmatch(own[-1]))
        }

    def _holds(self, binding: Path, name: str, body: Leaves) -> bool:
        return self._parts(binding, name) == _named(body, name)

    def _define(self, binding: Path, name: str, body: Leaves) -> None:
        for path in self._parts(binding, name):
            del self._written[path]
        for path, leaf in _named(body, name).items():
            self._put(path, leaf)

    def _levels(self, port: Port, binding: Path) -> list[Path]:
        """Where in its own entry a port has this binding, or should have."""
        entry = port.config.cos("interfaces", port.holder)
        levels: list[Path] = [(), *(("unit", unit) for unit in (port.unit, "*"))]
        if held := [level for level in levels if entry(*level, *binding)]:
            return held
        if binding[0] != "classifiers" or (self._model and not self._model.binds_units and not port.bridged):
            return [()]
        return [("unit", port.unit if entry("unit", port.unit) else "*")]

    def _bind(self, port: Port, binding: Path, name: str) -> None:
        start = (*_ENTRIES, port.holder)
        if port.holder not in port.entries:
            # Whether a port's own entry adds to a wildcard's or replaces it is unconfirmed, so it repeats it.
            wildcard = next(iter(port.entries.values()), None)
            for path, leaf in wildcard.leaves() if wildcard else ():
                if (*start, *path) not in self._written and path[-len(binding) :] != binding:
                    self._put((*start, *path), leaf)
        for level in self._levels(port, binding):
            self._put((*start, *level, *binding), scalar(name))

    def _collect(self) -> None:
        """Deletes the objects of ours that nothing names, but for a class that PFC is ready for."""
        while True:
            named = {
                word
                for path, leaf in self._written.items()
                for word in (*path[len(object_of(path) or ()) :], *leaf.values)
                if is_ours(word)
            }
            named |= {
                f"{PREFIX}-Q{queue}-P{int(path[-2], 2)}"
                for path, leaf in self._written.items()
                if object_of(path) and path[-1] == "flow-control-queue" and re.fullmatch("[01]{3}", path[-2])
                for queue in leaf.values
            }
            unused = [path for path in self._written if (own := object_of(path)) and own[-1] not in named]
            if not unused:
                return
            for path in unused:
                del self._written[path]

    def _require_unmixed(self, table: ClassTable) -> None:
        after = self._classes()
        for name in sorted(after.keys() - table.held.keys()):
            queue, lossless = after[name][:2]
            if others := [other for other, each in after.items() if each.node and each[:2] == (queue, not lossless)]:
                raise CannotChangeError(
                    f"a queue is lossless or lossy on the whole switch, and {summary(others)} keeps queue {queue} "
                    f"{'lossy' if lossless else 'lossless'}; give the class another `queue`, or change that by hand"
                )


def _named(body: Leaves, name: str) -> Leaves:
    def filled(words: Path) -> Path:
        return tuple(word.replace(NAME, name) for word in words)

    return {(COS, *filled(path)): leaf._replace(values=filled(leaf.values)) for path, leaf in body.items()}
