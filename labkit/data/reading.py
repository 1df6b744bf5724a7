"""lk.read_data: a user's spreadsheet as a table."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from labkit.data.cells import TextColumn
from labkit.data.grid import DELIMITERS, read_bytes, read_grid
from labkit.data.layout import refuse_summary_rows, refuse_unlabelled_sum, split_columns
from labkit.errors import DataError, LabkitError, require_choice, suggestion


def read_data(
    file: str | os.PathLike[str] | bytes,
    *,
    labels: str | None = None,
    missing: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
    skip_rows: Iterable[int] = (),
    header: int | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, text or xlsx file, given its path or its bytes.

    `labels` is the column that names the cases; otherwise they are numbered from 1. The other options are rarely
    needed: where a file could be read in two ways, the error names the row, the column and the option to give.
    """
    if not isinstance(file, str | os.PathLike | bytes):
        raise LabkitError(f'Give the name of a file, as in read_data("mine.csv"); got a {type(file).__name__}.')
    if decimal is not None:
        require_choice("decimal mark", decimal, ".,")
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n'):
        raise LabkitError(f"The delimiter is one character, such as ';'; got {delimiter!r}.")
    content = file if isinstance(file, bytes) else read_bytes(Path(file).expanduser())
    grid = read_grid(content, encoding, delimiter or DELIMITERS, sheet)
    for number in [*_several(skip_rows), *_several(() if header is None else [header])]:
        if not number.isdecimal() or not int(number):
            raise LabkitError(f"A row is given by its number in the spreadsheet, from 1; got {number}.")
    for number in _several(skip_rows):
        grid.rows.pop(int(number), None)
    for other in ";\t" * (delimiter is None and grid.delimiter in (",", " ")):
        if len(grid.rows) > 1 and all(other in "".join(cells) for cells in grid.rows.values()):
            raise DataError(
                f"Every row holds both {grid.delimiter!r} and {other!r}. Say which parts the columns, "
                f"as in delimiter={other!r}."
            )
    columns = split_columns(grid.rows, header, _several(missing))
    as_text = {_find(name, columns) for name in _several(text)}
    refuse_summary_rows(column for name, column in columns.items() if name not in as_text)
    label_column = _find(labels, columns) if labels is not None else "" if "" in columns else None
    index = pd.RangeIndex(1, len(next(iter(columns.values())).cells) + 1, name="Case")
    cases = index if label_column is None else _labels(columns.pop(label_column))
    numeric = {name: column for name, column in columns.items() if name not in as_text and column.is_numeric}
    marks = {column.decimal for column in numeric.values()} if grid.delimiter else {"."}
    if grid.delimiter == ";" and "." not in marks:  # where columns are parted so, 1.200 is usually 1200
        marks.add(";")
    gaps = sorted({mark for column in numeric.values() for mark in column.marks})
    # In a workbook, `decimal` concerns only the numbers that were typed as text.
    values = {
        name: column.numbers(decimal if grid.delimiter or column.plain is None else ".", marks)
        for name, column in numeric.items()
    }
    refuse_unlabelled_sum(pd.DataFrame(values, index), max(grid.rows))
    for name, column in columns.items():
        if name not in numeric:
            values[name] = column.as_text() if name in as_text else column.levels(gaps)
    return pd.DataFrame({name or "Label": values[name] for name in columns}, cases)


def _several(given: object) -> list[str]:
    return [str(each) for each in (given if isinstance(given, Iterable) and not isinstance(given, str) else [given])]


def _find(name: str, columns: Iterable[str]) -> str:
    alike = [column for column in columns if column.casefold() == str(name).strip().casefold()]
    if not alike:
        raise DataError(f"The file has no column {name!r}. {suggestion(name, columns)}")
    return name if name in alike else alike[0]


def _labels(column: TextColumn) -> "pd.Index[Any]":
    seen: set[str] = set()
    for number, cell in zip(column.row_numbers, column.cells, strict=True):
        if cell in seen or not cell:
            problem = f"repeats the label {cell!r}" if cell else "has no label"
            remedy = (
                "Each case needs its own."
                if column.name
                else "Give that column a name, if it does not label the cases."
            )
            raise DataError(
                f"Row {number} {problem} in {repr(column.name) if column.name else 'the first column'}. {remedy}"
            )
        seen.add(cell)
    whole = all(re.fullmatch(r"0|[1-9][0-9]{0,14}", cell) for cell in column.cells)
    return pd.Index([int(cell) for cell in column.cells] if whole else list(column.cells), name=column.name or "Case")
