"""Sheets saved as xlsx. Importing openpyxl is slow, so this module is loaded only when one is met."""

import contextlib
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import openpyxl
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.escape import unescape

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent.sheets.cells import STRUCK, UNCALCULATED
from dlnet_cfg.intent.sheets.file import SheetFile, refusal
from dlnet_cfg.intent.sheets.grid import MOST_ROWS, Grid
from dlnet_cfg.source.mistakes import shown, suggestion

MOST_UNPACKED = 256 << 20
MOST_COLUMNS = 256
MOST_WORKSHEETS = 256
MOST_TAGS = 200_000  # in a part that openpyxl reads whole, and slowly
_LONGEST_TEXT = 1000  # far more than any cell that is used
# Real workbooks shrink some twenty times; small ones are not held to a ratio.
_MOST_RATIO = 100
_SMALL = 8 << 20

_READ_WHOLE = re.compile(r"(styles|workbook|\[Content_Types\])\.xml$|\.rels$")
_SHEET = re.compile(rb"[<:]sheet\s")
_OTHER_KINDS = {
    "content.xml": "an OpenDocument file (ods)",
    "Index/Document.iwa": "a Numbers document",
    "xl/workbook.bin": "a binary workbook (xlsb)",
    "word/document.xml": "a Word document",
}
_FORMULA = re.compile(rb"[<:]f[\s>/]")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})""")
_UNIT_IN_FORMAT = re.compile(r'(?:General|[#0,.]+)[\\ ]*(?:" ?([A-Za-z/]+)"|\\([A-Za-z]))')


def worksheets(file: SheetFile, title: str | None) -> list[Grid]:
    """The one with this title, or else all that are visible."""
    with _reported(file):
        _check_size(file)
        sheets = _open(file, values=True).worksheets
    if title is None:
        return [_Worksheet(file, sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        if sheet.title.strip().casefold() == title.strip().casefold():
            return [_Worksheet(file, sheet)]
    fix = suggestion(title, [sheet.title for sheet in sheets]) or "Copy the name from its tab."
    raise refusal(file.path, f"has no worksheet {shown(title)}", fix)


@contextlib.contextmanager
def _reported(file: SheetFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not used
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        problem = f"is not an xlsx workbook, or is damaged: {shown(str(error) or type(error).__name__)}"
        raise refusal(file.path, problem, "Save it again as xlsx, or as CSV.") from None


def _check_size(file: SheetFile) -> None:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if kind := _other_kind(archive.namelist()):
            raise refusal(file.path, f"is {kind}, not an xlsx workbook", "Save the sheet as xlsx, or as CSV.")
        if problem := _excess(archive, len(file.data)):
            raise refusal(file.path, problem, "Save the cabling worksheet as CSV.")


def _other_kind(members: list[str]) -> str | None:
    known = next((kind for member, kind in _OTHER_KINDS.items() if member in members), None)
    return known or (None if "[Content_Types].xml" in members else "a zip archive")


def _excess(archive: zipfile.ZipFile, packed: int) -> str | None:
    unpacked = sum(member.file_size for member in archive.infolist())
    most = min(MOST_UNPACKED, max(_SMALL, _MOST_RATIO * packed))
    if unpacked > most:
        return f"unpacks to {unpacked:,} bytes, and the limit for a workbook of its size is {units.size(most)}"
    for member in archive.infolist():
        # Of zipfile's methods, only these stop unpacking at the size that is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "is packed in a way that no spreadsheet uses"
        member.file_size += 1  # zipfile would cut what is larger than it says, after unpacking all of it
        with archive.open(member) as part:
            markup = part.read(member.file_size)
        if len(markup) == member.file_size:
            return f"is damaged: {member.filename} is larger than it says"
        if not _READ_WHOLE.search(member.filename):
            continue
        if markup.count(b"<") > MOST_TAGS:
            return f"has more than {MOST_TAGS:,} tags in {member.filename}"
        if len(_SHEET.findall(markup)) > MOST_WORKSHEETS:
            return f"has more than {MOST_WORKSHEETS} worksheets"
    return None


def _open(file: SheetFile, *, values: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=values, keep_links=False)


def _cells(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs state too few rows
    return sheet.iter_rows(min_row=1, max_col=MOST_COLUMNS)


def _text(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        text = str(cell.value)[:_LONGEST_TEXT]
        return str(unescape(text)) if "_x" in text else text  # Excel saves a carriage return as _x000D_
    unit = _UNIT_IN_FORMAT.fullmatch(cell.number_format or "")
    return f"{cell.value:.15g}{unit[1] or unit[2] if unit else ''}"


class _Worksheet(Grid):
    def __init__(self, file: SheetFile, sheet: Any) -> None:
        self.path, self.title = file.path, sheet.title
        self._file, self._sheet = file, sheet
        self._texts: dict[int, str] = {}

    def text(self, line: int) -> str:
        return self._texts[line]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        rows = self._rows()
        while True:
            # In batches, so that the caller's own errors and warnings are not taken for the file's.
            with _reported(self._file):
                batch = list(islice(rows, 100))
            if not batch:
                return
            yield from batch

    @cached_property
    def _markup(self) -> tuple[bool, dict[int, list[tuple[int, int]]]]:
        """What openpyxl does not tell while it streams: whether there are formulas, and the cells merged downwards."""
        with self._sheet._get_source() as source:
            xml = source.read()
        merged: dict[int, list[tuple[int, int]]] = {}
        for column, top, bottom in _MERGED.findall(xml):
            merged.setdefault(int(top), []).append((column_index_from_string(column.decode()) - 1, int(bottom)))
        return _FORMULA.search(xml) is not None, merged

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        has_formulas, merged = self._markup
        formulas = _cells(_open(self._file, values=False)[self.title]) if has_formulas else repeat(())
        spans: dict[int, tuple[int, str]] = {}
        blank = None
        has_struck = any(font.strike for font in self._sheet.parent._fonts)
        for line, (row, written) in enumerate(zip(_cells(self._sheet), formulas, strict=False), 1):
            if line > MOST_ROWS:
                raise refusal(self.path, f"has more than {MOST_ROWS:,} rows", "Split it into several.")
            if row is blank:  # openpyxl repeats one object for the rows that the file leaves out
                continue
            texts = {at: _text(cell) for at, cell in enumerate(row) if cell.value is not None}
            if has_struck:
                texts |= {at: STRUCK + text for at, text in texts.items() if row[at].font.strike}
            for at, cell in enumerate(written):
                if cell.data_type == "f" and row[at].data_type != "str":  # "str" with no value is an empty result
                    texts.setdefault(at, UNCALCULATED)
            spans |= {at: (bottom, texts[at]) for at, bottom in merged.get(line, ()) if at in texts}
            texts |= {at: text for at, (bottom, text) in spans.items() if line <= bottom}
            if texts:
                cells = [texts.get(at, "") for at in range(max(texts) + 1)]
                self._texts[line] = ", ".join(cells)[:_LONGEST_TEXT]
                yield line, cells
            else:
                blank = row
