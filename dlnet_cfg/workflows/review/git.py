"""Asks git about its objects. Nothing that is run looks at the work tree, so no hook or filter has a part in it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_SETTINGS = ("--no-pager", "--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=false")
# A partial clone would fetch what it lacks. Releases that do not know the first variable obey the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}
# A hook is given these, and they would lead away from the repository that holds the intent.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
_FETCH = "A partial clone lacks old files: clone without --filter, or fetch them with `git show COMMIT:PATH`."


class GitError(Exception):
    """The repository cannot answer. That is not the intent's fault, and so is not reported among its mistakes."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.fix = fix


class Entry(NamedTuple):
    """A name in a tree."""

    mode: str
    id: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Git:
    top: Path

    @contextmanager
    def _running(self, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
        environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS} | _OFFLINE
        command = ["git", *_SETTINGS, "-C", str(self.top), *arguments]
        try:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}", "Install git, and put it on the PATH.") from None
        with process:
            yield process

    def _output(self, *arguments: str, problem: str, fix: str) -> str:
        with self._running(*arguments) as process:
            out, err = process.communicate()
        if process.returncode:
            raise GitError(f"{problem}: {' '.join(os.fsdecode(err).split())}", fix)
        return os.fsdecode(out)

    def _answer(self, *arguments: str) -> str:
        """Empty where git has none."""
        with self._running(*arguments) as process:
            out, _ = process.communicate()
        return "" if process.returncode else os.fsdecode(out).removesuffix("\n")

    def is_shallow(self) -> bool:
        problem, fix = f"git cannot use the repository in {self.top}", "Make `git status` work there."
        return self._output("rev-parse", "--is-shallow-repository", problem=problem, fix=fix).strip() == "true"

    def common_folder(self) -> Path:
        """What the work trees of one repository share."""
        return self.top / self._answer("rev-parse", "--git-common-dir")

    def commit(self, ref: str) -> str | None:
        if ref.startswith(("-", "^")):  # an option, and a range's end
            return None
        found = self._answer("rev-parse", "--verify", "--quiet", ref)
        return (found and self._answer("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")) or None

    def branches(self) -> list[str]:
        return self._answer("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes").split()

    def merge_base(self, commit: str, *others: str) -> str | None:
        """With several others, against what merging them gives."""
        return self._answer("merge-base", commit, *others) or None

    def parents(self, commit: str) -> list[str]:
        """As the commit names them, even where a shallow clone hides them."""
        header = self._answer("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]

    def entries(self, tree: str, *, recursive: bool = False) -> dict[str, Entry]:
        options = ["-r"] if recursive else []
        listing = self._output("ls-tree", "-z", *options, tree, problem=f"git cannot list {tree[:12]}", fix=_FETCH)
        rows = (row.partition("\t") for row in listing.split("\0")[:-1])
        return {name: Entry(*about.split()[::2]) for about, _, name in rows}

    def blob(self, blob: str, most: int, name: str) -> bytes:
        """The first `most` bytes, as they are stored."""
        with self._running("cat-file", "blob", blob) as process:
            assert process.stdout is not None
            data: bytes = process.stdout.read(most)
            if len(data) == most:
                process.kill()
                return data
            process.communicate()
        if process.returncode:
            raise GitError(f"this clone lacks {name} as it was in the base", _FETCH)
        return data

    def renames(self, commit: str) -> dict[str, str]:
        """Each path of the index that was another in `commit`, with that other."""
        options = ("--cached", "--find-renames", "--diff-filter=R", "--name-status", "--no-ext-diff", "--no-textconv")
        fields = self._answer("diff-index", "-z", *options, commit, "--").split("\0")
        return dict(zip(fields[2::3], fields[1::3], strict=True))
