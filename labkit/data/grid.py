"""A file's cells, before any of them has been given a meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from labkit.errors import DataError

MOST_BYTES = 50_000_000  # of a text file, and of a workbook once unpacked
MOST_CELLS = 5_000_000
MOST_COLUMNS = 2_000
QUOTED = "\ue000"  # in front of a word such as NA, where the file had it in quotes

Cell: TypeAlias = str | float  # a float only where the file itself stores a number
Rows: TypeAlias = dict[int, list[Cell]]  # by row number, from 1, as a spreadsheet shows it


@dataclass
class Grid:
    rows: Rows
    delimiter: str = ""  # of a text file. A space stands for any run of spaces and tabs
    in_quotes: set[int] = field(default_factory=set)  # the columns that the file marks as text in that way
    levels: dict[str, list[str]] = field(default_factory=dict)  # where the file gives a column's levels an order


def as_text(cell: Cell) -> str:
    return cell.removeprefix(QUOTED) if isinstance(cell, str) else repr(cell).removesuffix(".0")


def filled_rows(lines: Iterable[tuple[int, list[Cell]]]) -> Rows:
    """Without the rows that hold nothing, or only a ruled line."""
    rows, total = {}, 0
    for number, cells in lines:
        if (total := total + len(cells)) > MOST_CELLS:
            break
        if cells and (_says_something(cells[0]) or any(map(_says_something, cells))):
            rows[number] = cells
    refuse_too_many_cells(total)
    refuse_if(max(map(len, rows.values()), default=0) > MOST_COLUMNS, f"{MOST_COLUMNS:,} columns")
    return rows


def _says_something(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(cell.strip("-=_"))


def refuse_too_many_cells(cells: int) -> None:
    refuse_if(cells > MOST_CELLS, f"{MOST_CELLS:,} cells")


def refuse_if(too_large: bool, limit: str) -> None:
    if too_large:
        raise DataError(f"The file is over the limit of {limit}. Keep only what you need, or read it with pandas.")
