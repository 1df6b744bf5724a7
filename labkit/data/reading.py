"""lk.read_data: a user's spreadsheet as a table."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from labkit.data.cells import TextColumn, is_number
from labkit.data.grid import DELIMITERS, Rows, is_workbook, read_bytes, read_rows
from labkit.errors import DataError, LabkitError, require_choice, suggestion

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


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
    rows = read_rows(content, encoding, delimiter or DELIMITERS, sheet)
    for number in _several(skip_rows):
        rows.pop(int(number) if number.isdecimal() else 0, None)
    columns = _columns(rows, header, _several(missing))
    as_text = {_find(name, columns) for name in _several(text)}
    label_column = _find(labels, columns) if labels is not None else "" if "" in columns else None
    index = pd.RangeIndex(1, len(next(iter(columns.values())).cells) + 1, name="Case")
    cases = index if label_column is None else _labels(columns.pop(label_column))
    numeric = {name: column for name, column in columns.items() if name not in as_text and column.is_numeric}
    marks = {"."} if is_workbook(content) else {column.decimal for column in numeric.values()}
    gaps = sorted({mark for column in numeric.values() for mark in column.marks})
    values = {name: column.numbers(decimal, marks) for name, column in numeric.items()}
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


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def find_header(rows: Rows) -> int:
    """The first row that is about as full as the table, passing over a title. Only its first cell may be blank."""
    top = list(islice(rows.items(), 60))
    widths = Counter(_filled(cells) for _, cells in top)
    usual = max(widths, key=lambda width: (width > 1, widths[width], width))
    for (number, cells), (_, following) in zip(top, [*top[1:], top[-1]], strict=True):
        next_is_header = _filled(cells) < _filled(following) and not any(map(is_number, following)) and len(top) > 2
        is_fragment = _filled(cells) < max(usual - 1, min(usual, 2)) and not (len(cells) == 2 and not cells[0])
        if any(map(is_number, cells)) and _filled(cells) >= usual:
            return number
        if not is_fragment and not (next_is_header and _filled(cells) < usual):
            return number
    return top[0][0]


def _columns(rows: Rows, header: int | None, missing: list[str]) -> dict[str, TextColumn]:
    if not rows or (header is not None and header not in rows):
        raise DataError(f"There is no row {header or 'left'} to take the column names from. Rows count from 1.")
    top = find_header(rows) if header is None else header
    names, body = rows[top], {number: cells for number, cells in rows.items() if number > top}
    if header is None and 2 * sum(map(is_number, names)) >= _filled(names):
        raise DataError(
            f"Row {top} should name the columns, but it holds numbers such as {next(filter(is_number, names))}. "
            f"Add a row of names above it, or give header= the number of the row that has them."
        )
    if not body:
        raise DataError(f"Row {top} names the columns, but no rows of data follow it.")
    width = Counter(map(len, body.values())).most_common(1)[0][0]
    if width == len(names) + 1 and any(cells[-1] for cells in body.values()):
        names = ["", *names]  # as R writes a table: the labels' column has no name
        if len({cells[0] for cells in body.values()}) < len(body) or len(set(map(len, body.values()))) > 1:
            names = names[1:]
    while not names[-1] and len(names) > width:
        names = names[:-1]
    for number, cells in body.items():
        if len(cells) != len(names) and (any(cells[len(names) :]) or any(names[len(cells) :])):
            raise DataError(
                f"Row {number} has {len(cells)} values, but row {top} names {len(names)} columns. "
                f"Look for a stray or missing separator. If the row is not data, give skip_rows=[{number}]."
            )
    last, cells = next(reversed(body.items()))
    first = next(position for position, cell in enumerate(cells) if cell)
    if _SUMMARY.fullmatch(cells[first]) and sum(row[first : first + 1] == [cells[first]] for row in body.values()) == 1:
        raise DataError(
            f"Row {last} starts with {cells[first]!r}, so it is not a case. Delete it, or give skip_rows=[{last}]."
        )
    columns: dict[str, TextColumn] = {}
    for position, (name, column) in enumerate(zip(names, zip(*body.values(), strict=False), strict=False)):
        name = " ".join(name.split())
        if name in columns or (not name and columns and any(column)):
            raise DataError(
                f"In row {top}, column {position + 1} {f'repeats the name {name!r}' if name else 'has no name'}. "
                "Give it its own."
            )
        if name or any(column):
            columns[name] = TextColumn(name, column, list(body), missing)
    return columns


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
