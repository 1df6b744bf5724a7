"""Which rows of a grid are the column names, which are cases, and which are neither."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from labkit.data.cells import TextColumn, is_number
from labkit.data.grid import Rows
from labkit.errors import DataError

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum):?", re.IGNORECASE)
_STATISTIC = re.compile(r"(mean|average|avg|median|std\.? ?dev|st\.? ?dev|std)\.?:?", re.IGNORECASE)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _find_header(rows: Rows) -> int:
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


def split_columns(rows: Rows, header: int | None, missing: list[str]) -> dict[str, TextColumn]:
    if not rows or (header is not None and header not in rows):
        raise DataError(f"There is no row {header or 'left'} to take the column names from. Rows count from 1.")
    top = _find_header(rows) if header is None else header
    names, body = rows[top], {number: cells for number, cells in rows.items() if number > top}
    if header is None and 2 * sum(map(is_number, names)) >= _filled(names):
        raise DataError(
            f"Row {top} should name the columns, but it holds numbers such as {next(filter(is_number, names))}. "
            f"Add a row of names above it, or give header= the number of the row that has them."
        )
    if not body:
        raise DataError(f"Row {top} names the columns, but no rows of data follow it.")
    width = Counter(map(len, body.values())).most_common(1)[0][0]
    if width == len(names) + 1 and all(len(cells) == width and cells[-1] for cells in body.values()):
        labels = [cells[0] for cells in body.values()]
        if labels == list(map(str, range(1, len(body) + 1))) or not any(map(is_number, labels)):
            names = ["", *names]  # as R writes a table: the labels' column has no name
    while not names[-1] and len(names) > width:
        names = names[:-1]
    for number, cells in body.items():
        if len(cells) != len(names) and (any(cells[len(names) :]) or any(names[len(cells) :])):
            raise DataError(
                f"Row {number} has {len(cells)} values, but row {top} names {len(names)} columns. "
                f"Look for a stray or missing separator. If the row is not data, give skip_rows=[{number}]."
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


def refuse_summary_rows(columns: Iterable[TextColumn]) -> None:
    """A word such as Average may also name a group, but then it is not alone and at the foot of the table."""
    for column in columns:
        for word in column.words:
            if _TOTAL.fullmatch(word):
                rows = [number for number, cell in zip(column.row_numbers, column.cells, strict=True) if cell == word]
            elif _STATISTIC.fullmatch(word) and word in column.cells[-8:] and column.cells.count(word) == 1:
                rows = list(column.row_numbers[column.cells.index(word) :])
            else:
                continue
            raise DataError(
                f"{column.where(word)} has {word!r}, so it looks like a summary. Delete it, or give "
                f"skip_rows={rows[:20]}. If it is a case, give text=[{column.name!r}]."
            )


def refuse_unlabelled_sum(numbers: pd.DataFrame, row_number: int) -> None:
    filled = numbers.loc[:, numbers.iloc[-1].notna()].to_numpy(float)
    if len(filled) > 4 and filled.shape[1] >= min(2, numbers.shape[1]) > 0 and np.isfinite(filled[-1]).all():
        sums = np.nansum(np.where(np.isinf(filled[:-1]), np.nan, filled[:-1] / len(filled)), axis=0)
        if np.count_nonzero(filled[:-1], axis=0).min() > 3 and np.allclose(sums, filled[-1] / len(filled), 1e-9, 0):
            raise DataError(
                f"Row {row_number} is the sum of the rows above it. Delete it, or give skip_rows=[{row_number}]."
            )
