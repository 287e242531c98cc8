"""The commands that take a host from one state to another. The inverse is the same walk, from the other end."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.linux import arp, bundle, environment, links, rdma, tuning
from dlnet_cfg.platforms.linux.state import H, LinuxHost, LinuxNic


@dataclass(frozen=True)
class Family(Generic[H]):
    """What a NIC family adds to the MTU, the RDMA-CM ToS, the jobs' variables and the bundle."""

    granted: Callable[[H, str, Settings], H]  # the host once a port has its settings
    commands: Callable[[H, H], list[str]]  # from one state to another, for what the NICs accept
    disruption: Callable[[H, H, str], Disruption]
    left_out: Callable[[H, str, Settings], Mapping[Key[Any], str]]
    reading_of: Callable[[H, str | None, Origin], Reading[H]]
    marking: Callable[[H, H], list[str]] = lambda _old, _new: []  # likewise, for what they send
    adaptation: Disruption = Disruption.HITLESS  # of switching adaptive interrupt moderation on or off


def change(
    family: Family[H], reading: Reading[H], device: Device, settings: Mapping[str, Settings], files: Mapping[str, str]
) -> Change[H]:
    """`files` is the bundle that a save installs."""
    old = reading.tree
    nccl_conf, env_file = old.environment.nccl_conf, old.environment.env_file
    if old.installed is None or nccl_conf is None or env_file is None:
        raise CannotChangeError("a host's change is planned only from the whole output of the collect script")
    new = old
    for port, wanted in settings.items():
        _require_known(port, wanted, reading.settings[port])
        new = family.granted(_granted(new, new.nics[port], wanted), port, wanted)
    variables = environment.requested(settings.values())
    nccl, env = environment.edit_nccl_conf(nccl_conf, variables), environment.edit_env_file(env_file, variables)
    new = replace(new, environment=environment.Environment(nccl.after, env.after))
    save, unsave = bundle.save(old.installed, files)
    disruptions = {port: _disruption(family, old, new, port) for port in old.nics}
    return Change(
        after=family.reading_of(new, reading.hostname, Origin(device.name)),
        # Jobs are moved to a class once the NIC is ready for it, and are moved back before it is taken away.
        commands=(*_accepting(family, old, new), *_sending(family, old, new), *env.commands, *nccl.commands),
        inverse=(*nccl.inverse, *env.inverse, *_sending(family, new, old), *_accepting(family, new, old)),
        save=save,
        unsave=unsave,
        disruption=max(disruptions.values(), key=list(Disruption).index, default=Disruption.HITLESS),
        disrupted=tuple(port for port, disruption in disruptions.items() if disruption is not Disruption.HITLESS),
        reaches=_reached(old, new, settings),
        after_reboot={
            key: todo for port, wanted in settings.items() for key, todo in _left_out(family, old, port, wanted).items()
        },
    )


def _require_known(port: str, wanted: Settings, observed: Settings) -> None:
    for key in wanted.owned():
        if key in keys.HOST and key not in observed and key not in observed.unknown:
            raise CannotChangeError(f"{key} of {port} was not read, so it could not be put back")
        if key in observed.unknown:
            raise CannotChangeError(
                f"{key} of {port} could not be read, so it could not be put back: {observed.unknown[key]}"
            )


def _granted(host: H, nic: LinuxNic, wanted: Settings) -> H:
    if (mtu := wanted.get(keys.MTU)) is not None:
        chain = links.chain(host.links, nic.port, nic.attachment)
        if not wanted.get(keys.MTU_IS_FLOOR) or links.narrowest(host.links, chain).mtu < mtu:
            host = replace(host, links=links.with_mtu(host.links, chain, mtu))
    if (tos := wanted.get(keys.RDMA_CM_TOS)) is not None:
        host = replace(host, numbers={**host.numbers, nic.tos_path: tos})
    if host.tuning:
        host = replace(host, tuning=host.tuning.granted(wanted, host.links, nic.port, nic.attachment))
    return host


def _left_out(family: Family[H], host: H, port: str, wanted: Settings) -> dict[Key[Any], str]:
    todo: dict[Key[Any], str] = {}
    if host.lldpad and wanted.get(keys.DCBX_WILLING) is False:
        todo[keys.DCBX_WILLING] = "lldpad is running and may overwrite these settings: stop and disable it"
    return {**todo, **family.left_out(host, port, wanted)}


def _accepting(family: Family[H], old: H, new: H) -> list[str]:
    """The MTU comes first, since a NIC sizes its PFC headroom from it."""
    return links.commands(old.links, new.links) + family.commands(old, new) + tuning.commands(old.tuning, new.tuning)


def _sending(family: Family[H], old: H, new: H) -> list[str]:
    commands = []
    for device, path in {nic.identity.rdma: nic.tos_path for nic in new.nics.values() if nic.identity.rdma}.items():
        if new.numbers.get(path) != old.numbers.get(path):
            is_open = device in new.rdma_cm_open
            commands += rdma.set_tos(device, new.numbers[path], loaded=new.rdma_cm_loaded, open_already=is_open)
    return commands + family.marking(old, new)


def _disruption(family: Family[H], old: H, new: H, port: str) -> Disruption:
    # That a new MTU bounces the link is unconfirmed; it is the safe assumption.
    if any(old.links[name] != new.links[name] for name in _chain(old, port)):
        return Disruption.LINK_FLAP
    return max((family.disruption(old, new, port), *_of_tuning(family, old, new, port)), key=list(Disruption).index)


def _of_tuning(family: Family[H], old: H, new: H, port: str) -> Iterator[Disruption]:
    if old.tuning and new.tuning:
        before, after = old.tuning.moderations.get(port), new.tuning.moderations.get(port)
        if before and after and before.adaptive != after.adaptive:
            yield family.adaptation
        if any(arp.starts_filtering(old.tuning.sysctls, new.tuning.sysctls, name) for name in _chain(old, port)):
            yield Disruption.BRIEF_LOSS


def _chain(host: LinuxHost[LinuxNic], port: str) -> list[str]:
    try:
        return links.chain(host.links, port, host.nics[port].attachment) if port in host.links else []
    except LookupError:
        return [port]


def _reached(old: LinuxHost[LinuxNic], new: LinuxHost[LinuxNic], settings: Mapping[str, Settings]) -> tuple[str, ...]:
    """A bond's other members, and other VLANs that a smaller MTU cuts down."""
    ours = {name for port in settings for name in _chain(old, port)}
    return tuple(sorted((name for name in old.links.keys() - ours if old.links[name] != new.links[name]), key=natural))
