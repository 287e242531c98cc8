"""The gRPC agent, which serves gNMI and always has TLS."""

from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.nxos.found import Found
from dlnet_cfg.platforms.nxos.tree import GRPC, GRPC_CERTIFICATE, GRPC_PORT, GRPC_VRF, Block, Config
from dlnet_cfg.platforms.telemetry import DEFAULT_VRF, Server

PORT = 50051
_MANAGEMENT = "management"  # always served; the default VRF is served beside it
_LEAST_PORT = 1024
_SLOTS: dict[Key[Any], str] = {
    keys.GNMI_CERTIFICATE: GRPC_CERTIFICATE,
    keys.GNMI_PORT: GRPC_PORT,
    keys.GNMI_VRF: GRPC_VRF,
}


def fit(draft: Draft) -> None:
    telemetry.fit(draft, lacks=(keys.GNMI_CLIENT_CA,))
    values = draft.values
    if values.get(keys.GNMI_PORT, PORT) < _LEAST_PORT:
        draft.refuse(keys.GNMI_PORT, f"NX-OS serves gNMI on a port from {_LEAST_PORT} up", f"use {PORT}")
    if values.get(keys.GNMI_VRF, _MANAGEMENT) not in (_MANAGEMENT, DEFAULT_VRF):
        message = f"NX-OS serves gNMI in the VRFs {_MANAGEMENT} and {DEFAULT_VRF} only"
        draft.refuse(keys.GNMI_VRF, message, "name one of them")
    if values.get(keys.GNMI) and keys.GNMI_CERTIFICATE not in values:
        message = "a new gNMI server gets the self-signed certificate of NX-OS, which expires after a day"
        draft.note(keys.GNMI, message, "give the name of a trustpoint as telemetry.certificate")


def _server(config: Config) -> Server | None:
    agent = config.grpc
    if GRPC not in agent.lines:
        return None
    port, vrf = int(agent.value(GRPC_PORT) or PORT), agent.value(GRPC_VRF, _MANAGEMENT)
    return Server(port, True, agent.value(GRPC_CERTIFICATE), vrf)


def read(found: Found, config: Config) -> None:
    agent = config.grpc
    for key, value in telemetry.values_of(_server(config)).items():
        found.put(key, value, agent.where(_SLOTS.get(key, GRPC)) or agent.where(GRPC))


def agent(wanted: Settings) -> Block:
    """Without the defaults, which the switch does not print."""
    if not wanted.get(keys.GNMI):
        return Block()
    defaults: dict[Key[Any], object] = {keys.GNMI_PORT: PORT, keys.GNMI_VRF: _MANAGEMENT}
    given = (key for key in _SLOTS if wanted.get(key) and wanted[key] != defaults.get(key))
    return Block.of({GRPC: "", **{_SLOTS[key]: str(wanted[key]) for key in given}})


def grant(config: Config, wanted: Settings) -> None:
    if telemetry.holds(wanted, _server(config)):
        return
    telemetry.require_free(wanted, _server(config))
    if name := wanted.get(keys.GNMI_CERTIFICATE):
        telemetry.require_certificate(name, config.trustpoints, "crypto ca trustpoint")
    config.grpc = agent(wanted)
