"""NX-API: a list of JSON-RPC calls, one command each."""

from __future__ import annotations

import json
from typing import Any

from dlnet_cfg.lab.nxos.shell import Shell
from dlnet_cfg.lab.syntax import CommandError

PATH = "/ins"


def answer(body: bytes, shell: Shell) -> list[dict[str, Any]]:
    """Stop at the first failure. What ran before it stays done."""
    try:
        request = json.loads(body)
        calls = [
            (c["id"], c["method"], c["params"]["cmd"]) for c in (request if isinstance(request, list) else [request])
        ]
    except (ValueError, TypeError, KeyError):
        return [{"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Invalid request"}}]
    replies: list[dict[str, Any]] = []
    for number, method, command in calls:
        failed = replies and "error" in replies[-1]
        reply = _error("Command not run due to previous failures") if failed else _call(shell, method, command)
        replies.append({"jsonrpc": "2.0", **reply, "id": number})
    return replies


def _call(shell: Shell, method: object, command: object) -> dict[str, Any]:
    if method not in ("cli", "cli_ascii") or not isinstance(command, str) or "\n" in command.strip():
        return _error("Request contains an invalid method or command")
    try:
        output = shell.run(command, text=method == "cli_ascii")
    except CommandError as error:
        return _error(str(error))
    return {"result": output and {"msg" if isinstance(output, str) else "body": output}}


def _error(message: str) -> dict[str, Any]:
    return {"error": {"code": -32602, "message": "Invalid params", "data": {"msg": f"{message}\n"}}}
