"""lk.read_data: a user's file as a table."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from labkit.data.cells import CellColumn
from labkit.data.footers import refuse_summary_numbers, refuse_summary_words
from labkit.data.grid import Grid, as_text
from labkit.data.layout import split_columns
from labkit.data.sources import download, is_address, read_bytes, read_grid
from labkit.errors import ChoiceError, DataError, LabkitError, require_choice, require_whole, suggestion
from labkit.habits import explains_keywords


@explains_keywords
def read_data(
    file: str | os.PathLike[str] | bytes,
    *,
    labels: str | None = None,
    names: Iterable[str] | None = None,
    missing: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
    skip_rows: Iterable[int] = (),
    header: int | None = None,
    footer: int | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    r"""Read a CSV, text, Excel, ods or Stata file.

    Options are rarely needed. Where a file could be read in two ways, the error names the row, the column and the
    option to give.

    Parameters
    ----------
    file : str, path or bytes
        The file's path, its http(s) address, or its content.
    labels : str, optional
        The column that names the cases. Otherwise they are numbered from 1.
    names : list of str, optional
        The columns' names, for a file that has no row of them.
    missing : str or list of str, optional
        Further words or codes that stand for a missing value, such as -999.
    text : str or list of str, optional
        Columns to keep just as they are written.
    skip_rows : list of int, optional
        Rows to leave out, numbered as in a spreadsheet.
    header : int, optional
        The row that names the columns.
    footer : int, optional
        How many last rows to leave out. 0 says that rows which look like a summary are cases.
    decimal : {".", ","}, optional
        The decimal mark.
    delimiter : str, optional
        What stands between the values. " " is any run of spaces and tabs.
    encoding : str, optional
        Such as "shift_jis".
    sheet : str, optional
        The name of a workbook's sheet. By default, the first that holds a table of numbers.

    Returns
    -------
    pandas.DataFrame
        A row for each case, and a column for each variable.

    Examples
    --------
    >>> lk.read_data(b"dose;yield\n1;4,5\n2;NA\n")
          dose  yield
    Case
    1        1    4.5
    2        2    NaN
    """
    options: dict[str, Any] = {
        "labels": labels,
        "names": None if names is None else _several(names),
        "missing": _several(missing),
        "text": _several(text),
        "skip_rows": _row_numbers(skip_rows),
        "header": header,
        "footer": footer,
        "decimal": decimal,
        "delimiter": delimiter,
        "encoding": encoding,
        "sheet": sheet,
    }
    _check_options(file, header, footer, decimal, delimiter)
    grid = read_grid(_content(file), encoding, delimiter, sheet)
    for number in [*options["skip_rows"], *(list(grid.rows)[-footer:] if footer else ())]:
        grid.rows.pop(number, None)
    if delimiter is None and names is None:
        _refuse_two_delimiters(grid)
    columns = split_columns(grid, header, options["names"], options["missing"])
    table = _table(grid, columns, labels, {_find(name, columns) for name in options["text"]}, footer is None, decimal)
    # Generated code says how to get its data. A folder or a query could be private, so those are left out.
    name = "your file" if isinstance(file, bytes) else re.split(r"[/\\]", os.fspath(file).partition("?")[0])[-1]
    table.attrs["read_from"] = {"file": name} | {
        key: value for key, value in options.items() if value not in (None, [])
    }
    return table


def _several(given: object) -> list[str]:
    return [str(each) for each in (given if isinstance(given, Iterable) and not isinstance(given, str) else [given])]


def _row_numbers(given: object) -> list[int]:
    for number in (numbers := _several(given)):
        if not number.isdecimal() or not int(number):
            raise LabkitError(f"A row is given by its number in the spreadsheet, from 1; got {number}.")
    return list(map(int, numbers))


def _check_options(file: object, header: object, footer: object, decimal: object, delimiter: object) -> None:
    if not isinstance(file, str | os.PathLike | bytes):
        raise LabkitError(f'Give the name of a file, as in read_data("mine.csv"); got a {type(file).__name__}.')
    if isinstance(header, bool):
        raise LabkitError(
            'header is a row\'s number, and is seldom needed. For a file without one, give names=["x", "y"].'
        )
    if header is not None:
        _row_numbers([header])
    if footer is not None:
        require_whole("footer", footer, 0, 1_000_000)
    if decimal is not None:
        require_choice("decimal mark", decimal, ".,")
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n'):
        raise LabkitError(f"The delimiter is one character, such as ';', or ' ' for any spaces; got {delimiter!r}.")


def _content(file: str | os.PathLike[str] | bytes) -> bytes:
    if isinstance(file, bytes):
        return file
    return download(str(file)) if is_address(file) else read_bytes(Path(file).expanduser())


def _refuse_two_delimiters(grid: Grid) -> None:
    """Where a second delimiter would part every row alike too, either could be meant."""
    for other in {",": ";\t", ";": ",", "\t": ","}.get(grid.delimiter, "") if len(grid.rows) > 1 else "":
        counts = (sum(str(cell).count(other) for cell in cells) for cells in grid.rows.values())
        if (first := next(counts)) and all(count == first for count in counts):
            likelier = other if grid.delimiter == "," else grid.delimiter
            raise ChoiceError(
                f"Every row holds both {grid.delimiter!r} and {other!r}.",
                f"Say which parts the columns, as in delimiter={likelier!r}.",
                {f"{each!r} parts the columns": {"delimiter": each} for each in (grid.delimiter, other)},
            )


def _table(
    grid: Grid,
    columns: dict[str, CellColumn],
    labels: str | None,
    as_written: set[str],
    may_have_footer: bool,
    decimal: str | None,
) -> pd.DataFrame:
    if not columns:
        raise DataError("The file has no columns.")
    if may_have_footer:
        judged = [column for name, column in columns.items() if name not in as_written]
        refuse_summary_numbers(judged, decimal)
        refuse_summary_words(judged)
    label_column = _find(labels, columns) if labels is not None else "" if "" in columns else None
    index = pd.RangeIndex(1, len(next(iter(columns.values())).cells) + 1, name="Case")
    cases = index if label_column is None else _labels(columns.pop(label_column))
    words = {*as_written, *grid.levels}
    numeric = {name: column for name, column in columns.items() if name not in words and column.is_numeric}
    marks = {column.decimal for column in numeric.values()}
    if grid.delimiter == ";" and "." not in marks:  # where columns are parted so, 1.200 is usually 1200
        marks.add(";")
    gaps = sorted({word for column in numeric.values() for word in column.gap_words})
    values = {}
    for name, column in columns.items():
        if name in numeric:
            values[name or "Label"] = column.numbers(decimal, marks)
        elif name in grid.levels:
            texts = column.as_text()
            values[name] = pd.Categorical(texts, [each.strip() for each in grid.levels[name]])
        else:
            values[name or "Label"] = column.as_text() if name in as_written else column.levels(gaps)
    return pd.DataFrame(values, cases)


def _find(name: str, columns: Iterable[str]) -> str:
    alike = [column for column in columns if column.casefold() == str(name).strip().casefold()]
    if not alike:
        raise DataError(f"The file has no column {name!r}. {suggestion(name, columns)}")
    return name if name in alike else alike[0]


def _labels(column: CellColumn) -> "pd.Index[Any]":
    labels, seen = list(map(as_text, column.cells)), set[str]()
    for number, label in zip(column.row_numbers, labels, strict=True):
        if label in seen or not label:
            problem = f"repeats the label {label!r}" if label else "has no label"
            if column.name:
                raise DataError(f"Row {number} {problem} in {column.name!r}. Each case needs its own.")
            raise DataError(
                f"Row {number} {problem} in the first column. Give that column a name, if it does not label the cases."
            )
        seen.add(label)
    whole = all(re.fullmatch(r"0|[1-9][0-9]{0,14}", label) for label in labels)
    return pd.Index(list(map(int, labels)) if whole else labels, name=column.name or "Case")
