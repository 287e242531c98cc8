"""The Cumulus Linux switch as a device of the lab: the NVUE REST API."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.cumulus.editor import Editor
from dlnet_cfg.lab.cumulus.revisions import Revision
from dlnet_cfg.lab.cumulus.status import operational
from dlnet_cfg.lab.cumulus.switch import Switch
from dlnet_cfg.lab.cumulus.tree import NvueError, Path, Tree, branch, clone, difference, find
from dlnet_cfg.lab.device import Site, Verdict
from dlnet_cfg.lab.faults import Fault
from dlnet_cfg.lab.forwarding import Forwarding
from dlnet_cfg.lab.https import HttpsServer, Request, Response
from dlnet_cfg.lab.switching import TimedSwitchDevice, Timer

_APPLY_SECONDS = 0.03  # long enough that the reply to an apply comes first


class CumulusSwitch(TimedSwitchDevice):
    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        self._switch = Switch(spec)
        self._store = self._switch.store
        super().__init__(spec, site, self._switch)
        self._server = HttpsServer(self, self._serve)
        self._applying: dict[str, asyncio.TimerHandle] = {}

    async def listen(self) -> int:
        return await self._server.listen()

    async def close(self) -> None:
        self._stop_alarm()
        for handle in self._applying.values():
            handle.cancel()
        await self._server.close()

    async def execute(self, text: str) -> str:
        before = self._store.applied
        try:
            output = self._switch.configure(text)
            if self._store.applied is not before and not self._store.timer:
                self._store.save()
            return output
        finally:
            self._follow_config()

    async def reboot(self) -> None:
        while self._applying:
            name, handle = self._applying.popitem()
            handle.cancel()
            self._store.revisions[name].state = "apply_fail"
        self._store.boot()
        self._follow_config()

    def forwarding(self) -> Mapping[str, Forwarding]:
        return self._switch.forwarding()

    def _serve(self, request: Request) -> Response | None:
        url = urlsplit(request.path)
        root, *path = [unquote(word) for word in url.path.split("/") if word] or [""]
        before = self._store.applied
        try:
            body = json.loads(request.body or b"{}")
            answer = self._route(request.method, path, dict(parse_qsl(url.query)), body) if root == "nvue_v1" else None
        except (NvueError, ValueError) as error:
            return _refusal(HTTPStatus.BAD_REQUEST, str(error))
        if answer is None:
            return _refusal(HTTPStatus.NOT_FOUND, "The requested item does not exist.")
        if self.withholds_reply and self._store.applied != before:
            return None
        return Response(HTTPStatus.OK, json.dumps(answer).encode())

    def _route(self, method: str, path: list[str], query: dict[str, str], body: Any) -> Any:
        store = self._store
        match method, path:
            case "POST", ["revision"]:
                revision = store.open()
                return {revision.name: _describe(revision)}
            case "GET", ["revision"]:
                return {name: _describe(each) for name, each in store.revisions.items()}
            case "GET", ["revision", "applied"]:
                return {"state": "applied_and_saved" if store.applied == store.startup else "applied"}
            case "PATCH", ["revision", "applied"] if find(body, "state") == "save":
                return self._save()
            case _, ["revision", name]:
                return self._revision(method, store.revisions[name], body) if name in store.revisions else None
            case "GET", _:
                return self._read(tuple(path), query)
            case "PATCH" | "DELETE", _:
                return self._stage(store.revision(query.get("rev", "")), tuple(path), body, delete=method == "DELETE")
        return None

    def _read(self, path: Path, query: dict[str, str]) -> Any:
        if query.get("rev", "operational") == "operational":
            return find(operational(self, self._switch, path), *path)
        config = self._store.config(query["rev"])
        return find(difference(self._store.config(query["diff"]), config) if "diff" in query else config, *path)

    def _stage(self, revision: Revision, path: Path, body: Any, *, delete: bool) -> Tree:
        if revision.base is None or revision.name in self._applying:
            raise NvueError(f"Revision {revision.name} is not pending")
        config = clone(revision.config)
        editor = Editor(config, self._switch.hardware)
        if delete:
            editor.unset(path)
        else:
            editor.patch(body, path)
        revision.config = config
        return branch(config, *path)

    def _revision(self, method: str, revision: Revision, body: Any) -> Tree:
        state = find(body, "state")
        waiting = self._store.timer is not None and self._store.timer.revision is revision
        if method == "GET":
            return _describe(revision)
        if revision.name in self._applying:
            raise NvueError(f"Revision {revision.name} is being applied")
        if method == "DELETE" and revision.base is not None:
            del self._store.revisions[revision.name]
            return {}
        if method == "PATCH" and waiting and state in ("apply", "confirm_yes", "confirm_no"):
            self._answer(keep=state != "confirm_no")
        elif method == "PATCH" and state == "apply":
            self._start_apply(revision, body)
        elif method == "PATCH" and state is None and isinstance(find(body, "message"), str):
            revision.message = body["message"]
        else:
            raise NvueError(f"Revision {revision.name} cannot do that in the state {revision.state}")
        return _describe(revision) | {"state": state or revision.state}

    def _start_apply(self, revision: Revision, body: Tree) -> None:
        seconds = find(body, "state-controls", "confirm")
        if seconds is not None and (type(seconds) is not int or seconds < 1):
            raise NvueError(f"{seconds!r} is not a number of seconds")
        self.writes += 1
        revision.state, revision.issues = "apply", []
        revision.message = str(body.get("message", revision.message))
        if Fault.TIMEOUT_AFTER_CHANGE in self._faults:  # this is the request that the fault leaves unanswered
            self._finish_apply(revision, seconds, self.verdict())
        else:
            loop = asyncio.get_running_loop()
            handle = loop.call_later(_APPLY_SECONDS, self._finish_apply, revision, seconds, self.verdict())
            self._applying[revision.name] = handle

    def _finish_apply(self, revision: Revision, seconds: int | None, verdict: Verdict) -> None:
        self._applying.pop(revision.name, None)
        if verdict is Verdict.REJECT:
            revision.state, revision.issues = "apply_fail", ["Unable to reload switchd"]
        else:
            self._store.apply(revision, seconds, effective=verdict is Verdict.APPLY)
            self._follow_config()

    def _answer(self, *, keep: bool) -> None:
        self.writes += 1
        if keep:
            self._store.confirm()
        elif self.can_undo:
            self._store.end_timer(revert=True)
        else:
            raise NvueError("Unable to restore the earlier revision")
        self._follow_config()

    def _save(self) -> Tree:
        self.writes += 1
        if self.verdict() is Verdict.REJECT:
            raise NvueError("Unable to write startup.yaml")
        if self.verdict() is Verdict.APPLY:
            self._store.save()
        return {"state": "save"}

    def _timer(self) -> Timer | None:
        return self._store.timer

    def _end_timer(self, *, revert: bool) -> None:
        self._store.end_timer(revert=revert)

    def _link_settings(self) -> dict[str, tuple[Any, ...]]:
        interfaces = branch(self._store.applied, "interface")
        return {
            port: (state.ip_mtu, *(find(interfaces, port, "link", leaf) for leaf in ("speed", "fec")))
            for port, state in self.forwarding().items()
        }


def _describe(revision: Revision) -> Tree:
    issues = {str(n): {"message": text, "severity": "error"} for n, text in enumerate(revision.issues)}
    return {"state": revision.state, "message": revision.message, "transition": {"issue": issues, "progress": ""}}


def _refusal(status: HTTPStatus, detail: str) -> Response:
    return Response(status, json.dumps({"status": status.value, "title": status.phrase, "detail": detail}).encode())
