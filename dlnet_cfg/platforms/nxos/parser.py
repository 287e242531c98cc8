"""From text to the switch's own tree."""

import re
from functools import partial

from dlnet_cfg.fabric.names import spans
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.nxos import capture, grammar
from dlnet_cfg.platforms.nxos.capture import Row
from dlnet_cfg.platforms.nxos.grammar import Mode
from dlnet_cfg.platforms.nxos.models import ETHERNET, PORT_CHANNEL
from dlnet_cfg.platforms.nxos.tree import DLB, DLB_PORTS, Block, Config, Line
from dlnet_cfg.platforms.spread import Spread

_INTERFACE = re.compile(r"int(?:erface)? (?!breakout )(.+)")
_SPAN = re.compile(r"([A-Za-z][A-Za-z-]*)((?:[0-9]{1,3}/){0,2})([0-9]{1,4})(?:-([0-9]{1,3})|(\.[0-9]+))?")
_CLASS_MAP = re.compile(r"class-map (?:type qos )?(?:match-(any|all) )?(\S+)")
_POLICY = re.compile(r"policy-map (?:type (qos|queuing|network-qos) )?(?:match-first )?(\S+)")
_PROFILE = re.compile(r"port-profile (?:type \S+ )?(\S+)")
_CLASS = re.compile(r"class (?:type \S+ )?(\S+)")
_UNTYPED = re.compile(r"^((?:no )?service-policy) (?=input|output)")
_GRPC = re.compile(r"(?:no )?(?:feature grpc$|grpc )")
_KINDS = (ETHERNET, PORT_CHANNEL, "Vlan", "nve")
_LISTS = ("match dscp", "match cos", "match precedence")


def parse(files: Capture, device: Device | None) -> Config:
    file, text = next(iter(files.items()))
    document = capture.read(file, text)
    config = Config(Origin(file), capture.digest(text), document.scope, document.printed)
    groups: list[list[Row]] = []
    for row in document.rows:
        if row.is_top or not groups:
            groups.append([])
        groups[-1].append(row)
    spread = Spread()
    for head, *body in groups:
        for part in match[1].split(",") if (match := _INTERFACE.fullmatch(head.text)) else ():
            spread.add(len(interface_names(part)), 1 + len(body), head.origin)
    for head, *body in groups:
        _group(config, head, body)
    _services(config, document.rows)
    config.dlb_waits = capture.dlb_waits(files)
    is_listing = any(row.text.endswith(" policy-maps") for row in document.rows)
    if is_listing or not (config.interfaces or capture.recognises(text)):
        raise capture.invalid("this is not an NX-OS configuration", config.origin)
    if device and not config.printed:
        _join_bundles(config, device)
    return config


def _services(config: Config, rows: list[Row]) -> None:
    """Typed with no indentation, these lines can follow any block."""
    for row in rows:
        if _GRPC.match(row.text):
            _take(config.grpc, grammar.GRPC, row)
        elif row.text.startswith("crypto ca trustpoint "):
            config.trustpoints.add(row.text.split()[3])


def _join_bundles(config: Config, device: Device) -> None:
    """A compiled file configures a bundle, and leaves it to the intent to say what its members are."""
    for name, port in device.ports.items():
        bundle = port.attachment.bundle or ""
        if bundle in config.interfaces and name not in config.interfaces:
            member = Line(bundle.removeprefix(PORT_CHANNEL))
            config.interfaces[name] = Block(config.interfaces[bundle].origin, {"channel-group": member})


def interface_names(text: str) -> list[str]:
    """Spells out `Eth1/1-4, po5`. The kinds that carry no data are left out."""
    names = []
    for part in text.replace(" ", "").split(","):
        span = _SPAN.fullmatch(part)
        kind = span and next((kind for kind in _KINDS if kind.lower().startswith(span[1].lower())), None)
        if span and kind:
            names += [f"{kind}{span[2]}{n}{span[5] or ''}" for n in range(int(span[3]), int(span[4] or span[3]) + 1)]
    return names


def _group(config: Config, head: Row, body: list[Row]) -> None:
    new = partial(Block, head.origin)
    if match := _POLICY.fullmatch(head.text):
        kind = match[1] or "qos"
        _policy(config, config.objects.setdefault((kind, match[2]), new()), kind, body)
    elif match := _CLASS_MAP.fullmatch(head.text):
        class_map = config.objects.setdefault(("class-map", match[2]), new())
        class_map.lines.setdefault("kind", Line(match[1] or "all", head.origin))
        _fill(config, [class_map], grammar.CLASS_MAP, body)
    elif match := _INTERFACE.fullmatch(head.text):
        blocks = [config.interfaces.setdefault(name, new()) for name in interface_names(match[1])]
        _fill(config, blocks, grammar.INTERFACE, body)
    elif match := _PROFILE.fullmatch(head.text):
        _fill(config, [config.profiles.setdefault(match[1], new())], grammar.INTERFACE, body)
    elif head.text == "system qos":
        config.system.origin = head.origin
        _fill(config, [config.system], grammar.SYSTEM, body)
    elif head.text == DLB:
        _fill(config, [config.dlb], grammar.DLB, body)
    elif head.text.startswith("vlan configuration "):
        _fill(config, [config.vlans], grammar.VLANS, body)
    else:
        # Typed with no indentation, a switch-wide line can follow any block.
        for row in (head, *(row for row in body if row.text.startswith("priority-flow-control "))):
            _take(config.switch, grammar.SWITCH, row)


def _fill(config: Config, blocks: list[Block], mode: Mode, body: list[Row]) -> None:
    for row in body:
        if row.text in ("exit", "end") and body[0].origin.column == 1:
            blocks, mode = [config.switch], grammar.SWITCH  # typed with no indentation
        for block in blocks:
            _take(block, mode, row)


def _policy(config: Config, policy: Block, kind: str, body: list[Row]) -> None:
    names, class_mode = grammar.CLASSES[kind]
    block, mode = policy, grammar.POLICY
    for row in body:
        match = _CLASS.fullmatch(row.text)
        if match and re.fullmatch(names, match[1]):
            block, mode = policy.classes.setdefault(match[1], Block(row.origin)), class_mode
        elif row.text.startswith(("class ", "no class ")):
            policy.strays += (Line(row.text, row.origin),)
            block = Block()
        elif row.text.startswith("priority-flow-control "):
            _take(config.switch, grammar.SWITCH, row)  # typed with no indentation
        elif not _GRPC.match(row.text):
            _take(block, mode, row)


def _take(block: Block, mode: Mode, row: Row) -> None:
    if row.text in ("exit", "end"):
        return
    block.configured = True
    text = _UNTYPED.sub(r"\1 type qos ", row.text)
    negated, text = text.startswith("no "), text.removeprefix("no ").replace("dot1Q", "dot1q")
    for slot, shape in mode.slots.items():
        if text == slot or text.startswith(f"{slot} "):
            value = text[len(slot) + 1 :]
            if re.fullmatch(shape, value) or (negated and not value):
                _store(block, slot, Line(value, row.origin), negated)
                return
    if re.match(mode.matters, text):
        block.strays += (Line(row.text, row.origin),)


def _store(block: Block, slot: str, line: Line, negated: bool) -> None:
    if slot in _LISTS:
        old, given = grammar.numbers(block.value(slot)), grammar.numbers(line.value)
        listed = spans(old - (given or old) if negated else old | given)
        line, negated = line._replace(value=listed), not listed
    if slot == DLB_PORTS and slot in block.lines and line.value and "all" not in (block.value(slot), line.value):
        held, named = (set(interface_names(text)) for text in (block.value(slot), line.value))
        line, negated = line._replace(value=",".join(sorted(held - named if negated else held | named))), False
    if negated and slot == "switchport":
        block.lines[slot] = line._replace(value="no")
    elif negated:
        block.lines.pop(slot, None)
    else:
        block.lines[slot] = line
