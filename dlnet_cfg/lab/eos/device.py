"""The EOS switch as a device of the lab."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.device import Site
from dlnet_cfg.lab.eos import eapi, ports
from dlnet_cfg.lab.eos.hardware import DEFAULT_RELEASE
from dlnet_cfg.lab.eos.shell import Shell
from dlnet_cfg.lab.eos.status import Status
from dlnet_cfg.lab.eos.switch import Switch
from dlnet_cfg.lab.forwarding import Forwarding
from dlnet_cfg.lab.https import HttpsServer, Request, Response
from dlnet_cfg.lab.switching import TimedSwitchDevice, Timer, cables

# They report a pending commit timer differently, so a lab whose blueprint names no release has both.
_RELEASES = (DEFAULT_RELEASE, "4.31.5M")


class EosSwitch(TimedSwitchDevice):
    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        release = spec.release or _RELEASES[site.index % len(_RELEASES)]
        self._switch = Switch(replace(spec, release=release), cables(spec, site))
        self._store, self._hardware = self._switch.store, self._switch.hardware
        super().__init__(spec, site, self._switch)
        self._status = Status(self, self._switch).commands()
        self._server = HttpsServer(self, self._serve)

    async def listen(self) -> int:
        return await self._server.listen()

    async def close(self) -> None:
        self._stop_alarm()
        await self._server.close()

    async def execute(self, text: str) -> str:
        shell = Shell(self._store, self._hardware, self._status)
        try:
            output = shell.type_in(text.splitlines())
            if shell.wrote:
                self._store.save(self._store.running)
            return output
        finally:
            self._follow_config()

    async def reboot(self) -> None:
        self._store.boot()
        self._follow_config()

    def forwarding(self) -> Mapping[str, Forwarding]:
        cabled = self._hardware.cabled
        return {cabled[name].name: state for name, state in ports.forwarding(self._store.running, cabled).items()}

    def _serve(self, request: Request) -> Response | None:
        if (request.method, request.path) != ("POST", eapi.PATH):
            return Response(HTTPStatus.NOT_FOUND)
        before = self._store.running.copy() if self._faults else None
        shell = Shell(self._store, self._hardware, self._status, self.verdict(), self.can_undo)
        answer = eapi.answer(request.body, shell)
        if shell.wrote:
            self.writes += 1
            self._follow_config()
            if self.withholds_reply and self._store.running != before:
                return None
        return Response(HTTPStatus.OK, json.dumps(answer).encode())

    def _timer(self) -> Timer | None:
        return self._store.timer

    def _end_timer(self, *, revert: bool) -> None:
        self._store.end_timer(revert=revert)

    def _link_settings(self) -> dict[str, tuple[str, str]]:
        sections = {p.name: self._store.running.section(f"interface {n}") for n, p in self._hardware.cabled.items()}
        return {name: (port.line("speed"), port.line("error-correction encoding")) for name, port in sections.items()}
