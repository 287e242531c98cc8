"""Firmware and drivers that differ among NICs of one model."""

from collections.abc import Callable, Iterator, Mapping

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.topology import Port
from dlnet_cfg.lint.rule import Rule
from dlnet_cfg.platforms.inventory import Nic, Unknown, Version
from dlnet_cfg.verify.hosts.fleet import Fleet, commonest, grouped, model
from dlnet_cfg.verify.hosts.rules import DRIVER, FIRMWARE

_STRAYS = 1 / 4  # up to this share, drivers of another maker are a slip and not a choice


def check(fleet: Fleet) -> None:
    for versions in _by_model(fleet, FIRMWARE, lambda nic: nic.firmware):
        for alike in _by_line(versions):
            _compare(fleet, FIRMWARE, "firmware", alike)
    for versions in _by_model(fleet, DRIVER, lambda nic: nic.driver):
        lines = _by_line(versions)
        for alike in lines if min(map(len, lines)) > _STRAYS * len(versions) else [versions]:
            _compare(fleet, DRIVER, "driver", alike)


def _by_model(fleet: Fleet, rule: Rule, fact: Callable[[Nic], Version | Unknown]) -> Iterator[dict[Port, Version]]:
    shown = fleet.known([rule], fleet.ports, fact)
    for pairs in grouped((model(port), (port, version)) for port, version in shown.items()).values():
        if len({version for _, version in pairs}) > 1 or fleet.has_peers(rule, (port.device for port, _ in pairs)):
            yield dict(pairs)


def _by_line(versions: Mapping[Port, Version]) -> list[dict[Port, Version]]:
    return list(map(dict, grouped((version.line, (port, version)) for port, version in versions.items()).values()))


def _compare(fleet: Fleet, rule: Rule, noun: str, versions: Mapping[Port, Version]) -> None:
    """At a tie, the newest is taken as meant."""
    newest_first = sorted(versions, key=lambda port: natural(versions[port].text), reverse=True)
    groups = grouped((versions[port].text, port) for port in newest_first)
    usual = commonest(groups)
    rest = groups.pop(usual)
    for version, ports in groups.items():
        message = (
            f"{noun} {version} is on {units.count(len(ports), f'{model(ports[0])} NIC')}, and {usual} on {len(rest)}"
        )
        fleet.add(rule, message, ports, subject=version, fix=f"Install {usual} on them, or finish the upgrade.")
