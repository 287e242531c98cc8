"""The Junos switch as a device of the lab: NETCONF over SSH."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Mapping
from contextlib import suppress

import asyncssh

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.device import Site
from dlnet_cfg.lab.forwarding import Forwarding
from dlnet_cfg.lab.junos.rpc import Conversation
from dlnet_cfg.lab.junos.status import Status
from dlnet_cfg.lab.junos.store import Session
from dlnet_cfg.lab.junos.switch import Switch
from dlnet_cfg.lab.linux.ssh import Process, listen
from dlnet_cfg.lab.switching import TimedSwitchDevice, Timer, cables

_END = b"]]>]]>"


class JunosSwitch(TimedSwitchDevice):
    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        self._switch = Switch(spec, cables(spec, site))
        self._store = self._switch.store
        super().__init__(spec, site, self._switch)
        self._status = Status(self, self._switch)
        self._listener: asyncssh.SSHAcceptor | None = None
        self._connections: set[asyncssh.SSHServerConnection] = set()
        self._session_numbers = itertools.count(1000)

    async def listen(self) -> int:
        self._listener = await listen(self, self._connections, self._serve)
        return self._listener.get_port()

    async def close(self) -> None:
        self._stop_alarm()
        if self._listener:
            self._listener.close()
        self._drop_connections()

    async def execute(self, text: str) -> str:
        try:
            return self._switch.configure(text)
        finally:
            self._follow_config()

    async def reboot(self) -> None:
        self._drop_connections()
        self._store.boot()
        self._status.booted = int(time.time())
        self._follow_config()

    def forwarding(self) -> Mapping[str, Forwarding]:
        return self._switch.forwarding()

    def changed(self) -> None:
        """A switch that is cut off loses its sessions, and their lock with them, once the last reply is out."""
        super().changed()
        if not self.reachable:
            for connection in self._connections:
                asyncio.get_running_loop().call_soon(connection.close)

    async def _serve(self, process: Process) -> None:
        session = Session(self.site.credentials.user, "netconf", next(self._session_numbers))
        try:
            with suppress(asyncssh.Error, OSError):  # the client has gone
                if process.subsystem == "netconf":
                    await self._converse(process, Conversation(self, self._store, self._status, session))
                process.exit(0 if process.subsystem == "netconf" else 1)
        finally:
            self._store.leave(session)

    async def _converse(self, process: Process, conversation: Conversation) -> None:
        process.stdout.write(conversation.hello().encode() + _END)
        received = b""
        while not conversation.closed and (chunk := await process.stdin.read(65536)):
            *messages, received = (received + chunk).split(_END)
            for message in messages:
                if not self.reachable:
                    return
                if reply := self._answer(conversation, message):
                    process.stdout.write(reply.encode() + _END)

    def _answer(self, conversation: Conversation, message: bytes) -> str | None:
        before, writes = self.running_config(), self.writes
        reply = conversation.answer(message)
        if self.writes != writes:
            self._follow_config()
        return None if self.withholds_reply and self.running_config() != before else reply

    def _timer(self) -> Timer | None:
        return self._store.timer

    def _end_timer(self, *, revert: bool) -> None:
        self._store.expire(revert=revert)

    def _link_settings(self) -> dict[str, tuple[int, int, str, str]]:
        """Those whose change deletes the interface and adds it again."""
        settings = {}
        for name, port in self._switch.ports().items():
            cage = self._store.effective.at("interfaces", name.partition(":")[0])
            settings[name] = (port.mtu, port.ip_mtu, cage.value("speed"), cage.value("number-of-sub-ports"))
        return settings

    def _drop_connections(self) -> None:
        for connection in list(self._connections):
            connection.abort()
