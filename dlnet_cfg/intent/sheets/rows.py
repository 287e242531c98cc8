"""From a sheet's table to plain rows, one for each cable that it lists."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent.sheets import cells
from dlnet_cfg.intent.sheets.cells import NO_PEER, Details, LeftOutError, clean
from dlnet_cfg.intent.sheets.file import SheetFile, refusal
from dlnet_cfg.intent.sheets.grid import MOST_ROWS
from dlnet_cfg.intent.sheets.headings import EndColumns
from dlnet_cfg.intent.sheets.notes import Notes, RowList
from dlnet_cfg.intent.sheets.table import find_table
from dlnet_cfg.source.mistakes import BadValueError, in_order, shown

End = tuple[str, str]  # a device and its port, as the sheet spells them

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b|sum(?:me)?\b|count\b|gesamt|.* total:?$", re.IGNORECASE)
# Not `#12`, which may number a cable, nor `#REF!` and `#N/A`, which are a spreadsheet's errors.
_COMMENT = re.compile(r"//|#(?![0-9]+$|[A-Z/0]+[!?]$|N/A$)")
_WHOLE_END = re.compile(r"[\w.-]+:\S+")
_FRACTION = re.compile(r"[0-9]+ ?[A-Za-z]*")


class Row(NamedTuple):
    line: int
    a: End
    z: End | None  # None where the peer is not known
    details: Details


def read_rows(
    path: str | Path, *, sheet: str | None = None, planned: bool = False
) -> tuple[list[Row], dict[str, RowList]]:
    """A sheet without an intent: its cables, and by kind those left out. Raises InputError with every mistake.

    Names keep the sheet's spelling, and a cable that is listed from each end is two rows.
    """
    reader = RowReader(SheetFile.read(Path(path)), sheet, planned)
    rows = list(reader)
    if mistakes := reader.notes.mistakes():
        raise InputError(in_order(mistakes))
    return rows, reader.notes.left_out


class RowReader:
    """Yields the sound rows once, and keeps notes on the others. Each distinct cell is read once."""

    def __init__(self, file: SheetFile, sheet: str | None, planned: bool) -> None:
        self._table = table = find_table(file, sheet)
        self.grid, self.notes = table.grid, Notes(table.grid)
        self._layout, self._planned = table.layout, planned
        self._width = max(map(len, table.headings))
        self._first = min(at for row in table.headings for at, cell in enumerate(row) if cell.strip())
        self._device, self._port = cache(cells.device), cache(cells.port)
        self._has_short_row = False
        self._known_details: dict[object, Details] = {}

    def __iter__(self) -> Iterator[Row]:
        layout, width, first, headings = self._layout, self._width, self._first, self._table.headings
        columns = [*(column.at for column in layout.details.values()), *layout.types]
        details_of: Callable[[list[str]], object] = itemgetter(*columns) if columns else lambda _: ()
        end, known, count, numbered = self._end, self._known_details, 0, RowList([])
        self._check_above()
        for line, row in self._table.below:
            if line > MOST_ROWS:
                raise refusal(self.grid.path, f"has more than {MOST_ROWS:,} rows", "Split it into several.")
            if row in headings or (len(row) != width and not self._fit(line, row)):
                continue
            if row[first].startswith(("#", "//")) and self._is_comment(line, row, numbered):
                continue
            try:
                details = known.get(details_of(row)) or known.setdefault(details_of(row), self._details(row))
                z = None if row[layout.z.device] == NO_PEER else end(row, layout.z)
                cable = Row(line, end(row, layout.a), z, details)
            except (BadValueError, LeftOutError):
                self._explain(line, row)
            else:
                count += 1
                yield cable
        self._check_count(count, numbered)

    def _end(self, row: list[str], columns: EndColumns) -> End:
        device, port = columns
        if device != port:
            return self._device(row[device]), self._port(row[port])
        parts = cells.device_and_port(row[device])
        return self._device(parts[0]), self._port(parts[1])

    def _details(self, row: list[str]) -> Details:
        for _, check in self._checks(row):
            check()
        return Details(self._speed(row), self._length(row), cells.network(self._cell(row, "network")))

    def _cell(self, row: list[str], name: str) -> str:
        return row[self._layout.details[name].at] if name in self._layout.details else ""

    def _amount(self, row: list[str], name: str) -> tuple[str, str, str]:
        column = self._layout.details.get(name)
        unit = clean(self._cell(row, f"{name} unit")) or (column.unit if column else "")
        return self._cell(row, name), unit, self.grid.delimiter

    def _speed(self, row: list[str]) -> int | None:
        return cells.speed(*self._amount(row, "speed"))

    def _length(self, row: list[str]) -> float | None:
        return cells.length(*self._amount(row, "length"))

    def _checks(self, row: list[str]) -> Iterator[tuple[int, Callable[[], object]]]:
        """Each detail's column, with the call that reads it."""
        readers: dict[str, Callable[[], object]] = {
            "status": lambda: cells.check_status(self._cell(row, "status"), self._planned),
            "speed": partial(self._speed, row),
            "length": partial(self._length, row),
            "network": lambda: cells.network(self._cell(row, "network")),
        }
        yield from ((at, partial(cells.check_type, row[at])) for at in self._layout.types)
        yield from ((column.at, readers[name]) for name, column in self._layout.details.items() if name in readers)

    def _end_checks(self, row: list[str]) -> Iterator[tuple[int, Callable[[], object]]]:
        layout = self._layout
        for columns in (layout.a,) if row[layout.z.device] == NO_PEER else (layout.a, layout.z):
            if columns.device == columns.port:
                yield columns.device, partial(self._end, row, columns)
            else:
                yield columns.device, partial(self._device, row[columns.device])
                yield columns.port, partial(self._port, row[columns.port])

    def _explain(self, line: int, row: list[str]) -> None:
        """Notes why a row gave no cable, unless it was never meant to."""
        if self._is_prose(row):
            return
        if len(filled := [cell for cell in row if cell.strip()]) == 1 and self._is_squashed(clean(filled[0])):
            self.notes.mistake(line, "a whole cable stands in one cell", "Give each part its own cell, as above.")
            return
        errors = []
        for column, check in (*self._checks(row), *self._end_checks(row)):
            try:
                check()
            except LeftOutError as kind:
                self.notes.leave_out(line, str(kind))
                return
            except BadValueError as error:
                errors.append((column, error))
        for column, found in errors:
            self.notes.mistake(line, f"{shown(clean(row[column]))} {found.problem}", found.fix, column)

    def _is_prose(self, row: list[str]) -> bool:
        """Whether it is empty, a title or a total."""
        filled = [text for cell in row if cell and (text := clean(cell))]
        if not any(row[at] and clean(row[at]) for at in (*self._layout.a, *self._layout.z)):
            # A whole cable in one cell was saved with another delimiter.
            return not (self._is_squashed(filled[0]) if len(filled) == 1 else self._is_shifted(row))
        if len(filled) == 1:
            return not _WHOLE_END.fullmatch(filled[0]) and not self._is_squashed(filled[0])
        return _TOTAL.match(filled[0]) is not None and not self._has_ends(row)

    def _is_squashed(self, text: str) -> bool:
        parts = re.split("[,;|]", text)
        if len(parts) >= self._width and sum(bool(re.fullmatch(r"\S*[0-9]\S*", part)) for part in parts) > 1:
            return True
        return self._is_cable([""] * self._first + text.split())

    def _is_shifted(self, row: list[str]) -> bool:
        start = next((at for at, cell in enumerate(row) if cell.strip()), 0)
        return start > self._first and self._is_cable(row[start - self._first :])

    def _is_cable(self, row: list[str]) -> bool:
        """Stricter than `_has_ends`, which a title such as `Rack 1 to 2` passes."""
        ends = (*self._layout.a, *self._layout.z)
        return self._has_ends(row) and all(re.search("[A-Za-z].*[0-9]", row[at][:80]) for at in ends)

    def _has_ends(self, row: list[str]) -> bool:
        try:
            ends = self._end(row, self._layout.a), self._end(row, self._layout.z)
        except (BadValueError, LeftOutError, IndexError):
            return False
        return all(re.search("[0-9]", port) for _, port in ends)

    def _fit(self, line: int, row: list[str]) -> bool:
        """Pads a short row. A long one of a text file may have a cell split in two, which shifts the rest."""
        is_first_short = len(row) < self._width and not self._has_short_row
        row += [""] * (self._width - len(row))
        if is_first_short and self._has_ends(row):
            self._has_short_row = True
            if self._known_details and self.grid.is_unfinished(line):
                fix = "Copy the file again. If the row is whole, end it with a line break."
                self.notes.mistake(line, "the file seems cut short: it stops before this row's last cells", fix)
        if len(row) == self._width or not self.grid.delimiter or _COMMENT.match(row[self._first]):
            return True
        is_split = self.grid.delimiter == "," and any(
            row[column.at].isdigit() and _FRACTION.fullmatch(row[column.at + 1])
            for column in self._layout.details.values()
        )
        if (not is_split and not any(map(str.strip, row[self._width :]))) or self._is_prose(row):
            return True
        fix = f"Put quotes round a cell that holds `{self.grid.delimiter}`, and give every column a heading."
        self.notes.mistake(line, f"there are more cells than the {self._width} headings", fix)
        return False

    def _is_comment(self, line: int, row: list[str], numbered: RowList) -> bool:
        text = row[self._first].strip()
        if text[1:].isdigit():
            numbered.add(line)
        if not _COMMENT.match(text):
            return False
        if self._has_ends([*row[: self._first], text.lstrip("#/ "), *row[self._first + 1 :]]):
            self.notes.leave_out(line, "commented out")
        return True

    def _check_above(self) -> None:
        for line, row in self._table.above:
            if self._has_ends(row):
                self.notes.mistake(line, "a cable stands above the headings", "Move the headings to the top.")

    def _check_count(self, count: int, numbered: RowList) -> None:
        if 0 < numbered.count < count:
            fix = "To comment a row out, put a space after the #. Otherwise remove the #."
            self.notes.mistake(numbered.first[0], "the # may number this cable or comment it out", fix)
        if count or self.notes.mistakes():
            return
        kinds = ", ".join(f"{rows.count:,} {kind}" for kind, rows in self.notes.left_out.items())
        fix = "Add `planned: true` beside `file`." if cells.PLANNED in self.notes.left_out else "Add a row for each."
        raise refusal(self.grid.path, f"lists no cable in service{kinds and f', only {kinds}'}", fix)
