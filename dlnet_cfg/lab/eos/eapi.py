"""eAPI: commands in, results out, as JSON-RPC."""

from __future__ import annotations

import json
from typing import Any

from dlnet_cfg.lab.eos.shell import Output, Shell, as_text
from dlnet_cfg.lab.syntax import CommandError, InvalidInputError

PATH = "/command-api"


def answer(body: bytes, shell: Shell) -> dict[str, Any]:
    try:
        request = json.loads(body)
    except ValueError:
        return {"jsonrpc": "2.0", "id": None, **_error(-32700, "Parse error")}
    if not isinstance(request, dict):
        return {"jsonrpc": "2.0", "id": None, **_error(-32600, "Invalid request")}
    return {"jsonrpc": "2.0", "id": request.get("id"), **_call(request, shell)}


def _call(request: dict[str, Any], shell: Shell) -> dict[str, Any]:
    if request.get("method") != "runCmds":
        return _error(-32601, "Method not found")
    params = request.get("params")
    if not isinstance(params, dict) or not isinstance(params.get("cmds"), list):
        return _error(-32602, "Invalid params")
    commands = [each if isinstance(each, dict) else {"cmd": each} for each in params["cmds"]]
    encoding = params.get("format", "json")
    if encoding not in ("json", "text") or not all(isinstance(command.get("cmd"), str) for command in commands):
        return _error(-32602, "Invalid params")
    return _run_all(commands, shell, encoding, abbreviated=bool(params.get("autoComplete")))


def _run_all(commands: list[dict[str, Any]], shell: Shell, encoding: str, *, abbreviated: bool) -> dict[str, Any]:
    """Stop at the first failure. What ran before it stays done."""
    results: list[dict[str, Any]] = []
    for number, command in enumerate(commands, 1):
        failed = f"CLI command {number} of {len(commands)} '{command['cmd']}' failed"
        try:
            output = _run(command, shell, abbreviated)
        except CommandError as error:
            invalid = isinstance(error, InvalidInputError)
            code, cause = (1002, "invalid command") if invalid else (1000, "could not run command")
            return _error(code, f"{failed}: {cause}", [*results, {"errors": [str(error)]}])
        if encoding == "text":
            results.append({"output": as_text(output)})
        elif isinstance(output, str):
            data = [*results, {"errors": ["This is an unconverted command"]}]
            return _error(1003, f"{failed}: unconverted command", data)
        else:
            results.append(output or {})
    return {"result": results}


def _run(command: dict[str, Any], shell: Shell, abbreviated: bool) -> Output:
    if command["cmd"] == "comment":
        for line in str(command.get("input", "")).splitlines():
            shell.run(f"!! {line}")
        return None
    if len(command["cmd"].strip().splitlines()) > 1:
        raise InvalidInputError
    return shell.run(command["cmd"], abbreviated=abbreviated)


def _error(code: int, message: str, data: list[dict[str, Any]] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "data": data or []}}
