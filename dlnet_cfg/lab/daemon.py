"""The lab's background process. It reads a blueprint from stdin and says on stdout whether it started.

The control channel is a loopback port that takes one JSON line and answers with one. Each request carries a token
that only the folder's owner can read; unlike a Unix socket, that works however long the folder's path is.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import resource
import secrets
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from dlnet_cfg.lab.blueprint import Blueprint
from dlnet_cfg.lab.device import LOOPBACK
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.folder import Folder, write_private
from dlnet_cfg.lab.lab import Lab

_MAX_REQUEST = 16 << 20
_WATCH_SECONDS = 2
_DESCRIPTORS = 8192


class Daemon:
    def __init__(self, blueprint: Blueprint, folder: Folder, lock: int) -> None:
        self._folder = folder
        self._lock = lock
        self._lab = lab = Lab(blueprint, folder)
        self._token = secrets.token_hex()
        self._stopping = asyncio.Event()
        actions = (lab.execute, lab.fault, lab.swap, lab.restart_jobs, lab.reboot, self.down)
        commands = (lab.show, lab.traffic, lab.writes, *actions)
        self._commands: dict[str, Callable[..., Awaitable[Any]]] = {each.__name__: each for each in commands}

    async def run(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stopping.set)
        try:
            await self._lab.start()
            server = await asyncio.start_server(self._converse, LOOPBACK, 0, limit=_MAX_REQUEST)
            control = {"address": server.sockets[0].getsockname(), "token": self._token, "pid": os.getpid()}
            write_private(self._folder.control, json.dumps(control).encode())
            _report({"result": None})
            while not self._stopping.is_set() and self._has_folder():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), _WATCH_SECONDS)
        finally:
            await self._lab.close()

    async def down(self) -> None:
        self._stopping.set()

    def _has_folder(self) -> bool:
        """Once its folder is deleted nobody could take the lab down, so it goes by itself."""
        return os.fstat(self._lock).st_nlink > 0

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError):  # not one of our clients
            token, _, request = (await reader.readline()).partition(b" ")
            if secrets.compare_digest(token, self._token.encode()):
                writer.write(json.dumps(await self._answer(**json.loads(request))).encode())
                await writer.drain()

    async def _answer(self, command: str, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": await self._commands[command](**arguments)}
        except Exception as error:
            return _failure(error, self._folder)


def _failure(error: Exception, folder: Folder) -> dict[str, Any]:
    if isinstance(error, LabError):
        return {"error": str(error)}
    traceback.print_exception(error)
    return {"error": f"the lab failed: {error!r}; see {folder.log}"}


def _report(outcome: dict[str, Any]) -> None:
    """Tell `up`, and let go of its pipe."""
    with contextlib.suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), json.dumps(outcome).encode())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _DESCRIPTORS:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(_DESCRIPTORS, hard) if hard > 0 else _DESCRIPTORS, hard))


def main() -> None:
    folder, lock = Folder(sys.argv[1]), int(sys.argv[2])
    blueprint = Blueprint.from_json(sys.stdin.read())
    if os.fork():  # the caller reaps this one now, and is left with no child to wait for
        os._exit(0)
    os.setsid()
    os.set_inheritable(lock, False)
    _allow_many_sockets()
    try:
        asyncio.run(Daemon(blueprint, folder, lock).run())
    except Exception as error:
        _report(_failure(error, folder))
    sys.stderr.flush()
    os.killpg(os.getpid(), signal.SIGKILL)  # this process, and any child that a device left behind


if __name__ == "__main__":
    main()
