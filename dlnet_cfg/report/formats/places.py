"""Where a forge should put a finding."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric.origin import Origin


class Place(NamedTuple):
    """Lines and columns count from 1; 0 is the whole file or line."""

    path: str
    line: int = 0
    column: int = 0
    width: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def _repository(start: Path) -> Path | None:
    """A job's checkout may have no .git, as when its image has no git."""
    found = (folder for folder in (start, *start.parents) if os.path.lexists(folder / ".git"))
    named = (_real(os.environ[name]) for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR") if os.environ.get(name))
    return next(found, None) or next(filter(start.is_relative_to, named), None)


class Places:
    """Paths from the root of the repository that holds `home`; outside any, from the working directory."""

    def __init__(self, home: str | None) -> None:
        start = _real(home or ".")
        self.repository = _repository(start)
        self.home = Place(self._named(start))
        self._path = cache(self._reachable)

    def _named(self, real: Path) -> str:
        root = self.repository or _real(".")
        return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()

    def _reachable(self, file: str) -> str | None:
        if not os.path.isfile(file):  # noqa: PTH113, which raises on a name that is too long
            return None
        real = _real(file)
        return None if self.repository and not real.is_relative_to(self.repository) else self._named(real)

    def of(self, origin: Origin | None) -> Place | None:
        """None for what a forge cannot open: a live device, or a file outside the repository."""
        path = origin and self._path(origin.file)
        return Place(path, origin.line, origin.column, origin.width) if origin and path else None
