"""What a configuration means for each port."""

from collections.abc import Iterable, Iterator
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.eos import facts, gnmi, grammar, mmu, models, mtu, vocabulary
from dlnet_cfg.platforms.eos.grammar import Block, Line, in_force, queue_slot
from dlnet_cfg.platforms.eos.scheduling import effective_shares
from dlnet_cfg.platforms.eos.tree import Config, Doubt, Value
from dlnet_cfg.platforms.found import Found

_CS3 = 24  # the one default that the vendor's guide states
_FROM_PROFILE: keysets.Keys = (keys.TRUST, keys.RECLASSIFIED, *keys.PFC, *keysets.QUEUES, *keysets.WATCHDOG)


class _Found(Found):
    def __init__(self) -> None:
        super().__init__()
        self.contested: list[Line] = []  # lines that win by a precedence that is unconfirmed

    def set(self, key: Key[Any], value: object, line: Line | None = None, *, assumed: bool = False) -> None:
        self.assumed.discard(key)
        self.put(key, value, line.origin if line else None, assumed=assumed or line in self.contested)

    def take(self, found: Iterable[Value | Doubt]) -> None:
        for each in found:
            if isinstance(each, Doubt):
                self.doubt(each.keys, each.reason, each.origin)
            else:
                self.set(each.key, each.value, each.line, assumed=each.assumed)


def is_port(name: str) -> bool:
    return name.startswith((models.ETHERNET, models.PORT_CHANNEL)) and "." not in name


def read(config: Config, device: Device | None) -> Reading[Config]:
    switch = in_force(config.switch.lines)
    lanes = _lanes(switch, config.switch.origin)
    services = [*_balancing(switch, config.switch.origin), *gnmi.read(config)]
    settings, origins = {}, {}
    for name in filter(is_port, config.interfaces):
        found = _port(config, switch, lanes, name, device)
        found.take(services)
        values, unknown = lanes.values | found.values, lanes.unknown | found.unknown
        settings[name] = Settings(values, unknown, lanes.assumed | found.assumed)
        origins[name] = dict.fromkeys(values, config.interfaces[name].origin) | lanes.origins | found.origins
    return Reading("eos", config.hostname, settings, origins, config, config.digest)


def _balancing(switch: Block, file: Origin) -> Iterator[Value | Doubt]:
    line, tuning = switch.get("dlb"), switch.get("dlb tuning")
    yield Value(keys.LOAD_BALANCING, "flowlet" if line else "ecmp", line)
    if line and tuning:  # it may be what sprays packets
        yield Doubt((keys.LOAD_BALANCING,), f"`{tuning.text}` is not understood", tuning.origin or file)


def _lanes(switch: Block, file: Origin) -> _Found:
    found = _Found()
    for field, field_keys in (("dscp", keys.DSCP), ("cos", keys.PCP)):
        for value, key in enumerate(field_keys):
            to_class = switch.get(f"{field} {value}")
            priority = to_class.value if to_class else vocabulary.default_class(field, value)
            to_queue = switch.get(f"class {priority}")
            lane, line = Lane(priority, to_queue.value if to_queue else priority), to_class or to_queue
            if lane.priority in keys.PRIORITIES and lane.queue in keys.QUEUES:
                found.set(key, lane, line, assumed=not to_class and key != keys.DSCP[_CS3])
            else:
                reason = f"it goes to traffic class {priority}, queue {lane.queue}, which no data port has"
                found.doubt((key,), reason, (line and line.origin) or file)
    return found


def _port(config: Config, switch: Block, lanes: _Found, name: str, device: Device | None) -> _Found:
    found = _Found()
    port = device.ports.get(name) if device else None
    lines: Block = {}
    for layer in config.layers(name):
        for slot, line in in_force(layer.lines).items():
            if slot in lines and lines[slot].value != line.value and slot != "policy":
                found.contested.append(line)
            lines[slot] = line
    routed = mtu.is_routed(config, name)
    limit = min(mtu.limits(config, name, port), key=lambda each: each.mtu)
    found.set(keys.MTU, limit.mtu, assumed=limit.assumed)
    found.origins[keys.MTU] = limit.origin
    found.set(keys.BRIDGED, not routed)
    trust = lines.get("trust")
    found.set(keys.TRUST, trust.value if trust else Trust.DSCP if routed else Trust.PCP, trust, assumed=not trust)
    _policies(found, config, lines)
    _pauses(found, switch, lines)
    _scheduling(found, lines)
    for queue in keys.QUEUES:
        _marking(found, lines, queue)
    _watchdog(found, switch, lines)
    values = lanes.values | found.values
    found.take(mmu.read(config, device, values))
    found.take(_doubts(config, name, limit.interface))
    found.take(facts.read(config, name, lines, values, found.unknown, is_ours=port is not None))
    return found


def _doubts(config: Config, name: str, mtu_holder: str) -> list[Doubt]:
    found = [doubt for section in (config.switch, config.defaults, *config.layers(name)) for doubt in section.doubts]
    found += [doubt for doubt in config.interfaces[mtu_holder].doubts if keys.MTU in doubt.keys]
    if not config.fragment:
        return found
    for interface in (config.interfaces[holder] for holder in config.holders(name)):
        if interface.profile and interface.profile not in config.profiles:
            reason = f"the profile {interface.profile} is not in this file"
            found.append(Doubt(_FROM_PROFILE, reason, interface.lines["profile"].origin or interface.origin))
        if interface.bundle and interface.bundle not in config.interfaces:
            found.append(Doubt((keys.MTU,), f"{interface.bundle} is not in this file", interface.origin))
    return found


def _policies(found: _Found, config: Config, lines: Block) -> None:
    """The maps still hold for what a policy does not match, so the lanes are assumed rather than unknown."""
    found.set(keys.RECLASSIFIED, False)
    for slot in ("policy", "traffic policy"):
        if not (line := lines.get(slot)):
            continue
        policy = config.policies.get((slot, line.value))
        if policy and policy.reclassifies:
            found.set(keys.RECLASSIFIED, True, line)
            found.assumed.update(keysets.LANES)
        elif policy is None and config.fragment:
            reason = f"the policy {line.value} is not in this file"
            found.doubt((keys.RECLASSIFIED,), reason, line.origin or config.switch.origin)
            found.assumed.update(keysets.LANES)


def _pauses(found: _Found, switch: Block, lines: Block) -> None:
    send, receive = lines.get("pause send"), lines.get("pause receive")
    negotiated = any(line and line.value == "desired" for line in (send, receive))
    found.set(keys.LINK_PAUSE, Duplex.of(bool(receive), bool(send)), send or receive, assumed=negotiated)
    for priority, key in enumerate(keys.PFC):
        line = lines.get(f"pfc {priority}")
        asked = bool(line and line.value and "pfc" in lines)
        if asked and "pfc off" in switch:
            found.set(key, Duplex.OFF, switch["pfc off"])
        else:
            found.set(key, Duplex.ON if asked else Duplex.OFF, line)


def _scheduling(found: _Found, lines: Block) -> None:
    """A round-robin queue makes every lower queue round-robin, whatever that one says."""
    said = {queue: line for queue in keys.QUEUES if (line := lines.get(queue_slot(queue, "round robin")))}
    top = max(said, default=-1)
    percents = {queue: lines.get(queue_slot(queue, "percent")) for queue in range(top + 1)}
    shares = effective_shares({queue: float(line.value) if line else None for queue, line in percents.items()})
    for number, queue in enumerate(keys.QUEUE):
        if number > top:
            found.set(queue.strict, True)
            continue
        cause = said.get(number, said[top])
        found.set(queue.strict, False, cause, assumed=number not in said)
        line = percents[number]
        found.set(queue.share, shares[number], line or cause, assumed=number not in said or not line)


def _marking(found: _Found, lines: Block, number: int) -> None:
    queue = keys.QUEUE[number]
    wred = next(filter(None, (lines.get(queue_slot(number, name)) for name in grammar.WRED_SLOTS)), None)
    found.set(queue.wred, bool(wred), wred)
    line = lines.get(queue_slot(number, "ecn"))
    found.set(queue.ecn, bool(line), line)
    if line:
        low, high, probability, _ = line.value
        found.set(queue.ecn_min, low, line)
        found.set(queue.ecn_max, high, line)
        omitted = probability is None
        found.set(queue.ecn_probability, 100.0 if omitted else float(probability), line, assumed=omitted)


def _watchdog(found: _Found, switch: Block, lines: Block) -> None:
    own = lines.get("port timer")
    armed = own or switch.get("timeout")
    if "unwatched" in lines or not armed:
        found.set(keys.WATCHDOG, False, lines.get("unwatched"))
        return
    found.set(keys.WATCHDOG, True, armed)
    found.set(keys.WATCHDOG_RESTORE, 0, armed, assumed=True)  # no fixed time, unless a line gives one
    for key, word in vocabulary.WATCHDOG_TIMERS.items():
        if own and own.value[word]:
            found.set(key, own.value[word], own)
        elif not own and word in switch:
            found.set(key, switch[word].value, switch[word])
    action = lines.get("port action") or switch.get("action")
    found.set(keys.WATCHDOG_ACTION, action.value if action else "shutdown", action or armed)
