"""The version of an intent that a change is reviewed against."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.intent import Intent, load, resolve
from dlnet_cfg.intent.includes import work_tree
from dlnet_cfg.source import tree
from dlnet_cfg.source.disk import DISK
from dlnet_cfg.source.mistakes import shown, suggestion
from dlnet_cfg.workflows.review.commit import Commit
from dlnet_cfg.workflows.review.git import Git, GitError
from dlnet_cfg.workflows.scope import USAGE

DEEPEN = "Fetch the history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`."
_LEAST_ALIKE = 0.5  # git's own threshold for a rename
_MOST_CANDIDATES = 100


class Choice(StrEnum):
    """Why a commit is the base. In all but the first it is the ref's own, for want of a merge base."""

    MERGE_BASE = "merge-base"
    SHALLOW = "shallow"
    UNRELATED = "unrelated"


@dataclass(frozen=True)
class Version:
    intent: Intent
    fabric: Fabric

    @classmethod
    def of(cls, intent: Intent) -> "Version":
        return cls(intent, resolve(intent))


@dataclass(frozen=True)
class Base:
    ref: str
    commit: str
    choice: Choice
    renamed_from: str | None = None
    version: Version | None = None  # None where the file is new, or has mistakes
    mistakes: tuple[Finding, ...] = ()
    is_head: bool = False  # so only what is not committed can differ from it


def _unknown(git: Git, ref: str, is_shallow: bool) -> GitError:
    near = suggestion(ref, git.branches())
    fetch = "Fetch it, as in `git fetch origin main:refs/remotes/origin/main`."
    fix = f"This clone is shallow. {fetch} {DEEPEN}" if is_shallow else near or fetch
    return GitError(f"--base {shown(ref)} names no commit in this repository", fix)


def _choose(git: Git, ref: str) -> tuple[str, Choice]:
    """The merge base, so that what others have added to `ref` since is not shown as undone."""
    is_shallow, tip = git.is_shallow(), git.commit(ref)
    if tip is None:
        raise _unknown(git, ref, is_shallow)
    # In the middle of a merge, the work tree already holds the other side.
    heads = [commit for name in ("HEAD", "MERGE_HEAD") if (commit := git.commit(name))]
    if heads and (fork := git.merge_base(tip, *heads)):
        return fork, Choice.MERGE_BASE
    if any(tip in git.parents(head) for head in heads):  # a pull request's merge commit, fetched alone
        return tip, Choice.MERGE_BASE
    return tip, Choice.SHALLOW if is_shallow else Choice.UNRELATED


def _likeness(one: bytes, other: bytes) -> float:
    """The share of the larger file that is in lines of both."""
    ours, theirs = Counter(one.splitlines()), Counter(other.splitlines())
    common, *sizes = (sum(map(len, lines.elements())) for lines in (ours & theirs, ours, theirs))
    return common / max(1, *sizes)


def _earlier_name(git: Git, commit: str, path: Path) -> str | None:
    """Git sees only the renames that are in its index. For the others, a file that is gone must be much alike."""
    real = DISK.real(path)
    if name := git.renames(commit).get(real.relative_to(git.top).as_posix()):
        return name
    gone = [
        (name, entry)
        for name, entry in git.entries(commit, recursive=True).items()
        if entry.is_file and name.endswith((".yaml", ".yml", real.suffix)) and not DISK.exists(git.top / name)
    ]
    gone.sort(key=lambda each: Path(each[0]).name != real.name)
    text = DISK.read(real, tree.MOST_BYTES)
    alike = {
        name: _likeness(text, git.blob(entry.id, tree.MOST_BYTES, name)) for name, entry in gone[:_MOST_CANDIDATES]
    }
    return max((name for name in alike if alike[name] >= _LEAST_ALIKE), key=alike.__getitem__, default=None)


def _read(git: Git, path: Path, ref: str) -> Base:
    commit, choice = _choose(git, ref)
    files, renamed_from = Commit(git, commit), None
    if not files.exists(path):
        # A new link to a file that was there is no new intent.
        real = DISK.real(path)
        renamed_from = str(real.relative_to(git.top)) if files.exists(real) else _earlier_name(git, commit, path)
        if renamed_from is None:
            return Base(ref, commit, choice)
        path = Path(os.path.relpath(git.top / renamed_from))
    try:
        return Base(ref, commit, choice, renamed_from, Version.of(load(path, files)))
    except InputError as error:
        return Base(ref, commit, choice, renamed_from, mistakes=error.findings)


def find_base(path: Path, ref: str) -> Base:
    """For an intent that loads. Raises InputError where git cannot tell."""
    if (top := work_tree(path)) is None:
        fix = "A review compares it with a commit. To check it alone, use `lint`."
        raise InputError.of(USAGE, f"{path} is not in a git repository", fix=fix)
    try:
        git = Git(top)
        base = _read(git, path, ref)
        return replace(base, is_head=base.commit == git.commit("HEAD"))
    except GitError as error:
        raise InputError.of(USAGE, str(error), fix=error.fix) from None
