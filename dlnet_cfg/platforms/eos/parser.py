"""Reads a configuration into a tree."""

import re
from collections.abc import Iterator, Sequence

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.eos import capture, doubts, grammar, models, vocabulary
from dlnet_cfg.platforms.eos.capture import Document, Row, invalid
from dlnet_cfg.platforms.eos.grammar import GNMI, MMU, QUEUE_MODE, Line, in_force
from dlnet_cfg.platforms.eos.tree import Config, Doubt, Interface, Policy, Section
from dlnet_cfg.platforms.spread import Spread

_INTERFACE = re.compile(r"interface (?!profile )([A-Za-z][A-Za-z-]*) ?([0-9].*)")
_POLICY = re.compile(r"policy-map(?: type (?:quality-of-service|qos))? (\S+)")
_CLASS_MAP = re.compile(r"class-map(?: type qos)?(?: match-any)? (\S+)")
_MMU_PROFILE = re.compile(rf"{MMU} queue profile (\S+)")
_OPENS = re.compile(
    rf"interface |qos profile |policy-map |router |vlan |class-map |management |{MMU} queue profile |end$"
)
_NOT_IN_PROFILE = re.compile(
    r"(?:no )?(?:snmp-server|spanning-tree|queue-monitor|ip|ipv6|ntp|logging"
    r"|aaa|vrf|sflow|username|enable|(?:tacacs|radius)-server) "
)
_USE = re.compile(
    r"(?P<switchport>(?:no )?switchport)|(?P<shutdown>shutdown)|(?P<address>ip(?:v6)? address .+|ipv6 enable)"
    r"|channel-group (?P<bundle>[0-9]{1,6})(?: .*)?|switchport mode (?P<mode>.+)"
    r"|switchport access vlan (?P<access>[0-9]{1,4})|switchport trunk native vlan (?P<native>[0-9]{1,4})"
    r"|switchport trunk allowed vlan (?P<allowed>.+)|encapsulation dot1q vlan (?P<tag>[0-9]{1,4})"
)
_ALL_VLANS = frozenset(range(1, 4095))


def parse(texts: Capture) -> Config:
    if len(texts) != 1:
        raise invalid(f"an EOS switch has one configuration, not {len(texts)}", Origin(next(iter(texts), "")))
    ((file, text),) = texts.items()
    document = capture.read(file, text)
    config = Config(Section(Origin(file)), Section(Origin(file)), capture.digest(text), document.model)
    config.release = document.release
    blocks = list(_blocks(document.rows))
    spread = Spread()
    for head, body in blocks:
        if match := _INTERFACE.fullmatch(head.text):
            for item in match[2].split(","):
                spread.add(len(_names(match[1], item, head.origin)), 1 + len(body), head.origin)
    for head, body in blocks:
        _top_level(config, head, body, document.with_defaults)
    _interface_profiles(config, blocks)
    _management(config, blocks)
    config.fragment = not (document.printed or (document.ended and config.hostname))
    if document.printed and not document.ended:
        _cut_short(config, document)
    if not (config.hostname or config.interfaces or config.profiles or config.mmu_profiles or config.switch.lines):
        raise invalid("there is no EOS configuration in this", Origin(file))
    return config


def _cut_short(config: Config, document: Document) -> None:
    """An `all` capture is so long that people trim it. One that gets past its data ports still tells about them."""
    last = document.rows[-1].origin.line if document.rows else 0
    origin = Origin(config.switch.origin.file, last)
    message = "the configuration is cut short: it does not finish with `end`"
    if not (document.with_defaults and any(name.startswith("Management") for name in config.interfaces)):
        raise invalid(message, origin)
    config.fragment = True
    config.switch.doubts += (Doubt((*keysets.LANES, *keysets.WATCHDOG, *vocabulary.BUFFERS), message, origin),)
    config.switch.doubts += (Doubt(vocabulary.SERVICES, message, origin),)


def _interface_profiles(config: Config, blocks: Sequence[tuple[Row, list[Row]]]) -> None:
    """`profile NAME` stands for stored commands that are not printed on the interface. We do not replay them."""
    stored = {head.text: body for head, body in blocks if head.text.startswith("interface profile ")}
    for interface in config.interfaces.values():
        if not (line := in_force(interface.lines).get("stored commands")):
            continue
        body = stored.get(f"interface profile {line.value}")
        commands = [row.text.removeprefix("command ") for row in body or ()]
        touched = tuple(key for command in commands for key in doubts.touched("interface", command))
        if any("switchport" in command for command in commands):
            touched += (keys.MTU,)
        reason = f"the interface profile {line.value} may set it, and its commands are not read"
        affected = vocabulary.EVERYTHING if body is None else touched
        interface.doubts += (Doubt(affected, reason, line.origin or interface.origin),)


def _belongs(head: Row, row: Row) -> bool:
    """Commands as typed have no indentation, and stay in the mode that knows them."""
    if row.indent > head.indent:
        return True
    if _MMU_PROFILE.fullmatch(head.text):
        return bool(re.match(r"(no |default )?(in|e)gress |!!", row.text))
    if head.text == GNMI:
        return bool(re.match("transport |provider |exit$", row.text) or grammar.statement("transport", row.text))
    if head.text.startswith("qos profile ") and _NOT_IN_PROFILE.match(row.text):
        return False
    if _OPENS.match(row.text) or not head.text.startswith(("interface ", "qos profile ", "policy-map ")):
        return False
    switch_wide = re.match(r"(no |default )?(qos (map|rewrite|random-detect)|hostname|switchport default) ", row.text)
    return not (switch_wide or grammar.statement("switch", row.text))


def _blocks(rows: Sequence[Row]) -> Iterator[tuple[Row, list[Row]]]:
    at, all_flat = 0, len({row.indent for row in rows}) == 1
    while at < len(rows):
        head, body = rows[at], list[Row]()
        at += 1
        flat = at < len(rows) and rows[at].indent <= head.indent and rows[at].origin.line == head.origin.line + 1
        flat = flat or all_flat
        while at < len(rows) and (_belongs(head, rows[at]) if flat else rows[at].indent > head.indent):
            body.append(rows[at])
            at += 1
        yield head, body


def _top_level(config: Config, head: Row, body: list[Row], with_defaults: bool) -> None:
    words = head.text.split()
    if words[0] == "hostname" and len(words) == 2:
        config.hostname = words[1]
    elif head.text == "switchport default mode routed":
        config.routed_by_default = True
    elif head.text == "interface defaults":
        for row in body:
            _line(config.defaults, "defaults", row, "", with_defaults)
    elif match := _INTERFACE.fullmatch(head.text):
        for name in _names(match[1], match[2], head.origin):
            interface = config.interfaces.setdefault(name, Interface(head.origin))
            _section(interface, "interface", body, with_defaults)
            _use(interface, body)
    elif words[:2] == ["qos", "profile"] and len(words) == 3:
        _section(config.profiles.setdefault(words[2], Section(head.origin)), "profile", body, with_defaults)
    elif match := _MMU_PROFILE.fullmatch(head.text):
        _section(config.mmu_profiles.setdefault(match[1], Section(head.origin)), "mmu", body, with_defaults)
    elif match := _CLASS_MAP.fullmatch(head.text):
        if dscps := _matched_dscps(body):
            config.class_dscps[match[1]] = dscps
    elif match := _POLICY.fullmatch(head.text):
        config.policies["policy", match[1]] = _policy(body)
    elif head.text == "traffic-policies":
        for title, rules in _blocks(body):
            config.policies["traffic policy", title.text.split()[-1]] = _policy(rules)
    else:
        _line(config.switch, "switch", head, "", with_defaults)


def _management(config: Config, blocks: Sequence[tuple[Row, list[Row]]]) -> None:
    for head, body in blocks:
        if head.text == GNMI:
            _transports(config, body)
        elif head.text == "management security":
            config.ssl_profiles.update(row.text.split()[2] for row in body if row.text.startswith("ssl profile "))


def _transports(config: Config, body: list[Row]) -> None:
    """A tunnel dials out, and is no server."""
    transport = None
    for row in body:
        if match := re.fullmatch(r"transport (\S+) (\S+)", row.text):
            transport = config.transports.setdefault(match[2], Section(row.origin)) if match[1] == "grpc" else None
        elif transport and (found := grammar.statement("transport", row.text)):
            transport.lines[found[0]] = found[1]._replace(origin=row.origin)


def _names(prefix: str, numbers: str, origin: Origin) -> list[str]:
    """One interface, or a range as people type it: Ethernet1-4,7 or Et1/1-4/1."""
    kind = models.spelt_out(prefix) or ("Vlan" if "vlan".startswith(prefix.lower()) else prefix)
    names = []
    for item in numbers.split(","):
        expanded = _span(re.sub("^ ?[A-Za-z-]* ?", "", item))
        if not expanded:
            raise InputError.of("invalid-config", f"cannot tell which ports {item} means", origin, "list each port")
        names += [kind + number for number in expanded]
    return names


def _span(item: str) -> list[str]:
    if re.fullmatch(r"[0-9]{1,9}([/.][0-9]{1,9})*", item):
        return [item]
    if lanes := re.fullmatch(r"((?:[0-9]+/)*)([0-9]{1,4})-(?:\1)?([0-9]{1,4})", item):
        return [f"{lanes[1]}{last}" for last in range(int(lanes[2]), int(lanes[3]) + 1)]
    if cages := re.fullmatch(r"([0-9]{1,4})(/[0-9]+)?-([0-9]{1,4})(/[0-9]+)", item):
        same_lane = cages[2] in (None, cages[4])
        return [f"{cage}{cages[4]}" for cage in range(int(cages[1]), int(cages[3]) + 1) if same_lane]
    return []


def _section(section: Section, place: str, body: list[Row], with_defaults: bool) -> None:
    queue: Row | None = None
    for row in body:
        if QUEUE_MODE.fullmatch(row.text):
            queue = row
        elif row.text.startswith("!!"):
            section.commented = True
        elif row.text == "exit":
            queue = None
        else:
            typed_flat = queue and row.indent == queue.indent and _stays_in_queue(row, queue)
            queue = queue if queue and (row.indent > queue.indent or typed_flat) else None
            _line(section, place, row, queue.text if queue else "", with_defaults)


def _stays_in_queue(row: Row, queue: Row) -> bool:
    if queue.indent and "shape rate" in row.text:
        return False  # a port has a shaper too
    return bool(re.match(r"(no |default )?(priority( |$)|bandwidth |random-detect |shape )", row.text))


def _line(section: Section, place: str, row: Row, mode: str, with_defaults: bool) -> None:
    found = [grammar.statement(place, text, mode) for text in grammar.split_map(row.text)]
    if all(found):
        section.lines.update((slot, line._replace(origin=row.origin)) for slot, line in filter(None, found))
        return
    if row.text.startswith("default ") or (with_defaults and row.text.startswith("no ")):
        return
    if touched := doubts.touched(place, row.text, mode):
        reason = f"`{row.text}` on line {row.origin.line} is not understood"
        section.doubts += (Doubt(touched, reason, row.origin),)
    if place in ("profile", "mmu"):  # so that a copy of the profile keeps it
        section.lines[f"other {mode} {row.text}"] = Line(row.text, True, f"no {row.text}", mode, row.origin)


def _use(interface: Interface, body: list[Row]) -> None:
    interface.configured |= any(not row.text.startswith(("no ", "default ", "!!", "speed ")) for row in body)
    for found in filter(None, (_USE.fullmatch(row.text) for row in body)):
        value = found[found.lastgroup or 0]
        match found.lastgroup:
            case "switchport":
                interface.routed, interface.configured = value != "switchport", True
            case "shutdown":
                interface.shutdown = True
            case "address":
                interface.addressed = True
            case "bundle":
                interface.bundle = f"{models.PORT_CHANNEL}{int(value)}"
            case "mode":
                interface.trunk = value.startswith("trunk")
            case "access":
                interface.access_vlan = int(value)
            case "native":
                interface.native_vlan = int(value)
            case "allowed":
                interface.allowed_vlans = _allowed(interface.allowed_vlans, value)
            case _:
                interface.tag = int(value)


def _allowed(held: frozenset[int] | None, text: str) -> frozenset[int]:
    verb, _, rest = text.partition(" ")
    listed = frozenset(grammar.numbers(rest or verb) or ())
    held = _ALL_VLANS if held is None else held
    return {"all": _ALL_VLANS, "add": held | listed, "remove": held - listed, "except": _ALL_VLANS - listed}.get(
        verb, listed
    )


def _policy(body: list[Row]) -> Policy:
    actions = [row.text for row in body if not row.text.startswith(("class ", "no ", "!!", "exit"))]
    sets = [bool(re.match("set (traffic[- ]class|dscp|cos) ", action)) for action in actions]
    return Policy(reclassifies=any(sets), does_more=not all(sets), classes=_classes(body))


def _classes(body: list[Row]) -> tuple[tuple[str | None, bool], ...]:
    policing: dict[str | None, bool] = {}
    name = None
    for row in body:
        if row.text.startswith("class "):
            name = row.text.split()[-1]
            policing.setdefault(name, False)
        elif row.text.startswith("police "):
            policing[name] = True
    return tuple(policing.items())


def _matched_dscps(body: list[Row]) -> frozenset[int]:
    """Empty unless the class map matches by DSCP numbers, and by nothing else."""
    matches = (re.fullmatch("match dscp (.+)", row.text) for row in body if row.text.startswith("match "))
    lists = [grammar.numbers(match[1]) if match else None for match in matches]
    return frozenset(dscp for each in lists for dscp in each or ()) if all(lists) else frozenset()
