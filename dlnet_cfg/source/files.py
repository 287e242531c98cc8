"""Files that are never seen half written."""

import os
import secrets
from pathlib import Path

from dlnet_cfg.fabric.finding import InputError

UNWRITABLE = "invalid-output"


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Replaces the file, durably, or raises OSError and leaves it as it was."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a pipe or a device cannot be replaced
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def unwritable(path: object, error: OSError) -> InputError:
    return InputError.of(UNWRITABLE, f"cannot write {path}: {error.strerror}")


def in_the_way(path: Path, why: str = "already exists") -> InputError:
    return InputError.of(UNWRITABLE, f"{path} {why}", fix="Name a new file, or remove it.")


def save(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """`write_whole`, for a file that the user named. Raises InputError."""
    try:
        write_whole(path, content, mode)
    except OSError as error:
        raise unwritable(path, error) from None


def save_new(path: Path, text: str) -> None:
    """Never replaces a file. Raises InputError."""
    is_ours = False
    try:
        with path.open("x", encoding="utf-8") as file:
            is_ours = True
            file.write(text)
    except FileExistsError:
        raise in_the_way(path) from None
    except OSError as error:
        if is_ours:
            path.unlink(missing_ok=True)
        raise unwritable(path, error) from None
