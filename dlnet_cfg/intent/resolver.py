"""From an Intent to a Fabric."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.model import Fabric, Requirements, Waiver
from dlnet_cfg.fabric.names import Selector
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Cable, Role
from dlnet_cfg.intent import limits, schema
from dlnet_cfg.intent.inventory import Inventory
from dlnet_cfg.intent.limitations import Limitations
from dlnet_cfg.intent.matching import Matcher, spellings
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.intent.model import Intent
from dlnet_cfg.intent.profiles import Profiles
from dlnet_cfg.intent.ranges import Ranges, split_end
from dlnet_cfg.intent.shapes import note_limitations, shapes_of
from dlnet_cfg.intent.sheets.links import add_sheet
from dlnet_cfg.intent.wiring import End, Wiring
from dlnet_cfg.source.mistakes import in_order
from dlnet_cfg.source.node import Node


@contextmanager
def collector_paused() -> Iterator[None]:
    """Collecting while a million lasting objects are made doubles the time, and frees nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def resolve(intent: Intent) -> Fabric:
    """Expands the devices and links, and gives every port its settings as its platform will hold them."""
    return _Resolver(intent).fabric()


class _Resolver:
    def __init__(self, intent: Intent) -> None:
        self.intent, self.document, self.root = intent, intent.document, intent.root
        self.mistakes = Mistakes()
        self.limitations = Limitations()
        self.ranges = Ranges(self.mistakes)
        self.inventory = Inventory(self.ranges, self.mistakes, self.limitations)
        self.wiring = Wiring(self.inventory, self.mistakes)
        self.selector = cache(Selector)
        self.left_out: list[Finding] = []  # of the cabling sheets

    def fabric(self) -> Fabric:
        limits.check(self.document, self.root)
        self._add_devices()
        for link, node in zip(self.document.links, self._entries("links"), strict=True):
            self._add_link(link, node)
        ports = self.wiring.ports()
        matcher = Matcher(self.inventory, self.ranges, self.mistakes)
        for index, (override, node) in enumerate(zip(self.document.overrides, self._entries("overrides"), strict=True)):
            matcher.add(index, override.match, node.find("match"))
        shapes, settings, origins = shapes_of(self.inventory, matcher, Profiles(self.intent, self.mistakes))
        first_of_each_build = {shape.build: shape.devices[0] for shape in reversed(shapes)}
        self.wiring.check_speeds(first_of_each_build.values())
        if self.inventory.is_whole and self.wiring.is_whole and "links" not in self.intent.gaps.sections:
            if ports:
                matcher.refuse_unmatched()
            else:
                fix = "List the cables under `links`. A port with no known peer is a link with only `a`."
                self.mistakes.add("the intent names no port, so there is nothing to check", self.root.at("links"), fix)
        waivers = tuple(map(self._waiver, self.document.waivers, self._entries("waivers")))
        if self.intent.gaps.sections.isdisjoint(("policy", "overrides")):
            for shape in shapes:
                shape.check_bundles(self.mistakes)
        if self.mistakes:
            raise InputError(in_order(self.mistakes))
        if not self.intent.gaps.sections:
            note_limitations(shapes, self.limitations)
        devices, limitations = self.inventory.devices, (*self.limitations.findings(), *self.left_out)
        return Fabric(self.intent.name, devices, ports, settings, origins, self._requirements(), waivers, limitations)

    def _entries(self, section: str) -> list[Node]:
        node = self.root.child(section)
        return node.items() if node else []

    def _add_devices(self) -> None:
        self.inventory.excuse(self.intent.gaps.devices, self.root.origin)
        for pattern, switch in self.document.switches.items():
            node = self.root.find("switches", pattern)
            self.inventory.add_switches(self.ranges.expand(pattern, node.key_origin), Role(switch.role), switch, node)
        for pattern, host in self.document.hosts.items():
            self.inventory.add_hosts(pattern, host, self.root.find("hosts", pattern))
        if self.document.topology:
            from dlnet_cfg.intent.topology import generate

            generate(self.intent, self.inventory, self.wiring, self.mistakes)

    def _add_link(self, link: schema.Link, node: Node) -> None:
        if link.file is not None and not (link.a or link.b):
            sheet = self.intent.sheets.get(node)
            self.left_out += add_sheet(sheet, link, node.source.rank, self.wiring, self.inventory, self.mistakes)
            return
        for key in link.model_fields_set.intersection(("sheet", "planned")):
            self.mistakes.add(f"`{key}` is for a link with a `file`", node.find(key).key_origin, "Remove it.")
        if link.a and link.file is None:
            cable = Cable(node.origin, link.speed, link.length, link.network)
            self.wiring.connect(cable, self._end(link.a, node.at("a")), link.b and self._end(link.b, node.at("b")))
            return
        self.wiring.is_whole = False
        if link.file is None:
            self.mistakes.add("`a` is missing in this link", node.origin, "Add `a: DEVICE:PORT`.")
        else:
            self.mistakes.add("a link has ends or a `file`, not both", node.at("file"), "Make them two entries.")

    def _end(self, patterns: tuple[str, str], origin: Origin) -> End:
        return End(self.ranges.expand(patterns[0], origin), self.ranges.ports(patterns[1], origin), origin)

    def _waiver(self, waiver: schema.Waiver, node: Node) -> Waiver:
        devices = ports = None
        if waiver.devices is not None:
            origin = node.at("devices")
            devices = self.selector(tuple(each for each in waiver.devices if self.ranges.expand(each, origin)))
        if waiver.ports is not None:
            origin = node.at("ports")
            patterns = [pattern for pattern in waiver.ports if self.ranges.expand(pattern, origin)]
            ports = self.selector((*patterns, *(full for each in patterns for full in self._full_names(each, origin))))
        return Waiver(waiver.rule, waiver.reason, node.origin, devices, ports, waiver.until)

    def _full_names(self, pattern: str, origin: Origin) -> list[str]:
        """What the short port names in a pattern stand for, on any of the fabric's hardware."""
        devices, ports = split_end(pattern)
        names = self.ranges.ports(ports, origin)
        full = {name for hardware in self.inventory.hardware for name in spellings(names, hardware)}.difference(names)
        return [f"{devices}:{name}" if devices else name for name in sorted(full)]

    def _requirements(self) -> Requirements:
        given = {key: value for key, value in self.document.requirements or () if value is not None}
        return Requirements(**given, origins={key: self.root.at("requirements", key) for key in given})
