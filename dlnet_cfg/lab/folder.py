"""A lab's folder: the files in it, and the lock that its process holds for as long as it lives."""

from __future__ import annotations

import fcntl
import os
from pathlib import Path

from dlnet_cfg.lab.errors import LabError

ACCESS_FILE = "access.yaml"
CA_FILE = "ca.pem"
KNOWN_HOSTS_FILE = "known_hosts"
PASSWORD_FILE = "password"
KEY_FILE = "id_ed25519"


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.given = os.fspath(path)  # for messages
        self.path = Path(path).resolve()
        self.private = self.path / ".lab"
        self.lock = self.private / "lock"
        self.control = self.private / "control.json"
        self.log = self.private / "log"
        self.devices = self.private / "devices"

    def claim(self) -> int:
        """Make the folder ready for a new lab, and return the descriptor that holds its lock."""
        if not self.private.is_dir():
            for name in (ACCESS_FILE, CA_FILE, KNOWN_HOSTS_FILE, PASSWORD_FILE, KEY_FILE):
                if os.path.lexists(self.path / name):
                    raise LabError(f"{self.given} is not a lab's folder, and a lab would overwrite its {name}")
        self.path.mkdir(parents=True, exist_ok=True)
        self.private.mkdir(mode=0o700, exist_ok=True)
        self.private.chmod(0o700)
        lock = os.open(self.lock, os.O_RDWR | os.O_CREAT, 0o600)
        if not _try_lock(lock, fcntl.LOCK_EX):
            os.close(lock)
            raise LabError(f"a lab is already up in {self.given}; `dlnet-cfg lab down --dir {self.given}` stops it")
        self.control.unlink(missing_ok=True)
        return lock

    def is_up(self) -> bool:
        try:
            with self.lock.open("rb") as lock:
                return not _try_lock(lock.fileno(), fcntl.LOCK_SH)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise LabError(f"cannot read the lab in {self.given}: {error.strerror}") from None


def write_private(path: Path, content: bytes) -> None:
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
