"""A user's file as text, however their editor saved it."""

import codecs
import errno
import re
from pathlib import Path

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.disk import DISK, Disk
from dlnet_cfg.source.mishaps import merge_conflict, other_format

MOST_BYTES = 64 << 20

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_OTHER_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")


def as_seen(text: str) -> str:
    """Without the characters from web pages and word processors that look like a space, a hyphen or nothing."""
    if text.isascii():
        return text
    return _OTHER_SPACE.sub(" ", _INVISIBLE.sub("", text)).replace("\u2010", "-").replace("\u2011", "-")


def read_text(path: str | Path, rule: str, most_bytes: int = MOST_BYTES, disk: Disk = DISK) -> str:
    """Reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with LF. Raises InputError under `rule`."""
    return read_as_saved(path, rule, most_bytes, disk).replace("\r\n", "\n").replace("\r", "\n")


def read_as_saved(path: str | Path, rule: str, most_bytes: int = MOST_BYTES, disk: Disk = DISK) -> str:
    """`read_text`, with the line ends left as they are."""

    def refusal(cause: str, fix: str, line: int = 0) -> InputError:
        return InputError.of(rule, f"{path} {cause}", Origin(str(path), line), fix)

    too_large = refusal(f"is larger than the limit of {units.size(most_bytes)}", "Check that it is the right file.")
    try:
        data = disk.read(Path(path), most_bytes + 1)
    except IsADirectoryError:
        raise refusal("is a folder", "Name a file in it.") from None
    except FileNotFoundError:
        raise refusal("does not exist", "Check the path.") from None
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise too_large from None
        raise refusal(f"cannot be read: {error.strerror}", "Check the path and its permissions.") from None
    if len(data) > most_bytes:
        raise too_large
    if mishap := other_format(data):
        raise refusal(*mishap)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = 0 if b"\0" in data else data.count(b"\n", 0, error.start) + 1
        raise refusal("is not UTF-8 text", "Save it as plain text in UTF-8.", line) from None
    if "\0" in text:
        raise refusal("is not UTF-8 text: it holds NUL bytes", "Save it as plain text in UTF-8.")
    if mishap := merge_conflict(text):
        raise refusal(*mishap)
    return text
