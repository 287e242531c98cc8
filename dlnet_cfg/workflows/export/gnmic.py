"""A gnmic configuration that streams every switch's congestion counters to Prometheus."""

from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.transport.access import Access
from dlnet_cfg.workflows.export import yaml_text
from dlnet_cfg.workflows.export.gnmi_paths import STREAMS, Streams
from dlnet_cfg.workflows.export.notes import Notes
from dlnet_cfg.workflows.export.result import Export
from dlnet_cfg.workflows.scope import USAGE, managed, refuse_errors

# gnmic reads variables that start with GNMIC_ as its own options.
_USER, _PASSWORD = "GNMI_USERNAME", "GNMI_PASSWORD"
_OUTPUTS = {"prometheus": {"type": "prometheus", "listen": "127.0.0.1:9804"}}


def _literal(text: str, key: str, access: Access) -> str:
    if "$" in text:
        message = f"the access file's {key} holds a `$`, which gnmic would take for a variable"
        raise InputError.of(USAGE, message, Origin(str(access.path)), "Use one without it.")
    return text


def _login(name: str, port: int, access: Access | None, notes: Notes) -> dict[str, Any]:
    if access is None:
        notes.add(f"with no --access, reached by name, as ${_USER} with ${_PASSWORD}", [name])
        return {"address": f"{name}:{port}", "username": f"${{{_USER}}}", "password": f"${{{_PASSWORD}}}"}
    login = access.login(name)
    # Only a conventional name is repeated: anything else may be the password itself, typed in the wrong place.
    variable = login.password_env if login.password_env and login.password_env.isupper() else _PASSWORD
    if variable != login.password_env:
        notes.add(f"no password_env in capitals names the password, so gnmic reads it from ${_PASSWORD}", [name])
    target: dict[str, Any] = {
        "address": f"[{login.address}]:{port}" if ":" in login.address else f"{login.address}:{port}",
        "username": _literal(login.user, "user", access),
        "password": f"${{{variable}}}",
    }
    if not login.verify:
        target["skip-verify"] = True
        notes.add("the certificate is not verified, since the access file says `verify: false`", [name])
    elif login.ca:
        target["tls-ca"] = _literal(str(login.ca), "ca", access)
    if login.jump:
        notes.add("gnmic cannot use a jump host; run it where it reaches the switch", [name])
    return target


def _caveats(server: Settings, streams: Streams) -> list[str]:
    caveats = list(streams.caveats)
    if not server.get(keys.GNMI):
        caveats.append("the intent does not turn gNMI on; unless it is on already, write `telemetry: {gnmi: true}`")
    elif not server.get(keys.GNMI_CERTIFICATE):
        caveats.append("the intent names no telemetry.certificate, and a self-signed one will fail verification")
    if server.get(keys.GNMI_CLIENT_CA):
        caveats.append("the server asks for a client certificate; run gnmic with --tls-cert and --tls-key")
    return caveats


def _subscriptions(platform: str) -> dict[str, Any]:
    """One for each topic, so that a path which a switch refuses costs no other."""
    streams = STREAMS[platform]
    common = {"mode": "stream", "stream-mode": "sample", "sample-interval": "10s", **streams.options}
    return {f"{platform}-{topic}": {"paths": list(paths), **common} for topic, paths in streams.paths.items()}


def export(fabric: Fabric, access: Access | None) -> Export:
    refuse_errors(fabric.limitations)  # a server that a platform refuses is missing from the settings
    notes = Notes()
    targets: dict[str, Any] = {}
    subscriptions: dict[str, Any] = {}
    for switch in (device for device in managed(fabric) if not device.is_host):
        platform, server = platforms.of(switch).name, telemetry.asked(fabric.settings_of(switch).values())
        if server.get(keys.GNMI) is False:
            notes.add("left out, since the intent turns gNMI off", [switch.name])
            continue
        streams, own = STREAMS[platform], _subscriptions(platform)
        subscriptions |= own
        # gnmic lowers the case of keys, so the name is given again.
        targets[switch.name] = {
            "name": switch.name,
            **_login(switch.name, server.get(keys.GNMI_PORT) or streams.port, access, notes),
            "subscriptions": list(own),
            "event-tags": {"role": switch.role.value, "platform": platform},
        }
        if streams.auth_scheme:
            targets[switch.name]["auth-scheme"] = streams.auth_scheme
        for caveat in _caveats(server, streams):
            notes.add(caveat, [switch.name])
    if not targets:
        raise notes.nothing_for("gnmic", "a managed switch whose gNMI server is not turned off")
    heading = notes.heading("Run `gnmic --config FILE subscribe`. Every connection uses TLS.")
    document = {"skip-verify": False, "targets": targets, "subscriptions": subscriptions, "outputs": _OUTPUTS}
    return Export(heading + yaml_text.dump(document), notes)
