"""What the switch refuses, although it knows the command."""

from __future__ import annotations

from collections.abc import Iterator

from dlnet_cfg.lab.nxos import editor, ports
from dlnet_cfg.lab.nxos.grammar import CLASSIFIER, NETWORK, PFC, Command
from dlnet_cfg.lab.nxos.hardware import Hardware
from dlnet_cfg.lab.sections import Section

_LONGEST_NAME = 40
_BYTES = {"packets": 1, "bytes": 1, "kbytes": 1024, "mbytes": 1024**2}
_BUILT_IN = ("default-8q-out-policy", "default-out-policy", "default-8q-nq-policy", "default-nq-policy")


def of_command(config: Section, section: Section, command: Command) -> Iterator[str]:
    """The objections to a command, before it is applied."""
    if command.rule.enters == "interface":
        for key in editor.keys(command):
            if key.startswith("interface Ethernet") and "." not in key and (command.negated or not config.line(key)):
                yield "Invalid range"
    elif command.rule.enters in ("class-map", "qos", "queuing", "network-qos"):
        yield from _of_object(config, command)
    elif command.rule.enters == "qos class":
        name = command.key.split()[1]
        if name != "class-default" and not config.line(f"class-map {name}"):
            yield f"Class-map {name} does not exist"
    elif command.key.startswith("service-policy"):
        yield from _of_attachment(config, section, command)
    elif section.mode == "interface":
        yield from _of_port(config, section, command)
    elif command.key.startswith("grpc ") and not config.line("feature grpc"):
        yield "Invalid command"
    elif command.key == "system jumbomtu" and not command.negated and int(command.value) % 2:
        yield "MTU must be even"


def _of_object(config: Section, command: Command) -> Iterator[str]:
    (key,) = editor.keys(command)
    name = key.split()[-1]
    if len(name) > _LONGEST_NAME or name in _BUILT_IN:
        yield f"{name} cannot be created or modified"
    if not command.negated:
        if command.value.startswith("match-") and config.line(key) not in ("", command.text):
            yield "The match type of a class-map cannot be changed"
    elif not config.line(key):
        yield f"{name} does not exist"
    elif any(_uses(config, section, key) for section in config.sections()):
        yield f"{name} is in use"


def _uses(config: Section, section: Section, key: str) -> bool:
    if section.mode == "qos":
        return key.replace("class-map", "class", 1) in section.entries
    attachments = (each for each in section.entries if each.startswith("service-policy type "))
    return any(ports.attached(config, section, each).text == key for each in attachments)


def _of_attachment(config: Section, holder: Section, command: Command) -> Iterator[str]:
    name, present = command.value.partition(" ")[0], holder.value(command.key).partition(" ")[0]
    if command.negated:
        if not name or name != present:
            yield f"Policy {name} is not attached"
    elif name not in _BUILT_IN and not config.line(f"policy-map type {command.key.split()[2]} {name}"):
        yield f"Policy {name} does not exist"
    elif command.key == CLASSIFIER and present not in ("", name):
        yield f"Policy {present} is already attached"


def _of_port(config: Section, port: Section, command: Command) -> Iterator[str]:
    value = "" if command.negated else command.value
    if command.key == "mtu":
        yield from _of_mtu(config, port, int(value or 1500))
    link_pause = port.line("flowcontrol receive") or port.line("flowcontrol send")
    if value.startswith("on") and (
        (command.key.startswith("flowcontrol") and port.value(f"{PFC} mode").startswith("on"))
        or (command.key == f"{PFC} mode" and link_pause)
    ):
        yield "Link level flow control and PFC cannot both be on"


def _of_mtu(config: Section, port: Section, mtu: int) -> Iterator[str]:
    if ports.bundle_of(port):
        yield "The MTU of a port-channel member cannot be configured"
    if port.value("vpc") == "peer-link":
        yield "The MTU of a vPC peer-link cannot be configured"
    if mtu % 2:
        yield "MTU must be even"
    is_data_port = port.text.startswith(("interface Ethernet", "interface port-channel"))
    if is_data_port and ports.is_switched(config, port) and mtu not in (1500, _jumbo(config)):
        yield "MTU on L2 interfaces can only be set to default or system-jumboMTU"


def _jumbo(config: Section) -> int:
    return int(config.value("system jumbomtu") or 9216)


def of_policy(config: Section, policy: Section, hardware: Hardware) -> Iterator[str]:
    """The objections to a policy as it has just been edited."""
    if policy.mode == "queuing":
        yield from _of_queuing(policy)
    if policy.mode == "network-qos":
        if ports.attached(config, config.section("system qos"), NETWORK) is policy:
            yield "An active network-qos policy cannot be modified"
        paused = ports.no_drop(policy)
        if 0 in paused or any(max(priorities) > 7 for priorities in paused.values()):
            yield "Pause is not supported on this class or CoS"
        if len(paused) > hardware.no_drop_classes:
            yield f"At most {hardware.no_drop_classes} no-drop classes are supported"
        if any(int(each.value("mtu") or 0) > _jumbo(config) for each in policy.sections()):
            yield "MTU exceeds the system jumbo MTU"


def _of_queuing(policy: Section) -> Iterator[str]:
    queues = list(policy.sections())
    for key in ("bandwidth percent", "bandwidth remaining percent"):
        if sum(int(queue.value(key) or 0) for queue in queues) > 100:
            yield f"The total of {key} exceeds 100"
    strict = {ports.group(queue): int(queue.line("priority")[-1]) for queue in queues if queue.line("priority")}
    top = 7 if any("-8q-" in queue.text for queue in queues) else 3
    levels = [strict.get(top - below, 0) for below in range(len(strict))]
    if 0 in levels or levels != sorted(set(levels)):
        yield "Priority queues must be adjacent, start at the highest qos-group and have rising levels"
    if strict and any(queue.line("bandwidth percent") for queue in queues):
        yield "Only bandwidth remaining is allowed beside a priority queue"
    for queue in queues:
        yield from _of_queue(queue)


def _of_queue(queue: Section) -> Iterator[str]:
    if sum(bool(queue.line(key)) for key in ("priority", "bandwidth percent", "bandwidth remaining percent")) > 1:
        yield "A queue takes one of priority, bandwidth and bandwidth remaining"
    wred = queue.value("random-detect").split()
    if wred and (queue.line("queue-limit") or queue.line("afd")):
        yield "WRED cannot be combined with queue-limit or AFD"
    if wred[:1] == ["minimum-threshold"] and int(wred[1]) * _BYTES[wred[2]] > int(wred[4]) * _BYTES[wred[5]]:
        yield "The minimum threshold exceeds the maximum"
