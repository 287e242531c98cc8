"""A folder that `compile` or `export` writes. Only files that its manifest lists are ever replaced or removed."""

import contextlib
import json
import re
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.stored import read_bytes
from dlnet_cfg.workflows.compile import MANIFEST

_RULE = "invalid-output"
_OUR_PATH = re.compile(r"(switches|hosts/\w[^/\0]*)(/\w[^/\0]*)+")


@dataclass(frozen=True)
class Manifest:
    """The JSON file that says which of a folder's files are ours."""

    name: str
    paths: Callable[[Any], Iterable[str]]  # from its content; none may lead out of the folder


def _compiled_paths(content: Any) -> Iterable[str]:
    return filter(_OUR_PATH.fullmatch, {path for entry in content["devices"].values() for path in entry["files"]})


_COMPILED = Manifest(MANIFEST, _compiled_paths)


@dataclass(frozen=True)
class Staleness:
    missing: tuple[str, ...]
    changed: tuple[str, ...]
    left_over: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.missing or self.changed or self.left_over)


def _refusal(path: Path, problem: str, fix: str) -> InputError:
    return InputError.of(_RULE, f"{path} {problem}", Origin(str(path)), fix)


@contextlib.contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(folder, f"cannot be used: {error.strerror}", "Nothing in it was changed.") from None


def _listed(folder: Path, manifest: Manifest) -> set[str]:
    path = folder / manifest.name
    if not path.exists():
        return set()
    try:
        return {manifest.name, *manifest.paths(json.loads(read_bytes(path)))}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        fix = "Restore it, or choose another folder: it says which files may be replaced."
        raise _refusal(path, "is not a manifest that dlnet-cfg wrote", fix) from None


def _staleness(folder: Path, files: Mapping[str, str], listed: set[str]) -> Staleness:
    missing, changed = [], []
    for name, text in files.items():
        try:
            if read_bytes(folder / name) != text.encode():
                changed.append(name)
        except FileNotFoundError:
            missing.append(name)
    left_over = [name for name in sorted(listed - files.keys()) if (folder / name).is_file()]
    return Staleness(tuple(missing), tuple(changed), tuple(left_over))


def check(folder: Path, files: Mapping[str, str]) -> Staleness:
    with _reported(folder):
        return _staleness(folder, files, _listed(folder, _COMPILED))


def write(folder: Path, files: Mapping[str, str], manifest: Manifest = _COMPILED) -> Staleness:
    """Brings the folder up to date, or leaves it as it was. Returns what was out of date."""
    with _reported(folder):
        listed = _listed(folder, manifest)
        stale = _staleness(folder, files, listed)
        for name in stale.changed:
            if name not in listed:
                raise _refusal(folder / name, "was not written by dlnet-cfg", "Move it, or choose another folder.")
        touched = (*stale.missing, *stale.changed, *stale.left_over)
        for parent in {parent for name in touched for parent in Path(name).parents[:-1]}:
            if (folder / parent).is_symlink():
                raise _refusal(folder / parent, "is a symbolic link", "Remove it: nothing is written outside --out.")
        if stale:
            _update(folder, files, stale)
        return stale


def _update(folder: Path, files: Mapping[str, str], stale: Staleness) -> None:
    """Everything is written aside first, so a full disk is met before the folder is touched."""
    exists = folder.exists()
    if not exists:
        folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".dlnet-", dir=folder if exists else folder.parent))
    try:
        due = {*stale.missing, *stale.changed}
        names = [name for name in files if name in due]
        for parent in {(scratch / "new" / name).parent for name in names}:
            parent.mkdir(parents=True, exist_ok=True)
        for name in names:
            path = scratch / "new" / name
            path.write_bytes(files[name].encode())
            if files[name].startswith("#!"):
                path.chmod(path.stat().st_mode | 0o111)
        if exists:
            moves = [(folder / name, scratch / "old" / name) for name in (*stale.left_over, *stale.changed)]
            _move_all([*moves, *((scratch / "new" / name, folder / name) for name in names)])
            _prune(folder, stale.left_over)
        else:
            (scratch / "new").rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of the renames or none."""
    done = []
    unmasked = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        for parent in {target.parent for _, target in moves}:
            parent.mkdir(parents=True, exist_ok=True)
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except OSError:
        for source, target in reversed(done):
            target.rename(source)
        raise
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, unmasked)


def _prune(folder: Path, removed: tuple[str, ...]) -> None:
    for parent in sorted({parent for name in removed for parent in Path(name).parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):  # it still holds something
            (folder / parent).rmdir()
