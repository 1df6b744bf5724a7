"""xlsx, xls and ods. calamine reads the values; what it cannot see is looked up in the sheet's own XML."""

import io
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from labkit.data.grid import MOST_BYTES, Cell, Grid, Rows, filled_rows, refuse_if, refuse_too_many_cells
from labkit.data.numerals import is_number
from labkit.errors import DataError, suggestion

Place = tuple[int, int]  # row and column, from 0
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\s([^>]*)><(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)(?:<(?:\w+:)?v>([^<]*))?"
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    """By default the first visible sheet that holds a table of numbers, so that a sheet of notes is passed over."""
    try:
        book = _Book(content)
        if sheet is not None and sheet not in book.names:
            raise DataError(f"The workbook has no sheet {sheet!r}. {suggestion(sheet, book.names)}")
        first: Rows = {}
        for name in book.visible if sheet is None else [sheet]:
            if _holds_numbers(rows := book.rows(name)):
                return Grid(rows)
            first = first or rows
        return Grid(first)
    except (DataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a damaged workbook fails in many ways, and a panic in Rust is no Exception
        cause = type(error).__name__
        raise DataError(
            f"This is not a readable xlsx, xls or ods workbook ({cause}). Save it as CSV or xlsx."
        ) from None


def _holds_numbers(rows: Rows) -> bool:
    """Whether the numbers run down a column, as in a table, and do not just stand here and there, as in notes."""
    top = [cells for cells in list(rows.values())[:200] if len(cells) - cells.count("") > 1]
    longest = max((sum(map(is_number, column)) for column in zip(*top, strict=True)), default=0)
    return longest >= 2 and 3 * longest >= 2 * (len(top) - 1)


class _Book:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        self._parts = self._archive.namelist() if self._archive else []
        unpacked = sum(entry.file_size for entry in self._archive.infolist()) if self._archive else 0
        refuse_if(unpacked > MOST_BYTES, f"{MOST_BYTES // 10**6} MB once unpacked")
        # calamine lays out every cell of an ods file as it opens it, so its size is checked first.
        self._ods = dict(_ods_sheets(self._part("content.xml"))) if "content.xml" in self._parts else {}
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.names = [each.name for each in sheets]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def _part(self, name: str) -> bytes:
        assert self._archive
        return self._archive.read(name)

    def rows(self, name: str) -> Rows:
        merged, unsaved = self._ods.get(name, ([], None))
        if "xl/workbook.xml" in self._parts:
            xml = self._xlsx_sheet(name)
            _refuse_wide_xlsx(xml)
            unsaved = _unsaved_formula(xml, self._part("xl/workbook.xml"))
        if unsaved:
            raise DataError(
                f"In row {unsaved} of the sheet {name!r}, a formula has no saved value. Open the workbook in a "
                "spreadsheet program, let it calculate, and save it."
            )
        page = self._book.get_sheet_by_name(name, load_merged_cells=not self._ods)
        if page.end is None:
            return {}
        refuse_too_many_cells((page.end[0] + 1) * (page.end[1] + 1))
        lines = [
            [value if type(value) is float else _cell(value) for value in values]
            for values in page.to_python(skip_empty_area=False)
        ]
        # A cell that is merged down the rows holds for each. One that is merged across is a title, and is left.
        for (top, left), (bottom, _) in merged if self._ods else page.merged_cell_ranges or ():
            for cells in lines[top + 1 : bottom + 1] if left <= page.end[1] else ():
                cells[left] = lines[top][left]
        return filled_rows(enumerate(lines, 1))

    def _xlsx_sheet(self, name: str) -> bytes:
        sheets = ElementTree.fromstring(self._part("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(each for each in sheets if each.get("name") == name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = ElementTree.fromstring(self._part("xl/_rels/workbook.xml.rels"))
        target = next(each.get("Target", "") for each in links if each.get("Id") == link)
        return self._part(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/"))


@lru_cache(maxsize=1024, typed=True)  # a factor repeats a few values down its column
def _cell(value: Any) -> Cell:
    return float(value) if type(value) is int else unicodedata.normalize("NFC", str(value).strip())


def _refuse_wide_xlsx(xml: bytes) -> None:
    """calamine makes room for the whole rectangle, so one stray value in a far corner could fill the memory."""
    if not re.search(rb' r="(?:[A-Z]{2}|[A-Z]\d{6})', xml):
        return  # it ends by column Z and row 99,999
    cells = _FILLED_CELL.findall(xml)
    last_column = max((name for name, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last_column)))
    refuse_too_many_cells(columns * max((int(row) for _, row in cells), default=0))


def _unsaved_formula(xml: bytes, workbook: bytes) -> int | None:
    """The row of the first formula that was written by a program, and never calculated."""
    if not any(tag in xml for tag in (b"</f>", b":f>")):
        return None
    formulas = _FORMULA_CELL.findall(xml)
    unsaved = [cell for cell, value in formulas if not value and b't="str"' not in cell]
    # Some programs store a 0 for each, and ask for the workbook to be calculated when it is opened.
    if b'fullCalcOnLoad="1"' in workbook and all(value in (b"0", b"") for _, value in formulas):
        unsaved = [cell for cell, _ in formulas]
    place = re.search(rb'\br="[A-Z]+(\d+)"', unsaved[0]) if unsaved else None
    return int(place[1]) if place else None


def _ods_sheets(xml: bytes) -> Iterator[tuple[str, tuple[list[tuple[Place, Place]], int | None]]]:
    """For each sheet, its merged cells and the row of any formula without a value."""
    for table in ElementTree.fromstring(xml).iter(f"{_ODS}table"):
        merged, unsaved, row, widest = [], None, 0, 0
        for line in table.iter(f"{_ODS}table-row"):
            height, column, end = int(line.get(f"{_ODS}number-rows-repeated", 1)), 0, 0
            for cell in line:
                if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    merged.append(((row, column), (row + span - 1, column)))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if cell.get(_ODS_TYPE):
                    end = column
                elif cell.get(f"{_ODS}formula") and not len(cell):
                    unsaved = unsaved or row + 1
            row, widest = row + height, max(widest, end)
            refuse_too_many_cells(row * widest if end else 0)
        yield table.get(f"{_ODS}name", ""), (merged, unsaved)
