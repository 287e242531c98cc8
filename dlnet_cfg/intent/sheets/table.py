"""Finds the table of cables in a file: its worksheet or delimiter, and its headings."""

import contextlib
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent.sheets import delimited, headings
from dlnet_cfg.intent.sheets.file import SheetFile, refusal
from dlnet_cfg.intent.sheets.grid import Grid

MOST_ROWS_ABOVE = 100
_MOST_HEADINGS = 256

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"

Lines = list[tuple[int, list[str]]]


class Table(NamedTuple):
    grid: Grid
    layout: headings.Layout
    above: Lines
    headings: list[list[str]]  # one row or two
    below: Iterator[tuple[int, list[str]]]


def find_table(file: SheetFile, worksheet: str | None) -> Table:
    """Raises InputError unless there is just one."""
    tables: list[Table] = []
    damage = []
    grids = _grids(file, worksheet)
    for grid in grids:
        try:
            tables += filter(None, [_table(grid)])
        except InputError as error:
            if grid.title:
                raise
            damage.append(error)  # under the wrong delimiter, sound quotes look broken
    if len(tables) > 1 and tables[0].grid.title:
        problem = f"has cables in several worksheets: {', '.join(table.grid.title for table in tables)}"
        raise refusal(file.path, problem, "Name one with `sheet` beside `file`, in an entry for each that is wanted.")
    if tables:
        return tables[0]
    if damage:
        raise max(damage, key=lambda error: error.findings[0].origin or ())
    raise _no_table(file, grids, worksheet)


def _no_table(file: SheetFile, grids: list[Grid], worksheet: str | None) -> InputError:
    if file.data[:100].lstrip().startswith(b"<"):
        return refusal(file.path, "is a web page or XML, not a sheet", "Open it in a spreadsheet, and save it as xlsx.")
    if any(map(_is_squashed, grids)):
        return refusal(file.path, "has all of its headings in one cell", "Split them with Text to Columns.")
    fix = (
        "Head the columns like A Device, A Port, Z Device and Z Port, or like From and To with DEVICE:PORT in each "
        "cell. From NetBox, export the cable table with the columns Device A and Device B."
    )
    if file.data.startswith(_ZIP) and worksheet is None:
        fix += " A hidden worksheet is read only if `sheet` names it."
    problem = f"has no headings for the two ends of a cable in its first {MOST_ROWS_ABOVE} rows"
    return refusal(file.path, problem if file.data.strip() else "is empty", fix)


def _is_squashed(grid: Grid) -> bool:
    """As when a spreadsheet that expects semicolons has opened a file with commas."""
    _, cells = next(grid.rows(), (0, []))
    with contextlib.suppress(headings.UnclearHeadingsError):
        return len(cells) == 1 and headings.layout_of(re.split("[,;]", cells[0])[:_MOST_HEADINGS]) is not None
    return False


def _grids(file: SheetFile, worksheet: str | None) -> list[Grid]:
    if file.data.startswith(_ZIP):
        from dlnet_cfg.intent.sheets import workbook

        return workbook.worksheets(file, worksheet)
    if file.data.startswith(_OLD_OFFICE):
        raise refusal(file.path, "is an old xls workbook, or has a password", "Save it as xlsx without one, or as CSV.")
    if worksheet is not None:
        raise refusal(file.path, "is text, which has no worksheets", "Remove `sheet`.")
    return delimited.readings(file)


def _table(grid: Grid) -> Table | None:
    rows = grid.rows()
    top: Lines = []
    for line, cells in islice(rows, MOST_ROWS_ABOVE):
        top.append((line, cells))
        if len(top) > 1 and (table := _headed(grid, top[:-2], top[-2], top[-1:], rows)):
            return table
    return _headed(grid, top[:-1], top[-1], [], rows) if top else None


def _headed(
    grid: Grid, above: Lines, row: tuple[int, list[str]], following: Lines, rest: Iterator[tuple[int, list[str]]]
) -> Table | None:
    """The table, if its headings start at `row`."""
    line, upper = row
    lower = following[0][1] if following else []
    both = headings.joined(upper[:_MOST_HEADINGS], lower[:_MOST_HEADINGS])
    try:
        layout = headings.layout_of(both or upper[:_MOST_HEADINGS])
    except headings.UnclearHeadingsError as error:
        problem = f"has unclear headings in {grid.place(line)}: {error}"
        raise refusal(grid.path, problem, "Rename or remove the one that is not meant.", line) from None
    if layout is None:
        return None
    if both:
        return Table(grid, layout, above, [upper, lower], rest)
    return Table(grid, layout, above, [upper], chain(following, rest))
