"""Where a user's files are read from."""

import errno
import os
from pathlib import Path

_BLOCK = 1 << 20


class Disk:
    """The files as they are now. A subclass answers for the same paths as they were in a commit."""

    def real(self, path: Path) -> Path:
        """Absolute, with every link followed."""
        return Path(os.path.realpath(path))  # unlike Path.resolve, it does not raise on a loop of links

    def exists(self, path: Path) -> bool:
        return os.path.lexists(self.real(path))

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)  # noqa: PTH113, which raises on a name that is too long

    def names(self, folder: Path) -> list[str]:
        return [file.name for file in folder.glob("*")]

    def read(self, path: Path, most: int) -> bytes:
        """The first `most` bytes. Raises OSError, which is EFBIG where the file is known to hold that many."""
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size >= most:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
            # Asking for `most` at once would reserve that much memory. A pipe has no size, and comes in blocks.
            blocks = [file.read(size)]
            while size < most and (block := file.read(min(_BLOCK, most - size))):
                blocks.append(block)
                size += len(block)
            return b"".join(blocks)


DISK = Disk()
