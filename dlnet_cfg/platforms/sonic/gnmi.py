"""The gNMI server. It reads its table only when it starts, so the table is compiled and never pushed."""

import re
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.platforms import telemetry
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.draft import Draft
from dlnet_cfg.platforms.sonic import releases
from dlnet_cfg.platforms.sonic.tree import Config, Tables
from dlnet_cfg.platforms.sonic.view import Entry, PortView, UnreadableError
from dlnet_cfg.platforms.telemetry import Server

PORT = 50051
_UNCONFIGURED_PORT = 8080
_FOLDER = "/etc/sonic/telemetry/"
_FILE_NAME = r"[A-Za-z0-9_-]+"  # as the schema has it
_NAMES = (keys.GNMI_CERTIFICATE, keys.GNMI_CLIENT_CA)
_TABLES = {"gnmi": "GNMI", "telemetry": "TELEMETRY"}  # by feature; the second is the older
_START = "the gNMI server reads its settings when it starts: load the compiled GNMI table, save, and restart it"
_STOP = "gNMI runs, and is never stopped by a push: disable its feature by hand"


def fit(draft: Draft, hardware: Hardware) -> None:
    """A client's certificate is the one login that the server of every release checks."""
    telemetry.fit(draft, lacks=(keys.GNMI_VRF,), needs=_NAMES)
    for key in _NAMES:
        if not re.fullmatch(_FILE_NAME, draft.values.get(key) or "-"):
            draft.refuse(key, f"on SONiC, {key} is the name of a .cer file in {_FOLDER}", "write it without a dot")
    if draft.values.get(keys.GNMI) and not releases.has_gnmi_table(hardware.release):
        message = f"release {hardware.release} is not known to have the GNMI table"
        draft.refuse(keys.GNMI, message, "upgrade the switch, or write keep")


def tables(wanted: Settings) -> Tables:
    certificate, client_ca = (wanted.get(key) for key in _NAMES)
    if not (wanted.get(keys.GNMI) and certificate and client_ca):
        return {}
    files = {"ca_crt": f"{client_ca}.cer", "server_crt": f"{certificate}.cer", "server_key": f"{certificate}.key"}
    listener = {"client_auth": "true", "port": str(wanted.get(keys.GNMI_PORT) or PORT)}
    return {"GNMI": {"certs": {field: _FOLDER + file for field, file in files.items()}, "gnmi": listener}}


def _name(path: object) -> str:
    """A file elsewhere keeps its whole path."""
    match = re.fullmatch(rf"{_FOLDER}({_FILE_NAME})\.cer", str(path))
    return match[1] if match else str(path or "")


def _table(config: Config) -> str | None:
    """That of the server that runs. A file with no features shows a server by its table."""
    features = config.tables.get("FEATURE")
    running = [
        table
        for feature, table in _TABLES.items()
        if (config.row("FEATURE", feature).get("state") in ("enabled", "always_enabled"))
        or (not features and table in config.tables)
    ]
    return min(running, key=lambda table: table not in config.tables, default=None)


def _server(config: Config, table: str) -> Server:
    listener = Entry(config.row(table, "gnmi"), (table, "gnmi"))
    files = config.row(table, "certs") or config.row("DEVICE_METADATA", "x509")
    client_ca = _name(files.get("ca_crt")) if listener.fields.get("client_auth") == "true" else ""
    port = listener.number("port", _UNCONFIGURED_PORT, range(1 << 16))
    return Server(port, bool(files), _name(files.get("server_crt")), client_ca=client_ca)


def read(port: PortView) -> None:
    table = _table(port.config)
    try:
        server = _server(port.config, table) if table else None
    except UnreadableError as error:
        port.unread(keys.TELEMETRY, error)
        return
    for key, value in telemetry.values_of(server).items():
        port.set(key, value, (table,) if table in port.config.tables and table else ("FEATURE",))


def after_reboot(config: Config, wanted: Settings) -> dict[Key[Any], str]:
    """What a person must do. No one is told to replace a server that has been set up with TLS."""
    if not wanted.owned():
        return {}
    try:
        server = _server(config, table) if (table := _table(config)) else None
    except UnreadableError as error:
        raise CannotChangeError(f"the gNMI server cannot be read: {error}") from None
    if telemetry.holds(wanted, server):
        return {}
    if wanted.get(keys.GNMI) and server and server.tls:
        telemetry.require_free(wanted, server)
    return dict.fromkeys(wanted.owned(), _START if wanted.get(keys.GNMI) else _STOP)
