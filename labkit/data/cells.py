"""From a column of text cells to numbers or levels. What could be read in two ways is refused, never guessed."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labkit.errors import DataError

_SPREADSHEET_ERRORS = {"#div/0!", "#n/a", "#value!", "#num!", "#ref!", "#name?", "#null!"}
_MISSING_NUMBERS = {"na", "n/a", "n.a.", "<na>", "nan", ".", "-", "--", "–", "—", "?", "null", "missing"}
_SPACES = " \u00a0\u202f'’"


def _number_pattern(point: str, separators: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separators}{_SPACES}][0-9]{{3}})+)"
    return rf"[-+−]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+−]?[0-9]+)?|[-+]?(?i:inf|infinity)"


_STYLES = {".": re.compile(_number_pattern(".", ",")), ",": re.compile(_number_pattern(",", "."))}
_PLAIN = re.compile(r"[-+0-9.eE]*")
_TWO_WAYS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def is_number(cell: str) -> bool:
    return any(style.fullmatch(cell) for style in _STYLES.values())


def as_number(cell: str, decimal: str) -> float:
    dropped = _SPACES + ("," if decimal == "." else ".")
    return float(cell.translate(str.maketrans({",": ".", "−": "-"} | dict.fromkeys(dropped, ""))))


@dataclass
class TextColumn:
    name: str
    cells: Sequence[str]
    row_numbers: Sequence[int]
    missing: Collection[str]  # what the user declared to be missing in every column

    @cached_property
    def distinct(self) -> list[str]:
        """The values that are not certainly missing, in order of appearance."""
        values = dict.fromkeys(self.cells)
        for gap in ("", *self.missing, *(each.upper() for each in _SPREADSHEET_ERRORS)):
            values.pop(gap, None)
        return list(values)

    @cached_property
    def plain(self) -> Any:
        """The column as floats, if it holds nothing but ordinary numbers. That spares most columns the slow checks."""
        try:
            return np.array(self.cells, float) if _PLAIN.fullmatch("".join(self.cells)) else None
        except ValueError:
            return None

    @cached_property
    def words(self) -> dict[str, None]:
        return {} if self.plain is not None else {cell: None for cell in self.distinct if not is_number(cell)}

    @property
    def marks(self) -> list[str]:
        """Words such as NA, which stand for a missing value if this is a column of numbers."""
        return [word for word in self.words if word.casefold() in _MISSING_NUMBERS]

    @cached_property
    def is_numeric(self) -> bool:
        if not (strays := self.words.keys() - self.marks):
            return True
        numbers = set(self.distinct) - self.words.keys()
        return sum(cell in numbers for cell in self.cells) >= sum(cell in strays for cell in self.cells)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if some value can be read in only one way."""
        if self.plain is not None and "." not in "".join(self.cells):
            return None
        for cell in self.cells:
            if "." in cell or "," in cell:
                fitting = [point for point, style in _STYLES.items() if style.fullmatch(cell)]
                if len(fitting) == 1:
                    return fitting[0]
        return None

    def numbers(self, decimal: str | None, elsewhere: Collection[str | None]) -> Any:
        """`elsewhere` holds the decimal marks that the file's columns are known to use, or ";" for a hint."""
        decimal = decimal or self.decimal or self._doubtful_decimal(elsewhere)
        if decimal == "." and self.plain is not None:
            return self._finished(self.plain)
        values, marks = {}, self.marks
        for cell in self.distinct:
            if _STYLES[decimal].fullmatch(cell):
                values[cell] = as_number(cell, decimal)
            elif cell not in marks:
                raise DataError(f"{self.where(cell)} has {cell[:40]!r} among numbers. {self._remedy(cell, decimal)}")
        return self._finished(np.array([values.get(cell, np.nan) for cell in self.cells]))

    def _finished(self, values: Any) -> Any:
        """A code such as -999 is missing however it is written. Whole numbers become integers: 31, not 31.0."""
        codes = [as_number(code, ".") for code in self.missing if _STYLES["."].fullmatch(code)]
        values = np.where(np.isin(values, codes), np.nan, values)
        return (
            values.astype(np.int64) if np.all(np.abs(values) < 2**53) and np.all(values == values.round()) else values
        )

    def _doubtful_decimal(self, elsewhere: Collection[str | None]) -> str:
        doubtful = {cell[-4]: cell for cell in reversed(self.distinct) if _TWO_WAYS.fullmatch(cell)}
        commas = "," in elsewhere
        if "," in doubtful and "." not in doubtful and commas and "." not in elsewhere:
            return ","
        # No program writes 1.200 beside 950 unless the point marks thousands.
        uneven = any(cell.endswith("0") and "." in cell for cell in self.distinct) and any(
            map(str.isdecimal, self.distinct)
        )
        if cell := doubtful.get(",") or ((commas or uneven or ";" in elsewhere) and doubtful.get(".")):
            raise DataError(
                f"{self.where(cell)} has {cell!r}, which may be a decimal or may be {cell[:-4] + cell[-3:]}. "
                "Say which mark is the decimal one: decimal='.' or decimal=','."
            )
        return "."

    def _remedy(self, cell: str, decimal: str) -> str:
        row = self.row_numbers[self.cells.index(cell)]
        if is_number(cell):
            return f"The column's decimal mark is {decimal!r}, so write it with that."
        if row == self.row_numbers[0]:
            return (
                f"If that row holds units or notes, delete it or give skip_rows=[{row}]. Otherwise correct the value."
            )
        return (
            f"Correct it; or give missing=[{cell[:40]!r}] if it is a gap, or text=[{self.name!r}] if the column "
            "names groups."
        )

    def levels(self, gaps_elsewhere: Iterable[str]) -> Any:
        """`gaps_elsewhere` are the words that mark missing numbers in this file."""
        if doubtful := [gap for gap in gaps_elsewhere if gap in self.words]:
            raise DataError(
                f"{self.where(doubtful[0])} has {doubtful[0]!r}, which marks missing numbers in other columns. "
                f"Give missing=[{doubtful[0]!r}] if it is missing here too, or text=[{self.name!r}] if it names "
                "a group."
            )
        spellings: dict[str, str] = {}
        for cell in self.distinct if len(self.distinct) < len(self.cells) else ():
            first = spellings.setdefault(" ".join(cell.casefold().split()), cell)
            if first != cell and len(self.distinct) <= max(len(self.cells) // 2, 6):
                rare, usual = sorted((cell, first), key=self.cells.count)
                raise DataError(
                    f"{self.where(rare)} has {rare!r}, but other rows have {usual!r}. "
                    f"Spell them alike, or give text=[{self.name!r}] if they are different groups."
                )
        return self.as_text()

    def as_text(self) -> Any:
        known = set(self.distinct)
        return pd.Series([cell if cell in known else None for cell in self.cells]).array

    def where(self, cell: str) -> str:
        return f"Row {self.row_numbers[self.cells.index(cell)]}, column {self.name!r},"
