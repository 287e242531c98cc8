"""A sheet's bytes, read once, so that what is digested is what is cabled."""

import errno
from dataclasses import dataclass
from pathlib import Path

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent.mistakes import RULE
from dlnet_cfg.source.disk import DISK, Disk
from dlnet_cfg.source.mistakes import mistake

MOST_BYTES = 128 << 20
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"


def refusal(path: Path, problem: str, fix: str, line: int = 0) -> InputError:
    return InputError([mistake(RULE, f"{path} {problem}", Origin(str(path), line), fix)])


@dataclass(frozen=True, slots=True, repr=False)
class SheetFile:
    path: Path
    data: bytes

    @classmethod
    def read(cls, path: Path, disk: Disk = DISK) -> "SheetFile":
        too_large = refusal(path, f"is larger than the limit of {units.size(MOST_BYTES)}", "Split it into several.")
        try:
            data = disk.read(path, MOST_BYTES + 1)
        except OSError as error:
            if error.errno == errno.EFBIG:
                raise too_large from None
            raise refusal(path, f"cannot be read: {error.strerror}", "Check the path and its permissions.") from None
        if len(data) > MOST_BYTES:
            raise too_large
        if data.startswith(LFS_POINTER):
            raise refusal(path, "is a Git LFS pointer, and not the sheet itself", "Run `git lfs pull`.")
        return cls(path, data)
