"""Starting, commanding and stopping a lab from another process."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from dlnet_cfg.lab.blueprint import Blueprint
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.folder import Folder

FolderPath = str | os.PathLike[str]

_COMMAND_SECONDS = 120
_STOP_SECONDS = 15


def up(blueprint: Blueprint, folder: FolderPath) -> None:
    """Start the devices in the background, write `folder`/access.yaml, and return once they all listen."""
    blueprint.check()
    lab = Folder(folder)
    try:
        reply = _spawn(blueprint, lab)
    except OSError as error:
        raise LabError(f"cannot start a lab in {lab.given}: {error.strerror}") from None
    try:
        _result(reply, lab)
    except LabError:
        _wait_until_down(lab)
        raise


def down(folder: FolderPath) -> None:
    """End the lab and all that it started. Nothing happens if it is down already."""
    lab = Folder(folder)
    if not lab.is_up():
        return
    pid = _control(lab)["pid"]
    with contextlib.suppress(LabError):  # it may be gone before it has answered, or be stuck
        _call(folder, "down", _STOP_SECONDS)
    if not _wait_until_down(lab):
        os.killpg(pid, signal.SIGKILL)  # it holds the lock, so the id is still its own
        if not _wait_until_down(lab):
            raise LabError(f"the lab in {lab.given} (process {pid}) does not stop")


def show(folder: FolderPath, device: str, *, startup: bool = False) -> str:
    """The device's running configuration, or its saved one."""
    return str(_call(folder, "show", device=device, startup=startup))


def execute(folder: FolderPath, device: str, text: str) -> str:
    """Apply native commands and save, as an operator would. Return what they print."""
    return str(_call(folder, "execute", device=device, text=text))


def fault(folder: FolderPath, device: str, kind: str, port: str | None = None) -> None:
    """Add one of FAULTS to the device, or a physical one to its `port`; "none" clears the device's, or the port's."""
    _call(folder, "fault", device=device, kind=kind, port=port)


def swap(folder: FolderPath, one: str, other: str) -> None:
    """Swap the cables in two ports, each given as DEVICE:PORT. Doing so again puts them back."""
    _call(folder, "swap", one=one, other=other)


def restart_jobs(folder: FolderPath) -> None:
    """Let every host's jobs take up the DSCP and MTU that the host is now set to."""
    _call(folder, "restart_jobs")


def reboot(folder: FolderPath, device: str) -> None:
    """The device loses what it has not saved, its counters and, for a moment, its links."""
    _call(folder, "reboot", device=device)


def traffic(folder: FolderPath) -> dict[str, dict[str, dict[str, Any]]]:
    """By device and port: `up`, and the fields of `forwarding.Counters`, such as `drops` (a list, by queue)."""
    return dict(_call(folder, "traffic"))


def writes(folder: FolderPath) -> dict[str, int]:
    """How many requests to change its running or saved configuration each device has had over the network."""
    return dict(_call(folder, "writes"))


def _spawn(blueprint: Blueprint, lab: Folder) -> bytes:
    lock = lab.claim()
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)  # it runs in another directory
    try:
        with lab.log.open("wb") as log:
            return subprocess.run(
                [sys.executable, "-P", "-m", "dlnet_cfg.lab.daemon", str(lab.path), str(lock)],
                input=blueprint.to_json().encode(),
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=lab.private,
                env={**os.environ, "PYTHONPATH": search_path},
                pass_fds=[lock],
                check=False,
            ).stdout
    finally:
        os.close(lock)


def _control(lab: Folder) -> dict[str, Any]:
    try:
        return dict(json.loads(lab.control.read_bytes()))
    except (OSError, ValueError):
        raise LabError(f"the lab in {lab.given} is still starting") from None


def _call(folder: FolderPath, command: str, timeout: float = _COMMAND_SECONDS, **arguments: object) -> Any:
    lab = Folder(folder)
    if not lab.is_up():
        raise LabError(f"no lab is up in {lab.given}; `dlnet-cfg lab up INTENT --dir {lab.given}` starts one")
    control = _control(lab)
    request = json.dumps({"command": command, "arguments": arguments})
    try:
        with socket.create_connection(tuple(control["address"]), timeout) as channel, channel.makefile("rb") as replies:
            channel.sendall(f"{control['token']} {request}\n".encode())
            return _result(replies.read(), lab)
    except OSError as error:
        raise LabError(f"the lab in {lab.given} does not answer: {error}") from None


def _result(reply: bytes, lab: Folder) -> Any:
    try:
        outcome = json.loads(reply)
    except ValueError:
        raise LabError(f"the lab in {lab.given} gave no answer; see {lab.log}") from None
    if "error" in outcome:
        raise LabError(outcome["error"])
    return outcome["result"]


def _wait_until_down(lab: Folder) -> bool:
    deadline = time.monotonic() + _STOP_SECONDS
    while lab.is_up() and time.monotonic() < deadline:
        time.sleep(0.01)
    return not lab.is_up()
