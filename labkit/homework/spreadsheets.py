"""The CSV files that instructors and course sites exchange with labkit."""

import csv
import io
import locale
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from labkit.data.grid import as_text
from labkit.data.sources import read_bytes, read_grid
from labkit.data.text_files import decode
from labkit.data.workbooks import is_workbook
from labkit.errors import LabkitError

DELIMITERS = ",;\t"


def local_delimiter() -> str:
    """Where the decimal mark is a comma, a spreadsheet program expects semicolons between the columns."""
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    decimal_mark = locale.localeconv()["decimal_point"]
    locale.setlocale(locale.LC_NUMERIC, before)
    return ";" if decimal_mark == "," else ","


def read_rows(path: Path, is_heading: Callable[[str], bool]) -> tuple[dict[int, list[str]], str]:
    """The rows that are not empty, and the delimiter. That is told from the headings, since an essay may hold any."""
    content = read_bytes(path)
    if is_workbook(content):
        return {number: list(map(as_text, cells)) for number, cells in read_grid(content).rows.items()}, ","
    text = re.sub(r'\A"?sep=."?(?=[\r\n])', "", decode(content))

    def headings_found(delimiter: str) -> tuple[int, int]:
        top = [next(csv.reader([line[:50_000]], delimiter=delimiter)) for line in islice(text.splitlines(), 10)]
        return max(((sum(is_heading(cell.strip()) for cell in row), len(row)) for row in top), default=(0, 0))

    delimiter, rows, number = max(DELIMITERS, key=headings_found), {}, 0
    try:
        for number, cells in enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True), 1):
            if any(stripped := [cell.strip() for cell in cells]):
                rows[number] = stripped
    except csv.Error:
        raise LabkitError(f'Row {number + 1} of {path} cannot be read. Look there for a stray " mark.') from None
    if not rows:
        raise LabkitError(f"{path} is empty.")
    return rows, delimiter


def as_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    # Some programs split at every kind of delimiter, so a cell that holds any of them is quoted.
    for row in rows:
        cells = (_spelled(cell, delimiter) for cell in row)
        quoted = ('"' + cell.replace('"', '""') + '"' if re.search('[,;\t"\r\n]', cell) else cell for cell in cells)
        text.write(delimiter.join(quoted) + "\r\n")
    return text.getvalue().replace("\0", "")


def _spelled(cell: object, delimiter: str) -> str:
    if isinstance(cell, float):
        return f"{cell:g}".replace(".", "," if delimiter == ";" else ".")
    text = "" if cell is None else str(cell)
    # A spreadsheet would run text that starts like a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
