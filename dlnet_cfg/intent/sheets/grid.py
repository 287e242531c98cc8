"""Rows of text cells, whatever kind of file held them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from dlnet_cfg.fabric.origin import Origin

MOST_ROWS = 1 << 20  # a spreadsheet's own limit


def column_name(index: int) -> str:
    """A for 0, AA for 26."""
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


class Grid(ABC):
    path: Path
    title = ""  # a worksheet's
    delimiter = ""  # a text file's
    rank = 0  # of the file that names the sheet

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row from the top, with its number. Raises InputError where the file is damaged."""

    @abstractmethod
    def text(self, line: int) -> str:
        """A row that has been read, for a finding to quote."""

    def is_unfinished(self, line: int) -> bool:
        """Whether the file stops in this row, with no line end."""
        return False

    def origin(self, line: int) -> Origin:
        return Origin(str(self.path), line, 0, self.text(line), 0, self.rank)

    def place(self, line: int, column: int | None = None) -> str:
        where = f"row {line}" if column is None else f"row {line}, cell {column_name(column)}{line}"
        return f"worksheet {self.title}, {where}" if self.title else where
