"""SONiC for NAPALM, which has no driver for it. A candidate is a JSON Patch, one operation a line."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from napalm.base import NetworkDriver

from dlnet_cfg.platforms.linux.shell import system_path
from dlnet_cfg.platforms.linux.watchdog import Watchdog, output
from dlnet_cfg.platforms.sonic import patch
from dlnet_cfg.platforms.sonic.tree import Tables
from dlnet_cfg.transport.errors import RefusedError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.ssh import Shell

# The switch takes minutes to put the steps of a large patch in order.
_WRITE_PATIENCE = 10
_SOURCES = {
    "running": "sonic-cfggen -d --print-data",
    "startup": f"cat {system_path('/etc/sonic/config_db.json')}",
}


def tables(text: str, what: str) -> Tables:
    try:
        found: Tables = json.loads(text)
        if all(isinstance(row, dict) for rows in found.values() for row in rows.values()):
            return found
    except (ValueError, AttributeError, RecursionError):
        pass
    raise RefusedError(f"its {what} is not CONFIG_DB's JSON")


def _written(file: str, operations: Sequence[patch.Operation]) -> str:
    return f"printf %s {shlex.quote(json.dumps(operations))} > {file}"


class SonicNetworkDriver(NetworkDriver):  # type: ignore[misc]
    def __init__(self, login: Login) -> None:
        self.hostname, self.username, self.timeout = login.address, login.user, login.timeout
        self.write_timeout = login.timeout * _WRITE_PATIENCE
        self._login = login
        self._candidate: list[str] = []

    def open(self) -> None:
        self._shell = Shell(self._login)
        self.watchdog = Watchdog(self._shell, self.write_timeout)

    def close(self) -> None:
        self._shell.close()

    def __del__(self) -> None:
        """NAPALM's would probe the connection; its owner closes it."""

    def run(self, script: str, timeout: float | None = None) -> str:
        return output(self._shell, script, timeout)

    def get_config(self, retrieve: str = "all", **_: Any) -> dict[str, str]:
        found = {name: self.run(command) for name, command in _SOURCES.items() if retrieve in ("all", name)}
        return {"running": "", "startup": "", "candidate": ""} | found

    def running(self) -> Tables:
        return tables(self.get_config("running")["running"], "running configuration")

    def load_merge_candidate(self, *, config: str) -> None:
        self._candidate += config.splitlines()

    def commit_config(self, message: str = "", revert_in: int | None = None) -> None:
        """Never saves. With `revert_in`, `message` names the transaction that the watchdog holds."""
        candidate, self._candidate = self._candidate, []
        before = self.running()
        after = patch.applied(before, candidate)
        forward, back = patch.between(before, after), patch.way_back(before, after)
        if revert_in is None:
            self._apply_patch(forward)
            return
        self._apply_patch(forward, "--dry-run")
        change = [_written("change.json", forward), "config apply-patch change.json"] if forward else []
        undo = [_written("undo.json", back), "config apply-patch undo.json"] if forward else []
        # Waiting on for a lost reply would leave no time to verify and confirm.
        patience = min(self.write_timeout, max(self.timeout, revert_in / 2))
        Watchdog(self._shell, patience).apply(message, change, undo, revert_in)

    def _apply_patch(self, operations: Sequence[patch.Operation], options: str = "") -> None:
        if operations:
            script = (
                f"file=$(mktemp {system_path('/tmp/DLNET.XXXXXX')}) || exit",
                "trap 'rm -f \"$file\"' EXIT",
                _written('"$file"', operations) + " || exit",
                f'config apply-patch {options} "$file" >/dev/null',
            )
            self.run("\n".join(script), self.write_timeout)
