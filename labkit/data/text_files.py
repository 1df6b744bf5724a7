"""CSV, TSV, and the aligned text that R's read.table reads."""

import csv
import io
import locale
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from labkit.data.grid import QUOTED, Cell, Grid, filled_rows, refuse_too_many_cells
from labkit.data.numerals import MISSING_AMONG_WORDS, MISSING_ANYWHERE, SPREADSHEET_ERRORS, is_number
from labkit.errors import DataError

DELIMITERS = (",", ";", "\t", "|", " ")
_SAMPLE_LINES = 60
_GAP_WORDS = "|".join(map(re.escape, MISSING_ANYWHERE | MISSING_AMONG_WORDS))
_QUOTED_GAP = re.compile(rf"""(["'])(?<![^\s,;|]["'])(?=(?:{_GAP_WORDS})\1(?![^\s,;|]))""")
_WORD = re.compile(r"""(["'])((?:\\.|\1\1|(?!\1).)*?)\1(?![^ \t])|([^ \t]+)""")
_COMMENT = re.compile(r"#([ #]|$)")


def decode(content: bytes, encoding: str | None = None) -> str:
    if encoding is not None:
        try:
            text = content.decode(encoding)
        except (LookupError, TypeError, ValueError) as error:
            raise DataError(f"The file cannot be read with encoding={encoding!r}: {error}.") from None
    else:
        from bs4.dammit import UnicodeDammit  # slow to import

        text = UnicodeDammit(content, user_encodings=["utf-8", locale.getencoding(), "cp1252"]).unicode_markup or ""
    if "\0" in text or text.startswith("%PDF"):
        raise DataError("This is not a table that labkit can read. Save it as CSV or xlsx, or give encoding=.")
    if re.match(r"\s*<(!doctype|html|\?xml)", text[:200], re.IGNORECASE):
        raise DataError("This is a web page, not a table. Use the link to the file itself, often called Raw.")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))  # an é may be one character or two


def read_text(text: str, delimiter: str | None) -> Grid:
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=[\r\n])', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    lines = io.StringIO(text[:200_000], newline=None)
    sample = list(islice((line[:5000].rstrip("\n") for line in lines if line.strip()), 5 * _SAMPLE_LINES))
    sample = [line for line in sample if not _COMMENT.match(line)][:_SAMPLE_LINES]
    delimiter = delimiter or max(DELIMITERS, key=lambda each: _plausibility(sample, each))
    # This is a quick count, and too low where values are parted by runs of spaces.
    separators = text.count(delimiter) - (2 * text.count("  ") if delimiter == " " else 0)
    refuse_too_many_cells(max(text.count("\n"), text.count("\r")) + separators)
    rows = filled_rows(_rows(_mark_quoted_gaps(text, delimiter), delimiter))
    if delimiter != " ":
        _drop_comments(rows)
    return Grid(rows, delimiter, _columns_in_quotes(sample[1:], delimiter))


def _columns_in_quotes(lines: list[str], delimiter: str) -> set[int]:
    """R puts quotes around text and only text. A program that puts them around everything tells nothing by it."""
    cell = re.compile(rf"""("(?:\\.|""|[^"])*"|[^"{re.escape(delimiter)}]*)(?:{re.escape(delimiter)}|$)""")
    columns = list(zip(*(cell.findall(line) for line in lines), strict=False))
    if not any(is_number(text) for column in columns for text in column[:3]):
        return set()
    return {place for place, column in enumerate(columns) if all(text[:1] == '"' or text == "NA" for text in column)}


def _mark_quoted_gaps(text: str, delimiter: str) -> str:
    """The csv module does not say which cells were in quotes."""
    return _QUOTED_GAP.sub(lambda quote: quote[0] + QUOTED if quote[0] == '"' or delimiter == " " else quote[0], text)


def _plausibility(sample: list[str], delimiter: str) -> float:
    """How much the lines look like a table, once parted there: equally long, and with one value in each cell.

    It takes knowing what a number looks like, since the commas of 21,340 and 2,5 part nothing.
    """
    rows = [_words(line) if delimiter == " " else next(_reader([line], delimiter, False)) for line in sample]
    rows = [row for row in rows if row]
    widths = Counter(map(len, rows))
    if (width := max(widths, key=lambda each: (widths[each], each), default=0)) < 2:
        return 0.0
    # R leaves out the name of the first column.
    is_header_short = len(rows[0]) == width - 1 and not any(map(is_number, rows[0]))
    cells = [cell.strip() for row in rows for cell in row]
    single = sum(map(_is_one_value, cells)) / len(cells)
    # Tabs that only line up the columns leave values under no heading.
    header = next((row for row in rows if len(row) == width), [])
    headless = delimiter == "\t" and any(
        not name.strip() and any(row[place].strip() for row in rows if len(row) == width)
        for place, name in enumerate(header[1:], 1)
    )
    return (widths[width] + 0.99 * is_header_short) / len(rows) * single * (0.99 if headless else 1)


def _is_one_value(cell: str) -> bool:
    if is_number(cell):
        return True
    pieces = re.split(r"[,;\t| ]+", cell)
    if len(pieces) > 1 and (len(cell.split()) == 1 or "\t" in cell):  # parted by something, and not as prose is
        return False
    return sum(map(is_number, pieces)) < 2 and cell.count('"') % 2 == 0


def _reader(lines: Iterable[str], delimiter: str, has_escapes: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, escapechar="\\" if has_escapes else None)


def _words(line: str) -> list[str]:
    """As read.table splits a line: at spaces and tabs, with either kind of quotes, and up to a comment."""
    if not any(mark in line for mark in "\"'#\u00a0\u202f"):
        return line.split()
    words = []
    for quote, quoted, bare in _WORD.findall(line.strip()):
        if bare.startswith("#") and bare not in SPREADSHEET_ERRORS:
            break
        words.append(bare or quoted.replace(f"\\{quote}", quote).replace(2 * quote, quote).strip())
    return words


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[Cell]]]:
    source = io.StringIO(text, newline="")
    if delimiter == " ":
        for number, text_line in enumerate(source, 1):
            yield number, [*_words(text_line)]
        return
    # write.table puts a backslash before a quote within a text. A path that ends in one does not do that.
    has_escapes = '\\"' in text and bool(re.search(rf'\\"(?![{re.escape(delimiter)}\r\n]|$)', text))
    reader, number, line = _reader(source, delimiter, has_escapes), 0, 0
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > (line := line + 1):  # a quoted cell ran over the end of its line
                line = reader.line_num
                ditto = any(cell.startswith((delimiter, "\r", "\n")) and delimiter in cell for cell in cells)
                if ditto or (cells[-1].count("\n") > 1 and text.count('"') % 2):
                    raise DataError(f'Row {number} opens a quotation mark (") that takes in the next rows. Remove it.')
            yield number, [*map(str.strip, cells)]
    except csv.Error as error:
        raise DataError(
            f'Row {number + 1} cannot be read ({error}). Look there for a " that is never closed.'
        ) from None


def _drop_comments(rows: dict[int, list[Cell]]) -> None:
    """A line that starts with # is a comment, unless it is as wide as the table and cannot be spared."""
    marked = [number for number, cells in rows.items() if str(cells[0]).startswith("#")]
    first = next((number for number in rows if number not in marked[:1000]), None)
    if not marked or first is None:
        return
    has_own_header = not any(map(is_number, rows[first]))
    for number in marked:
        cells = rows[number]
        is_narrow = not any(cells[1:]) and len(rows[first]) > 1
        if _COMMENT.match(str(cells[0])) and (is_narrow or (number < first and has_own_header)):
            del rows[number]
