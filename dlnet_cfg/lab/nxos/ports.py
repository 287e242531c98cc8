"""What a configuration means for a port, once its port-channel and the system's policies are counted."""

from __future__ import annotations

from dlnet_cfg.lab.forwarding import QUEUES, Forwarding, Lane
from dlnet_cfg.lab.nxos.grammar import CLASSIFIER, NETWORK, PFC, QUEUING, WATCHDOG, values
from dlnet_cfg.lab.sections import Section


def group(queue: Section) -> int:
    """The qos-group that a built-in class stands for."""
    return int(queue.text[-1]) if queue.text[-1].isdigit() else 0


def bundle_of(port: Section) -> str:
    """The key of its port-channel; empty if it is in none."""
    number = port.value("channel-group").partition(" ")[0]
    return number and f"interface port-channel{number}"


def settings(config: Section, name: str) -> Section:
    port = config.section(f"interface {name}")
    return Section(entries=port.entries | config.section(bundle_of(port)).entries)


def is_switched(config: Section, port: Section) -> bool:
    line = port.line("switchport")
    return line == "switchport" or (not line and bool(config.line("system default switchport")))


def attached(config: Section, holder: Section, key: str) -> Section:
    return config.section(f"policy-map type {key.split()[2]} {holder.value(key).partition(' ')[0]}")


def no_drop(policy: Section) -> dict[int, set[int]]:
    """The priorities that each no-drop qos-group of a network-qos policy pauses."""
    pauses = {group(each): each.value("pause") for each in policy.sections()}
    return {number: values(pause.split()[-1]) for number, pause in pauses.items() if pause}


def is_watched(config: Section, name: str) -> bool:
    return bool(config.line(WATCHDOG) and settings(config, name).line(WATCHDOG))


def forwarding(config: Section, name: str) -> Forwarding:
    """The lab's peers speak no DCBX, so PFC mode auto ends up off."""
    port, system = settings(config, name), config.section("system qos")
    paused = no_drop(attached(config, system, NETWORK))
    lanes = [Lane(min(paused.get(number, {number})), number) for number in range(QUEUES)]
    classes = _classes(config, attached(config, port, CLASSIFIER))
    pauses = port.value(f"{PFC} mode").startswith("on") and not config.line(f"{PFC} override-interface mode")
    queuing = attached(config, port if port.line(QUEUING) else system, QUEUING)
    by_tag = any(matches.get("cos") for matches, _, _ in classes) and not any("dscp" in each[0] for each in classes)
    return Forwarding(
        ip_mtu=int(port.value("mtu") or 1500),
        dscp=tuple(lanes[_classify(classes, dscp=dscp, precedence=dscp >> 3)] for dscp in range(64)),
        pcp=tuple(lanes[_classify(classes, cos=cos)] for cos in range(QUEUES)) if by_tag else None,
        pfc=frozenset(priority for each in paused.values() for priority in each if pauses),
        ecn=frozenset(group(queue) for queue in queuing.sections() if queue.line("random-detect").endswith(" ecn")),
        enabled=port.line("shutdown") != "shutdown",
    )


_Class = tuple[dict[str, set[int]], bool, int]  # the values of each field, whether all must match, and the qos-group


def _classes(config: Section, policy: Section) -> list[_Class]:
    classes = []
    for entry in policy.sections():
        class_map = config.section(f"class-map {entry.text.split()[-1]}")
        fields = [key.split()[1] for key in class_map.entries if key.startswith("match ")]
        matches = {field: values(class_map.value(f"match {field}")) for field in fields}
        needs_all = entry.text == "class class-default" or (" match-all " in class_map.text and bool(matches))
        classes.append((matches, needs_all, int(entry.value("set qos-group") or 0)))
    return classes


def _classify(classes: list[_Class], **packet: int) -> int:
    for matches, needs_all, number in classes:
        if (all if needs_all else any)(packet.get(field) in listed for field, listed in matches.items()):
            return number
    return 0
