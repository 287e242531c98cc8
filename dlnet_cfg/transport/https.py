"""HTTPS to a device, verified unless its login says otherwise."""

import io
import socket
import ssl
import time
from functools import cache
from http.client import HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

from dlnet_cfg.transport import replies
from dlnet_cfg.transport.errors import UnreachableError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.sockets import cause, open_socket

_BLOCK = 1 << 20


@cache
def _context(ca: Path | None, verify: bool) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise UnreachableError(f"cannot load the ca file {ca}: {cause(error)}") from None
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def tls_context(login: Login) -> ssl.SSLContext:
    """Shared between connections, since loading the system's authorities costs more than a request."""
    return _context(login.ca, login.verify)


class _Reply(io.RawIOBase):
    """One reply's bytes, headers included. A socket's timeout starts anew with every byte; here it is for them all."""

    def __init__(self, stream: socket.socket) -> None:
        self._stream, self._file = stream, stream.makefile("rb", buffering=0)
        self._timeout = stream.gettimeout() or 0
        self._deadline = time.monotonic() + self._timeout
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._stream.settimeout(left)
        try:
            count = self._file.readinto(buffer) or 0
        finally:
            self._stream.settimeout(self._timeout)
        self._size += count
        if self._size > replies.MOST_BYTES:
            raise replies.TooLargeError
        return count

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp.close()
        self.fp = io.BufferedReader(_Reply(sock))

    def begin(self) -> None:
        super().begin()
        if (self.length or 0) > replies.MOST_BYTES:
            raise replies.TooLargeError
        # Requests ask for no compression, so nothing is ever unpacked.
        if self.getheader("Content-Encoding", "identity").lower() != "identity":
            raise UnreachableError("the reply is compressed, which was not asked for")

    def read(self, amt: int | None = None) -> bytes:
        if amt is not None or not self.chunked:
            return super().read(amt)
        # Read whole, a chunk is given as much memory as it claims.
        return b"".join(iter(lambda: self.read(_BLOCK), b""))


class _Connection(HTTPSConnection):
    response_class = _Response

    def __init__(self, login: Login, port: int) -> None:
        super().__init__(login.address, port, timeout=login.timeout, context=tls_context(login))
        self._login = login

    def connect(self) -> None:
        stream = open_socket(self._login, self.port)
        try:
            self.sock = tls_context(self._login).wrap_socket(stream, server_hostname=self.host)
        except ssl.SSLCertVerificationError as error:
            raise UnreachableError(f"the certificate of {self.host} is not trusted: {error.verify_message}") from None
        except OSError as error:
            raise UnreachableError(f"no TLS session with {self.host} port {self.port}: {cause(error)}") from None


def connection(login: Login, default_port: int) -> HTTPSConnection:
    """Connects on each request after a close, through the jump host if there is one. Raises UnreachableError."""
    return _Connection(login, login.port or default_port)
