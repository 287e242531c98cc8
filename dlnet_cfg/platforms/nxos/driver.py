"""NX-OS through NAPALM, over NX-API.

NAPALM reads and carries the commands. Its commit and rollback are not used: they save at once, overwrite the one
checkpoint that all of its users share, and take a failed rollback for a success.
"""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, NamedTuple

from napalm.nxapi_plumbing import Device as NxapiDevice
from napalm.nxapi_plumbing import NXAPICommandError, NXAPIError, RPCClient
from napalm.nxos import NXOSDriver

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.driver import OUR_NAME, Connect, Driver, Status, checked_name
from dlnet_cfg.platforms.nxos import capture, counters, tree
from dlnet_cfg.platforms.nxos.commands import after_refusal
from dlnet_cfg.platforms.switch_health import of_ports
from dlnet_cfg.transport import https
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.sockets import cause

_PORT = 443
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, AssertionError, RecursionError)
_FAILED = re.compile(r"ERROR|[Ff]ailed|denied")


class _Reply(NamedTuple):
    """What NAPALM's client reads of a response."""

    text: str


class _CommandError(RefusedError):
    def __init__(self, error: NXAPICommandError, position: int) -> None:
        super().__init__(f"the switch refused `{error.command}`: {_brief(error.message)}")
        self.position = position


class _Client(RPCClient):  # type: ignore[misc]
    """NAPALM's client over our own connection, which verifies TLS, knows the jump host and heeds no proxy variable."""

    def __init__(self, login: Login, password: str) -> None:
        super().__init__(login.address, login.user, password)
        self.connection = https.connection(login, _PORT)
        self.headers["authorization"] = "Basic " + base64.b64encode(f"{login.user}:{password}".encode()).decode()

    def _send_request(self, commands: list[str], method: str) -> _Reply:
        try:
            self.connection.request("POST", "/ins", self._build_payload(commands, method).encode(), self.headers)
            response = self.connection.getresponse()
            text = response.read().decode(errors="replace")
        finally:
            self.connection.close()
        if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise UnreachableError(f"{self.connection.host} did not accept the login of {self.username}")
        return _Reply(text)

    def _error_check(self, command_response: dict[str, Any]) -> None:
        """The same command may be sent many times, and NAPALM does not say which was refused."""
        try:
            super()._error_check(command_response)
        except NXAPICommandError as error:
            raise _CommandError(error, int(command_response.get("id") or 1) - 1) from None


def _brief(reply: str) -> str:
    """Only the last line: those before it may be someone's configuration."""
    return (reply.strip().splitlines() or ["no reply"])[-1][:200]


class NxosDriver(Driver):
    def __init__(self, device: Device, login: Login) -> None:
        self._device, self._login = device, login
        password = login.password()
        if password is None:
            raise UnreachableError("NX-API needs a password: give password_env or password_file in the access file")
        self._client = _Client(login, password)
        self._api = NxapiDevice(login.address, login.user, password, "https")
        self._api.api = self._client
        # NAPALM's `open` would make a connection of its own.
        self._napalm = NXOSDriver(login.address, login.user, password)
        self._napalm.device = self._api
        with self._talking():
            self._api.show("show hostname")

    @contextmanager
    def _talking(self) -> Iterator[None]:
        address = self._login.address
        try:
            yield
        except TimeoutError:
            raise UnreachableError(f"{address} did not answer within {self._login.timeout:g} s") from None
        except OSError as error:
            raise UnreachableError(f"the connection to {address} was lost: {cause(error)}") from None
        except (HTTPException, NXAPIError, *_MALFORMED):
            message = f"the answer from {address} is cut short, or is not NX-API; is `feature nxapi` on?"
            raise UnreachableError(message) from None

    def _text(self, *commands: str) -> str:
        """The last command's reply."""
        with self._talking():
            return str(self._api.show_list(list(commands), raw_text=True)[len(commands) - 1]["result"] or "")

    def _config(self, which: str) -> str:
        """A permission error comes back as if it were the configuration."""
        with self._talking():
            text: str = self._napalm.get_config(retrieve=which)[which]
        try:
            if capture.read(which, text).printed or re.search(r"^version [0-9]", text, re.M):
                return text
        except InputError as error:
            raise RefusedError(f"`show {which}-config`: {error.findings[0].message}") from None
        if which == "startup":
            return ""  # a switch that was never saved says so
        raise RefusedError(f"`show running-config` gave no configuration; check the role of {self._login.user}")

    def read(self) -> Capture:
        text = self._config("running")
        outputs = {f"{self._device.name}:running-config": text}
        if tree.DLB_PORTS in text:
            with suppress(RefusedError):
                outputs[capture.PENDING] = self._text(capture.PENDING)
        return outputs

    def startup(self) -> Capture:
        text = self._config("startup")
        if not text:
            raise RefusedError("`show startup-config` gave no configuration; it was never saved, or may not be read")
        return {f"{self._device.name}:startup-config": text}

    def pending(self) -> tuple[str, ...]:
        return ()

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        with self._talking():
            return lldp.from_data(self._api.show("show lldp neighbors detail"))

    def status(self) -> Status:
        running, startup = (capture.digest(self._config(which)) for which in ("running", "startup"))
        return Status(unsaved=running != startup, saved_digest=startup)

    def counters(self) -> Mapping[str, Counters]:
        replies = []
        for command in counters.GATE_COMMANDS:
            with suppress(RefusedError), self._talking():
                replies.append(self._api.show(command))
        return of_ports(counters.read(replies), self._device.ports)

    def probe(self) -> Capture:
        """The queues are asked for as text, the only form in which their ingress side is known."""
        outputs = {}
        for command in counters.COMMANDS:
            with suppress(RefusedError), self._talking():
                reply = self._api.show(command, raw_text=command == counters.QUEUING)
                outputs[command] = reply if isinstance(reply, str) else json.dumps(reply)
        return outputs

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        """There is no timer to arm: each command is final as it arrives."""
        left = list(commands)
        while left:
            try:
                with self._talking():
                    self._api.config_list([command.strip() for command in left])
                return
            except _CommandError as error:
                rest = after_refusal(left, error.position) if error.position < len(left) else None
                if rest is None:
                    raise
                left = rest

    def confirm(self, transaction: str) -> None:
        """Nothing is ever pending."""

    def abort(self, transaction: str) -> None:
        """Nothing is ever pending."""

    def save(self, commands: Sequence[str]) -> None:
        if commands:
            reply = self._text(*commands)
            if self.status().unsaved:
                raise RefusedError(f"the startup configuration still differs after saving: {_brief(reply)}")

    def _files(self) -> list[str]:
        return self._text("dir bootflash:").split()

    def checkpoint(self, name: str) -> bool:
        reply = self._text("terminal dont-ask", f"checkpoint file bootflash:{checked_name(name)}")
        if _FAILED.search(reply) or name not in self._files():
            raise RefusedError(f"the checkpoint was not written: {_brief(reply)}")
        return True

    def restore(self, name: str) -> None:
        reply = self._text("terminal dont-ask", f"rollback running-config file bootflash:{checked_name(name)}")
        if not re.search("Rollback completed|Rollback Patch is Empty", reply) or "Rollback failed" in reply:
            raise RefusedError(f"the rollback to {name} failed: {_brief(reply)}")

    def release(self, run: str) -> None:
        checked_name(run)
        if files := [name for name in self._files() if name.startswith(run) and OUR_NAME.fullmatch(name)]:
            self._text(*(f"delete bootflash:{name} no-prompt" for name in files))

    def close(self) -> None:
        self._client.connection.close()


CONNECT: Connect = NxosDriver
