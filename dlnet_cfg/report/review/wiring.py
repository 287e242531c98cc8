"""Changed devices and links in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.report.review.settings import named, span, tally, where
from dlnet_cfg.workflows.review.wiring import Altered, Recabled, Wiring

_MOST_LISTED = 8


def _devices(verb: str, devices: Iterable[Device]) -> Iterator[str]:
    kinds: dict[tuple[str, str], list[Device]] = defaultdict(list)
    for device in devices:
        hardware = device.hardware if device.managed else None
        what = " ".join(filter(None, (hardware.platform, hardware.model))) if hardware else "not managed"
        kinds[device.role, what].append(device)
    return (f"{verb} {named(some)}, {what}" for (_, what), some in kinds.items())


def _ends(links: Sequence[Port]) -> str:
    name = str if len(links) <= 16 * _MOST_LISTED else lambda port: port.device.name
    far = summary((name(link.peer) for link in links if link.peer), 2)
    return f"{summary(map(name, links), 2)} to {far or 'no known peer'}"


def _links(verb: str, links: Iterable[Port]) -> Iterator[str]:
    kinds: dict[tuple[int | None, str, object], list[Port]] = defaultdict(list)
    for link in links:
        kinds[link.cable.speed, link.cable.network, (link.device.role, link.peer and link.peer.device.role)].append(
            link
        )
    for (speed, network, _), some in kinds.items():
        noun = "link" if network == "compute" else f"{network} link"
        yield f"{verb} {units.count(len(some), noun)}{f' of {units.rate(speed)}' if speed else ''}: {_ends(some)}"


def _recabled(moves: Sequence[Recabled]) -> Iterator[str]:
    for port, was in moves[:_MOST_LISTED]:
        yield f"recabled {port} from {was or 'no known peer'} to {port.peer or 'no known peer'}"
    if rest := [each.port for each in moves[_MOST_LISTED:]]:
        yield f"recabled {units.count(len(rest), 'more link')}, now {_ends(rest)}"


def _movement(each: Altered[Any]) -> str:
    return f"{each.trait} {span(each.before or 'unset', each.after or 'unset')}"


def _dropped(ports: Sequence[Port]) -> str:
    few = len(ports) <= 16 * _MOST_LISTED
    names = summary(map(str, ports) if few else {port.device.name for port in ports})
    return (
        f"no longer managed: {units.count(len(ports), 'port')} of {tally({port.device for port in ports})} ({names}). "
        "A port that is dropped from the intent is left as it is: a push takes no setting off it"
    )


def sentences(wiring: Wiring) -> Iterator[str]:
    yield from _devices("added", wiring.added_devices)
    yield from _devices("removed", wiring.removed_devices)
    yield from (f"{_movement(each)} on {named(each.members)}" for each in wiring.altered_devices)
    yield from _links("added", wiring.added_links)
    yield from _links("removed", wiring.removed_links)
    yield from _recabled(wiring.recabled)
    for each in wiring.altered_links:
        yield f"{_movement(each)} on {units.count(len(each.members), 'link')}: {_ends(each.members)}"
    yield from (f"{_movement(each)} on {where(each.members)}" for each in wiring.altered_ports)
    if wiring.dropped_ports:
        yield _dropped(wiring.dropped_ports)
