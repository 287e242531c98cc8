"""The files of a work tree as they were in one commit."""

import errno
import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from dlnet_cfg.intent.sheets.file import LFS_POINTER
from dlnet_cfg.source.disk import DISK, Disk
from dlnet_cfg.workflows.review.git import Entry, Git, GitError

_MOST_LINKS = 40  # as on Linux
_MOST_PATH = 4096
_LFS_OBJECT = re.compile(rb"^oid sha256:([0-9a-f]{64})\nsize ([0-9]{1,18})$", re.M)


class Commit(Disk):
    """Below the top of the work tree, files and links are the commit's. Nothing above it is ever read."""

    def __init__(self, git: Git, commit: str) -> None:
        self._top, self._commit = git.top, commit
        self._folders: dict[Path, tuple[Git, dict[str, Entry]]] = {git.top: (git, git.entries(commit))}

    def _folder(self, real: Path) -> tuple[Git, dict[str, Entry]]:
        """What is in a folder, and the repository that stores it."""
        git, entries = self._folders[self._top]
        folder = self._top
        for name in real.relative_to(self._top).parts:
            folder, entry = folder / name, entries.get(name)
            if entry is None or entry.is_file or entry.is_link:
                return git, {}
            if folder not in self._folders:
                git = self._submodule(folder, entry) if entry.is_submodule else git
                self._folders[folder] = git, git.entries(entry.id)
            git, entries = self._folders[folder]
        return git, entries

    def _submodule(self, folder: Path, entry: Entry) -> Git:
        git = Git(folder)
        if DISK.real(folder) != folder or not git.commit(entry.id):
            message = f"the base reads the submodule {folder.name} at {entry.id[:12]}, which this clone lacks"
            raise GitError(message, "Check out the submodule with its history.")
        return git

    def _entry(self, real: Path) -> Entry | None:
        if real == self._top:
            return Entry("040000", self._commit)
        return self._folder(real.parent)[1].get(real.name) if real.is_relative_to(self._top) else None

    def _blob(self, real: Path, entry: Entry, most: int) -> bytes:
        return self._folder(real.parent)[0].blob(entry.id, most, str(real.relative_to(self._top)))

    def _target(self, path: Path) -> Path | None:
        if not path.is_relative_to(self._top):
            return path.readlink() if os.path.islink(path) else None  # noqa: PTH114, which raises on a long name
        entry = self._entry(path)
        if entry is None or not entry.is_link:
            return None
        return Path(os.fsdecode(self._blob(path, entry, _MOST_PATH).partition(b"\0")[0]))

    def real(self, path: Path) -> Path:
        real, links = Path(), 0
        left = list(reversed(path.absolute().parts))
        while left:
            name = left.pop()
            real = real.parent if name == ".." else real / name
            if links < _MOST_LINKS and (target := self._target(real)):
                real, links = real.parent, links + 1
                left += reversed(target.parts)
        return real

    def exists(self, path: Path) -> bool:
        return self._entry(self.real(path)) is not None

    def is_file(self, path: Path) -> bool:
        entry = self._entry(self.real(path))
        return entry is not None and entry.is_file

    def names(self, folder: Path) -> list[str]:
        real = self.real(folder)
        return list(self._folder(real)[1]) if real.is_relative_to(self._top) else []

    def read(self, path: Path, most: int) -> bytes:
        real = self.real(path)
        entry = self._entry(real)
        if entry is None or not entry.is_file:
            code = errno.ENOENT if entry is None else errno.ELOOP if entry.is_link else errno.EISDIR
            raise OSError(code, os.strerror(code))
        data = self._blob(real, entry, most)
        return self._large_file(real, data, most) if data.startswith(LFS_POINTER) else data

    def _large_file(self, real: Path, pointer: bytes, most: int) -> bytes:
        """What a Git LFS pointer stands for: the work tree's file, if that is unchanged, or the one in LFS's store."""
        if not (named := _LFS_OBJECT.search(pointer)):
            return pointer
        digest, git = named[1].decode(), self._folder(real.parent)[0]
        if int(named[2]) >= most:
            return bytes(most)  # it will be refused for its size
        for place in (real, git.common_folder() / "lfs/objects" / digest[:2] / digest[2:4] / digest):
            with suppress(OSError):
                data = DISK.read(place, most) if DISK.is_file(place) else b""
                if hashlib.sha256(data).hexdigest() == digest:
                    return data
        message = f"the base keeps {real.relative_to(self._top)} in Git LFS, and this clone lacks that version"
        raise GitError(message, f"Run `git lfs fetch origin {self._commit}`.")
