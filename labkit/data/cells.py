"""From a column of cells to numbers or levels. What could be read in two ways is refused, never guessed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labkit.data.grid import Cell, as_text
from labkit.data.numerals import (
    MISSING_AMONG_NUMBERS,
    MISSING_AMONG_WORDS,
    MISSING_ANYWHERE,
    SPREADSHEET_ERRORS,
    STYLES,
    TWO_WAYS,
    as_number,
    is_number,
)
from labkit.errors import ChoiceError, DataError

_PLAIN = re.compile(r"[-+0-9.eE]*")


@dataclass
class CellColumn:
    name: str
    cells: Sequence[Cell]
    row_numbers: Sequence[int]
    missing: Collection[str]  # what the user declared to be missing in every column
    is_in_quotes: bool = False
    _values: dict[str, Any] = field(default_factory=dict)  # by decimal mark

    @cached_property
    def texts(self) -> list[str]:
        """The cells that are text, and not certainly missing. Each is listed once, in order of appearance."""
        gaps = {"", *self.missing, *SPREADSHEET_ERRORS}
        return [cell for cell in dict.fromkeys(self.cells) if isinstance(cell, str) and as_text(cell) not in gaps]

    @cached_property
    def _kinds(self) -> set[type]:
        return set(map(type, self.cells))

    @cached_property
    def _joined(self) -> str:
        return "".join(self.cells if self._kinds == {str} else ())  # type: ignore[arg-type]

    @cached_property
    def _plain(self) -> Any:
        """The column as floats, if it holds nothing but ordinary numbers. That spares most columns the slow checks."""
        try:
            return np.array(self.cells, float) if len(self._kinds) == 1 and _PLAIN.fullmatch(self._joined) else None
        except ValueError:
            return None

    @cached_property
    def words(self) -> dict[str, None]:
        return {} if self._plain is not None else {cell: None for cell in self.texts if not is_number(cell)}

    @property
    def gap_words(self) -> list[str]:
        """Words such as NA, which stand for a missing value if this is a column of numbers."""
        return [word for word in self.words if as_text(word).casefold() in MISSING_AMONG_NUMBERS]

    @cached_property
    def is_numeric(self) -> bool:
        if not (strays := self.words.keys() - self.gap_words):
            return True
        if self.is_in_quotes:
            return False
        numerals = set(self.texts) - self.words.keys()
        if not numerals and float not in self._kinds:
            return False
        numbers = sum(cell in numerals or isinstance(cell, float) for cell in self.cells)
        return numbers >= sum(cell in strays for cell in self.cells)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if some value can be read in only one way."""
        if str not in self._kinds or (self._kinds == {str} and "." not in self._joined and "," not in self._joined):
            return None
        for cell in self.cells:
            if isinstance(cell, str) and ("." in cell or "," in cell):
                fitting = [point for point, style in STYLES.items() if style.fullmatch(cell)]
                if len(fitting) == 1:
                    return fitting[0]
        return None

    def values(self, decimal: str) -> Any:
        """The numbers, with NaN for any cell that is not one."""
        if decimal not in self._values:
            self._values[decimal] = self._read(decimal)
        return self._values[decimal]

    def _read(self, decimal: str) -> Any:
        if self._plain is not None and (decimal == "." or "." not in self._joined):
            values = self._plain
        else:
            read = {cell: as_number(cell, decimal) for cell in self.texts if STYLES[decimal].fullmatch(cell)}
            values = np.array([read.get(cell, np.nan) if isinstance(cell, str) else cell for cell in self.cells])
        # A code such as -999 is missing however it is written.
        codes = [as_number(code, ".") for code in self.missing if STYLES["."].fullmatch(code)]
        return np.where(np.isin(values, codes), np.nan, values) if codes else values

    def numbers(self, decimal: str | None, elsewhere: Collection[str | None]) -> Any:
        """`elsewhere` holds the decimal marks that the file's columns are known to use, or ";" for a hint."""
        decimal = decimal or self.decimal or self._doubtful_decimal(elsewhere)
        values, gap_words = self.values(decimal), self.gap_words
        unread = {self.cells[row] for row in np.flatnonzero(np.isnan(values)).tolist()}
        for cell in (each for each in self.texts if each in unread) if unread else ():
            if cell not in gap_words and not STYLES[decimal].fullmatch(cell):
                raise self._not_a_number(cell, decimal)
        is_whole = np.all(np.abs(values) < 2**53) and np.all(values == values.round())
        return values.astype(np.int64) if is_whole else values  # 31, not 31.0

    def _doubtful_decimal(self, elsewhere: Collection[str | None]) -> str:
        if self._plain is not None and "." not in self._joined:
            return "."
        doubtful = {cell[-4]: cell for cell in reversed(self.texts) if TWO_WAYS.fullmatch(cell)}
        commas = "," in elsewhere
        if "," in doubtful and "." not in doubtful and commas and "." not in elsewhere:
            return ","
        # No program writes 1.200 beside 950 unless the point marks thousands, or leaves it as text beside numbers.
        has_zeros = any(cell.endswith("0") and "." in cell for cell in self.texts)
        uneven = (has_zeros and any(map(str.isdecimal, self.texts))) or float in self._kinds
        if cell := doubtful.get(",") or ((commas or uneven or ";" in elsewhere) and doubtful.get(".")):
            raise ChoiceError(
                f"{self.where(cell)} has {cell!r}, which may be a decimal or may be {cell[:-4] + cell[-3:]}.",
                "Say which mark is the decimal one: decimal='.' or decimal=','.",
                {"The decimal mark is a point": {"decimal": "."}, "It is a comma": {"decimal": ","}},
            )
        return "."

    def _not_a_number(self, cell: str, decimal: str) -> DataError:
        row, problem = self.row_numbers[self.cells.index(cell)], f"{self.where(cell)} has {cell[:40]!r} among numbers."
        if is_number(cell):
            return DataError(f"{problem} The column's decimal mark is {decimal!r}, so write it with that.")
        options = f"missing=[{cell[:40]!r}] if it is a gap, or text=[{self.name!r}] if the column names groups."
        if row == self.row_numbers[0]:
            advice = (
                f"If that row holds units or notes, delete it or give skip_rows=[{row}]. Otherwise correct the value."
            )
        elif row in self.row_numbers[-3:]:
            advice = f"If that row is not a case, give skip_rows=[{row}]. Otherwise correct it; or give {options}"
        else:
            advice = f"Correct it; or give {options}"
        choices: dict[str, dict[str, object]] = {
            "It is a missing value": {"missing": [cell]},
            f"Leave out row {row}": {"skip_rows": [row]},
            "The column names groups": {"text": [self.name]},
        }
        return ChoiceError(problem, advice, choices)

    def levels(self, gaps_elsewhere: Iterable[str]) -> Any:
        """`gaps_elsewhere` are the words that mark missing numbers in this file."""
        gaps = set(MISSING_ANYWHERE)
        if all(re.search(r"\w", word) for word in self.words if word not in MISSING_AMONG_WORDS):
            gaps |= MISSING_AMONG_WORDS  # they do not stand among other signs, as * does among ** and ***
        if doubtful := [gap for gap in gaps_elsewhere if gap in self.words and gap not in gaps]:
            word = as_text(doubtful[0])
            raise ChoiceError(
                f"{self.where(doubtful[0])} has {word!r}, which marks missing numbers in other columns.",
                f"Give missing=[{word!r}] if it is missing here too, or text=[{self.name!r}] if it names a group.",
                {"It is missing here too": {"missing": [word]}, "It names a group": {"text": [self.name]}},
            )
        levels = [cell for cell in self.texts if cell not in gaps]
        spellings: dict[str, str] = {}
        for cell in levels if len(levels) <= min(len(self.cells) - 1, max(len(self.cells) // 2, 6)) else ():
            first = spellings.setdefault(
                " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()), cell
            )
            if first != cell:
                rare, usual = sorted((cell, first), key=self.cells.count)
                raise ChoiceError(
                    f"{self.where(rare)} has {rare!r}, but other rows have {usual!r}.",
                    f"Spell them alike, or give text=[{self.name!r}] if they are different groups.",
                    {"They are different groups": {"text": [self.name]}},
                )
        return self.as_text(gaps)

    def as_text(self, gaps: Collection[str] = ()) -> Any:
        spelled: dict[Cell, str] = {cell: as_text(cell) for cell in self.texts if cell not in gaps}
        if float in self._kinds:
            numbers = (cell for cell in set(self.cells) if isinstance(cell, float))
            spelled |= {cell: text for cell in numbers if (text := as_text(cell)) not in self.missing}
        return pd.Series(list(map(spelled.get, self.cells))).array

    def where(self, cell: Cell) -> str:
        return f"Row {self.row_numbers[self.cells.index(cell)]}, column {self.name!r},"
