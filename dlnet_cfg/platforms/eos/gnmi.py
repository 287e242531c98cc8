"""The gNMI server. Ours is the transport named DLNET, and may run beside others."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.eos import spelling
from dlnet_cfg.platforms.eos.grammar import Line
from dlnet_cfg.platforms.eos.spelling import OURS
from dlnet_cfg.platforms.eos.tree import Config, Section, Value
from dlnet_cfg.platforms.telemetry import DEFAULT_VRF, Server

PORT = 6030
_SELF_SIGNED = "ARISTA_DEFAULT_SELF_SIGNED_PROFILE"
_SELF_SIGNED_SEEN = (4, 35)  # the earliest release that is known to have it
_NO_SELF_SIGNED = "gNMI is never opened without TLS, and EOS {} is not known to have a self-signed SSL profile"
_NAME_ONE = "give the name of an SSL profile as telemetry.certificate"
_WORDS: dict[Key[Any], str] = {keys.GNMI_CERTIFICATE: "ssl profile", keys.GNMI_PORT: "port", keys.GNMI_VRF: "vrf"}


def _is_old(release: str | None) -> bool:
    match = re.search(r"([0-9]{1,3})\.([0-9]{1,3})", release or "")
    return match is not None and (int(match[1]), int(match[2])) < _SELF_SIGNED_SEEN


def fit(draft: Draft, release: str | None) -> None:
    telemetry.fit(draft, lacks=(keys.GNMI_CLIENT_CA,))
    if not draft.values.get(keys.GNMI) or keys.GNMI_CERTIFICATE in draft.values:
        return
    if _is_old(release):
        draft.refuse(keys.GNMI, _NO_SELF_SIGNED.format(release), _NAME_ONE)
    else:
        message = "a new gNMI server gets the self-signed certificate of EOS 4.35, which no collector can verify"
        draft.note(keys.GNMI, message, _NAME_ONE)


def _server(transport: Section) -> Server:
    profile, port, vrf = (line.value if (line := transport.line(word)) else None for word in _WORDS.values())
    return Server(port or PORT, bool(profile), profile or "", vrf or DEFAULT_VRF)


def _running(config: Config) -> dict[str, Server]:
    """The one that speaks for the switch comes first: ours, else one that has TLS."""
    servers = {name: _server(each) for name, each in config.transports.items() if not each.line("shutdown")}
    return dict(sorted(servers.items(), key=lambda item: (item[0] != OURS, not item[1].tls)))


def _holds(config: Config, wanted: Settings) -> bool:
    return telemetry.holds(wanted, next(iter(_running(config).values()), None))


def read(config: Config) -> Iterator[Value]:
    name, server = next(iter(_running(config).items()), ("", None))
    if server is None:
        yield Value(keys.GNMI, False)
        return
    transport = config.transports[name]
    yield Value(keys.GNMI_IS_THEIRS, name != OURS)
    for key, value in telemetry.values_of(server).items():
        line = transport.line(_WORDS.get(key, "")) or Line(name, True, "", origin=transport.origin)
        yield Value(key, value, line, assumed=key == keys.GNMI_PORT and not transport.line("port"))


def transport(wanted: Settings, old: Section | None = None) -> Section:
    """The profile comes first, so that typing the lines one by one opens nothing without it."""
    lines = spelling.lines("transport", f"ssl profile {_SELF_SIGNED}") | (old.lines if old else {})
    lines |= spelling.lines("transport", *(f"{word} {wanted[key]}" for key, word in _WORDS.items() if key in wanted))
    defaults = {"port": PORT, "vrf": DEFAULT_VRF}  # the switch does not print them
    kept = {slot: line for slot, line in lines.items() if line and line.value != defaults.get(slot)}
    return Section(old.origin if old else Origin(""), {slot: kept[slot] for slot in kept if slot != "shutdown"})


def granted(config: Config, wanted: Settings) -> Config:
    if _holds(config, wanted):
        return config
    others = replace(config, transports={name: each for name, each in config.transports.items() if name != OURS})
    if _holds(others, wanted) or telemetry.undoes_start(wanted):
        return others
    theirs = _running(others)
    if wanted.get(keys.GNMI) is False:
        raise CannotChangeError(f"the gNMI transport {next(iter(theirs))} is not ours to stop; write `telemetry: keep`")
    ours = transport(wanted, config.transports.get(OURS))
    server = _server(ours)
    for name, other in theirs.items():
        if (other.vrf, other.port) == (server.vrf, server.port):
            cause = f"the gNMI transport {name} has port {other.port}, and is not ours to change"
            raise CannotChangeError(f"{cause}; give telemetry another port, or write `telemetry: keep`")
    if server.certificate != _SELF_SIGNED:
        telemetry.require_certificate(server.certificate, config.ssl_profiles, "management security, ssl profile")
    elif _is_old(config.release):
        raise CannotChangeError(f"{_NO_SELF_SIGNED.format(config.release)}; {_NAME_ONE}")
    return replace(config, transports=config.transports | {OURS: ours})
