"""Columns that are not what they seem: measurements stored as text, and labels stored as numbers."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labkit.engine.arrays import Floats
from labkit.errors import DataError, FormulaError
from labkit.formula.columns import Factor, Values, is_missing, read_column
from labkit.formula.expression import quote
from labkit.formula.terms import Formula

MOST_DOSES = 8  # levels such as "10 mg". More than this are measurements
FEWEST_NUMBERED = 5  # cases. Fewer may well run 1, 2, 3 by chance

_NUMBER = r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?"
_AMOUNT = re.compile(
    r"[-−(]?(?P<before>[^\d\s.,+−-]{0,4}\.?) ?(?P<number>[-+−]?[.,]?\d[\d.,'’ \u00a0\u202f]*?) ?(?P<after>\D*)"
)
_WORD = r"[^\W\d_]{3,}\.?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?:{_WORD},?\ )?(?:
        \d{{1,4}}[-/.年]\ ?\d{{1,2}}[-/.月]\ ?\d{{1,4}}日?    # 2024-01-05, 5.1.24
      | {_DAY}\W+(?:de\ )?{_WORD}\W+(?:de\ )?\d{{2,4}}        # 5-Jan-24, 5. März 2024
      | {_MONTH}\W*\d{{1,4}}(?:\w\w)?(?:\W+\d{{2,4}})?        # Jan 5, 2024; Jan-24
      | (?:{_DAY}|\d{{4}})\W*{_MONTH}(?:\W*\d{{1,4}})?        # 5-Jan, 05JAN2024
      | (?:19|20)\d\d[-/](?:0\d|1[0-2]) | \d\d?/(?:19|20)\d\d # 2024-01, 1/2024
      | \d\d?:\d\d
    )(?:[\ T:].*|[ap]m)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ID_NAME = re.compile(
    r"(.*[\W_])?id|unnamed: 0"
    r"|(case|subject|batch|row|obs|observation|index|sample|patient|student)([\W_]?(id|no|number))?",
    re.IGNORECASE,
)
_REMEDIES = {
    "dates or times as text": "Make a number of it, such as days since the first.",
    "numbers with a unit": "Take the unit off the values.",
}


def refuse_numbers_as_text(name: str, factor: Factor, cases: "pd.Index[Any]") -> None:
    """Neither a stray word nor a unit must turn a measurement into a factor with a level for each value."""
    if not factor.may_be_numbers or not re.search(r"\d", "".join(factor.levels)):
        return
    levels, counts = [level.strip() for level in factor.levels], factor.counts()
    groups = f"If its values name groups, write C({quote(name)})."
    used = int(np.count_nonzero(counts))
    seldom_repeat = used > 3 and 3 * used > 2 * len(cases)
    disguises = np.array([_disguise(level, used > MOST_DOSES or seldom_repeat, seldom_repeat) for level in levels])
    for what, remedy in _REMEDIES.items():
        if 2 * counts[disguises == what].sum() > len(cases):
            example = levels[int(np.argmax((disguises == what) & (counts > 0)))]
            raise DataError(f"{name} holds {what}, such as {example!r}. {remedy} {groups}")
    numeric = np.array([bool(re.fullmatch(_NUMBER, level)) for level in levels])[factor.codes]
    if numeric.all():
        raise DataError(f"{name} holds numbers stored as text. Convert it with pd.to_numeric. {groups}")
    if numeric.mean() > 0.5 or (2 * (numeric | (disguises != "")[factor.codes]).sum() > len(cases) and numeric.any()):
        row = int(numeric.argmin())
        word = factor.levels[factor.codes[row]]
        raise DataError(f"{name} holds numbers, but case {cases[row]} has {word!r}. Correct that value. {groups}")


def _disguise(level: str, are_many: bool, seldom_repeat: bool) -> str:
    if _DATE.fullmatch(level):
        return "dates or times as text"
    if not (amount := _AMOUNT.fullmatch(level)) or not (signs := amount["before"] + amount["after"]):
        return ""
    # A range such as "<5%" or "$50k+" names a group.
    if re.search("[<>≤≥+]", signs):
        return ""
    has_symbol = any(unicodedata.category(sign) == "Sc" or sign in "%‰％" for sign in signs)
    has_cents = bool(re.search(r"\d[.,]\d\d$|\d[.,'’ ]\d{3}", amount["number"])) and " " in level
    is_code = bool(amount["before"]) and not (" " in level and amount["before"].isupper() and seldom_repeat)  # as in T1
    return "numbers with a unit" if has_symbol or has_cents or (are_many and not is_code) else ""


def refuse_labels_swept_in(formula: Formula, columns: Mapping[str, Values]) -> None:
    """A table is often sorted by its response, and then the rows' numbers would predict it better than anything."""
    for name in formula.sources:
        if name in formula.swept_in and _are_labels(name, columns[name], by_numbering=len(formula.predictors) > 1):
            raise FormulaError(
                f"The . takes in {name}, which only names the cases. Write . - {quote(name)}, or make it the labels: "
                f"data.set_index({name!r}). If it is a predictor, write . + {quote(name)}."
            )


def names_the_cases(table: pd.DataFrame, position: int, by_numbering: bool = True) -> bool:
    column = read_column(table, position)
    return not is_missing(column).any() and _are_labels(str(table.columns[position]), column, by_numbering)


def _are_labels(name: str, column: Values, by_numbering: bool) -> bool:
    if isinstance(column, Factor):
        codes = column.codes[column.codes >= 0]
        return len(codes) > 2 and np.bincount(codes).max() == 1
    if any(value % 1 > 0 for value in column[:FEWEST_NUMBERED].tolist()):  # most columns are settled by a glance
        return False
    numbers = column[np.isfinite(column)]
    if not len(numbers) or (numbers != numbers.round()).any() or len(np.unique(numbers)) < len(numbers):
        return False
    return bool(_ID_NAME.fullmatch(name)) or (by_numbering and len(numbers) >= FEWEST_NUMBERED and _count_rows(numbers))


def _count_rows(numbers: Floats) -> bool:
    """Whether distinct whole numbers are a count from the start, rather than years or ages that happen to run on."""
    first, span = numbers.min(), np.ptp(numbers) + 1
    starts_a_count = first in (0, 1) or (first % 100 == 1 and not 1500 < first < 2100)
    if starts_a_count and span == len(numbers):
        return True
    # A count keeps its order when some rows have been taken out.
    steps = np.diff(numbers)
    return bool((starts_a_count or 0 <= first <= 3) and (steps > 0).all() and np.mean(steps == 1) >= 0.7)
