"""The gRPC service, which serves gNMI."""

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.junos.bodies import scalar
from dlnet_cfg.platforms.junos.capture import Path
from dlnet_cfg.platforms.junos.found import Found
from dlnet_cfg.platforms.junos.tree import Config, Leaf, Leaves
from dlnet_cfg.platforms.telemetry import DEFAULT_VRF, Server

PORT = 32767
GRPC = ("system", "services", "extension-service", "request-response", "grpc")
_CERTIFICATES = ("security", "certificates", "local")


def _server(config: Config) -> Server | None:
    grpc = config.root(*GRPC)
    if not (listener := grpc("ssl") or grpc("clear-text")):
        return None
    certificate, vrf = listener("local-certificate").value, grpc("routing-instance").value or DEFAULT_VRF
    return Server(listener("port").whole(PORT), bool(grpc("ssl")), certificate.strip('"'), vrf.strip('"'))


def read(found: Found, config: Config) -> None:
    grpc = config.root(*GRPC)
    has_port = (grpc("ssl") or grpc("clear-text"))("port").number is not None
    for key, value in telemetry.values_of(_server(config)).items():
        found.put(key, value, grpc, assumed=key == keys.GNMI_PORT and not has_port)
    for server in config.root("system", "services", "http", "servers", "server").children.values():
        if server("grpc") and not grpc:
            found.doubt(keys.TELEMETRY, "gRPC under `system services http servers` is not read", server.origin)


def edits(config: Config, wanted: Settings) -> tuple[list[Path], Leaves]:
    """What goes, and what comes."""
    if telemetry.holds(wanted, _server(config)):
        return [], {}
    telemetry.require_free(wanted, _server(config))
    instance = (*GRPC, "routing-instance")
    if not wanted.get(keys.GNMI):
        return [(*GRPC, "ssl"), instance], {}
    if not (certificate := wanted.get(keys.GNMI_CERTIFICATE)):
        return [], {}  # `fit` has refused it
    leaves: Leaves = {
        (*GRPC, "ssl", "port"): scalar(wanted.get(keys.GNMI_PORT) or PORT),
        (*GRPC, "ssl", "local-certificate"): Leaf((certificate,), is_list=True),
    }
    if (vrf := wanted.get(keys.GNMI_VRF)) == DEFAULT_VRF:
        return [instance], leaves
    return [], leaves | ({instance: scalar(vrf)} if vrf else {})


def require_certificate(before: Config, after: Config) -> None:
    if (server := _server(after)) and not _server(before):
        telemetry.require_certificate(server.certificate, before.root(*_CERTIFICATES).children, " ".join(_CERTIFICATES))
