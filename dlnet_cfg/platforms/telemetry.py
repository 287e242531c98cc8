"""What the gNMI servers of all switch systems have in common."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.settings import Settings, Values
from dlnet_cfg.platforms import switch_wide
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.draft import Draft

DEFAULT_VRF = "default"


class Server(NamedTuple):
    """A server that runs. What it does not name is empty, and what is not read on its platform is None."""

    port: int
    tls: bool
    certificate: str = ""
    vrf: str | None = None
    client_ca: str | None = None


def values_of(server: Server | None) -> Values:
    if server is None:
        return {keys.GNMI: False}
    found: dict[Key[Any], Any] = {keys.GNMI: True, keys.GNMI_TLS: server.tls, keys.GNMI_PORT: server.port}
    names: dict[Key[Any], str | None] = {
        keys.GNMI_CERTIFICATE: server.certificate,
        keys.GNMI_VRF: server.vrf,
        keys.GNMI_CLIENT_CA: server.client_ca,
    }
    return found | {key: name or False for key, name in names.items() if name is not None}


def fit(draft: Draft, *, lacks: Collection[Key[Any]] = (), needs: Collection[Key[Any]] = ()) -> None:
    """Refuses the keys that the platform's server `lacks`, and a server without those that it `needs` for TLS."""
    values = draft.values
    if values.get(keys.GNMI) is False:
        draft.drop(*keys.TELEMETRY[1:])
    for key in (key for key in keys.TELEMETRY[1:] if key in values):
        if keys.GNMI not in values:
            draft.refuse(key, f"{key} is of a gNMI server, and none is asked for", "add gnmi: true, or leave it out")
        elif key in lacks:
            draft.refuse(key, f"{key} is not written for {draft.system}", "leave it out for these switches")
    if values.get(keys.GNMI) and (missing := " and ".join(key for key in needs if key not in values)):
        message = f"gNMI is never opened without TLS, for which {draft.system} needs {missing}"
        draft.refuse(keys.GNMI, message, "install a certificate on the switch, and give its name")


def asked(ports: Iterable[Settings]) -> Settings:
    return switch_wide.asked(ports, (*keys.TELEMETRY, keys.INTENDED))


def holds(wanted: Settings, server: Server | None) -> bool:
    held = values_of(server)
    return all(same(value, held.get(key)) for key, value in wanted.owned().items())


def undoes_start(wanted: Settings) -> bool:
    """An undo asks for what was read before its push, which no intent gave."""
    return wanted.get(keys.GNMI) is False and keys.INTENDED not in wanted


def require_free(wanted: Settings, server: Server | None) -> None:
    """For a switch's only server, which bears no name to say whose it is. Only the undo of its start may stop it."""
    if server and not undoes_start(wanted):
        raise CannotChangeError(
            "its gNMI server is not as the intent has it, and a running one is never changed or stopped; "
            "change it by hand, or write `telemetry: keep`"
        )


def require_certificate(name: str, installed: Collection[str], place: str) -> None:
    """A switch may take a name that it does not have, and then serve nothing."""
    if name not in installed:
        raise CannotChangeError(f"gNMI needs `{place} {name}`, which the switch does not have; install it first")


def of_port(settings: Settings) -> dict[Key[Any], Any]:
    """The settings that bear on a port's traffic, which a gNMI server does not."""
    return {key: value for key, value in settings.owned().items() if key not in keys.TELEMETRY}
