"""The command line: one connection's mode, and the commands that are not configuration."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from dlnet_cfg.lab.eos import printer
from dlnet_cfg.lab.eos.editor import Editor
from dlnet_cfg.lab.eos.hardware import Hardware
from dlnet_cfg.lab.eos.loader import load
from dlnet_cfg.lab.eos.store import MAX_OPEN_SESSIONS, MAX_SAVED_SESSIONS, Store
from dlnet_cfg.lab.faults import Verdict
from dlnet_cfg.lab.sections import COMMENT, Section
from dlnet_cfg.lab.syntax import CommandError, InvalidInputError, Pattern

Output = str | dict[str, Any] | None
"""Text for a command that has no JSON form, data for one that has, and None for one that prints nothing."""

Handler = tuple[Pattern, Callable[["Shell", list[str]], Output]]

_RUNNING = ("running-config", "system:/running-config")
_STARTUP = ("startup-config", "flash:startup-config", "flash:/startup-config")


class Shell:
    def __init__(
        self,
        store: Store,
        hardware: Hardware,
        status: Sequence[Handler] = (),
        verdict: Verdict = Verdict.APPLY,
        can_undo: bool = True,
    ) -> None:
        self.wrote = False  # whether a command tried to change running or saved configuration
        self._store = store
        self._hardware = hardware
        self._commands = (*_COMMANDS, *status)
        self._verdict = verdict
        self._can_undo = can_undo
        self._editor: Editor | None = None
        self._session: str | None = None

    def run(self, line: str, *, abbreviated: bool = False) -> Output:
        line = line.strip()
        if line.startswith(COMMENT) and self._editor:
            self._editing().comment(line.removeprefix(COMMENT))
        if not line or line.startswith("!"):
            return None
        for short in (False, True) if abbreviated else (False,):
            if self._editor and (found := self._editor.find(line, abbreviated=short)):
                self._editing().run(*found)
                return None
            for pattern, handle in self._commands:
                if words := pattern.match(line.removesuffix("| json"), abbreviated=short):
                    return handle(self, words)
        raise InvalidInputError

    def type_in(self, lines: Iterable[str]) -> str:
        """As an operator at the configuration prompt. A refused line takes the earlier ones back with it."""
        before = self._store.running.copy()
        self._configure([])
        printed = []
        for number, line in enumerate(lines, 1):
            try:
                printed.append(as_text(self.run(line, abbreviated=True)))
            except CommandError as error:
                self._store.running = before
                raise CommandError(f"line {number}: {line.strip()}: % {error}") from None
        return "".join(printed)

    def _editing(self) -> Editor:
        assert self._editor
        if self._session is None:
            self._admit()
        return self._editor

    def _admit(self) -> bool:
        """Whether a change to the running configuration takes effect."""
        self.wrote = True
        if self._verdict is Verdict.REJECT:
            raise CommandError("The configuration change was rejected")
        return self._verdict is Verdict.APPLY

    # Modes

    def _nothing(self, words: list[str]) -> None:
        """For commands that only matter to a terminal."""

    def _configure(self, words: list[str]) -> None:
        running = self._store.running
        self._editor = Editor(running.copy() if self._verdict is Verdict.IGNORE else running, self._hardware)
        self._session = None

    def _end(self, words: list[str]) -> None:
        self._editor = self._session = None

    def _exit(self, words: list[str]) -> None:
        if not (self._editor and self._editor.leave()):
            self._end(words)

    # Sessions

    def _enter_session(self, words: list[str]) -> None:
        name = words[2] if len(words) > 2 else f"sess-{time.monotonic_ns()}"
        timed = self._store.is_timed(name)  # then it can only be committed or aborted
        self._editor = None if timed else Editor(self._store.open_session(name).config, self._hardware)
        self._session = name

    def _named_session(self, words: list[str]) -> str:
        for word in ("session", "named"):
            if word in words[:3]:
                return words[words.index(word) + 1]
        if self._session is None:
            raise InvalidInputError("Invalid input: not in a configuration session")
        return self._session

    def _commit(self, words: list[str]) -> None:
        name = self._named_session(words)
        seconds = _seconds(words[-1]) if words[-3:-1] == ["commit", "timer"] else None
        if self._store.is_timed(name):
            self.wrote = True
            self._store.confirm(seconds)
        else:
            self._store.commit(name, seconds, applied=self._admit())
        self._end(words)

    def _abort(self, words: list[str]) -> None:
        name = self._named_session(words)
        session = self._store.sessions.get(name)
        if self._store.is_timed(name):
            self.wrote = True
            if not self._can_undo:
                raise CommandError(f"Failed to roll back session {name}")
            self._store.end_timer(revert=True)
        elif session and (session.committed_at is None or words[0] == "no"):
            del self._store.sessions[name]
        self._end(words)

    def _clean_session(self, words: list[str]) -> None:
        session = self._store.open_session(self._named_session(words))
        ports = [each for each in session.base.sections() if each.text.startswith(("interface Et", "interface Ma"))]
        session.config = load("\n".join(port.text for port in ports if not port.sparse), self._hardware)
        self._editor = Editor(session.config, self._hardware)

    def _show_sessions(self, words: list[str]) -> Output:
        timer, booted = self._store.timer, self._store.booted_at
        modern = self._hardware.is_at_least(4, 32)
        sessions: dict[str, dict[str, Any]] = {}
        for name, session in self._store.sessions.items():
            sessions[name] = {"state": "pending", "description": "", "instances": {}}
            if session.committed_at:
                state = "committed" if modern else "completed"
                sessions[name] |= {"state": state, "completedTime": session.committed_at}
        shown = {"sessions": sessions, "maxSavedSessions": MAX_SAVED_SESSIONS, "maxOpenSessions": MAX_OPEN_SESSIONS}
        if timer and modern:
            return shown | {"commitTimerSessionName": timer.session, "commitTimerExpireTime": timer.deadline - booted}
        if timer:
            sessions[timer.session] |= {"state": "pendingCommitTimer", "commitBy": timer.deadline - booted}
        return shown

    def _show_session(self, words: list[str]) -> str:
        name = self._named_session(words)
        if name not in self._store.sessions:
            raise CommandError(f"Session {name} does not exist")
        session = self._store.sessions[name]
        result = self._store.running.copy()
        result.merge(session.base, session.config)
        if words[-1] == "diffs":
            return self._diff(self._store.running, result, _RUNNING[1], f"session:/{name}-session-config")
        return self._print(result, words)

    # Files

    def _read(self, name: str) -> Section:
        if _names(name, _RUNNING):
            return self._store.running
        if _names(name, _STARTUP):
            return self._store.startup
        if (file := _flash_name(name)) not in self._store.flash:
            raise CommandError(f"Error reading {name} (No such file or directory)")
        return self._store.flash[file]

    def _copy(self, words: list[str]) -> None:
        source, target = self._read(words[1]), words[2]
        self.wrote = True
        if _names(target, _STARTUP):
            self._store.save(source)
        elif not _names(target, _RUNNING):
            self._store.flash[_flash_name(target)] = source.copy()
        elif self._admit():
            self._store.running.overlay(source)

    def _write(self, words: list[str]) -> None:
        self._copy(["copy", _RUNNING[0], _STARTUP[0]])

    def _replace(self, words: list[str]) -> None:
        source = self._read(words[2])
        if self._admit():
            self._store.running = source.copy()
        self._end(words)

    def _delete(self, words: list[str]) -> None:
        self.wrote = True
        if self._store.flash.pop(_flash_name(words[1]), None) is None:
            raise CommandError(f"Error deleting {words[1]} (No such file or directory)")

    def _dir(self, words: list[str]) -> str:
        files = {**self._store.flash, "startup-config": self._store.startup}
        if words[1:] and words[1] not in ("flash:", "flash:/"):
            files = {_flash_name(words[1]): self._read(words[1])}
        sizes = {name: len(printer.render(config, self._hardware)) for name, config in sorted(files.items())}
        return "Directory of flash:/\n\n" + "".join(f"       -rw- {size:11}  {name}\n" for name, size in sizes.items())

    def _show_running(self, words: list[str]) -> str:
        if words[-1] == "diffs":
            return self._diff(self._store.startup, self._store.running, _STARTUP[2], _RUNNING[1])
        return self._print(self._store.running, words)

    def _show_startup(self, words: list[str]) -> str:
        stamp = f"! Startup-config last modified at {time.ctime(self._store.saved_at)} by admin\n"
        return f"! Command: show startup-config\n{stamp}{printer.render(self._store.startup, self._hardware)}"

    def _print(self, config: Section, words: list[str]) -> str:
        text = printer.render(config, self._hardware, with_defaults="all" in words)
        return f"! Command: {' '.join(words)}\n{printer.sanitize(text) if 'sanitized' in words else text}"

    def _diff(self, old: Section, new: Section, old_name: str, new_name: str) -> str:
        texts = printer.render(old, self._hardware), printer.render(new, self._hardware)
        return printer.differences(*texts, old_name, new_name)


_COMMANDS: tuple[Handler, ...] = (
    (Pattern("enable", "terminal length|width <0-32767>"), Shell._nothing),
    (Pattern("configure [terminal]"), Shell._configure),
    (Pattern("end"), Shell._end),
    (Pattern("exit"), Shell._exit),
    (Pattern("configure session [<word>]"), Shell._enter_session),
    (Pattern("[configure session <word>] commit [timer <word>]"), Shell._commit),
    (Pattern("[configure session <word>] abort", "no configure session <word>"), Shell._abort),
    (Pattern("rollback clean-config"), Shell._clean_session),
    (Pattern("show configuration sessions [detail]"), Shell._show_sessions),
    (Pattern("show session-config [named <word>] [diffs|sanitized]"), Shell._show_session),
    (Pattern("copy <word> <word>"), Shell._copy),
    (Pattern("write [memory]"), Shell._write),
    (Pattern("configure replace <word>"), Shell._replace),
    (Pattern("delete <word>"), Shell._delete),
    (Pattern("dir [<word>]"), Shell._dir),
    (Pattern("show running-config [all] [sanitized]", "show running-config diffs"), Shell._show_running),
    (Pattern("show startup-config"), Shell._show_startup),
)


def as_text(output: Output) -> str:
    return json.dumps(output, indent=2) + "\n" if isinstance(output, dict) else output or ""


def _names(word: str, spellings: tuple[str, ...]) -> bool:
    return word in spellings or (len(word) >= len("run") and spellings[0].startswith(word))


def _flash_name(url: str) -> str:
    if not (found := re.fullmatch(r"flash:/?([\w.+-]+)", url)):
        raise InvalidInputError
    return found[1]


def _seconds(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,2}):([0-5]?[0-9]):([0-5]?[0-9])", text)
    seconds = int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3]) if found else 0
    if not 0 < seconds <= 24 * 3600:
        raise InvalidInputError
    return seconds
