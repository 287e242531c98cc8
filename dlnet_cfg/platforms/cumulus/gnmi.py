"""The gNMI server, which always has TLS."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.cumulus import models
from dlnet_cfg.platforms.cumulus.tree import Config, Path, put, remove
from dlnet_cfg.platforms.cumulus.vocabulary import GNMI, LISTENERS
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.found import Found
from dlnet_cfg.platforms.telemetry import Server

PORT = 9339
_SINCE = (5, 13)
_LEAST_PORT = 1024
_EVERYWHERE = "0.0.0.0"  # the server needs an address, and an intent holds none
_STATE = (*GNMI, "state")
NAMES: dict[Key[Any], Path] = {
    keys.GNMI_CERTIFICATE: (*GNMI, "certificate"),
    keys.GNMI_CLIENT_CA: (*GNMI, "mtls", "ca-certificate"),
}
_PATHS = NAMES | {keys.GNMI_PORT: (*GNMI, "port")}


def fit(draft: Draft, hardware: Hardware) -> None:
    telemetry.fit(draft, lacks=(keys.GNMI_VRF,))
    values = draft.values
    if not values.get(keys.GNMI):
        return
    if values.get(keys.GNMI_PORT, PORT) < _LEAST_PORT:
        draft.refuse(keys.GNMI_PORT, f"Cumulus Linux serves gNMI on a port from {_LEAST_PORT} up", f"use {PORT}")
    if (models.release(hardware) or _SINCE) < _SINCE:
        message = f"NVUE has a gNMI server from release 5.13 on, not in {hardware.release}"
        draft.refuse(keys.GNMI, message, "upgrade the switch, or write keep")
    else:
        message = f"a new gNMI server listens on every address ({_EVERYWHERE}), unless the switch has one set"
        draft.note(keys.GNMI, message, "to narrow it, set `system gnmi-server listening-address` before the push")


def _server(config: Config) -> Server | None:
    if config.value(*_STATE) != "enabled":
        return None
    certificate, client_ca, port = (config.value(*path) or "" for path in _PATHS.values())
    return Server(int(port or PORT), True, certificate, client_ca=client_ca)


def read(found: Found, config: Config) -> None:
    for key, value in telemetry.values_of(_server(config)).items():
        found.put(key, value, config.origin(*_PATHS.get(key, _STATE)))


def write(config: Config, wanted: Settings) -> None:
    if telemetry.holds(wanted, _server(config)):
        return
    telemetry.require_free(wanted, _server(config))
    if not wanted.get(keys.GNMI):
        for path in (_STATE, (*LISTENERS, _EVERYWHERE), *_PATHS.values()):
            remove(config.tree, path)
        return
    put(config.tree, _STATE, "enabled")
    if not config.branch(*LISTENERS):
        put(config.tree, (*LISTENERS, _EVERYWHERE), {})
    for key, path in _PATHS.items():
        if value := wanted.get(key):
            put(config.tree, path, str(value))
