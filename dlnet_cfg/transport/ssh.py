"""Scripts on a Linux device, over the exec channels of a Netmiko connection."""

import contextlib
import selectors
import time
from typing import NamedTuple

import paramiko
from netmiko.exceptions import NetmikoAuthenticationException
from netmiko.linux.linux_ssh import LinuxSSH

from dlnet_cfg.transport import replies
from dlnet_cfg.transport.errors import UnreachableError
from dlnet_cfg.transport.host_keys import HostKeyPolicy
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.sockets import cause, cut, open_socket, patience

_LOGIN_STEPS = 3  # the keys, the login and the terminal, each with the timeout
_FAILURES = (paramiko.SSHException, OSError, EOFError)


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


def _password(login: Login) -> str | None:
    try:
        return login.password()
    except UnreachableError:
        if login.key_file is None:
            raise
        return None  # the password is often the switches', inherited from `defaults`


class Shell:
    """A terminal gives no exit status and mixes the two outputs, so Netmiko only logs in."""

    def __init__(self, login: Login) -> None:
        self._login = login
        port = login.port or 22
        policy = HostKeyPolicy(login, login.address, port)
        password = _password(login)
        if login.key_file and not login.key_file.is_file():
            raise UnreachableError(f"key_file {login.key_file} does not exist")
        stream = open_socket(login, port)
        self._connection = LinuxSSH(
            host=login.address,
            port=port,
            username=login.user,
            password=password,
            key_file=str(login.key_file) if login.key_file else None,
            allow_agent=login.key_file is not None or password is None,
            disabled_algorithms=policy.disabled_algorithms(),
            conn_timeout=login.timeout,
            auth_timeout=login.timeout,
            banner_timeout=login.timeout,
            sock=stream,
            auto_connect=False,
        )
        self._connection.key_policy = policy
        try:
            # paramiko waits without limit for the reply to a request for a terminal; cutting the stream ends that.
            with patience(_LOGIN_STEPS * login.timeout, lambda: cut(stream)):
                self._connection.establish_connection()
        except (*_FAILURES, ValueError, UnreachableError) as error:
            self.close()
            stream.close()
            if isinstance(error, NetmikoAuthenticationException):
                raise UnreachableError(f"{login.address} refused the login of {login.user}") from None
            raise UnreachableError(f"no SSH session: {cause(error.__context__ or error)}") from None

    def run(self, script: str, timeout: float | None = None) -> Result:
        """Runs a script as root. It travels on standard input, so that no shell sees it twice."""
        seconds = timeout or self._login.timeout
        client = self._connection.remote_conn_pre
        transport = client.get_transport() if client else None
        if transport is None:
            raise UnreachableError("the connection is closed")
        deadline = time.monotonic() + seconds
        try:
            # paramiko waits without limit for the reply to an exec request; closing the transport ends that wait.
            with patience(seconds, transport.close), transport.open_session(timeout=seconds) as channel:
                channel.exec_command("sudo -n sh -s")
                # A refusal by sudo closes the channel early, and its message is what we want.
                with contextlib.suppress(OSError):
                    # The shell reads a brace group whole before it runs any of it, so a cut-off script does nothing.
                    channel.sendall(f"{{\n{script}\n}} </dev/null\n".encode())
                    channel.shutdown_write()
                return _result(channel)
        except _FAILURES as error:
            late = time.monotonic() >= deadline
            raise UnreachableError(f"no answer in {seconds:g} s" if late else cause(error)) from None

    def close(self) -> None:
        with contextlib.suppress(*_FAILURES):
            self._connection.paramiko_cleanup()
        # `disconnect` would type `exit` and wait; with the session gone it only drops Netmiko's log filter.
        self._connection.disconnect()


def _result(channel: paramiko.Channel) -> Result:
    stdout, stderr = bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(channel, selectors.EVENT_READ)
        while True:
            ended = channel.eof_received or channel.closed
            if channel.recv_ready():
                stdout += channel.recv(replies.MOST_BYTES + 1)
            if channel.recv_stderr_ready():
                stderr += channel.recv_stderr(replies.MOST_BYTES + 1)
            if len(stdout) + len(stderr) > replies.MOST_BYTES:
                raise replies.TooLargeError
            if ended:
                break
            selector.select(1)
    status = channel.recv_exit_status()
    if status < 0:
        raise EOFError("the connection was lost")
    return Result(status, stdout.decode(errors="replace"), stderr.decode(errors="replace"))
