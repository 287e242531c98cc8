"""A TCP stream to a device, direct or through its jump host."""

import contextlib
import logging
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator

import paramiko

from dlnet_cfg.transport.errors import UnreachableError
from dlnet_cfg.transport.host_keys import HostKeyPolicy
from dlnet_cfg.transport.login import Jump, Login

# With no handler, paramiko's thread prints a traceback for every connection that drops.
logging.getLogger("paramiko").addHandler(logging.NullHandler())

_jumps: dict[tuple[object, ...], paramiko.SSHClient] = {}
_failed_jumps: dict[tuple[object, ...], tuple[float, str]] = {}  # when and why
_jumps_lock = threading.Lock()


def cause(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error).strip() or type(error).__name__


@contextlib.contextmanager
def patience(seconds: float, give_up: Callable[[], object]) -> Iterator[None]:
    """Calls `give_up`, from another thread, if the block is still running after that long."""
    guard = threading.Timer(seconds, give_up)
    guard.daemon = True
    guard.start()
    try:
        yield
    finally:
        guard.cancel()


def cut(stream: socket.socket) -> None:
    """Unlike closing, this wakes a thread that is waiting on the stream."""
    with contextlib.suppress(OSError):
        stream.shutdown(socket.SHUT_RDWR)


def open_socket(login: Login, port: int) -> socket.socket:
    if login.jump:
        return _tunnel(login, login.jump, port)
    return _direct(login.address, port, login.timeout)


def _direct(address: str, port: int, timeout: float) -> socket.socket:
    try:
        stream = socket.create_connection((address, port), timeout)
    except (OSError, UnicodeError) as error:
        raise UnreachableError(f"cannot connect to {address} port {port}: {cause(error)}") from None
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return stream


def _jump_transport(login: Login, jump: Jump) -> paramiko.Transport:
    """One connection carries every tunnel: sshd turns away a burst of logins."""
    identity = (jump, login.key_file, login.known_hosts, login.verify)
    asked = time.monotonic()
    with _jumps_lock:
        # Those who waited for a login share its failure, or each would wait out the timeout in turn.
        if (failure := _failed_jumps.get(identity)) and failure[0] > asked:
            raise UnreachableError(failure[1])
        client = _jumps.get(identity)
        transport = client.get_transport() if client else None
        if transport is None or not transport.is_active():
            try:
                _jumps[identity] = client = _log_in(login, jump)
            except UnreachableError as error:
                _failed_jumps[identity] = time.monotonic(), str(error)
                raise
            transport = client.get_transport()
        assert transport is not None
        return transport


def _log_in(login: Login, jump: Jump) -> paramiko.SSHClient:
    policy = HostKeyPolicy(login, jump.address, jump.port)
    client = paramiko.SSHClient()
    client.set_missing_host_key_policy(policy)
    try:
        # Keys or the agent only: the devices' password is not the jump host's to see.
        client.connect(
            jump.address,
            jump.port,
            jump.user,
            key_filename=str(login.key_file) if login.key_file else None,
            look_for_keys=login.key_file is None,
            sock=_direct(jump.address, jump.port, login.timeout),
            timeout=login.timeout,
            banner_timeout=login.timeout,
            auth_timeout=login.timeout,
            disabled_algorithms=policy.disabled_algorithms(),
        )
    except (paramiko.SSHException, OSError, EOFError, ValueError, UnreachableError) as error:
        client.close()
        raise UnreachableError(f"jump host {jump.address}: {cause(error)}") from None
    return client


def _tunnel(login: Login, jump: Jump, port: int) -> socket.socket:
    transport = _jump_transport(login, jump)
    try:
        channel = transport.open_channel("direct-tcpip", (login.address, port), ("127.0.0.1", 0), timeout=login.timeout)
    except (paramiko.SSHException, OSError, EOFError) as error:
        raise UnreachableError(f"{jump.address} cannot reach {login.address} port {port}: {cause(error)}") from None
    # TLS needs a real descriptor, and a socket pair, unlike a forwarded port, is closed to the machine's other users.
    ours, theirs = socket.socketpair()
    ours.settimeout(login.timeout)
    threading.Thread(target=_pump, args=(theirs, channel), daemon=True).start()
    return ours


def _pump(stream: socket.socket, channel: paramiko.Channel) -> None:
    with stream, channel, selectors.DefaultSelector() as selector, contextlib.suppress(OSError, EOFError):
        selector.register(stream, selectors.EVENT_READ, (stream, channel))
        selector.register(channel, selectors.EVENT_READ, (channel, stream))
        while True:
            for ready, _ in selector.select():
                source, sink = ready.data
                if not (chunk := source.recv(65536)):
                    return
                sink.sendall(chunk)
