"""From a file's bytes to its rows of text cells."""

import csv
import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
from clevercsv.detect import Detector

from labkit.errors import DataError, suggestion
from labkit.files import read_start

MOST_BYTES = 50_000_000  # of a text file, and of a workbook once unpacked
MOST_CELLS = 5_000_000
MOST_COLUMNS = 2_000
_CELL_LIMIT, _COLUMN_LIMIT = f"{MOST_CELLS:,} cells", f"{MOST_COLUMNS:,} columns"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = (",", ";", "\t", "|", " ")
Rows = dict[int, list[str]]  # by row number, from 1, as a spreadsheet shows it


@dataclass
class Grid:
    rows: Rows
    delimiter: str  # empty for a workbook


def read_bytes(path: Path) -> bytes:
    if not os.path.lexists(path):
        nearby = sorted(each.name for each in path.parent.glob("*")) if os.path.lexists(path.parent) else []
        raise DataError(
            f"There is no file {path.name[:80]!r} in {path.absolute().parent}. {suggestion(path.name, nearby)}"
        )
    return read_start(path, MOST_BYTES + 1)


def read_grid(
    content: bytes, encoding: str | None = None, delimiters: Iterable[str] = DELIMITERS, sheet: str | None = None
) -> Grid:
    """Cells lose their outer spaces, and rows with nothing in them but ruled lines are left out."""
    _refuse_if(len(content) > MOST_BYTES, f"{MOST_BYTES // 10**6} MB")
    lines: Iterable[tuple[int, list[str]]]
    if content.startswith(b"PK\x03\x04"):
        lines, delimiter = _workbook_rows(content, sheet), ""
    else:
        text, delimiter = _delimited(decode(content, encoding), list(delimiters))
        lines = _text_rows(text, delimiter)
    rows, total = {}, 0
    for number, cells in lines:
        _refuse_if((total := total + len(cells)) > MOST_CELLS, _CELL_LIMIT)
        if "".join(stripped := list(map(str.strip, cells))).strip("-=_"):
            _refuse_if(len(stripped) > MOST_COLUMNS, _COLUMN_LIMIT)
            rows[number] = stripped
    if not rows:
        raise DataError("The file is empty.")
    return Grid(rows, delimiter)


def _refuse_if(too_large: bool, limit: str) -> None:
    if too_large:
        raise DataError(f"The file is over the limit of {limit}. Keep only what you need, or read it with pandas.")


def decode(content: bytes, encoding: str | None = None) -> str:
    if encoding is not None:
        try:
            text = content.decode(encoding)
        except (LookupError, TypeError, ValueError) as error:
            raise DataError(f"The file cannot be read with encoding={encoding!r}: {error}.") from None
    else:
        # Left to choose among all encodings, it reads a Windows µ as Chinese. It can also rank garbled cp1252 above
        # valid UTF-8, so its matches are taken in our order.
        found = charset_normalizer.from_bytes(content, threshold=1.0, cp_isolation=ENCODINGS)
        text = str(min(found, key=lambda match: ENCODINGS.index(match.encoding), default="\0"))
    if "\0" in text or text.startswith("%PDF"):
        raise DataError(
            "This is not a table in UTF-8, UTF-16 or Windows text. Save it as CSV or xlsx, or give encoding=."
        )
    return text.removeprefix("\ufeff")


def _delimited(text: str, delimiters: list[str]) -> tuple[str, str]:
    """The text without its sep= line, and its delimiter."""
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=[\r\n])', text, re.IGNORECASE):
        text, delimiters = text[declared.end() :], [declared[1]]
    delimiter = delimiters[0]
    if len(delimiters) > 1:
        sample = "\n".join(line[:5000] for line in text[:100_000].strip().splitlines()[:60])
        dialect = Detector().detect(sample, delimiters=delimiters) if sample else None
        delimiter = (dialect.delimiter if dialect else "") or delimiter
    return text, delimiter


def _text_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # This is a quick count, and too low where values are parted by runs of spaces.
    separators = text.count(delimiter) - (2 * text.count("  ") if delimiter == " " else 0)
    _refuse_if(max(text.count("\n"), text.count("\r")) + separators > MOST_CELLS, _CELL_LIMIT)
    source = io.StringIO(text, newline="")
    reader = csv.reader(
        map(str.strip, source) if delimiter == " " else source, delimiter=delimiter, skipinitialspace=True
    )
    number = line = 0
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > (line := line + 1):  # a quoted cell ran over the end of its line
                line = reader.line_num
                ditto = any(cell.startswith((delimiter, "\r", "\n")) and delimiter in cell for cell in cells)
                if ditto or (cells[-1].count("\n") > 1 and text.count('"') % 2):
                    raise DataError(f'Row {number} opens a quotation mark (") that takes in the next rows. Remove it.')
            yield number, cells
    except csv.Error as error:
        raise DataError(
            f'Row {number + 1} cannot be read ({error}). Look there for a " that is never closed.'
        ) from None


def _workbook_rows(content: bytes, sheet: str | None) -> list[tuple[int, list[str]]]:
    import openpyxl  # slow to import

    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
        _refuse_if(unpacked > MOST_BYTES, f"{MOST_BYTES // 10**6} MB once unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and charts
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            if sheet is not None and sheet not in book.sheetnames:
                raise DataError(f"The workbook has no sheet {sheet!r}. {suggestion(sheet, book.sheetnames)}")
            pages = (
                [page for page in book.worksheets if page.sheet_state == "visible"] if sheet is None else [book[sheet]]
            )
            for page in pages:
                page.reset_dimensions()  # the recorded ones are often wrong
                if rows := _filled_rows(page.iter_rows(values_only=True)):
                    return rows
            return []
    except DataError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML and openpyxl in many ways
        raise DataError(
            f"This is not a readable xlsx workbook ({type(error).__name__}). Save it again as xlsx or CSV."
        ) from None


def _filled_rows(lines: Iterable[tuple[object, ...]]) -> list[tuple[int, list[str]]]:
    rows, cells = [], 0
    for number, values in enumerate(lines, 1):
        _refuse_if((cells := cells + len(values) + 1) > MOST_CELLS, _CELL_LIMIT)
        texts = ["" if value is None else _spelled(value) for value in values]
        while texts and not texts[-1].strip():
            texts.pop()
        if texts:
            rows.append((number, texts))
    width = max((len(texts) for _, texts in rows), default=0)
    _refuse_if(width * len(rows) > MOST_CELLS, _CELL_LIMIT)
    return [(number, texts + [""] * (width - len(texts))) for number, texts in rows]


def _spelled(value: object) -> str:
    """A cell that is a number must not look like one with a thousands separator, as 1.125 does."""
    text = str(value)
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
