"""What a file is, when it is not what was asked for. These only word a refusal: nothing is unpacked or converted."""

import re
from typing import NamedTuple


class Mishap(NamedTuple):
    problem: str  # completes a sentence that starts with the file's name
    fix: str
    line: int = 0


_AS_TEXT = "Save it as plain text in UTF-8."
_UNPACK = "Unpack it first."
_STARTS = (
    (rb"\x1f\x8b", Mishap("is compressed with gzip", _UNPACK)),
    (rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", Mishap("is compressed", _UNPACK)),
    (rb"PK\x03\x04", Mishap("is a zip archive or an office document", "Unpack it, or save it as plain text.")),
    (rb"\xd0\xcf\x11\xe0", Mishap("is an office document", _AS_TEXT)),
    (rb"%PDF-", Mishap("is a PDF document", "Use the file that it was made from.")),
    (rb"\{\\rtf", Mishap("is rich text (RTF)", _AS_TEXT)),
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", Mishap("is not UTF-8 text, but UTF-32", _AS_TEXT)),
    (
        rb"(?:[\t-~]\0){8}|(?:\0[\t-~]){8}",
        Mishap("is not UTF-8 text, but UTF-16 with no byte-order mark", _AS_TEXT),
    ),
    (rb"version https://git-lfs", Mishap("is a Git LFS pointer, and not the file itself", "Run `git lfs pull`.")),
    (rb"\$ANSIBLE_VAULT;|\0GITCRYPT\0", Mishap("is encrypted", "Decrypt it first.")),
)


def other_format(data: bytes) -> Mishap | None:
    return next((mishap for start, mishap in _STARTS if re.match(start, data)), None)


def merge_conflict(text: str) -> Mishap | None:
    """Read on, such a file would give both sides' lines, or the last one's."""
    if "<<<<<<< " not in text or not (opening := re.search("^<{7} ", text, re.M)):
        return None
    if text.find("\n>>>>>>> ", opening.end()) < 0:
        return None
    line = text.count("\n", 0, opening.start()) + 1
    return Mishap("holds an unresolved merge conflict", "Keep one side, and remove the markers.", line)
