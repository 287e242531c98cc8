"""A fabric's folder under `--state`, and the locks in it."""

import contextlib
import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.lint.audited import OVERLAPPING
from dlnet_cfg.source.files import write_whole

UNUSABLE = "invalid-state"


class OverlapError(Exception):
    """Another run holds the lock."""

    def __init__(self, what: str, lock: Path) -> None:
        super().__init__(f"another audit of {what} is still running, and holds {lock}")
        rule = OVERLAPPING
        self.finding = Finding(rule.name, rule.severity, str(self), None, rule.remedy, rule.why, subject=what)


@contextlib.contextmanager
def writing(folder: Path, rule: str = UNUSABLE) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError.of(rule, f"cannot write in {folder}: {error.strerror}", Origin(str(folder))) from None


@contextlib.contextmanager
def locked(path: Path, *, refusing: str | None = None, rule: str = UNUSABLE) -> Iterator[None]:
    """Waits for the lock, unless told what to refuse. The kernel drops the lock of a process that has died."""
    lock = FileLock(path)
    with writing(path.parent, rule):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=refusing is None)
        except Timeout:
            raise OverlapError(str(refusing), path) from None
    try:
        yield
    finally:
        lock.release()


def digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(words)).encode()).hexdigest()[:8]


def fabric_folder(state: Path, fabric: str) -> Path:
    """A fabric's name may hold anything, and two may differ only in what a file's name cannot."""
    with contextlib.suppress(OSError):
        state.expanduser().mkdir(0o700, parents=True)
    return state.expanduser() / "audits" / f"{re.sub(r'[^A-Za-z0-9_-]+', '-', fabric)[:40]}-{digest([fabric])}"


def site_folder(fabric: Path, endpoints: Iterable[str]) -> Path:
    """Two sites, or a lab and the real thing, may have the same names. One address in common makes them one site."""
    ours = set(endpoints)
    text = "".join(f"{endpoint}\n" for endpoint in sorted(ours))
    with locked(fabric / "sites.lock"), writing(fabric):
        known = {path: path.read_text("utf-8", "replace") for path in sorted(fabric.glob("site-*/endpoints"))}
        shared = (path for path in known if not ours.isdisjoint(known[path].split("\n")))
        path = next(shared, fabric / f"site-{digest(ours)}" / "endpoints")
        if known.get(path) != text:
            path.parent.mkdir(exist_ok=True)
            write_whole(path, text, 0o600)
    return path.parent
