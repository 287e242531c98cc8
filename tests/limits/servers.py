"""Devices on loopback that misbehave, and that note every password and request which reaches them."""

import asyncio
import contextlib
import gzip
import ipaddress
import json
import logging
import ssl
import threading
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import asyncssh
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support import MIXED

logging.getLogger("asyncio").setLevel(logging.ERROR)  # it warns of each write to a client that has hung up

# A device of each platform in MIXED.
OVER_HTTPS = {"eos": "leaf1", "nxos": "spine1", "cumulus": "leaf3"}
OVER_SSH = {"junos": "spine2", "sonic": "leaf2", "mlx5": "gpu1", "bnxt": "gpu3", "ionic": "gpu5"}
DEVICES = OVER_HTTPS | OVER_SSH
PASSWORD = "correct-horse"

_OK = b"HTTP/1.1 200 OK\r\n"
_CHUNKED = _OK + b"Transfer-Encoding: chunked\r\n\r\n"
_MEBIBYTE = b" " * (1 << 20)
_END = b"]]>]]>"
_HELLO = (
    b'<hello xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"><capabilities><capability>urn:ietf:params:netconf:base:%s'
    b"</capability></capabilities><session-id>1</session-id></hello>" + _END
)
_ENTITIES = b'<!DOCTYPE a [<!ENTITY e0 "x">%s]><rpc-reply a="&e10;"/>' % b"".join(
    b'<!ENTITY e%d "%s">' % (at + 1, b"&e%d;" % at * 10) for at in range(10)
)


class Answer(NamedTuple):
    """`first`, and then `again` for ever."""

    said: str  # a part of what the user must be told
    first: bytes = b""
    again: bytes = b""
    pause: float = 0
    hello: bytes = b""  # sent before any request
    stream: str = "stdout"
    timeout: float = 20


def trickle(said, first=b"", **more):
    return Answer(said, first, b" ", 0.05, timeout=0.5, **more)


def _whole(body, header=b""):
    return _OK + header + b"Content-Length: %d\r\n\r\n" % len(body) + body


HTTP = {
    "an endless body": Answer("larger than the limit", _OK + b"\r\n", _MEBIBYTE),
    "endless chunks": Answer("larger than the limit", _CHUNKED, b"100000\r\n" + _MEBIBYTE + b"\r\n"),
    "one vast chunk": Answer("larger than the limit", _CHUNKED + b"ffffffffff\r\n", _MEBIBYTE),
    "a vast length": Answer("larger than the limit", _OK + b"Content-Length: 999999999999\r\n\r\n"),
    "a compressed body": Answer("compressed", _whole(gzip.compress(_MEBIBYTE) * 2000, b"Content-Encoding: gzip\r\n")),
    "deep JSON": Answer("is not", _whole(b"[" * 200_000)),
    "a trickle of headers": trickle("did not answer within", _OK + b"Server:"),
    "a trickle of body": trickle("did not answer within", _OK + b"\r\n"),
}
SHELL = {
    "endless output": Answer("larger than the limit", again=_MEBIBYTE),
    "endless errors": Answer("larger than the limit", again=_MEBIBYTE, stream="stderr"),
    "a trickle of output": trickle("no answer in"),
}
NETCONF = {
    "an endless hello": Answer("larger than the limit", again=_MEBIBYTE),
    "an endless reply": Answer("larger than the limit", again=_MEBIBYTE, hello=_HELLO % b"1.0"),
    "endless chunks": Answer("larger than the limit", again=b"\n#32768\n" + b" " * 32768, hello=_HELLO % b"1.1"),
    "an entity bomb": Answer("did not answer within", _ENTITIES + _END, hello=_HELLO % b"1.0", timeout=1),
    "a trickle of hello": trickle("does not answer NETCONF"),
    "a trickle of reply": trickle("did not answer within", hello=_HELLO % b"1.0"),
}
# By platform and name. The hosts of every family share one driver.
ANSWERS = {
    (platform, name): answer
    for platforms, answers in ((OVER_HTTPS, HTTP), (("sonic", "mlx5"), SHELL), (("junos",), NETCONF))
    for platform in platforms
    for name, answer in answers.items()
}


def certificate(path, address="127.0.0.1", days=1):
    """Writes a self-signed certificate, and returns the context of a server that presents it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(30), now + timedelta(days))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path.write_bytes(made.public_bytes(pem))
    path.with_suffix(".key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, path.with_suffix(".key"))
    return context


def known(port, key):
    return f"[127.0.0.1]:{port} {key.export_public_key().decode()}"


async def _send(writer, answer):
    writer.write(answer.first)
    while answer.again and not writer.is_closing():
        writer.write(answer.again)
        await writer.drain()
        await asyncio.sleep(answer.pause)
    await asyncio.Event().wait()


class Servers:
    """Each method opens a port of its own, and returns it."""

    def __init__(self, folder):
        self.folder = folder
        self.heard = []  # requests and logins
        self.host_key = asyncssh.generate_private_key("ssh-ed25519")
        self._loop, self._servers = asyncio.new_event_loop(), []
        self._loop.set_exception_handler(lambda *_: None)  # the clients hang up on purpose
        self._thread = threading.Thread(target=self._loop.run_forever)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self):
        for server in self._servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _run(self, job):
        async def run():
            return await job

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()

    def _port(self, starting):
        self._servers.append(self._run(starting))
        return self._servers[-1].sockets[0].getsockname()[1]

    def plain(self, answer, tls=None):
        async def serve(reader, writer):
            with contextlib.closing(writer):
                if request := await reader.read(1 << 16):
                    self.heard.append(request)
                    await _send(writer, answer)

        return self._port(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls))

    def ssh(self, answer, forwards=()):
        """It takes any password or key. As a jump host it reaches the loopback ports in `forwards`, and no other."""
        heard = self.heard

        class Server(asyncssh.SSHServer):
            def begin_auth(self, user):
                heard.append(user)
                return True

            def password_auth_supported(self):
                return True

            def validate_password(self, _, password):
                heard.append(password)
                return True

            def public_key_auth_supported(self):
                return bool(forwards)

            def validate_public_key(self, *_):
                return True

            def connection_requested(self, host, port, *_):
                return host == "127.0.0.1" and port in forwards

        async def serve(process):
            if process.command or process.subsystem:
                if answer.hello:
                    process.stdout.write(answer.hello)
                    await process.stdin.readuntil(b"rpc>")
                await _send(getattr(process, answer.stream), answer)
            await process.stdin.read()

        options = {"server_host_keys": [self.host_key], "process_factory": serve, "encoding": None}
        return self._port(asyncssh.create_server(Server, "127.0.0.1", 0, **options))

    def access(self, port, **settings):
        """An access file that leads every device to that port, and trusts it unless the settings say otherwise."""
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / f"known-{port}").write_text(known(port, self.host_key))
        given = {"address": "127.0.0.1", "port": port, "user": "admin", "password_file": "password"}
        given |= {"known_hosts": f"known-{port}", "ca": "ca.pem"} | settings
        path = self.folder / "access.yaml"
        path.write_text(json.dumps({"version": 1, "defaults": given, "devices": [{"match": "leaf1"}]}, default=str))
        return path

    def answering(self, platform, answer):
        """The access file for a trusted device that gives this answer."""
        tls = certificate(self.folder / f"ca-{len(self._servers)}.pem")
        ca = f"ca-{len(self._servers)}.pem"
        port = self.plain(answer, tls) if platform in OVER_HTTPS else self.ssh(answer)
        return self.access(port, ca=ca, timeout=answer.timeout)


def diff(platform, access):
    return ["diff", MIXED, "--access", access, "--limit", DEVICES[platform]]
