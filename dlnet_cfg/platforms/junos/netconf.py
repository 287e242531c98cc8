"""NAPALM's Junos driver on a connection of our own, which checks the host key and knows the jump host.

NAPALM has no option for either, and PyEZ would let the user's SSH config change the port and the user.
"""

import logging
import os
from typing import Any

import paramiko
from jnpr.junos import Device  # type: ignore[import-untyped]
from napalm.junos import JunOSDriver
from ncclient import NCClientError  # type: ignore[import-untyped]
from ncclient.manager import Manager, make_device_handler  # type: ignore[import-untyped]
from ncclient.transport import SSHSession, TransportError  # type: ignore[import-untyped]

from dlnet_cfg.transport import replies
from dlnet_cfg.transport.errors import UnreachableError
from dlnet_cfg.transport.host_keys import HostKeyPolicy
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.sockets import cause, open_socket, patience

# ncclient logs whole requests and replies, configs included.
logging.getLogger("ncclient").setLevel(logging.CRITICAL)

_PORT = 22
_BLOCK = 64 << 10
_FAILURES = (paramiko.SSHException, NCClientError, OSError, EOFError, ValueError)


def _log_in(login: Login) -> paramiko.SSHClient:
    port = login.port or _PORT
    policy, password = HostKeyPolicy(login, login.address, port), login.password()
    if login.key_file and not login.key_file.is_file():
        raise UnreachableError(f"key_file {login.key_file} does not exist")
    client, stream = paramiko.SSHClient(), open_socket(login, port)
    client.set_missing_host_key_policy(policy)
    try:
        client.connect(
            login.address,
            port,
            login.user,
            password,
            key_filename=str(login.key_file) if login.key_file else None,
            allow_agent=login.key_file is not None or password is None,
            look_for_keys=False,
            sock=stream,
            timeout=login.timeout,
            banner_timeout=login.timeout,
            auth_timeout=login.timeout,
            disabled_algorithms=policy.disabled_algorithms(),
        )
    except (*_FAILURES, UnreachableError) as error:
        client.close()
        stream.close()
        if isinstance(error, paramiko.AuthenticationException):
            raise UnreachableError(f"{login.address} refused the login of {login.user}") from None
        raise UnreachableError(f"no SSH session: {cause(error)}") from None
    return client


class _TooLargeError(replies.TooLargeError, TransportError):  # type: ignore[misc]
    """PyEZ takes it for a lost connection."""


class _Session(SSHSession):  # type: ignore[misc]
    _gathered = 0  # bytes of the reply that is on its way; ncclient sets no limit

    def _transport_read(self) -> bytes:
        data: bytes = self._channel.recv(_BLOCK)
        self._gathered += len(data)
        if self._gathered > replies.MOST_BYTES:
            raise _TooLargeError
        return data

    def _dispatch_message(self, raw: str) -> None:
        self._gathered = 0
        super()._dispatch_message(raw)

    def begin(self, client: paramiko.SSHClient, timeout: float) -> None:
        """What ncclient does once it has logged in."""
        self._transport = transport = client.get_transport()
        assert transport is not None
        self._connected = True
        self._channel = transport.open_session(timeout=timeout)
        self._channel.invoke_subsystem("netconf")
        self._post_connect(timeout)
        self.parser = self._device_handler.get_xml_parser(self)


class _Device(Device):  # type: ignore[misc]
    def __init__(self, login: Login) -> None:
        super().__init__(login.address, user=login.user, ssh_config=os.devnull, gather_facts=False)
        self._login = login
        self._client: paramiko.SSHClient | None = None

    def open(self, **_: Any) -> None:
        login = self._login
        self._client = _log_in(login)
        handler = make_device_handler({"name": "junos", "local": False})
        session = _Session(handler)
        try:
            # paramiko waits without limit for the reply to a subsystem request; closing ends that wait.
            with patience(2 * login.timeout, self.close):
                session.begin(self._client, login.timeout)
        except _TooLargeError:
            self.close()
            raise
        except _FAILURES:
            self.close()
            raise UnreachableError(f"{login.address} does not answer NETCONF; is `netconf ssh` configured?") from None
        self._conn = Manager(session, handler, timeout=login.timeout)
        self._nc_transform = self._norm_transform = self.transform
        self.connected = True

    def close(self) -> None:
        """Waits for no reply. A session that ends gives up its lock, and what it has not committed."""
        self.connected = False
        if self._client:
            self._client.close()


def connect(login: Login) -> JunOSDriver:
    options = {
        "ssh_config_file": os.devnull,
        "lock_disable": True,  # we hold the lock over more than a load and its commit
        "ignore_warning": True,  # errors still raise, and every change is read back
    }
    driver = JunOSDriver(login.address, login.user, None, max(1, round(login.timeout)), options)
    driver.device = _Device(login)
    driver.open()
    return driver
