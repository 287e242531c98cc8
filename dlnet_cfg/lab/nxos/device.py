"""The NX-OS switch as a device of the lab."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.credentials import USER
from dlnet_cfg.lab.device import Site
from dlnet_cfg.lab.forwarding import Forwarding
from dlnet_cfg.lab.https import HttpsServer, Request, Response
from dlnet_cfg.lab.nxos import nxapi, ports, status
from dlnet_cfg.lab.nxos.shell import Shell
from dlnet_cfg.lab.nxos.switch import Switch
from dlnet_cfg.lab.switching import SwitchDevice, cables
from dlnet_cfg.lab.syntax import CommandError


class NxosSwitch(SwitchDevice):
    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        self._switch = Switch(spec, cables(spec, site))
        super().__init__(spec, site, self._switch)
        self._show = partial(status.show, self, self._switch)
        self._server = HttpsServer(self, self._serve)

    async def listen(self) -> int:
        return await self._server.listen()

    async def close(self) -> None:
        await self._server.close()

    async def execute(self, text: str) -> str:
        shell = Shell(self._switch, self._show)
        printed = []
        try:
            for line in text.splitlines():
                try:
                    printed.append(str(shell.run(line) or ""))
                except CommandError as error:
                    raise CommandError(f"{line.strip()}: {error}") from None
        finally:
            self._follow_config()
        if shell.wrote:
            self._switch.startup = self._switch.running.copy()
        return "".join(printed)

    async def reboot(self) -> None:
        self._switch.running, self._switch.booted = self._switch.startup.copy(), self._switch.startup.copy()
        self._follow_config()

    def forwarding(self) -> Mapping[str, Forwarding]:
        cabled = self._switch.hardware.cabled
        return {port.name: ports.forwarding(self._switch.running, name) for name, port in cabled.items()}

    def _serve(self, request: Request) -> Response | None:
        if (request.method, request.path) != ("POST", nxapi.PATH):
            return Response(HTTPStatus.NOT_FOUND)
        before = self.running_config() if self._faults else None
        shell = Shell(self._switch, self._show, self.verdict(), can_undo=self.can_undo, admin=self._is_admin())
        replies = nxapi.answer(request.body, shell)
        if shell.wrote:
            self.writes += 1
            self._follow_config()
            if self.withholds_reply and self.running_config() != before:
                return None
        code = HTTPStatus.INTERNAL_SERVER_ERROR if any("error" in reply for reply in replies) else HTTPStatus.OK
        return Response(code, json.dumps(replies[0] if len(replies) == 1 else replies).encode())

    def _is_admin(self) -> bool:
        """The last role given to the lab's user decides."""
        lines = [key.split() for key in self._switch.running.entries if key.startswith(f"username {USER} ")]
        roles = [words[-1] for words in lines if words[-2] == "role"]
        return roles[-1:] != ["network-operator"]

    def _link_settings(self) -> dict[str, tuple[str, str]]:
        found = {p.name: ports.settings(self._switch.running, n) for n, p in self._switch.hardware.cabled.items()}
        return {name: (port.line("speed"), port.line("mtu")) for name, port in found.items()}
