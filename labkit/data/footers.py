"""Rows that sum up a table. They are known by their numbers, in any language, and otherwise by a few English words."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from labkit.data.cells import CellColumn
from labkit.data.grid import Cell, as_text
from labkit.data.numerals import is_number
from labkit.errors import ChoiceError
from labkit.formats import listing

MOST_ROWS = 10
FEWEST_CASES = 3
# How unlikely a match must be, for a row that looks like any other and for one that stands apart.
BY_CHANCE, BY_CHANCE_IF_APART = 1e-3, 0.05

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum):?", re.IGNORECASE)
_STATISTIC = re.compile(r"(mean|average|avg|median|std?\.? ?dev|std)\.?:?", re.IGNORECASE)
_SHORT_STATISTIC = re.compile(r"(min|max)(imum)?\.?|s\.?[de]\.?|sem|var(iance)?|n|count", re.IGNORECASE)  # or a name
_OF_A_CASE = ("minimum", "maximum", "median")
_STATISTICS: dict[str, Callable[[Any], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "minimum": np.min,
    "maximum": np.max,
    "standard deviation": lambda x: x.std(ddof=1),
    "standard deviation (over n)": np.std,
    "variance": lambda x: x.var(ddof=1),
    "standard error": lambda x: x.std(ddof=1) / np.sqrt(len(x)),
    "count": len,
}


def refuse_summary_words(columns: list[CellColumn]) -> None:
    """A word such as Average may also name a group, but then it is not alone and at the foot of the table."""
    for column in columns:
        for word in column.words:
            if _TOTAL.fullmatch(word):
                rows = [number for number, cell in zip(column.row_numbers, column.cells, strict=True) if cell == word]
            elif _STATISTIC.fullmatch(word) and word in column.cells[-8:] and column.cells.count(word) == 1:
                rows = list(column.row_numbers[column.cells.index(word) :])
            else:
                continue
            raise _summary(f"{column.where(word)} has {word!r}, so it looks like a summary.", rows)


def _summary(problem: str, rows: list[int]) -> ChoiceError:
    advice = f"Delete the summary, or give skip_rows={rows[:20]}. If it is a case, give footer=0."
    leave_out = f"Leave out {'rows' if len(rows) > 1 else 'row'} {listing(rows)}"
    return ChoiceError(problem, advice, {leave_out: {"skip_rows": rows}, "It is a case": {"footer": 0}})


def refuse_summary_numbers(columns: list[CellColumn], decimal: str | None) -> None:
    """Refuse last rows that hold a statistic of the rows above, if cases would hardly do so by chance."""
    marks = {column.decimal for column in columns}
    decimal = decimal or ("," if "," in marks and "." not in marks else ".")
    numeric = [(each, each.values(each.decimal or decimal)) for each in columns if each.is_numeric]
    if not numeric:
        return
    numbers, n = columns[0].row_numbers, len(columns[0].cells)
    for start in range(max(n - MOST_ROWS, FEWEST_CASES), n):
        body = _Body(columns, numeric, start)
        if not (first := body.match(start)):
            continue
        chance, seen = first[1], {first[0]}
        for row in range(start + 1, n):
            if (match := body.match(row)) and match[0] not in seen:
                chance, seen = chance * match[1], seen | {match[0]}
            elif not body.is_apart(row):
                chance *= 100  # that row looks like a case
        if chance < (BY_CHANCE_IF_APART if body.is_apart(start) else BY_CHANCE):
            raise _summary(f"Row {numbers[start]} is the {first[0]} of the rows above it.", list(numbers[start:]))


class _Body:
    """The rows above a possible footer."""

    def __init__(self, columns: list[CellColumn], numeric: list[tuple[CellColumn, Any]], end: int) -> None:
        self._columns, self._numeric, self._end = columns, numeric, end

    def match(self, row: int) -> tuple[str, float] | None:
        """The statistic that all of a row's numbers agree with, and the chance that a case would."""
        chances, is_empty = dict.fromkeys(_STATISTICS, 1.0), True
        for column, values, above in self._numbers(row):
            value, is_empty = float(values[row]), False
            with np.errstate(all="ignore"):
                misses = {name: abs(_STATISTICS[name](above) - value) for name in chances}
            shown = _half_a_digit(column.cells[row], value)
            if not (chances := {name: so_far for name, so_far in chances.items() if misses[name] <= shown}):
                return None
            # 0.4 under 1.23 and 4.56 may stand for 0.40, which is a closer match.
            cases = [each for each in range(min(self._end, 5)) if np.isfinite(values[each])]
            finest = min([shown, *(_half_a_digit(column.cells[each], float(values[each])) for each in cases)])
            for name in chances:
                chances[name] *= _chance_within(finest if misses[name] <= finest else shown, value, above, name)
        if not self.is_apart(row):
            chances.pop("count", None)  # in a short table, a case may well have that value
            is_empty = is_empty or self._repeats_a_case(row)
        return min(chances.items(), key=lambda each: each[1]) if chances and not is_empty else None

    def _numbers(self, row: int) -> Iterator[tuple[CellColumn, Any, Any]]:
        for column, values in self._numeric:
            above = values[: self._end]
            if np.isfinite(values[row]) and len(above := above[np.isfinite(above)]) >= FEWEST_CASES:
                # A column that counts the rows often goes on counting through the footer.
                counts_rows = values[row] - above[0] == row and bool((np.diff(above) == 1).all())
                if not counts_rows:
                    yield column, values, above

    def _repeats_a_case(self, row: int) -> bool:
        """A replicate of the largest case holds every column's maximum."""
        return bool(np.all([values[: self._end] == values[row] for _, values in self._numeric], axis=0).any())

    def is_apart(self, row: int) -> bool:
        """Whether a gap, or its label, sets a row apart from the cases."""
        numbers = self._columns[0].row_numbers
        if row == self._end and numbers[row] - numbers[row - 1] > 1 and numbers[row - 1] - numbers[0] == row - 1:
            return True
        for place, column in enumerate(self._columns):
            cell, above = column.cells[row], column.cells[: self._end]
            if is_number(cell) or cell in above or (cell != "" and column.cells[self._end :].count(cell) > 1):
                continue
            if column.is_numeric:
                if (place == 0 or cell != "") and cell not in column.gap_words:
                    return True
            elif cell == "" or 2 * len(set(above)) <= len(above) or _SHORT_STATISTIC.fullmatch(as_text(cell)):
                return True
        return False


def _chance_within(reach: float, value: float, above: Any, statistic: str) -> float:
    """How likely one more case is to fall so near this value: by a bell with heavy tails, or by how many already do."""
    with np.errstate(all="ignore"):
        spread = above.std() or reach
        by_bell = 0.8 * reach / spread / (1 + ((value - above.mean()) / spread) ** 2) ** 2
    # A maximum is always some case's value. For a mean, one case with that value is a coincidence.
    alike = np.count_nonzero(np.abs(above - value) <= reach) - (statistic not in _OF_A_CASE)
    return float(min(max(alike / len(above), by_bell), 1.0))


def _half_a_digit(cell: Cell, value: float) -> float:
    """How far rounding can have moved a number, going by its last digit."""
    decimals = -int(Decimal(repr(value)).normalize().as_tuple().exponent)
    if isinstance(cell, str) and (zeros := re.search(r"[.,](\d*0)$", cell)) and len(zeros[1]) != 3:
        decimals = len(zeros[1])
    return max(0.501 * 10.0 ** -min(max(decimals, 0), 300), 1e-9 * abs(value))
