"""Reads back the files that we stored, any of which may since have been damaged or replaced."""

import errno
import json
import stat
from pathlib import Path
from typing import Any, BinaryIO

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.text import read_text

MOST_BYTES = 256 << 20
MOST_COLLECTIONS = 10_000_000  # of JSON: each takes twenty times its brackets in memory


def opened(path: Path, most: int = MOST_BYTES) -> BinaryIO:
    """Raises OSError, also for a file that is too large and for a pipe or a device, which might never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EINVAL, f"{path.name} is not a file")
    if status.st_size > most:
        raise OSError(errno.EFBIG, f"{path.name} is larger than the limit of {units.size(most)}")
    return path.open("rb")


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    with opened(path, most) as file:
        return file.read()


def read_json(path: Path, rule: str, most: int) -> Any:
    """Raises InputError for a file that cannot be read or held, and ValueError for one that is not whole JSON."""
    try:
        text = read_text(path, rule, most)
        if text.count("[") + text.count("{") <= MOST_COLLECTIONS:
            return json.loads(text)
        problem = f"holds more than the limit of {MOST_COLLECTIONS:,} lists and mappings"
    except RecursionError:
        raise ValueError("nested too deep") from None
    except MemoryError:
        problem = "does not fit in this process's limit of memory"
    raise InputError.of(rule, f"{path} {problem}", Origin(str(path)), "Check that it is the right file.")
