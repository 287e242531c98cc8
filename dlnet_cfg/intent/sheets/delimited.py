"""Sheets saved as text."""

import codecs
import contextlib
import csv
import io
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from dlnet_cfg.intent.sheets.file import SheetFile, refusal
from dlnet_cfg.intent.sheets.grid import MOST_ROWS, Grid
from dlnet_cfg.source.mishaps import merge_conflict, other_format

LONGEST_ROW = 1 << 20

_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n])', re.IGNORECASE)
_LINE_END = re.compile(rb"\n|\r\n?")
_SAVE = "Save it as CSV in UTF-8, or as xlsx."


def readings(file: SheetFile) -> list[Grid]:
    """The file under each delimiter that it may have. The headings tell which is right."""
    if mishap := other_format(file.data):
        raise refusal(file.path, mishap.problem, _SAVE)
    data = _as_utf8(file)
    if b"\0" in data:
        raise refusal(file.path, "is neither text nor an xlsx workbook: it holds NUL bytes", _SAVE)
    _check_size(file.path, data)
    if b"<<<<<<< " in data and (mishap := merge_conflict(data.decode())):
        raise refusal(file.path, *mishap)
    stated = _SEPARATOR_LINE.match(data[:16].decode("utf-8-sig", "ignore"))
    return [_Delimited(file.path, data, delimiter) for delimiter in (stated[1] if stated else _DELIMITERS)]


def _check_size(path: Path, data: bytes) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) > MOST_ROWS:
        raise refusal(path, f"has more than {MOST_ROWS:,} rows", "Split it into several.")
    at = 0
    while len(data) - at > LONGEST_ROW:
        end = max(data.rfind(mark, at, at + LONGEST_ROW + 1) for mark in (b"\n", b"\r"))
        if end < 0:
            raise refusal(
                path, f"has a row that is longer than {LONGEST_ROW:,} bytes", _SAVE, data.count(b"\n", 0, at) + 1
            )
        at = end + 1


def _as_utf8(file: SheetFile) -> bytes:
    """From any of the three encodings that Excel saves."""
    encoding = "utf-16" if file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "cp1252"
    with contextlib.suppress(UnicodeDecodeError):
        file.data.decode()
        return file.data
    # What cannot be decoded is harmless in a note, and is refused in any cell that is used.
    return file.data.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace").encode()


class _Delimited(Grid):
    def __init__(self, path: Path, data: bytes, delimiter: str) -> None:
        self.path, self.delimiter, self._data = path, delimiter, data

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        text = io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig")
        reader = csv.reader(text, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            fix = 'Close each quote at the end of its cell, and write a quote inside one as "".'
            raise refusal(self.path, f"cannot be read from row {line} on: {error}", fix, line) from None

    @cached_property
    def _starts(self) -> Sequence[int]:
        return array("Q", [0, *(end.end() for end in _LINE_END.finditer(self._data)), len(self._data)])

    def is_unfinished(self, line: int) -> bool:
        return not self._data.endswith((b"\n", b"\r")) and self._starts[line] == len(self._data)

    def text(self, line: int) -> str:
        text = self._data[self._starts[line - 1] : self._starts[line]].decode()
        return text.strip("\ufeff\r\n").replace("\t", " ")
