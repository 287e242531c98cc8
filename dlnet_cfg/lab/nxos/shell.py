"""One login's command line: the commands that show, save and roll back, and configuration for all else."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from dlnet_cfg.lab.faults import Verdict
from dlnet_cfg.lab.nxos.prompt import Prompt
from dlnet_cfg.lab.nxos.switch import Switch
from dlnet_cfg.lab.syntax import CommandError, InvalidInputError, Pattern

Output = str | dict[str, Any] | None
Show = Callable[[str, bool], Output]  # a command and whether text is wanted
DENIED = "% Permission denied for the role\n"


class Shell:
    def __init__(
        self, switch: Switch, show: Show, verdict: Verdict = Verdict.APPLY, *, can_undo: bool = True, admin: bool = True
    ) -> None:
        self.wrote = False
        self._switch = switch
        self._show = show
        self._verdict = verdict
        self._can_undo = can_undo
        self._admin = admin
        self._asks = True
        self._prompt = Prompt(switch.running.copy() if verdict is Verdict.IGNORE else switch.running, switch.hardware)

    def run(self, line: str, *, text: bool = True) -> Output:
        line = line.strip()
        if not line or line.startswith("!"):
            return None
        for pattern, action in _COMMANDS:
            if words := pattern.match(line, abbreviated=True):
                return action(self, words) if self._admin else DENIED
        if _SHOW.match(line, abbreviated=True):
            return self._show(line, text)
        if not self._admin:
            raise CommandError(DENIED)
        self.wrote = True
        if self._verdict is Verdict.REJECT:
            raise CommandError("ERROR: Unable to perform the action due to an internal error")
        self._prompt.run(line)
        return None

    def _config(self, words: list[str]) -> str:
        now = time.asctime(time.gmtime())
        if words[1] == "startup-config":
            head = f"!Time: {now}\n!Startup config saved at: {now}\n\n{self._switch.startup_config()}"
        else:
            head = f"!Running configuration last done at: {now}\n!Time: {now}\n\n{self._switch.running_config()}"
        return f"\n!Command: show {words[1]}\n{head}"

    def _configure(self, words: list[str]) -> None:
        self._prompt.run("end")

    def _ask(self, words: list[str]) -> None:
        self._asks = words[0] == "no"

    def _save(self, words: list[str]) -> str:
        self.wrote = True
        self._switch.startup = self._switch.running.copy()
        return "Copy complete, now saving to disk (please wait)...\nCopy complete.\n"

    def _checkpoint(self, words: list[str]) -> str:
        self.wrote = True
        if self._asks and _file(words[2]) in self._switch.files:
            return "ERROR: File already exists\n"
        self._switch.files[_file(words[2])] = self._switch.running.copy()
        return "Done\n"

    def _rollback(self, words: list[str]) -> str:
        """A failure is told only in the text of a reply that is no error."""
        self.wrote = True
        checkpoint = self._switch.files.get(_file(words[3]))
        if checkpoint is None:
            return "ERROR: No such file or directory\n\nRollback failed.\n"
        if not self._can_undo:
            return "Executing Rollback Patch\nVerification failed.\n\nRollback failed.\n"
        self._switch.running.entries = checkpoint.copy().entries
        return "Generating Rollback Patch\nExecuting Rollback Patch\n\nRollback completed successfully.\n"

    def _delete(self, words: list[str]) -> None:
        if self._asks and words[-1] != "no-prompt":
            raise InvalidInputError("The command needs an answer; use no-prompt")
        self.wrote = True
        if self._switch.files.pop(_file(words[1]), None) is None:
            raise CommandError("No such file or directory")

    def _dir(self, words: list[str]) -> str:
        wanted = _file(words[1]) if words[1:] else ""
        if wanted and wanted not in self._switch.files:
            return "No such file or directory\n"
        rows = [f"       4096    Jan 01 00:00:00 2025  {name}\n" for name in self._switch.files if wanted in ("", name)]
        return "".join(rows) + "\nUsage for bootflash://sup-local\n"


def _file(path: str) -> str:
    return path.removeprefix("bootflash:").lstrip("/")


_SHOW = Pattern("show <text>")
_COMMANDS: list[tuple[Pattern, Callable[[Shell, list[str]], Output]]] = [
    (Pattern("show running-config|startup-config"), Shell._config),
    (Pattern("configure [terminal]"), Shell._configure),
    (Pattern("[no] terminal dont-ask"), Shell._ask),
    (Pattern("copy running-config startup-config"), Shell._save),
    (Pattern("checkpoint file <word>"), Shell._checkpoint),
    (Pattern("rollback running-config file <word> [atomic|best-effort|stop-at-first-failure]"), Shell._rollback),
    (Pattern("delete <word> [no-prompt]"), Shell._delete),
    (Pattern("dir [<word>]"), Shell._dir),
]
