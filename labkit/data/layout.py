"""Which row of a grid names the columns, and which rows are under it."""

from collections import Counter
from itertools import islice

from labkit.data.cells import CellColumn
from labkit.data.grid import Cell, Grid, Rows, as_text
from labkit.data.numerals import MISSING_AMONG_NUMBERS, is_number
from labkit.errors import ChoiceError, DataError


def split_columns(grid: Grid, header: int | None, names: list[str] | None, missing: list[str]) -> dict[str, CellColumn]:
    """A column without a name holds the cases' labels. `names` stand in for a header, or replace the one given."""
    rows = grid.rows
    if not rows or (header is not None and header not in rows):
        raise DataError(f"There is no row {header or 'left'} to take the column names from. Rows count from 1.")
    top = header or (0 if names is not None else _find_header(rows))
    body = {number: cells for number, cells in rows.items() if number > top}
    if names is None and header is None:
        _refuse_numbers_for_names(top, rows[top], body)
    if not body:
        raise DataError(f"Row {top} names the columns, but no rows of data follow it.")
    named_by = f"row {top}" if names is None else "names="
    headings = _fitted([*(map(as_text, rows[top]) if names is None else names)], body, grid, names is not None)
    for number, cells in body.items():
        if len(cells) != len(headings) and (_filled(cells[len(headings) :]) or any(headings[len(cells) :])):
            raise ChoiceError(
                f"Row {number} has {len(cells)} values, but {named_by} names {len(headings)} columns. "
                "Look for a stray or missing separator.",
                f"If the row is not data, give skip_rows=[{number}].",
                {f"Leave out row {number}": {"skip_rows": [number]}},
            )
    columns: dict[str, CellColumn] = {}
    row_numbers = list(body)
    for position, (name, column) in enumerate(zip(headings, zip(*body.values(), strict=False), strict=False)):
        name, is_empty = " ".join(name.split()), not name and column.count("") == len(column)
        if name in columns or (not name and columns and not is_empty):
            fault = f"repeats the name {name!r}" if name else "has no name"
            raise DataError(f"In {named_by}, column {position + 1} {fault}. Give it its own.")
        if not is_empty:
            columns[name] = CellColumn(name, column, row_numbers, missing, position in grid.in_quotes)
    return columns


def _filled(cells: list[Cell]) -> int:
    return len(cells) - cells.count("")


def _find_header(rows: Rows) -> int:
    """The first row that is about as full as the table, passing over a title. Only its first cell may be blank."""
    top = list(islice(rows.items(), 60))
    widths = Counter(_filled(cells) for _, cells in top)
    usual = max(widths, key=lambda width: (width > 1, widths[width], width))
    for (number, cells), (_, following) in zip(top, [*top[1:], top[-1]], strict=True):
        has_numbers, next_has_numbers = any(map(is_number, cells)), any(map(is_number, following))
        if has_numbers and _filled(cells) >= usual:
            return number
        next_is_header = _filled(cells) < _filled(following) and not next_has_numbers and len(top) > 2
        names_one_column = len(cells) <= 2 and (not cells[0] or (len(cells) == 1 and next_has_numbers))
        is_fragment = _filled(cells) < max(usual - 1, min(usual, 2)) and not (names_one_column and usual == 2)
        if not is_fragment and not (next_is_header and _filled(cells) < usual):
            return number
    return top[0][0]


def _refuse_numbers_for_names(top: int, first: list[Cell], body: Rows) -> None:
    """The first row is a case if it has a number wherever the rows below have theirs, or has mostly numbers."""
    below = zip(*islice(body.values(), 20), strict=False)
    over_numbers = [
        cell for cell, column in zip(first, below, strict=False) if 2 * sum(map(is_number, column)) > len(column)
    ]
    like_a_case = all(is_number(cell) or as_text(cell).casefold() in MISSING_AMONG_NUMBERS for cell in over_numbers)
    numbers = [as_text(cell) for cell in first if is_number(cell)]
    if numbers and (2 * len(numbers) >= _filled(first) or (over_numbers and like_a_case)):
        names = [f"x{place}" for place in range(1, len(first) + 1)]
        example = ", ".join(f'"{name}"' for name in names[:3]) + (", …" if len(names) > 3 else "")
        raise ChoiceError(
            f"Row {top} should name the columns, but it holds numbers such as {numbers[0]}.",
            f"If the file has no row of names, give all {len(first)}, as in names=[{example}]. "
            f"If that row does name them, give header={top}.",
            {"Call the columns x1, x2, …": {"names": names}, f"Row {top} does name them": {"header": top}},
        )


def _fitted(headings: list[str], body: Rows, grid: Grid, are_given: bool) -> list[str]:
    """The names with a blank for the labels' column, where R left that out, and without blanks at the end."""
    width = Counter(map(len, body.values())).most_common(1)[0][0]
    if width == len(headings) + 1 and all(len(cells) == width and cells[-1] != "" for cells in body.values()):
        labels = [as_text(cells[0]) for cells in body.values()]
        counted = labels == list(map(str, range(1, len(body) + 1)))
        # Elsewhere a number there is more likely the first half of one with a decimal comma.
        could_be_numbers = grid.delimiter != "," and not are_given and all(map(str.isdecimal, labels))
        are_in_quotes = 0 in grid.in_quotes and "," not in "".join(labels)
        are_words = not are_given and not any(map(is_number, labels))
        if counted or are_in_quotes or could_be_numbers or are_words:
            headings = ["", *headings]
    while headings and not headings[-1] and len(headings) > width:
        headings = headings[:-1]
    return headings
