"""A user's file as text, however their editor saved it."""

import codecs
from pathlib import Path

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.disk import DISK, Disk

MOST_BYTES = 64 << 20


def read_text(path: str | Path, rule: str, most_bytes: int = MOST_BYTES, disk: Disk = DISK) -> str:
    """Reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with LF. Raises InputError under `rule`."""

    def refusal(cause: str, fix: str, line: int = 0) -> InputError:
        return InputError.of(rule, f"{path} {cause}", Origin(str(path), line), fix)

    try:
        data = disk.read(Path(path), most_bytes + 1)
    except IsADirectoryError:
        raise refusal("is a folder", "Name a file in it.") from None
    except FileNotFoundError:
        raise refusal("does not exist", "Check the path.") from None
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}", "Check the path and its permissions.") from None
    if len(data) > most_bytes:
        raise refusal(f"is larger than the limit of {units.size(most_bytes)}", "Check that it is the right file.")
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = 0 if b"\0" in data else data.count(b"\n", 0, error.start) + 1
        raise refusal("is not UTF-8 text", "Save it as plain text in UTF-8.", line) from None
    if "\0" in text:
        raise refusal("is not UTF-8 text: it holds NUL bytes", "Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
