"""The configurations that a switch holds: running, startup, files on flash, and sessions with their commit timer."""

from __future__ import annotations

import time
from dataclasses import dataclass

from dlnet_cfg.lab.sections import Section
from dlnet_cfg.lab.syntax import CommandError

MAX_OPEN_SESSIONS = 5
MAX_SAVED_SESSIONS = 1


@dataclass
class Session:
    base: Section  # the running configuration when it was opened
    config: Section
    committed_at: float | None = None


@dataclass
class Timer:
    session: str
    checkpoint: Section  # comes back whole, so later edits by others are lost with the session's
    deadline: float  # on time.monotonic()


class Store:
    def __init__(self, config: Section) -> None:
        self.startup = config
        self.saved_at = time.time()
        self.flash: dict[str, Section] = {}
        self.boot()

    def boot(self) -> None:
        self.running = self.startup.copy()
        self.sessions: dict[str, Session] = {}
        self.timer: Timer | None = None
        self.booted_at = time.monotonic()

    def save(self, config: Section) -> None:
        self.startup = config.copy()
        self.saved_at = time.time()

    def is_timed(self, name: str) -> bool:
        return self.timer is not None and self.timer.session == name

    def open_session(self, name: str) -> Session:
        if name not in self.sessions:
            if sum(session.committed_at is None for session in self.sessions.values()) >= MAX_OPEN_SESSIONS:
                raise CommandError("Maximum number of pending sessions has been reached")
            self.sessions[name] = Session(self.running.copy(), self.running.copy())
        if self.sessions[name].committed_at is not None:
            raise CommandError(f"Cannot modify session {name}: it has been committed")
        return self.sessions[name]

    def commit(self, name: str, seconds: int | None, *, applied: bool) -> None:
        """A name that is unknown, or that expired, commits an empty session without a word."""
        if self.timer:
            raise CommandError(f"Cannot commit while session {self.timer.session} is pending commit timer")
        session = self.open_session(name)
        if seconds is not None:
            self.timer = Timer(name, self.running.copy(), time.monotonic() + seconds)
        if applied:
            self.running.merge(session.base, session.config)
        session.committed_at = time.time()
        older = [other for other, each in self.sessions.items() if each.committed_at and other != name]
        for other in older[: len(older) + 1 - MAX_SAVED_SESSIONS]:
            del self.sessions[other]

    def confirm(self, seconds: int | None) -> None:
        """Stop the timer, or with `seconds` start it again."""
        if self.timer and seconds is not None:
            self.timer.deadline = time.monotonic() + seconds
        else:
            self.timer = None

    def end_timer(self, *, revert: bool) -> None:
        if self.timer:
            if revert:
                self.running = self.timer.checkpoint
            del self.sessions[self.timer.session]
            self.timer = None
